// Writes PNG files in the forms that pngjs cannot: interlaced, with few bits, with a palette, with any other chunk.
import { deflateSync } from "node:zlib";

export const [GREY, RGB, INDEXED, GREY_ALPHA, RGBA] = [0, 2, 3, 4, 6];

/** The first column and row of each pass, and its steps. */
const ADAM7 = ["0088", "4088", "0448", "2044", "0224", "1022", "0112"].map((pass) => [...pass].map(Number));

function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

export const bigEndian = (number) => Buffer.from(number.toString(16).padStart(8, "0"), "hex");

function chunk(name, data) {
  const named = Buffer.concat([Buffer.from(name), Buffer.from(data)]);
  return Buffer.concat([bigEndian(data.length), named, bigEndian(crc32(named))]);
}

function packRow(samples, bits) {
  const digits = samples.map((sample) => sample.toString(2).padStart(bits, "0")).join("");
  return Buffer.from([0, ...digits.match(/.{1,8}/g).map((byte) => Number.parseInt(byte.padEnd(8, "0"), 2))]);
}

/** `pixel(column, row)` gives a pixel's samples; without it the file has no rows. `chunks` go before them. */
export function pngFile({ width, height, bits = 8, type = GREY, interlaced = false, chunks = {} }, pixel) {
  const rows = [];
  for (const [left, top, xStep, yStep] of interlaced ? ADAM7 : [[0, 0, 1, 1]]) {
    for (let y = top; pixel && y < height && left < width; y += yStep) {
      const columns = Array.from({ length: Math.ceil((width - left) / xStep) }, (_, i) => left + i * xStep);
      rows.push(
        packRow(
          columns.flatMap((x) => pixel(x, y)),
          bits,
        ),
      );
    }
  }
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", [...bigEndian(width), ...bigEndian(height), bits, type, 0, 0, Number(interlaced)]),
    ...Object.entries(chunks).map(([name, data]) => chunk(name, data)),
    chunk("IDAT", deflateSync(Buffer.concat(rows))),
    chunk("IEND", []),
  ]);
}
