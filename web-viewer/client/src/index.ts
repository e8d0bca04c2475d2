export { Client, type WaitOptions } from "./client.js";
export { type Batch, type BatchEntry, decodeBatch, type WantedBlob } from "./codec/batch.js";
export { decodeChunk } from "./codec/chunk.js";
export { decodeLz4Frame } from "./codec/lz4.js";
export { decodeMesh, type Mesh, quadAt } from "./codec/mesh.js";
export type { PackedHit, PackedHits } from "./codec/rays.js";
export {
  boxContains,
  boxOverlap,
  CHUNK_CELLS,
  CHUNK_SIDE,
  cellIndex,
  chunkOf,
  FACES,
  nodeBox,
  nodesIn,
  orderedBox,
  voxelOf,
} from "./coords.js";
export { BoxData } from "./data.js";
export { ConnectionError, FormatError, VoxeldError } from "./errors.js";
export { type Light, touchesLight, unpackLight } from "./light.js";
export type { Live, LiveHandlers, LiveOptions, LiveState, Subscribed, Subscription } from "./live.js";
export type { PaceOptions } from "./pace.js";
export type { PresenceChange } from "./presence.js";
export { Region, summaryHash } from "./region.js";
export type { PlayOptions, Replica, ReplicaMode, ReplicaOptions } from "./replica.js";
export {
  boxesOf,
  collisionBoxes,
  coversSide,
  type Extent,
  expandQuad,
  exposedFaces,
  fillsVoxel,
  type Geometry,
} from "./shapes/boxes.js";
export { type Click, oriented } from "./shapes/orienting.js";
export {
  canToggle,
  editFor,
  type Placement,
  placeBlock,
  removeBlock,
  setBlocks,
  toggleBlock,
} from "./shapes/placing.js";
export {
  familyOf,
  type Properties,
  type State,
  type StateAt,
  stateKey,
  stateName,
  withProperties,
} from "./shapes/states.js";
export type { CallOptions, ClientOptions, ConditionalOptions, Socket, SocketClass } from "./transport.js";
export type * from "./types.js";
export type * from "./world.js";
