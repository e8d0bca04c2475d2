"""Voxels as NumPy arrays, which are indexed [x, y, z] with y up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import api
from .blobs import SIDE

Scalar = TypeVar("Scalar", bound=np.generic)


class Heightmap(NamedTuple):
    """The y and the block id of each column's top voxel, indexed [x, z]. An empty column is masked, and has id 0."""

    heights: "np.ma.MaskedArray[Any, np.dtype[np.int64]]"
    blocks: NDArray[np.uint16]


class Light(NamedTuple):
    """Levels from 0 to 15."""

    sky: NDArray[np.uint8]
    block: NDArray[np.uint8]


class Voxels(NamedTuple):
    """N positions in the world, with the shape (N, 3), and the block id at each."""

    positions: NDArray[np.int64]
    blocks: NDArray[np.uint16]


@dataclass(frozen=True)
class Changes:
    """A net difference. `report` is the daemon's reply, with the counts."""

    report: api.Changes

    @cached_property
    def voxels(self) -> Voxels:
        """Each changed voxel, and what it became."""
        return expand_runs(self.report["chunks"])


def from_z_up(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """Turns [east, north, up] into the world's [x, y, z], where north is -z. It gives a view, and mirrors nothing."""
    return np.rot90(array, -1, axes=(1, 2))


def to_z_up(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """The way back from `from_z_up`."""
    return np.rot90(array, 1, axes=(1, 2))


def whole_numbers(values: ArrayLike, count: int) -> list[int]:
    numbers = np.asarray(values)
    if numbers.shape != (count,) or numbers.dtype.kind not in "iuf" or not all(float(n).is_integer() for n in numbers):
        raise ValueError(f"Expected {count} whole numbers, and got {values!r}.")
    return [int(number) for number in numbers]


def corners(one: api.Position, other: api.Position) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The least and the greatest corner of a box."""
    low, high = np.sort(np.array([whole_numbers(one, 3), whole_numbers(other, 3)], np.int64), axis=0)
    return low, high


def is_masked(values: ArrayLike) -> bool:
    return isinstance(values, np.ma.MaskedArray) and bool(values.mask.any())


def as_block_ids(values: ArrayLike) -> NDArray[np.uint16]:
    """Refuses whatever a cast would change."""
    if is_masked(values):
        raise ValueError("Some voxels are masked. Give them a block, as with filled(0) for air.")
    array = np.asarray(values)
    if array.ndim != 3 or array.size == 0:
        raise ValueError(f"A region has three dimensions and at least one voxel, but this has the shape {array.shape}.")
    if array.dtype.kind not in "biuf":
        raise ValueError(f"A region holds block ids, and not {array.dtype}. World.block_ids() gives the ids by name.")
    with np.errstate(invalid="ignore"):
        ids = array.astype("<u2", order="C", copy=False)
    if ids is not array and (wrong := ids != array).any():
        index = [int(n) for n in np.unravel_index(wrong.argmax(), array.shape)]
        raise ValueError(
            f"{array[tuple(index)]} at {index} is no block id, as those are whole numbers from 0 to 65535. "
            "Keep measurements in an array of their own, and choose a block for each voxel, as with np.where."
        )
    return ids


def split_light(packed: NDArray[Any]) -> Light:
    levels = packed.astype(np.uint8, copy=False)
    return Light(np.right_shift(levels, 4), np.bitwise_and(levels, 15))


def chunks_in(low: NDArray[np.int64], high: NDArray[np.int64]) -> NDArray[np.int64]:
    first = low // SIDE
    chunks: NDArray[np.int64] = first + np.indices(tuple(high // SIDE - first + 1)).reshape(3, -1).T
    return chunks


def paste(box: NDArray[Any], offset: Iterable[int], cells: NDArray[Any]) -> None:
    """Copies a chunk's cells to `offset` in `box`, less those that fall outside."""
    starts = list(offset)
    target = box[tuple(slice(max(start, 0), start + SIDE) for start in starts)]
    x, y, z = (max(-start, 0) for start in starts)
    target[...] = cells[x : x + target.shape[0], y : y + target.shape[1], z : z + target.shape[2]]


def expand_runs(chunks: Sequence[api.ChunkChange]) -> Voxels:
    if any("runs" not in chunk for chunk in chunks):
        raise ValueError("The voxels were left out, as runs=False asked.")
    first, lengths, blocks = np.array([run for chunk in chunks for run in chunk["runs"]], np.int64).reshape(-1, 3).T
    chunk_origins = SIDE * np.array([chunk["chunk"] for chunk in chunks], np.int64).reshape(-1, 3)
    origins = np.repeat(chunk_origins, np.array([len(chunk["runs"]) for chunk in chunks], np.int64), axis=0)
    cells = np.arange(lengths.sum()) + np.repeat(first - (np.cumsum(lengths) - lengths), lengths)
    positions = np.repeat(origins, lengths, axis=0)
    for axis, shift in enumerate((10, 5, 0)):
        positions[:, axis] += cells >> shift & 31
    return Voxels(positions, np.repeat(blocks.astype(np.uint16), lengths))
