// Each subject in world/ is a class that extends the one before: blocks, reading, writing, history, and then this.
import { Live, type LiveOptions } from "./live.js";
import { Replica, type ReplicaOptions } from "./replica.js";
import type { CallOptions, ConditionalOptions, Transport } from "./transport.js";
import type * as api from "./types.js";
import { conditions, etag, WorldCalls } from "./world/calls.js";
import { HistoryRoutes } from "./world/history.js";

export type { Download, Seen, WriteOptions } from "./world/calls.js";
export type { Moment } from "./world/history.js";
export type {
  BatchOptions,
  BatchReply,
  HeightmapOptions,
  HitOptions,
  MapTileOptions,
  MeshOptions,
  NodeOptions,
  PictureOptions,
  ReadOptions,
  VoxelOptions,
} from "./world/reading.js";

/** Every route of one world. Get one from `Client.world`. */
export class World extends HistoryRoutes {
  readonly nameOrId: string;
  readonly #transport: Transport;
  readonly #path: string;

  constructor(transport: Transport, nameOrId: string) {
    if (/^\.{0,2}$/.test(nameOrId)) throw new TypeError(`"${nameOrId}" is not a world's name or id.`);
    const path = `/v1/worlds/${encodeURIComponent(nameOrId)}`;
    super(new WorldCalls(transport, path));
    this.nameOrId = nameOrId;
    this.#transport = transport;
    this.#path = path;
  }

  info({ signal }: CallOptions = {}): Promise<api.WorldInfo> {
    return this.calls.json("", { signal });
  }

  update(change: api.WorldUpdate, options: ConditionalOptions = {}): Promise<api.WorldInfo> {
    return this.calls.json("", { method: "PATCH", json: change, repeatable: true, ...conditions(options) });
  }

  async delete(options: ConditionalOptions = {}): Promise<void> {
    await this.calls.send("", { method: "DELETE", ...conditions(options) });
  }

  /** For `ifMatch`: of the world, or of a path in it such as `/blocks/stone`. Take it before you read what you change. */
  async etag(path = "", { signal }: CallOptions = {}): Promise<string> {
    return etag(await this.calls.send(path, { signal }));
  }

  /** Opens a socket, which keeps reconnecting until it is closed. */
  live(options: LiveOptions = {}): Live {
    return new Live(this.#transport, this.#path, options);
  }

  /** Loads a box into a local copy, which follows the world until it is closed. */
  replica(options: ReplicaOptions): Promise<Replica> {
    return Replica.load((nameOrId) => new World(this.#transport, nameOrId), this.nameOrId, options);
  }
}
