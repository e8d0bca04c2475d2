// The revisions that can be undone and redone. To redo is to take back the commit that undid.

import { VoxeldError } from "@voxeld/client";
import { Signal } from "../signal.ts";
import type { StoredText } from "../tab_storage.ts";
import { hasChanged, type Outcome } from "./take_back.ts";

export const DIRECTIONS = ["undo", "redo"] as const;
export type Direction = (typeof DIRECTIONS)[number];

const STEPS_KEPT = 1000;

export class UndoStack {
  readonly changed = new Signal();
  /** The next to be taken back is last. */
  private readonly revisions: Record<Direction, number[]>;

  constructor(private readonly stored: StoredText) {
    this.revisions = JSON.parse(stored.read() ?? '{"undo":[],"redo":[]}');
  }

  can(direction: Direction): boolean {
    return this.revisions[direction].length > 0;
  }

  record(revision: number): void {
    this.revisions.undo = [...this.revisions.undo, revision].slice(-STEPS_KEPT);
    this.revisions.redo = [];
    this.save();
  }

  /** One at a time. A step that fails stays to be tried again, unless it never can succeed. */
  async step(direction: Direction, takeBack: (revision: number) => Promise<Outcome>): Promise<Outcome | undefined> {
    const from = this.revisions[direction];
    if (from.length === 0) return undefined;
    try {
      const outcome = await takeBack(from[from.length - 1]);
      from.pop();
      if (hasChanged(outcome)) this.revisions[direction === "undo" ? "redo" : "undo"].push(outcome.revision);
      return outcome;
    } catch (error) {
      if (error instanceof VoxeldError && (error.code === "pruned" || error.code === "too_large")) from.pop();
      throw error;
    } finally {
      this.save();
    }
  }

  private save(): void {
    this.stored.write(JSON.stringify(this.revisions));
    this.changed.emit();
  }
}
