"""When a request is tried again, and after how long."""

import random
import time
import uuid

from .errors import NoAnswer, Refused

FIRST_WAIT_SECONDS = 0.1
LONGEST_WAIT_SECONDS = 3.0


def new_key() -> str:
    return uuid.uuid4().hex


def is_transient(error: Refused | NoAnswer) -> bool:
    return isinstance(error, NoAnswer) or error.status in (429, 503)


def backoff_seconds(failures: int) -> float:
    """Grows, and is spread so that clients do not all return at once. It leaves the caller's `random.seed` alone."""
    longest = min(LONGEST_WAIT_SECONDS, FIRST_WAIT_SECONDS * 2.0 ** min(failures, 16))
    return random.SystemRandom().uniform(longest / 2, longest)


class Tries:
    """The tries of one request. It is `repeatable` if making it twice is the same as making it once."""

    def __init__(self, retries: int, repeatable: bool, key: str | None = None) -> None:
        self._retries = retries
        self._repeatable = repeatable
        self._key = key
        self._failures = 0
        self._maybe_done = False

    def failed(self, error: Refused | NoAnswer, *, sent: bool = True, retry_after: float = 0) -> None:
        """Waits until the next try is due, or raises if there is to be none."""
        self._maybe_done |= sent and isinstance(error, NoAnswer)
        if is_transient(error) and self._failures < self._retries and (self._repeatable or not self._maybe_done):
            time.sleep(max(retry_after, backoff_seconds(self._failures)))
            self._failures += 1
        elif isinstance(error, NoAnswer):
            error.idempotency_key = self._key
            raise error
        elif self._maybe_done and (is_transient(error) or error.status == 401):
            # These come before the daemon looks at the key, so they say nothing of the earlier try.
            raise NoAnswer(f"One try got no answer, and the last was refused: {error}", self._key) from error
        else:
            raise error
