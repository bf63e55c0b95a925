"""The parsers of file formats, and `detect`, which chooses among them."""
