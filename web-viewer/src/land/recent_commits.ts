// Which nodes the latest commits have reached, as the socket told it. That saves asking the server.

import { boxOverlap, type DiffCommit, nodeBox } from "@voxeld/client";
import { grown, type NodePos, nodeKey } from "../space.ts";

const REMEMBERED_COMMITS = 512;

export type IsStale = (node: { pos: NodePos; key: string }) => boolean;

export class RecentCommits {
  private readonly staleByRevision = new Map<number, IsStale>();

  note(commit: DiffCommit): void {
    const isStale: IsStale =
      "stale" in commit
        ? isAmong(commit.stale)
        : ({ pos }) => boxOverlap(nodeBox(pos), grown(commit, 1 << pos[0])) !== undefined;
    this.staleByRevision.set(commit.revision, isStale);
    for (const revision of this.staleByRevision.keys()) {
      if (this.staleByRevision.size <= REMEMBERED_COMMITS) break;
      this.staleByRevision.delete(revision);
    }
  }

  /** In either direction. Undefined unless every commit between the two revisions is remembered. */
  staleBetween(from: number, to: number): IsStale | undefined {
    const known: IsStale[] = [];
    for (let revision = Math.min(from, to) + 1; revision <= Math.max(from, to); revision++) {
      const isStale = this.staleByRevision.get(revision);
      if (!isStale) return undefined;
      known.push(isStale);
    }
    return (node) => known.some((isStale) => isStale(node));
  }
}

export function isAmong(nodes: readonly (readonly number[])[]): IsStale {
  const keys = new Set(nodes.map(nodeKey));
  return (node) => keys.has(node.key);
}
