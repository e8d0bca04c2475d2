// Writes Java saves for the tests, through prismarine-nbt, and runs `voxeld import` on them.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import xxh32 from "lz4js/xxh32.js";
import nbt from "prismarine-nbt";
import { daemonBinary } from "./daemon.mjs";

const SECTOR = 4096;
const scratch = mkdtempSync(join(tmpdir(), "voxeld-saves-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** `sections` are the lowest and the highest of the overworld. */
export const VERSIONS = {
  1.8: { isNumeric: true, sections: [0, 15] },
  1.12: { data: 1343, isNumeric: true, sections: [0, 15] },
  1.13: { data: 1631, status: "postprocessed", sections: [0, 15] },
  1.15: { data: 2230, status: "full", sections: [0, 15] },
  1.16: { data: 2586, status: "full", isPadded: true, sections: [0, 15] },
  1.18: { data: 2975, status: "full", isPadded: true, isFlat: true, sections: [-4, 19] },
  1.21: { data: 3955, status: "minecraft:full", isPadded: true, isFlat: true, sections: [-4, 19] },
  next: { data: 5000, status: "minecraft:full", isPadded: true, isFlat: true, hasIds: true, sections: [-4, 19] },
};

export const compounds = (items) => nbt.list(nbt.comp(items));
const signedBytes = (bytes) => nbt.byteArray([...Int8Array.from(bytes)]);
const nibbles = (values) =>
  signedBytes(Array.from({ length: 2048 }, (_, i) => values[2 * i] | (values[2 * i + 1] << 4)));

/** The properties are written in reverse, as the game keeps no order. */
function paletteEntry(state, { hasIds }) {
  const [name, list] = state.split(/[[\]]/);
  const pairs = list?.split(",").map((pair) => pair.split("="));
  const properties = pairs && nbt.comp(Object.fromEntries(pairs.reverse().map(([key, is]) => [key, nbt.string(is)])));
  return {
    [hasIds ? "id" : "Name"]: nbt.string(name),
    ...(pairs && { [hasIds ? "properties" : "Properties"]: properties }),
  };
}

export function packedIndices(indices, bits, isPadded) {
  const perLong = Math.floor(64 / bits);
  const longs = Array.from({ length: isPadded ? Math.ceil(4096 / perLong) : 64 * bits }, () => [0, 0]);
  for (const [i, index] of indices.entries()) {
    const start = isPadded ? 64 * Math.floor(i / perLong) + bits * (i % perLong) : i * bits;
    for (let bit = 0, at = start; index >> bit; bit++, at++)
      longs[at >> 6][at & 32 ? 0 : 1] |= ((index >> bit) & 1) << (at & 31);
  }
  return nbt.longArray(longs);
}

function sectionFields(cells, version) {
  if (version.isNumeric) {
    const high = cells.map(([id]) => id >> 8);
    const fields = { Blocks: signedBytes(cells.map(([id]) => id)), Data: nibbles(cells.map(([, meta]) => meta)) };
    return high.some(Boolean) ? { ...fields, Add: nibbles(high) } : fields;
  }
  const places = new Map([...new Set(cells)].map((state, place) => [state, place]));
  const palette = compounds([...places.keys()].map((state) => paletteEntry(state, version)));
  const bits = Math.max(4, Math.ceil(Math.log2(places.size)));
  const data = packedIndices(
    cells.map((state) => places.get(state)),
    bits,
    version.isPadded,
  );
  if (!version.isFlat) return { Palette: palette, BlockStates: data };
  return { block_states: nbt.comp(places.size > 1 ? { palette, data } : { palette }) };
}

/**
 * One chunk's NBT. `blockAt(x, y, z)` gives a state, or before 1.13 `[id, meta]`, for the sections in `stored`. One
 * more section holds only light. `fields` are added to the rest, or replace them.
 */
export function chunkNbt({
  at: [cx, cz],
  version = VERSIONS[1.21],
  stored = [0],
  blockAt,
  blockEntities = [],
  fields,
}) {
  const sections = stored.map((y) => {
    const cellAt = (_, i) => blockAt(16 * cx + (i & 15), 16 * y + (i >> 8), 16 * cz + ((i >> 4) & 15));
    return { Y: nbt.byte(y), ...sectionFields(Array.from({ length: 4096 }, cellAt), version) };
  });
  sections.unshift({ Y: nbt.byte(version.sections[0] - 1), SkyLight: signedBytes(new Uint8Array(2048)) });
  const placed = blockEntities.map(({ pos: [x, y, z], ...rest }) => ({
    x: nbt.int(x),
    y: nbt.int(y),
    z: nbt.int(z),
    ...rest,
  }));
  const level = {
    xPos: nbt.int(cx),
    zPos: nbt.int(cz),
    ...(version.isFlat && { yPos: nbt.int(version.sections[0]) }),
    ...(version.status && { Status: nbt.string(version.status) }),
    [version.isFlat ? "sections" : "Sections"]: compounds(sections),
    [version.isFlat ? "block_entities" : "TileEntities"]: compounds(placed),
    ...fields,
  };
  const root = version.isFlat ? level : { Level: nbt.comp(level) };
  return nbtBytes(version.data ? { ...root, DataVersion: nbt.int(version.data) } : root);
}

export const nbtBytes = (fields) => nbt.writeUncompressed(nbt.comp(fields, ""));

/** As lz4-java frames it. Its blocks are in turn one run of literals, and stored as they are. */
function lz4Blocks(plain) {
  const frame = (method, body, block) => {
    const head = Buffer.from("LZ4Block".padEnd(21, "\0"));
    head[8] = method;
    head.writeUInt32LE(body.length, 9);
    head.writeUInt32LE(block.length, 13);
    head.writeUInt32LE(block.length && xxh32.hash(0x9747b28c, block, 0, block.length) & 0xfffffff, 17);
    return Buffer.concat([head, body]);
  };
  const frames = [];
  for (let start = 0; start < plain.length; start += 2048) {
    const block = plain.subarray(start, start + 2048);
    const more = block.length - 15;
    const isStored = frames.length % 2 || more < 0;
    const literals = () => Buffer.from([0xf0, ...Array(Math.floor(more / 255)).fill(255), more % 255, ...block]);
    frames.push(isStored ? frame(0x11, block, block) : frame(0x21, literals(), block));
  }
  return Buffer.concat([...frames, frame(0x11, Buffer.alloc(0), [])]);
}

export const COMPRESS = { 1: gzipSync, 2: deflateSync, 3: (plain) => plain, 4: lz4Blocks };

/**
 * The files, by path, that hold these chunks. Each is as for `chunkNbt`, or has its own `plain` or `packed` bytes. With
 * 128 added to its `compression`, it gets a file of its own.
 */
export function regionFiles(chunks, folder = "region") {
  const files = {};
  for (const chunk of chunks) {
    const {
      at: [cx, cz],
      compression = 2,
    } = chunk;
    const packed = chunk.packed ?? COMPRESS[compression & 127](chunk.plain ?? chunkNbt(chunk));
    if (compression > 127) files[`${folder}/c.${cx}.${cz}.mcc`] = packed;
    const inside = compression > 127 ? Buffer.alloc(0) : packed;
    const record = Buffer.alloc(Math.ceil((inside.length + 5) / SECTOR) * SECTOR);
    record.writeUInt32BE(inside.length + 1);
    record[4] = compression;
    record.set(inside, 5);
    const path = `${folder}/r.${cx >> 5}.${cz >> 5}.mca`;
    const region = files[path] ?? Buffer.alloc(2 * SECTOR);
    region.writeUInt32BE((region.length / SECTOR) * 256 + record.length / SECTOR, 4 * (32 * (cz & 31) + (cx & 31)));
    files[path] = Buffer.concat([region, record]);
  }
  return files;
}

export function levelFile([x, y, z], { isNewest = false } = {}) {
  const data = isNewest
    ? { spawn: nbt.comp({ pos: nbt.intArray([x, y, z]), dimension: nbt.string("minecraft:overworld") }) }
    : { SpawnX: nbt.int(x), SpawnY: nbt.int(y), SpawnZ: nbt.int(z) };
  return { "level.dat": gzipSync(nbtBytes({ Data: nbt.comp(data) })) };
}

/** Gives the path of a new folder with these files. */
export function folderOf(files) {
  const folder = join(mkdtempSync(join(scratch, "case-")), "Home");
  for (const [path, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  return folder;
}

/** The promise also has the running `child`. */
export function runImport(url, path, world, ...flags) {
  const args = ["import", path, "--url", url, "--world", world, ...flags.map(String)];
  const child = spawn(daemonBinary, args, { env: {}, stdio: ["ignore", "pipe", "pipe"] });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].on("data", (text) => {
      output[stream] += text;
    });
  const result = once(child, "close").then(([code, signal]) => ({ exit: signal ?? code, ...output }));
  return Object.assign(result, { child });
}

/** Asserts success, and gives the report. */
export async function imported(url, path, world, ...flags) {
  const { exit, stdout, stderr } = await runImport(url, path, world, "--json", ...flags);
  assert.deepEqual([exit, stderr], [0, ""]);
  return JSON.parse(stdout);
}
