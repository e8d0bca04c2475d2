// Requests below one world's path, and what the routes of every subject share.
import { newIdempotencyKey } from "../retry.js";
import type { Call, ConditionalOptions, Reply, Transport } from "../transport.js";

export interface WriteOptions {
  /** Each write gets a random key, so that the client can retry it. Give your own to extend that to your retries. */
  readonly idempotencyKey?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The state that a read saw. Together, the two name it for good. */
export interface Seen {
  readonly worldId: string;
  readonly revision: number;
}

export interface Download extends Seen {
  readonly bytes: Uint8Array;
  /** What the format could only approximate. */
  readonly note: string | undefined;
}

export function seen({ headers }: Reply): Seen {
  return { worldId: headers.get("voxel-world") ?? "", revision: Number(headers.get("voxel-revision")) };
}

export function etag({ headers }: Reply): string {
  return headers.get("etag") ?? "";
}

export function conditions({ signal, ifMatch, ifNoneMatch }: ConditionalOptions): ConditionalOptions {
  return { signal, ifMatch, ifNoneMatch };
}

/** A URL would take dots for a step up the path, and so name the world itself. */
export function pathOf(kind: "zone" | "tag", name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new TypeError(`"${name}" cannot be a ${kind}'s name.`);
  return `/${kind}s/${encodeURIComponent(name)}`;
}

export class WorldCalls {
  readonly #transport: Transport;
  readonly #path: string;

  constructor(transport: Transport, path: string) {
    this.#transport = transport;
    this.#path = path;
  }

  send(path: string, call: Call): Promise<Reply> {
    return this.#transport.send(this.#path + path, call);
  }

  json<T>(path: string, call: Call): Promise<T> {
    return this.#transport.json(this.#path + path, call);
  }

  write<T>(path: string, call: Call): Promise<T> {
    return this.json(path, { ...call, idempotencyKey: call.idempotencyKey ?? newIdempotencyKey() });
  }

  async download(path: string, call: Call): Promise<Download> {
    const reply = await this.send(path, call);
    return { ...seen(reply), bytes: reply.bytes, note: reply.headers.get("voxel-note") ?? undefined };
  }
}
