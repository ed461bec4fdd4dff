"""The opconform command."""

import os
import signal
import sys

from opconform._paths import COMMAND, command_environment


def main() -> None:
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(COMMAND, ["opconform", *sys.argv[1:]], command_environment())


if __name__ == "__main__":
    main()
