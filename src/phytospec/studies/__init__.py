"""A folder a study: its settings, methods, published protocol, claims and exhibits."""
