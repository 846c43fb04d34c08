"""The kubelet's end of a forwarded port, over WebSocket. Each message starts with its channel."""

import select
import socket
import ssl
from collections.abc import Iterable

from wsproto import ConnectionType, WSConnection
from wsproto.events import AcceptConnection, BytesMessage, CloseConnection, Event, Ping

_PROTOCOL = "v4.channel.k8s.io"
_DATA, _ERRORS = b"\0", b"\1"
_CHUNK = 2**15


def forward(client: ssl.SSLSocket, path: str, headers: Iterable[tuple[str, str]], port: int, address: str) -> None:
    """Relays between the request's connection and `address` until either closes. `port` is the pod's."""
    session = WSConnection(ConnectionType.SERVER)
    session.initiate_upgrade_connection([(key.lower().encode(), value.encode()) for key, value in headers], path)
    list(session.events())

    def send(event: Event) -> None:
        client.sendall(session.send(event))

    send(AcceptConnection(subprotocol=_PROTOCOL))
    for channel in (_DATA, _ERRORS):
        send(BytesMessage(channel + port.to_bytes(2, "little")))
    host, _, number = address.partition(":")
    try:
        server = socket.create_connection((host, int(number)))
    except OSError as error:
        send(BytesMessage(_ERRORS + f"nothing answers on port {port} of the pod: {error.strerror}".encode()))
        return None
    with server:
        message = b""
        while True:
            ready = [client] if client.pending() else select.select([client, server], [], [])[0]
            if server in ready:
                if not (data := server.recv(_CHUNK)):
                    return send(CloseConnection(1000))
                send(BytesMessage(_DATA + data))
            if client in ready:
                session.receive_data(client.recv(_CHUNK) or None)
            for event in session.events():
                match event:
                    case BytesMessage():
                        message += event.data
                        if event.message_finished:
                            server.sendall(message[1:])
                            message = b""
                    case Ping():
                        send(event.response())
                    case CloseConnection():
                        return None
