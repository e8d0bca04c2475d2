// The properties that follow from a block's neighbours: the corners of stairs, and the arms of fences, panes and walls.
import type { Position } from "../types.js";
import { coversSide } from "./boxes.js";
import { areAtRightAngles, beside, FACE_OF, LEFT_OF, OPPOSITE, RIGHT_OF, SIDES, type Side } from "./compass.js";
import { facingOf, type Properties, type State, type StateAt, withProperties } from "./states.js";

type Around = Record<Side, State>;

const JOINING: readonly State["shape"][] = ["stairs", "fence", "pane", "wall", "gate"];

/** `state` as it should be at `voxel`. It stays as it is if a neighbour that matters is not known. */
export function joined(stateAt: StateAt, voxel: Position, state: State): State {
  const { shape } = state;
  if (!JOINING.includes(shape)) return state;
  const [north, east, south, west] = SIDES.map((side) => stateAt(beside(voxel, side)));
  if (!north || !east || !south || !west) return state;
  const around = { north, east, south, west };
  if (shape === "stairs") return withProperties(state, { shape: cornerOf(state, around) });
  if (shape === "gate") {
    const isInWall = [LEFT_OF, RIGHT_OF].some((turned) => around[turned[facingOf(state)]].shape === "wall");
    return withProperties(state, { in_wall: String(isInWall) });
  }

  const arms = SIDES.filter((side) => joins(state, around[side], side));
  if (shape !== "wall")
    return withProperties(
      state,
      perSide((side) => String(arms.includes(side))),
    );
  const above = stateAt(beside(voxel, "up"));
  return above ? withProperties(state, wallProperties(arms, above)) : state;
}

const perSide = (value: (side: Side) => string) => Object.fromEntries(SIDES.map((side) => [side, value(side)]));

function cornerOf(stairs: State, around: Around): string {
  const facing = facingOf(stairs);
  const facingAt = (side: Side) => {
    const other = around[side];
    return other.shape === "stairs" && other.properties?.half === stairs.properties?.half ? facingOf(other) : undefined;
  };
  const hand = (side: Side) => (side === LEFT_OF[facing] ? "left" : "right");
  // A straight run is not broken to make a corner.
  const [ahead, behind] = [facingAt(facing), facingAt(OPPOSITE[facing])];
  if (ahead && areAtRightAngles(ahead, facing) && facingAt(OPPOSITE[ahead]) !== facing) return `outer_${hand(ahead)}`;
  if (behind && areAtRightAngles(behind, facing) && facingAt(behind) !== facing) return `inner_${hand(behind)}`;
  return "straight";
}

/** `other` lies on that side of `state`. */
function joins(state: State, other: State, side: Side): boolean {
  switch (other.shape) {
    case "fence":
      return state.shape === "fence";
    case "pane":
    case "wall":
      return state.shape !== "fence";
    case "gate":
      return state.shape !== "pane" && areAtRightAngles(facingOf(other), side);
    default:
      return isFirm(other, OPPOSITE[side]);
  }
}

/** Whether a side of a block is whole and stays put. A new state has no boxes yet, so families go by properties. */
function isFirm(state: State, side: Side | "down"): boolean {
  if (state.type !== "solid" || state.collides === false) return false;
  const { type, half, shape = "straight", layers } = state.properties ?? {};
  switch (state.shape) {
    case undefined:
    case "pillar":
      return coversSide(state, side === "down" ? "-y" : FACE_OF[side]);
    case "slab":
      return type === "double" || (side === "down" && type === "bottom");
    case "layer":
      return side === "down" || layers === "8";
    case "stairs": {
      const facing = facingOf(state);
      if (side === "down") return half === "bottom";
      if (side === facing) return !shape.startsWith("outer");
      return (
        (shape === "inner_left" && side === LEFT_OF[facing]) || (shape === "inner_right" && side === RIGHT_OF[facing])
      );
    }
    default:
      return false;
  }
}

/** An arm is tall under a block or another arm. A straight run has no post, unless something stands on it. */
function wallProperties(arms: readonly Side[], above: State): Properties {
  const isCovered = (side: Side) =>
    above.shape === "wall" || above.shape === "pane"
      ? ["low", "tall", "true"].includes(above.properties?.[side] ?? "")
      : isFirm(above, "down");
  const isStraight = arms.length > 0 && arms.every((side) => arms.includes(OPPOSITE[side]));
  const carries =
    above.shape === "torch" || above.shape === "fence" || (above.shape === "wall" && above.properties?.up === "true");
  return {
    ...perSide((side) => (!arms.includes(side) ? "none" : isCovered(side) ? "tall" : "low")),
    up: String(!isStraight || carries),
  };
}
