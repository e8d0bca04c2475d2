// Where the camera starts.

import type { Ray, World, WorldInfo } from "@voxeld/client";
import { add, axesOf, type Box, centerOf, distance, extentOf, type Pose, poseLookingAt, type Vec3 } from "./space.ts";

/** In order of preference. The terrain generator lays water and mountains towards -z, which is yaw 0. */
const YAWS = [0.2, -0.2, 0.6, -0.6, 1.6, -1.6, Math.PI];
/** From the spawn point to the eye, in voxels. The spawn point then lies below the middle of the screen. */
const BEHIND = 26;
const HEIGHTS = [11, 18];
const PITCH = -0.13;
/** A view is open if nothing stands this near, straight ahead or a little to either side. */
const OPEN_VOXELS = 90;

/** Looks down on the whole of a bounded world, from its sunny side. */
export function overview(bounds: Box): Pose {
  const extent = extentOf(bounds);
  const radius = Math.min(0.95 * distance(extent.min, extent.max) + 2, 5000);
  const direction = axesOf({ yaw: 0.5, pitch: -0.5 }).forward;
  return poseLookingAt(add(centerOf(extent), direction, -radius), centerOf(extent));
}

/** Looks over the spawn point, from the first place where no tree or hill is in the way. */
export async function viewFromSpawn(world: World, { spawn }: WorldInfo): Promise<Pose> {
  const feet = add(spawn, [0.5, 0.5, 0.5]);
  const poses = YAWS.flatMap((yaw) =>
    HEIGHTS.map((height) => ({ eye: add(add(feet, heading(yaw), -BEHIND), [0, height, 0]), yaw, pitch: PITCH })),
  );
  const rays = poses.map(({ eye, yaw }): Ray[] => [
    { origin: feet, to: eye },
    ...[-0.4, 0, 0.4].map((turn) => ({ origin: eye, to: add(add(eye, heading(yaw + turn), OPEN_VOXELS), [0, -8, 0]) })),
  ]);
  // The rays only choose among views, so the viewer opens without them too.
  const hits = (await world.raycasts(rays.flat()).catch(() => undefined))?.hits ?? [];
  const flaws = rays.map(({ length }, index) => {
    const [hidesSpawn, ...obstacles] = hits.slice(index * length, (index + 1) * length);
    return (hidesSpawn ? length : 0) + obstacles.filter(Boolean).length;
  });
  return poses[flaws.indexOf(Math.min(...flaws))];
}

const heading = (yaw: number): Vec3 => [-Math.sin(yaw), 0, -Math.cos(yaw)];
