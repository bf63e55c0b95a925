"""Methods, folds, the one evaluator, scores and verdicts."""
