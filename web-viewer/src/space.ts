// Points, boxes and octree nodes. Coordinates are doubles, which hold every voxel position with 16 bits to spare.

export type Vec3 = readonly [x: number, y: number, z: number];

/** A node of 32³ cells, each 2^lod voxels a side. */
export type NodePos = readonly [lod: number, x: number, y: number, z: number];

/** Two corners. A box of voxels includes `max`; an extent is continuous, and ends there. */
export interface Box {
  readonly min: Vec3;
  readonly max: Vec3;
}

export const NODE_CELLS = 32;
export const COARSEST_LOD = 7;
export const DEGREE = Math.PI / 180;
export const AXES = [0, 1, 2] as const;
/** In the order of the API: +x -x +y -y +z -z. */
export const FACES = [0, 1, 2, 3, 4, 5] as const;
export const FACE_UP = 2;
export const EVERY_VOXEL: Box = {
  min: [-(2 ** 36), -(2 ** 36), -(2 ** 36)],
  max: [2 ** 36 - 1, 2 ** 36 - 1, 2 ** 36 - 1],
};

export const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

export const vec3 = (of: (axis: number) => number): Vec3 => [of(0), of(1), of(2)];
export const add = (a: Vec3, b: Vec3, times = 1) => vec3((axis) => a[axis] + b[axis] * times);
export const subtract = (a: Vec3, b: Vec3) => add(a, b, -1);
export const dot = (a: Vec3, b: Vec3) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const distance = (a: Vec3, b: Vec3) => Math.hypot(...subtract(a, b));
export const normalized = (a: Vec3) => add([0, 0, 0], a, 1 / Math.hypot(...a));
export const withAxis = (a: Vec3, axis: number, value: number) => vec3((i) => (i === axis ? value : a[i]));
export const voxelAt = (point: Vec3) => vec3((axis) => Math.floor(point[axis]));
export const faceNormal = (face: number) => vec3((axis) => (axis === face >> 1 ? 1 - 2 * (face & 1) : 0));

export const extentOf = (voxels: Box): Box => ({ min: voxels.min, max: add(voxels.max, [1, 1, 1]) });
export const centerOf = (extent: Box) => vec3((axis) => (extent.min[axis] + extent.max[axis]) / 2);
export const grown = (box: Box, by: number): Box => ({
  min: add(box.min, [-by, -by, -by]),
  max: add(box.max, [by, by, by]),
});

export function boxBetween(a: Vec3, b: Vec3): Box {
  return { min: vec3((axis) => Math.min(a[axis], b[axis])), max: vec3((axis) => Math.max(a[axis], b[axis])) };
}

export const boxAround = (voxel: Vec3, reach: number) => grown({ min: voxel, max: voxel }, reach);

export const isSameBox = (a: Box, b: Box) => `${a.min} ${a.max}` === `${b.min} ${b.max}`;
export const moved = (box: Box, by: Vec3): Box => ({ min: add(box.min, by), max: add(box.max, by) });

/** Of extents. Those that only touch do not overlap. */
export const overlaps = (a: Box, b: Box) =>
  AXES.every((axis) => a.min[axis] < b.max[axis] && a.max[axis] > b.min[axis]);

export function* voxelsIn({ min, max }: Box): Generator<Vec3> {
  for (let x = min[0]; x <= max[0]; x++) {
    for (let y = min[1]; y <= max[1]; y++) {
      for (let z = min[2]; z <= max[2]; z++) yield [x, y, z];
    }
  }
}

export const nodeKey = (node: readonly number[]) => `${node[0]}/${node[1]}/${node[2]}/${node[3]}`;
export const nodeSize = (lod: number) => NODE_CELLS << lod;
export const nodeCorner = (node: NodePos) => vec3((axis) => node[axis + 1] * nodeSize(node[0]));

/** 0 inside the cube. */
export function distanceToCube(point: Vec3, corner: Vec3, size: number): number {
  const gap = (axis: number) => Math.max(corner[axis] - point[axis], point[axis] - corner[axis] - size, 0);
  return Math.sqrt(gap(0) ** 2 + gap(1) ** 2 + gap(2) ** 2);
}

/** Where the camera is and how it is turned, in radians. At yaw 0 it looks along -z, and positive yaw turns left. */
export interface Pose {
  eye: Vec3;
  yaw: number;
  pitch: number;
}

export function axesOf({ yaw, pitch }: Omit<Pose, "eye">): { forward: Vec3; right: Vec3; up: Vec3 } {
  const [sinYaw, cosYaw, sinPitch, cosPitch] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return {
    forward: [-sinYaw * cosPitch, sinPitch, -cosYaw * cosPitch],
    right: [cosYaw, 0, -sinYaw],
    up: [sinYaw * sinPitch, cosPitch, cosYaw * sinPitch],
  };
}

export function poseLookingAt(eye: Vec3, target: Vec3): Pose {
  const [x, y, z] = subtract(target, eye);
  return { eye, yaw: Math.atan2(-x, -z), pitch: Math.atan2(y, Math.hypot(x, z)) };
}
