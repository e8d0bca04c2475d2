// Things to put in worlds.
import { PNG } from "pngjs";
import { boxQuery } from "../../support/api.mjs";
import { BLOCKS, boxAt } from "../../support/model.mjs";
import { Random } from "../../support/random.mjs";

export function npyFile(size, ids) {
  const header = `{'descr': '<u2', 'fortran_order': False, 'shape': (${size.join(", ")}), }`.padEnd(117);
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"), Buffer.from(ids.buffer)]);
}

/** Its file has about four bytes a pixel. */
export function noisyImage(seed, side) {
  const png = new PNG({ width: side, height: side });
  new Random(seed).fill(png.data, 0, 255);
  return PNG.sync.write(png, { filterType: 0 });
}

/** One commit that fills a cube with voxels which compress badly. Gives the cube and its ids. */
export async function writeNoise(world, seed, side) {
  const box = boxAt([-side / 2, -side / 2, -side / 2], [side, side, side]);
  const ids = new Random(seed).fill(new Uint16Array(side ** 3), 0, BLOCKS.length - 1);
  await world.ok("PUT", `/region?${boxQuery(box)}`, ids);
  return { box, ids };
}

/** Writes a few megabytes, in entries of a quarter each. */
export async function writeMegabytes(world) {
  for (let index = 0; index < 12; index++) await world.ok("PUT", `/textures/noise-${index}`, noisyImage(index, 256));
}

/** A commit for each label, each of which changes a voxel of the site. */
export async function writeLabels(world, labels) {
  for (const label of labels) {
    const revision = await world.revision();
    const pos = [revision % 16, 0, Math.floor(revision / 16) % 16];
    await world.set(pos, "planks", { label, meta: { label } });
  }
}

export async function labelsOf(world) {
  return (await world.get("/edits?limit=1000")).commits.map(({ label }) => label);
}
