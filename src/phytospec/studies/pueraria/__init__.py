"""The age of Pueraria roots: SNV, a share of the principal components, and four classifiers."""
