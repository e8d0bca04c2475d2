// Saves that the game wrote, against the answers that come with them. They are not part of the project: SAMPLE_FILES
// names a folder whose more/ holds them and their expected.json.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { it } from "node:test";
import { inflateSync } from "node:zlib";
import nbt from "prismarine-nbt";
import { projectRoot } from "../support/daemon.mjs";
import { imported } from "../support/saves.mjs";
import { daemonSuite } from "../support/suite.mjs";

const folder = resolve(projectRoot, process.env.SAMPLE_FILES ?? "build/samples", "more");
const answersPath = join(folder, "expected.json");
const answers = existsSync(answersPath) ? JSON.parse(readFileSync(answersPath)) : {};
const samples = Object.entries(answers).filter(([path]) => /^(anvil|worlds)\//.test(path));

const partsOf = (state) => state.split(/[[\],]/).filter(Boolean);
const familyOf = (state) => partsOf(state)[0];
/** The answers spell numeric blocks as 1.13 did, and guess at what depends on neighbours. */
const RENAMED = { "minecraft:sign": "minecraft:oak_sign" };
const GUESSED = /^(hinge|powered|shape|type|north|east|south|west)=/;

async function assertProbe(world, { at, state, table_state }, mayBeUnfinished) {
  const found = await world.blockAt(at);
  if (found === "air" && mayBeUnfinished) return false;
  if (state) assert.equal(found, state, `at ${at}`);
  for (const part of partsOf(table_state ?? "").filter((part) => !GUESSED.test(part)))
    assert.ok(partsOf(found).includes(RENAMED[part] ?? part), `${found} at ${at} is not ${table_state}`);
  return true;
}

/** Of all that is not air: how many there are, and the sums of their coordinates. */
async function census(world, { min, max }) {
  const found = { count: 0, sums: [0, 0, 0] };
  for (let x = min[0]; x <= max[0]; x += 256) {
    const ids = await world.ids({ min: [x, min[1], min[2]], max: [Math.min(x + 255, max[0]), max[1], max[2]] });
    const [height, depth] = [max[1] - min[1] + 1, max[2] - min[2] + 1];
    for (let i = 0; i < ids.length; i++) {
      if (!ids[i]) continue;
      found.count++;
      found.sums[0] += x + Math.floor(i / (height * depth));
      found.sums[1] += min[1] + (Math.floor(i / depth) % height);
      found.sums[2] += min[2] + (i % depth);
    }
  }
  return found;
}

/** The finished chunks of a region, by "x,z". */
function finishedChunks(path) {
  const file = readFileSync(path);
  const chunks = new Map();
  for (let slot = 0; slot < 1024; slot++) {
    const start = file.readUIntBE(4 * slot, 3) * 4096;
    if (!start) continue;
    const root = nbt.simplify(
      nbt.parseUncompressed(inflateSync(file.subarray(start + 5, start + 4 + file.readUInt32BE(start)))),
    );
    const chunk = root.Level ?? root;
    if (chunk.Status === "full") chunks.set(`${chunk.xPos},${chunk.zPos}`, chunk);
  }
  return chunks;
}

/** Compares the voxels in which either we or the game have a level between dark and full. */
async function compareLight(world, chunks) {
  const steps = [-1, 0, 1];
  const isRinged = ({ xPos, zPos }) => steps.every((x) => steps.every((z) => chunks.has(`${xPos + x},${zPos + z}`)));
  const tallies = { SkyLight: { same: 0, all: 0 }, BlockLight: { same: 0, all: 0 } };
  for (const chunk of [...chunks.values()].filter((chunk) => chunk.isLightOn && isRinged(chunk)))
    for (const section of chunk.sections ?? chunk.Sections) {
      if (!section.SkyLight && !section.BlockLight) continue;
      // The game keeps light below the world's floor too, where a world of ours has open air.
      if (section.Y < (chunk.yPos ?? 0)) continue;
      const ours = await world.get(`/light/${chunk.xPos >> 1}/${section.Y >> 1}/${chunk.zPos >> 1}?format=raw`);
      const first = 16 * (1024 * (chunk.xPos & 1) + 32 * (section.Y & 1) + (chunk.zPos & 1));
      for (const [kind, shift] of [
        ["SkyLight", 4],
        ["BlockLight", 0],
      ])
        for (let i = 0; i < 4096 && (section[kind] || kind === "BlockLight"); i++) {
          const theirs = ((section[kind]?.[i >> 1] ?? 0) >> (4 * (i & 1))) & 15;
          const level = (ours[first + 1024 * (i & 15) + 32 * (i >> 8) + ((i >> 4) & 15)] >> shift) & 15;
          if (theirs % 15 === 0 && level % 15 === 0) continue;
          tallies[kind].all++;
          tallies[kind].same += level === theirs;
        }
    }
  return tallies;
}

await daemonSuite("public saves", ({ api, daemon }) => {
  if (samples.length === 0) it("gives their blocks and their light", { skip: `there is no ${answersPath}` });

  for (const [index, [path, expected]] of samples.entries()) {
    const name = `sample-${index}`;
    const world = api.world(name);

    it(`gives the blocks, counts and probes of ${path}`, async () => {
      const report = await imported(daemon.url, join(folder, path), name);
      const isAllFinished = expected.chunks === expected.chunks_finished;
      assert.deepEqual(
        [report.chunks, report.unfinished_chunks, report.changed + report.structure_voids, report.entities],
        [
          expected.chunks_finished,
          expected.chunks - expected.chunks_finished,
          expected.non_air_finished,
          expected.entities,
        ],
      );
      assert.equal(report.block_entities + report.stray_block_entities, expected.block_entities_finished);
      if (expected.spawn) assert.deepEqual((await world.get("")).spawn, expected.spawn);

      let met = 0;
      for (const probe of expected.probes) met += await assertProbe(world, probe, !isAllFinished);
      assert.ok(met >= expected.probes.length / 2, `only ${met} probes lie in finished chunks`);
      if (!isAllFinished) return;
      const families = {};
      for (const [state, count] of Object.entries((await world.summary(expected.bounds)).counts))
        families[familyOf(state)] = (families[familyOf(state)] ?? 0) + count;
      for (const [family, count] of expected.top5) assert.equal(families[family], count, family);
      if (report.structure_voids) return;
      assert.deepEqual(await census(world, expected.bounds), {
        count: expected.non_air,
        sums: expected.coordinate_sums,
      });
    });

    if (!/1\.14\.4|1\.16|1\.19\.4/.test(path)) continue;
    it(`gives the game's own light in ${path}`, async (test) => {
      const tallies = await compareLight(world, finishedChunks(join(folder, path)));
      for (const [kind, { same, all }] of Object.entries(tallies)) {
        test.diagnostic(`${kind}: ${same} of ${all}, ${((100 * same) / all).toFixed(3)}%`);
        assert.ok(all > 1000 && same >= 0.99 * all, `${kind} is the same in ${same} of ${all} voxels`);
      }
    });
  }
});
