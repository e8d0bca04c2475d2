// The whole picture: land, sky and what the eye is dipped in, drawn when the pacer says so.

import type { ShaderMaterial } from "@babylonjs/core/Materials/shaderMaterial.js";
import { Vector4 } from "@babylonjs/core/Maths/math.vector.js";
import type { BlockType } from "@voxeld/client";
import { colorOf } from "../blocks.ts";
import type { Snapshot } from "../land/stream.ts";
import { extentOf, type Pose } from "../space.ts";
import type { Visit } from "../visit.ts";
import { LandRenderer } from "./land_renderer.ts";
import { Lens } from "./lens.ts";
import { createNoiseTexture } from "./noise.ts";
import { Pacer } from "./pacer.ts";
import { VIEWS, type View } from "./shaders.ts";
import { Sky } from "./sky.ts";
import { Stage } from "./stage.ts";

/** Of each frame, for uploads and relief. */
const WORK_BUDGET_MS = 5;
const DENSITY_MAX = 2;
const NEAREST_VOXELS = 0.15;

export class Display {
  readonly land: LandRenderer;
  readonly pacer: Pacer;
  /** Of the frame on screen. */
  lens: Lens;
  view: View = "normal";

  private readonly stage: Stage;
  private readonly sky: Sky;
  private readonly materials: ShaderMaterial[];
  private pose: Pose;
  private liquid: BlockType | undefined;
  private hasOffered = false;

  constructor(
    readonly canvas: HTMLCanvasElement,
    { info, bounds, blocks }: Visit,
    pose: Pose,
    private readonly isSoftware: boolean,
  ) {
    this.stage = new Stage(canvas, !isSoftware);
    this.pacer = new Pacer(isSoftware);
    this.land = new LandRenderer(this.stage.scene, extentOf(bounds), info.params.sea_level);
    this.sky = new Sky(this.stage.scene);
    this.materials = [...this.land.materials, this.sky.material];
    this.pose = pose;
    this.lens = new Lens(pose, this.stage.aspect);

    const noise = createNoiseTexture(this.stage.scene);
    for (const material of this.materials) material.setTexture("noise", noise);
    this.land.useBlocks(blocks);
    blocks.changed.listen(() => {
      this.land.useBlocks(blocks);
      this.pacer.changed();
    });
    new ResizeObserver(() => this.pacer.changed()).observe(canvas);
  }

  /** The screen shows all that has been offered, sharply. */
  get isAtRest(): boolean {
    return this.pacer.isAtRest && !this.land.isUploading;
  }

  offer(snapshot: Snapshot): void {
    // The first few snapshots would show the inside of a giant cell.
    this.hasOffered ||= snapshot.isNearLoaded;
    if (this.hasOffered) this.land.offer(snapshot);
  }

  setView(view: View): void {
    this.view = view;
    this.pacer.changed();
  }

  /** Call on every animation frame. `medium` is the block at the eye. */
  update(now: number, pose: Pose, medium: BlockType | undefined): void {
    const liquid = medium?.type === "liquid" ? medium : undefined;
    if (pose !== this.pose) this.pacer.moved(now);
    if (this.land.work(pose.eye, performance.now() + WORK_BUDGET_MS) || liquid !== this.liquid) this.pacer.changed();
    this.pose = pose;
    this.liquid = liquid;

    const { shown } = this.land;
    const areShadersReady = this.materials.map((material) => material.isReady()).every(Boolean);
    if (!shown || !areShadersReady || !this.pacer.shouldDraw(now, this.stage.isDrawing, !shown.isComplete)) return;
    this.draw();
    this.canvas.dataset.revision = String(shown.revision);
  }

  private draw(): void {
    this.stage.resize(Math.min(devicePixelRatio, this.isSoftware ? 1 : DENSITY_MAX) * this.pacer.scale);
    this.lens = new Lens(this.pose, this.stage.aspect);
    this.land.prepare(this.lens, this.lens.verticalAngle / this.canvas.height, this.liquid !== undefined);
    this.sky.prepare(this.lens);
    const submerged = this.liquid ? new Vector4(...colorOf(this.liquid), 255).scale(1 / 255) : Vector4.Zero();
    for (const material of this.materials)
      material.setInt("viewMode", VIEWS.indexOf(this.view)).setVector4("submerged", submerged);
    this.stage.draw(this.lens, Math.max(NEAREST_VOXELS, this.land.clearance / 2));
  }
}
