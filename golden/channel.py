"""The generator's end of the protocol in harness/cases/generator.h."""

import json
import os
import sys

from golden.encoding import WIDTHS, Json, Pools

Packet = tuple[Json, Pools]


class Channel:
    """It takes standard input and output away from users' code, which may print."""

    def __init__(self) -> None:
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, head: Json, pools: Pools) -> None:
        sizes = [len(pools.get(width, b"")) for width in WIDTHS]
        line = json.dumps(head | {"pools": sizes}, separators=(",", ":")) + "\n"
        self._out.writelines([line.encode(), *(pools.get(width, b"") for width in WIDTHS)])
        self._out.flush()

    def receive(self) -> Packet:
        """Ends the program if the command has gone."""
        head = json.loads(self._in.readline() or sys.exit())
        return head, dict(zip(WIDTHS, map(self._in.read, head["pools"]), strict=True))
