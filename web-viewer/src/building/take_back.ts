// Takes one commit back, and leaves every voxel that another actor has changed since.
//
// The server's revert goes by value, so it would take another's block that happens to equal the one it replaced. The
// log shows whether there is such a voxel. Only then is the way back written out as an edit, which spares it.

import {
  type Box,
  CHUNK_CELLS,
  CHUNK_SIDE,
  type Changes,
  cellIndex,
  chunkOf,
  type Op,
  type RevertReceipt,
  voxelOf,
  type World,
} from "@voxeld/client";
import { type Vec3, vec3 } from "../space.ts";

export type Amount = Pick<RevertReceipt, "changed" | "data_changed">;
export type Outcome = Amount & Pick<RevertReceipt, "revision" | "skipped">;

export const hasChanged = ({ changed, data_changed = 0 }: Amount) => changed + data_changed > 0;

export async function takeBack(
  world: World,
  revision: number,
  note: { actor: string; label: string },
): Promise<Outcome> {
  const span = { after: revision - 1, until: revision };
  const { commits, revision: newest } = await world.commits(span);
  const [{ actor, min, max, data_min, data_max }] = commits;
  const corners = [min, max, data_min, data_max].flatMap((corner) => (corner ? [corner] : []));
  // With the actor named, a token that may revert only its own commits is refused. Without, it would just do nothing.
  const revert = () => world.revert({ select: { ...span, actor: actor ?? undefined }, ...note });
  if (corners.length === 0 || newest === revision) return revert();

  const extreme = (pick: typeof Math.min) => vec3((axis) => pick(...corners.map((corner) => corner[axis])));
  const box = { min: extreme(Math.min), max: extreme(Math.max) };
  const spared = await changedByOthers(world, box, revision, newest, actor);
  if (spared.isEmpty) return revert();

  const [wayBack, since] = await Promise.all([
    world.changes({ from: revision, to: revision - 1 }),
    world.changes({ from: revision, to: newest, ...box }),
  ]);
  spared.add(since);
  const { ops, skipped } = opsFor(wayBack, spared);
  if (skipped === opsFor(wayBack, new VoxelSet().add(since)).skipped) return revert();
  return { ...(await world.edit({ ops, expect_unchanged: { ...box, since: newest }, ...note })), skipped };
}

async function changedByOthers(world: World, box: Box, after: number, until: number, actor: string | null) {
  const voxels = new VoxelSet();
  for await (const commit of world.allCommits({ after, until, ...box })) {
    if (commit.actor === actor) continue;
    voxels.add(await world.changes({ from: commit.revision - 1, to: commit.revision, ...box }));
  }
  return voxels;
}

/** A box for each row of voxels along z, and then the data. */
function opsFor({ chunks, data: values = [] }: Changes, spared: VoxelSet): { ops: Op[]; skipped: number } {
  const ops: Op[] = [];
  let skipped = 0;
  for (const { chunk, runs = [] } of chunks) {
    const isSpared = spared.cellsOf(chunk);
    for (const [start, length, block] of runs) {
      for (let first = start, cell = start; cell < start + length; cell++) {
        const next = cell + 1;
        if (isSpared?.[cell]) skipped++;
        else if (next < start + length && next % CHUNK_SIDE !== 0 && !isSpared?.[next]) continue;
        else ops.push({ op: "box", min: voxelOf(chunk, first), max: voxelOf(chunk, cell), block });
        first = next;
      }
    }
  }
  const withBlocks = new VoxelSet().add({ chunks });
  for (const { pos, data } of values) {
    if (!spared.has(pos)) ops.push({ op: "data", pos, data });
    else if (!withBlocks.has(pos)) skipped++;
  }
  return { ops, skipped };
}

class VoxelSet {
  private readonly byChunk = new Map<string, Uint8Array>();

  get isEmpty(): boolean {
    return this.byChunk.size === 0;
  }

  add({ chunks, data = [] }: Pick<Changes, "chunks" | "data">): this {
    const single = data.map(({ pos }) => ({ chunk: chunkOf(pos), runs: [[cellIndex(pos), 1]] }));
    for (const { chunk, runs = [] } of [...chunks, ...single]) {
      const cells = this.cellsOf(chunk) ?? new Uint8Array(CHUNK_CELLS);
      for (const [start, length] of runs) cells.fill(1, start, start + length);
      this.byChunk.set(chunk.join(), cells);
    }
    return this;
  }

  has(voxel: Vec3): boolean {
    return this.cellsOf(chunkOf(voxel))?.[cellIndex(voxel)] === 1;
  }

  cellsOf(chunk: readonly number[]): Uint8Array | undefined {
    return this.byChunk.get(chunk.join());
  }
}
