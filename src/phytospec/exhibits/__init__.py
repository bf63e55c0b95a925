"""Each paper's tables and figures: a `TITLE`, a `CITATION`, `notes` and `describe`."""
