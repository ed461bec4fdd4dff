"""The calls that `opconform bench` times."""
