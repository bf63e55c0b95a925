"""Public data sets, one module each, with a `Recipe` model and `load(recipe, sampling)`."""
