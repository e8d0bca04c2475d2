// The chunk blob of docs/formats.md.
import { CHUNK_CELLS } from "../coords.js";
import { readLz4Block } from "./lz4.js";
import { Reader } from "./reader.js";

const UNIFORM = 0;
const RUNS = 1;
const PACKED = 2;
const COMPRESSED = 128;

function readPalette(input: Reader): number[] {
  const size = input.varint();
  if (size < 2 || size > CHUNK_CELLS) input.fail(`has a palette of ${size} blocks`);
  return Array.from({ length: size }, () => {
    const id = input.varint();
    return id <= 0xffff ? id : input.fail(`has the block id ${id}`);
  });
}

function lookUp(body: Reader, palette: readonly number[], index: number): number {
  return palette[index] ?? body.fail("has an index past its palette");
}

function readRuns(body: Reader, palette: readonly number[], cells: Uint16Array): void {
  const count = body.varint();
  const wide = palette.length > 256;
  const indices = new Reader(body.bytes(wide ? 2 * count : count), "chunk blob");
  let start = 0;
  for (let run = 0; run < count; run++) {
    const end = start + body.varint() + 1;
    cells.fill(lookUp(body, palette, wide ? indices.u16() : indices.u8()), start, end);
    start = end;
  }
  if (start !== CHUNK_CELLS) body.fail(`has runs of ${start} cells`);
}

function readPacked(body: Reader, palette: readonly number[], cells: Uint16Array): void {
  let bits = 1;
  while (2 ** bits < palette.length) bits *= 2;
  for (let cell = 0; cell < CHUNK_CELLS; ) {
    const word = body.u16();
    for (let shift = 0; shift < 16; shift += bits) {
      cells[cell++] = lookUp(body, palette, (word >> shift) & ((1 << bits) - 1));
    }
  }
}

/** The 32,768 block ids of a chunk blob, at index `1024x + 32y + z`. */
export function decodeChunk(blob: Uint8Array): Uint16Array {
  const input = new Reader(blob, "chunk blob");
  input.version(1);
  const encoding = input.u8();
  const cells = new Uint16Array(CHUNK_CELLS);
  if (encoding === UNIFORM) {
    cells.fill(input.u16());
    input.end();
    return cells;
  }

  const layout = encoding & ~COMPRESSED;
  if (layout !== RUNS && layout !== PACKED) input.fail(`has the unknown encoding ${encoding}`);
  const palette = readPalette(input);
  const body = encoding & COMPRESSED ? new Reader(readLz4Block(input, input.varint()), "chunk blob") : input;
  if (layout === RUNS) readRuns(body, palette, cells);
  else readPacked(body, palette, cells);
  body.end();
  return cells;
}
