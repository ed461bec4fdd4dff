"""Where the wheel keeps what autotools installed."""

import os
import sys
from pathlib import Path

_PREFIX = Path(__file__).absolute().with_name("_prefix")
COMMAND = _PREFIX / "bin/opconform"
DATA_DIR = _PREFIX / "share/opconform"
INCLUDE_DIR = _PREFIX / "include"


def command_environment() -> dict[str, str]:
    """In it, the command runs Python ports with this interpreter."""
    return {**os.environ, "OPCONFORM_PYTHON": sys.executable}
