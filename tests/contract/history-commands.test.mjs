// The commands that work on a world's history, run as a user would run them.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { it } from "node:test";
import { daemonBinary } from "../support/daemon.mjs";
import { daemonSuite } from "../support/suite.mjs";

const row = (from, to) => ({ min: [from, 0, 0], max: [to, 0, 0] });

await daemonSuite("commands for history", ({ api, daemon }) => {
  function voxeld(world, ...args) {
    const env = { VOXELD_URL: daemon.url, VOXELD_WORLD: world.info.name };
    return new Promise((done) => {
      execFile(daemonBinary, args, { env }, (error, stdout, stderr) => {
        done({ exit: error ? (error.signal ?? error.code) : 0, stdout, stderr });
      });
    });
  }

  async function says(world, ...args) {
    const { exit, stdout, stderr } = await voxeld(world, ...args);
    assert.equal(exit, 0, stderr);
    return stdout;
  }

  async function fails(message, world, ...args) {
    const { exit, stdout, stderr } = await voxeld(world, ...args);
    assert.match(stderr, message);
    assert.equal(exit, 1);
    return stdout;
  }

  it("forks at a revision, and once for a key", async () => {
    const world = await api.createWorld();
    await world.set([0, 0, 0], "stone");
    await world.set([0, 0, 0], "dirt");
    const args = ["fork", 'the "past"', "--rev", "1", "--idempotency-key", "k"];
    const said = await says(world, ...args);
    const fork = api.world('the "past"');
    const { id } = await fork.get("");
    assert.equal(said, `Forked "the "past"" from "${world.info.name}" at revision 1. Its id is ${id}.\n`);
    assert.equal(await fork.blockAt([0, 0, 0]), "stone");
    assert.equal(await says(world, ...args), `This was done before with the same key. The answer was:\n${said}`);
    assert.equal(JSON.parse(await says(world, "fork", "newest", "--json")).revision, 2);
    await fails(/already a world named "newest"/, world, "fork", "newest");
    await fails(/--rev must/, world, "fork", "other", "--rev", "soon");
  });

  it("reverts what its flags choose, and says what it skipped", async () => {
    const world = await api.createWorld();
    await world.fill(row(0, 3), "stone", { actor: "mallory" });
    await world.set([0, 0, 0], "dirt", { actor: "ana" });
    const revert = (...args) => says(world, "revert", "--actor", "mallory", ...args);
    assert.match(await revert("--dry-run"), /^A dry run: it would change 3 voxels\.\n.*3 of stone.*Skipped 1 voxel /s);
    assert.equal(await world.revision(), 2);

    const logged = ["--log-actor", "bo", "--log-label", "tidy", "--tick", "7"];
    assert.match(await revert("--min", "3,0,0", "--max", "9,0,0", ...logged), /^Revision 3 changed 1 voxel\./);
    const [{ actor, label, tick }] = (await world.get("/edits?after=2")).commits;
    assert.deepEqual([actor, label, tick], ["bo", "tidy", 7]);
    assert.match(await revert("--after", "1"), /^No voxel changed\. The world is at revision 3\./);
    assert.equal(JSON.parse(await revert("--until", "1", "--conflicts", "force", "--json")).changed, 3);
    assert.equal(await world.blockAt([0, 0, 0]), "air");
  });

  it("reverts nothing when the choice is missing or wrong", async () => {
    const world = await api.createWorld();
    await world.set([0, 0, 0], "stone");
    await fails(/say what to undo/, world, "revert");
    await fails(/--max/, world, "revert", "--min", "0,0,0");
    await fails(/skip.*force/, world, "revert", "--after", "0", "--conflicts", "maybe");
    assert.equal(await world.revision(), 1);
  });

  it("reverts by label, and prints the receipt's notes", async () => {
    const world = await api.createWorld();
    await world.set([0, 0, 0], "stone", { actor: "Mallory", label: "one" });
    await world.set([1, 0, 0], "stone", { label: "two" });
    const { notes } = await world.post("/reverts", { select: { actor: "mallory" } });
    const said = await says(world, "revert", "--actor", "mallory");
    assert.equal(said, `No voxel changed. The world is at revision 2.\nNote: ${notes.join("\nNote: ")}\n`);
    await says(world, "revert", "--label", "two");
    assert.deepEqual([await world.blockAt([0, 0, 0]), await world.blockAt([1, 0, 0])], ["stone", "air"]);
  });

  it("compares revisions and worlds", async () => {
    const world = await api.createWorld();
    await world.fill(row(30, 33), "stone", { label: "wall" });
    const fork = await world.fork();
    await fork.set([30, 0, 0], "dirt", { actor: "ana" });
    const diff = (...args) => says(fork, "diff", ...args);
    assert.match(
      await diff("--from", "0", "--to", "1"),
      /^From revision 0 to revision 1, 4 voxels changed in 2 chunks/,
    );
    assert.match(await diff("--from", "0", "--min", "32,0,0", "--max", "40,0,0"), / 2 voxels changed in 1 chunk\./);
    assert.match(await diff("--from", "0", "--actor", "ana"), / 1 voxel changed/);
    assert.doesNotMatch(await diff("--from", "0", "--label", "wall"), /dirt/);
    assert.match(await diff("--from", "2"), /no voxel changed/);
    assert.match(await diff("--from-world", world.info.name), /\n {2}Removes 1 of stone\.\n {2}Places 1 of dirt\.\n$/);
    assert.deepEqual(JSON.parse(await diff("--from", "1", "--json")), await fork.get("/changes?from=1"));
    await fails(/--from or --from-world/, fork, "diff");
  });

  it("counts changed data, and names only the commonest of many types", async () => {
    const [blocks, fresh] = [
      Array.from({ length: 22 }, (_, index) => ({ name: `b${index}` })),
      await api.createWorld(),
    ];
    const world = await fresh.fork();
    for (const block of blocks) await world.post("/blocks", block);
    await world.edit(blocks.map(({ name }, x) => ({ op: "box", min: [x, 0, 0], max: [x, x, 0], block: name })));
    const commonest = Array.from({ length: 20 }, (_, rank) => `  Places ${22 - rank} of b${21 - rank}.\n`).join("");
    const merged = await says(fresh, "merge", world.info.name);
    assert.ok(merged.includes(`air.\n${commonest}  Places 2 more types.\n  Adds the block type`), merged);
    assert.match(merged, /(\n {2}Adds the block type b\d+\.){20}\n {2}Adds 2 more types\.\n$/);

    await world.edit([{ op: "data", pos: [0, 0, 0], data: 1 }]);
    assert.match(await says(world, "diff", "--from", "1"), /no block changed\.\n {2}Changes the data of 1 voxel\.\n$/);
    assert.equal(
      await says(world, "revert", "--after", "1"),
      "Revision 3 changed 0 voxels.\n  Changes the data of 1 voxel.\n",
    );
  });

  it("merges a revision, a box and then the rest", async () => {
    const world = await api.createWorld();
    const fork = await world.fork();
    await fork.fill(row(0, 3), "stone");
    await fork.post("/blocks", { name: "marble" });
    await fork.set([9, 0, 0], "marble");
    const merge = (...args) => says(world, "merge", fork.info.name, ...args);
    assert.match(await merge("--rev", "1", "--dry-run"), /^A dry run: it would change 4 voxels\./);
    assert.match(await merge("--min", "0,0,0", "--max", "0,0,0"), /^Revision 1 changed 1 voxel\./);
    assert.match(await merge("--label", "rest"), /^Revision 2 changed 4 voxels\..*Adds the block type marble\./s);
    assert.equal((await world.get("/edits?after=1")).commits[0].label, "rest");
    assert.match(await merge(), /^No voxel changed/);
    await fails(/HTTP 4/, world, "merge", (await api.createWorld()).info.name);
  });

  it("lists a merge's conflicts, and fails until they are settled", async () => {
    const world = await api.createWorld();
    const fork = await world.fork();
    await world.fill(row(0, 22), "stone");
    await fork.fill(row(0, 22), "dirt");
    const merge = ["merge", fork.info.name];
    const listed = await fails(/HTTP 409/, world, ...merge);
    assert.match(listed, /^Both worlds changed 23 voxels.*\n {2}0,0,0 was air; ours is stone, and theirs is dirt\.\n/);
    assert.match(listed, /\n {2}And 3 more\.\n$/);
    assert.equal(JSON.parse(await fails(/HTTP 409/, world, ...merge, "--json")).conflicting.length, 23);
    assert.ok((await says(world, ...merge, "--dry-run")).includes(listed));
    assert.equal(await world.revision(), 1);
    assert.match(await says(world, ...merge, "--conflicts", "theirs"), /^Revision 2 changed 23 voxels\./);
    assert.equal(await world.blockAt([0, 0, 0]), "dirt");
  });
});
