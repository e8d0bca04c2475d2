// The voxels around the camera and the pointer, for walking, swimming and previews of edits. Small commits are
// applied to them, and any other step is fetched.

import { boxOverlap, cellIndex, chunkOf, decodeChunk, nodeBox, nodesIn, type World } from "@voxeld/client";
import { Signal } from "../signal.ts";
import { type Box, type NodePos, nodeKey, type Vec3 } from "../space.ts";
import { fetchWanted, type Wanted } from "./fetching.ts";
import type { RecentCommits } from "./recent_commits.ts";

const CHUNKS_KEPT = 96;
const RETRY_MS = 1000;

interface Chunk {
  node: NodePos;
  revision?: number;
  etag?: string | undefined;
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
    let hasChanged = false;
    for (const [key, chunk] of this.chunks) {
      if (chunk.revision !== revision && this.isUnchangedAt(chunk, revision)) chunk.revision = revision;
      hasChanged = this.applyCommits(chunk, revision) || hasChanged;
      if (!wanted.has(chunk) && (chunk.revision !== revision || this.chunks.size > CHUNKS_KEPT))
        this.chunks.delete(key);
    }
    const outdated = [...wanted].filter((chunk) => chunk.revision !== revision);
    if (outdated.length > 0 && !this.isFetching) void this.fetch(outdated, revision);
    if (hasChanged) this.changed.emit();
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

  /** Only if all their runs are known, and no reply is on its way that might call the former cells right. */
  private applyCommits(chunk: Chunk, revision: number): boolean {
    const { node, cells, revision: held = revision } = chunk;
    if (!cells || held >= revision || this.isFetching) return false;
    const box = nodeBox(node);
    const commits = this.commits.commitsIn(box, held, revision);
    if (!commits || commits.some((commit) => "truncated" in commit && boxOverlap(commit, box))) return false;
    const changes = commits
      .flatMap((commit) => ("chunks" in commit ? commit.chunks : []))
      .filter((change) => change.chunk.every((count, axis) => count === node[1 + axis]));
    if (changes.some(({ runs }) => !runs)) return false;
    for (const [index, length, block] of changes.flatMap(({ runs }) => runs ?? [])) {
      cells.fill(block, index, index + length);
      chunk.etag = undefined;
    }
    chunk.revision = revision;
    return true;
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
      await fetchWanted(
        this.world,
        chunks.map((chunk) => wantedAt(chunk, revision)),
        revision,
      );
      this.changed.emit();
    } catch {
      // The stream of meshes meets the same trouble, and reports it.
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.isFetching = false;
  }
}

function wantedAt(chunk: Chunk, revision: number): Wanted {
  const take: Wanted["take"] = (entry) => {
    if (entry) Object.assign(chunk, { etag: entry.etag, cells: decodeChunk(entry.blob) });
    chunk.revision = revision;
  };
  return { kind: "chunk", node: chunk.node, etag: chunk.etag, take };
}
