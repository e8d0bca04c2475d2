// The states of a family: their properties and their names.
import type { BlockType, Position } from "../types.js";
import type { Geometry } from "./boxes.js";
import { SIDES, type Side } from "./compass.js";

export type Properties = Readonly<Record<string, string>>;
/** What the rules need of a block type, be it a world's or the library's. */
export type State = Geometry & Pick<BlockType, "name" | "family" | "properties">;
/** Undefined where the voxel is not known. */
export type StateAt = (voxel: Position) => State | undefined;

const KEYS: Readonly<Record<string, readonly string[]>> = {
  slab: ["type", "waterlogged"],
  stairs: ["facing", "half", "shape", "waterlogged"],
  fence: [...SIDES, "waterlogged"],
  pane: [...SIDES, "waterlogged"],
  wall: [...SIDES, "up", "waterlogged"],
  door: ["facing", "half", "hinge", "open", "powered"],
  trapdoor: ["facing", "half", "open", "powered", "waterlogged"],
  gate: ["facing", "in_wall", "open", "powered"],
  ladder: ["facing", "waterlogged"],
  torch: ["facing"],
  layer: ["layers"],
  pillar: ["axis"],
};
/** False in a block that has just been placed. */
const FLAGS = ["powered", "waterlogged"];

/** A type outside any family is a family of one. */
export const familyOf = (state: State) => state.family ?? state.name;

export const facingOf = (state: State): Side => SIDES.find((side) => side === state.properties?.facing) ?? "north";

/** `family[key=value,…]`, with the keys in alphabetical order. */
export function stateName(family: string, properties: Properties): string {
  const pairs = Object.keys(properties)
    .sort()
    .map((key) => `${key}=${properties[key]}`);
  return pairs.length > 0 ? `${family}[${pairs.join(",")}]` : family;
}

/**
 * Another state of the same family, or `state` itself if nothing changes. Properties that the shape does not know are
 * dropped, since an edit may not name them. Its boxes are still those of `state`: only the daemon knows the new ones.
 */
export function withProperties(state: State, change: Properties): State {
  if (Object.entries(change).every(([key, value]) => state.properties?.[key] === value)) return state;
  const known = KEYS[state.shape ?? ""] ?? [];
  const all = Object.entries({ ...state.properties, ...change });
  const properties = Object.fromEntries(all.filter(([key]) => known.includes(key)));
  return { ...state, name: stateName(familyOf(state), properties), family: familyOf(state), properties };
}

/** The same for every spelling of one state. */
export function stateKey(state: State): string {
  return state.shape ? stateName(familyOf(state), state.properties ?? {}) : state.name;
}

export function clearedFlags(state: State): Properties {
  return Object.fromEntries(FLAGS.filter((flag) => state.properties?.[flag] === "true").map((flag) => [flag, "false"]));
}
