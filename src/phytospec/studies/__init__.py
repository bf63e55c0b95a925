"""The five papers: each one's settings, published protocol, methods and claims."""
