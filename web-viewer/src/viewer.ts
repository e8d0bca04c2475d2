// Joins a visit to the screen and the user's hands, and runs the frame loop. The parts in ui/ hang on to this.

import { boxOverlap } from "@voxeld/client";
import { Editor } from "./building/editor.ts";
import type { Target } from "./building/picking.ts";
import { voxelsAround } from "./building/preview.ts";
import { Tools } from "./building/tools.ts";
import { Signs } from "./data/signs.ts";
import { FrameLoop } from "./frame_loop.ts";
import { QUALITIES, type Quality } from "./land/detail.ts";
import type { Link } from "./link.ts";
import { Input, SCREEN_CENTER } from "./motion/input.ts";
import { type Mode, Rig } from "./motion/rig.ts";
import { daylightAt, NOON } from "./scene/daylight.ts";
import { Display } from "./scene/display.ts";
import { Signal } from "./signal.ts";
import {
  add,
  axesOf,
  boxAround,
  centerOf,
  clamp,
  distance,
  EVERY_VOXEL,
  extentOf,
  type Pose,
  type Vec3,
  voxelAt,
} from "./space.ts";
import type { Visit } from "./visit.ts";

/** After a longer pause, as in a hidden tab, the camera moves no farther than this allows. */
const LONGEST_FRAME_SECONDS = 0.25;
const LOWER_QUALITY: Record<Quality, Quality> = {
  ultra: "high",
  high: "medium",
  medium: "low",
  low: "lowest",
  lowest: "lowest",
};

export function automaticQuality(isSoftware: boolean): Quality {
  return isSoftware ? "low" : matchMedia("(pointer: coarse)").matches ? "medium" : "high";
}

export class Viewer {
  /** After every frame of the loop, drawn or not. */
  readonly ticked = new Signal<number>();
  /** Just before the camera jumps to another place. */
  readonly departing = new Signal();
  readonly loop = new FrameLoop((now, seconds) => this.tick(now, seconds));
  readonly display: Display;
  readonly input: Input;
  readonly rig: Rig;
  readonly editor: Editor;
  readonly tools: Tools;
  /** Under the mouse. */
  target: Target | undefined;
  /** Undefined leaves it to the viewer. */
  chosenQuality: Quality | undefined;

  private readonly signs: Signs;
  private fallbackQuality: Quality;
  private targetedWith: unknown[] = [];

  constructor(
    canvas: HTMLCanvasElement,
    readonly visit: Visit,
    pose: Pose,
    isSoftware: boolean,
  ) {
    this.display = new Display(canvas, visit, pose, isSoftware);
    this.input = new Input(canvas);
    this.rig = new Rig(pose, "fly", visit.stature, (voxel) => visit.typeAt(voxel));
    this.editor = new Editor(visit);
    this.tools = new Tools(visit, this.display, this.editor, this.rig);
    this.signs = new Signs(visit);
    this.fallbackQuality = automaticQuality(isSoftware);

    this.editor.previewed.listen((snapshot) => this.display.offer(snapshot));
    this.display.pacer.overwhelmed.listen(() => {
      if (this.chosenQuality || this.fallbackQuality === "lowest") return;
      this.fallbackQuality = LOWER_QUALITY[this.fallbackQuality];
      this.setQuality(undefined);
    });
    for (const { changed } of [visit, visit.crowd, visit.blocks, visit.voxels]) changed.listen(this.loop.stir);
    this.editor.previewed.listen(this.loop.stir);
  }

  get quality(): Quality {
    return this.chosenQuality ?? this.fallbackQuality;
  }

  get link(): Link {
    const { visit, rig, display } = this;
    return {
      world: visit.info.name,
      pose: rig.pose,
      mode: rig.mode,
      revision: visit.pinned,
      view: display.view,
      hour: display.hour,
      quality: this.chosenQuality,
    };
  }

  follow(link: Link): void {
    if (link.pose) this.rig.jumpTo(link.pose);
    this.setMode(link.mode ?? (this.visit.info.bounds ? "orbit" : "fly"));
    // A walker must not be set down among the voxels of another revision.
    if (link.revision !== this.visit.pinned) this.visit.voxels.forget();
    this.visit.pin(link.revision);
    this.display.setView(link.view ?? "normal");
    this.setHour(link.hour ?? NOON);
    if (link.quality !== this.chosenQuality) this.setQuality(link.quality);
    this.display.canvas.ariaBusy = "true";
  }

  travelTo(pose: Pose): void {
    this.departing.emit();
    this.rig.jumpTo(pose);
  }

  /** Travels to where an orbit looks down on `center` from that far away. */
  orbitAround(center: Vec3, radius: number): void {
    const pose = { ...this.rig.pose, pitch: -0.6 };
    this.travelTo({ ...pose, eye: add(center, axesOf(pose).forward, -radius) });
    this.rig.setMode("orbit", radius);
  }

  /** An orbit turns around what is in the middle of the screen, or else as far away as the middle of the world. */
  setMode(mode: Mode): void {
    const { bounds } = this.visit.info;
    const ahead = this.display.lens.pose === this.rig.pose ? this.tools.targetAt(SCREEN_CENTER, false) : undefined;
    const radius = ahead?.distance ?? (bounds && distance(this.rig.pose.eye, centerOf(extentOf(bounds))));
    this.rig.setMode(mode, radius ?? undefined);
  }

  setHour(hour: number): void {
    this.display.setHour(hour);
    this.visit.land.setNight(daylightAt(hour).night > 0);
  }

  setQuality(quality: Quality | undefined): void {
    this.chosenQuality = quality;
    this.visit.land.setBudget(QUALITIES[this.quality]);
  }

  /** True while anything goes on. */
  private tick(now: number, seconds: number): boolean {
    const { visit, rig, display, signs } = this;
    rig.advance(this.input.take(), clamp(seconds, 0.001, LONGEST_FRAME_SECONDS));
    visit.standAt(rig.pose);
    const isAnyoneMoving = visit.crowd.advance(now);
    if (display.land.shown) signs.update(rig.pose.eye, display.land.shown.revision);
    display.setBoards(signs.boards);

    visit.land.look(rig.pose.eye, axesOf(rig.pose).forward);
    display.update(now, rig.pose, visit.mediumAt(rig.pose.eye));
    this.findTarget();
    this.loadNearbyVoxels();
    const isBusy =
      visit.land.isWorking ||
      visit.blocks.isLoading ||
      signs.isLoading ||
      this.editor.voxelsNeeded.length > 0 ||
      !display.isAtRest;
    if (display.canvas.ariaBusy !== String(isBusy)) display.canvas.ariaBusy = String(isBusy);
    this.ticked.emit(now);
    return isBusy || isAnyoneMoving || display.pacer.isAnimating;
  }

  private findTarget(): void {
    const point = this.input.isLocked ? SCREEN_CENTER : this.input.pointer;
    const places = this.tools.choice.tool === "place";
    const causes = [point, places, this.display.lens, this.display.land.shown];
    if (causes.every((cause, index) => cause === this.targetedWith[index])) return;
    this.targetedWith = causes;
    this.target = point && this.tools.targetAt(point, places);
  }

  private loadNearbyVoxels(): void {
    const { rig, target, tools, visit } = this;
    const boxes = [
      boxAround(voxelAt(rig.pose.eye), rig.reach),
      ...this.editor.voxelsNeeded,
      ...this.signs.voxelsNeeded,
    ];
    if (tools.anchor) boxes.push(boxAround(tools.anchor, 0));
    // Fetched before the click, these let it show at once.
    if (target?.isExact) boxes.push(...[true, false].map((places) => voxelsAround(tools.strokeOn(target, places))));
    if (this.display.land.shown)
      visit.voxels.want(
        boxes.flatMap((box) => boxOverlap(box, EVERY_VOXEL) ?? []),
        visit.revision,
      );
  }
}
