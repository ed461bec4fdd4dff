"""The generator of the golden set. It never calls the C library."""
