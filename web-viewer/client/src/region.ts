import xxhash from "xxhash-wasm";
import { boxContains, boxOverlap, CHUNK_SIDE, orderedBox, perAxis, voxelOf } from "./coords.js";
import type { Box, ChunkChange, Position } from "./types.js";

/** Hashing in pieces keeps the WebAssembly memory, which never shrinks, small. */
const HASH_PIECE_BYTES = 2 ** 20;
let hasher: ReturnType<typeof xxhash> | undefined;

/** The `hash` that a summary gives for a box with these block ids. */
export async function summaryHash(ids: Uint16Array): Promise<string> {
  hasher ??= xxhash();
  const state = (await hasher).create64(0n);
  const bytes = new Uint8Array(ids.buffer, ids.byteOffset, ids.byteLength);
  for (let start = 0; start < bytes.length; start += HASH_PIECE_BYTES) {
    state.update(bytes.subarray(start, start + HASH_PIECE_BYTES));
  }
  return state.digest().toString(16).padStart(16, "0");
}

/** The block ids of a box in one array, x slowest and z fastest, as `format=raw` has them. */
export class Region implements Box {
  readonly min: Position;
  readonly max: Position;
  readonly size: Position;
  readonly ids: Uint16Array;

  /** All air, unless `ids` is given, which is then used and not copied. */
  constructor(box: Box, ids?: Uint16Array) {
    const { min, max } = orderedBox(box);
    if (![...min, ...max].every(Number.isSafeInteger)) throw new RangeError("A box needs whole-numbered corners.");
    this.min = min;
    this.max = max;
    this.size = perAxis((axis) => max[axis] - min[axis] + 1);
    const volume = this.size[0] * this.size[1] * this.size[2];
    if (ids && ids.length !== volume) throw new RangeError(`The box has ${volume} voxels, not ${ids.length}.`);
    this.ids = ids ?? new Uint16Array(volume);
  }

  /** The block id of a voxel. Throws a RangeError outside the box. */
  get(voxel: Position): number {
    return this.ids[this.#checkedIndex(voxel)] ?? 0;
  }

  set(voxel: Position, id: number): void {
    this.ids[this.#checkedIndex(voxel)] = id;
  }

  /** Takes over the voxels that `source` shares with this region. */
  paste(source: Region): void {
    const shared = boxOverlap(this, source);
    if (!shared) return;
    const z = shared.min[2];
    const length = shared.max[2] - z + 1;
    for (let x = shared.min[0]; x <= shared.max[0]; x++) {
      for (let y = shared.min[1]; y <= shared.max[1]; y++) {
        const start = source.#index(x, y, z);
        this.ids.set(source.ids.subarray(start, start + length), this.#index(x, y, z));
      }
    }
  }

  /** Writes the runs of a diff or of `changes`, as far as they lie in the box. */
  apply(changes: readonly ChunkChange[]): void {
    for (const { chunk, runs } of changes) {
      if (!runs) throw new TypeError("These changes were asked for without runs.");
      for (const [start, length, id] of runs) {
        for (let index = start; index < start + length; ) {
          const row = Math.min(start + length - index, CHUNK_SIDE - (index % CHUNK_SIDE));
          this.#fillRow(voxelOf(chunk, index), row, id);
          index += row;
        }
      }
    }
  }

  /** The summary hash of the region as it is at the call, whatever changes while the promise is pending. */
  hash(): Promise<string> {
    return summaryHash(this.ids.slice());
  }

  #fillRow([x, y, z]: Position, length: number, id: number): void {
    const first = Math.max(z, this.min[2]);
    const last = Math.min(z + length - 1, this.max[2]);
    if (first > last || !boxContains(this, [x, y, first])) return;
    this.ids.fill(id, this.#index(x, y, first), this.#index(x, y, last) + 1);
  }

  #index(x: number, y: number, z: number): number {
    return ((x - this.min[0]) * this.size[1] + (y - this.min[1])) * this.size[2] + (z - this.min[2]);
  }

  #checkedIndex(voxel: Position): number {
    if (!voxel.every(Number.isInteger) || !boxContains(this, voxel)) {
      throw new RangeError(`[${voxel}] is not a voxel from [${this.min}] to [${this.max}].`);
    }
    return this.#index(...voxel);
  }
}
