// Loading a box at one revision, through compressed chunks.
import { nodeBox, nodesIn, orderedBox } from "./coords.js";
import { BoxData } from "./data.js";
import { VoxeldError } from "./errors.js";
import { Region } from "./region.js";
import type { BlockType, Box, DataItem, NodePosition } from "./types.js";
import type { Seen, World } from "./world.js";

/** Decoded, a batch of this many chunks takes 16 MiB. */
const CHUNKS_PER_BATCH = 256;
const DATA_PER_PAGE = 10_000;

/** Gives the handle on a world. */
export type Worlds = (nameOrId: string) => World;

export interface Contents {
  readonly region: Region;
  readonly data: BoxData;
}

export interface Snapshot extends Seen, Contents {
  readonly blocks: readonly BlockType[];
}

async function loadRegion(world: World, box: Box, rev: number, signal: AbortSignal): Promise<Region> {
  const region = new Region(box);
  const nodes: NodePosition[] = [...nodesIn(region)];
  for (let start = 0; start < nodes.length; start += CHUNKS_PER_BATCH) {
    const { entries } = await world.chunks(nodes.slice(start, start + CHUNKS_PER_BATCH), { rev, signal });
    for (const { node, cells } of entries) region.paste(new Region(nodeBox(node), cells));
  }
  return region;
}

async function loadData(world: World, box: Box, rev: number, signal: AbortSignal): Promise<BoxData> {
  const { min, max } = orderedBox(box);
  const items: DataItem[] = [];
  try {
    for await (const item of world.allData({ min, max, rev, limit: DATA_PER_PAGE, signal })) items.push(item);
  } catch (error) {
    // Version 1.0.0 of the daemon has no such route, and no data.
    if (!(error instanceof VoxeldError && error.code === "not_found")) throw error;
  }
  return new BoxData({ min, max }, items);
}

export async function loadContents(world: World, box: Box, rev: number, signal: AbortSignal): Promise<Contents> {
  const [region, data] = await Promise.all([loadRegion(world, box, rev, signal), loadData(world, box, rev, signal)]);
  return { region, data };
}

/** `world` must be a handle by id, so that every request is about the same world. */
export async function loadSnapshot(world: World, box: Box, revision: number, signal: AbortSignal): Promise<Snapshot> {
  const [contents, blocks] = await Promise.all([loadContents(world, box, revision, signal), world.blocks({ signal })]);
  signal.throwIfAborted();
  return { worldId: world.nameOrId, revision, ...contents, blocks };
}
