"""`python -m twotails.pipeline.warm SCRIPT FLAG...` is `python SCRIPT FLAG...`, but sooner."""

import json
import os
import signal
import socket
import sys

from twotails.pipeline.warm import SOCKET_VARIABLE


def main() -> None:
    server = socket.socket(socket.AF_UNIX)
    try:
        server.connect(os.environ[SOCKET_VARIABLE])
    except (KeyError, OSError):
        os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    job = {"words": sys.argv[1:], "folder": os.getcwd(), "environment": dict(os.environ)}  # noqa: PTH109
    socket.send_fds(server, [b"."], [sys.stdout.fileno(), sys.stderr.fileno()])
    server.sendall(json.dumps(job).encode() + b"\n")
    status = server.recv(1)
    sys.exit(status[0] if status else f"{sys.argv[1]} was killed, perhaps for want of memory.")


if __name__ == "__main__":
    main()
