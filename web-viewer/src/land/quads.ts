// The quads of one node, in the server's 8-byte format (docs/formats.md) and ordered so that whole faces can be left
// out of a draw:
//
//   | +x | +x skirt | -x | -x skirt | ... | -z skirt | see-through +x | ... | see-through -z | padding |

import type { Mesh } from "@voxeld/client";
import { FACE_UP, NODE_CELLS, type Vec3 } from "../space.ts";

/** Quads in one row of the texture that holds them. */
export const QUAD_ROW = 128;
export const NO_TOP = -1;

export const opaqueRange = (face: number) => 2 * face;
export const skirtRange = (face: number) => 2 * face + 1;
export const seeThroughRange = (face: number) => 12 + face;
export const RANGE_COUNT = 18;

export const uAxisOf = (face: number) => (face >= 4 ? 0 : 2);
export const vAxisOf = (face: number) => (face >> 1 === 1 ? 0 : 1);
export const FACE_BITS = 7 << 25;
export const faceOf = (firstWord: number) => (firstWord >> 25) & 7;

/** Of a block's id. */
export type BlockTest = (block: number) => boolean;

export interface Quad {
  /** The least and greatest of the cells whose faces it covers. */
  min: Vec3;
  max: Vec3;
  face: number;
  block: number;
  occlusion: number;
  range: number;
}

/** Immutable. */
export class NodeQuads {
  private static made = 0;
  readonly serial = ++NodeQuads.made;
  readonly count: number;
  /** Two words a quad, padded to whole rows. */
  readonly words: Uint32Array;
  /** Where each range starts, and then where the last one ends. */
  readonly starts = new Uint32Array(RANGE_COUNT + 1);
  /** By 32x + z, the height in cells of the highest opaque face that looks up. Absent if there is none at all. */
  readonly tops: Int8Array | undefined;

  private constructor(words: Uint32Array, ranges: Uint8Array, isSlight?: BlockTest) {
    this.count = ranges.length;
    for (const range of ranges) this.starts[range + 1]++;
    for (let range = 0; range < RANGE_COUNT; range++) this.starts[range + 1] += this.starts[range];

    this.words = new Uint32Array(2 * QUAD_ROW * Math.ceil(this.count / QUAD_ROW));
    const next = this.starts.slice();
    for (let from = 0; from < this.count; from++) {
      const to = next[ranges[from]]++;
      this.words[2 * to] = words[2 * from];
      this.words[2 * to + 1] = words[2 * from + 1];
    }
    this.tops = this.findTops(isSlight);
  }

  /** From a mesh blob's quads: the opaque ones, then the see-through ones, then the skirts. Slight blocks make no tops. */
  static fromMesh({ quads: words, opaque, seeThrough }: Mesh, isSlight?: BlockTest): NodeQuads {
    const ranges = new Uint8Array(words.length / 2);
    for (let index = 0; index < ranges.length; index++) {
      const rangeOf = index < opaque ? opaqueRange : index < opaque + seeThrough ? seeThroughRange : skirtRange;
      ranges[index] = rangeOf(faceOf(words[2 * index]));
    }
    return new NodeQuads(words, ranges, isSlight);
  }

  static fromList(quads: Quad[]): NodeQuads {
    const words = new Uint32Array(2 * quads.length);
    quads.forEach(({ min, max, face, block, occlusion }, index) => {
      const [u, v] = [uAxisOf(face), vAxisOf(face)];
      words[2 * index] =
        (min[0] << 10) | (min[1] << 5) | min[2] | ((max[u] - min[u]) << 15) | ((max[v] - min[v]) << 20) | (face << 25);
      words[2 * index + 1] = block | (occlusion << 16);
    });
    return new NodeQuads(
      words,
      Uint8Array.from(quads, (quad) => quad.range),
    );
  }

  countIn(range: number): number {
    return this.starts[range + 1] - this.starts[range];
  }

  hasBlock(test: BlockTest): boolean {
    for (let index = 0; index < this.count; index++) if (test(this.words[2 * index + 1] & 0xffff)) return true;
    return false;
  }

  without(test: BlockTest): NodeQuads {
    const [words, ranges] = [new Uint32Array(2 * this.count), new Uint8Array(this.count)];
    let kept = 0;
    for (let range = 0; range < RANGE_COUNT; range++) {
      for (let index = this.starts[range]; index < this.starts[range + 1]; index++) {
        if (test(this.words[2 * index + 1] & 0xffff)) continue;
        words[2 * kept] = this.words[2 * index];
        words[2 * kept + 1] = this.words[2 * index + 1];
        ranges[kept++] = range;
      }
    }
    return new NodeQuads(words, ranges.subarray(0, kept));
  }

  *inRange(range: number): Generator<Quad> {
    for (let index = this.starts[range]; index < this.starts[range + 1]; index++) {
      const [place, look] = [this.words[2 * index], this.words[2 * index + 1]];
      const face = faceOf(place);
      const min: Vec3 = [(place >> 10) & 31, (place >> 5) & 31, place & 31];
      const max: [number, number, number] = [...min];
      max[uAxisOf(face)] += (place >> 15) & 31;
      max[vAxisOf(face)] += (place >> 20) & 31;
      yield { min, max, face, block: look & 0xffff, occlusion: (look >> 16) & 0xff, range };
    }
  }

  private findTops(isSlight?: BlockTest): Int8Array | undefined {
    if (this.countIn(opaqueRange(FACE_UP)) === 0) return undefined;
    const tops = new Int8Array(NODE_CELLS * NODE_CELLS).fill(NO_TOP);
    for (const { min, max, block } of this.inRange(opaqueRange(FACE_UP))) {
      if (isSlight?.(block)) continue;
      for (let x = min[0]; x <= max[0]; x++) {
        for (let z = min[2]; z <= max[2]; z++)
          tops[NODE_CELLS * x + z] = Math.max(tops[NODE_CELLS * x + z], min[1] + 1);
      }
    }
    return tops;
  }
}
