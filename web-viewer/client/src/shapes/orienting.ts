// The state that a block takes from the click that places it.
import type { Point, Position } from "../types.js";
import { beside, LEFT_OF, OPPOSITE, RIGHT_OF, type Side, sideTowards } from "./compass.js";
import { clearedFlags, facingOf, type Properties, type State, type StateAt, withProperties } from "./states.js";

/** A ray's hit, and the ray's direction. */
export interface Click {
  readonly voxel: Position;
  /** Of the face that was hit. The block goes on that side of `voxel`. */
  readonly normal: Point;
  /** Where it was hit, in the world's coordinates. */
  readonly point: Point;
  readonly direction: Point;
}

export const voxelInFront = ({ voxel, normal }: Click): Position => [
  voxel[0] + normal[0],
  voxel[1] + normal[1],
  voxel[2] + normal[2],
];

/** Whether the click points at the upper half of the voxel in front. */
export function isInUpperHalf({ voxel, normal, point }: Click): boolean {
  return normal[1] === 0 ? point[1] - voxel[1] > 0.5 : normal[1] < 0;
}

/** `block` may be any state of its family. The result is not yet joined to its neighbours. */
export function oriented(stateAt: StateAt, block: State, click: Click): State {
  return block.shape && block.shape !== "plant"
    ? withProperties(block, { ...clearedFlags(block), ...propertiesFor(stateAt, block, click) })
    : block;
}

function propertiesFor(stateAt: StateAt, block: State, click: Click): Properties {
  const { normal } = click;
  const ahead = sideTowards(click.direction);
  const offWall = normal[0] !== 0 || normal[2] !== 0 ? sideTowards(normal) : undefined;
  const half = isInUpperHalf(click) ? "top" : "bottom";
  switch (block.shape) {
    case "slab":
      return { type: half };
    case "stairs":
      return { facing: ahead, half, shape: "straight" };
    case "door":
      return { facing: ahead, half: "lower", hinge: hingeFor(stateAt, click, ahead), open: "false" };
    case "trapdoor":
      return { facing: offWall ?? OPPOSITE[ahead], half, open: "false" };
    case "gate":
      return { facing: ahead, open: "false" };
    case "ladder":
      return { facing: offWall ?? OPPOSITE[ahead] };
    case "torch":
      return { facing: offWall ?? "up" };
    case "layer":
      return { layers: "1" };
    case "pillar":
      return { axis: normal[0] !== 0 ? "x" : normal[2] !== 0 ? "z" : "y" };
    default:
      return {};
  }
}

/** Away from a door beside it, so that the two make a pair; else on the side that was clicked. */
function hingeFor(stateAt: StateAt, click: Click, facing: Side): string {
  const voxel = voxelInFront(click);
  const hasDoor = (side: Side) => {
    const other = stateAt(beside(voxel, side));
    return other?.shape === "door" && facingOf(other) === facing;
  };
  const [left, right] = [hasDoor(LEFT_OF[facing]), hasDoor(RIGHT_OF[facing])];
  if (left !== right) return left ? "right" : "left";
  const [x, , z] = beside([0, 0, 0], RIGHT_OF[facing]);
  return x * (click.point[0] - voxel[0] - 0.5) + z * (click.point[2] - voxel[2] - 0.5) > 0 ? "right" : "left";
}
