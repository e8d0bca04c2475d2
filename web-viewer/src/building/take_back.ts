// Takes one commit back, and leaves every voxel that another actor has changed since.
//
// The server's revert goes by value, so it would take another's block that happens to equal the one it replaced. The
// log shows whether there is such a voxel. Only then is the way back written out as an edit, which spares it.

import {
  type Box,
  CHUNK_CELLS,
  CHUNK_SIDE,
  type ChunkChange,
  type Op,
  type RevertReceipt,
  voxelOf,
  type World,
} from "@voxeld/client";

export type Outcome = Pick<RevertReceipt, "revision" | "changed" | "skipped">;

export async function takeBack(
  world: World,
  revision: number,
  note: { actor: string; label: string },
): Promise<Outcome> {
  const span = { after: revision - 1, until: revision };
  const { commits, revision: newest } = await world.commits(span);
  const [{ actor, min, max }] = commits;
  // With the actor named, a token that may revert only its own commits is refused. Without, it would just do nothing.
  const revert = () => world.revert({ select: { ...span, actor: actor ?? undefined }, ...note });
  if (!min || !max || newest === revision) return revert();

  const box = { min, max };
  const spared = await changedByOthers(world, box, revision, newest, actor);
  if (spared.isEmpty) return revert();

  const [wayBack, since] = await Promise.all([
    world.changes({ from: revision, to: revision - 1 }),
    world.changes({ from: revision, to: newest, ...box }),
  ]);
  spared.add(since.chunks);
  const { ops, skipped } = opsFor(wayBack.chunks, spared);
  if (skipped === opsFor(wayBack.chunks, new VoxelSet().add(since.chunks)).skipped) return revert();
  return { ...(await world.edit({ ops, expect_unchanged: { ...box, since: newest }, ...note })), skipped };
}

async function changedByOthers(world: World, box: Box, after: number, until: number, actor: string | null) {
  const voxels = new VoxelSet();
  for await (const commit of world.allCommits({ after, until, ...box })) {
    if (commit.actor === actor) continue;
    voxels.add((await world.changes({ from: commit.revision - 1, to: commit.revision, ...box })).chunks);
  }
  return voxels;
}

/** A box for each row of voxels along z. */
function opsFor(changes: readonly ChunkChange[], spared: VoxelSet): { ops: Op[]; skipped: number } {
  const ops: Op[] = [];
  let skipped = 0;
  for (const { chunk, runs = [] } of changes) {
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
  return { ops, skipped };
}

class VoxelSet {
  private readonly byChunk = new Map<string, Uint8Array>();

  get isEmpty(): boolean {
    return this.byChunk.size === 0;
  }

  add(changes: readonly ChunkChange[]): this {
    for (const { chunk, runs = [] } of changes) {
      const cells = this.cellsOf(chunk) ?? new Uint8Array(CHUNK_CELLS);
      for (const [start, length] of runs) cells.fill(1, start, start + length);
      this.byChunk.set(chunk.join(), cells);
    }
    return this;
  }

  cellsOf(chunk: readonly number[]): Uint8Array | undefined {
    return this.byChunk.get(chunk.join());
  }
}
