"""The opconform command."""

import os
import signal
import sys

from opconform._paths import COMMAND, DATA_DIR, INCLUDE_DIR, command_environment

_DIRECTORIES = {"--data-dir": DATA_DIR, "--include-dir": INCLUDE_DIR}


def main() -> None:
    words = sys.argv[1:]
    if len(words) == 1 and words[0] in _DIRECTORIES:
        print(_DIRECTORIES[words[0]])
        return
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(COMMAND, ["opconform", *words], command_environment())


if __name__ == "__main__":
    main()
