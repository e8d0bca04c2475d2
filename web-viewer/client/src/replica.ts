// A local copy of one box of a world.
//
// The copy always equals the world at `revision`. Whatever takes a request is loaded aside, and voxels and revision
// then change together with no `await` between them, so no caller can see part of a commit. One activity runs at a
// time (following, playing, seeking or moving), and starting one aborts the last.
import { boxOverlap } from "./coords.js";
import type { BoxData } from "./data.js";
import { asError, isTransient, VoxeldError } from "./errors.js";
import { feed } from "./feed.js";
import type { Live, LiveHandlers } from "./live.js";
import { Pace, type PaceOptions } from "./pace.js";
import type { Region } from "./region.js";
import { backoffMs, sleep } from "./retry.js";
import { loadContents, loadSnapshot, type Snapshot, type Worlds } from "./snapshot.js";
import type { BlockType, Box, DataItem, DiffCommit, Mover, NewMover, Position } from "./types.js";
import type { Moment } from "./world.js";

export type ReplicaMode = "following" | "playing" | "paused" | "closed";

export interface ReplicaOptions extends Box, Pick<LiveHandlers, "onPresence" | "onShowRefused"> {
  /** Load this moment and pause there. Without it, the replica loads the newest revision and follows. */
  readonly at?: Moment;
  /** A commit that touches the box, or only records `meta`, has been applied whole. */
  readonly onCommit?: (commit: DiffCommit, replica: Replica) => void;
  /** The voxels were replaced at once: at the start, by `seek` or `move`, or because following could not go on. */
  readonly onLoad?: (replica: Replica) => void;
  /** Following or presence has failed for good, as when the world is deleted; the replica is closed. Thrown if absent. */
  readonly onError?: (error: Error) => void;
  /** While following, `verify` this often, and load again on a mismatch. The default is 60,000; 0 is never. */
  readonly verifyEveryMs?: number;
  /** Whether to keep `present` while following. It takes a second socket, as `show` does. */
  readonly presence?: boolean;
  /** The default is `binary`. */
  readonly encoding?: "json" | "binary";
}

export interface PlayOptions extends PaceOptions {
  /** Where to pause. The default is the newest revision at the call. */
  readonly until?: Moment;
}

interface Waiter {
  readonly revision: number;
  readonly resolve: () => void;
  readonly reject: (error: Error) => void;
}

/** A world that keeps few revisions may prune the newest while it loads. */
const LOAD_TRIES = 5;

function isPruned(error: unknown): boolean {
  return error instanceof VoxeldError && error.code === "pruned";
}

async function loadMoment(worlds: Worlds, name: string, box: Box, at: Moment | undefined, signal: AbortSignal) {
  for (let tries = 1; ; tries++) {
    const { id, revision: newest } = await worlds(name).info({ signal });
    const revision = at ? await worlds(id).revisionAt(at, { signal }) : newest;
    try {
      return await loadSnapshot(worlds(id), box, revision, signal);
    } catch (error) {
      if (at || !isPruned(error) || tries === LOAD_TRIES) throw error;
    }
  }
}

/** Get one from `World.replica`, and close it when done. */
export class Replica {
  readonly #worlds: Worlds;
  readonly #name: string;
  readonly #options: ReplicaOptions;
  readonly #waiters = new Set<Waiter>();
  #held: Snapshot;
  #mode: ReplicaMode = "paused";
  #activity = new AbortController();
  /** Presence has its own socket, as that of the commits is replaced by each move and waits for a slow reader. */
  #presence: Live | undefined;
  #watched: Box | undefined;

  static async load(worlds: Worlds, name: string, options: ReplicaOptions): Promise<Replica> {
    const snapshot = await loadMoment(worlds, name, options, options.at, new AbortController().signal);
    const replica = new Replica(worlds, name, options, snapshot);
    options.onLoad?.(replica);
    if (!options.at) replica.follow();
    return replica;
  }

  private constructor(worlds: Worlds, name: string, options: ReplicaOptions, snapshot: Snapshot) {
    this.#worlds = worlds;
    this.#name = name;
    this.#options = options;
    this.#held = snapshot;
  }

  get mode(): ReplicaMode {
    return this.#mode;
  }

  get worldId(): string {
    return this.#held.worldId;
  }

  get revision(): number {
    return this.#held.revision;
  }

  /** The voxels, for reading only. Each load replaces the object. */
  get region(): Region {
    return this.#held.region;
  }

  /** The voxels that have data, for reading only. Each load replaces the object. */
  get data(): BoxData {
    return this.#held.data;
  }

  /** Who is in the box, by id. It is empty without the option `presence`, and unless the replica is following. */
  get present(): ReadonlyMap<string, Mover> {
    return this.#presence?.present ?? new Map();
  }

  /** Every block type, at the index of its id. */
  get blocks(): readonly BlockType[] {
    return this.#held.blocks;
  }

  /** The block id of a voxel. Throws a RangeError outside the box. */
  get(voxel: Position): number {
    return this.#held.region.get(voxel);
  }

  blockAt(voxel: Position): BlockType {
    const type = this.#held.blocks[this.get(voxel)];
    if (!type) throw new RangeError(`The world has no block type ${this.get(voxel)}.`);
    return type;
  }

  /** A voxel's `data` and `data_revision`, or undefined if it has none. Throws a RangeError outside the box. */
  dataAt(voxel: Position): DataItem | undefined {
    this.get(voxel);
    return this.#held.data.get(voxel);
  }

  /** As `Live.show`. */
  show(movers: readonly NewMover[]): void {
    if (this.#mode !== "closed") this.#presenceSocket().show(movers);
  }

  /** Resolves once the replica is at or past a revision, such as that of a receipt. */
  reached(revision: number): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.revision >= revision) resolve();
      else if (this.#mode === "closed") reject(new Error("The replica is closed."));
      else this.#waiters.add({ revision, resolve, reject });
    });
  }

  /** Whether the blocks, as they are at the call, have the hash that the daemon gives for their revision. */
  async verify(): Promise<boolean> {
    const { worldId, revision, region } = this.#held;
    const [hash, summary] = await Promise.all([
      region.hash(),
      this.#worlds(worldId).summary(region, { rev: revision }),
    ]);
    return hash === summary.hash;
  }

  /** Catches up through every commit since `revision`, and stays current. */
  follow(): void {
    this.#follow(false);
  }

  pause(): void {
    this.#begin("paused");
  }

  /** Loads a moment, or the newest revision, and pauses there. Resolves to false if another call took over first. */
  async seek(moment?: Moment): Promise<boolean> {
    return this.#attempt(this.#begin("paused"), (signal) => this.#load(this.#name, this.region, moment, signal));
  }

  /** Plays on from `revision`, then pauses. Resolves to false if another call took over first. */
  async play({ until, ...paceOptions }: PlayOptions = {}): Promise<boolean> {
    const pace = new Pace(paceOptions);
    return this.#attempt(this.#begin("playing"), async (signal) => {
      try {
        const world = this.#worlds(this.worldId);
        const end = until ? await world.revisionAt(until, { signal }) : (await world.info({ signal })).revision;
        while (this.revision < end) {
          await this.#stream(end, pace, signal);
          if (this.revision < end && !(await this.#canResume(signal))) {
            const detail = `Revision ${this.revision} is no longer kept, so playback cannot go on from it.`;
            throw new VoxeldError({ status: 410, code: "pruned", detail });
          }
        }
      } finally {
        if (!signal.aborted) this.#mode = "paused";
      }
    });
  }

  /** Loads another box at the same revision. A replica that was following carries on, and any other is paused. */
  async move(box: Box): Promise<boolean> {
    const following = this.#mode === "following";
    return this.#attempt(this.#begin(following ? "following" : "paused"), async (signal) => {
      try {
        await this.#load(this.worldId, box, { revision: this.revision }, signal);
      } catch (error) {
        if (!following || !isPruned(error)) throw error;
        await this.#load(this.#name, box, undefined, signal);
      } finally {
        if (following && !signal.aborted) this.follow();
      }
    });
  }

  /** The voxels stay readable. */
  close(): void {
    this.#close(new Error("The replica is closed."));
  }

  #close(reason: Error): void {
    this.#activity.abort();
    this.#mode = "closed";
    this.#presence?.close();
    for (const waiter of this.#waiters) waiter.reject(reason);
    this.#waiters.clear();
  }

  #begin(mode: ReplicaMode): AbortSignal {
    if (this.#mode === "closed") throw new Error("The replica is closed.");
    this.#activity.abort();
    this.#activity = new AbortController();
    this.#mode = mode;
    const { signal } = this.#activity;
    this.#watch();
    return signal;
  }

  #presenceSocket(): Live {
    this.#presence ??= this.#worlds(this.#name).live({
      subscribe: false,
      onPresence: this.#options.onPresence,
      onShowRefused: this.#options.onShowRefused ?? ((error) => this.#fail(error)),
      onResync: () => {
        this.#watched = undefined;
        this.#watch();
      },
      onError: (error) => this.#fail(error),
    });
    return this.#presence;
  }

  /** Its subscription to commits is as narrow as one can be. */
  #watch(): void {
    const box = this.#options.presence && this.#mode === "following" ? this.region : undefined;
    const last = this.#watched;
    if (box === last) return;
    this.#watched = box;
    const socket = this.#presenceSocket();
    if (!box) socket.unsubscribe();
    else if (last) socket.watch(box);
    else socket.subscribe({ min: box.min, max: box.min, lods: [], presence: { min: box.min, max: box.max } });
  }

  #fail(error: Error): void {
    if (this.#mode === "closed") return;
    this.#close(error);
    if (!this.#options.onError) throw error;
    this.#options.onError(error);
  }

  async #attempt(signal: AbortSignal, work: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
    try {
      await work(signal);
      return true;
    } catch (error) {
      if (error === signal.reason) return false;
      throw error;
    }
  }

  #hold(change: Partial<Snapshot>): void {
    this.#held = { ...this.#held, ...change };
    for (const waiter of this.#waiters) {
      if (waiter.revision <= this.revision && this.#waiters.delete(waiter)) waiter.resolve();
    }
  }

  async #load(nameOrId: string, box: Box, at: Moment | undefined, signal: AbortSignal): Promise<void> {
    const snapshot = await loadMoment(this.#worlds, nameOrId, box, at, signal);
    signal.throwIfAborted();
    this.#hold(snapshot);
    this.#watch();
    this.#options.onLoad?.(this);
  }

  #follow(loadFirst: boolean): void {
    const signal = this.#begin("following");
    void this.#keepVerifying(signal);
    this.#attempt(signal, () => this.#keepFollowing(loadFirst, signal)).catch((error: unknown) =>
      this.#fail(asError(error)),
    );
  }

  async #keepFollowing(loadFirst: boolean, signal: AbortSignal): Promise<void> {
    for (let mustLoad = loadFirst, failures = 0; ; ) {
      try {
        if (mustLoad) await this.#load(this.#name, this.region, undefined, signal);
        mustLoad = false;
        await this.#stream(Number.POSITIVE_INFINITY, undefined, signal);
        mustLoad = !(await this.#canResume(signal));
        failures = 0;
      } catch (error) {
        if (isPruned(error)) mustLoad = true;
        else if (!isTransient(error)) throw error;
      }
      await sleep(backoffMs(failures++), signal);
    }
  }

  async #keepVerifying(signal: AbortSignal): Promise<void> {
    const { verifyEveryMs = 60_000 } = this.#options;
    while (verifyEveryMs > 0 && !signal.aborted) {
      // A check that cannot be made proves nothing, and following meets the same trouble and deals with it.
      const sound = await sleep(verifyEveryMs, signal)
        .then(() => this.verify())
        .catch(() => true);
      if (!sound && !signal.aborted) this.#follow(true);
    }
  }

  /** After a resync: whether the log still leads on from what is held, so that no commit need be passed over. */
  async #canResume(signal: AbortSignal): Promise<boolean> {
    const world = await this.#worlds(this.#name).info({ signal });
    return world.id === this.worldId && world.oldest_revision <= this.revision && this.revision <= world.revision;
  }

  /** Applies commits up to `until`, or until the daemon says resync. */
  async #stream(until: number, pace: Pace | undefined, signal: AbortSignal): Promise<void> {
    const { worldId, region, revision } = this.#held;
    const encoding = this.#options.encoding ?? "binary";
    const items = feed(this.#worlds(this.#name), { worldId, box: region, since: revision, until, encoding, signal });
    for await (const item of items) {
      signal.throwIfAborted();
      if (item.type === "blocks") this.#hold({ blocks: item.blocks });
      if (item.type === "progress") this.#hold({ revision: item.revision });
      if (item.type === "commit") await this.#apply(item.commit, pace, signal);
    }
  }

  async #apply(commit: DiffCommit, pace: Pace | undefined, signal: AbortSignal): Promise<void> {
    const changed = "truncated" in commit ? boxOverlap(commit, this.region) : undefined;
    const reread = changed && (await loadContents(this.#worlds(this.worldId), changed, commit.revision, signal));
    const waitMs = pace?.waitMs(commit, performance.now()) ?? 0;
    if (waitMs > 0) await sleep(waitMs, signal);
    signal.throwIfAborted();

    if (reread) {
      this.region.paste(reread.region);
      this.data.paste(reread.data);
    }
    if ("chunks" in commit) {
      this.region.apply(commit.chunks);
      this.data.apply(commit.data ?? [], commit.revision);
    }
    this.#hold({ revision: commit.revision });
    this.#options.onCommit?.(commit, this);
  }
}
