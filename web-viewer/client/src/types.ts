// Short names for the schemas of openapi.yaml.
import type { components, operations } from "./generated/openapi.js";

export type Schemas = components["schemas"];
/** The query parameters of an operation. */
export type Query<Id extends keyof operations> = NonNullable<operations[Id]["parameters"]["query"]>;

export type WorldInfo = Schemas["World"];
/** `[lod, cx, cy, cz]` */
export type NodePosition = Schemas["Node"];
export type Position = Schemas["Position"];
export type Point = Schemas["Point"];
export type ChunkPosition = Schemas["ChunkPosition"];
export type Box = Schemas["Box"];
export type Face = Schemas["Face"];
export type Rotation = Schemas["Rotation"];
export type Mirror = Schemas["Mirror"];
/** A later daemon may send other codes; go by the status for those. */
export type ErrorCode = Schemas["KnownErrorCode"] | (string & {});
export type Problem = Schemas["Problem"];
export type Conflict = Schemas["Conflict"];
export type NewWorld = Schemas["NewWorld"];
export type WorldUpdate = Schemas["WorldUpdate"];
export type WorldList = Schemas["WorldList"];
export type Retention = Schemas["Retention"];
export type BlockRef = Schemas["BlockRef"];
export type BlockCounts = Schemas["BlockCounts"];
export type Matter = Schemas["Matter"];
export type BlockType = Schemas["BlockType"];
export type LibraryType = Schemas["LibraryType"];
export type NewBlockType = Schemas["NewBlockType"];
export type BlockTypeUpdate = Schemas["BlockTypeUpdate"];
export type TextureReceipt = Schemas["TextureReceipt"];
export type Voxel = Schemas["Voxel"];
export type Quad = Schemas["Quad"];
export type MeshQuads = Schemas["MeshQuads"];
export type Surface = Schemas["Surface"];
export type Summary = Schemas["Summary"];
export type Heightmap = Schemas["Heightmap"];
export type Ray = Schemas["Ray"];
export type RayHit = Schemas["RayHit"];
export type RaycastReply = Schemas["RaycastReply"];
export type Sweep = Schemas["Sweep"];
export type SweepHit = Schemas["SweepHit"];
export type SweepReply = Schemas["SweepReply"];
export type Op = Schemas["Op"];
export type Edit = Schemas["Edit"];
export type VoxelWrite = Schemas["VoxelWrite"];
export type Receipt = Schemas["Receipt"];
export type ImportReceipt = Schemas["ImportReceipt"];
export type Commit = Schemas["Commit"];
export type CommitList = Schemas["CommitList"];
export type Run = Schemas["Run"];
export type ChunkChange = Schemas["ChunkChange"];
export type Changes = Schemas["Changes"];
export type Revert = Schemas["Revert"];
export type RevertReceipt = Schemas["RevertReceipt"];
export type Fork = Schemas["Fork"];
export type NewJob = Schemas["NewJob"];
export type Job = Schemas["Job"];
export type Replication = Schemas["Replication"];
export type ClientMessage = Schemas["ClientMessage"];
export type ServerMessage = Schemas["ServerMessage"];
export type DiffCommit = Schemas["DiffCommit"];
export type ListedCommit = Schemas["ListedCommit"];
export type TruncatedCommit = Schemas["TruncatedCommit"];
export type ResyncMessage = Schemas["ResyncMessage"];
