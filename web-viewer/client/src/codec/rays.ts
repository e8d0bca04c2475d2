// The ray and hit blobs of docs/formats.md.
import type { Position } from "../types.js";
import { Reader } from "./reader.js";

export const RAYS_MEDIA_TYPE = "application/vnd.voxeld.rays";

const RAY_NUMBERS = 7;
const RAYS_HEAD_BYTES = 8;
const HIT_BYTES = 64;

export interface PackedHit {
  readonly voxel: Position;
  /** The block's id. */
  readonly block: number;
  readonly normal: Position;
  readonly point: Position;
  readonly distance: number;
}

/** Hits stay as bytes until they are asked for. */
export interface PackedHits {
  readonly revision: number;
  readonly length: number;
  /** Whether the ray at this index hit anything. It makes no object. */
  has(index: number): boolean;
  /** `null` for a miss. */
  at(index: number): PackedHit | null;
}

export function encodeRays(rays: Float64Array): Uint8Array {
  if (rays.length % RAY_NUMBERS !== 0) {
    throw new RangeError(`Each ray takes ${RAY_NUMBERS} numbers, and there are ${rays.length} in all.`);
  }
  const blob = new ArrayBuffer(RAYS_HEAD_BYTES + rays.byteLength);
  new Uint32Array(blob, 0, 2).set([1, rays.length / RAY_NUMBERS]);
  new Float64Array(blob, RAYS_HEAD_BYTES).set(rays);
  return new Uint8Array(blob);
}

export function decodeHits(blob: Uint8Array): PackedHits {
  const input = new Reader(blob, "list of hits");
  input.version(1);
  input.bytes(3);
  const length = input.u32();
  const revision = Number(input.u64());
  const records = input.bytes(length * HIT_BYTES);
  input.end();
  const view = new DataView(records.buffer, records.byteOffset, records.byteLength);
  const triple = (read: (axis: number) => number): Position => [read(0), read(1), read(2)];
  const has = (index: number) => view.getUint8(index * HIT_BYTES + 61) !== 0;
  const at = (index: number) => {
    if (!has(index)) return null;
    const start = index * HIT_BYTES;
    return {
      voxel: triple((axis) => Number(view.getBigInt64(start + 8 * axis, true))),
      block: view.getUint16(start + 56, true),
      normal: triple((axis) => view.getInt8(start + 58 + axis)),
      point: triple((axis) => view.getFloat64(start + 24 + 8 * axis, true)),
      distance: view.getFloat64(start + 48, true),
    };
  };
  return { revision, length, has, at };
}
