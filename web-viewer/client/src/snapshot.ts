// Loading a box at one revision, through compressed chunks.
import { nodeBox, nodesIn } from "./coords.js";
import { Region } from "./region.js";
import type { BlockType, Box, NodePosition } from "./types.js";
import type { Seen, World } from "./world.js";

/** Decoded, a batch of this many chunks takes 16 MiB. */
const CHUNKS_PER_BATCH = 256;

/** Gives the handle on a world. */
export type Worlds = (nameOrId: string) => World;

export interface Snapshot extends Seen {
  readonly region: Region;
  readonly blocks: readonly BlockType[];
}

export async function loadRegion(world: World, box: Box, rev: number, signal: AbortSignal): Promise<Region> {
  const region = new Region(box);
  const nodes: NodePosition[] = [...nodesIn(region)];
  for (let start = 0; start < nodes.length; start += CHUNKS_PER_BATCH) {
    const { entries } = await world.chunks(nodes.slice(start, start + CHUNKS_PER_BATCH), { rev, signal });
    for (const { node, cells } of entries) region.paste(new Region(nodeBox(node), cells));
  }
  return region;
}

/** `world` must be a handle by id, so that every request is about the same world. */
export async function loadSnapshot(world: World, box: Box, revision: number, signal: AbortSignal): Promise<Snapshot> {
  const [region, blocks] = await Promise.all([loadRegion(world, box, revision, signal), world.blocks({ signal })]);
  signal.throwIfAborted();
  return { worldId: world.nameOrId, revision, region, blocks };
}
