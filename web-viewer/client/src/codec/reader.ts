import { FormatError } from "../errors.js";

/** Reads little-endian fields in order, and throws a FormatError rather than pass the end. */
export class Reader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #what: string;
  #offset = 0;

  constructor(bytes: Uint8Array, what: string) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#what = what;
  }

  get remaining(): number {
    return this.#bytes.length - this.#offset;
  }

  fail(reason: string): never {
    throw new FormatError(`The ${this.#what} ${reason}.`);
  }

  version(known: number): void {
    const version = this.u8();
    if (version !== known) this.fail(`has version ${version}, and this client reads version ${known}`);
  }

  end(): void {
    if (this.remaining > 0) this.fail(`has ${this.remaining} bytes too many`);
  }

  u8(): number {
    return this.#view.getUint8(this.#advance(1));
  }

  u16(): number {
    return this.#view.getUint16(this.#advance(2), true);
  }

  u32(): number {
    return this.#view.getUint32(this.#advance(4), true);
  }

  i32(): number {
    return this.#view.getInt32(this.#advance(4), true);
  }

  u64(): bigint {
    return this.#view.getBigUint64(this.#advance(8), true);
  }

  varint(): number {
    let value = 0;
    for (let scale = 1; scale < 2 ** 35; scale *= 128) {
      const byte = this.u8();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    return this.fail("has an overlong number");
  }

  /** A view, not a copy. */
  bytes(count: number): Uint8Array {
    return this.#bytes.subarray(this.#advance(count), this.#offset);
  }

  #advance(count: number): number {
    if (count > this.remaining) this.fail("is cut off");
    this.#offset += count;
    return this.#offset - count;
  }
}
