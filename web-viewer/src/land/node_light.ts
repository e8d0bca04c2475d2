// The light that one chunk's quads are shaded with: its own, and a rim of one voxel from the chunks around it.

import { boxOverlap } from "@voxeld/client";
import { type Box, boxAround, grown, NODE_CELLS, type Vec3, voxelsIn } from "../space.ts";
import { faceOf, type NodeQuads, opaqueRange, seeThroughRange, uAxisOf, vAxisOf } from "./quads.ts";

export const LIGHT_SIDE = NODE_CELLS + 2;
/** A chunk and its 26 neighbours, with z changing fastest. */
export const AROUND = [...voxelsIn(boxAround([0, 0, 0], 1))];

const LAST = NODE_CELLS - 1;
const WITH_RIM = grown({ min: [0, 0, 0], max: [LAST, LAST, LAST] }, 1);
const indexOf = (x: number, y: number, z: number) => ((x + 1) * LIGHT_SIDE + y + 1) * LIGHT_SIDE + z + 1;
const sideOf = (cell: number) => 1 + (cell >> 5);
const needs = new WeakMap<NodeQuads, number>();

/** A bit for each of AROUND whose light reaches one of the quads. Skirts do without. */
export function chunksNeededBy(quads: NodeQuads): number {
  let mask = needs.get(quads);
  if (mask !== undefined) return mask;
  mask = 0;
  for (let face = 0; face < 6; face++) {
    for (const range of [opaqueRange(face), seeThroughRange(face)]) {
      for (let index = quads.starts[range]; index < quads.starts[range + 1]; index++)
        mask |= chunksAt(quads.words[2 * index]);
    }
  }
  needs.set(quads, mask);
  return mask;
}

/** Those that touch a quad's cells, from the first of its words. */
function chunksAt(place: number): number {
  const face = faceOf(place);
  const min = [(place >> 10) & 31, (place >> 5) & 31, place & 31];
  const max = [...min];
  max[uAxisOf(face)] += (place >> 15) & 31;
  max[vAxisOf(face)] += (place >> 20) & 31;
  let mask = 0;
  for (let x = sideOf(min[0] - 1); x <= sideOf(max[0] + 1); x++) {
    for (let y = sideOf(min[1] - 1); y <= sideOf(max[1] + 1); y++) {
      for (let z = sideOf(min[2] - 1); z <= sideOf(max[2] + 1); z++) mask |= 1 << (9 * x + 3 * y + z);
    }
  }
  return mask;
}

/** Immutable. */
export class NodeLight {
  constructor(
    /** In step with AROUND. */
    readonly parts: readonly (Uint8Array | undefined)[],
    /** Cells that an edit may have opened, for which the server has not given light yet. */
    private readonly opened: readonly Box[] = [],
  ) {}

  /** The box is in the node's own cells. */
  withOpened(cells: Box): NodeLight {
    return boxOverlap(cells, WITH_RIM) ? new NodeLight(this.parts, [...this.opened, cells]) : this;
  }

  /** LIGHT_SIDE³ of `sky << 4 | block`, in a chunk's order. */
  assemble(): Uint8Array {
    const levels = new Uint8Array(LIGHT_SIDE ** 3);
    for (let x = -1; x <= NODE_CELLS; x++) {
      for (let y = -1; y <= NODE_CELLS; y++) {
        const [part, from, to] = [9 * sideOf(x) + 3 * sideOf(y), ((x & 31) << 10) | ((y & 31) << 5), indexOf(x, y, 0)];
        const middle = this.parts[part + 1];
        if (middle) levels.set(middle.subarray(from, from + NODE_CELLS), to);
        levels[to - 1] = this.parts[part]?.[from + LAST] ?? 0;
        levels[to + NODE_CELLS] = this.parts[part + 2]?.[from] ?? 0;
      }
    }
    for (const cells of this.opened) guessLight(levels, cells);
    return levels;
  }
}

/** Gives the dark cells of a box the brightest light beside it, so that a new hole is not black for a moment. */
function guessLight(levels: Uint8Array, cells: Box): void {
  const indicesIn = (box: Box) => {
    const within = boxOverlap(box, WITH_RIM);
    return within ? Array.from(voxelsIn(within), (cell: Vec3) => indexOf(...cell)) : [];
  };
  let [sky, block] = [0, 0];
  for (const index of indicesIn(grown(cells, 1))) {
    sky = Math.max(sky, levels[index] & 0xf0);
    block = Math.max(block, levels[index] & 15);
  }
  for (const index of indicesIn(cells)) levels[index] ||= sky | block;
}
