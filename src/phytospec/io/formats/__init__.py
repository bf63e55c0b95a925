"""One file a format, and `detect`, which chooses among them."""
