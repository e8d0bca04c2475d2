// Which nodes the latest commits have reached, as the socket told it. That saves asking the server.

import { boxOverlap, type DiffCommit, nodeBox, touchesLight } from "@voxeld/client";
import { grown, type NodePos, nodeKey, type Vec3 } from "../space.ts";

const REMEMBERED_COMMITS = 512;

export type IsStale = (node: { pos: NodePos; key: string }) => boolean;

export class RecentCommits {
  private readonly staleByRevision = new Map<number, IsStale>();
  private readonly lightByRevision = new Map<number, Pick<DiffCommit, "light">>();

  note(commit: DiffCommit): void {
    const isStale: IsStale =
      "stale" in commit
        ? isAmong(commit.stale)
        : ({ pos }) => boxOverlap(nodeBox(pos), grown(commit, 1 << pos[0])) !== undefined;
    this.staleByRevision.set(commit.revision, isStale);
    if (commit.light) this.lightByRevision.set(commit.revision, { light: commit.light });
    for (const revision of this.staleByRevision.keys()) {
      if (this.staleByRevision.size <= REMEMBERED_COMMITS) break;
      this.staleByRevision.delete(revision);
      this.lightByRevision.delete(revision);
    }
  }

  /** Whether a chunk's light is known to be the same at both revisions. */
  keepLight(chunk: Vec3, from: number, to: number): boolean {
    for (let revision = Math.min(from, to) + 1; revision <= Math.max(from, to); revision++) {
      const notice = this.lightByRevision.get(revision);
      if (!notice || touchesLight(notice, chunk)) return false;
    }
    return true;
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
