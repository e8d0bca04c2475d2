// A bounded world as one plain array, written from the API's description and sharing nothing with the daemon or the
// client. It is slow and obvious on purpose.
import assert from "node:assert/strict";

export const LIMIT = 2 ** 36;
/** The first built-in types, at the index of their id. */
export const BLOCKS = "air stone dirt grass sand snow water wood leaves planks glass coal_ore iron_ore gold_ore".split(
  " ",
);
export const ID = Object.fromEntries(BLOCKS.map((name, id) => [name, id]));

const AXES = [0, 1, 2];
const STEPS = [-1, 1].flatMap((step) => AXES.map((axis) => AXES.map((other) => (other === axis ? step : 0))));

export const plus = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const boxAt = (min, size) => ({ min, max: plus(min, minus(size, [1, 1, 1])) });
export const contains = ({ min, max }, pos) =>
  pos[0] >= min[0] && pos[0] <= max[0] && pos[1] >= min[1] && pos[1] <= max[1] && pos[2] >= min[2] && pos[2] <= max[2];
export const byCoordinates = (a, b) => a.map((value, axis) => value - b[axis]).find((gap) => gap !== 0) ?? 0;
const idOf = (block) => ID[block] ?? block;

export function* voxelsIn({ min, max }) {
  for (let x = min[0]; x <= max[0]; x++) {
    for (let y = min[1]; y <= max[1]; y++) {
      for (let z = min[2]; z <= max[2]; z++) yield [x, y, z];
    }
  }
}

/** The voxels of `[{chunk, runs}]`, as `[position, id]`. */
export function* voxelsOfRuns(chunks) {
  for (const { chunk, runs } of chunks) {
    for (const [start, length, id] of runs) {
      for (let index = start; index < start + length; index++) {
        const local = [Math.floor(index / 1024), Math.floor(index / 32) % 32, index % 32];
        yield [AXES.map((axis) => chunk[axis] * 32 + local[axis]), id];
      }
    }
  }
}

/** Compares two arrays of ids, and names the first difference rather than print them. */
export function assertSameIds(actual, expected, what = "ids") {
  assert.equal(actual.length, expected.length, `${what}: length`);
  for (let index = 0; index < expected.length; index++) {
    if (actual[index] !== expected[index])
      assert.fail(`${what}: index ${index} holds ${actual[index]}, not ${expected[index]}`);
  }
}

/** A convex measure that is at most 0 inside the shape, for a point given from `center` or `from`. */
function outsideness({ op, from, to, radius }) {
  if (op === "sphere") return (x, y, z) => Math.sqrt(x * x + y * y + z * z) - radius;
  const length = Math.hypot(...minus(to, from));
  const [ax, ay, az] = minus(to, from).map((value) => value / length);
  return (x, y, z) => {
    const along = x * ax + y * ay + z * az;
    const across = Math.sqrt((x - along * ax) ** 2 + (y - along * ay) ** 2 + (z - along * az) ** 2);
    return Math.max(across - radius, -along, along - length);
  };
}

/** A swept shape holds a point if the still shape holds it at any time, which a ternary search settles. */
function roundShape(op) {
  const measure = outsideness(op);
  const [sx, sy, sz] = op.sweep ?? [0, 0, 0];
  const reach = Math.hypot(sx, sy, sz);
  return (voxel) => {
    const [x, y, z] = plus(minus(voxel, op.center ?? op.from), [0.5, 0.5, 0.5]);
    const at = (time) => measure(x - time * sx, y - time * sy, z - time * sz);
    const still = at(0);
    if (still <= 0 || still > reach) return still <= 0;
    let [early, late] = [0, 1];
    while (late - early > 1e-10) {
      const third = (late - early) / 3;
      const first = at(early + third);
      // No other time left can change the sign, as the measure moves no faster than the shape.
      if (first < -1e-6 || first > reach * (late - early) + 1e-6) return first < 0;
      if (first < at(late - third)) late -= third;
      else early += third;
    }
    return at(early) <= 0;
  };
}

function boxAround(op) {
  if (op.op === "set") return { min: op.pos, max: op.pos };
  if (op.op === "box") return op;
  const ends = op.center ? [op.center] : [op.from, op.to];
  const points = [...ends, ...ends.map((end) => plus(end, op.sweep ?? [0, 0, 0]))];
  return {
    min: AXES.map((axis) => Math.floor(Math.min(...points.map((point) => point[axis])) - op.radius)),
    max: AXES.map((axis) => Math.ceil(Math.max(...points.map((point) => point[axis])) + op.radius)),
  };
}

export class Model {
  constructor(bounds, ids) {
    this.bounds = bounds;
    this.size = plus(minus(bounds.max, bounds.min), [1, 1, 1]);
    this.ids = ids ?? new Uint16Array(this.size[0] * this.size[1] * this.size[2]);
  }

  /** The land of the `layers` generator. */
  static layered(bounds, layers) {
    const model = new Model(bounds);
    for (const pos of voxelsIn(bounds))
      model.set(pos, idOf(layers.find(({ below }) => pos[1] < below)?.block ?? "air"));
    return model;
  }

  clone() {
    return new Model(this.bounds, this.ids.slice());
  }

  indexOf(pos) {
    const { min } = this.bounds;
    return ((pos[0] - min[0]) * this.size[1] + (pos[1] - min[1])) * this.size[2] + (pos[2] - min[2]);
  }

  positionOf(index) {
    const [, height, depth] = this.size;
    return plus(this.bounds.min, [
      Math.floor(index / (height * depth)),
      Math.floor(index / depth) % height,
      index % depth,
    ]);
  }

  get(pos) {
    return contains(this.bounds, pos) ? this.ids[this.indexOf(pos)] : 0;
  }

  set(pos, id) {
    if (contains(this.bounds, pos)) this.ids[this.indexOf(pos)] = id;
  }

  /** A new model with the ops applied. `sourceOf` gives the model that a copy's `source` names. */
  edited(ops, sourceOf) {
    const next = this.clone();
    for (const op of ops) {
      const only = op.only?.map(idOf);
      const writes = op.op === "copy" ? copied(op, op.source ? sourceOf(op.source) : next) : filled(op);
      for (const [pos, id] of writes) {
        if (!only || only.includes(next.get(pos))) next.set(pos, id);
      }
    }
    return next;
  }

  /** The indices at which `other` holds another block. */
  differences(other) {
    const indices = [];
    for (let index = 0; index < this.ids.length; index++) {
      if (this.ids[index] !== other.ids[index]) indices.push(index);
    }
    return indices;
  }

  /** What a receipt says of the change from this model to `next`. */
  changeTo(next) {
    const change = { changed: 0, removed: {}, placed: {} };
    const chunks = new Map();
    for (const index of this.differences(next)) {
      const [was, is] = [BLOCKS[this.ids[index]], BLOCKS[next.ids[index]]];
      change.changed++;
      change.removed[was] = (change.removed[was] ?? 0) + 1;
      change.placed[is] = (change.placed[is] ?? 0) + 1;
      const chunk = this.positionOf(index).map((value) => Math.floor(value / 32));
      chunks.set(String(chunk), chunk);
    }
    return { ...change, chunks: [...chunks.values()].sort(byCoordinates) };
  }

  counts(box = this.bounds) {
    const counts = {};
    for (const pos of voxelsIn(box)) counts[BLOCKS[this.get(pos)]] = (counts[BLOCKS[this.get(pos)]] ?? 0) + 1;
    return counts;
  }
}

function filled(op) {
  const box = boxAround(op);
  const inside = op.radius ? roundShape(op) : (pos) => contains(box, pos);
  const onShell = (pos) => STEPS.some((step) => !inside(plus(pos, step)));
  return [...voxelsIn(box)]
    .filter((pos) => inside(pos) && (!op.hollow || onShell(pos)))
    .map((pos) => [pos, idOf(op.block)]);
}

function copied(op, source) {
  const writes = [];
  for (const pos of voxelsIn(op)) {
    let last = minus(op.max, op.min);
    let local = minus(pos, op.min);
    const mirrored = ["x", "y", "z"].indexOf(op.mirror);
    if (mirrored >= 0) local[mirrored] = last[mirrored] - local[mirrored];
    for (let turns = ((op.rotate ?? 0) / 90 + 4) % 4; turns > 0; turns--) {
      local = [local[2], local[1], last[0] - local[0]];
      last = [last[2], last[1], last[0]];
    }
    if (op.air !== false || source.get(pos) !== 0) writes.push([plus(op.to, local), source.get(pos)]);
  }
  return writes;
}

/** The part of a receipt that `Model.changeTo` predicts. */
export function changeOf({ changed, removed, placed, chunks }) {
  return { changed, removed, placed, chunks };
}
