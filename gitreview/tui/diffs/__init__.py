"""A diff as rows to read, and the reader's place among them."""
