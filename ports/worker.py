"""Serves a Python port to the command, which starts it as: python worker.py PORT [OPERATIONS]."""

import sys

sys.dont_write_bytecode = True

if __name__ == "__main__":
    # What `python port.py` would find imported before its first line.
    preloaded = set(sys.modules)

    from opconform_worker.kernels import script_of
    from opconform_worker.script import Script
    from opconform_worker.supervisor import supervise

    operations = script_of(sys.argv[2], preloaded) if sys.argv[2:] else None
    supervise(Script(sys.argv[1], preloaded), operations)
