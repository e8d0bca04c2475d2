import { FormatError } from "./errors.js";
import { sleep } from "./retry.js";
import { type CallOptions, type ClientOptions, Transport } from "./transport.js";
import type { Job, LibraryType, NewJob, NewWorld, Query, Replication, Schemas, WorldInfo, WorldList } from "./types.js";
import { World } from "./world.js";

export interface WaitOptions extends CallOptions {
  readonly onProgress?: (job: Job) => void;
  /** The default is 200. */
  readonly intervalMs?: number;
}

/** One daemon. It holds no connection of its own, so it needs no closing. */
export class Client {
  readonly #transport: Transport;

  /** `baseUrl` may end in a path, for a daemon behind a proxy. */
  constructor(baseUrl: string | URL = "http://127.0.0.1:8080", options: ClientOptions = {}) {
    this.#transport = new Transport(baseUrl, options);
  }

  /** The daemon's address, with no slash at the end. */
  get baseUrl(): string {
    return this.#transport.baseUrl;
  }

  /** A handle on a world. This sends nothing. By name it follows the name; by id it stays with one world. */
  world(nameOrId: string): World {
    return new World(this.#transport, nameOrId);
  }

  createWorld(world: NewWorld, { signal }: CallOptions = {}): Promise<WorldInfo> {
    return this.#transport.json("/v1/worlds", { method: "POST", json: world, signal });
  }

  /** Uploads a grey PNG, whose `id` a world with the generator "heightmap" can then name. */
  addHeightmap(png: Uint8Array, { signal }: CallOptions = {}): Promise<Schemas["HeightmapReceipt"]> {
    return this.#transport.json("/v1/heightmaps", { method: "POST", bytes: png, repeatable: true, signal });
  }

  /** One page of worlds. */
  listWorlds({ signal, ...query }: Query<"listWorlds"> & CallOptions = {}): Promise<WorldList> {
    return this.#transport.json("/v1/worlds", { query, signal });
  }

  /** Every world, by name. */
  async allWorlds({ signal }: CallOptions = {}): Promise<WorldInfo[]> {
    let page = await this.listWorlds({ signal });
    const worlds = [...page.worlds];
    while (page.next !== null) {
      page = await this.listWorlds({ after: page.next, signal });
      worlds.push(...page.worlds);
    }
    return worlds;
  }

  /** The ready-made block types. A world gains one when an edit names it. */
  async library({ signal }: CallOptions = {}): Promise<readonly LibraryType[]> {
    return (await this.#transport.json<Schemas["Library"]>("/v1/library", { signal })).blocks;
  }

  startJob(job: NewJob, { signal }: CallOptions = {}): Promise<Job> {
    return this.#transport.json("/v1/jobs", { method: "POST", json: job, signal });
  }

  job(id: string, { signal }: CallOptions = {}): Promise<Job> {
    return this.#transport.json(`/v1/jobs/${encodeURIComponent(id)}`, { signal });
  }

  cancelJob(id: string, { signal }: CallOptions = {}): Promise<Job> {
    return this.#transport.json(`/v1/jobs/${encodeURIComponent(id)}`, { method: "DELETE", repeatable: true, signal });
  }

  /** Resolves once the job has ended in any way; its `state` says which. */
  async waitForJob(id: string, { onProgress, intervalMs = 200, signal }: WaitOptions = {}): Promise<Job> {
    for (;;) {
      const job = await this.job(id, { signal });
      onProgress?.(job);
      if (job.state !== "running") return job;
      await sleep(intervalMs, signal);
    }
  }

  /** Every world at one moment, for `voxeld restore`. It may be large, so it comes as a stream. */
  async backup({ signal }: CallOptions = {}): Promise<NonNullable<Response["body"]>> {
    const { stream } = await this.#transport.send("/v1/backup", { streamed: true, signal });
    if (!stream) throw new FormatError("The backup is empty.");
    return stream;
  }

  /** The daemon's role, and how far behind it is. */
  replication({ signal }: CallOptions = {}): Promise<Replication> {
    return this.#transport.json("/v1/replication", { signal });
  }

  /** Makes a follower the primary, which gives its worlds new ids. */
  promote({ force, signal }: CallOptions & { readonly force?: boolean } = {}): Promise<Replication> {
    return this.#transport.json("/v1/promotion", { method: "POST", json: { force }, retries: 0, signal });
  }

  /** The daemon's figures, in Prometheus's text format. */
  async metrics({ signal }: CallOptions = {}): Promise<string> {
    return new TextDecoder().decode((await this.#transport.send("/metrics", { signal })).bytes);
  }

  /** Rejects unless the daemon is alive. */
  async health({ signal }: CallOptions = {}): Promise<void> {
    await this.#transport.json("/healthz", { signal });
  }

  /** Rejects unless the daemon can serve. */
  async ready({ signal }: CallOptions = {}): Promise<void> {
    await this.#transport.json("/readyz", { signal });
  }
}
