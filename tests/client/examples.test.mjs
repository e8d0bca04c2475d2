// The examples, run as a user runs them. What they print is checked against what the daemon then holds.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { promisify } from "node:util";
import { scratchFolder, withDaemon } from "../operations/support/process.mjs";
import { SECRET } from "../operations/support/tokens.mjs";
import { projectRoot } from "../support/daemon.mjs";
import { daemonSuite } from "../support/suite.mjs";

await daemonSuite("the examples", ({ api, daemon }) => {
  async function run(example, ...flags) {
    const script = join(projectRoot, "web-viewer/client/examples", example);
    return (await promisify(execFile)(process.execPath, [script, "--url", daemon.url, ...flags])).stdout;
  }

  it("play a game in which one player gets the ore, once, one empties the chest, a plot holds and a blast is undone", async () => {
    for (const name of ["village", "village-2"]) {
      const output = await run("game-backend.mjs");
      assert.match(output, /ana lands at -5.5,0.0,0.5/);
      const [, winner] = output.match(/(\w+) gets 1 gold_ore/);
      assert.match(output, new RegExp(`${winner} holds 1 gold_ore\\.`));

      const world = api.world(name);
      const { commits } = await world.get("/edits");
      const loser = winner === "ana" ? "ben" : "ana";
      const looters = [...output.matchAll(/(\w+) takes 10 spice/g)].map(([, looter]) => looter);
      assert.deepEqual(
        commits.map(({ actor }) => actor),
        ["game", "game", "game", winner, ...looters, winner, loser, winner, "game"],
      );
      assert.deepEqual([looters.length, (await world.get("/voxels/-3/0/-3")).data], [1, {}]);
      assert.match((await world.get("/voxels/4/1/0")).block, /open=true/);
      assert.match(output, /ana sees ben at 0.5,0,0.5\.\nben sees ana at -5.5,0,0.5\./);
      assert.match(output, new RegExp(`${loser} may not blast at .*: that is ${winner}'s plot`));
      const { bounds } = await world.get("");
      const { counts } = await world.summary(bounds, 6);
      assert.deepEqual((await world.summary(bounds)).counts, { ...counts, air: counts.air - 1, gold_ore: 1 });
    }
  });

  it("play it too where there is a secret, with a token for each player", () =>
    withDaemon({ env: { VOXELD_SECRET: SECRET } }, async ({ daemon: { url } }) => {
      const script = join(projectRoot, "web-viewer/client/examples/game-backend.mjs");
      const play = (env) => promisify(execFile)(process.execPath, [script, "--url", url], { env });
      await assert.rejects(play({}), { code: 1, stderr: /VOXELD_SECRET/ });
      assert.match((await play({ VOXELD_SECRET: SECRET })).stdout, / ([1-9]\d*) of \1 voxels are back/);
    }));

  it("mine as much coal as the seam has lost, across two volumes, with each pose on record", async () => {
    const output = await run("miner.mjs", "--fast", "--ticks", "260", "--lane", "5");
    const [, printed] = output.match(/Won ([\d.]+) m³ of coal and [\d.]+ m³ of rock in 260 ticks/);
    const lost = [];
    for (const name of ["mine-a", "mine-b", "mine-c"]) {
      const world = api.world(name);
      const { bounds, voxel_size } = await world.get("");
      assert.equal(voxel_size, 0.1);
      lost.push((await world.summary(bounds, 1)).counts.coal - (await world.summary(bounds)).counts.coal);
    }
    assert.deepEqual(
      lost.map((voxels) => voxels > 0),
      [true, true, false],
    );
    assert.equal(printed, ((lost[0] + lost[1]) / 1000).toFixed(3));
    // One cycle takes about 0.6 m from a face 2.9 m wide and 2.3 m high.
    assert.ok(printed > 3 && printed < 5, `${printed} m³`);

    const { commits } = await api.world("mine-a").get("/edits?actor=miner-1&limit=1000");
    assert.deepEqual(
      commits.map(({ tick }) => tick),
      [...Array(260).keys()],
    );
    assert.deepEqual([...new Set(commits.map(({ meta }) => meta.phase))], ["sump", "shear", "trim", "raise"]);
    assert.ok(commits.every(({ meta }) => meta.roll_deg > 0 && meta.contacts < 256));
    assert.ok(commits.every(({ meta }) => meta.phase !== "shear" || meta.contacts > 50));
  });

  it("show the miner through presence, or record it in voxels", async () => {
    await run("miner.mjs", "--fast", "--ticks", "2", "--world", "recorded", "--record");
    const paintIn = async (name) =>
      (await api.world(name).summary((await api.world(name).get("")).bounds)).counts.paint;
    assert.ok((await paintIn("recorded-b")) > 1000);

    const script = join(projectRoot, "web-viewer/client/examples/miner.mjs");
    const miner = execFile(process.execPath, [script, "--url", daemon.url, "--world", "shown"]);
    try {
      await once(miner.stdout, "data");
      const socket = await api.world("shown-b").socket();
      socket.send({
        type: "subscribe",
        min: [0, 0, 0],
        max: [0, 0, 0],
        presence: { min: [0, 0, 0], max: [999, 99, 999] },
      });
      let message;
      while (!message?.present?.length) message = await socket.take();
      assert.deepEqual([message.present[0].state.parts.length, await paintIn("shown-b")], [8, undefined]);
    } finally {
      miner.kill();
    }
  });

  it("in docs/client.md print what their comments say, on a copy installed as it says", async () => {
    const page = readFileSync(join(projectRoot, "docs/client.md"), "utf8");
    const code = [...page.matchAll(/```js\n(.*?)```/gs)].map(([, snippet]) => snippet).join("");
    const promised = [...code.matchAll(/console\.log.* \/\/ (.*)/g)].map(([, line]) => line);
    const cwd = realpathSync(scratchFolder());
    writeFileSync(join(cwd, "package.json"), "{}");
    const install = page.match(/```sh\n(.*?)```/s)[1].replace("/path/to/voxeld/", '"$1"/');
    const env = { ...process.env, npm_config_prefer_offline: "true", npm_config_audit: "false" };
    await promisify(execFile)("sh", ["-ec", install, "sh", projectRoot], { cwd, env });
    const copy = join(cwd, "node_modules/@voxeld/client");
    assert.equal(realpathSync(copy), copy);
    assert.ok(existsSync(join(copy, "dist/generated/openapi.d.ts")));

    const options = { cwd, env: { VOXELD_URL: daemon.url } };
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      ["--input-type=module", "-e", code],
      options,
    );
    assert.deepEqual(stdout.trim().split("\n"), promised, stderr);
  });

  it("say in one line what is wrong with their options", async () => {
    await assert.rejects(run("miner.mjs", "--ticks", "many"), {
      code: 1,
      stderr: '--ticks must be a whole number, not "many".\n',
    });
    assert.match(await run("miner.mjs", "--help"), /--fast/);
  });
});
