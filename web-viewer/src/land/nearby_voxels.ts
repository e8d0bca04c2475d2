// The voxels around the camera and the pointer, for walking, swimming and previews of edits.

import { cellIndex, chunkOf, nodesIn, type World } from "@voxeld/client";
import { Signal } from "../signal.ts";
import { type Box, type NodePos, nodeKey, type Vec3 } from "../space.ts";
import type { RecentCommits } from "./recent_commits.ts";

const CHUNKS_KEPT = 96;
const RETRY_MS = 1000;

interface Chunk {
  node: NodePos;
  revision?: number;
  etag?: string;
  cells?: Uint16Array;
}

export class NearbyVoxels {
  readonly changed = new Signal();
  /** The least recently wanted first. */
  private readonly chunks = new Map<string, Chunk>();
  private isFetching = false;

  constructor(
    private readonly world: World,
    private readonly commits: RecentCommits,
  ) {}

  /**
   * Call every frame, with all that is needed. Until a wanted chunk arrives at `revision`, the last one seen stands in.
   * Any other is dropped once it is outdated, so that nobody who comes back meets walls that have gone.
   */
  want(boxes: Box[], revision: number): void {
    const wanted = new Set(boxes.flatMap((box) => [...nodesIn(box)].map((node) => this.touch(node))));
    for (const [key, chunk] of this.chunks) {
      if (chunk.revision !== revision && this.isUnchangedAt(chunk, revision)) chunk.revision = revision;
      if (!wanted.has(chunk) && (chunk.revision !== revision || this.chunks.size > CHUNKS_KEPT))
        this.chunks.delete(key);
    }
    const outdated = [...wanted].filter((chunk) => chunk.revision !== revision);
    if (outdated.length > 0 && !this.isFetching) void this.fetch(outdated, revision);
  }

  forget(): void {
    this.chunks.clear();
  }

  has(box: Box): boolean {
    return [...nodesIn(box)].every((node) => this.chunks.get(nodeKey(node))?.cells);
  }

  blockAt(voxel: Vec3): number | undefined {
    return this.chunks.get(nodeKey([0, ...chunkOf(voxel)]))?.cells?.[cellIndex(voxel)];
  }

  private isUnchangedAt({ node, revision: held }: Chunk, revision: number): boolean {
    const isStale = held === undefined ? undefined : this.commits.staleBetween(held, revision);
    return isStale !== undefined && !isStale({ pos: node, key: nodeKey(node) });
  }

  private touch(node: NodePos): Chunk {
    const key = nodeKey(node);
    const chunk = this.chunks.get(key) ?? { node };
    this.chunks.delete(key);
    this.chunks.set(key, chunk);
    return chunk;
  }

  private async fetch(chunks: Chunk[], revision: number): Promise<void> {
    this.isFetching = true;
    try {
      const etags = chunks.map((chunk) => chunk.etag ?? null);
      const { entries } = await this.world.chunks(
        chunks.map((chunk) => chunk.node),
        { rev: revision, etags },
      );
      for (const chunk of chunks) chunk.revision = revision;
      for (const { index, etag, cells } of entries) Object.assign(chunks[index], { etag, cells });
      if (entries.length > 0) this.changed.emit();
    } catch {
      // The stream of meshes meets the same trouble, and reports it.
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.isFetching = false;
  }
}
