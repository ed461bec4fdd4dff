"""Derives error bounds by running a NumPy model on intervals. docs/operations.md has the rules."""
