// Voxel coordinates reach 2³⁶, so nothing here may use the 32-bit operators.
import type { Box, ChunkPosition, Face, NodePosition, Position } from "./types.js";

export const CHUNK_SIDE = 32;
export const CHUNK_CELLS = CHUNK_SIDE ** 3;
export const FACES: readonly Face[] = ["+x", "-x", "+y", "-y", "+z", "-z"];

export function perAxis(value: (axis: 0 | 1 | 2) => number): Position {
  return [value(0), value(1), value(2)];
}

/** The chunk that holds a voxel, or with `lod`, the node. */
export function chunkOf(voxel: Position, lod = 0): ChunkPosition {
  return perAxis((axis) => Math.floor(voxel[axis] / (CHUNK_SIDE * 2 ** lod)));
}

/** A voxel's index in the cells of its chunk. */
export function cellIndex(voxel: Position): number {
  const [x, y, z] = perAxis((axis) => voxel[axis] - CHUNK_SIDE * Math.floor(voxel[axis] / CHUNK_SIDE));
  return 1024 * x + 32 * y + z;
}

/** The voxel at an index in a chunk. */
export function voxelOf(chunk: ChunkPosition, index: number): Position {
  return [chunk[0] * 32 + (index >> 10), chunk[1] * 32 + ((index >> 5) & 31), chunk[2] * 32 + (index & 31)];
}

/** The voxels that a node covers. */
export function nodeBox([lod, ...node]: NodePosition): Box {
  const side = CHUNK_SIDE * 2 ** lod;
  return { min: perAxis((axis) => node[axis] * side), max: perAxis((axis) => (node[axis] + 1) * side - 1) };
}

/** The same box, with the lesser coordinate of each axis in `min`. */
export function orderedBox({ min, max }: Box): Box {
  return {
    min: perAxis((axis) => Math.min(min[axis], max[axis])),
    max: perAxis((axis) => Math.max(min[axis], max[axis])),
  };
}

export function boxContains({ min, max }: Box, [x, y, z]: Position): boolean {
  return x >= min[0] && x <= max[0] && y >= min[1] && y <= max[1] && z >= min[2] && z <= max[2];
}

export function boxOverlap(a: Box, b: Box): Box | undefined {
  const min = perAxis((axis) => Math.max(a.min[axis], b.min[axis]));
  const max = perAxis((axis) => Math.min(a.max[axis], b.max[axis]));
  return min[0] <= max[0] && min[1] <= max[1] && min[2] <= max[2] ? { min, max } : undefined;
}

/** Every node that a box touches at a level of detail. */
export function* nodesIn(box: Box, lod = 0): Generator<NodePosition> {
  const first = chunkOf(box.min, lod);
  const last = chunkOf(box.max, lod);
  for (let x = first[0]; x <= last[0]; x++) {
    for (let y = first[1]; y <= last[1]; y++) {
      for (let z = first[2]; z <= last[2]; z++) yield [lod, x, y, z];
    }
  }
}
