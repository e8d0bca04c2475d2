"""One WebSocket connection, as JSON messages. Once anything raises NoAnswer, the link is of no more use."""

import time
from typing import Any

import lz4.frame
import websocket

from .errors import FormatError, NoAnswer
from .transport import Transport
from .wire import from_json

FAILURES = (websocket.WebSocketException, OSError)
SHORTEST_WAIT_SECONDS = 0.001


class Link:
    def __init__(self, transport: Transport, world_path: str, heartbeat_seconds: float, token: str | None) -> None:
        self._socket = transport.open_socket(world_path, token)
        self._heartbeat_seconds = heartbeat_seconds
        # Only time spent listening counts, since a caller may leave the link unread for long.
        self._silent_seconds = 0.0
        self._pinged = False

    def close(self) -> None:
        self._socket.close(timeout=SHORTEST_WAIT_SECONDS)
        self._socket.shutdown()

    def send(self, text: bytes) -> None:
        try:
            self._socket.settimeout(3 * self._heartbeat_seconds)
            self._socket.send(text)
        except FAILURES as cause:
            raise NoAnswer(f"The socket was lost: {cause}") from cause

    def receive(self, seconds: float) -> Any:
        """Gives a message, or None after at most `seconds`."""
        wait, began = max(min(seconds, self._heartbeat_seconds), SHORTEST_WAIT_SECONDS), time.monotonic()
        try:
            self._socket.settimeout(wait)
            opcode, data = self._socket.recv_data()
        except websocket.WebSocketTimeoutException:
            self._note_silence(time.monotonic() - began)
            return None
        except FAILURES as cause:
            raise NoAnswer(f"The socket was lost: {cause}") from cause
        self._silent_seconds, self._pinged = 0, False
        if opcode == websocket.ABNF.OPCODE_CLOSE:
            raise NoAnswer(f"The daemon closed the socket with {int.from_bytes(data[:2])}.")
        try:
            return from_json(lz4.frame.decompress(data) if opcode == websocket.ABNF.OPCODE_BINARY else data)
        except RuntimeError as cause:
            raise FormatError("A message is not an LZ4 frame.") from cause

    def _note_silence(self, seconds: float) -> None:
        self._silent_seconds += seconds
        if self._pinged and self._silent_seconds >= 3 * self._heartbeat_seconds:
            raise NoAnswer("The socket has gone silent.")
        if not self._pinged and self._silent_seconds >= self._heartbeat_seconds:
            self._pinged = True
            self.send(b'{"type":"ping"}')
