// The miner example's machine: where it is at each tick, and its shapes as ops, rays and a mover. Lengths are in metres.
import { BLOCKS, SEAM, VOXEL } from "./miner-site.mjs";

export const TICKS_PER_SECOND = 30;
export const LANES = 17;
export const MACHINE_BLOCKS = ["paint", "steel", "rubber"];

const LANE_PITCH = 3.36;
const CYCLES_PER_LANE = 27;
const TICKS_PER_CYCLE = 8 * TICKS_PER_SECOND;
const SUMP = 0.6;
const DRUM_RADIUS = 0.55;
const DRUM_WIDTH = 2.9;
const BOOM_REACH = 2.2;
const BODY_LENGTH = 3.4;
const LINE_LENGTH = DRUM_RADIUS + 0.25;

const HIGH = SEAM.roof - 0.2;
const LOW = SEAM.floor + DRUM_RADIUS;
/** One cycle: sump in at the roof, shear down, trim the floor on the way back, and raise the boom. */
const CYCLE = [
  { phase: "sump", until: 0.25, from: [0, HIGH], to: [SUMP, HIGH] },
  { phase: "shear", until: 0.7, from: [SUMP, HIGH], to: [SUMP, LOW] },
  { phase: "trim", until: 0.85, from: [SUMP, LOW], to: [0, LOW] },
  { phase: "raise", until: 1, from: [0, LOW], to: [SUMP, HIGH] },
];

const add = (a, b, times = 1) => a.map((value, axis) => value + times * b[axis]);
const round = (value) => Math.round(value * 1000) / 1000;

/** The pose is plain JSON, so that it can go into each commit's `meta`. */
export function poseAt(tick, firstLane) {
  const cycles = Math.floor(tick / TICKS_PER_CYCLE);
  const lane = (firstLane + Math.floor(cycles / CYCLES_PER_LANE)) % LANES;
  const time = (tick % TICKS_PER_CYCLE) / TICKS_PER_CYCLE;
  const index = CYCLE.findIndex(({ until }) => time < until);
  const { phase, until, from, to } = CYCLE[index];
  const start = CYCLE[index - 1]?.until ?? 0;
  const [ahead, height] = add(from, add(to, from, -1), (time - start) / (until - start));
  const x = SEAM.face - DRUM_RADIUS + (cycles % CYCLES_PER_LANE) * SUMP + ahead;
  return {
    lane,
    phase,
    drum: [x, height, 0.24 + (lane + 0.5) * LANE_PITCH].map(round),
    roll_deg: round(3 + 2 * Math.sin(tick / 400)),
    yaw_deg: round(3 * Math.sin(tick / 170 + 1)),
  };
}

/** The z from which to which the machine and its lines reach. */
export function reach({ drum }) {
  return [drum[2] - DRUM_WIDTH / 2 - 0.2, drum[2] + DRUM_WIDTH / 2 + 0.2];
}

/** The point on the drum's axis at `share` of its width from the middle. */
function alongDrum({ drum, roll_deg, yaw_deg }, share) {
  const [roll, yaw] = [roll_deg, yaw_deg].map((degrees) => (degrees * Math.PI) / 180);
  return add(
    drum,
    [Math.sin(yaw) * Math.cos(roll), Math.sin(roll), Math.cos(yaw) * Math.cos(roll)],
    share * DRUM_WIDTH,
  );
}

function cylinder(panel, from, to, radius, block) {
  return { op: "cylinder", from: panel.point(from), to: panel.point(to), radius: radius / VOXEL, block };
}

/** All that the drum passes through on its way from the last pose. */
export function cutOp(panel, last, pose) {
  const op = cylinder(panel, alongDrum(pose, -0.5), alongDrum(pose, 0.5), DRUM_RADIUS, "air");
  return last.lane === pose.lane ? { ...op, sweep: add(last.drum, pose.drum, -1).map((metres) => metres / VOXEL) } : op;
}

export function eraseOp(panel, pose) {
  const [x] = pose.drum;
  const [zMin, zMax] = reach(pose);
  const box = panel.box([x - BOOM_REACH - BODY_LENGTH - 0.2, SEAM.floor - 0.3, zMin], [x + 1, HIGH + 1, zMax]);
  return { op: "box", ...box, block: "air", only: MACHINE_BLOCKS };
}

const pivotOf = ({ drum }) => [drum[0] - BOOM_REACH, SEAM.floor, drum[2]];

/** Rods, which have a `radius`, and boxes. */
function partsOf(pose) {
  const pivot = pivotOf(pose);
  const part = (min, max, block) => ({ from: add(pivot, min), to: add(pivot, max), block });
  const rod = (from, to, radius, block) => ({ from, to, radius, block });
  const arm = (side) => rod(add(pivot, [0, 0.9, side * 0.6]), alongDrum(pose, side * 0.2), 0.18, "paint");
  return [
    rod(alongDrum(pose, -0.5), alongDrum(pose, 0.5), DRUM_RADIUS - 0.05, "steel"),
    arm(-1),
    arm(1),
    part([-2.6, 0, -1.2], [0.4, 0.5, -0.7], "rubber"),
    part([-2.6, 0, 0.7], [0.4, 0.5, 1.2], "rubber"),
    part([-BODY_LENGTH, 0.9, -0.3], [-0.4, 1.3, 0.3], "steel"),
    part([-2.8, 0.3, -1.1], [0.2, 1.2, 1.1], "paint"),
    part([-2.6, 1.2, 0.4], [-1.7, 1.7, 1.1], "paint"),
  ];
}

export function drawOps(panel, pose) {
  return partsOf(pose).map(({ from, to, radius, block }) => ({
    ...(radius ? cylinder(panel, from, to, radius, block) : { op: "box", ...panel.box(from, to), block }),
    only: ["air"],
  }));
}

/** The machine for presence, with `parts` as the viewer draws them. */
export function moverOf(panel, pose) {
  const pivot = pivotOf(pose);
  const voxels = (metres) => Math.round((10 * metres) / VOXEL) / 10;
  const offset = (point) => add(point, pivot, -1).map(voxels);
  const parts = partsOf(pose).map(({ from, to, radius, block }) => {
    const { color } = BLOCKS.find(({ name }) => name === block);
    if (radius) return { from: offset(from), to: offset(to), width: voxels(2 * radius), color };
    const [, y, z] = add(from, add(to, from, -1), 0.5);
    const [, height, width] = add(to, from, -1).map(voxels);
    return { from: offset([from[0], y, z]), to: offset([to[0], y, z]), width, height, color };
  });
  return { key: "miner-1", pos: panel.point(pivot).map(round), state: { parts } };
}

/** Segments from the drum's axis out past its picks, in a spiral along it. */
export function collisionLines(panel, pose, count) {
  const start = panel.point(alongDrum(pose, -0.5));
  const axis = add(panel.point(alongDrum(pose, 0.5)), start, -1);
  return Array.from({ length: count }, (_, line) => {
    const origin = add(start, axis, (line + 0.5) / count);
    const to = add(origin, [Math.cos(line * 2.4), Math.sin(line * 2.4), 0], LINE_LENGTH / VOXEL);
    return { origin: origin.map(round), to: to.map(round) };
  });
}
