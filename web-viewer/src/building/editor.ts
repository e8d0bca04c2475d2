// The user's own edits: shown at once, sent in order, taken back if refused, and undone or redone on request.

import { boxContains, type Edit, type StateAt } from "@voxeld/client";
import type { Snapshot } from "../land/stream.ts";
import { Queue } from "../queue.ts";
import { Signal } from "../signal.ts";
import type { Box, Vec3 } from "../space.ts";
import { tabStorage } from "../tab_storage.ts";
import type { Visit } from "../visit.ts";
import type { Stroke } from "./brush.ts";
import { lightingWithStroke, voxelsAround, withStroke } from "./preview.ts";
import { hasChanged, type Outcome, takeBack } from "./take_back.ts";
import { type Direction, UndoStack } from "./undo_stack.ts";

interface Pending {
  strokes: Stroke[];
  /** The revision that holds it, once the receipt has come. */
  revision?: number;
}

const strokeOver = (strokes: Stroke[], voxel: Vec3) =>
  strokes.findLast((each) => boxContains(each.voxels, voxel) && each.covers(voxel));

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
    return this.pendingStrokes.map(voxelsAround);
  }

  get unsavedStrokes(): Stroke[] {
    return this.pending.filter(({ revision }) => revision === undefined).flatMap(({ strokes }) => strokes);
  }

  /** The voxels in hand, with the pending strokes in them. */
  readonly stateAt: StateAt = (voxel) => strokeOver(this.pendingStrokes, voxel)?.state ?? this.visit.typeAt(voxel);

  private get pendingStrokes(): Stroke[] {
    return this.pending.flatMap(({ strokes }) => strokes);
  }

  requirePresent(): void {
    if (this.visit.pinned !== undefined)
      throw new Error("The past cannot be changed. Return to live, or fork from here.");
  }

  /** Shows `strokes` until the edit is made. Rejects with the server's reason if it is refused. */
  async apply(label: string, strokes: Stroke[], prepare: () => Edit | Promise<Edit>): Promise<void> {
    const { world, actor } = this.visit;
    const entry: Pending = { strokes };
    this.pending.push(entry);
    this.preview();
    try {
      entry.revision = (await this.commit(async () => world.edit({ ...(await prepare()), actor, label }))).revision;
    } catch (error) {
      this.pending = this.pending.filter((other) => other !== entry);
      throw error;
    } finally {
      this.preview();
    }
  }

  /** Makes a write after those before it, and remembers it for undo. */
  commit<Reply extends Omit<Outcome, "skipped">>(write: () => Promise<Reply>): Promise<Reply> {
    return this.unsaved.add(async () => {
      const receipt = await write();
      if (hasChanged(receipt)) this.undoStack.record(receipt.revision);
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
    // A state that the world lacks has no boxes yet, and shows when the server has added it.
    const strokes = this.pendingStrokes.filter(
      (stroke) => visit.blocks.typeOf(stroke.state) && visit.voxels.has(voxelsAround(stroke)),
    );
    const typeAt = (voxel: Vec3) => {
      const stroke = boxContains(visit.bounds, voxel) ? strokeOver(strokes, voxel) : undefined;
      return (stroke ? visit.blocks.typeOf(stroke.state) : visit.typeAt(voxel)) ?? visit.blocks.types[0];
    };
    this.previewed.emit({
      ...snapshot,
      drawn: strokes.reduce((drawn, stroke) => withStroke(drawn, stroke, typeAt), snapshot.drawn),
      lighting: strokes.reduce(lightingWithStroke, snapshot.lighting),
    });
  }
}
