// The decoders, on blobs put together here from docs/formats.md, with lz4js as the compressor.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import lz4 from "lz4js";
import {
  decodeBatch,
  decodeChunk,
  decodeLz4Frame,
  decodeMesh,
  FormatError,
  quadAt,
} from "../../web-viewer/client/dist/index.js";
import { assertSameIds } from "../support/model.mjs";
import { Random } from "../support/random.mjs";

const varint = (value) => (value < 128 ? [value] : [128 + (value % 128), ...varint(Math.floor(value / 128))]);
const u32 = (value) => [...new Uint8Array(new Int32Array([value]).buffer)];

function lz4Block(bytes) {
  const output = new Uint8Array(lz4.compressBound(bytes.length));
  return [
    ...output.subarray(0, lz4.compressBlock(Uint8Array.from(bytes), output, 0, bytes.length, new Uint32Array(65536))),
  ];
}

function chunkBlob(encoding, palette, body, compressed) {
  const head = [1, encoding + (compressed ? 128 : 0), ...varint(palette.length), ...palette.flatMap(varint)];
  return Uint8Array.from([...head, ...(compressed ? [...varint(body.length), ...lz4Block(body)] : body)]);
}

function assertRefusesEveryCut(decode, blob) {
  const step = Math.ceil(blob.length / 300);
  for (let length = blob.length - 1; length >= 0; length -= step) {
    assert.throws(() => decode(blob.subarray(0, length)), FormatError, `cut to ${length} of ${blob.length}`);
  }
  assert.throws(() => decode(Uint8Array.of(...blob, 0)), FormatError, "with a byte too many");
}

describe("chunk blobs", () => {
  it("may be uniform", () => {
    const blob = Uint8Array.of(1, 0, 0x34, 0xf2);
    assertSameIds(decodeChunk(blob), new Uint16Array(32768).fill(0xf234));
    assertRefusesEveryCut(decodeChunk, blob);
  });

  for (const compressed of [false, true]) {
    const how = compressed ? "compressed" : "plain";

    it(`may hold ${how} runs, with narrow or wide indices`, () => {
      for (const size of [2, 256, 257]) {
        const palette = Array.from({ length: size }, (_, index) => 65535 - 200 * index);
        const indices = Array.from({ length: 300 }, (_, run) => run % size);
        const lengths = [...Array(299).fill(3), 32768 - 3 * 299];
        const indexBytes = size > 256 ? new Uint8Array(Uint16Array.from(indices).buffer) : indices;
        const blob = chunkBlob(
          1,
          palette,
          [...varint(300), ...indexBytes, ...lengths.flatMap((length) => varint(length - 1))],
          compressed,
        );
        assertSameIds(
          decodeChunk(blob),
          indices.flatMap((index, run) => Array(lengths[run]).fill(palette[index])),
        );
        assertRefusesEveryCut(decodeChunk, blob);
      }
    });

    it(`may hold ${how} packed indices of each width`, () => {
      for (const [size, bits] of [
        [2, 1],
        [3, 2],
        [5, 4],
        [16, 4],
        [17, 8],
        [257, 16],
      ]) {
        const palette = Array.from({ length: size }, (_, index) => 7 * index);
        const indices = Array.from({ length: 32768 }, (_, cell) => (cell + Math.floor(cell / 999)) % size);
        const body = new Uint8Array(4096 * bits);
        for (let bit = 0; bit < 32768 * bits; bit++)
          body[bit >> 3] |= ((indices[Math.floor(bit / bits)] >> (bit % bits)) & 1) << (bit & 7);
        assertSameIds(
          decodeChunk(chunkBlob(2, palette, body, compressed)),
          indices.map((index) => palette[index]),
        );
      }
    });
  }

  it("are refused when they make no sense", () => {
    const blobs = {
      "version 2": Uint8Array.of(2, 0, 0, 0),
      "unknown encoding": chunkBlob(3, [0, 1], []),
      "past its palette": chunkBlob(1, [0, 1], [1, 2, ...varint(32767)]),
      "runs of 32769": chunkBlob(1, [0, 1], [2, 0, 1, ...varint(32767), 0]),
      "block id 65536": chunkBlob(1, [0, 65536], []),
      "cut off": Uint8Array.of(1, 129, 2, 0, 1, ...varint(2 ** 34), 0),
    };
    for (const [reason, blob] of Object.entries(blobs)) assert.throws(() => decodeChunk(blob), new RegExp(reason));
  });
});

describe("mesh blobs", () => {
  const shape = (face) => 3 + (2 << 5) + (1 << 10) + (6 << 15) + (8 << 20) + (face << 25);
  const quads = Array.from({ length: 36 }, (_, index) => [...u32(shape(index % 6)), ...u32(0xe4_f00d)]);
  const header = (encoding) => [1, encoding, 3, 1, 0x81, 0x80, 0x0f, 0, ...[8, 7, 6, 5, 4, 3, 2, 1].flatMap(u32)];
  const planes = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((byte) => quads.map((quad) => quad[byte]));

  for (const [encoding, body] of [quads.flat(), lz4Block(planes)].entries()) {
    it(`decode with encoding ${encoding}, wherever they lie in memory`, () => {
      const blob = Buffer.from([0, ...header(encoding), ...body]).subarray(1);
      const mesh = decodeMesh(blob);
      const { quads: words, ...rest } = mesh;
      const counts = { opaque: 8, seeThrough: 7, skirts: [6, 5, 4, 3, 2, 1] };
      assert.deepEqual(rest, { lod: 3, ao: true, children: 0x81, seen: 0x80, solid: 0x0f, ...counts });
      assert.equal(words.length, 72);
      assert.deepEqual(quadAt(mesh, 35), {
        pos: [1, 2, 3],
        size: [7, 9, 1],
        face: "-z",
        block: 0xf00d,
        ao: [0, 1, 2, 3],
      });
      assert.deepEqual(
        [quadAt(mesh, 0).size, quadAt(mesh, 2).size],
        [
          [1, 9, 7],
          [9, 1, 7],
        ],
      );
      assert.throws(() => quadAt(mesh, 36), RangeError);
      assertRefusesEveryCut(decodeMesh, blob);
    });
  }
});

describe("batches", () => {
  it("keep negative coordinates, large revisions and leading zeros", () => {
    const entry = [...[5, 7, -1, -(2 ** 31), 2].flatMap(u32), ...u32(0xab), ...u32(0x0f000000), ...u32(2), 8, 9];
    const blob = Uint8Array.of(1, 1, 0, 0, ...u32(1), ...u32(3), ...u32(256), ...entry);
    assert.deepEqual(decodeBatch(blob), {
      kind: "mesh",
      revision: 2 ** 40 + 3,
      entries: [{ index: 5, node: [7, -1, -(2 ** 31), 2], etag: '"0f000000000000ab"', blob: Uint8Array.of(8, 9) }],
    });
    assertRefusesEveryCut(decodeBatch, blob);
  });
});

describe("LZ4 frames", () => {
  it("unpack what another library packed: empty, incompressible, repetitive and of several blocks", () => {
    const random = new Random(1);
    const inputs = [
      new Uint8Array(0),
      new Uint8Array(500).map(() => random.int(0, 255)),
      new Uint8Array(9000).map((_, index) => (random.chance(0.01) ? 0 : index % 7)),
      new Uint8Array(5 * 2 ** 20).map((_, index) => index % 251),
    ];
    for (const input of inputs)
      assert.ok(Buffer.from(input).equals(decodeLz4Frame(lz4.compress(input, input.length + 999))));
    assertRefusesEveryCut(decodeLz4Frame, lz4.compress(inputs[2]));
  });

  it("refuse a match that points before the start", () => {
    assert.throws(
      () => decodeLz4Frame(Uint8Array.of(...u32(0x184d2204), 64, 64, 0, ...u32(5), 0x10, 65, 2, 0, 0, ...u32(0))),
      /before/,
    );
  });
});
