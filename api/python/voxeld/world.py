"""The routes of one world. Keyword arguments have the names that openapi.yaml gives them, with `as_` for `as`."""

import io
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, TypeAlias, TypedDict, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import api, arrays
from .arrays import Changes, Heightmap, Light, whole_numbers
from .blobs import SIDE, Mesh, decode_chunk, decode_mesh, split_batch
from .errors import Refused
from .live import Live
from .picture import File, Picture, read_file
from .retry import new_key
from .transport import Transport
from .wire import segment

Fields: TypeAlias = dict[str, object]

BATCH_NODES_MAX = 1024
REGION_VOXELS_MAX = 2**26
REQUEST_CHUNKS_MAX = 65536


class Conditions(TypedDict, total=False):
    """A write with these is refused with `precondition_failed` unless they hold. See `World.etag`."""

    if_match: str
    if_none_match: str


def coordinates(position: api.Position) -> str:
    return "/".join(map(str, whole_numbers(position, 3)))


class World:
    """Get one from a `Client`. A box is given by its corners `min` and `max`, which are both inside it."""

    def __init__(self, transport: Transport, name_or_id: str) -> None:
        self.name_or_id = name_or_id
        self._transport = transport
        self._path = f"/v1/worlds/{segment(name_or_id)}"

    def __repr__(self) -> str:
        return f"<World {self.name_or_id!r} at {self._transport.url}>"

    def _json(self, method: str, path: str, **how: Any) -> Any:
        return self._transport.json(method, self._path + path, **how)

    def _get(self, path: str, **query: object) -> Any:
        return self._json("GET", path, query=query)

    def _bytes(self, path: str, **query: object) -> bytes:
        return self._transport.send("GET", self._path + path, query=query).body

    def _delete(self, path: str, conditions: Conditions) -> None:
        self._transport.send("DELETE", self._path + path, query=conditions)

    def _batch(self, kind: str, nodes: Iterable[api.Node], rev: int | None, ao: bool | None = None) -> Iterator[bytes]:
        """Any number of blobs. Later requests stay with the world and the revision of the first."""
        path, wanted = self._path, list(nodes)
        for start in range(0, len(wanted), BATCH_NODES_MAX):
            fields = {"kind": kind, "nodes": wanted[start : start + BATCH_NODES_MAX], "rev": rev, "ao": ao}
            headers, body = self._transport.send("POST", f"{path}/batch", fields=fields, repeatable=True)
            path, rev = f"/v1/worlds/{headers['Voxel-World']}", int(headers["Voxel-Revision"])
            yield from split_batch(body)

    # The world itself

    def info(self) -> api.World:
        return cast(api.World, self._get(""))

    def update(self, **options: Unpack[api.UpdateWorldOptions]) -> api.World:
        return cast(api.World, self._json("PATCH", "", fields=options, repeatable=True))

    def delete(self, **conditions: Unpack[Conditions]) -> None:
        self._delete("", conditions)

    def etag(self, path: str = "") -> str:
        """The ETag of the world, or of a path in it such as "/blocks/stone", for `if_match`."""
        return self._transport.send("GET", self._path + path).headers["ETag"]

    def live(self, *, heartbeat_seconds: float = 10) -> Live:
        """Opens a socket. One that stays silent for three heartbeats, in spite of a ping, is replaced."""
        return Live(self._transport, self._path, heartbeat_seconds)

    # Block types

    def blocks(self) -> list[api.BlockType]:
        return list(self._get("/blocks")["blocks"])

    def block_ids(self) -> dict[str, int]:
        """By name, the ids that arrays hold."""
        return {block["name"]: block["id"] for block in self.blocks()}

    def block(self, block: api.BlockRef) -> api.BlockType:
        return cast(api.BlockType, self._get(f"/blocks/{segment(block)}"))

    def add_block(self, name: str, **options: Unpack[api.AddBlockOptions]) -> api.BlockType:
        return cast(api.BlockType, self._json("POST", "/blocks", fields={"name": name, **options}, keyed=True))

    def update_block(self, block: api.BlockRef, **options: Unpack[api.UpdateBlockOptions]) -> api.BlockType:
        return cast(api.BlockType, self._json("PATCH", f"/blocks/{segment(block)}", fields=options, repeatable=True))

    def texture(self, name: str) -> Picture:
        return Picture(self._bytes(f"/textures/{segment(name)}"))

    def put_texture(self, name: str, png: File, **conditions: Unpack[Conditions]) -> api.TextureReceipt:
        reply = self._json("PUT", f"/textures/{segment(name)}", query=conditions, body=read_file(png), repeatable=True)
        return cast(api.TextureReceipt, reply)

    # Reading

    def voxel(self, pos: api.Position, *, light: bool = False, rev: int | None = None) -> api.Voxel:
        return cast(api.Voxel, self._get(f"/voxels/{coordinates(pos)}", light=light or None, rev=rev))

    def region(self, min: api.Position, max: api.Position, *, rev: int | None = None) -> NDArray[np.uint16]:
        """Block ids, indexed [x, y, z] from the least corner."""
        low, high = arrays.corners(min, max)
        raw = self._bytes("/region", min=low, max=high, rev=rev)
        return np.frombuffer(raw, "<u2").reshape(tuple(high - low + 1)).astype(np.uint16)

    def heightmap(
        self, min: api.Position, max: api.Position, *, ignore: Sequence[api.BlockRef] = (), rev: int | None = None
    ) -> Heightmap:
        npy = self._bytes("/heightmap", min=min, max=max, ignore=ignore, rev=rev, format="npy")
        heights, blocks = np.load(io.BytesIO(npy))
        return Heightmap(cast(Any, np.ma).masked_array(heights, mask=blocks == 0), blocks.astype(np.uint16))

    def light(self, min: api.Position, max: api.Position, *, rev: int | None = None) -> Light:
        """Indexed as the same box's region is, and with the same limits."""
        low, high = arrays.corners(min, max)
        shape, chunk_counts = (high - low + 1).tolist(), (high // SIDE - low // SIDE + 1).tolist()
        if math.prod(shape) > REGION_VOXELS_MAX or math.prod(chunk_counts) > REQUEST_CHUNKS_MAX:
            raise ValueError(f"The box has more than {REGION_VOXELS_MAX} voxels or {REQUEST_CHUNKS_MAX} chunks.")
        packed, chunks = np.empty(shape, np.uint8), arrays.chunks_in(low, high)
        for chunk, blob in zip(chunks, self._batch("light", np.insert(chunks, 0, 0, axis=1), rev), strict=True):
            arrays.paste(packed, SIDE * chunk - low, decode_chunk(blob))
        return arrays.split_light(packed)

    def data(
        self, min: api.Position | None = None, max: api.Position | None = None, *, rev: int | None = None
    ) -> Iterator[api.DataItem]:
        """The voxels that have data, all at one revision."""
        query = {"min": min, "max": max, "rev": rev}
        for page in self._transport.pages(f"{self._path}/data", query):
            query["rev"] = page["revision"]
            yield from page["items"]

    def summary(self, min: api.Position, max: api.Position, *, rev: int | None = None) -> api.Summary:
        return cast(api.Summary, self._get("/summary", min=min, max=max, rev=rev))

    def raycasts(self, rays: Sequence[api.Ray], **options: Unpack[api.CastRaysOptions]) -> api.RaycastReply:
        reply = self._json("POST", "/raycasts", fields={"rays": rays, **options}, repeatable=True)
        return cast(api.RaycastReply, reply)

    def sweeps(self, sweeps: Sequence[api.Sweep], **options: Unpack[api.SweepBoxesOptions]) -> api.SweepReply:
        reply = self._json("POST", "/sweeps", fields={"sweeps": sweeps, **options}, repeatable=True)
        return cast(api.SweepReply, reply)

    # Chunks and meshes

    def chunk(self, chunk: api.ChunkPosition, *, lod: int = 0, rev: int | None = None) -> NDArray[np.uint16]:
        return decode_chunk(self._bytes(f"/chunks/{coordinates(chunk)}", lod=lod, rev=rev))

    def chunks(self, nodes: Iterable[api.Node], *, rev: int | None = None) -> Iterator[NDArray[np.uint16]]:
        """Any number of nodes, each given as (lod, cx, cy, cz), in order and at one revision."""
        return map(decode_chunk, self._batch("chunk", nodes, rev))

    def chunk_light(self, chunk: api.ChunkPosition, *, rev: int | None = None) -> Light:
        return arrays.split_light(decode_chunk(self._bytes(f"/light/{coordinates(chunk)}", rev=rev)))

    def surface(self, chunk: api.ChunkPosition, *, rev: int | None = None) -> api.Surface:
        return cast(api.Surface, self._get(f"/chunks/{coordinates(chunk)}/surface", rev=rev))

    def mesh(self, chunk: api.ChunkPosition, *, lod: int = 0, ao: bool = True, rev: int | None = None) -> Mesh:
        return decode_mesh(self._bytes(f"/meshes/{coordinates(chunk)}", lod=lod, ao=ao, rev=rev))

    def meshes(self, nodes: Iterable[api.Node], *, ao: bool = True, rev: int | None = None) -> Iterator[Mesh]:
        """As `chunks`."""
        return map(decode_mesh, self._batch("mesh", nodes, rev, ao))

    # Pictures and files

    def picture(
        self, min: api.Position | None = None, max: api.Position | None = None, **options: Unpack[api.GetPictureOptions]
    ) -> Picture:
        """Of a box, or of what a camera sees from `at`."""
        return Picture(self._bytes("/picture.png", min=min, max=max, **options))

    def map_tile(self, lod: int, cx: int, cz: int, *, size: int | None = None, rev: int | None = None) -> Picture:
        return Picture(self._bytes(f"/map/{coordinates((lod, cx, cz))}.png", size=size, rev=rev))

    def export(
        self,
        min: api.Position,
        max: api.Position,
        format: Literal["vox", "schem", "glb", "npy"],
        *,
        lod: int | None = None,
        rev: int | None = None,
    ) -> bytes:
        """A box as a file. What the format could only approximate is told as a warning."""
        query = {"min": min, "max": max, "format": format, "lod": lod, "rev": rev}
        headers, file = self._transport.send("GET", f"{self._path}/region", query=query)
        if "Voxel-Note" in headers:
            warnings.warn(headers["Voxel-Note"], stacklevel=2)
        return file

    def import_file(self, file: File, at: api.Position, **options: Unpack[api.ImportFileOptions]) -> api.ImportReceipt:
        """Takes a path, or the file's bytes."""
        reply = self._json("POST", "/imports", query={"at": at, **options}, body=read_file(file), keyed=True)
        return cast(api.ImportReceipt, reply)

    def import_array(
        self, blocks: ArrayLike, at: api.Position, **options: Unpack[api.ImportFileOptions]
    ) -> api.ImportReceipt:
        """Unlike `put_region`, it can turn and mirror the block ids, and air leaves what is there."""
        npy = io.BytesIO()
        np.save(npy, arrays.as_block_ids(blocks))
        return self.import_file(npy.getvalue(), at, **options)

    # Writing

    def edit(self, ops: Sequence[api.Op], **options: Unpack[api.EditOptions]) -> api.Receipt:
        return cast(api.Receipt, self._json("POST", "/edits", fields={"ops": ops, **options}, keyed=True))

    def edit_batch(self, edits: Iterable[api.BatchedEdit]) -> list[api.Receipt | Refused]:
        """Each edit is a commit of its own. One that fails stops no other, and its error is returned in its place.

        Edits at the end that the rate limit held back are sent again. Others are not, as that would change the order.
        """
        keyed: list[Fields] = [{**edit, "idempotency_key": edit.get("idempotency_key") or new_key()} for edit in edits]
        results: list[Any] = []
        while len(results) < len(keyed):
            fields = {"edits": keyed[len(results) :]}
            try:
                answers = self._json("POST", "/edits/batch", fields=fields, repeatable=True)["results"]
            except Refused as error:
                if not results:
                    raise
                results += [error.problem] * len(fields["edits"])
                break
            while len(answers) > 1 and answers[-1].get("status") == 429:
                answers.pop()
            results += answers
        return [Refused(result) if "status" in result else result for result in results]

    def set_voxel(
        self, pos: api.Position, block: api.BlockRef | None = None, **options: Unpack[api.SetVoxelOptions]
    ) -> api.Receipt:
        """Sets a block, `data`, or both."""
        reply = self._json("PUT", f"/voxels/{coordinates(pos)}", fields={"block": block, **options}, keyed=True)
        return cast(api.Receipt, reply)

    def put_region(self, blocks: ArrayLike, at: api.Position, **options: Unpack[api.PutRegionOptions]) -> api.Receipt:
        """Overwrites the box that starts at `at` with an array of block ids."""
        ids, low = arrays.as_block_ids(blocks), np.array(whole_numbers(at, 3))
        query: Fields = {"min": low, "max": low + ids.shape - 1, **options}
        return cast(api.Receipt, self._json("PUT", "/region", query=query, body=ids.tobytes(), keyed=True))

    def zones(self) -> Iterator[api.Zone]:
        for page in self._transport.pages(f"{self._path}/zones", {}):
            yield from page["zones"]

    def zone(self, name: str) -> api.Zone:
        return cast(api.Zone, self._get(f"/zones/{segment(name)}"))

    def put_zone(
        self, name: str, min: api.Position, max: api.Position, writers: Sequence[str], **conditions: Unpack[Conditions]
    ) -> api.Zone:
        fields: Fields = {"min": min, "max": max, "writers": writers, **conditions}
        return cast(api.Zone, self._json("PUT", f"/zones/{segment(name)}", fields=fields, repeatable=True))

    def delete_zone(self, name: str, **conditions: Unpack[Conditions]) -> None:
        self._delete(f"/zones/{segment(name)}", conditions)

    # History

    def commits(self, **options: Unpack[api.ListCommitsOptions]) -> Iterator[api.Commit]:
        """Oldest first."""
        for page in self._transport.pages(f"{self._path}/edits", {"limit": 1000, **options}):
            yield from page["commits"]

    def revision_at(
        self, *, time: datetime | str | None = None, tick: int | None = None, tag: str | None = None
    ) -> int:
        """Give one of the three. A `time` with no zone is local."""
        return int(self._get("/revision", time=time, tick=tick, tag=tag)["revision"])

    def changes(
        self, from_: int | None = None, to: int | None = None, **options: Unpack[api.GetChangesOptions]
    ) -> Changes:
        return Changes(self._get("/changes", from_=from_, to=to, **options))

    def revert(self, select: api.RevertSelect, **options: Unpack[api.RevertOptions]) -> api.RevertReceipt:
        return cast(api.RevertReceipt, self._json("POST", "/reverts", fields={"select": select, **options}, keyed=True))

    def fork(self, name: str, *, rev: int | None = None, idempotency_key: str | None = None) -> "World":
        fields = {"name": name, "rev": rev, "idempotency_key": idempotency_key}
        return World(self._transport, self._json("POST", "/forks", fields=fields, keyed=True)["name"])

    def merge(self, source: str, *, rev: int | None = None, **options: Unpack[api.MergeOptions]) -> api.MergeReceipt:
        """Takes in the changes of the world `source`, up to its revision `rev`."""
        fields: Fields = {"source": {"world": source, "rev": rev}, **options}
        return cast(api.MergeReceipt, self._json("POST", "/merges", fields=fields, keyed=True))

    def tags(self) -> list[api.Tag]:
        return list(self._get("/tags")["tags"])

    def tag(self, name: str) -> api.Tag:
        return cast(api.Tag, self._get(f"/tags/{segment(name)}"))

    def put_tag(self, name: str, rev: int | None = None, **conditions: Unpack[Conditions]) -> api.Tag:
        # Without a revision, a second try could name a later one.
        fields: Fields = {"rev": rev, **conditions}
        return cast(api.Tag, self._json("PUT", f"/tags/{segment(name)}", fields=fields, repeatable=rev is not None))

    def delete_tag(self, name: str, **conditions: Unpack[Conditions]) -> None:
        self._delete(f"/tags/{segment(name)}", conditions)
