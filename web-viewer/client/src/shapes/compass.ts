// The four level directions, as states name them. North is -z and east is +x.
import type { Face, Point, Position } from "../types.js";

export const SIDES = ["north", "east", "south", "west"] as const;
export type Side = (typeof SIDES)[number];

export const RIGHT_OF: Record<Side, Side> = { north: "east", east: "south", south: "west", west: "north" };
export const LEFT_OF: Record<Side, Side> = { north: "west", east: "north", south: "east", west: "south" };
export const OPPOSITE: Record<Side, Side> = { north: "south", east: "west", south: "north", west: "east" };
export const FACE_OF: Record<Side, Face> = { north: "-z", east: "+x", south: "+z", west: "-x" };

const STEPS = {
  north: [0, 0, -1],
  east: [1, 0, 0],
  south: [0, 0, 1],
  west: [-1, 0, 0],
  up: [0, 1, 0],
  down: [0, -1, 0],
} as const;

export function beside([x, y, z]: Position, direction: keyof typeof STEPS): Position {
  const step = STEPS[direction];
  return [x + step[0], y + step[1], z + step[2]];
}

/** The side that a direction is nearest to, seen from above. */
export function sideTowards([x, , z]: Point): Side {
  if (Math.abs(x) > Math.abs(z)) return x > 0 ? "east" : "west";
  return z > 0 ? "south" : "north";
}

export const areAtRightAngles = (a: Side, b: Side) => a !== b && a !== OPPOSITE[b];
