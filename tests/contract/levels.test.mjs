// Levels of detail and map tiles: edits show in them, at every revision and in forks.
import assert from "node:assert/strict";
import { it } from "node:test";
import { PNG } from "pngjs";
import { idsOf } from "../support/api.mjs";
import { assertSameIds, boxAt, ID, voxelsIn } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { daemonSuite, prune } from "../support/suite.mjs";

const LEVELS = [1, 2, 3, 4, 5, 6, 7];

const cellBox = (lod, cell) =>
  boxAt(
    cell.map((value) => value * 2 ** lod),
    [2 ** lod, 2 ** lod, 2 ** lod],
  );
const nodeOf = (cell) => cell.map((value) => Math.floor(value / 32));
const indexOf = (cell) => cell.reduce((index, value) => index * 32 + (((value % 32) + 32) % 32), 0);

async function cellsOf(world, lod, node, rev) {
  return idsOf(
    await world.get(`/chunks/${node.join("/")}?lod=${lod}&format=raw${rev === undefined ? "" : `&rev=${rev}`}`),
  );
}

async function tileOf(world, lod, x, z, query = "") {
  const { data, width, height } = PNG.sync.read(await world.get(`/map/${lod}/${x}/${z}.png${query}`));
  assert.deepEqual([width, height], [32, 32]);
  return (column, row) => [...data.subarray(4 * (32 * row + column), 4 * (32 * row + column + 1))];
}

const strongest = ([red, green, blue]) =>
  ["red", "green", "blue"][[red, green, blue].indexOf(Math.max(red, green, blue))];

await daemonSuite("levels of detail", ({ api, daemon }) => {
  it("keep a meadow green and level at every level", async () => {
    const world = await api.createWorld({ generator: "layers" });
    for (const lod of LEVELS) {
      const { quads } = await world.get(`/meshes/-1/-1/3?lod=${lod}&format=json`);
      assert.deepEqual(
        quads,
        [{ pos: [0, 31, 0], size: [32, 1, 32], face: "+y", block: ID.grass, ao: [0, 0, 0, 0] }],
        `level ${lod}`,
      );
    }
  });

  for (const lod of LEVELS) {
    it(`show an edit as large as a cell at level ${lod}, live and at each revision`, async () => {
      const world = await api.createWorld({ generator: "layers" });
      const [tower, pit] = [
        [-3, 2, 40],
        [-5, -1, 41],
      ];
      const [sky, ground] = [await cellsOf(world, lod, nodeOf(tower)), await cellsOf(world, lod, nodeOf(pit))];
      const socket = await world.socket();
      await socket.subscribe({ lods: [lod], runs: false });
      await world.fill(cellBox(lod, tower), "planks");
      await world.fill(cellBox(lod, pit), "air");
      const [built] = await socket.commitsUntil(2);
      assert.ok(
        built.stale.some((node) => String(node) === String([lod, ...nodeOf(tower)])),
        "the node should be stale",
      );

      const withTower = sky.slice().fill(ID.planks, indexOf(tower), indexOf(tower) + 1);
      assertSameIds(await cellsOf(world, lod, nodeOf(tower)), withTower);
      assert.equal((await world.get(`/meshes/${nodeOf(tower).join("/")}?lod=${lod}&format=json`)).quads.length, 6);
      assert.equal((await cellsOf(world, lod, nodeOf(pit)))[indexOf(pit)], ID.air);
      assertSameIds(await cellsOf(world, lod, nodeOf(pit), 1), ground);
      assertSameIds(await cellsOf(world, lod, nodeOf(tower), 0), sky);

      await world.post("/reverts", { select: { after: 0 } });
      assertSameIds(await cellsOf(world, lod, nodeOf(tower)), sky);
      assertSameIds(await cellsOf(world, lod, nodeOf(pit)), ground);
      assertSameIds(await cellsOf(world, lod, nodeOf(tower), 2), withTower);
    });
  }

  it("follow whole-cell edits through forks, pruning, deletion and a restart", async () => {
    const random = new Random(8);
    const lod = 3;
    const root = await api.createWorld();
    const lines = [{ world: root, states: [new Uint16Array(32768)], oldest: 0 }];
    const check = async ({ world, states, oldest }) => {
      for (let rev = oldest; rev < states.length; rev++) {
        assertSameIds(await cellsOf(world, lod, [-1, 0, 0], rev), states[rev], `${world.info.name} at ${rev}`);
      }
    };
    for (let step = 1; step <= 48; step++) {
      const line = random.pick(lines);
      if (step % 12 === 0) {
        const rev = random.int(0, line.states.length - 1);
        lines.push({ world: await line.world.fork(rev), states: line.states.slice(0, rev + 1), oldest: 0 });
        continue;
      }
      const cells = boxAt(
        [random.int(-9, -3), random.int(2, 5), random.int(2, 5)],
        [random.int(1, 3), 2, random.int(1, 3)],
      );
      const block = random.pick([ID.air, ID.stone, ID.sand, ID.wood]);
      await line.world.fill({ min: cellBox(lod, cells.min).min, max: cellBox(lod, cells.max).max }, block, { meta: 0 });
      const next = line.states.at(-1).slice();
      for (const cell of voxelsIn(cells)) next[indexOf(cell)] = block;
      line.states.push(next);
      if (random.chance(0.3)) await check({ ...line, oldest: line.states.length - 1 });
    }
    for (const line of lines) await check(line);

    await prune(root, 2);
    for (const line of lines) line.oldest = (await line.world.get("")).oldest_revision;
    await check(lines[0]);
    await lines.shift().world.ok("DELETE", "");
    await daemon.restart();
    for (const line of lines) await check(line);
  });

  it("do not make the land jump around a small edit", async () => {
    const world = await api.createWorld({ generator: "terrain", seed: 4 });
    const { spawn } = world.info;
    await world.edit([
      { op: "set", pos: spawn, block: "planks" },
      { op: "set", pos: [spawn[0] + 1, spawn[1] - 1, spawn[2]], block: "air" },
    ]);
    for (const lod of LEVELS.slice(1)) {
      const node = nodeOf(spawn.map((value) => Math.floor(value / 2 ** lod)));
      const [before, after] = [await cellsOf(world, lod, node, 0), await cellsOf(world, lod, node, 1)];
      const changed = before.filter((id, index) => id !== after[index]).length;
      assert.ok(changed <= (lod < 4 ? 2 : 0), `${changed} cells changed at level ${lod}`);
    }
  });

  it("draw map tiles with x to the right and z down, edits included", async () => {
    const blocks = [{ name: "roof", color: "#e01010" }];
    for (const lod of [0, 2, 5]) {
      const side = 32 * 2 ** lod;
      const bounds = { min: [-side, -side, side], max: [-side / 4 - 1, side, 2 * side - 1] };
      const world = await api.createWorld({ generator: "layers", blocks, bounds });
      await world.fill(cellBox(lod, [-32 + 5, 3, 32 + 20]), "roof");

      const pixel = await tileOf(world, lod, -1, 1);
      assert.deepEqual(
        [pixel(5, 20), pixel(20, 5), pixel(6, 20)].map(strongest),
        ["red", "green", "green"],
        `level ${lod}`,
      );
      assert.deepEqual([pixel(23, 9)[3], pixel(24, 9)[3]], [255, 0], `level ${lod}`);
      assert.equal(strongest((await tileOf(world, lod, -1, 1, "?rev=0"))(5, 20)), "green");
      await world.ok("PATCH", "/blocks/roof", { color: "#1010e0" });
      assert.equal(strongest((await tileOf(world, lod, -1, 1))(5, 20)), "blue");
    }
  });
});
