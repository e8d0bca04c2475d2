// The room that a block takes in its voxel. The daemon defines the boxes of every state; this only reads them.
import { FACES, perAxis } from "../coords.js";
import type { BlockType, Face, Point, Quad } from "../types.js";

/** A continuous box, which ends at `max`. A face is one with no thickness. */
export interface Extent {
  readonly min: Point;
  readonly max: Point;
}

export type Geometry = Pick<BlockType, "type" | "size" | "boxes" | "collides" | "cutout" | "shape">;
type Axis = 0 | 1 | 2;

const AXES: readonly Axis[] = [0, 1, 2];
const AXIS_OF: Record<Face, Axis> = { "+x": 0, "-x": 0, "+y": 1, "-y": 1, "+z": 2, "-z": 2 };
const facesByType = new WeakMap<Geometry, readonly (readonly Extent[])[]>();

const withAxis = (point: Point, axis: Axis, value: number) => perAxis((each) => (each === axis ? value : point[each]));

/** Within the voxel, from 0 to 1. They may overlap. */
export function boxesOf({ boxes, size: [x, y, z] }: Geometry): Extent[] {
  if (!boxes) return [{ min: [(1 - x) / 2, 0, (1 - z) / 2], max: [(1 + x) / 2, y, (1 + z) / 2] }];
  return boxes.map(([x0, y0, z0, x1, y1, z1]) => ({ min: [x0, y0, z0], max: [x1, y1, z1] }));
}

/** The boxes that stop a walker. */
export function collisionBoxes(type: Geometry): Extent[] {
  return type.type === "solid" && type.collides !== false ? boxesOf(type) : [];
}

/** Whether it is one box, as large as the voxel. */
export function fillsVoxel({ boxes, size }: Geometry): boolean {
  if (!boxes) return size.every((side) => side >= 1);
  return boxes.length === 1 && boxes.every((box) => box.every((place, index) => place === (index < 3 ? 0 : 1)));
}

/** The surface of the union of the boxes that looks one way, as rectangles that do not overlap. */
export function exposedFaces(type: Geometry, face: Face): readonly Extent[] {
  let faces = facesByType.get(type);
  if (!faces) {
    const boxes = boxesOf(type);
    faces = FACES.map((each) => surfaceOf(boxes, each));
    facesByType.set(type, faces);
  }
  return faces[FACES.indexOf(face)] ?? [];
}

/** Whether the boxes cover one whole side of the voxel. */
export function coversSide(type: Geometry, face: Face): boolean {
  const axis = AXIS_OF[face];
  const side = face[0] === "+" ? 1 : 0;
  const onSide = exposedFaces(type, face).filter(({ min }) => min[axis] === side);
  const whole: Extent = { min: [0, 0, 0], max: [1, 1, 1] };
  return without(whole, onSide, axis).length === 0;
}

/** The rectangles that a mesh's quad stands for, in cells from the corner of its node. */
export function expandQuad({ pos, size, face }: Quad, type: Geometry): Extent[] {
  return exposedFaces(type, face).map(({ min, max }) => ({
    min: perAxis((axis) => pos[axis] + min[axis]),
    max: perAxis((axis) => pos[axis] + size[axis] - 1 + max[axis]),
  }));
}

function surfaceOf(boxes: readonly Extent[], face: Face): Extent[] {
  const axis = AXIS_OF[face];
  const sign = face[0] === "+" ? 1 : -1;
  const front = (box: Extent) => (sign > 0 ? box.max : box.min)[axis];
  const back = (box: Extent) => (sign > 0 ? box.min : box.max)[axis];
  return boxes.flatMap((box, index) => {
    const plane = front(box);
    // Where two boxes end in one plane, the earlier one has the face.
    const covers = boxes.filter((other, at) =>
      front(other) === plane ? at < index : sign * (front(other) - plane) > 0 && sign * (back(other) - plane) <= 0,
    );
    return without({ min: withAxis(box.min, axis, plane), max: withAxis(box.max, axis, plane) }, covers, axis);
  });
}

/** What is left of a rectangle, seen along `normal`. */
function without(rectangle: Extent, holes: readonly Extent[], normal: Axis): Extent[] {
  const across = AXES.filter((axis) => axis !== normal);
  return holes.reduce((left, hole) => left.flatMap((each) => cut(each, hole, across)), [rectangle]);
}

function cut({ min, max }: Extent, hole: Extent, axes: readonly Axis[]): Extent[] {
  if (axes.some((axis) => hole.max[axis] <= min[axis] || hole.min[axis] >= max[axis])) return [{ min, max }];
  const pieces: Extent[] = [];
  for (const axis of axes) {
    if (min[axis] < hole.min[axis]) pieces.push({ min, max: withAxis(max, axis, hole.min[axis]) });
    if (max[axis] > hole.max[axis]) pieces.push({ min: withAxis(min, axis, hole.max[axis]), max });
    min = withAxis(min, axis, Math.max(min[axis], hole.min[axis]));
    max = withAxis(max, axis, Math.min(max[axis], hole.max[axis]));
  }
  return pieces;
}
