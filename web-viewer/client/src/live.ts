// The live socket: each commit once and in order, across reconnections, and edits that are safely sent again.
import { Connection } from "./connection.js";
import { ConnectionError, errorOf, isTransient, VoxeldError } from "./errors.js";
import { type PresenceChange, Showing } from "./presence.js";
import { newIdempotencyKey } from "./retry.js";
import { stringifyJson, type Transport } from "./transport.js";
import type * as api from "./types.js";

export type Subscription = Omit<api.Schemas["SubscribeMessage"], "type" | "id">;
export type LiveState = "connecting" | "open" | "reconnecting" | "closed";

export interface Subscribed {
  readonly worldId: string;
  /** Commits follow on from this revision. Whatever is new to you in `box`, read at this revision. */
  readonly revision: number;
  /** Undefined for the whole world. */
  readonly box: api.Box | undefined;
}

export interface LiveHandlers {
  /** After each `subscribe`, `move` and reconnection. */
  readonly onSubscribed?: (subscribed: Subscribed) => void;
  readonly onCommit?: (commit: api.DiffCommit) => void;
  /** Nothing has changed in the box up to this revision. A subscription with `far` is told what has outside it. */
  readonly onProgress?: (revision: number, far?: api.FarChanges) => void;
  readonly onBlocks?: (blocks: readonly api.BlockType[]) => void;
  /** In place of `onBlocks`, for a subscription with `blocks: "changed"`: the types that were added or changed. */
  readonly onBlocksChanged?: (blocks: readonly api.BlockType[]) => void;
  /** For a subscription with `presence`, after `Live.present` has been brought up to date. */
  readonly onPresence?: (change: PresenceChange) => void;
  /** What was given to `show` is not shown. Without this handler, `onError` is told. */
  readonly onShowRefused?: (error: VoxeldError) => void;
  /** The subscription has reached its `until`. */
  readonly onEnd?: () => void;
  /** The subscription has ended early. Read again, then `subscribe`. Without this handler, `onError` is told. */
  readonly onResync?: (resync: api.ResyncMessage) => void;
  readonly onState?: (state: LiveState) => void;
  /** A subscription was refused, or the socket has closed for good. Without this handler, the error is thrown. */
  readonly onError?: (error: Error) => void;
}

export interface LiveOptions extends Subscription, LiveHandlers {
  /** False opens the socket without a subscription, for edits or for a later `subscribe`. */
  readonly subscribe?: boolean;
  /** A socket that stays silent for three of these, in spite of a ping, is replaced. The default is 10,000. */
  readonly heartbeatMs?: number;
}

/** A message that awaits its answer. */
interface Asked {
  readonly text: string;
  readonly resolve: (answer: api.ServerMessage) => void;
  readonly reject: (error: Error) => void;
  failures: number;
}

const MESSAGE_BYTES_MAX = 2 ** 20;
const SHOW_ID = "show";

/** The daemon would close the socket on such a message, and the reason might be lost with it. */
function checkSize(text: string, detail: string): void {
  if (3 * text.length <= MESSAGE_BYTES_MAX || new TextEncoder().encode(text).length <= MESSAGE_BYTES_MAX) return;
  throw new VoxeldError({ status: 413, code: "too_large", detail });
}

/** Get one from `World.live`, and close it when done. */
export class Live {
  readonly #handlers: LiveHandlers;
  readonly #connection: Connection;
  readonly #retries: number;
  readonly #asked = new Map<unknown, Asked>();
  readonly #showing = new Showing((text) => this.#connection.send(text));
  readonly #present = new Map<string, api.Mover>();
  /** The `subscribe` messages that are not yet answered, by id. */
  readonly #subscribing = new Map<unknown, Subscription>();
  /** What to subscribe to on a new socket. It learns its `world` from the first answer. */
  #wanted: Subscription | undefined;
  /** False while diffs belong to a subscription that was given up. */
  #streaming = false;
  #revision: number | undefined;
  #state: LiveState = "connecting";
  #lastId = 0;

  constructor(transport: Transport, worldPath: string, options: LiveOptions) {
    this.#handlers = options;
    this.#retries = transport.retries;
    this.#connection = new Connection(transport, worldPath, options.heartbeatMs ?? 10_000, {
      opened: () => this.#opened(),
      received: (message) => this.#received(message),
      lost: () => this.#lost(),
      refused: (error) => this.#refused(error),
    });
    if (options.subscribe ?? true) this.subscribe(options);
  }

  get state(): LiveState {
    return this.#state;
  }

  /** Every commit in the box up to this revision has been handed over. */
  get revision(): number | undefined {
    return this.#revision;
  }

  /** Who is in the box, by id, this socket's own movers too. It is empty while there is no subscription or no link. */
  get present(): ReadonlyMap<string, api.Mover> {
    return this.#present;
  }

  /** Starts afresh: nothing more is heard of the last subscription. */
  subscribe(subscription: Subscription = {}): void {
    const { world, min, max, since, until, lods, runs, runs_up_to, encoding, blocks, light, presence, far } =
      subscription;
    this.#forgetSubscription();
    this.#wanted = { world, min, max, since, until, lods, runs, runs_up_to, encoding, blocks, light, presence, far };
    this.#revision = since;
    this.#sendSubscribe(this.#wanted);
  }

  /** Changes the box and loses nothing: the old one is served until `onSubscribed` names the new one. */
  move(box: api.Box | undefined, lods = this.#wanted?.lods): void {
    this.#amend({ min: box?.min, max: box?.max, lods });
  }

  /** Changes the subscription's `presence`, and loses no commit. */
  watch(presence: boolean | api.Box): void {
    this.#amend({ presence: typeof presence === "boolean" ? presence : { min: presence.min, max: presence.max } });
  }

  /** Replaces all that this socket shows, also after a reconnection. Call it freely: only the newest value is sent. */
  show(movers: readonly api.NewMover[]): void {
    const text = stringifyJson({ type: "presence", id: SHOW_ID, movers });
    checkSize(text, "The movers are over the socket's limit of 1 MiB. Share them among several sockets.");
    if (this.#state !== "closed") this.#showing.show(text);
  }

  unsubscribe(): void {
    this.#forgetSubscription();
    this.#connection.send(stringifyJson({ type: "unsubscribe" }));
  }

  /** Edits apply in the order of the calls. One whose answer is lost with the socket is sent again, and applies once. */
  async edit(edit: api.Edit, options: { readonly idempotencyKey?: string | undefined } = {}): Promise<api.Receipt> {
    const answer = await this.#ask({
      ...edit,
      type: "edit",
      idempotency_key: options.idempotencyKey ?? newIdempotencyKey(),
    });
    const { type: _type, id: _id, ...receipt } = answer as api.Schemas["ReceiptMessage"];
    return receipt;
  }

  /** Hands the daemon a fresh token before the old one expires. Later reconnections use it too. */
  async authenticate(token: string): Promise<void> {
    await this.#ask({ type: "auth", token });
    this.#connection.token = token;
    this.#showing.repeat();
  }

  /** Edits that still await their receipt are rejected, though they may have been made. */
  close(): void {
    this.#shutDown(new ConnectionError("The socket was closed before the answer came."));
  }

  #ask(message: api.ClientMessage): Promise<api.ServerMessage> {
    return new Promise((resolve, reject) => {
      if (this.#state === "closed") throw new ConnectionError("The socket is closed.");
      const id = ++this.#lastId;
      const text = stringifyJson({ ...message, id });
      checkSize(text, "The edit is over the socket's limit of 1 MiB. Send it with World.edit.");
      this.#asked.set(id, { text, resolve, reject, failures: 0 });
      this.#connection.send(text);
    });
  }

  #takeAsked(id: unknown): Asked | undefined {
    const asked = this.#asked.get(id);
    this.#asked.delete(id);
    return asked;
  }

  #amend(change: Subscription): void {
    if (!this.#wanted) throw new Error("There is no subscription to move.");
    this.#wanted = { ...this.#wanted, ...change };
    this.#sendSubscribe({ ...this.#wanted, since: undefined });
  }

  #sendSubscribe(subscription: Subscription): void {
    if (this.#state !== "open") return;
    const id = ++this.#lastId;
    this.#subscribing.set(id, subscription);
    this.#connection.send(stringifyJson({ ...subscription, type: "subscribe", id }));
  }

  #forgetSubscription(): void {
    this.#wanted = undefined;
    this.#endStream();
  }

  #endStream(): void {
    this.#streaming = false;
    this.#subscribing.clear();
    this.#loseSight();
  }

  #see({ present, left }: PresenceChange): void {
    for (const id of left) this.#present.delete(id);
    for (const mover of present) this.#present.set(mover.id, mover);
    this.#handlers.onPresence?.({ present, left });
  }

  #loseSight(): void {
    if (this.#present.size > 0) this.#see({ present: [], left: [...this.#present.keys()] });
  }

  #opened(): void {
    this.#state = "open";
    if (this.#wanted) this.#sendSubscribe({ ...this.#wanted, since: this.#revision });
    for (const { text } of this.#asked.values()) this.#connection.send(text);
    this.#showing.restart();
    this.#handlers.onState?.("open");
  }

  #lost(): void {
    this.#endStream();
    for (const [id, asked] of this.#asked) {
      if (++asked.failures <= this.#retries) continue;
      this.#takeAsked(id)?.reject(new ConnectionError("The connection was lost before the answer came."));
    }
    if (this.#state === "reconnecting" || this.#state === "closed") return;
    this.#state = "reconnecting";
    this.#handlers.onState?.("reconnecting");
  }

  #refused(error: Error): void {
    const awaited = this.#asked.size > 0;
    this.#shutDown(error);
    if (this.#handlers.onError || !awaited) this.#report(error);
  }

  #shutDown(error: Error): void {
    if (this.#state === "closed") return;
    this.#state = "closed";
    this.#connection.close();
    this.#showing.stop();
    this.#forgetSubscription();
    for (const id of this.#asked.keys()) this.#takeAsked(id)?.reject(error);
    this.#handlers.onState?.("closed");
  }

  #report(error: Error): void {
    if (!this.#handlers.onError) throw error;
    this.#handlers.onError(error);
  }

  #received(message: api.ServerMessage): void {
    switch (message.type) {
      case "subscribed":
        this.#subscribed(message);
        break;
      case "diff":
        for (const commit of message.commits) this.#committed(commit);
        break;
      case "progress":
        if (this.#isNews(message.revision))
          this.#advance(message.revision, () => this.#handlers.onProgress?.(message.revision, message.far));
        break;
      case "blocks":
        this.#handlers.onBlocks?.(message.blocks);
        break;
      case "blocks_changed":
        this.#handlers.onBlocksChanged?.(message.blocks);
        break;
      case "presence":
        if (this.#streaming) this.#see(message);
        break;
      case "shown":
        this.#showing.answered();
        break;
      case "resync":
        this.#resync(message);
        break;
      case "receipt":
      case "authenticated":
        this.#takeAsked(message.id)?.resolve(message);
        break;
      case "error":
        this.#failed(message);
        break;
    }
  }

  #subscribed({ id, world, revision }: api.Schemas["SubscribedMessage"]): void {
    const { min, max, presence } = this.#subscribing.get(id) ?? {};
    const box = min && max && { min, max };
    if (!this.#subscribing.delete(id)) return;
    this.#wanted = { ...this.#wanted, world };
    this.#streaming = true;
    if (!presence) this.#loseSight();
    this.#advance(revision, () => this.#handlers.onSubscribed?.({ worldId: world, revision, box }));
  }

  #committed(commit: api.DiffCommit): void {
    if (!this.#isNews(commit.revision)) return;
    // After a gap, the next socket asks for what was missed.
    if (this.#isNews(commit.previous)) this.#connection.drop();
    else this.#advance(commit.revision, () => this.#handlers.onCommit?.(commit));
  }

  #isNews(revision: number): boolean {
    return this.#streaming && revision > (this.#revision ?? -1);
  }

  #advance(revision: number, tell: () => void): void {
    this.#revision = revision;
    const ended = revision >= (this.#wanted?.until ?? Number.POSITIVE_INFINITY);
    if (ended) this.#forgetSubscription();
    tell();
    if (ended) this.#handlers.onEnd?.();
  }

  #resync(message: api.ResyncMessage): void {
    if (!this.#wanted) return;
    this.#forgetSubscription();
    if (this.#handlers.onResync) this.#handlers.onResync(message);
    else this.#report(new Error(`The subscription has ended: ${message.reason}`));
  }

  #showRefused(error: VoxeldError): void {
    this.#showing.answered();
    if (isTransient(error)) this.#showing.repeat();
    else if (this.#handlers.onShowRefused) this.#handlers.onShowRefused(error);
    else this.#report(error);
  }

  #failed(message: api.Schemas["ErrorMessage"]): void {
    const error = new VoxeldError(message);
    const asked = this.#takeAsked(message.id);
    if (asked) {
      asked.reject(errorOf(message));
    } else if (message.id === SHOW_ID) {
      this.#showRefused(error);
    } else if (error.code === "world_not_found") {
      this.#refused(error);
    } else if (error.code === "unauthorized" || error.code === "busy" || error.code === "rate_limited") {
      // A new socket asks for the token again, and is refused for good if that is no better.
      this.#connection.drop();
    } else if (this.#subscribing.has(message.id)) {
      this.unsubscribe();
      this.#report(error);
    }
  }
}
