// Every state of every shape, and plain geometry on boxes.
import { boxQuery } from "./api.mjs";

const FLAGS = ["false", "true"];
const COMPASS = ["north", "east", "south", "west"];
const sides = (values) => Object.fromEntries(COMPASS.map((side) => [side, values]));

export const SHAPES = {
  slab: { type: ["bottom", "top", "double"] },
  stairs: {
    facing: COMPASS,
    half: ["bottom", "top"],
    shape: ["straight", "inner_left", "inner_right", "outer_left", "outer_right"],
  },
  fence: sides(FLAGS),
  wall: { ...sides(["none", "low", "tall"]), up: FLAGS },
  pane: sides(FLAGS),
  door: { facing: COMPASS, half: ["lower", "upper"], hinge: ["left", "right"], open: FLAGS },
  trapdoor: { facing: COMPASS, half: ["bottom", "top"], open: FLAGS },
  gate: { facing: COMPASS, open: FLAGS, in_wall: FLAGS },
  ladder: { facing: COMPASS },
  torch: { facing: ["up", ...COMPASS] },
  plant: {},
  layer: { layers: ["1", "2", "3", "4", "5", "6", "7", "8"] },
  pillar: { axis: ["x", "y", "z"] },
};

function statesOf(shape) {
  let states = [[]];
  for (const [key, values] of Object.entries(SHAPES[shape]))
    states = states.flatMap((state) => values.map((value) => [...state, `${key}=${value}`]));
  return states.map((state) => (state.length ? `${shape}[${state}]` : shape));
}

export const ALL_STATES = Object.keys(SHAPES).flatMap(statesOf);

/** A world with a family named after each shape. */
export function createShapedWorld(api) {
  return api.createWorld({ blocks: Object.keys(SHAPES).map((shape) => ({ name: shape, shape })) });
}

/** The type of each voxel of a box, in the region's order. */
export async function typesIn(world, box) {
  const ids = await world.ids(box);
  const { blocks } = await world.get("/blocks");
  return Array.from(ids, (id) => blocks[id]);
}

export function exportOf(world, box, format) {
  return world.get(`/region?${boxQuery(box)}&format=${format}`);
}

/** Mirrors, then turns: each quarter takes +x to -z. */
export function turnedBox(box, { mirror, rotate = 0 }) {
  const axis = "xyz".indexOf(mirror);
  let [x0, y0, z0, x1, y1, z1] = box.map((value, at) => (at % 3 === axis ? 1 - box[(at + 3) % 6] : value));
  for (let turned = 0; turned < rotate; turned += 90) [x0, z0, x1, z1] = [z0, 1 - x1, z1, 1 - x0];
  return [x0, y0, z0, x1, y1, z1];
}

/** When a box that moves by `move` first overlaps `target`: 0 if it starts so, and Infinity if it never does. */
export function timeOfContact(min, max, move, target) {
  let [enter, leave] = [0, Number.POSITIVE_INFINITY];
  for (const axis of [0, 1, 2]) {
    const times = [(target[axis] - max[axis]) / move[axis], (target[axis + 3] - min[axis]) / move[axis]];
    enter = Math.max(enter, Math.min(...times));
    leave = Math.min(leave, Math.max(...times));
  }
  return enter < leave && enter <= 1 ? enter : Number.POSITIVE_INFINITY;
}
