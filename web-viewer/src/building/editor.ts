// The user's own edits: shown at once, sent in order, taken back if refused, and undone or redone on request.

import { boxContains, type Receipt } from "@voxeld/client";
import type { Snapshot } from "../land/stream.ts";
import { Queue } from "../queue.ts";
import { Signal } from "../signal.ts";
import type { Box, Vec3 } from "../space.ts";
import { tabStorage } from "../tab_storage.ts";
import type { Visit } from "../visit.ts";
import { AIR, type Stroke } from "./brush.ts";
import { voxelsAround, withStroke } from "./preview.ts";
import { type Outcome, takeBack } from "./take_back.ts";
import { type Direction, UndoStack } from "./undo_stack.ts";

interface Pending {
  stroke: Stroke;
  /** The revision that holds it, once the receipt has come. */
  revision?: number;
}

export class Editor {
  /** The server's land with the pending strokes in it. */
  readonly previewed = new Signal<Snapshot>();
  readonly undoStack: UndoStack;
  /** The writes that the server has not answered yet. */
  readonly unsaved = new Queue();

  private pending: Pending[] = [];
  private snapshot: Snapshot | undefined;

  constructor(private readonly visit: Visit) {
    this.undoStack = new UndoStack(tabStorage(`undo.${visit.info.id}.${visit.actor}`));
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

  get unsavedStrokes(): Stroke[] {
    return this.pending.filter(({ revision }) => revision === undefined).map(({ stroke }) => stroke);
  }

  requirePresent(): void {
    if (this.visit.pinned !== undefined)
      throw new Error("The past cannot be changed. Return to live, or fork from here.");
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
  commit<Reply extends Pick<Receipt, "revision" | "changed">>(write: () => Promise<Reply>): Promise<Reply> {
    return this.unsaved.add(async () => {
      const receipt = await write();
      if (receipt.changed > 0) this.undoStack.record(receipt.revision);
      return receipt;
    });
  }

  /** Resolves to undefined if there is nothing to undo or redo. */
  async step(direction: Direction): Promise<Outcome | undefined> {
    const { world, actor } = this.visit;
    this.requirePresent();
    return this.unsaved.add(() =>
      this.undoStack.step(direction, (revision) =>
        takeBack(world, revision, { actor, label: `${direction} ${revision}` }),
      ),
    );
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
