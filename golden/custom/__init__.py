"""Users' own operations, as docs/operations.md describes them."""
