// Loads the land around a viewpoint and publishes snapshots of it, each of exactly one revision.
//
// One loop does one thing at a time: it either loads missing nodes at the revision in hand, or moves every loaded node
// to another revision. So no reply can arrive late and mix two revisions.

import { type BatchEntry, decodeMesh, nodeBox, nodesIn, VoxeldError, type World } from "@voxeld/client";
import { Signal } from "../signal.ts";
import {
  type Box,
  boxAround,
  COARSEST_LOD,
  clamp,
  distance,
  EVERY_VOXEL,
  nodeKey,
  nodeSize,
  type Vec3,
  vec3,
  voxelAt,
} from "../space.ts";
import { type Budget, Detail } from "./detail.ts";
import { fetchWanted, type Wanted } from "./fetching.ts";
import { type Lighting, NearLight } from "./near_light.ts";
import { type LandNode, type NodeContent, Octree, type Piece, type Selection } from "./octree.ts";
import { type BlockTest, NodeQuads } from "./quads.ts";
import { type IsStale, isAmong, type RecentCommits } from "./recent_commits.ts";

const ALL_LODS = Array.from({ length: COARSEST_LOD + 1 }, (_, lod) => lod);
/** What to ask of the socket, for the box that a snapshot calls `near`. Runs keep the nearby voxels up. */
export const LAND_SUBSCRIPTION = { lods: ALL_LODS, runs_up_to: 256, light: true, far: true } as const;

/** Nodes in a request, few enough to decode within a frame, and requests in a round. */
const BATCH_NODES = 48;
const ROUND_BATCHES = 4;
/** The selection is made again once the eye has moved this far. */
const RESELECT_VOXELS = 4;
/** A commit is shown at once if it is within about this many voxels, or where the land is drawn this finely. */
const NEAR_VOXELS = 256;
const FINE_LOD = 1;
/** The box around all that has its sides on a grid this wide, so that it seldom moves. */
const NEAR_GRID_VOXELS = 128;
/** Others are shown together, this often. Each would cost a request from every viewer, and few change a coarse mesh. */
const FAR_PAUSE_MS = 1000;
const RETRY_MS = 1000;
/** How far light and hidden caves are loaded. In the dark a far torch shows, and in a cave there is nothing else to see. */
const LIGHT_VOXELS = { day: 64, dark: 160 };
const CAVE_VOXELS = { outside: 56, inside: 160 };

export interface Snapshot {
  revision: number;
  drawn: Piece[];
  loaded: Piece[];
  lighting: Lighting;
  /** Where a commit is to be shown at once. */
  near: Box;
  /** The land around the eye has arrived, so this is worth showing. */
  isNearLoaded: boolean;
  isComplete: boolean;
}

export function nearBox(eye: Vec3, loaded: readonly Piece[] = []): Box {
  const boxes = loaded.filter(({ node }) => node[0] <= FINE_LOD).map(({ node }) => nodeBox(node));
  boxes.push(boxAround(voxelAt(eye), NEAR_VOXELS));
  const onGrid = (axis: number, voxel: number) =>
    Math.floor(clamp(voxel, EVERY_VOXEL.min[axis], EVERY_VOXEL.max[axis]) / NEAR_GRID_VOXELS) * NEAR_GRID_VOXELS;
  return {
    min: vec3((axis) => onGrid(axis, Math.min(...boxes.map(({ min }) => min[axis])))),
    max: vec3((axis) => onGrid(axis, Math.max(...boxes.map(({ max }) => max[axis]))) + NEAR_GRID_VOXELS - 1),
  };
}

export class LandStream {
  readonly published = new Signal<Snapshot>();
  readonly failed = new Signal<unknown>();
  /** Nodes that are wanted and not yet loaded. */
  queued = 0;
  isWorking = false;

  private readonly octree: Octree;
  private readonly light: NearLight;
  private isNight = false;
  private isInCave = false;
  private target: number;
  /** A later revision than the target, which waits for the pause to end. */
  private postponed: number | undefined;
  private pause: ReturnType<typeof setTimeout> | undefined;
  private detail: Detail;
  private eye: Vec3 = [0, 0, 0];
  private hasLooked = false;
  private forward: Vec3 = [0, 0, -1];
  private needsSelection = false;
  private missing: LandNode[] = [];

  constructor(
    private readonly world: World,
    private readonly commits: RecentCommits,
    bounds: Box,
    private revision: number,
    budget: Budget,
    private readonly isSlight?: BlockTest,
  ) {
    this.octree = new Octree(bounds);
    this.light = new NearLight(world, commits);
    this.target = revision;
    this.detail = new Detail(budget);
  }

  look(eye: Vec3, forward: Vec3): void {
    this.forward = forward;
    if (this.hasLooked && distance(eye, this.eye) < RESELECT_VOXELS) return;
    this.eye = eye;
    this.hasLooked = true;
    this.reselect();
  }

  setBudget(budget: Budget): void {
    this.detail = new Detail(budget);
    this.reselect();
  }

  setNight(isNight: boolean): void {
    if (isNight === this.isNight) return;
    this.isNight = isNight;
    this.reselect();
  }

  goTo(revision: number): void {
    this.target = revision;
    this.postponed = undefined;
    void this.work();
  }

  /** Goes to the world's newest revision: at once, or after the pause if all that is new lies far away. */
  follow(newest: number): void {
    const known = this.postponed ?? this.target;
    if (newest === known) return;
    this.postponed = newest;
    if (this.pause === undefined || !this.isAllFar(known, newest)) this.catchUp();
  }

  private catchUp(): void {
    clearTimeout(this.pause);
    this.pause = undefined;
    if (this.postponed === undefined) return;
    this.pause = setTimeout(() => this.catchUp(), FAR_PAUSE_MS);
    this.goTo(this.postponed);
  }

  private isAllFar(from: number, to: number): boolean {
    const isStale = this.commits.staleBetween(from, to);
    if (!isStale) return false;
    // By place as well as by loaded node, since open sky is loaded only coarsely, however near it is.
    const around = [...nodesIn(boxAround(voxelAt(this.eye), NEAR_VOXELS), FINE_LOD + 1)];
    if (around.some((pos) => isStale({ pos, key: nodeKey(pos) }))) return false;
    return !this.octree.loadedNodes().some((node) => node.pos[0] <= FINE_LOD && isStale(node));
  }

  private reselect(): void {
    this.needsSelection = true;
    void this.work();
  }

  private async work(): Promise<void> {
    if (this.isWorking || !this.hasLooked) return;
    this.isWorking = true;
    while (this.target !== this.revision || this.needsSelection || this.missing.length > 0) {
      const { target } = this;
      try {
        if (this.target !== this.revision) await this.moveTo(this.target);
        if (this.needsSelection) await this.publish();
        if (this.missing.length > 0) await this.loadRound();
      } catch (error) {
        this.failed.emit(error);
        // A world that keeps few revisions may have pruned this one, and then the next is worth trying at once.
        this.catchUp();
        if (this.target === target) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
    this.isWorking = false;
  }

  private select(): Selection {
    const caveDistance = this.isInCave ? CAVE_VOXELS.inside : CAVE_VOXELS.outside;
    const selection = this.octree.select({
      eye: this.eye,
      forward: this.forward,
      detail: this.detail.value,
      caveDistance,
    });
    this.missing = selection.missing;
    this.queued = selection.missing.length;
    return selection;
  }

  private async publish(): Promise<void> {
    const selection = this.select();
    const { drawn, loaded, missing } = selection;
    // Light must have faded out before level 0 ends.
    const reach = Math.min(
      this.isNight || this.isInCave ? LIGHT_VOXELS.dark : LIGHT_VOXELS.day,
      this.detail.value * nodeSize(1),
    );
    this.needsSelection = this.detail.adjust(selection, this.eye);
    const lighting = await this.light.lightUp(drawn, this.eye, reach, this.revision).catch((error) => {
      this.needsSelection = true;
      throw error;
    });
    const isInCave = lighting.gloom > (this.isInCave ? 0 : 0.5);
    this.needsSelection ||= isInCave !== this.isInCave;
    this.isInCave = isInCave;
    const isComplete = missing.length === 0 && !this.needsSelection;
    this.published.emit({
      revision: this.revision,
      drawn,
      loaded,
      lighting,
      near: nearBox(this.eye, loaded),
      isNearLoaded: !this.isNearMissing(),
      isComplete,
    });
  }

  private isNearMissing(): boolean {
    return this.missing.length > 0 && this.missing[0].priority === 0;
  }

  private async loadRound(): Promise<void> {
    // Each level around the eye waits for the one above, so those rounds are kept short.
    const nodes = this.missing.slice(0, this.isNearMissing() ? BATCH_NODES : BATCH_NODES * ROUND_BATCHES);
    await this.load(nodes, this.revision);
  }

  private async moveTo(revision: number): Promise<void> {
    const loaded = this.octree.loadedNodes();
    const isStale = loaded.length > 0 ? await this.staleBetween(this.revision, revision) : () => false;
    await this.load(loaded.filter(isStale), revision, this.light.outdatedAt(revision));
    this.revision = revision;
    // An edit in the open sky brings nodes that nobody needed before. They belong to the same snapshot.
    for (let depth = 0; depth < COARSEST_LOD; depth++) {
      const fresh = this.select().missing.filter(isStale);
      if (fresh.length === 0) break;
      await this.load(fresh, revision);
    }
  }

  private async staleBetween(from: number, to: number): Promise<IsStale> {
    const known = this.commits.staleBetween(from, to);
    if (known) return known;
    try {
      return isAmong((await this.world.changes({ from, to, runs: false, lods: ALL_LODS })).stale ?? []);
    } catch (error) {
      // ETags find what has changed as well, at the price of asking for every node.
      if (error instanceof VoxeldError && (error.code === "too_large" || error.code === "pruned")) return () => true;
      throw error;
    }
  }

  /** Changes all of the nodes or, if it fails, none. `light` goes with the first request, if there is one. */
  private async load(nodes: LandNode[], revision: number, light: Wanted[] = []): Promise<void> {
    const arrived = new Map<LandNode, NodeContent>();
    const waiting = nodes.map(
      (node): Wanted => ({
        kind: "mesh",
        node: node.pos,
        etag: node.content?.etag,
        take: (entry) => entry && arrived.set(node, this.contentOf(entry)),
      }),
    );
    const fetchBatches = async () => {
      while (waiting.length > 0)
        await fetchWanted(this.world, [...waiting.splice(0, BATCH_NODES), ...light.splice(0)], revision);
    };
    await Promise.all(Array.from({ length: ROUND_BATCHES }, fetchBatches));
    for (const [node, content] of arrived) node.content = content;
    this.needsSelection = true;
  }

  private contentOf({ blob, etag }: BatchEntry): NodeContent {
    const mesh = decodeMesh(blob);
    const { children, seen, solid } = mesh;
    return { quads: NodeQuads.fromMesh(mesh, this.isSlight), etag, children, seen, solid };
  }
}
