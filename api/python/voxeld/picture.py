"""PNG files: those that the daemon draws, and those that it is given."""

import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

FilePath: TypeAlias = str | os.PathLike[str]
File: TypeAlias = bytes | FilePath


@dataclass(frozen=True)
class Picture:
    """A PNG, which shows itself in a notebook."""

    png: bytes = field(repr=False)

    def save(self, path: FilePath) -> None:
        Path(path).write_bytes(self.png)

    def pixels(self) -> NDArray[np.uint8]:
        """RGBA, indexed [row, column, channel]."""
        return np.array(Image.open(io.BytesIO(self.png)).convert("RGBA"))

    def _repr_png_(self) -> bytes:
        return self.png


def read_file(file: File) -> bytes:
    return bytes(file) if isinstance(file, (bytes, bytearray, memoryview)) else Path(file).read_bytes()


def encode_png(pixels: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(file, "PNG", compress_level=1)
    return file.getvalue()
