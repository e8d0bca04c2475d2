// Finds the block under the pointer in the quads on screen, so it is always the one that the user sees.

import { type BlockType, type Click, type Matter, nodeBox } from "@voxeld/client";
import { facesOf } from "../block_traits.ts";
import type { Piece } from "../land/octree.ts";
import { opaqueRange, seeThroughRange } from "../land/quads.ts";
import { AXES, add, type Box, clamp, extentOf, FACES, faceNormal, subtract, type Vec3, vec3 } from "../space.ts";

export interface Target extends Click {
  block: number;
  distance: number;
  /** False if it was found in a coarse cell, where the voxel is only near the real one. */
  isExact: boolean;
}

export interface Sight {
  origin: Vec3;
  direction: Vec3;
  /** Other matter is looked through. */
  hit: readonly Matter[];
}

export function pick(pieces: Piece[], types: readonly BlockType[], sight: Sight): Target | undefined {
  const crossed = pieces
    .map((piece) => ({ piece, entry: distanceToBox(sight, extentOf(nodeBox(piece.node))) }))
    .filter(({ entry }) => entry < Infinity)
    .sort((a, b) => a.entry - b.entry);
  let nearest: Target | undefined;
  for (const { piece, entry } of crossed) {
    if (nearest && nearest.distance < entry) break;
    const target = pickInPiece(piece, types, sight);
    if (target && (!nearest || target.distance < nearest.distance)) nearest = target;
  }
  return nearest;
}

function pickInPiece(
  { node, corner, quads }: Piece,
  types: readonly BlockType[],
  { origin, direction, hit }: Sight,
): Target | undefined {
  const cell = 1 << node[0];
  const start = add([0, 0, 0], subtract(origin, corner), 1 / cell);
  let nearest: Target | undefined;
  for (const face of FACES) {
    const normal = faceNormal(face);
    const axis = face >> 1;
    if (direction[axis] * normal[axis] >= 0) continue;
    for (const { min, max, block } of [...quads.inRange(opaqueRange(face)), ...quads.inRange(seeThroughRange(face))]) {
      const type = types[block];
      if (!hit.includes(type?.type)) continue;
      for (const patch of facesOf(type, face)) {
        const travelled = (min[axis] + patch.min[axis] - start[axis]) / direction[axis];
        if (travelled < 0 || (nearest && travelled * cell >= nearest.distance)) continue;
        const at = add(start, direction, travelled);
        if (AXES.some((i) => i !== axis && (at[i] < min[i] + patch.min[i] || at[i] > max[i] + patch.max[i]))) continue;
        const voxel = vec3((i) => corner[i] + clamp(Math.floor(at[i] * cell), min[i] * cell, (max[i] + 1) * cell - 1));
        const point = add(corner, at, cell);
        nearest = { voxel, normal, point, direction, block, distance: travelled * cell, isExact: cell === 1 };
      }
    }
  }
  return nearest;
}

/** 0 from inside, and Infinity for a miss. */
function distanceToBox({ origin, direction }: Sight, { min, max }: Box): number {
  let [enters, leaves] = [0, Infinity];
  for (const axis of AXES) {
    const crossing = (plane: number) => (plane - origin[axis]) / (direction[axis] || Number.MIN_VALUE);
    enters = Math.max(enters, Math.min(crossing(min[axis]), crossing(max[axis])));
    leaves = Math.min(leaves, Math.max(crossing(min[axis]), crossing(max[axis])));
  }
  return enters <= leaves ? enters : Infinity;
}
