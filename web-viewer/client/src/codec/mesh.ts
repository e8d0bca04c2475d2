// The mesh blob of docs/formats.md.
import { FACES } from "../coords.js";
import { FormatError } from "../errors.js";
import type { Quad } from "../types.js";
import { readLz4Block } from "./lz4.js";
import { Reader } from "./reader.js";

const QUAD_BYTES = 8;

export interface Mesh {
  readonly lod: number;
  /** Whether corner occlusion was computed. */
  readonly ao: boolean;
  /** Bit `4x + 2y + z` is clear if that child node, and all below it, has no face to draw. */
  readonly children: number;
  /** The children in which this level shows a surface, or under which edits lie. */
  readonly seen: number;
  /** The children whose cells are all opaque at this level. */
  readonly solid: number;
  /** How many opaque quads come first in `quads`. */
  readonly opaque: number;
  /** How many see-through quads follow them. */
  readonly seeThrough: number;
  /** How many quads follow for each side's skirt, in the order of `FACES`. */
  readonly skirts: readonly number[];
  /** Two words a quad, ready for a shader. `quadAt` unpacks one. */
  readonly quads: Uint32Array;
}

function readPlanes(input: Reader, count: number): Uint8Array {
  const planes = readLz4Block(input, count * QUAD_BYTES);
  const quads = new Uint8Array(planes.length);
  for (let byte = 0, from = 0; byte < QUAD_BYTES; byte++) {
    for (let to = byte; to < quads.length; to += QUAD_BYTES) quads[to] = planes[from++] ?? 0;
  }
  return quads;
}

export function decodeMesh(blob: Uint8Array): Mesh {
  const input = new Reader(blob, "mesh blob");
  input.version(1);
  const encoding = input.u8();
  if (encoding > 1) input.fail(`has the unknown encoding ${encoding}`);
  const header = {
    lod: input.u8(),
    ao: (input.u8() & 1) !== 0,
    children: input.u8(),
    seen: input.u8(),
    solid: input.u8(),
  };
  input.u8();
  const opaque = input.u32();
  const seeThrough = input.u32();
  const skirts = FACES.map(() => input.u32());

  const count = skirts.reduce((sum, quads) => sum + quads, opaque + seeThrough);
  const bytes = encoding === 1 ? readPlanes(input, count) : new Uint8Array(input.bytes(count * QUAD_BYTES));
  input.end();
  return { ...header, opaque, seeThrough, skirts, quads: new Uint32Array(bytes.buffer) };
}

/** One quad of a mesh, in the shape that `format=json` gives. */
export function quadAt(mesh: Mesh, index: number): Quad {
  const shape = mesh.quads[2 * index];
  const look = mesh.quads[2 * index + 1];
  if (shape === undefined || look === undefined) throw new RangeError(`The mesh has no quad ${index}.`);
  const face = FACES[(shape >> 25) & 7];
  if (face === undefined) throw new FormatError(`Quad ${index} has no valid face.`);
  const u = ((shape >> 15) & 31) + 1;
  const v = ((shape >> 20) & 31) + 1;
  return {
    pos: [(shape >> 10) & 31, (shape >> 5) & 31, shape & 31],
    size: face[1] === "x" ? [1, v, u] : face[1] === "y" ? [v, 1, u] : [u, v, 1],
    face,
    block: look & 0xffff,
    ao: [(look >> 16) & 3, (look >> 18) & 3, (look >> 20) & 3, (look >> 22) & 3],
  };
}
