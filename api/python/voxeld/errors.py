"""What can go wrong. Each error keeps its constructor's arguments as `args`, so it can pass between processes."""

from collections.abc import Mapping
from typing import Any

from . import api


class Error(Exception):
    """The base of the client's own errors."""


class Refused(Error):
    """The daemon refused a request. A refused write has changed nothing."""

    def __init__(self, problem: Mapping[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status: int = problem["status"]
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.conflict: api.Conflict | None = problem.get("conflict")

    def __str__(self) -> str:
        return f"{self.detail} ({self.status} {self.code})"


class NoAnswer(Error):
    """No answer came, so a write may or may not have been made. Sending it again with its key settles that."""

    def __init__(self, reason: str, idempotency_key: str | None = None) -> None:
        super().__init__(reason)
        self.idempotency_key = idempotency_key


class FormatError(Error):
    """A reply is cut off, damaged or of an unknown version."""


class Resync(Error):
    """The daemon ended a subscription. Read again at `revision`, and subscribe with that as `since`."""

    def __init__(self, reason: str, world_id: str, revision: int) -> None:
        super().__init__(reason, world_id, revision)
        self.reason = reason
        self.world_id = world_id
        self.revision = revision

    def __str__(self) -> str:
        return f"The subscription has ended: {self.reason}"


def error_of(problem: Mapping[str, Any]) -> Refused | NoAnswer:
    """A follower that lost touch with its primary knows no more than a client that lost its connection."""
    return NoAnswer(problem["detail"]) if problem["code"] == "unconfirmed" else Refused(problem)
