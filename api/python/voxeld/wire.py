"""Python's values as JSON, queries and paths. NumPy's numbers and arrays go wherever plain ones do."""

import json
import keyword
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote

import numpy as np

from .errors import FormatError


def plain(value: object) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, datetime):
        return value.astimezone().isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray)):
        return list(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")


def api_names(arguments: Mapping[str, object]) -> dict[str, Any]:
    """Keyword arguments under the API's names: `as_` is `as`."""
    return {name[:-1] if keyword.iskeyword(name[:-1]) and name[-1] == "_" else name: v for name, v in arguments.items()}


def to_json(value: object) -> bytes:
    return json.dumps(value, default=plain, allow_nan=False, ensure_ascii=False, separators=(",", ":")).encode()


def from_json(text: bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError as cause:
        raise FormatError("The reply is not JSON. Is this a voxeld daemon's address?") from cause


def query_value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (str, int, float)):
        return quote(str(value), safe="")
    if isinstance(value, list):
        return ",".join(map(query_value, value))
    return query_value(plain(value))


def to_query(parameters: Mapping[str, object]) -> str:
    """Leaves out what is None or an empty list."""
    texts = {name: query_value(value) for name, value in parameters.items() if value is not None}
    pairs = [f"{name}={text}" for name, text in texts.items() if text or isinstance(parameters[name], str)]
    return "?" + "&".join(pairs) if pairs else ""


def segment(name: str | int) -> str:
    """One part of a path. A name of dots would be a step up, and so turn deleting a tag into deleting its world."""
    if name in ("", ".", ".."):
        raise ValueError(f"{name!r} cannot be a name in a URL.")
    return quote(str(name), safe="")
