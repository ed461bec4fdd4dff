"""The Python worker. harness/worker/protocol.h describes what it is asked."""

# Slow to import, and safe to fork until they first compute.
FRAMEWORKS = ("torch", "paddle", "jax")
