"""Requests and sockets: the address, the token, errors and retries. Any thread may call."""

from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, NamedTuple, TypeAlias
from urllib.parse import urlsplit

import urllib3
import websocket

from .errors import NoAnswer, Refused, error_of
from .retry import Tries, new_key
from .wire import api_names, from_json, to_json, to_query

Token: TypeAlias = str | Callable[[], str | None] | None

CONNECT_SECONDS = 10
KEPT_CONNECTIONS = 32
HEADER_ARGUMENTS = {"idempotency_key": "Idempotency-Key", "if_match": "If-Match", "if_none_match": "If-None-Match"}


class Reply(NamedTuple):
    headers: Mapping[str, str]
    body: bytes


class Transport:
    def __init__(self, url: str, token: Token, retries: int, timeout: float, ca_file: str | None) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"The daemon's address must start with http:// or https://, and {url!r} does not.")
        self.url = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
        self.retries = retries
        self._token = token
        self._ca_file = ca_file
        self._pool = urllib3.PoolManager(
            maxsize=KEPT_CONNECTIONS,
            timeout=urllib3.Timeout(connect=min(timeout, CONNECT_SECONDS), read=timeout),
            retries=False,
            ca_certs=ca_file,
        )

    def close(self) -> None:
        self._pool.clear()

    def json(self, method: str, path: str, **how: Any) -> Any:
        return from_json(self.send(method, path, **how).body)

    def pages(self, path: str, query: Mapping[str, object]) -> Iterator[Any]:
        """Reads `query` anew for each page."""
        page = self.json("GET", path, query=query)
        yield page
        while page["next"] is not None:
            page = self.json("GET", path, query={**query, "after": page["next"]})
            yield page

    def send(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, object] | None = None,
        fields: Mapping[str, object] | None = None,
        body: bytes | None = None,
        keyed: bool = False,
        repeatable: bool = False,
        retries: int | None = None,
        token: str | None = None,
        into: IO[bytes] | None = None,
    ) -> Reply:
        """Sends `fields` as JSON, or else `body`. Among `query` and `fields` may be those of HEADER_ARGUMENTS.

        A call that is `keyed` gets an idempotency key if it has none. That, a read and what is `repeatable` are sent
        again after a lost reply. With `into`, the body goes to that file and not into memory.
        """
        query, members = api_names(query or {}), api_names(fields or {})
        given = {header: query.pop(name, members.pop(name, None)) for name, header in HEADER_ARGUMENTS.items()}
        headers = {header: str(value) for header, value in given.items() if value is not None}
        # A conditional write that was made would fail the second time, and so seem not to have been.
        repeatable = keyed or method == "GET" or (repeatable and not headers)
        key = headers.setdefault("Idempotency-Key", new_key()) if keyed else None
        if fields is not None:
            body = to_json(members)
        if body is not None:
            headers["Content-Type"] = "application/octet-stream" if fields is None else "application/json"
        url = self.url + path + to_query(query)

        tries = Tries(self.retries if retries is None else retries, repeatable, key)
        while True:
            # As UTF-8, so that a key is the same here and on the socket.
            encoded = {name: value.encode() for name, value in (headers | self._authorization(token)).items()}
            try:
                status, reply = self._exchange(method, url, encoded, body, into)
            except urllib3.exceptions.HTTPError as cause:
                # A failure to connect is of this class too.
                sent = not isinstance(cause, urllib3.exceptions.ConnectTimeoutError)
                tries.failed(self._no_answer(cause), sent=sent)
                continue
            if 200 <= status < 300:
                return reply
            wait = reply.headers.get("Retry-After", "")
            tries.failed(self._error(status, reply), retry_after=int(wait) if wait.isdecimal() else 0)

    def open_socket(self, world_path: str, token: str | None) -> Any:
        """Makes one try, and gives a `websocket.WebSocket`. `token` stands in for the client's own."""
        try:
            return websocket.create_connection(
                f"ws{self.url.removeprefix('http')}{world_path}/live",
                header=self._authorization(token),
                timeout=CONNECT_SECONDS,
                sslopt={"ca_certs": self._ca_file} if self._ca_file else {},
                http_no_proxy=["*"],
                redirect_limit=0,
                suppress_origin=True,
                skip_utf8_validation=True,
            )
        except websocket.WebSocketBadStatusException as cause:
            # The library drops the problem's text, which a plain request gets.
            self.send("GET", world_path, retries=0, token=token)
            raise self._error(cause.status_code, Reply({}, b"")) from cause
        except (websocket.WebSocketException, OSError) as cause:
            raise self._no_answer(cause) from cause

    def _exchange(
        self, method: str, url: str, headers: Mapping[str, bytes], body: bytes | None, into: IO[bytes] | None
    ) -> tuple[int, Reply]:
        response = self._pool.urlopen(
            method, url, body=body, headers=headers, redirect=False, preload_content=False, enforce_content_length=True
        )
        if into is None or response.status != 200:
            return response.status, Reply(response.headers, response.read())
        into.seek(0)
        into.truncate()
        into.writelines(response.stream(2**20))
        return response.status, Reply(response.headers, b"")

    def _authorization(self, token: str | None) -> dict[str, str]:
        token = token or (self._token() if callable(self._token) else self._token)
        return {"Authorization": f"Bearer {token.strip()}"} if token else {}

    def _no_answer(self, cause: Exception) -> NoAnswer:
        return NoAnswer(f"No answer from voxeld at {self.url}. Is it running? {cause}")

    def _error(self, status: int, reply: Reply) -> Refused | NoAnswer:
        if reply.body and reply.headers.get("Content-Type", "").startswith("application/problem+json"):
            return error_of(from_json(reply.body))
        # A proxy's own error does not say whether the daemon got the request.
        detail = f"{self.url} answered {status}, and gave no reason."
        return NoAnswer(detail) if status >= 500 else Refused({"status": status, "code": "unknown", "detail": detail})
