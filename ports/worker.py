"""Serves a Python port to the opconform command, which starts it as: python worker.py PORT."""

import sys
from pathlib import Path

sys.dont_write_bytecode = True

if __name__ == "__main__":
    from opconform_worker.supervisor import supervise

    supervise(Path(sys.argv[1]))
