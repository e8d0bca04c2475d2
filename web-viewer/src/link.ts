// The part of the address after #, which holds the world, the camera and the revision:
//
//   #world=main&at=12.5,40,-8&look=135,-12&mode=fly&rev=42

import { isQuality, type Quality } from "./land/detail.ts";
import { MODES, type Mode } from "./motion/rig.ts";
import { HOURS, NOON } from "./scene/daylight.ts";
import { VIEWS, type View } from "./scene/shaders.ts";
import { clamp, DEGREE, EVERY_VOXEL, type Pose, vec3 } from "./space.ts";

export interface Link {
  world?: string;
  pose?: Pose;
  mode?: Mode;
  revision?: number;
  view?: View;
  hour?: number;
  quality?: Quality;
}

/** Undefined unless the text is exactly that many numbers, parted by commas or spaces. */
export function parseNumbers(text: string | null, count: number): number[] | undefined {
  const numbers = text?.match(/[^\s,[\]()]+/g)?.map(Number);
  return numbers?.length === count && numbers.every(Number.isFinite) ? numbers : undefined;
}

/** A part that makes no sense is left out. */
export function parseLink(hash: string): Link {
  const fields = new URLSearchParams(hash.slice(1));
  const at = parseNumbers(fields.get("at"), 3);
  const [yaw, pitch] = parseNumbers(fields.get("look"), 2) ?? [0, 0];
  const [revision] = parseNumbers(fields.get("rev"), 1) ?? [];
  const [hour] = parseNumbers(fields.get("hour"), 1) ?? [];
  const quality = fields.get("quality") ?? "";
  const eye = at && vec3((axis) => clamp(at[axis], EVERY_VOXEL.min[axis], EVERY_VOXEL.max[axis]));
  return {
    world: fields.get("world") || undefined,
    pose: eye && { eye, yaw: yaw * DEGREE, pitch: clamp(pitch, -89.9, 89.9) * DEGREE },
    mode: MODES.find((mode) => mode === fields.get("mode")),
    revision: Number.isInteger(revision) && revision >= 0 ? revision : undefined,
    view: VIEWS.find((view) => view === fields.get("view")),
    hour: hour >= 0 && hour <= HOURS ? hour : undefined,
    quality: isQuality(quality) ? quality : undefined,
  };
}

export function formatLink({ world, pose, mode, revision, view, hour, quality }: Link): string {
  const short = (numbers: readonly number[]) => numbers.map((number) => Number(number.toFixed(2))).join(",");
  const fields = {
    world: world && encodeURIComponent(world),
    at: pose && short(pose.eye),
    look: pose && short([(pose.yaw / DEGREE) % 360, pose.pitch / DEGREE]),
    mode,
    rev: revision,
    view: view === "normal" ? undefined : view,
    hour: hour === NOON ? undefined : hour,
    quality,
  };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `#${given.map(([name, value]) => `${name}=${value}`).join("&")}`;
}
