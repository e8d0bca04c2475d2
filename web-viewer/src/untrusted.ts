// Reading JSON that others have written, which may be of any shape.

import type { Vec3 } from "./space.ts";

/** None, unless it is an object. */
export const fieldsOf = (value: unknown): Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Record<string, unknown>) : {};

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const numberOf = (value: unknown) => (typeof value === "number" && Number.isFinite(value) ? value : undefined);

export function pointOf(value: unknown): Vec3 | undefined {
  const [x, y, z] = listOf(value).map(numberOf);
  return x === undefined || y === undefined || z === undefined ? undefined : [x, y, z];
}

export const shortened = (text: string, most: number) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
