"""The golden set's cases of the bounded operations."""
