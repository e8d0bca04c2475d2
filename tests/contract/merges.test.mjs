// Merging and comparing worlds: plain cases, and random histories against a model of arrays.
import assert from "node:assert/strict";
import { it } from "node:test";
import { PNG } from "pngjs";
import { boxQuery } from "../support/api.mjs";
import { daemonSuite, prune } from "../support/suite.mjs";

const at = (x) => [x, 0, 0];
const merge = (into, from, rest = {}, headers = {}) =>
  into.post("/merges", { source: { world: from.info.name }, ...rest }, headers);
const blocksAt = (world, ...xs) => Promise.all(xs.map((x) => world.blockAt(at(x))));

/** A row of voxels that crosses chunks. The model knows every state of every world, and each voxel's base. */
const ROW = { min: at(-40), max: at(39) };
const NAMES = ["air", "stone", "sand", "voxeld:bricks", "voxeld:plank_slab[type=top]", "voxeld:torch"];

async function rowOf(world) {
  const [ids, { blocks }] = [await world.ids(ROW), await world.get("/blocks")];
  return Array.from(ids, (id) => blocks[id].name);
}

async function playRandomHistory(api, firstSeed) {
  let seed = firstSeed;
  const below = (end) => {
    seed = (seed * 48271) % 2147483647;
    return seed % end;
  };
  const span = () => {
    const first = below(80);
    return [first, Math.min(79, first + below(30))];
  };
  const boxOf = ([first, last]) => ({ min: at(first - 40), max: at(last - 40) });
  const edit = async (side) => {
    const [[first, last], block] = [span(), NAMES[below(NAMES.length)]];
    await side.world.fill(boxOf([first, last]), block);
    side.row = side.row.map((name, x) => (first <= x && x <= last ? block : name));
  };

  const parent = { world: await api.createWorld(), row: Array(80).fill("air") };
  const sides = [parent];
  for (let forks = 0; forks < 2; forks++) {
    for (let edits = below(3); edits > 0; edits--) await edit(parent);
    sides.push({ world: await parent.world.fork(), row: parent.row, start: parent.row });
  }
  // Until it has a commit of its own, a fork is the very same moment as its parent, and merges count for both.
  for (const { world } of sides) await world.edit([], { meta: "parted" });
  // Each pair has a base of its own. The first fork parted from both others at its start.
  const bases = { "0,1": sides[1].start, "0,2": sides[2].start, "1,2": sides[1].start };
  const forksHaveMerged = Array(80).fill(false);
  let conflictsMet = 0;
  for (let step = 0; step < 60; step++) {
    const [into, kind] = [below(3), below(10)];
    const [ours, from] = [sides[into], (into + 1 + below(2)) % 3];
    if (kind < 5) await edit(ours);
    if (kind === 5 && step % 6 === 0 && (await ours.world.revision()) > 4) await prune(ours.world, 1);
    if (kind <= 5) continue;

    const [theirs, pair] = [sides[from], String([into, from].sort())];
    const [first, last] = below(2) ? span() : [0, 79];
    const isIn = (x) => first <= x && x <= last;
    const differs = (x) => isIn(x) && theirs.row[x] !== bases[pair][x] && theirs.row[x] !== ours.row[x];
    const conflicting = ours.row.flatMap((name, x) =>
      differs(x) && name !== bases[pair][x]
        ? [{ pos: at(x - 40), base: bases[pair][x], ours: name, theirs: theirs.row[x] }]
        : [],
    );
    const conflicts = ["fail", "ours", "theirs"][below(3)];
    const box = last - first < 79 ? boxOf([first, last]) : {};
    const body = { source: { world: theirs.world.info.name }, conflicts, ...box };
    const { status, json } = await ours.world.send("POST", "/merges", body);
    const where = `seed ${firstSeed}, step ${step}`;
    assert.deepEqual(
      json.conflicting?.sort((a, b) => a.pos[0] - b.pos[0]),
      conflicting,
      `${where}: ${json.detail}`,
    );
    assert.equal(status, conflicts === "fail" && conflicting.length > 0 ? 409 : 200, where);
    conflictsMet += conflicting.length;
    if (status === 200) {
      const isTaken = (x) => differs(x) && (conflicts === "theirs" || ours.row[x] === bases[pair][x]);
      ours.row = ours.row.map((name, x) => (isTaken(x) ? theirs.row[x] : name));
      bases[pair] = bases[pair].map((name, x) => (isIn(x) ? theirs.row[x] : name));
      for (let x = first; x <= last; x++) {
        forksHaveMerged[x] ||= pair === "1,2";
        // From the parent, the first fork also gets all that the second began with.
        if (into === 1 && from === 0 && !forksHaveMerged[x]) bases["1,2"] = bases["1,2"].with(x, sides[2].start[x]);
      }
    }
    assert.deepEqual(await rowOf(ours.world), ours.row, where);
    const { changed } = await ours.world.get(`/changes?from_world=${theirs.world.info.name}&runs=false`);
    assert.equal(changed, ours.row.filter((name, x) => name !== theirs.row[x]).length, where);
  }
  return conflictsMet;
}

await daemonSuite("merges", ({ api, daemon }) => {
  async function parted() {
    const live = await api.createWorld();
    await live.fill({ min: at(0), max: at(3) }, "stone");
    return [live, await live.fork()];
  }

  it("agree with a model through random edits, prunes and merges in all directions", async () => {
    const seeds = Array.from({ length: Number(process.env.MERGE_SEEDS ?? 8) }, (_, index) => 1801 + 977 * index);
    const conflicts = await Promise.all(seeds.map((seed) => playRandomHistory(api, seed)));
    assert.ok(conflicts.every((count) => count > 0));
  });

  it("keep the live world's chest and the fork's digging, and bring types with their textures", async () => {
    const [live, draft] = await parted();
    const picture = PNG.sync.write(new PNG({ width: 2, height: 2, fill: true }));
    await live.post("/blocks", { name: "chest" });
    await draft.post("/blocks", { name: "tile", textures: { all: "glaze" } });
    await draft.ok("PUT", "/textures/glaze", picture);
    await live.set(at(0), "chest");
    await draft.set(at(1), "air");
    await draft.set(at(2), "tile");
    const receipt = await merge(live, draft, { label: "back" });
    assert.deepEqual([receipt.revision, receipt.conflicts, receipt.added_blocks], [3, 0, ["tile"]]);
    assert.deepEqual(await blocksAt(live, 0, 1, 2, 3), ["chest", "air", "tile", "stone"]);
    assert.deepEqual(await live.get("/textures/glaze"), picture);

    await live.post("/reverts", { select: { label: "back" } });
    const kinds = (await live.get("/edits")).commits.map(({ kind }) => kind);
    assert.deepEqual(kinds, [undefined, undefined, "merge", "revert"]);
    assert.match((await merge(live, draft)).notes[0], /nothing new to merge/);
    assert.deepEqual(await blocksAt(live, 1, 2), ["stone", "stone"]);
  });

  it("settle a conflict once, in a commit, and give a retry the same answer after a restart", async () => {
    const [live, draft] = await parted();
    await live.set(at(0), "sand");
    await draft.set(at(0), "dirt");
    const conflicting = [{ pos: at(0), base: "stone", ours: "sand", theirs: "dirt" }];
    const problem = await live.refused("merge_conflict", "POST", "/merges", { source: { world: draft.info.name } });
    assert.deepEqual([problem.conflicts, problem.conflicting], [1, conflicting]);
    assert.deepEqual((await merge(live, draft, { dry_run: true })).conflicting, conflicting);
    const settle = () => merge(live, draft, { conflicts: "ours" }, { "Idempotency-Key": "settle" });
    const receipt = await settle();
    assert.deepEqual([receipt.revision, receipt.changed, receipt.conflicting], [3, 0, conflicting]);
    await daemon.restart();
    assert.deepEqual(await settle(), receipt);
    assert.equal((await merge(live, draft)).conflicts, 0);
    assert.equal((await merge(await live.fork(), draft)).conflicts, 0, "a fork knows of its parent's merges");
  });

  it("take an old revision, and then only what came after it", async () => {
    const [live, draft] = await parted();
    for (const x of [0, 1]) await draft.set(at(x), "sand");
    const from = (rev) => live.post("/merges", { source: { world: draft.info.name, rev } });
    assert.equal((await from(2)).changed, 1);
    await live.set(at(0), "dirt");
    assert.deepEqual([(await from(3)).changed, (await from(2)).changed, (await from(0)).changed], [1, 0, 0]);
    assert.deepEqual(await blocksAt(live, 0, 1), ["dirt", "sand"]);
  });

  it("keep their base when the parent is deleted and the forks are pruned", async () => {
    const [parent, left] = await parted();
    const right = await parent.fork();
    await left.set(at(0), "sand");
    await merge(right, left);
    await right.set(at(0), "dirt");
    await parent.ok("DELETE", "");
    // A change so noisy that the chunk is stored whole, and needs no older version.
    const noise = Uint16Array.from({ length: 31 * 1024 }, (_, cell) => 1 + (((cell * cell) >> 3) % 5));
    await left.ok("PUT", "/region?min=1,0,0&max=31,31,31", noise);
    // The first pass is over once the second has begun.
    for (const block of ["glass", "sand"]) {
      await left.set(at(-1), block);
      await prune(left, 1);
    }
    await daemon.restart();
    assert.equal((await merge(right, left)).conflicts, 0);
    assert.deepEqual(await blocksAt(right, -1, 0), ["sand", "dirt"]);
  });

  it("refuse worlds that are unrelated, the same or missing, and a pruned revision", async () => {
    const [live, draft] = await parted();
    const stranger = await api.createWorld();
    const refusal = (code, source) => live.refused(code, "POST", "/merges", { source });
    assert.match((await refusal("invalid", { world: stranger.info.name })).detail, /use a copy op/);
    assert.match((await refusal("invalid", { world: live.info.name })).detail, /itself/);
    await refusal("world_not_found", { world: "nowhere" });
    for (const x of [0, 1]) await draft.set(at(x), "sand");
    await prune(draft, 1);
    await refusal("pruned", { world: draft.info.name, rev: 2 });
  });

  it("compare any two worlds within a box, by the names of their blocks", async () => {
    const [plan, site] = [
      await api.createWorld({ blocks: [{ name: "beam" }, { name: "marker" }] }),
      await api.createWorld({ blocks: [{ name: "rubble" }, { name: "beam" }] }),
    ];
    await plan.edit(["beam", "marker"].map((block, x) => ({ op: "set", pos: at(x), block })));
    await site.edit(["beam", "rubble"].map((block, x) => ({ op: "set", pos: at(x), block })));
    const path = `/changes?from_world=${plan.info.name}`;
    const { removed, placed, chunks } = await site.get(`${path}&${boxQuery(ROW)}`);
    assert.deepEqual([removed, placed, chunks[0].runs], [{ marker: 1 }, { rubble: 1 }, [[1024, 1, 21]]]);
    assert.match((await site.refused("too_large", "GET", path)).detail, /give min and max/);
  });
});
