// The others who are near, gliding from each place that the socket tells of to the next.

import type { NewMover, PresenceChange } from "@voxeld/client";
import { Signal } from "../signal.ts";
import { add, DEGREE, distance, type Pose, subtract, type Vec3 } from "../space.ts";
import { type Block3d, FIGURE, type Looks, looksOf, personOf } from "./looks.ts";

/** Places come ten times a second. A glide outlasts that, so that a late one causes no halt. */
const GLIDE_MS = 160;
/** A longer step is a journey, and is not glided. */
const JUMP_METRES = 100;

interface Stance {
  pos: Vec3;
  yaw: number;
  pitch: number;
}

export class Figure {
  /** As of the last `Crowd.advance`. */
  stance: Stance;
  isGliding = false;
  private from: Stance;
  private to: Stance;
  private startedAt = 0;

  constructor(
    pos: Vec3,
    public looks: Looks,
    private readonly stature: number,
  ) {
    this.stance = this.from = this.to = { pos, yaw: looks.yaw, pitch: looks.pitch };
  }

  get blocks(): Block3d[] {
    const { parts, color } = this.looks;
    return parts.length > 0 ? parts : personOf(color, this.stance.yaw, this.stance.pitch, this.stature);
  }

  /** Everyone starts at the same place, and would look out of another's head. */
  surrounds(eye: Vec3): boolean {
    const head = add(this.stance.pos, [0, FIGURE.eye * this.stature, 0]);
    return this.looks.parts.length === 0 && distance(eye, head) < this.stature;
  }

  headFor(pos: Vec3, looks: Looks, now: number): void {
    this.advance(now);
    const turn = looks.yaw - this.stance.yaw;
    this.to = { pos, yaw: this.stance.yaw + Math.atan2(Math.sin(turn), Math.cos(turn)), pitch: looks.pitch };
    this.from = distance(pos, this.stance.pos) > JUMP_METRES * this.stature ? this.to : this.stance;
    this.looks = looks;
    this.startedAt = now;
    this.isGliding = true;
  }

  advance(now: number): void {
    if (!this.isGliding) return;
    const { from, to } = this;
    const share = Math.max((now - this.startedAt) / GLIDE_MS, 0);
    this.isGliding = share < 1;
    const between = (start: number, end: number) => start + (end - start) * share;
    const pos = add(from.pos, subtract(to.pos, from.pos), share);
    this.stance = this.isGliding ? { pos, yaw: between(from.yaw, to.yaw), pitch: between(from.pitch, to.pitch) } : to;
  }
}

export class Crowd {
  readonly changed = new Signal();
  readonly figures = new Map<string, Figure>();
  /** A socket is told of its own movers too. Another that copies this key only hides itself from this page. */
  private readonly ownKey = `viewer-${Math.random().toString(36).slice(2)}`;

  /** `stature` is the voxels in a metre. */
  constructor(readonly stature: number) {}

  /** The user, as the others are to see them. */
  moverAt({ eye, yaw, pitch }: Pose, name: string): NewMover {
    const short = (value: number) => Number(value.toFixed(2));
    const [x, y, z] = add(eye, [0, -FIGURE.eye * this.stature, 0]).map(short);
    const state = { name, yaw: short((yaw / DEGREE) % 360), pitch: short(pitch / DEGREE) };
    return { key: this.ownKey, pos: [x, y, z], state };
  }

  take({ present, left }: PresenceChange, now: number): void {
    const others = present.filter(({ key }) => key !== this.ownKey);
    for (const id of left) this.figures.delete(id);
    for (const mover of others) {
      const [looks, known] = [looksOf(mover, this.stature), this.figures.get(mover.id)];
      if (known) known.headFor(mover.pos, looks, now);
      else this.figures.set(mover.id, new Figure(mover.pos, looks, this.stature));
    }
    if (others.length + left.length > 0) this.changed.emit();
  }

  /** True while anyone is on the way. */
  advance(now: number): boolean {
    let isAnyGliding = false;
    for (const figure of this.figures.values()) {
      figure.advance(now);
      isAnyGliding ||= figure.isGliding;
    }
    return isAnyGliding;
  }
}
