// The miner example's ground: three bounded worlds side by side along z. Site coordinates are in metres.
import { createFreshWorld } from "./command.mjs";

export const VOXEL = 0.1;
export const SEAM = { face: 6.4, floor: 0.8, roof: 3.2 };
const SIZE = [288, 72, 192];
const PANELS = ["a", "b", "c"];

export const BLOCKS = [
  { name: "coal", color: "#34353c" },
  { name: "shale", color: "#6b7078" },
  { name: "sandstone", color: "#c9a56f" },
  { name: "ironstone", color: "#9a5b3c" },
  // For a machine that is recorded in voxels. As liquids, they let collision lines through.
  { name: "paint", color: "#f2b114", type: "liquid", opacity: 1 },
  { name: "steel", color: "#b8bec8", type: "liquid", opacity: 1 },
  { name: "rubber", color: "#3a3d44", type: "liquid", opacity: 1 },
];

const STRATA = [
  ["stone", 4],
  ["shale", 8],
  ["coal", 19],
  ["shale", 20],
  ["coal", 32],
  ["sandstone", 42],
  ["ironstone", 45],
  ["sandstone", 53],
  ["shale", 58],
  ["sandstone", 63],
  ["dirt", 71],
  ["grass", 72],
];

/** The pit's steps, as [last x, lowest y] of what is dug away: its floor, the bench over the seam, and two more. */
const BENCHES = [
  [63, 8],
  [231, 34],
  [247, 47],
  [263, 60],
];

/** One bounded world, and the way from site metres to its voxels. */
class Panel {
  constructor(client, info) {
    this.info = info;
    this.world = client.world(info.id);
  }

  point(metres) {
    return metres.map((value, axis) => (value - this.info.position[axis]) / VOXEL);
  }

  box(min, max) {
    return { min: this.point(min).map(Math.round), max: this.point(max).map((value) => Math.round(value) - 1) };
  }

  overlaps([zMin, zMax]) {
    const start = this.info.position[2];
    return zMax > start && zMin < start + SIZE[2] * VOXEL;
  }
}

export async function openSite(client, name) {
  const panels = [];
  for (const [index, letter] of PANELS.entries()) {
    const info = await createFreshWorld(client, {
      name: `${name}-${letter}`,
      generator: "layers",
      voxel_size: VOXEL,
      position: [0, 0, (index * SIZE[2]) / 10],
      bounds: { min: [0, 0, 0], max: SIZE.map((side) => side - 1) },
      blocks: BLOCKS,
      params: { layers: STRATA.map(([block, below]) => ({ block, below })) },
    });
    const panel = new Panel(client, info);
    const ops = BENCHES.map(([x, y]) => ({ op: "box", min: [0, y, 0], max: [x, SIZE[1], SIZE[2]], block: "air" }));
    await panel.world.edit({ actor: "site", label: "open the pit", ops });
    panels.push(panel);
  }
  return panels;
}
