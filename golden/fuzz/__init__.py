"""Random calls, and the search for the simplest that shows a failure."""
