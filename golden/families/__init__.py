"""What the declarations of related operations share."""
