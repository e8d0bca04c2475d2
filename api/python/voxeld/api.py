"""The API's JSON as types. `make python-types` writes this from openapi.yaml, which explains them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

from numpy.typing import NDArray

Position: TypeAlias = Sequence[int] | NDArray[Any]
Point: TypeAlias = Sequence[float] | NDArray[Any]
ChunkPosition: TypeAlias = Sequence[int] | NDArray[Any]
LocalPosition: TypeAlias = Sequence[int]
Normal: TypeAlias = Sequence[int]
Node: TypeAlias = Sequence[int] | NDArray[Any]


class Box(TypedDict):
    min: Position
    max: Position


Face: TypeAlias = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
Rotation: TypeAlias = Literal[0, 90, 180, 270, -90, -180, -270]
Mirror: TypeAlias = Literal["x", "y", "z"]
KnownErrorCode: TypeAlias = Literal[
    "invalid",
    "unauthorized",
    "forbidden",
    "not_found",
    "world_not_found",
    "revision_not_found",
    "method_not_allowed",
    "timeout",
    "name_taken",
    "expectation_failed",
    "merge_conflict",
    "idempotency_conflict",
    "pruned",
    "precondition_failed",
    "too_large",
    "rate_limited",
    "headers_too_large",
    "damaged",
    "internal",
    "busy",
    "no_primary",
    "not_primary",
    "unconfirmed",
    "disk_full",
]
ErrorCode: TypeAlias = KnownErrorCode | str


class VoxelConflict(TypedDict):
    pos: Position
    block: str
    expected: str


class RevisionConflict(TypedDict):
    revision: int


class DataConflict(TypedDict):
    pos: Position
    block: str
    data_revision: int


class PlaceConflict(TypedDict):
    zone: NotRequired[str]
    pos: Position
    op: NotRequired[int]


Conflict: TypeAlias = VoxelConflict | RevisionConflict | DataConflict | PlaceConflict


class ConflictingItem(TypedDict):
    pos: Position
    base: str
    ours: str
    theirs: str
    data_differs: NotRequired[Literal[True]]


Conflicting: TypeAlias = Sequence[ConflictingItem]


class Problem(TypedDict):
    title: str
    status: int
    code: ErrorCode
    detail: str
    conflict: NotRequired[Conflict]
    conflicts: NotRequired[int]
    conflicting: NotRequired[Conflicting]


Generator: TypeAlias = Literal["terrain", "density", "layers", "empty", "heightmap"]
BlockRef: TypeAlias = str | int


class Layer(TypedDict):
    block: BlockRef
    below: int


Vein = TypedDict("Vein", {
    "block": BlockRef,
    "in": BlockRef,
    "above": NotRequired[int],
    "below": NotRequired[int],
    "amount": NotRequired[float],
})


class GeneratorParams(TypedDict):
    sea_level: NotRequired[int]
    height_range: NotRequired[int]
    scale: NotRequired[float]
    caves: NotRequired[float]
    ores: NotRequired[float]
    forests: NotRequired[float]
    oceans: NotRequired[float]
    threshold: NotRequired[float]
    layers: NotRequired[Sequence[Layer]]
    heightmap: NotRequired[str]
    low: NotRequired[float]
    high: NotRequired[float]
    palette: NotRequired[Mapping[str, BlockRef]]
    veins: NotRequired[Sequence[Vein]]


class HeightmapReceipt(TypedDict):
    id: str
    width: int
    height: int
    darkest: float
    lightest: float


class Retention(TypedDict):
    max_revisions: NotRequired[int | None]
    max_age_seconds: NotRequired[float | None]


Matter: TypeAlias = Literal["solid", "liquid", "gas"]
TextureChoice: TypeAlias = str | None


TextureChoices = TypedDict("TextureChoices", {
    "all": NotRequired[TextureChoice],
    "side": NotRequired[TextureChoice],
    "+x": NotRequired[TextureChoice],
    "-x": NotRequired[TextureChoice],
    "+y": NotRequired[TextureChoice],
    "-y": NotRequired[TextureChoice],
    "+z": NotRequired[TextureChoice],
    "-z": NotRequired[TextureChoice],
})


BlockSize: TypeAlias = Sequence[float]
LightFilter: TypeAlias = Literal["opaque", "dim", "clear"]
BlockShape: TypeAlias = Literal[
    "slab",
    "stairs",
    "fence",
    "wall",
    "pane",
    "door",
    "trapdoor",
    "gate",
    "ladder",
    "torch",
    "plant",
    "layer",
    "pillar",
]
BlockBoxes: TypeAlias = Sequence[Sequence[float]]


class NewBlockType(TypedDict):
    name: str
    guid: NotRequired[str]
    type: NotRequired[Matter]
    color: NotRequired[str]
    textures: NotRequired[TextureChoices]
    size: NotRequired[BlockSize]
    opacity: NotRequired[float]
    speed: NotRequired[float]
    collides: NotRequired[bool]
    cutout: NotRequired[bool]
    light: NotRequired[int]
    light_filter: NotRequired[LightFilter]
    shape: NotRequired[BlockShape]
    boxes: NotRequired[BlockBoxes]
    meta: NotRequired[Any]


class NewWorld(TypedDict):
    name: str
    generator: NotRequired[Generator]
    seed: NotRequired[int]
    params: NotRequired[GeneratorParams]
    bounds: NotRequired[Box]
    voxel_size: NotRequired[float]
    position: NotRequired[Sequence[float]]
    blocks: NotRequired[Sequence[NewBlockType]]
    retention: NotRequired[Retention]


class WorldUpdate(TypedDict):
    spawn: NotRequired[Position | None]
    retention: NotRequired[Retention | None]


class Parent(TypedDict):
    id: str
    name: str
    revision: int


class World(TypedDict):
    id: str
    name: str
    generator: Generator
    generator_version: int
    seed: int
    params: GeneratorParams
    bounds: Box | None
    voxel_size: float
    position: Sequence[float]
    retention: Retention
    created: str
    revision: int
    oldest_revision: int
    parent: Parent | None
    spawn: Position
    stored_chunks: int
    generated_chunks: int
    edited_chunks: int


class WorldList(TypedDict):
    worlds: Sequence[World]
    next: str | None


BlockCounts: TypeAlias = Mapping[str, int]
ChangedLight: TypeAlias = Sequence[Box]


FaceTextures = TypedDict("FaceTextures", {
    "+x": NotRequired[str],
    "-x": NotRequired[str],
    "+y": NotRequired[str],
    "-y": NotRequired[str],
    "+z": NotRequired[str],
    "-z": NotRequired[str],
})


StateProperties: TypeAlias = Mapping[str, str]


class BlockType(TypedDict):
    id: int
    guid: str
    name: str
    type: Matter
    color: str
    textures: FaceTextures
    size: BlockSize
    opacity: float
    speed: float
    collides: NotRequired[bool]
    cutout: NotRequired[bool]
    light: NotRequired[int]
    light_filter: NotRequired[LightFilter]
    shape: NotRequired[BlockShape]
    boxes: NotRequired[BlockBoxes]
    family: NotRequired[str]
    properties: NotRequired[StateProperties]
    meta: NotRequired[Any]


class LibraryType(TypedDict):
    name: str
    type: Matter
    color: str
    textures: FaceTextures
    size: BlockSize
    opacity: float
    speed: float
    collides: bool
    cutout: bool
    light: int
    light_filter: LightFilter
    shape: NotRequired[BlockShape]
    boxes: NotRequired[BlockBoxes]
    family: NotRequired[str]
    properties: NotRequired[StateProperties]


class Library(TypedDict):
    blocks: Sequence[LibraryType]


class BlockTypeUpdate(TypedDict):
    color: NotRequired[str]
    textures: NotRequired[TextureChoices]
    speed: NotRequired[float]
    meta: NotRequired[Any]


class BlockList(TypedDict):
    blocks: Sequence[BlockType]


class TextureReceipt(TypedDict):
    name: str
    bytes: int


class VoxelLight(TypedDict):
    sky: int
    block: int


class Voxel(TypedDict):
    block: str
    id: int
    revision: int
    data: NotRequired[Any]
    data_revision: NotRequired[int]
    light: NotRequired[VoxelLight]


class Quad(TypedDict):
    pos: LocalPosition
    size: Sequence[int]
    face: Face
    block: int
    ao: Sequence[int]


class MeshQuads(TypedDict):
    quads: Sequence[Quad]
    skirts: Sequence[Quad]


class BatchRequest(TypedDict):
    kind: Literal["mesh", "chunk", "light"]
    nodes: Sequence[Node]
    etags: NotRequired[Sequence[str | None]]
    ao: NotRequired[bool]
    rev: NotRequired[int]


class SurfaceCounts(TypedDict):
    empty: int
    surface: int
    interior: int
    boundary: int


class SurfaceVoxel(TypedDict):
    pos: LocalPosition
    block: int
    faces: int
    state: Literal["surface", "boundary"]


class Surface(TypedDict):
    revision: int
    counts: SurfaceCounts
    voxels: Sequence[SurfaceVoxel]


CubicMetres: TypeAlias = Mapping[str, float]


class Summary(TypedDict):
    revision: int
    counts: BlockCounts
    cubic_metres: NotRequired[CubicMetres]
    hash: str


class Heightmap(TypedDict):
    revision: int
    heights: Sequence[Sequence[int | None]]
    blocks: Sequence[Sequence[int | None]]


Ignored: TypeAlias = Sequence[BlockRef]
HitTypes: TypeAlias = Sequence[Matter]


class DirectedRay(TypedDict):
    origin: Point
    direction: Point
    max_distance: NotRequired[float]


class Segment(TypedDict):
    origin: Point
    to: Point


Ray: TypeAlias = DirectedRay | Segment


class RaycastRequest(TypedDict):
    rays: Sequence[Ray]
    hit: NotRequired[HitTypes]
    ignore: NotRequired[Ignored]
    rev: NotRequired[int]


class RayHit(TypedDict):
    voxel: Position
    block: str
    normal: Normal
    point: Point
    distance: float


class RaycastReply(TypedDict):
    revision: int
    hits: Sequence[RayHit | None]


class Sweep(TypedDict):
    min: Point
    max: Point
    move: Point


class SweepRequest(TypedDict):
    sweeps: Sequence[Sweep]
    hit: NotRequired[HitTypes]
    ignore: NotRequired[Ignored]
    rev: NotRequired[int]


class SweepHit(TypedDict):
    fraction: float
    distance: float
    normal: Normal
    voxel: Position
    block: str


class SweepReply(TypedDict):
    revision: int
    hits: Sequence[SweepHit | None]


class DataChangesItem(TypedDict):
    pos: Position
    data: Any


DataChanges: TypeAlias = Sequence[DataChangesItem]


class DataItem(TypedDict):
    pos: Position
    data: Any
    data_revision: int


class DataPage(TypedDict):
    revision: int
    items: Sequence[DataItem]
    next: str | None


Writers: TypeAlias = Sequence[str]


class NewZone(TypedDict):
    min: Position
    max: Position
    writers: Writers


class Zone(TypedDict):
    name: str
    min: Position
    max: Position
    writers: Writers


class ZoneList(TypedDict):
    zones: Sequence[Zone]
    next: str | None


Only: TypeAlias = Sequence[BlockRef]


class SetOp(TypedDict):
    op: Literal["set"]
    pos: Position
    data: NotRequired[Any]
    block: BlockRef
    only: NotRequired[Only]


class BoxOp(TypedDict):
    op: Literal["box"]
    min: Position
    max: Position
    block: BlockRef
    only: NotRequired[Only]
    hollow: NotRequired[bool]


class SphereOp(TypedDict):
    op: Literal["sphere"]
    center: Point
    radius: float
    sweep: NotRequired[Point]
    block: BlockRef
    only: NotRequired[Only]
    hollow: NotRequired[bool]


CylinderOp = TypedDict("CylinderOp", {
    "op": Literal["cylinder"],
    "from": Point,
    "to": Point,
    "radius": float,
    "sweep": NotRequired[Point],
    "block": BlockRef,
    "only": NotRequired[Only],
    "hollow": NotRequired[bool],
})


class CopyOpSource(TypedDict):
    world: NotRequired[str]
    rev: NotRequired[int]


class CopyOp(TypedDict):
    op: Literal["copy"]
    min: Position
    max: Position
    to: Position
    mirror: NotRequired[Mirror]
    rotate: NotRequired[Rotation]
    air: NotRequired[bool]
    only: NotRequired[Only]
    source: NotRequired[CopyOpSource]


class DataOp(TypedDict):
    op: Literal["data"]
    pos: Position
    data: Any
    only: NotRequired[Only]


Op: TypeAlias = SetOp | BoxOp | SphereOp | CylinderOp | CopyOp | DataOp


class ExpectationsItem(TypedDict):
    pos: Position
    data_revision: NotRequired[int]
    block: NotRequired[BlockRef]


Expectations: TypeAlias = Sequence[ExpectationsItem]


class UnchangedBox(TypedDict):
    min: Position
    max: Position
    since: int


Ops: TypeAlias = Sequence[Op]


Edit = TypedDict("Edit", {
    "ops": Ops,
    "expect": NotRequired[Expectations],
    "expect_unchanged": NotRequired[UnchangedBox],
    "actor": NotRequired[str],
    "as": NotRequired[str],
    "tick": NotRequired[int],
    "label": NotRequired[str],
    "meta": NotRequired[Any],
    "dry_run": NotRequired[bool],
})


BatchedEdit = TypedDict("BatchedEdit", {
    "idempotency_key": NotRequired[str],
    "ops": Ops,
    "expect": NotRequired[Expectations],
    "expect_unchanged": NotRequired[UnchangedBox],
    "actor": NotRequired[str],
    "as": NotRequired[str],
    "tick": NotRequired[int],
    "label": NotRequired[str],
    "meta": NotRequired[Any],
    "dry_run": NotRequired[bool],
})


class EditBatch(TypedDict):
    edits: Sequence[BatchedEdit]


class Volumes(TypedDict):
    removed: CubicMetres
    placed: CubicMetres


class EditReceipt(TypedDict):
    revision: int
    changed: int
    removed: BlockCounts
    placed: BlockCounts
    data_changed: NotRequired[int]
    chunks: Sequence[ChunkPosition]
    dry_run: NotRequired[Literal[True]]
    truncated: NotRequired[Literal[True]]
    min: NotRequired[Position]
    max: NotRequired[Position]
    added_blocks: NotRequired[Sequence[str]]
    notes: NotRequired[Sequence[str]]
    cubic_metres: NotRequired[Volumes]


class EditResults(TypedDict):
    results: Sequence[EditReceipt | Problem]


VoxelWrite = TypedDict("VoxelWrite", {
    "data": NotRequired[Any],
    "block": NotRequired[BlockRef],
    "actor": NotRequired[str],
    "as": NotRequired[str],
    "tick": NotRequired[int],
    "label": NotRequired[str],
    "meta": NotRequired[Any],
    "dry_run": NotRequired[bool],
})


class Receipt(TypedDict):
    revision: int
    changed: int
    removed: BlockCounts
    placed: BlockCounts
    data_changed: NotRequired[int]
    chunks: Sequence[ChunkPosition]
    dry_run: NotRequired[Literal[True]]
    truncated: NotRequired[Literal[True]]
    min: NotRequired[Position]
    max: NotRequired[Position]
    added_blocks: NotRequired[Sequence[str]]
    notes: NotRequired[Sequence[str]]
    cubic_metres: NotRequired[Volumes]


class ImportReceipt(TypedDict):
    revision: int
    changed: int
    removed: BlockCounts
    placed: BlockCounts
    data_changed: NotRequired[int]
    chunks: Sequence[ChunkPosition]
    dry_run: NotRequired[Literal[True]]
    truncated: NotRequired[Literal[True]]
    min: NotRequired[Position]
    max: NotRequired[Position]
    added_blocks: Sequence[str]
    notes: NotRequired[Sequence[str]]
    cubic_metres: NotRequired[Volumes]
    format: Literal["vox", "schem", "npy", "litematic", "schematic", "nbt", "pack"]
    size: Sequence[int]
    occupied: int
    left_out: Sequence[str]


class CommitInfo(TypedDict):
    revision: int
    time: str
    actor: str | None
    by: NotRequired[str]
    tick: int | None
    label: str | None
    meta: Any
    kind: NotRequired[Literal["revert", "merge"]]
    changed: int


class Commit(TypedDict):
    revision: int
    time: str
    actor: str | None
    by: NotRequired[str]
    tick: int | None
    label: str | None
    meta: Any
    kind: NotRequired[Literal["revert", "merge"]]
    changed: int
    removed: BlockCounts
    placed: BlockCounts
    cubic_metres: NotRequired[Volumes]
    data_changed: NotRequired[int]
    data_min: NotRequired[Position]
    data_max: NotRequired[Position]
    min: Position | None
    max: Position | None


class CommitList(TypedDict):
    revision: int
    commits: Sequence[Commit]
    next: int | None


class RevisionReply(TypedDict):
    revision: int


Run: TypeAlias = Sequence[int]


class ChunkChange(TypedDict):
    chunk: ChunkPosition
    runs: NotRequired[Sequence[Run]]


StaleMeshes: TypeAlias = Sequence[Node]


Changes = TypedDict("Changes", {
    "from": int,
    "to": int,
    "changed": int,
    "removed": BlockCounts,
    "placed": BlockCounts,
    "cubic_metres": NotRequired[Volumes],
    "chunks": Sequence[ChunkChange],
    "data_changed": NotRequired[int],
    "data": NotRequired[DataChanges],
    "stale": NotRequired[StaleMeshes],
})


class RevertSelect(TypedDict):
    after: NotRequired[int]
    until: NotRequired[int]
    actor: NotRequired[str]
    label: NotRequired[str]
    min: NotRequired[Position]
    max: NotRequired[Position]


Revert = TypedDict("Revert", {
    "select": RevertSelect,
    "conflicts": NotRequired[Literal["skip", "force"]],
    "actor": NotRequired[str],
    "as": NotRequired[str],
    "tick": NotRequired[int],
    "label": NotRequired[str],
    "meta": NotRequired[Any],
    "dry_run": NotRequired[bool],
})


class RevertReceipt(TypedDict):
    revision: int
    changed: int
    removed: BlockCounts
    placed: BlockCounts
    data_changed: NotRequired[int]
    chunks: Sequence[ChunkPosition]
    dry_run: NotRequired[Literal[True]]
    truncated: NotRequired[Literal[True]]
    min: NotRequired[Position]
    max: NotRequired[Position]
    added_blocks: NotRequired[Sequence[str]]
    notes: NotRequired[Sequence[str]]
    cubic_metres: NotRequired[Volumes]
    skipped: int


class MergeSource(TypedDict):
    world: str
    rev: NotRequired[int]


Merge = TypedDict("Merge", {
    "source": MergeSource,
    "conflicts": NotRequired[Literal["fail", "ours", "theirs"]],
    "min": NotRequired[Position],
    "max": NotRequired[Position],
    "actor": NotRequired[str],
    "as": NotRequired[str],
    "tick": NotRequired[int],
    "label": NotRequired[str],
    "meta": NotRequired[Any],
    "dry_run": NotRequired[bool],
})


class MergeReceipt(TypedDict):
    revision: int
    changed: int
    removed: BlockCounts
    placed: BlockCounts
    data_changed: NotRequired[int]
    chunks: Sequence[ChunkPosition]
    dry_run: NotRequired[Literal[True]]
    truncated: NotRequired[Literal[True]]
    min: NotRequired[Position]
    max: NotRequired[Position]
    added_blocks: NotRequired[Sequence[str]]
    notes: NotRequired[Sequence[str]]
    cubic_metres: NotRequired[Volumes]
    conflicts: int
    conflicting: Conflicting


class NewTag(TypedDict):
    rev: NotRequired[int]


class Tag(TypedDict):
    name: str
    rev: int


class TagList(TypedDict):
    tags: Sequence[Tag]


class Fork(TypedDict):
    name: str
    rev: NotRequired[int]


class NewJob(TypedDict):
    type: Literal["pregenerate"]
    world: str
    min: Position
    max: Position


class Job(TypedDict):
    id: str
    type: Literal["pregenerate"]
    world: str
    state: Literal["running", "done", "cancelled", "failed"]
    done: int
    total: int
    error: NotRequired[str]


class ReplicationLag(TypedDict):
    entries: int
    seconds: float


class Replication(TypedDict):
    role: Literal["alone", "primary", "follower", "superseded"]
    lineage: str | None
    epoch: int
    sequence: int
    hash: str
    stream: str | None
    broker: bool
    primary: str | None
    lag: ReplicationLag
    ready: bool
    problem: str | None
    tokens: bool


class Health(TypedDict):
    status: Literal["ok"]


MessageId: TypeAlias = str | int


class SubscribeMessage(TypedDict):
    type: Literal["subscribe"]
    id: NotRequired[MessageId]
    world: NotRequired[str]
    min: NotRequired[Position]
    max: NotRequired[Position]
    since: NotRequired[int]
    until: NotRequired[int]
    lods: NotRequired[Sequence[int]]
    runs: NotRequired[bool]
    runs_up_to: NotRequired[int]
    encoding: NotRequired[Literal["json", "binary"]]
    light: NotRequired[bool]
    far: NotRequired[bool]
    presence: NotRequired[bool | Box]
    blocks: NotRequired[Literal["all", "changed"]]


class UnsubscribeMessage(TypedDict):
    type: Literal["unsubscribe"]
    id: NotRequired[MessageId]


EditMessage = TypedDict("EditMessage", {
    "type": Literal["edit"],
    "id": NotRequired[MessageId],
    "idempotency_key": NotRequired[str],
    "ops": Ops,
    "expect": NotRequired[Expectations],
    "expect_unchanged": NotRequired[UnchangedBox],
    "actor": NotRequired[str],
    "as": NotRequired[str],
    "tick": NotRequired[int],
    "label": NotRequired[str],
    "meta": NotRequired[Any],
    "dry_run": NotRequired[bool],
})


class AuthMessage(TypedDict):
    type: Literal["auth"]
    id: NotRequired[MessageId]
    token: str


class PingMessage(TypedDict):
    type: Literal["ping"]
    id: NotRequired[MessageId]


class NewMover(TypedDict):
    key: str
    pos: Point
    state: NotRequired[Any]


class ShowMessage(TypedDict):
    type: Literal["presence"]
    id: NotRequired[MessageId]
    movers: Sequence[NewMover]


ClientMessage: TypeAlias = SubscribeMessage | UnsubscribeMessage | EditMessage | AuthMessage | PingMessage | ShowMessage


class SubscribedMessage(TypedDict):
    type: Literal["subscribed"]
    id: NotRequired[MessageId]
    world: str
    revision: int


class UnsubscribedMessage(TypedDict):
    type: Literal["unsubscribed"]
    id: NotRequired[MessageId]


FarChanges: TypeAlias = Sequence[Sequence[int]] | None


class ListedCommit(TypedDict):
    revision: int
    time: str
    actor: str | None
    by: NotRequired[str]
    tick: int | None
    label: str | None
    meta: Any
    kind: NotRequired[Literal["revert", "merge"]]
    changed: int
    previous: int
    chunks: Sequence[ChunkChange]
    data: NotRequired[DataChanges]
    stale: StaleMeshes
    light: NotRequired[ChangedLight]
    far: NotRequired[FarChanges]


class TruncatedCommit(TypedDict):
    revision: int
    time: str
    actor: str | None
    by: NotRequired[str]
    tick: int | None
    label: str | None
    meta: Any
    kind: NotRequired[Literal["revert", "merge"]]
    changed: int
    previous: int
    truncated: Literal[True]
    min: Position
    max: Position
    light: NotRequired[ChangedLight]
    far: NotRequired[FarChanges]


DiffCommit: TypeAlias = ListedCommit | TruncatedCommit


class DiffMessage(TypedDict):
    type: Literal["diff"]
    commits: Sequence[DiffCommit]


class ProgressMessage(TypedDict):
    type: Literal["progress"]
    revision: int
    far: NotRequired[FarChanges]


class BlocksMessage(TypedDict):
    type: Literal["blocks"]
    blocks: Sequence[BlockType]


class BlocksChangedMessage(TypedDict):
    type: Literal["blocks_changed"]
    blocks: Sequence[BlockType]


class ResyncMessage(TypedDict):
    type: Literal["resync"]
    revision: int
    world: str
    reason: str


class ReceiptMessage(TypedDict):
    type: Literal["receipt"]
    id: NotRequired[MessageId]
    revision: int
    changed: int
    removed: BlockCounts
    placed: BlockCounts
    data_changed: NotRequired[int]
    chunks: Sequence[ChunkPosition]
    dry_run: NotRequired[Literal[True]]
    truncated: NotRequired[Literal[True]]
    min: NotRequired[Position]
    max: NotRequired[Position]
    added_blocks: NotRequired[Sequence[str]]
    notes: NotRequired[Sequence[str]]
    cubic_metres: NotRequired[Volumes]


class AuthenticatedMessage(TypedDict):
    type: Literal["authenticated"]
    id: NotRequired[MessageId]


class PongMessage(TypedDict):
    type: Literal["pong"]
    id: NotRequired[MessageId]


class ErrorMessage(TypedDict):
    type: Literal["error"]
    id: NotRequired[MessageId]
    status: int
    code: ErrorCode
    detail: str
    conflict: NotRequired[Conflict]
    conflicts: NotRequired[int]
    conflicting: NotRequired[Conflicting]


class Mover(TypedDict):
    id: str
    key: str
    actor: str | None
    pos: Point
    state: Any


class PresenceMessage(TypedDict):
    type: Literal["presence"]
    present: Sequence[Mover]
    left: Sequence[str]


class ShownMessage(TypedDict):
    type: Literal["shown"]
    id: NotRequired[MessageId]


ServerMessage: TypeAlias = (
    SubscribedMessage
    | UnsubscribedMessage
    | DiffMessage
    | ProgressMessage
    | BlocksMessage
    | BlocksChangedMessage
    | ResyncMessage
    | ReceiptMessage
    | AuthenticatedMessage
    | PongMessage
    | ErrorMessage
    | PresenceMessage
    | ShownMessage
)


class CreateWorldOptions(TypedDict):
    generator: NotRequired[Generator]
    seed: NotRequired[int]
    params: NotRequired[GeneratorParams]
    bounds: NotRequired[Box]
    voxel_size: NotRequired[float]
    position: NotRequired[Sequence[float]]
    blocks: NotRequired[Sequence[NewBlockType]]
    retention: NotRequired[Retention]


class UpdateWorldOptions(TypedDict):
    spawn: NotRequired[Position | None]
    retention: NotRequired[Retention | None]
    if_match: NotRequired[str]
    if_none_match: NotRequired[str]


class AddBlockOptions(TypedDict):
    guid: NotRequired[str]
    type: NotRequired[Matter]
    color: NotRequired[str]
    textures: NotRequired[TextureChoices]
    size: NotRequired[BlockSize]
    opacity: NotRequired[float]
    speed: NotRequired[float]
    collides: NotRequired[bool]
    cutout: NotRequired[bool]
    light: NotRequired[int]
    light_filter: NotRequired[LightFilter]
    shape: NotRequired[BlockShape]
    boxes: NotRequired[BlockBoxes]
    meta: NotRequired[Any]
    idempotency_key: NotRequired[str]
    if_match: NotRequired[str]
    if_none_match: NotRequired[str]


class UpdateBlockOptions(TypedDict):
    color: NotRequired[str]
    textures: NotRequired[TextureChoices]
    speed: NotRequired[float]
    meta: NotRequired[Any]
    if_match: NotRequired[str]
    if_none_match: NotRequired[str]


class SetVoxelOptions(TypedDict):
    data: NotRequired[Any]
    actor: NotRequired[str]
    as_: NotRequired[str]
    tick: NotRequired[int]
    label: NotRequired[str]
    meta: NotRequired[Any]
    dry_run: NotRequired[bool]
    idempotency_key: NotRequired[str]
    if_match: NotRequired[str]
    if_none_match: NotRequired[str]


class PutRegionOptions(TypedDict):
    actor: NotRequired[str]
    as_: NotRequired[str]
    tick: NotRequired[int]
    label: NotRequired[str]
    dry_run: NotRequired[bool]
    idempotency_key: NotRequired[str]
    if_match: NotRequired[str]
    if_none_match: NotRequired[str]


class GetPictureOptions(TypedDict):
    view: NotRequired[Literal["iso", "top", "north", "east", "south", "west"]]
    at: NotRequired[Point]
    look: NotRequired[Sequence[float]]
    width: NotRequired[int]
    height: NotRequired[int]
    samples: NotRequired[Literal[1, 4, 16]]
    hour: NotRequired[float]
    rev: NotRequired[int]


class CastRaysOptions(TypedDict):
    hit: NotRequired[HitTypes]
    ignore: NotRequired[Ignored]
    rev: NotRequired[int]


class SweepBoxesOptions(TypedDict):
    hit: NotRequired[HitTypes]
    ignore: NotRequired[Ignored]
    rev: NotRequired[int]


class EditOptions(TypedDict):
    expect: NotRequired[Expectations]
    expect_unchanged: NotRequired[UnchangedBox]
    actor: NotRequired[str]
    as_: NotRequired[str]
    tick: NotRequired[int]
    label: NotRequired[str]
    meta: NotRequired[Any]
    dry_run: NotRequired[bool]
    idempotency_key: NotRequired[str]


class ListCommitsOptions(TypedDict):
    after: NotRequired[int]
    until: NotRequired[int]
    actor: NotRequired[str]
    label: NotRequired[str]
    min: NotRequired[Position]
    max: NotRequired[Position]


class ImportFileOptions(TypedDict):
    rotate: NotRequired[Rotation]
    mirror: NotRequired[Mirror]
    air: NotRequired[bool]
    trim: NotRequired[bool]
    actor: NotRequired[str]
    as_: NotRequired[str]
    tick: NotRequired[int]
    label: NotRequired[str]
    meta: NotRequired[str]
    dry_run: NotRequired[bool]
    idempotency_key: NotRequired[str]


class GetChangesOptions(TypedDict):
    from_world: NotRequired[str]
    actor: NotRequired[str]
    label: NotRequired[str]
    min: NotRequired[Position]
    max: NotRequired[Position]
    runs: NotRequired[bool]
    lods: NotRequired[Sequence[int]]


class RevertOptions(TypedDict):
    conflicts: NotRequired[Literal["skip", "force"]]
    actor: NotRequired[str]
    as_: NotRequired[str]
    tick: NotRequired[int]
    label: NotRequired[str]
    meta: NotRequired[Any]
    dry_run: NotRequired[bool]
    idempotency_key: NotRequired[str]


class MergeOptions(TypedDict):
    conflicts: NotRequired[Literal["fail", "ours", "theirs"]]
    min: NotRequired[Position]
    max: NotRequired[Position]
    actor: NotRequired[str]
    as_: NotRequired[str]
    tick: NotRequired[int]
    label: NotRequired[str]
    meta: NotRequired[Any]
    dry_run: NotRequired[bool]
    idempotency_key: NotRequired[str]


class SubscribeOptions(TypedDict):
    world: NotRequired[str]
    since: NotRequired[int]
    until: NotRequired[int]
    lods: NotRequired[Sequence[int]]
    runs: NotRequired[bool]
    runs_up_to: NotRequired[int]
    encoding: NotRequired[Literal["json", "binary"]]
    light: NotRequired[bool]
    far: NotRequired[bool]
    presence: NotRequired[bool | Box]
    blocks: NotRequired[Literal["all", "changed"]]
