"""The toy paper's one table."""

TITLE = "Nearest neighbours after SNV"
CITATION = "A toy study, with no paper behind it."


def describe(part, study):
    part.table("accuracy", "Accuracy", part.scores["accuracy"].reset_index())
