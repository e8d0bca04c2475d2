// Takes the quads of shaped blocks out of a node, and expands them into patches of four words:
//
//   the quad's own two words | one corner within the cell, 10 bits an axis | the opposite corner

import type { BlockType } from "@voxeld/client";
import { facesOf, isShaped } from "../block_traits.ts";
import { FACE_BITS, faceOf, type NodeQuads, QUAD_ROW, seeThroughRange } from "../land/quads.ts";
import { FACE_UP, FACES, type Vec3 } from "../space.ts";

/** Steps across a cell. Sixty-fourths, tenths and thirds are exact. */
export const PATCH_STEPS = 960;
export const PATCH_WORDS = 4;
/** As many as fit in a texture on any GPU. */
const PATCHES_MAX = QUAD_ROW * 2048;

export interface Patches {
  /** The opaque ones and then the see-through ones, padded to whole rows. */
  words: Uint32Array;
  opaque: number;
  seeThrough: number;
}

/** For each face, the packed corners of its patches. */
type Pattern = readonly (readonly [from: number, to: number][])[];

const packed = (corner: Vec3) =>
  corner.reduce((bits, place, axis) => bits | (Math.round(place * PATCH_STEPS) << (10 * axis)), 0);

/** Two crossed planes, from both sides. */
const CROSS = [0, 1].flatMap((x) =>
  [0, 1].map((z): [number, number] => [packed([x, 0, z]), packed([1 - x, 1, 1 - z])]),
);

function patternOf(type: BlockType): Pattern | undefined {
  if (!isShaped(type)) return undefined;
  if (type.shape === "plant") return FACES.map((face) => (face === FACE_UP ? CROSS : []));
  return FACES.map((face) => facesOf(type, face).map(({ min, max }): [number, number] => [packed(min), packed(max)]));
}

export class Shapes {
  private readonly patterns: (Pattern | undefined)[];
  private readonly hasAny: boolean;

  constructor(private readonly types: readonly BlockType[]) {
    this.patterns = types.map(patternOf);
    this.hasAny = this.patterns.some((pattern) => pattern !== undefined);
  }

  /** The blocks that `earlier` would have expanded otherwise. */
  changedSince(earlier: Shapes): Set<number> {
    const differs = (id: number) =>
      this.types[id] !== earlier.types[id] && String(this.patterns[id]) !== String(earlier.patterns[id]);
    return new Set([...this.types.keys()].filter(differs));
  }

  /** `plain` is `quads` itself if none is shaped. */
  split(quads: NodeQuads): { plain: NodeQuads; patches?: Patches } {
    const isExpanded = (block: number) => this.patterns[block] !== undefined;
    if (!this.hasAny || !quads.hasBlock(isExpanded)) return { plain: quads };

    const words: number[] = [];
    const firstSeeThrough = quads.starts[seeThroughRange(0)];
    this.expand(quads, 0, firstSeeThrough, words);
    const opaque = words.length / PATCH_WORDS;
    this.expand(quads, firstSeeThrough, quads.count, words);
    const count = words.length / PATCH_WORDS;
    const padded = new Uint32Array(PATCH_WORDS * QUAD_ROW * Math.ceil(count / QUAD_ROW));
    padded.set(words);
    const plain = quads.without(isExpanded);
    return count > 0 ? { plain, patches: { words: padded, opaque, seeThrough: count - opaque } } : { plain };
  }

  private expand(quads: NodeQuads, first: number, end: number, words: number[]): void {
    for (let index = first; index < end; index++) {
      const [place, look] = [quads.words[2 * index], quads.words[2 * index + 1]];
      const corners = this.patterns[look & 0xffff]?.[faceOf(place)];
      if (!corners) continue;
      if (words.length / PATCH_WORDS + corners.length > PATCHES_MAX) return;
      // A cross is drawn as a +x face, with no occlusion.
      const isCross = corners === CROSS;
      for (const [from, to] of corners)
        words.push(isCross ? place & ~FACE_BITS : place, isCross ? look & 0xffff : look, from, to);
    }
  }
}
