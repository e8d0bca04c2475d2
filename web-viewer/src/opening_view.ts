// Where the camera starts.

import type { Ray, RayHit, World, WorldInfo } from "@voxeld/client";
import { TOWARDS_SUN } from "./land/relief.ts";
import {
  add,
  axesOf,
  type Box,
  centerOf,
  distance,
  dot,
  extentOf,
  type Pose,
  poseLookingAt,
  type Vec3,
} from "./space.ts";

const HEADINGS = 12;
/** From the spawn point to the eye, in voxels. The spawn point then lies a little below the middle of the screen. */
const BEHIND = 26;
const ABOVE = 15;
const PITCH = -0.27;
const SIGHT = 2400;
/** The slopes of the rays that judge a heading. */
const SLOPES = [-0.2, -0.06, 0, 0.07];

/** Looks down on the whole of a bounded world, from its sunny side. */
export function overview(bounds: Box): Pose {
  const extent = extentOf(bounds);
  const radius = Math.min(1.05 * distance(extent.min, extent.max) + 2, 5000);
  const direction = axesOf({ eye: extent.min, yaw: 0.5, pitch: -0.5 }).forward;
  return poseLookingAt(add(centerOf(extent), direction, -radius), centerOf(extent));
}

/** Looks over the spawn point, along whichever heading shows the most: open ground, then water, then high land. */
export async function viewFromSpawn(world: World, { spawn }: WorldInfo): Promise<Pose> {
  const feet = add(spawn, [0.5, 0.5, 0.5]);
  const poses = Array.from({ length: HEADINGS }, (_, index) => {
    const yaw = (2 * Math.PI * index) / HEADINGS;
    return { eye: add(add(feet, levelHeading(yaw), -BEHIND), [0, ABOVE, 0]), yaw, pitch: PITCH };
  });
  const rays = poses.map(({ eye, yaw }): Ray[] => [
    { origin: feet, to: eye },
    ...SLOPES.map((slope) => ({ origin: eye, direction: add(levelHeading(yaw), [0, slope, 0]), max_distance: SIGHT })),
  ]);
  // The rays only choose among good-enough views, so the viewer opens without them too.
  const reply = await world.raycasts(rays.flat(), { hit: ["solid", "liquid"] }).catch(() => undefined);
  const perPose = 1 + SLOPES.length;
  const scores = poses.map((pose, index) =>
    scoreOf(pose, reply?.hits.slice(index * perPose, (index + 1) * perPose) ?? []),
  );
  return poses[scores.indexOf(Math.max(...scores))];
}

const levelHeading = (yaw: number): Vec3 => [-Math.sin(yaw), 0, -Math.cos(yaw)];

function scoreOf({ yaw }: Pose, [obstacle, ...sights]: readonly (RayHit | null)[]): number {
  const openness = sights.reduce((sum, hit) => sum + Math.min((hit?.distance ?? SIGHT) / 300, 1), 0);
  const water = sights.some((hit) => hit?.block === "water") ? 1 : 0;
  const heights = sights.slice(-2).filter((hit) => hit && hit.distance > 300).length;
  const sideLight = 1 - Math.abs(dot(levelHeading(yaw), TOWARDS_SUN) + 0.2);
  return (obstacle ? -10 : 0) + openness + water + 1.5 * heights + sideLight;
}
