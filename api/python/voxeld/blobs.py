"""Chunk, mesh and batch blobs as arrays. docs/formats.md specifies them."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import lz4.block
import numpy as np
from numpy.typing import NDArray

from .errors import FormatError

SIDE = 32
CELLS = SIDE**3
UNIFORM, RUNS, PACKED, COMPRESSED = 0, 1, 2, 128
QUAD = np.dtype([("pos", "u1", 3), ("size", "u1", 3), ("face", "u1"), ("block", "u2"), ("ao", "u1", 4)])
# For faces along x, y and z: which of (1, u, v) is the size along each axis.
SIZE_ORDER = np.array([[0, 2, 1], [2, 0, 1], [1, 2, 0]])


class Mesh(NamedTuple):
    """Arrays of records with `pos`, `size`, `face` (0 to 5 for +x -x +y -y +z -z), `block` and `ao`."""

    quads: NDArray[np.void]
    skirts: NDArray[np.void]


@contextmanager
def decoding(kind: str, blob: bytes) -> Iterator[None]:
    try:
        if blob[0] != 1:
            raise FormatError(f"The {kind} has version {blob[0]}, which this client does not know.")
        yield
    except (IndexError, ValueError, OverflowError, struct.error, lz4.block.LZ4BlockError) as cause:
        raise FormatError(f"The {kind} is cut off or damaged.") from cause


def read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Gives the value and the offset after it."""
    value = 0
    for count in range(3):
        value |= (data[offset + count] & 127) << 7 * count
        if data[offset + count] < 128:
            return value, offset + count + 1
    raise ValueError("too long a varint")


def read_varints(data: bytes) -> NDArray[np.int64]:
    """All of `data`, at once."""
    digits = np.frombuffer(data, np.uint8).astype(np.int64)
    ends = np.flatnonzero(digits < 128)
    starts = np.append(0, ends[:-1] + 1)
    places = np.arange(len(digits)) - np.repeat(starts, ends - starts + 1)
    values: NDArray[np.int64] = np.add.reduceat((digits & 127) << 7 * places, starts)
    return values


def unpack_runs(body: bytes, palette_size: int) -> NDArray[np.uint16]:
    count, offset = read_varint(body, 0)
    indices = np.frombuffer(body, "<u2" if palette_size > 256 else "u1", count, offset)
    lengths = read_varints(body[offset + indices.nbytes :]) + 1
    if lengths.sum() != CELLS:
        raise ValueError("the runs do not fill the chunk")
    return np.repeat(indices.astype(np.uint16), lengths)


def unpack_bits(body: bytes, palette_size: int) -> NDArray[np.uint16]:
    if palette_size > 256:
        return np.frombuffer(body, "<u2")
    bits = next(bits for bits in (1, 2, 4, 8) if palette_size <= 2**bits)
    shifted = np.frombuffer(body, np.uint8)[:, None] >> np.arange(0, 8, bits, dtype=np.uint8)
    indices: NDArray[np.uint16] = (shifted & (2**bits - 1)).astype(np.uint16)
    return indices


def decode_chunk(blob: bytes) -> NDArray[np.uint16]:
    """Gives 32³ values, indexed [x, y, z]."""
    with decoding("chunk", blob):
        if blob[1] == UNIFORM:
            return np.full((SIDE,) * 3, struct.unpack("<H", blob[2:])[0], np.uint16)
        size, offset = read_varint(blob, 2)
        palette = np.empty(size, np.uint16)
        for index in range(size):
            palette[index], offset = read_varint(blob, offset)
        body = blob[offset:]
        if blob[1] & COMPRESSED:
            unpacked_size, offset = read_varint(blob, offset)
            body = lz4.block.decompress(blob[offset:], uncompressed_size=unpacked_size)
        unpack = (unpack_runs, unpack_bits)[(blob[1] & ~COMPRESSED) - RUNS]
        return palette[unpack(body, size)].reshape((SIDE,) * 3)


def decode_mesh(blob: bytes) -> Mesh:
    with decoding("mesh", blob):
        opaque, see_through, *skirts = struct.unpack_from("<8I", blob, 8)
        count = opaque + see_through + sum(skirts)
        body = blob[40:]
        if blob[1]:
            planes = lz4.block.decompress(body, uncompressed_size=8 * count)
            body = np.frombuffer(planes, np.uint8).reshape(8, count).T.tobytes()
        place, look = np.frombuffer(body, "<u4").reshape(count, 2).astype(np.int64).T
        quads = np.empty(count, QUAD)
        quads["pos"] = place[:, None] >> [10, 5, 0] & 31
        quads["face"] = place >> 25 & 7
        spans = np.stack([np.zeros_like(place), place >> 15 & 31, place >> 20 & 31], axis=1) + 1
        quads["size"] = np.take_along_axis(spans, SIZE_ORDER[quads["face"] // 2], axis=1)
        quads["block"] = look & 0xFFFF
        quads["ao"] = look[:, None] >> [16, 18, 20, 22] & 3
        return Mesh(quads[: opaque + see_through], quads[opaque + see_through :])


def split_batch(batch: bytes) -> list[bytes]:
    with decoding("batch", batch):
        blobs, offset = [], 16
        for _ in range(struct.unpack_from("<I", batch, 4)[0]):
            (size,) = struct.unpack_from("<I", batch, offset + 28)
            blobs.append(batch[offset + 32 : offset + 32 + size])
            offset += 32 + size
        if offset != len(batch):
            raise ValueError("the entries do not fill the batch")
        return blobs
