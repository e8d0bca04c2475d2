// Seeded ops of every kind, in and around a box.
import { BLOCKS, ID, LIMIT } from "./model.mjs";

const AXES = [0, 1, 2];
const clamp = (value) => Math.min(Math.max(value, -LIMIT), LIMIT - 1);

export function randomVoxel(random, { min, max }, margin = 0) {
  return AXES.map((axis) => clamp(random.int(min[axis] - margin, max[axis] + margin)));
}

export function randomBox(random, bounds, longest) {
  const min = randomVoxel(random, bounds, 3);
  return { min, max: min.map((value) => clamp(value + random.int(0, longest - 1))) };
}

function randomBlock(random) {
  const name = random.chance(0.25) ? "air" : random.pick(BLOCKS);
  return random.chance(0.2) ? ID[name] : name;
}

function shapeOf(random, kind, bounds) {
  const point = () => randomVoxel(random, bounds, 2).map((value) => clamp(value + random.real(0, 1)));
  const sweep = random.chance(0.4) ? { sweep: AXES.map(() => (random.chance(0.3) ? 0 : random.real(-4, 4))) } : {};
  if (kind === "box") return randomBox(random, bounds, 14);
  if (kind === "sphere") return { center: point(), radius: random.real(0.5, 6), ...sweep };
  const from = point();
  const inwards = (value) => (value > 0 ? -1 : 1);
  const straight = random.chance(0.2) ? random.int(0, 2) : -1;
  const to = from.map((value, axis) => {
    if (straight >= 0) return axis === straight ? value + inwards(value) * random.real(1, 9) : value;
    return clamp(value + random.real(-9, 9));
  });
  return { from, to, radius: random.real(0.5, 4), ...sweep };
}

function copyOf(random, bounds) {
  const longest = 12;
  return {
    ...randomBox(random, bounds, longest),
    to: randomVoxel(random, bounds, 3).map((value) => Math.min(value, LIMIT - longest)),
    ...(random.chance(0.7) && { rotate: random.pick([0, 90, 180, 270, -90, -180, -270]) }),
    ...(random.chance(0.5) && { mirror: random.pick(["x", "y", "z"]) }),
    ...(random.chance(0.3) && { air: false }),
  };
}

export function randomOp(random, bounds, kind = random.pick(["set", "box", "sphere", "cylinder", "copy"])) {
  const only = random.chance(0.25) && { only: ["air", "stone", randomBlock(random)].slice(random.int(0, 2)) };
  if (kind === "copy") return { op: kind, ...copyOf(random, bounds), ...only };
  if (kind === "set") return { op: kind, pos: randomVoxel(random, bounds), block: randomBlock(random), ...only };
  const hollow = random.chance(0.3) && { hollow: true };
  return { op: kind, ...shapeOf(random, kind, bounds), block: randomBlock(random), ...only, ...hollow };
}

/** Strata that fill the lower half of a box. */
export function strataOf({ min, max }) {
  const middle = min[1] + Math.floor((max[1] - min[1]) / 2);
  return [
    { block: "stone", below: middle - 3 },
    { block: "coal_ore", below: middle - 1 },
    { block: "grass", below: middle },
  ];
}
