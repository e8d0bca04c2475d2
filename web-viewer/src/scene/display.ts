// The whole picture: land, sky, movers, signs and what the eye is dipped in, drawn when the pacer says so.

import type { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import { Vector3, Vector4 } from "@babylonjs/core/Maths/math.vector.js";
import type { BlockType } from "@voxeld/client";
import { colorOf } from "../block_traits.ts";
import type { Board } from "../data/signs.ts";
import type { Snapshot } from "../land/stream.ts";
import { add, clamp, type Pose } from "../space.ts";
import type { Visit } from "../visit.ts";
import { daylightAt, NOON, TINTS } from "./daylight.ts";
import { Foreground } from "./foreground.ts";
import { LandRenderer } from "./land_renderer.ts";
import { Lens } from "./lens.ts";
import { createNoiseTexture } from "./noise.ts";
import { Pacer } from "./pacer.ts";
import { VIEWS, type View } from "./shaders.ts";
import { Sky } from "./sky.ts";
import { Stage } from "./stage.ts";

/** For uploads and relief. Where frames are slow anyway it is a share of one, which saves drawing work half done. */
const WORK_BUDGET = { leastMs: 5, mostMs: 120, shareOfFrame: 0.25 };
const DENSITY_MAX = 2;
const NEAREST_VOXELS = 0.15;
/** In rock it is darker than in a liquid, and only the nearest open places show. */
const MURK = { liquid: { brightness: 0.7, thickness: 1 }, rock: { brightness: 0.25, thickness: 6 } };

function murkOf(medium: BlockType | null): Vector4 {
  if (!medium) return Vector4.Zero();
  const { brightness, thickness } = medium.type === "liquid" ? MURK.liquid : MURK.rock;
  return new Vector4(...add([0, 0, 0], colorOf(medium), brightness / 255), thickness);
}

export class Display {
  readonly land: LandRenderer;
  readonly pacer: Pacer;
  /** Of the frame on screen. */
  lens: Lens;
  view: View = "normal";
  hour = NOON;
  /** The liquid or rock that the eye is in. */
  medium: BlockType | null = null;

  private readonly stage: Stage;
  private readonly sky: Sky;
  private readonly foreground: Foreground;
  private readonly materials: ShaderMaterial[];
  private pose: Pose;
  private hasOffered = false;

  constructor(
    readonly canvas: HTMLCanvasElement,
    { info, bounds, blocks, crowd }: Visit,
    pose: Pose,
    private readonly isSoftware: boolean,
  ) {
    this.stage = new Stage(canvas, !isSoftware);
    this.pacer = new Pacer(isSoftware);
    this.land = new LandRenderer(this.stage.scene, blocks, bounds, info.params.sea_level);
    this.sky = new Sky(this.stage.scene);
    this.foreground = new Foreground(this.stage.scene, crowd);
    this.materials = [...this.land.materials, this.sky.material];
    this.pose = pose;
    this.lens = new Lens(pose, this.stage.aspect);

    const noise = createNoiseTexture(this.stage.scene);
    for (const material of this.materials) material.setTexture("noise", noise);
    blocks.changed.listen(() => {
      this.land.updateBlocks();
      this.pacer.changed();
    });
    new ResizeObserver(() => this.pacer.changed()).observe(canvas);
  }

  /** The screen shows all that has been offered, sharply. */
  get isAtRest(): boolean {
    return this.pacer.isAtRest && !this.land.isWorking;
  }

  offer(snapshot: Snapshot): void {
    // The first few snapshots would show the inside of a giant cell.
    this.hasOffered ||= snapshot.isNearLoaded;
    if (this.hasOffered) this.land.offer(snapshot);
  }

  setView(view: View): void {
    this.view = view;
    for (const material of this.materials) {
      for (const each of VIEWS) material.setDefine(`VIEW_${each}`, each === view);
      material.unfreeze();
    }
    this.pacer.changed();
  }

  setHour(hour: number): void {
    this.hour = hour;
    this.pacer.changed();
  }

  setBoards(boards: Board[]): void {
    if (boards !== this.foreground.boards) this.pacer.changed();
    this.foreground.boards = boards;
  }

  /** Call on every animation frame. While the medium is not known, the last one lasts. */
  update(now: number, pose: Pose, medium = this.medium): void {
    const budgetMs = clamp(this.pacer.frameMs * WORK_BUDGET.shareOfFrame, WORK_BUDGET.leastMs, WORK_BUDGET.mostMs);
    if (pose !== this.pose) this.pacer.moved(now);
    if (this.land.work(pose.eye, performance.now() + budgetMs) || medium !== this.medium) this.pacer.changed();
    if (this.foreground.hasStirred(this.lens)) this.pacer.animated();
    this.pose = pose;
    this.medium = medium;

    const { shown } = this.land;
    const areShadersReady = this.compileShaders();
    if (!shown || !areShadersReady || !this.pacer.shouldDraw(now, this.stage.isDrawing, !shown.isComplete)) return;
    this.draw();
    this.canvas.dataset.revision = String(shown.revision);
  }

  /** A frozen material is not checked again for each of its draws. */
  private compileShaders(): boolean {
    const inUse = [...this.land.materialsInUse, ...this.foreground.materialsInUse, this.sky.material];
    for (const material of inUse) if (!material.isFrozen && material.isReady()) material.freeze();
    return inUse.every((material) => material.isFrozen);
  }

  private draw(): void {
    this.stage.resize(Math.min(devicePixelRatio, this.isSoftware ? 1 : DENSITY_MAX) * this.pacer.scale);
    this.lens = new Lens(this.pose, this.stage.aspect);
    this.land.prepare(this.lens, this.lens.verticalAngle / this.canvas.height, this.medium?.type === "liquid");
    this.sky.prepare(this.lens);
    const daylight = daylightAt(this.hour);
    for (const material of this.materials) {
      material.setVector4("murk", murkOf(this.medium)).setFloat("night", daylight.night);
      for (const tint of TINTS) material.setVector3(tint, Vector3.FromArray(daylight[tint]));
    }
    const clearance = Math.min(this.land.clearance, this.foreground.prepare(this.lens, daylight.night));
    this.stage.draw(this.lens, Math.max(NEAREST_VOXELS, clearance / 2));
  }
}
