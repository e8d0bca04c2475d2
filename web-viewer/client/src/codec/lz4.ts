// LZ4 decoding, after lz4's "Block Format" and "Frame Format" descriptions. The lz4js package checks no bounds and
// never returns from a cut-off frame, so it serves only as the tests' second opinion.
import { Reader } from "./reader.js";

const FRAME_MAGIC = 0x184d2204;
const HAS_DICTIONARY = 1;
const HAS_CONTENT_CHECKSUM = 4;
const HAS_CONTENT_SIZE = 8;
const HAS_BLOCK_CHECKSUMS = 16;
const BLOCK_IS_PLAIN = 2 ** 31;
/** No byte of a block stands for more output than this. */
const MAX_RATIO = 255;

function readLength(input: Reader, nibble: number): number {
  let length = nibble;
  for (let more = nibble === 15; more; ) {
    const byte = input.u8();
    length += byte;
    more = byte === 255;
  }
  return length;
}

/** Unpacks a block into `output` from `start`, and returns where it ends. Matches may reach before `start`. */
function unpackBlock(block: Uint8Array, output: Uint8Array, start: number): number {
  const input = new Reader(block, "LZ4 block");
  let end = start;
  for (;;) {
    const token = input.u8();
    const literals = readLength(input, token >> 4);
    if (literals > output.length - end) input.fail("is larger than stated");
    if (literals > 0) output.set(input.bytes(literals), end);
    end += literals;
    if (input.remaining === 0) return end;

    const distance = input.u16();
    const matchEnd = end + readLength(input, token & 15) + 4;
    if (distance === 0 || distance > end) input.fail("refers to bytes before its start");
    if (matchEnd > output.length) input.fail("is larger than stated");
    // A match may overlap its own output, so each copy takes only what is already there.
    for (const from = end - distance; end < matchEnd; ) {
      const count = Math.min(end - from, matchEnd - end);
      output.copyWithin(end, from, from + count);
      end += count;
    }
  }
}

/** Unpacks the rest of `input`, which must be one block of exactly `size` bytes. */
export function readLz4Block(input: Reader, size: number): Uint8Array {
  if (size > input.remaining * MAX_RATIO) input.fail("is cut off");
  const output = new Uint8Array(size);
  if (unpackBlock(input.bytes(input.remaining), output, 0) !== size) input.fail("is cut off");
  return output;
}

/** Checksums are passed over: frames come only over the socket. */
export function decodeLz4Frame(frame: Uint8Array): Uint8Array {
  const input = new Reader(frame, "LZ4 frame");
  if (input.u32() !== FRAME_MAGIC) input.fail("does not start as one");
  const flags = input.u8();
  if (flags >> 6 !== 1 || flags & HAS_DICTIONARY) input.fail("has an unknown version or needs a dictionary");
  const blockLimit = 2 ** (8 + 2 * ((input.u8() >> 4) & 7));
  input.bytes(flags & HAS_CONTENT_SIZE ? 9 : 1);

  const blocks: { bytes: Uint8Array; plain: boolean }[] = [];
  let capacity = 0;
  for (let header = input.u32(); header !== 0; header = input.u32()) {
    const bytes = input.bytes(header % BLOCK_IS_PLAIN);
    const plain = header >= BLOCK_IS_PLAIN;
    blocks.push({ bytes, plain });
    capacity += plain ? bytes.length : Math.min(blockLimit, bytes.length * MAX_RATIO);
    if (flags & HAS_BLOCK_CHECKSUMS) input.u32();
  }
  if (flags & HAS_CONTENT_CHECKSUM) input.u32();
  input.end();

  const output = new Uint8Array(capacity);
  let end = 0;
  for (const { bytes, plain } of blocks) {
    if (plain && bytes.length > capacity - end) input.fail("is larger than stated");
    if (plain) output.set(bytes, end);
    end = plain ? end + bytes.length : unpackBlock(bytes, output, end);
  }
  return output.subarray(0, end);
}
