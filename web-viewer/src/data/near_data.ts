// The data on the voxels of a box, at the revision on screen. Live commits are applied, and any other step is read.

import { BoxData, boxOverlap, type DataItem, type DiffCommit, type World } from "@voxeld/client";
import { Signal } from "../signal.ts";
import type { Box } from "../space.ts";

const COMMITS_WAITING_MAX = 256;
/** Of 4 MiB or 10,000 voxels each. What lies beyond them is not shown. */
const PAGES_MAX = 4;
const RETRY_MS = 1000;

const isSameBox = (a: Box, b: Box) => `${a.min} ${a.max}` === `${b.min} ${b.max}`;

export class NearData {
  readonly changed = new Signal();
  /** Until what is wanted has arrived, the last that was read stands in. */
  held: BoxData | undefined;
  isLoading = false;
  private revision = 0;
  private readonly waiting = new Map<number, DiffCommit>();

  constructor(private readonly world: World) {}

  /** From a subscription to the whole world. */
  note(commit: DiffCommit): void {
    if (this.waiting.size >= COMMITS_WAITING_MAX) this.waiting.clear();
    if (this.held || this.isLoading) this.waiting.set(commit.revision, commit);
  }

  /** Call every frame. */
  want(box: Box, revision: number): void {
    if (this.isLoading) return;
    const { held } = this;
    if (held) this.catchUp(held, revision);
    if (!held || this.revision !== revision || !isSameBox(held.box, box)) void this.load(box, revision);
  }

  private catchUp(held: BoxData, revision: number): void {
    while (this.revision < revision) {
      const commit = this.waiting.get(this.revision + 1);
      if (!commit || ("truncated" in commit && boxOverlap(commit, held.box))) return;
      this.waiting.delete(++this.revision);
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
