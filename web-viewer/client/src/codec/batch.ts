// The batch blob of docs/formats.md.
import type { NodePosition } from "../types.js";
import { Reader } from "./reader.js";

export interface BatchEntry {
  /** The node's place in the request. */
  readonly index: number;
  readonly node: NodePosition;
  /** With its quotes, as `etags` and `If-None-Match` take it. */
  readonly etag: string;
  readonly blob: Uint8Array;
}

export interface Batch {
  readonly kind: "chunk" | "mesh" | "light";
  readonly revision: number;
  readonly entries: readonly BatchEntry[];
}

/** Splits a batch into its blobs, which stay encoded and share the batch's memory. */
export function decodeBatch(blob: Uint8Array): Batch {
  const input = new Reader(blob, "batch");
  input.version(1);
  const kind = (["chunk", "mesh", "light"] as const)[input.u8()] ?? input.fail("is of an unknown kind");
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
