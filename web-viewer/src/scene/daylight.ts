// The colours of the hours, as factors on those of noon. The sun keeps its place, and at night stands for the moon.

import { add, subtract, type Vec3 } from "../space.ts";

export const NOON = 12;
export const HOURS = 24;
export const TINTS = ["sunTint", "ambientTint", "horizonTint", "zenithTint"] as const;

export type Daylight = Record<(typeof TINTS)[number], Vec3> & {
  /** From 0 by day to 1. */
  night: number;
};

const DAY: Daylight = {
  sunTint: [1, 1, 1],
  ambientTint: [1, 1, 1],
  horizonTint: [1, 1, 1],
  zenithTint: [1, 1, 1],
  night: 0,
};
const DUSK: Daylight = {
  sunTint: [0.55, 0.27, 0.13],
  ambientTint: [0.3, 0.25, 0.3],
  horizonTint: [1.15, 0.68, 0.48],
  zenithTint: [0.8, 0.5, 0.52],
  night: 0.3,
};
const NIGHT: Daylight = {
  sunTint: [0.025, 0.045, 0.12],
  ambientTint: [0.045, 0.06, 0.12],
  horizonTint: [0.1, 0.13, 0.23],
  zenithTint: [0.08, 0.07, 0.11],
  night: 1,
};
/** By hours from noon. */
const STAGES: [number, Daylight][] = [
  [0, DAY],
  [4, DAY],
  [6, DUSK],
  [8, NIGHT],
  [12, NIGHT],
];

/** For an hour from 0 to 24. */
export function daylightAt(hour: number): Daylight {
  const fromNoon = Math.abs(hour - NOON);
  const next = STAGES.findIndex(([at], index) => index > 0 && at >= fromNoon);
  const [[start, from], [end, to]] = [STAGES[next - 1], STAGES[next]];
  const share = (fromNoon - start) / (end - start);
  const daylight = { ...from, night: from.night + (to.night - from.night) * share };
  for (const tint of TINTS) daylight[tint] = add(from[tint], subtract(to[tint], from[tint]), share);
  return daylight;
}
