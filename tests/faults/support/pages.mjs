// Finds the parts of an LMDB file that are in use, as mdb.c lays them out on a 64-bit little-endian machine:
//   page   number u64, pad u16, flags u16, lower u16, upper u16, then a u16 offset for each node
//   node   size or child u32, flags or child u16, key size u16, key, then the value or its first overflow page u64
//   table  pad u32, flags u16, depth u16, three page counts and the entries as u64, root u64
//   meta   a page's header, magic u32, version u32, address, map size, two tables, last page, transaction
const PAGE_HEADER = 16;
const NODE_HEADER = 8;
const [FREE_LIST_AT, TABLES_AT, TRANSACTION_AT, META_END, ROOT_IN_TABLE] = [40, 88, 144, 152, 40];
const [BRANCH_PAGE, OVERFLOWING_NODE] = [1, 1];

/** Each part is `{kind, table, at, size, keys}`, where `keys` are those of the entries that depend on it. */
export function partsOf(file) {
  const pageSize = file.readUInt32LE(FREE_LIST_AT);
  const parts = [];
  const pageAt = (pointer) => file.readUInt32LE(pointer) * pageSize;

  function walkTable(table, record) {
    const add = (kind, at, size, keys) => size > 0 && parts.push({ kind, table, at, size, keys });
    const addPage = (page, keys) => {
      add("page header", page, PAGE_HEADER, keys);
      add("page", page, pageSize, keys);
    };

    function walkLeafNode(node, key, value) {
      add("leaf key", node + NODE_HEADER, key.length, [key]);
      const size = file.readUInt32LE(node);
      if (file.readUInt16LE(node + 4) & OVERFLOWING_NODE) {
        add("overflow pointer", value, 8, [key]);
        add("overflow value", pageAt(value) + PAGE_HEADER, size, [key]);
        addPage(pageAt(value), [key]);
      } else add("value", value, size, [key]);
      if (table === "(tables)") walkTable(key.toString(), value);
      return [key];
    }

    function walkPage(page) {
      const lower = file.readUInt16LE(page + 12);
      const keys = [];
      for (let slot = page + PAGE_HEADER; slot < page + lower; slot += 2) {
        const node = page + file.readUInt16LE(slot);
        const key = file.subarray(node + NODE_HEADER, node + NODE_HEADER + file.readUInt16LE(node + 6));
        const isBranch = file.readUInt16LE(page + 10) & BRANCH_PAGE;
        const below = isBranch ? walkPage(pageAt(node)) : walkLeafNode(node, key, node + NODE_HEADER + key.length);
        keys.push(...below);
        if (isBranch) {
          add("child pointer", node, 6, below);
          add("branch key", node + NODE_HEADER, key.length, keys);
        }
        add("node header", node, NODE_HEADER, below);
        add("node offset", slot, 2, below);
      }
      addPage(page, keys);
      return keys;
    }

    if (file.readBigInt64LE(record + ROOT_IN_TABLE) !== -1n) walkPage(pageAt(record + ROOT_IN_TABLE));
  }

  const metas = [0, pageSize];
  for (const at of metas) {
    parts.push({ kind: "meta page", table: "(meta)", at, size: META_END, keys: [] });
    parts.push({ kind: "page", table: "(meta)", at, size: pageSize, keys: [] });
  }
  const [first, second] = metas.map((at) => file.readBigUInt64LE(at + TRANSACTION_AT));
  const newest = metas[Number(second > first)];
  walkTable("(free list)", newest + FREE_LIST_AT);
  walkTable("(tables)", newest + TABLES_AT);
  return parts;
}
