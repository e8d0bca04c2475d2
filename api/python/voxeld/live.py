"""The live socket: each commit once and in order across reconnections, edits that apply once, and presence.

No thread runs behind it. The socket is read while the caller waits for an event or an answer, so a slow reader holds
the daemon back and fills no memory. Events that arrive before an answer wait in a queue.
"""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Self, TypeAlias, Unpack, cast

from . import api
from .arrays import Voxels, expand_runs
from .errors import NoAnswer, Refused, Resync, error_of
from .link import Link
from .retry import Tries, backoff_seconds, is_transient, new_key
from .transport import Transport
from .wire import api_names, from_json, to_json

MESSAGE_BYTES_MAX = 2**20


@dataclass(frozen=True)
class Diff:
    """One commit, as the daemon sent it."""

    commit: api.DiffCommit
    _read_changes: Callable[[], api.Changes] = field(repr=False, compare=False)

    @property
    def revision(self) -> int:
        return self.commit["revision"]

    @cached_property
    def voxels(self) -> Voxels:
        """What it changed in the box. For a commit that was too large for the socket, this makes a request."""
        listed: Any = self._read_changes() if "truncated" in self.commit else self.commit
        return expand_runs(listed["chunks"])


@dataclass(frozen=True)
class Presence:
    """Who has come or moved, and the ids of those who have gone."""

    present: Sequence[api.Mover]
    left: Sequence[str]


@dataclass(frozen=True)
class Blocks:
    """Block types, among them all that are new or changed."""

    types: Sequence[api.BlockType]


Event: TypeAlias = Diff | Presence | Blocks


class Live:
    """Get one from `World.live`, use it from one thread at a time, and close it when done."""

    def __init__(self, transport: Transport, world_path: str, heartbeat_seconds: float) -> None:
        self.present: dict[str, api.Mover] = {}
        """By id, who is in the box, as far as the socket has been read."""
        self._transport = transport
        self._open_link = partial(Link, transport, world_path, heartbeat_seconds)
        self._link: Link | None = None
        self._closed = False
        self._failures = 0  # Links that were lost, or not made, since one last served.
        self._ids = itertools.count()
        self._events: deque[Event | Resync] = deque()
        # A new link is given these three.
        self._subscription: dict[str, Any] | None = None  # Its `since` is the last revision heard of.
        self._movers: Sequence[api.NewMover] = []
        self._token: str | None = None
        self._presence_is_whole = False  # Whether the next list of those present names everyone.
        self._ask({"type": "ping"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Event]:
        """The events, until the subscription ends."""
        return iter(self.receive, None)

    def close(self) -> None:
        self._closed, self._subscription = True, None
        self._events.clear()
        self._drop_link()

    def subscribe(
        self, min: api.Position | None = None, max: api.Position | None = None, **options: Unpack[api.SubscribeOptions]
    ) -> int:
        """Asks for the commits in a box, or in the whole world, and gives the revision that they follow on from.

        With `since` it starts afresh. Without, it moves the box: events of the old one still come up to that revision.
        """
        wanted = from_json(to_json({"type": "subscribe", "min": min, "max": max, "lods": [], **api_names(options)}))
        if options.get("since") is not None:
            self.unsubscribe()
        answer = self._ask(wanted)
        self._subscription = wanted
        self._subscribed(answer)
        return int(answer["revision"])

    def unsubscribe(self) -> None:
        """Also drops the events that wait."""
        self._subscription = None
        self._ask({"type": "unsubscribe"})
        self._events.clear()
        self.present.clear()

    def receive(self, timeout: float | None = None) -> Event | None:
        """The next event; or None after `timeout` seconds, or once the subscription has ended.

        It keeps trying to reach a daemon that is away. It raises Resync if the daemon cannot go on without a gap.
        """
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while not self._events and self._subscription is not None:
            try:
                with self._linked() as link:
                    if message := link.receive(deadline - time.monotonic()):
                        self._take(message)
            except (NoAnswer, Refused) as error:
                if not is_transient(error):
                    raise
                time.sleep(max(0, min(backoff_seconds(self._failures), deadline - time.monotonic())))
                self._failures += 1
            if time.monotonic() >= deadline:
                break
        event = self._events.popleft() if self._events else None
        if isinstance(event, Resync):
            raise event
        return event

    def edit(self, ops: Sequence[api.Op], **options: Unpack[api.EditOptions]) -> api.Receipt:
        """As `World.edit`. If the answer is lost with the link, the edit is sent again, and applies once."""
        key = options.get("idempotency_key") or new_key()
        answer = self._ask({**api_names(options), "type": "edit", "ops": ops, "idempotency_key": key})
        del answer["type"], answer["id"]
        return cast(api.Receipt, answer)

    def show(self, movers: Sequence[api.NewMover]) -> None:
        """Replaces all that this socket shows to others. It is shown again after a reconnection."""
        self._ask({"type": "presence", "movers": movers})
        self._movers = from_json(to_json(movers))

    def authenticate(self, token: str) -> None:
        """Hands over a fresh token before the old one expires. Later reconnections use it too."""
        previous, self._token = self._token, token
        try:
            self._ask({"type": "auth", "token": token})
        except Refused:
            self._token = previous
            raise

    @contextmanager
    def _linked(self) -> Iterator[Link]:
        """Any exception drops the link: after an interruption, as in a notebook, a message may be half dealt with."""
        if self._closed:
            raise ValueError("The socket is closed.")
        try:
            if self._link is None:
                self._link = self._open_link(self._token)
                if self._movers:
                    self._link.send(to_json({"type": "presence", "movers": self._movers}))
                if self._subscription is not None:
                    self._link.send(to_json(self._subscription))
            yield self._link
        except BaseException:
            self._drop_link()
            raise

    def _drop_link(self) -> None:
        if self._link is not None:
            self._link.close()
            self._link = None

    def _ask(self, message: Mapping[str, Any]) -> Any:
        """Sends a message until it is answered. Every kind is safe to repeat."""
        id = next(self._ids)
        text = to_json({**message, "id": id})
        if len(text) > MESSAGE_BYTES_MAX:
            detail = "The message is over the socket's limit of 1 MiB. World.edit takes larger edits."
            raise Refused({"status": 413, "code": "too_large", "detail": detail})
        tries = Tries(self._transport.retries, True, message.get("idempotency_key"))
        may_renew = message["type"] != "auth"  # A new link asks for the token again.
        while True:
            sent = False
            try:
                with self._linked() as link:
                    sent = True
                    link.send(text)
                    answer = self._await(link, id, message["type"])
            except (NoAnswer, Refused) as error:
                tries.failed(error, sent=sent)
                continue
            if answer["type"] != "error":
                return answer
            if answer["status"] == 401 and may_renew:
                may_renew = False
                self._drop_link()
            else:
                tries.failed(error_of(answer))

    def _await(self, link: Link, id: int, kind: str) -> Any:
        while True:
            if not (message := link.receive(math.inf)):
                continue
            if message.get("id") == id:
                return message
            # This has no id. If it ends the old subscription, it also ends the one that was to follow.
            if kind == "subscribe" and message["type"] == "resync":
                self._subscription = None
                raise Resync(message["reason"], message["world"], message["revision"])
            self._take(message)

    def _take(self, message: Any) -> None:
        """Deals with a message that nobody is waiting for."""
        if message["type"] == "error":
            error = error_of(message)
            # A new link asks for the token again, and is refused for good if that is no better.
            raise NoAnswer(str(error)) if is_transient(error) or message["status"] == 401 else error
        if self._subscription is None:
            return
        match message["type"]:
            case "subscribed":
                self._subscribed(message)
            case "diff":
                for commit in message["commits"]:
                    self._committed(commit)
            case "progress":
                self._advance(message["revision"])
            case "presence":
                self._moved(message["present"], message["left"])
            case "blocks" | "blocks_changed":
                self._events.append(Blocks(message["blocks"]))
            case "resync":
                self._subscription = None
                self._events.append(Resync(message["reason"], message["world"], message["revision"]))

    def _subscribed(self, message: api.SubscribedMessage) -> None:
        assert self._subscription is not None
        self._subscription["world"] = message["world"]
        self._presence_is_whole = True
        self._failures = 0
        self._advance(message["revision"])

    def _advance(self, revision: int) -> None:
        assert self._subscription is not None
        self._subscription["since"] = revision
        until = self._subscription.get("until")
        if until is not None and revision >= until:
            self._subscription = None

    def _committed(self, commit: Any) -> None:
        wanted = self._subscription
        if wanted is None or commit["revision"] <= wanted["since"]:
            return
        if commit["previous"] > wanted["since"]:
            raise NoAnswer("A commit is missing.")  # The next link asks for it.

        query = {"from": commit["revision"] - 1, "to": commit["revision"], "min": wanted["min"], "max": wanted["max"]}
        read_changes = partial(self._transport.json, "GET", f"/v1/worlds/{wanted['world']}/changes", query=query)
        self._events.append(Diff(commit, read_changes))
        self._advance(commit["revision"])

    def _moved(self, present: Sequence[api.Mover], left: Sequence[str]) -> None:
        if self._presence_is_whole:
            left = sorted(self.present.keys() - {mover["id"] for mover in present})
            self._presence_is_whole = False
        for id in left:
            self.present.pop(id, None)
        self.present.update((mover["id"], mover) for mover in present)
        self._events.append(Presence(present, left))
