// The values in a chunk's light, and the notices that say when to read it again.
import { boxOverlap, nodeBox } from "./coords.js";
import type { ChunkPosition, DiffCommit } from "./types.js";

/** Each from 0 to 15. */
export interface Light {
  readonly sky: number;
  readonly block: number;
}

/** From one of the `levels` of a chunk's light. */
export function unpackLight(level: number): Light {
  return { sky: level >> 4, block: level & 15 };
}

/** Whether a commit may have changed a chunk's light. It must come from a subscription with `light: true`. */
export function touchesLight({ light }: Pick<DiffCommit, "light">, chunk: ChunkPosition): boolean {
  if (!light) throw new TypeError("The commit says nothing of light. Subscribe with `light: true`.");
  const voxels = nodeBox([0, ...chunk]);
  return light.some((box) => boxOverlap(box, voxels) !== undefined);
}
