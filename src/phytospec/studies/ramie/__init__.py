"""Brown spot on ramie leaves: sub-bands by coefficient of variation, PCA and an RBF SVC."""
