// Requests and sockets: addresses, tokens, errors and retries.
import { ConnectionError, errorOf, FormatError, isTransient, VoxeldError } from "./errors.js";
import { backoffMs, sleep } from "./retry.js";
import type { Problem } from "./types.js";

/** What the client needs of a WebSocket. Browsers' and the `ws` package's both fit. */
export interface Socket {
  binaryType: string;
  send(text: string): void;
  close(): void;
  terminate?(): void;
  addEventListener(type: "open" | "close" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}
export type SocketClass = new (url: string, protocols: string[]) => Socket;

export interface ClientOptions {
  /** A bearer token, or a function that is asked for the current one before each request and connection. */
  readonly token?: string | (() => string | undefined | Promise<string | undefined>) | undefined;
  /** How often to try again when the daemon is busy or out of reach, where that is safe. The default is 5. */
  readonly retries?: number | undefined;
  readonly fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** The default is the global one, or else that of the `ws` package. */
  readonly WebSocket?: SocketClass | undefined;
}

export interface CallOptions {
  readonly signal?: AbortSignal | undefined;
}

/** A write that is refused with `precondition_failed` unless these hold. Each is an ETag, a list of them, or `*`. */
export interface ConditionalOptions extends CallOptions {
  readonly ifMatch?: string | undefined;
  readonly ifNoneMatch?: string | undefined;
}

export interface Call extends ConditionalOptions {
  readonly method?: "POST" | "PUT" | "PATCH" | "DELETE";
  readonly query?: object;
  readonly json?: object;
  readonly bytes?: Uint8Array;
  /** Of `bytes`. */
  readonly mediaType?: string;
  readonly idempotencyKey?: string | undefined;
  /** Doing it twice is the same as doing it once. A GET, or a call with a key, always is. */
  readonly repeatable?: boolean;
  /** Leaves the body of a success unread, in the reply's `stream`. */
  readonly streamed?: boolean;
  /** These two stand in for the client's own. */
  readonly token?: string | undefined;
  readonly retries?: number;
}

export interface Reply {
  readonly headers: Headers;
  readonly bytes: Uint8Array;
  readonly stream: Response["body"];
}

const decoder = new TextDecoder();

export function parseJson<T>(text: Uint8Array | string): T {
  try {
    return JSON.parse(typeof text === "string" ? text : decoder.decode(text));
  } catch (cause) {
    throw new FormatError("The reply is not JSON. Is this a voxeld daemon's address?", { cause });
  }
}

/** JSON would turn NaN into null, which the daemon takes for an absent field. */
export function stringifyJson(value: object): string {
  const text = JSON.stringify(value);
  if (!text.includes("null")) return text;
  return JSON.stringify(value, (key, field: unknown) => {
    if (typeof field === "number" && !Number.isFinite(field)) throw new RangeError(`"${key}" is ${field}.`);
    return field;
  });
}

function queryString(query: object): string {
  const pairs = Object.entries(query)
    .filter(([, value]) => value !== undefined && value !== null && !(Array.isArray(value) && value.length === 0))
    .map(([name, value]) => `${name}=${[value].flat().map(encodeURIComponent).join(",")}`);
  return pairs.length > 0 ? `?${pairs.join("&")}` : "";
}

export class Transport {
  readonly baseUrl: string;
  readonly retries: number;
  readonly #options: ClientOptions;

  constructor(baseUrl: string | URL, options: ClientOptions) {
    if (!/^https?:\/\//i.test(String(baseUrl))) {
      throw new TypeError(`The daemon's address must start with http:// or https://, and "${baseUrl}" does not.`);
    }
    const url = new URL(baseUrl);
    this.baseUrl = url.origin + url.pathname.replace(/\/+$/, "");
    this.retries = options.retries ?? 5;
    this.#options = options;
  }

  async json<T>(path: string, call: Call): Promise<T> {
    return parseJson<T>((await this.send(path, call)).bytes);
  }

  async send(path: string, call: Call): Promise<Reply> {
    const url = this.baseUrl + path + queryString(call.query ?? {});
    const body = call.json ? stringifyJson(call.json) : call.bytes;
    // A conditional write that was made would fail the second time, and so seem not to have been.
    const conditional = call.ifMatch !== undefined || call.ifNoneMatch !== undefined;
    const repeatable =
      (call.repeatable && !conditional) || call.method === undefined || call.idempotencyKey !== undefined;
    for (let failures = 0; ; failures++) {
      let retryAfterMs = 0;
      try {
        const { response, bytes } = await this.#exchange(url, call, body);
        if (response.ok) return { headers: response.headers, bytes, stream: response.body };
        retryAfterMs = 1000 * (Number(response.headers.get("retry-after")) || 0);
        if (response.headers.get("content-type")?.startsWith("application/problem+json")) {
          throw errorOf(parseJson<Problem>(bytes));
        }
        throw new ConnectionError(`Something other than voxeld answered ${response.status} at ${this.baseUrl}.`);
      } catch (error) {
        const safe = repeatable || error instanceof VoxeldError;
        if (!isTransient(error) || !safe || failures >= (call.retries ?? this.retries)) throw error;
      }
      await sleep(Math.max(retryAfterMs, backoffMs(failures)), call.signal);
    }
  }

  /** Browsers cannot set headers on a socket, so the token travels as a subprotocol. */
  async openSocket(path: string, freshToken: string | undefined): Promise<Socket> {
    const token = freshToken ?? (await this.#token());
    const { WebSocket: builtIn } = globalThis as { WebSocket?: SocketClass };
    const WebSocket: SocketClass = this.#options.WebSocket ?? builtIn ?? (await import("ws")).default;
    return new WebSocket(
      this.baseUrl.replace(/^http/, "ws") + path,
      token ? ["voxeld", `bearer.${token}`] : ["voxeld"],
    );
  }

  async #token(): Promise<string | undefined> {
    const { token } = this.#options;
    return typeof token === "function" ? token() : token;
  }

  async #exchange(url: string, call: Call, body: string | Uint8Array | undefined) {
    const headers = new Headers();
    const token = call.token ?? (await this.#token());
    if (token) headers.set("authorization", `Bearer ${token}`);
    if (call.idempotencyKey !== undefined) headers.set("idempotency-key", call.idempotencyKey);
    if (call.ifMatch !== undefined) headers.set("if-match", call.ifMatch);
    if (call.ifNoneMatch !== undefined) headers.set("if-none-match", call.ifNoneMatch);
    const mediaType = call.json ? "application/json" : (call.mediaType ?? "application/octet-stream");
    if (body !== undefined) headers.set("content-type", mediaType);
    const init = { method: call.method ?? "GET", headers, body, signal: call.signal } as RequestInit;
    try {
      const response = await (this.#options.fetch ?? fetch)(url, init);
      if (call.streamed && response.ok) return { response, bytes: new Uint8Array() };
      return { response, bytes: new Uint8Array(await response.arrayBuffer()) };
    } catch (cause) {
      call.signal?.throwIfAborted();
      throw new ConnectionError(`No answer from voxeld at ${this.baseUrl}. Is it running?`, { cause });
    }
  }
}
