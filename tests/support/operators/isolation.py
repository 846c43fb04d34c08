"""Runs a server in a network namespace of its own, where listening on every interface reaches nobody.

Two unix sockets cross the border: one out to the API server, and one in, for the API server's calls to Services.
Run as a script, this is the inner half.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

LOOPBACK = "127.0.0.1"
_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1


def isolated(command, api_port, way_out, way_in=None, services=None):
    """`services` gives, for each HOST:PORT that is asked for on `way_in`, the port that the command listens on."""
    plan = json.dumps([api_port, str(way_out), way_in and str(way_in), services])
    return ["unshare", "--user", "--map-root-user", "--net", sys.executable, "-P", __file__, plan, *command]


def relay(address, connect):
    """Joins each connection to the one that `connect` makes for it, until the returned listener is shut down."""
    listener = _socket_for(address)
    listener.bind(address)
    listener.listen()

    def join(client):
        with client, suppress(OSError), connect(client) as server:
            Thread(target=_copy, args=(server, client), daemon=True).start()
            _copy(client, server)

    def accept():
        with listener, suppress(OSError):
            while True:
                Thread(target=join, args=(listener.accept()[0],), daemon=True).start()

    Thread(target=accept, daemon=True).start()
    return listener


def dial(address):
    connection = _socket_for(address)
    try:
        connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection


def _socket_for(address):
    if isinstance(address, str):
        return socket.socket(socket.AF_UNIX)
    tcp = socket.socket()
    tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return tcp


def _copy(source, sink):
    with suppress(OSError):
        while data := source.recv(2**16):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def _tunnel(client, services):
    """Answers an HTTP CONNECT."""
    with client.makefile("rb", buffering=0) as request:
        words = request.readline().decode().split()
        while request.readline().strip():
            pass
    if len(words) < 2 or words[1] not in services:
        raise ConnectionRefusedError
    server = dial((LOOPBACK, services[words[1]]))
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    return server


def _run_inside(plan, *command):
    api_port, way_out, way_in, services = json.loads(plan)
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    relay((LOOPBACK, api_port), lambda _: dial(way_out))
    if way_in:
        Path(way_in).unlink(missing_ok=True)
        relay(way_in, lambda client: _tunnel(client, services))
    # On a busy machine a controller may lose its lease and exit. A kubelet would start it again too.
    for _ in range(5):
        status = subprocess.call(command)
    sys.exit(status)


if __name__ == "__main__":
    _run_inside(*sys.argv[1:])
