// The user's own edits: shown at once, sent in order, taken back if refused, and undone on request.

import type { Receipt } from "@voxeld/client";
import { boxContains } from "@voxeld/client";
import type { Snapshot } from "../land/stream.ts";
import { Signal } from "../signal.ts";
import type { Box, Vec3 } from "../space.ts";
import type { Visit } from "../visit.ts";
import { AIR, type Stroke } from "./brush.ts";
import { voxelsAround, withStroke } from "./preview.ts";

interface Pending {
  stroke: Stroke;
  /** The revision that holds it, once the receipt has come. */
  revision?: number;
}

export class Editor {
  /** The server's land with the pending strokes in it. */
  readonly previewed = new Signal<Snapshot>();
  readonly undoableChanged = new Signal();
  /** The revisions that this page made and has not undone, oldest first. */
  readonly undoable: number[] = [];

  private pending: Pending[] = [];
  private snapshot: Snapshot | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly visit: Visit) {
    visit.land.published.listen((snapshot) => {
      this.snapshot = snapshot;
      this.preview();
    });
    visit.voxels.changed.listen(() => this.pending.length > 0 && this.preview());
  }

  /** What the previews need loaded. Empty when no stroke is pending. */
  get voxelsNeeded(): Box[] {
    return this.pending.map(({ stroke }) => voxelsAround(stroke));
  }

  /** Rejects with the server's reason if the stroke is refused. */
  async apply(stroke: Stroke): Promise<void> {
    const { world, actor, blocks } = this.visit;
    const entry: Pending = { stroke };
    const shape = stroke.op.op === "set" ? "" : ` (${stroke.op.op})`;
    const label = (stroke.block === AIR ? "break" : `place ${blocks.types[stroke.block].name.slice(0, 48)}`) + shape;
    this.pending.push(entry);
    this.preview();
    try {
      entry.revision = (await this.commit(() => world.edit({ ops: [stroke.op], actor, label }))).revision;
    } catch (error) {
      this.pending = this.pending.filter((other) => other !== entry);
      throw error;
    } finally {
      this.preview();
    }
  }

  /** Makes a write after those before it, and remembers it for undo. */
  commit<Reply extends Receipt>(write: () => Promise<Reply>): Promise<Reply> {
    return this.inTurn(async () => {
      const receipt = await write();
      if (receipt.changed > 0) this.undoable.push(receipt.revision);
      this.undoableChanged.emit();
      return receipt;
    });
  }

  /** Reverts this page's last commit. Resolves to how many voxels were left because others have changed them since. */
  undo(): Promise<number> {
    return this.inTurn(async () => {
      const { world, actor } = this.visit;
      const revision = this.undoable.at(-1);
      if (revision === undefined) return 0;
      const select = { after: revision - 1, until: revision };
      const { skipped } = await world.revert({ select, actor, label: `undo ${revision}` });
      this.undoable.pop();
      this.undoableChanged.emit();
      return skipped;
    });
  }

  private inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(task);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private preview(): void {
    const { snapshot, visit } = this;
    if (!snapshot) return;
    const isAwaited = ({ revision }: Pending) =>
      revision === undefined || (revision > snapshot.revision && visit.pinned === undefined);
    this.pending = this.pending.filter(isAwaited);
    const strokes = this.pending.map(({ stroke }) => stroke).filter((stroke) => visit.voxels.has(voxelsAround(stroke)));
    const typeAt = (voxel: Vec3) => {
      const stroke = strokes.findLast((each) => boxContains(each.voxels, voxel) && each.covers(voxel));
      const block = stroke && boxContains(visit.bounds, voxel) ? stroke.block : visit.voxels.blockAt(voxel);
      return visit.blocks.types[block ?? AIR];
    };
    this.previewed.emit({
      ...snapshot,
      drawn: strokes.reduce((drawn, stroke) => withStroke(drawn, stroke, typeAt), snapshot.drawn),
    });
  }
}
