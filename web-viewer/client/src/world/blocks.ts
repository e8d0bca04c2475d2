import type { CallOptions, ConditionalOptions } from "../transport.js";
import type * as api from "../types.js";
import { conditions, type WorldCalls, type WriteOptions } from "./calls.js";

/** A world's block types and their textures. */
export class BlockRoutes {
  constructor(protected readonly calls: WorldCalls) {}

  /** Every block type, at the index of its id. */
  async blocks({ signal }: CallOptions = {}): Promise<readonly api.BlockType[]> {
    return (await this.calls.json<api.Schemas["BlockList"]>("/blocks", { signal })).blocks;
  }

  block(block: api.BlockRef, { signal }: CallOptions = {}): Promise<api.BlockType> {
    return this.calls.json(`/blocks/${encodeURIComponent(block)}`, { signal });
  }

  addBlock(block: api.NewBlockType, options: ConditionalOptions & WriteOptions = {}): Promise<api.BlockType> {
    const { idempotencyKey } = options;
    return this.calls.write("/blocks", { method: "POST", json: block, idempotencyKey, ...conditions(options) });
  }

  updateBlock(
    block: api.BlockRef,
    change: api.BlockTypeUpdate,
    options: ConditionalOptions = {},
  ): Promise<api.BlockType> {
    return this.calls.json(`/blocks/${encodeURIComponent(block)}`, {
      method: "PATCH",
      json: change,
      repeatable: true,
      ...conditions(options),
    });
  }

  /** A PNG. */
  async texture(name: string, { signal }: CallOptions = {}): Promise<Uint8Array> {
    return (await this.calls.send(`/textures/${encodeURIComponent(name)}`, { signal })).bytes;
  }

  putTexture(name: string, png: Uint8Array, options: ConditionalOptions = {}): Promise<api.TextureReceipt> {
    return this.calls.json(`/textures/${encodeURIComponent(name)}`, {
      method: "PUT",
      bytes: png,
      repeatable: true,
      ...conditions(options),
    });
  }
}
