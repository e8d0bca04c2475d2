// The data on the voxels of a box, at the revision on screen. Live commits are applied, and any other step is read.

import { BoxData, boxOverlap, type DataItem, type World } from "@voxeld/client";
import type { RecentCommits } from "../land/recent_commits.ts";
import { Signal } from "../signal.ts";
import { type Box, isSameBox } from "../space.ts";

/** Of 4 MiB or 10,000 voxels each. What lies beyond them is not shown. */
const PAGES_MAX = 4;
const RETRY_MS = 1000;

export class NearData {
  readonly changed = new Signal();
  /** Until what is wanted has arrived, the last that was read stands in. */
  held: BoxData | undefined;
  isLoading = false;
  private revision = 0;

  constructor(
    private readonly world: World,
    private readonly commits: RecentCommits,
  ) {}

  /** Call every frame. */
  want(box: Box, revision: number): void {
    if (this.isLoading) return;
    const { held } = this;
    if (held) this.catchUp(held, revision);
    if (!held || this.revision !== revision || !isSameBox(held.box, box)) void this.load(box, revision);
  }

  private catchUp(held: BoxData, revision: number): void {
    const commits = this.revision < revision ? this.commits.commitsIn(held.box, this.revision, revision) : undefined;
    if (!commits || commits.some((commit) => "truncated" in commit && boxOverlap(commit, held.box))) return;
    this.revision = revision;
    for (const commit of commits) {
      if (!("chunks" in commit && commit.data)) continue;
      held.apply(commit.data, commit.revision);
      this.changed.emit();
    }
  }

  private async load(box: Box, rev: number): Promise<void> {
    this.isLoading = true;
    try {
      const items: DataItem[] = [];
      for (let pages = 0, after: string | null | undefined; pages < PAGES_MAX && after !== null; pages++) {
        const page = await this.world.data({ ...box, rev, after, limit: 10_000 });
        items.push(...page.items);
        after = page.next;
      }
      this.held = new BoxData(box, items);
      this.revision = rev;
      this.changed.emit();
    } catch {
      // The stream of meshes meets the same trouble, and reports it.
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.isLoading = false;
  }
}
