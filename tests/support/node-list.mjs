// The node list of docs/formats.md, written without the client.
export const NODE_LIST = { "content-type": "application/vnd.voxeld.nodes" };

/** Each entry is `[kind, level, x, y, z]`, and then an ETag if there is one. */
export function nodeList(entries, { rev = -1, flags = 0, count = entries.length } = {}) {
  const list = Buffer.alloc(16 + 24 * entries.length);
  list.writeUInt16LE(1, 0);
  list.writeUInt16LE(flags, 2);
  list.writeUInt32LE(count, 4);
  list.writeBigInt64LE(BigInt(rev), 8);
  for (const [index, [kind, level, x, y, z, etag]] of entries.entries()) {
    const start = 16 + 24 * index;
    list.writeUInt16LE(kind, start);
    list.writeUInt16LE(level, start + 2);
    for (const [axis, count] of [x, y, z].entries()) list.writeInt32LE(count, start + 4 + 4 * axis);
    if (etag) list.writeBigUInt64LE(BigInt(`0x${JSON.parse(etag)}`), start + 16);
  }
  return list;
}
