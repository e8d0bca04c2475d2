// The page's stay in one world: its live socket, its blocks, land and people, and which revision is wanted.

import { type BlockType, boxOverlap, type Live, VoxeldError, type World, type WorldInfo } from "@voxeld/client";
import { isOpaque } from "./block_traits.ts";
import { Blocks } from "./blocks.ts";
import type { Budget } from "./land/detail.ts";
import { NearbyVoxels } from "./land/nearby_voxels.ts";
import { RecentCommits } from "./land/recent_commits.ts";
import { LAND_SUBSCRIPTION, LandStream, nearBox } from "./land/stream.ts";
import { Crowd } from "./people/crowd.ts";
import { Signal } from "./signal.ts";
import {
  type Box,
  boxAround,
  clamp,
  distance,
  EVERY_VOXEL,
  isSameBox,
  type Pose,
  type Vec3,
  voxelAt,
} from "./space.ts";

/** In a world of small voxels a walker is this many of them to the metre at most, so that collision stays cheap. */
const STATURE_MAX = 10;
/** Movers are seen this far, in a box that follows the eye in steps. */
const SIGHT_METRES = { reach: 192, step: 32 };

export class Visit {
  /** Any of `oldest`, `newest`, `pinned` and `isConnected`. */
  readonly changed = new Signal();
  /** The world is gone, or closed to this user. */
  readonly ended = new Signal<unknown>();
  readonly troubled = new Signal<unknown>();
  /** This revision was wanted, but is pruned or still to come. The nearest one is pinned. */
  readonly missed = new Signal<number>();

  readonly bounds: Box;
  /** The voxels in a walker's metre. */
  readonly stature: number;
  readonly crowd: Crowd;
  readonly blocks: Blocks;
  readonly commits = new RecentCommits();
  readonly land: LandStream;
  readonly voxels: NearbyVoxels;
  oldest: number;
  newest: number;
  /** The revision that the user has gone back to; undefined while live. */
  pinned: number | undefined;
  isConnected = true;
  private readonly live: Live;
  /** Where the user is among the others. Whoever looks at the past is nowhere. */
  private pose: Pose | undefined;
  /** The socket tells of each commit in this box at once. */
  private near: Box;
  private sightFrom: Vec3 | undefined;
  private mayAppear = true;
  private hasEnded = false;

  /** `world` is a handle by id. */
  constructor(
    readonly world: World,
    readonly info: WorldInfo,
    types: readonly BlockType[],
    readonly actor: string,
    budget: Budget,
  ) {
    this.bounds = info.bounds ?? EVERY_VOXEL;
    this.stature = clamp(1 / info.voxel_size, 1, STATURE_MAX);
    this.crowd = new Crowd(this.stature);
    this.oldest = info.oldest_revision;
    this.newest = info.revision;
    this.blocks = new Blocks(world);
    const { commits } = this;
    this.land = new LandStream(world, commits, this.bounds, info.revision, budget, this.blocks.isSlight);
    this.voxels = new NearbyVoxels(world, commits);
    this.land.failed.listen((error) => this.onFailure(error));
    this.near = nearBox(info.spawn);
    this.land.published.listen(({ near }) => this.hearWithin(near));
    this.blocks.replace(types);

    this.live = world.live({
      ...this.subscription(),
      onSubscribed: (subscribed) => commits.begin(subscribed),
      onCommit: (commit) => {
        commits.note(commit.revision, commit.far, commit);
        this.heardOf(commit.revision);
      },
      onProgress: (revision, far) => {
        commits.note(revision, far);
        this.heardOf(revision);
      },
      onPresence: (change) => this.crowd.take(change, performance.now()),
      // A reader without a token watches unseen.
      onShowRefused: ({ code }) => {
        this.mayAppear = code === "invalid";
      },
      onBlocks: (all) => this.blocks.replace(all),
      onBlocksChanged: (changed) => this.blocks.merge(changed),
      onResync: ({ revision }) => {
        this.heardOf(revision);
        this.live.subscribe(this.subscription());
        world.blocks().then(
          (current) => this.blocks.replace(current),
          (error) => this.onFailure(error),
        );
      },
      onState: (state) => {
        this.isConnected = state === "open";
        this.changed.emit();
      },
      onError: (error) => {
        this.hasEnded = true;
        this.ended.emit(error);
      },
    });
  }

  get revision(): number {
    return this.pinned ?? this.newest;
  }

  /** Undefined returns to live. */
  pin(revision: number | undefined): void {
    this.pinned = revision === undefined ? undefined : clamp(revision, this.oldest, this.newest);
    if (revision !== undefined && revision !== this.pinned) this.missed.emit(revision);
    this.land.goTo(this.revision);
    this.changed.emit();
  }

  /** Shows the user there, and watches those around. Call every frame. */
  standAt(camera: Pose): void {
    const pose = this.pinned === undefined ? camera : undefined;
    if (pose === this.pose || this.hasEnded) return;
    this.pose = pose;
    if (this.mayAppear) this.live.show(pose ? [this.crowd.moverAt(pose, this.actor)] : []);
    if (pose && this.sightFrom && distance(pose.eye, this.sightFrom) < SIGHT_METRES.step * this.stature) return;
    this.sightFrom = pose?.eye;
    this.live.watch(this.sight());
  }

  typeAt(voxel: Vec3): BlockType | undefined {
    return this.blocks.types[this.voxels.blockAt(voxel) ?? -1];
  }

  /** The liquid or the opaque block that a point lies in; null in the open, and undefined until that is known. */
  mediumAt(point: Vec3): BlockType | null | undefined {
    const type = this.typeAt(voxelAt(point));
    return type && (type.type === "liquid" || isOpaque(type) ? type : null);
  }

  /** Pruning is not announced, so whoever cares for `oldest` asks. */
  async refreshRange(): Promise<void> {
    const { oldest_revision, revision } = await this.world.info();
    this.oldest = oldest_revision;
    this.heardOf(Math.max(revision, this.newest));
  }

  private hearWithin(near: Box): void {
    if (this.hasEnded || isSameBox(near, this.near)) return;
    this.near = near;
    this.live.move(near);
  }

  private sight(): Box | false {
    const reach = Math.ceil(SIGHT_METRES.reach * this.stature);
    return (this.sightFrom && boxOverlap(boxAround(voxelAt(this.sightFrom), reach), EVERY_VOXEL)) ?? false;
  }

  private subscription() {
    const presence = this.sight();
    return { ...LAND_SUBSCRIPTION, ...this.near, since: this.newest, blocks: "changed", presence } as const;
  }

  private heardOf(revision: number): void {
    this.newest = Math.max(this.newest, revision);
    if (this.pinned === undefined) {
      this.land.follow(this.newest);
      this.changed.emit();
    } else {
      this.pin(this.pinned);
    }
  }

  private onFailure(error: unknown): void {
    const code = error instanceof VoxeldError ? error.code : undefined;
    if (code === "pruned") this.refreshRange().catch((failure) => this.troubled.emit(failure));
    else if (code === "world_not_found" || code === "unauthorized") this.ended.emit(error);
    else if (this.isConnected) this.troubled.emit(error);
  }
}
