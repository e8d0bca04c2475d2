// What a click on the land does: the chosen tool, brush and block, the target under the pointer, and the selection.

import { canToggle, familyOf, oriented, placeBlock, removeBlock, toggleBlock } from "@voxeld/client";
import type { Block } from "../block_traits.ts";
import type { ScreenPoint } from "../motion/input.ts";
import type { Rig } from "../motion/rig.ts";
import type { Display } from "../scene/display.ts";
import { Signal } from "../signal.ts";
import { add, type Box, boxBetween, normalized, type Vec3 } from "../space.ts";
import type { Visit } from "../visit.ts";
import { AIR, obstructs, type Shape, type Stroke, strokeAt, strokeOfOne } from "./brush.ts";
import type { Editor } from "./editor.ts";
import { pick, type Sight, type Target } from "./picking.ts";
import { type Rule, ruledEdit } from "./ruled_edit.ts";

export type Tool = "break" | "place" | "select";

export interface Choice {
  tool: Tool;
  shape: Shape;
  size: number;
  /** The name of a type of the world or the library. */
  block: string;
}

const LABELLED_NAME_MAX = 48;
const MOUSE = { middle: 1, right: 2 };

export class Tools {
  readonly choiceChanged = new Signal();
  readonly selectionChanged = new Signal();
  choice: Choice = { tool: "break", shape: "single", size: 5, block: "planks" };
  selection: Box | undefined;
  /** The first corner of a selection, until the second is clicked. */
  anchor: Vec3 | undefined;

  constructor(
    private readonly visit: Visit,
    private readonly display: Display,
    private readonly editor: Editor,
    private readonly rig: Rig,
  ) {}

  get blockInHand(): Block {
    const { blocks } = this.visit;
    return blocks.named(this.choice.block) ?? blocks.types[0];
  }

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
    if (!hit) return undefined;
    const block = blocks.types.findIndex((type) => type.name === hit.block);
    const { origin, direction } = line;
    return { ...hit, point: add(origin, normalized(direction), hit.distance), direction, block, isExact: true };
  }

  strokeOn(target: Target, places: boolean): Stroke {
    const { shape, size } = this.choice;
    return strokeAt(target, shape, size, places ? oriented(this.editor.stateAt, this.blockInHand, target) : AIR);
  }

  /**
   * The left button and a tap use the chosen tool, the right button places, and the middle one picks the block.
   * Placing one block on a door, trapdoor or gate opens or shuts it instead.
   */
  async click(point: ScreenPoint, button: number): Promise<void> {
    const { tool } = this.choice;
    const places = button === MOUSE.right ? tool !== "select" : button !== MOUSE.middle && tool === "place";
    const target = (await this.exactTargetAt(point, places)) ?? this.spawnInEmptyWorld();
    if (!target) return;
    if (button === MOUSE.middle) this.choose({ block: this.visit.blocks.types[target.block].name });
    else if (tool === "select") this.selectCorner(target.voxel);
    else await this.build(target, places);
  }

  private build(target: Target, places: boolean): Promise<void> {
    const { editor, visit, blockInHand } = this;
    editor.requirePresent();
    const { shape } = this.choice;
    const labelOf = (verb: string, block: Block) => `${verb} ${familyOf(block).slice(0, LABELLED_NAME_MAX)}`;
    const label = places ? labelOf("place", blockInHand) : "break";

    if (shape !== "single" || !(visit.blocks.hasShapes || (places && blockInHand.shape))) {
      const stroke = this.strokeOn(target, places);
      this.requireRoom([stroke]);
      return editor.apply(shape === "single" ? label : `${label} (${shape})`, [stroke], () => ({ ops: [stroke.op] }));
    }

    const clicked = visit.blocks.types[target.block];
    const toggles = places && canToggle(clicked);
    const rule: Rule = (stateAt) => {
      if (toggles) return toggleBlock(stateAt, target.voxel);
      return places ? placeBlock(stateAt, blockInHand, target) : removeBlock(stateAt, target.voxel);
    };
    const strokes = rule(editor.stateAt).map(({ pos, state }) => strokeOfOne(pos, visit.blocks.typeOf(state) ?? state));
    // Whoever is caught by a door, or by an arm that a neighbour grows, is nudged aside.
    if (places && !toggles) this.requireRoom(strokes.slice(0, 1));
    const verb = clicked.properties?.open === "true" ? "shut" : "open";
    return editor.apply(toggles ? labelOf(verb, clicked) : label, strokes, () => ruledEdit(visit, target.voxel, rule));
  }

  private requireRoom(strokes: Stroke[]): void {
    if (strokes.some((stroke) => obstructs(stroke, this.rig.body))) throw new Error("You are in the way. Step back.");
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
    const { spawn } = this.visit.info;
    const { forward: direction } = this.display.lens;
    return { voxel: spawn, normal: [0, 0, 0], point: spawn, direction, block: 0, distance: 0, isExact: true };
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
