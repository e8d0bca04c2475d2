// What a click on the land does: the chosen tool, brush and block, the target under the pointer, and the selection.

import type { ScreenPoint } from "../motion/input.ts";
import type { Rig } from "../motion/rig.ts";
import type { Display } from "../scene/display.ts";
import { Signal } from "../signal.ts";
import { type Box, boxBetween, type Vec3 } from "../space.ts";
import type { Visit } from "../visit.ts";
import { AIR, obstructs, type Shape, type Stroke, strokeAt } from "./brush.ts";
import type { Editor } from "./editor.ts";
import { pick, type Sight, type Target } from "./picking.ts";

export type Tool = "break" | "place" | "select";

export interface Choice {
  tool: Tool;
  shape: Shape;
  size: number;
  block: number;
}

const PLANKS = 9;
const MOUSE = { middle: 1, right: 2 };

export class Tools {
  readonly choiceChanged = new Signal();
  readonly selectionChanged = new Signal();
  choice: Choice = { tool: "break", shape: "single", size: 5, block: PLANKS };
  selection: Box | undefined;
  /** The first corner of a selection, until the second is clicked. */
  anchor: Vec3 | undefined;

  constructor(
    private readonly visit: Visit,
    private readonly display: Display,
    private readonly editor: Editor,
    private readonly rig: Rig,
  ) {}

  choose(change: Partial<Choice>): void {
    this.choice = { ...this.choice, ...change };
    if (change.tool) this.anchor = undefined;
    this.choiceChanged.emit();
  }

  select(box: Box | undefined): void {
    this.selection = box;
    this.anchor = undefined;
    this.selectionChanged.emit();
  }

  /** Whoever places looks through liquids, to build on their bed. */
  targetAt(point: ScreenPoint, places: boolean): Target | undefined {
    return pick(this.display.land.shown?.drawn ?? [], this.visit.blocks.types, this.sightThrough(point, places));
  }

  /** Where the land under the pointer is coarse, the server names the voxel. */
  async exactTargetAt(point: ScreenPoint, places: boolean): Promise<Target | undefined> {
    const target = this.targetAt(point, places);
    if (!target || target.isExact) return target;
    const { world, blocks, revision } = this.visit;
    const { hit: matter, ...line } = this.sightThrough(point, places || this.display.medium !== null);
    const ray = { ...line, max_distance: Math.min(1.5 * target.distance, 16_000) };
    const [hit] = (await world.raycasts([ray], { rev: revision, hit: matter })).hits;
    return hit
      ? { ...hit, block: blocks.types.findIndex((type) => type.name === hit.block), isExact: true }
      : undefined;
  }

  strokeOn(target: Target, places: boolean): Stroke {
    const { shape, size, block } = this.choice;
    return strokeAt(target, shape, size, places ? block : AIR);
  }

  /** The left button and a tap use the chosen tool, the right button places, and the middle one picks the block. */
  async click(point: ScreenPoint, button: number): Promise<void> {
    const { tool } = this.choice;
    const places = button === MOUSE.right ? tool !== "select" : button !== MOUSE.middle && tool === "place";
    const target = (await this.exactTargetAt(point, places)) ?? this.spawnInEmptyWorld();
    if (!target) return;
    if (button === MOUSE.middle) this.choose({ block: target.block });
    else if (tool === "select") this.selectCorner(target.voxel);
    else await this.build(this.strokeOn(target, places));
  }

  private build(stroke: Stroke): Promise<void> {
    this.editor.requirePresent();
    if (obstructs(stroke, this.visit.blocks.types[stroke.block], this.rig.body))
      throw new Error("You are in the way. Step back.");
    return this.editor.apply(stroke);
  }

  private sightThrough(point: ScreenPoint, skipsLiquids: boolean): Sight {
    const { lens } = this.display;
    const hit = skipsLiquids ? (["solid"] as const) : (["solid", "liquid"] as const);
    return { origin: lens.eye, direction: lens.rayThrough(...point), hit };
  }

  /** With nothing to build against, the first block goes to the spawn point. */
  private spawnInEmptyWorld(): Target | undefined {
    const { shown } = this.display.land;
    if (!shown?.isComplete || shown.drawn.length > 0) return undefined;
    return { voxel: this.visit.info.spawn, normal: [0, 0, 0], block: this.choice.block, distance: 0, isExact: true };
  }

  private selectCorner(voxel: Vec3): void {
    if (this.anchor) {
      this.select(boxBetween(this.anchor, voxel));
    } else {
      this.select(undefined);
      this.anchor = voxel;
    }
  }
}
