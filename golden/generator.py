"""The program that the command runs beside it. Its argument, if any, is a user's file."""

import contextlib
import signal
import sys

from golden.channel import Channel
from golden.custom.serve import CustomServer
from golden.custom.shapes import MistakeError
from golden.serve import Server


def main(path: str = "") -> None:
    channel = Channel()
    server = CustomServer(channel, path) if path else Server(channel)
    for number in (signal.SIGPIPE, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
    with contextlib.suppress(ConnectionError):
        while True:
            request, server.pools = channel.receive()
            try:
                channel.send(*getattr(server, request["request"])(**request["arguments"]))
            except MistakeError as error:
                sys.stdout.flush()
                channel.send({"error": str(error).encode(errors="replace").decode()}, {})
