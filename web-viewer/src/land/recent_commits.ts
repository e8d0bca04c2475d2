// What the latest commits have reached, as the socket told it. That saves asking the server.
//
// The socket tells of each commit near the eye. Of the others it only says, now and then, where they were.

import { type DiffCommit, type FarChanges, nodeBox, type Subscribed, touchesLight } from "@voxeld/client";
import { AXES, type Box, EVERY_VOXEL, type NodePos, nodeKey, type Vec3 } from "../space.ts";

const REMEMBERED_SPANS = 512;

export type IsStale = (node: { pos: NodePos; key: string }) => boolean;

/** Some revisions in a row. Only the last may have changed anything in `near`, and then it is `commit`. */
interface Span {
  after: number;
  until: number;
  near: Box;
  commit: DiffCommit | undefined;
  /** Undefined if the server did not say what changed far away. */
  isStale: IsStale | undefined;
}

export class RecentCommits {
  private readonly spans: Span[] = [];
  private told = 0;
  private near = EVERY_VOXEL;

  begin({ revision, box }: Subscribed): void {
    while (this.spans.length > 0 && this.spans[this.spans.length - 1].until > revision) this.spans.pop();
    this.told = revision;
    this.near = box ?? EVERY_VOXEL;
  }

  note(revision: number, far: FarChanges | undefined, commit?: DiffCommit): void {
    const isListed = isAmong(commit && "stale" in commit ? commit.stale : []);
    const boxes = far && commit && "truncated" in commit ? [...far, [...commit.min, ...commit.max]] : far;
    const isStale: IsStale | undefined = boxes ? (node) => isListed(node) || isReached(node.pos, boxes) : undefined;
    this.spans.push({ after: this.told, until: revision, near: this.near, commit, isStale });
    this.told = revision;
    if (this.spans.length > REMEMBERED_SPANS) this.spans.shift();
  }

  /** Whether a chunk's light is known to be the same at both revisions. */
  keepLight(chunk: Vec3, from: number, to: number): boolean {
    return this.commitsIn(nodeBox([0, ...chunk]), from, to)?.every((commit) => !touchesLight(commit, chunk)) ?? false;
  }

  /** Among them are all that changed the box between two revisions, in rising order. Undefined if that is not known. */
  commitsIn(box: Box, from: number, to: number): DiffCommit[] | undefined {
    const spans = this.spansBetween(from, to);
    if (!spans?.every(({ near }) => encloses(near, box))) return undefined;
    return spans.flatMap(({ commit }) => (commit && commit.revision <= Math.max(from, to) ? [commit] : []));
  }

  /** In either direction. It may hold for more nodes than changed. Undefined unless all between the two is known. */
  staleBetween(from: number, to: number): IsStale | undefined {
    const known = this.spansBetween(from, to)?.map(({ isStale }) => isStale);
    if (!known || known.includes(undefined)) return undefined;
    return (node) => known.some((isStale) => isStale?.(node));
  }

  private spansBetween(from: number, to: number): Span[] | undefined {
    const [first, found] = [Math.min(from, to), [] as Span[]];
    let reached = Math.max(from, to);
    for (let index = this.spans.length - 1; index >= 0 && reached > first; index--) {
      const span = this.spans[index];
      if (span.after >= reached) continue;
      if (span.until < reached) return undefined;
      found.push(span);
      reached = span.after;
    }
    return reached > first ? undefined : found.reverse();
  }
}

const encloses = (outer: Box, inner: Box) =>
  AXES.every((axis) => outer.min[axis] <= inner.min[axis] && inner.max[axis] <= outer.max[axis]);

/** A mesh depends on the cells around it, and a coarse one on one more above and below. */
function isReached(node: NodePos, boxes: readonly (readonly number[])[]): boolean {
  const [{ min, max }, cell] = [nodeBox(node), 1 << node[0]];
  const reach = [cell, node[0] > 0 ? 2 * cell : cell, cell];
  return boxes.some((box) =>
    AXES.every((axis) => box[axis] <= max[axis] + reach[axis] && box[3 + axis] >= min[axis] - reach[axis]),
  );
}

export function isAmong(nodes: readonly (readonly number[])[]): IsStale {
  const keys = new Set(nodes.map(nodeKey));
  return (node) => keys.has(node.key);
}
