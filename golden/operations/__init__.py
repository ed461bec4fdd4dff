"""One module for each operation, which holds its declaration."""
