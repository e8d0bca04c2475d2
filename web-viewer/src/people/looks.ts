// What a mover looks like, by its state. docs/viewer.md lists the fields.

import type { Mover } from "@voxeld/client";
import { add, axesOf, DEGREE, distance, normalized, subtract, type Vec3, vec3 } from "../space.ts";
import { fieldsOf, listOf, numberOf, pointOf, shortened } from "../untrusted.ts";

const NAME_MAX = 40;
const PARTS_MAX = 16;
const PART_REACH_MAX = 256;
const COLORS = ["#e2574c", "#f29e38", "#e8cf3e", "#3fbfa9", "#3f9be8", "#7a72e8", "#c065d8", "#f07fae"];
const VISOR: Vec3 = [0.08, 0.1, 0.14];
/** In metres, as a walker's. */
export const FIGURE = { height: 1.85, eye: 1.62 };

/** A box, turned any way. Its centre counts from the mover's position, and each edge is a whole side. */
export interface Block3d {
  center: Vec3;
  edges: [Vec3, Vec3, Vec3];
  color: Vec3;
}

export interface Looks {
  name: string;
  color: Vec3;
  yaw: number;
  pitch: number;
  /** Empty for a person. */
  parts: Block3d[];
  /** How far it reaches above its position, and any way from it. */
  top: number;
  radius: number;
}

const times = (vector: Vec3, by: number) => add([0, 0, 0], vector, by);

function colorOf(value: unknown): Vec3 | undefined {
  if (typeof value !== "string" || !/^#[0-9a-f]{6}$/i.test(value)) return undefined;
  return vec3((channel) => Number.parseInt(value.slice(1 + 2 * channel, 3 + 2 * channel), 16) / 255);
}

/** The actor comes first, as only that is vouched for. */
function nameOf({ actor, key, state }: Mover): string {
  const { name } = fieldsOf(state);
  const own = typeof name === "string" && name !== actor ? name : "";
  return shortened(actor && own ? `${actor}: ${own}` : actor || own || key, NAME_MAX).replace(/\s/g, " ");
}

/** A beam or, without a `height`, a rod, which four slabs make eight-sided. */
function blocksOf(part: unknown, usualColor: Vec3): Block3d[] {
  const fields = fieldsOf(part);
  const [from, to, width] = [pointOf(fields.from), pointOf(fields.to), numberOf(fields.width)];
  const height = numberOf(fields.height);
  if (!from || !to || !width || distance(from, to) === 0) return [];
  if ([...from, ...to, width, height ?? 0].some((length) => Math.abs(length) > PART_REACH_MAX)) return [];
  const along = subtract(to, from);
  const [x, y, z] = normalized(along);
  const { right, up } = axesOf({ yaw: Math.atan2(-x, -z), pitch: Math.asin(y) });
  const slab = (angle: number, thickness: number): Block3d => ({
    center: add(from, along, 0.5),
    edges: [
      times(add(times(right, Math.cos(angle)), up, Math.sin(angle)), Math.abs(width)),
      times(add(times(up, Math.cos(angle)), right, -Math.sin(angle)), Math.abs(thickness)),
      times(along, -1),
    ],
    color: colorOf(fields.color) ?? usualColor,
  });
  if (height) return [slab(0, height)];
  return [0, 45, 90, 135].map((degrees) => slab(degrees * DEGREE, width * Math.tan(22.5 * DEGREE)));
}

/** `stature` is the voxels in a metre. */
export function looksOf(mover: Mover, stature: number): Looks {
  const state = fieldsOf(mover.state);
  const name = nameOf(mover);
  const hash = [...name].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 65_521, 0);
  const color = colorOf(state.color) ?? colorOf(COLORS[hash % COLORS.length]) ?? VISOR;
  const given = listOf(state.parts).slice(0, PARTS_MAX);
  const parts = given.flatMap((part) => blocksOf(part, color));
  const most = (measure: (part: Block3d) => number) =>
    parts.length > 0 ? Math.max(...parts.map(measure)) : FIGURE.height * stature;
  return {
    name,
    color,
    yaw: ((numberOf(state.yaw) ?? 0) % 360) * DEGREE,
    pitch: ((numberOf(state.pitch) ?? 0) % 360) * DEGREE,
    parts,
    top: most(({ center, edges }) => edges.reduce((sum, edge) => sum + Math.abs(edge[1]) / 2, center[1])),
    radius: most(({ center, edges }) => Math.hypot(...center) + Math.hypot(...edges.flat()) / 2),
  };
}

/** Legs, a body, and a head whose visor shows where it looks. */
export function personOf(color: Vec3, yaw: number, pitch: number, stature: number): Block3d[] {
  const [level, tilted] = [axesOf({ yaw, pitch: 0 }), axesOf({ yaw, pitch })];
  const block = ({ right, up, forward }: typeof level, center: Vec3, size: Vec3, paint: Vec3): Block3d => ({
    center: times(center, stature),
    edges: [times(right, size[0] * stature), times(up, size[1] * stature), times(forward, -size[2] * stature)],
    color: paint,
  });
  const eye: Vec3 = [0, FIGURE.eye, 0];
  return [
    ...[-1, 1].map((side) =>
      block(level, add([0, 0.35, 0], level.right, 0.13 * side), [0.22, 0.7, 0.24], times(color, 0.55)),
    ),
    block(level, [0, 1.04, 0], [0.6, 0.68, 0.3], color),
    block(tilted, eye, [0.44, 0.44, 0.44], add([0.5, 0.5, 0.5], color, 0.5)),
    block(tilted, add(eye, tilted.forward, 0.2), [0.36, 0.14, 0.08], VISOR),
  ];
}
