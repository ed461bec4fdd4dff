"""The Python worker. harness/worker/protocol.h describes what it is asked."""
