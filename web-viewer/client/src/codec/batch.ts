// The batch blob and the node list of docs/formats.md.
import type { NodePosition } from "../types.js";
import { Reader } from "./reader.js";

export const NODES_MEDIA_TYPE = "application/vnd.voxeld.nodes";

const KINDS = ["chunk", "mesh", "light", "mixed"] as const;
const LIST_HEAD_BYTES = 16;
const LISTED_NODE_BYTES = 24;

export interface WantedBlob {
  readonly kind: "chunk" | "mesh" | "light";
  readonly node: NodePosition;
  /** If this is still its ETag, it is left out of the reply. */
  readonly etag?: string | undefined;
}

export interface BatchEntry {
  /** The node's place in the request. */
  readonly index: number;
  readonly node: NodePosition;
  /** With its quotes, as `etags` and `If-None-Match` take it. */
  readonly etag: string;
  readonly blob: Uint8Array;
}

export interface Batch {
  readonly kind: (typeof KINDS)[number];
  readonly revision: number;
  readonly entries: readonly BatchEntry[];
}

export function encodeNodeList(wanted: readonly WantedBlob[], rev: number | undefined, ao = true): Uint8Array {
  if (rev !== undefined && !(Number.isSafeInteger(rev) && rev >= 0)) throw new RangeError(`"rev" is ${rev}.`);
  const view = new DataView(new ArrayBuffer(LIST_HEAD_BYTES + wanted.length * LISTED_NODE_BYTES));
  view.setUint16(0, 1, true);
  view.setUint16(2, ao ? 0 : 1, true);
  view.setUint32(4, wanted.length, true);
  view.setBigInt64(8, BigInt(rev ?? -1), true);
  for (const [index, { kind, node, etag }] of wanted.entries()) {
    const [start, [lod, ...place]] = [LIST_HEAD_BYTES + index * LISTED_NODE_BYTES, node];
    if (lod !== (lod & 0xffff) || place.length !== 3 || place.some((count) => count !== (count | 0))) {
      throw new RangeError(`[${node}] is not a node.`);
    }
    view.setUint16(start, KINDS.indexOf(kind), true);
    view.setUint16(start + 2, lod, true);
    for (const [axis, count] of place.entries()) view.setInt32(start + 4 + 4 * axis, count, true);
    view.setBigUint64(start + 16, BigInt(`0x${etag?.match(/[0-9a-f]{16}/i)?.[0] ?? 0}`), true);
  }
  return new Uint8Array(view.buffer);
}

/** Splits a batch into its blobs, which stay encoded and share the batch's memory. */
export function decodeBatch(blob: Uint8Array): Batch {
  const input = new Reader(blob, "batch");
  input.version(1);
  const kind = KINDS[input.u8()] ?? input.fail("is of an unknown kind");
  input.u16();
  const count = input.u32();
  const revision = Number(input.u64());
  const entries: BatchEntry[] = [];
  while (entries.length < count) {
    entries.push({
      index: input.u32(),
      node: [input.i32(), input.i32(), input.i32(), input.i32()],
      etag: `"${input.u64().toString(16).padStart(16, "0")}"`,
      blob: input.bytes(input.u32()),
    });
  }
  input.end();
  return { kind, revision, entries };
}
