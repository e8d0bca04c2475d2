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
});
