// The commands that talk to a running daemon, run as a user would run them.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { Api, boxQuery } from "../support/api.mjs";
import { daemonBinary, projectRoot, startDaemon } from "../support/daemon.mjs";
import { structureFile } from "../support/minecraft-files.mjs";
import { daemonSuite, eventually } from "../support/suite.mjs";

const ESCAPE = "\u001b";
const SMALL_BOX = ["--min", "-8,-8,-8", "--max", "23,23,23"];
const scratch = fs.mkdtempSync(join(tmpdir(), "voxeld-commands-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

const newFolder = () => fs.mkdtempSync(join(scratch, "case-"));

/** `shell` is a script that runs the command as "$@". The result also has the running `child`. */
function voxeld(args, { input, env, shell } = {}) {
  const [program, ...rest] = [...(shell ? ["sh", "-c", shell, "sh"] : []), daemonBinary, ...args];
  const child = spawn(program, rest, { cwd: scratch, env: { PATH: process.env.PATH, ...env } });
  const [out, err] = [[], []];
  child.stdout.on("data", (bytes) => out.push(bytes));
  child.stderr.on("data", (bytes) => err.push(bytes));
  child.stdin.on("error", () => {}).end(input);
  const result = once(child, "close").then(([code, signal]) => {
    const bytes = Buffer.concat(out);
    return { exit: signal ?? code, bytes, stdout: bytes.toString(), stderr: Buffer.concat(err).toString() };
  });
  return Object.assign(result, { child });
}

async function succeeds(running) {
  const result = await running;
  assert.equal(result.exit, 0, result.stderr);
  return result;
}

async function fails(running, message, exit = 1) {
  const result = await running;
  assert.match(result.stderr, message);
  assert.equal(result.exit, exit);
  return result;
}

/** Runs `use(url)` against a server of the test's own. */
async function withServer(handle, use) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await use(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

async function withDaemon(options, use) {
  const daemon = await startDaemon(options);
  try {
    return await use(daemon);
  } finally {
    await daemon.close();
  }
}

function forward(incoming, outgoing, url) {
  const { method, headers } = incoming;
  incoming.pipe(
    request(url, { method, headers }, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers))),
  );
}

/** An array of 8-bit block ids, as NumPy writes it. */
function npy(shape, ids) {
  const header = `{'descr': '|u1', 'fortran_order': False, 'shape': (${shape}), }`.padEnd(117);
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"), Buffer.from(ids)]);
}

/** Checks that a failing download leaves the file that was there, and nothing beside it. */
async function keepsOldFile(download) {
  const folder = newFolder();
  const path = join(folder, "kept.raw");
  fs.writeFileSync(path, "last night's");
  await download(path, folder);
  assert.deepEqual(fs.readdirSync(folder), ["kept.raw"]);
  assert.equal(fs.readFileSync(path, "utf8"), "last night's");
}

await daemonSuite("commands", ({ api, daemon }) => {
  const run = (args, options = {}) => voxeld(args, { ...options, env: { VOXELD_URL: daemon.url, ...options.env } });
  const model = npy([3, 1, 2], [1, 2, 3, 0, 0, 4]);
  const modelPath = join(scratch, "model.npy");
  fs.writeFileSync(modelPath, model);

  it("import passes on every option, and negative coordinates", async () => {
    const [ours, theirs] = [await api.createWorld({ name: "ä b&c?" }), await api.createWorld()];
    const box = { min: [-6, -34, -3], max: [0, -32, 3] };
    for (const world of [ours, theirs]) await world.fill(box, "glass");
    const options = ["--rotate", "-90", "--mirror=x", "--air", "--actor", "ana", "--tick", "7", "--label", "a&b=c #1"];
    const { stdout, stderr } = await succeeds(
      run(["import", modelPath, "--world", "ä b&c?", "--at", "-5,-33,-1", ...options]),
    );
    await theirs.post("/imports?at=-5,-33,-1&rotate=270&mirror=x&air=true", model);
    assert.deepEqual(await ours.ids(box), await theirs.ids(box));
    const [{ actor, tick, label }] = (await ours.get("/edits?after=1")).commits;
    assert.deepEqual({ actor, tick, label }, { actor: "ana", tick: 7, label: "a&b=c #1" });
    assert.match(stdout, /4 voxels of npy, 2 x 1 x 3 .*\nRevision 2 changed 6 voxels/);
    assert.equal(stderr, "");
  });

  it("import says so when only data changes", async () => {
    const { info } = await api.createWorld();
    const place = async (entity, ...flags) => {
      const input = structureFile([1, 1, 1], [[[0, 0, 0], "minecraft:chest", entity]]);
      return (await succeeds(run(["import", "-", "--world", info.id, "--at", "0,0,0", ...flags], { input }))).stdout;
    };
    assert.doesNotMatch(await place(), /data/);
    const chest = { id: { type: "string", value: "minecraft:chest" } };
    assert.match(await place(chest, "--dry-run"), /\nThe data of 1 voxel would change\.\n$/);
    assert.match(await place(chest), /\nRevision 2 changed 0 voxels.*\nThe data of 1 voxel changed\.\n$/);
    assert.match(await place(chest), /Nothing changed/);
  });

  it("import reads standard input, and honours a dry run and an idempotency key", async () => {
    const world = await api.createWorld();
    const args = ["import", "-", "--world", world.info.id, "--at", "0,0,0"];
    assert.match((await succeeds(run([...args, "--dry-run"], { input: model }))).stdout, /would change 4 voxels/);
    assert.equal(await world.revision(), 0);
    for (let attempt = 0; attempt < 2; attempt++) {
      const { stdout } = await succeeds(run([...args, "--json", "--idempotency-key", "k"], { input: model }));
      assert.deepEqual([JSON.parse(stdout).revision, JSON.parse(stdout).changed], [1, 4]);
    }
    assert.match((await succeeds(run(args, { input: model }))).stdout, /Nothing changed/);
  });

  it("import says why it failed, in the daemon's words where it has them", async () => {
    const cut = model.subarray(0, -1);
    const { detail } = await api.world("main").refused("invalid", "POST", "/imports?at=0,0,0", cut);
    assert.ok((await fails(run(["import", "-", "--at", "0,0,0"], { input: cut }), /HTTP 400/)).stderr.includes(detail));
    const large = Buffer.alloc(8 << 20);
    await fails(run(["import", "-", "--at", "0,0,0", "--world", "nowhere"], { input: large }), /nowhere.*HTTP 404/);
    await fails(run(["import", "-", "--at", "0,0,0"]), /HTTP 400/);
    await fails(run(["import", "missing.vox", "--at", "0,0,0"]), /missing\.vox: No such file/);
    await fails(run(["import", scratch, "--at", "0,0,0"]), /holds no Minecraft land/);
    await fails(run(["import", modelPath]), /--at is required/);
    await fails(run(["import", modelPath, "--at", "1,2"]), /--at must be/);
    await fails(run(["import", "--at", "0,0,0"]), /needs PATH/, 2);
  });

  it("export writes what the route gives, in the format of the file's ending", async () => {
    const world = await api.createWorld();
    await world.fill({ min: [-3, -3, -3], max: [4, 0, 9] }, "stone");
    await world.set([0, 1, 0], "glass");
    const region = (query) => world.get(`/region?${boxQuery({ min: [-8, -8, -8], max: [23, 23, 23] })}&${query}`);
    const args = ["export", "--world", world.info.name, ...SMALL_BOX];
    for (const format of ["vox", "schem", "npy", "glb", "raw"]) {
      const path = join(newFolder(), `box.${format.toUpperCase()}`);
      assert.match((await succeeds(run([...args, path]))).stderr, /^Wrote revision 2 /);
      assert.deepEqual(fs.readFileSync(path), await region(`format=${format}`));
    }
    const { bytes } = await succeeds(run([...args, "-", "--format", "glb", "--rev", "1", "--lod", "1"]));
    assert.deepEqual(bytes, await region("format=glb&rev=1&lod=1"));
    await fails(run([...args, "box.obj"]), /--format/);
  });

  it("export shows what was approximated", async () => {
    const world = await api.createWorld({ blocks: [{ name: "shale", color: "#55595e" }] });
    await world.set([0, 0, 0], "shale");
    const note = (await world.send("GET", "/region?min=0,0,0&max=1,1,1&format=schem")).headers.get("voxel-note");
    const { stderr } = await succeeds(run(["export", "noted.schem", "--world", world.info.name, ...SMALL_BOX]));
    assert.ok(stderr.includes(`Note: ${note}`), stderr);
  });

  it("export replaces the target of a link, and keeps its mode", async () => {
    const folder = newFolder();
    const [target, link] = [join(folder, "target"), join(folder, "link.raw")];
    fs.writeFileSync(target, "old", { mode: 0o600 });
    fs.symlinkSync(target, link);
    await succeeds(run(["export", link, ...SMALL_BOX]));
    assert.ok(fs.lstatSync(link).isSymbolicLink());
    assert.deepEqual([fs.statSync(target).size, fs.statSync(target).mode & 0o777], [2 * 32 ** 3, 0o600]);
  });

  it("a refusal or a full disk fails, and leaves the old file", async () => {
    await keepsOldFile((path) => fails(run(["export", path, ...SMALL_BOX, "--rev", "99"]), /99.*HTTP 404/));
    await keepsOldFile((path) =>
      fails(run(["export", path, ...SMALL_BOX], { shell: 'ulimit -f 8; "$@"' }), /too large/),
    );
    await fails(run(["export", "-", "--format=raw", ...SMALL_BOX], { shell: '"$@" > /dev/full' }), /No space left/);
    await fails(run(["export", "no/such/folder.vox", ...SMALL_BOX]), /folder\.vox: No such file/);
  });

  it("a cut-off or foreign reply fails, and leaves the old file", async () => {
    const file = "HTTP/1.1 200 OK\r\nContent-Type: application/octet-stream\r\n";
    for (const [reply, message] of [
      [`${file}Content-Length: 100\r\n\r\nhalf`, /cut off/],
      [`${file}Transfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n`, /cut off/],
      [`${file}\r\nhalf`, /dropped the reply's length/],
      ["HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 6\r\n\r\nLog in", /not voxeld's/],
      ["HTTP/1.1 302 Found\r\nLocation: /login\r\nContent-Length: 0\r\n\r\n", /redirects to \/login/],
      ["", /no reply/],
    ]) {
      const answer = (incoming) => incoming.socket.end(reply);
      await withServer(answer, (url) => keepsOldFile((path) => fails(voxeld(["backup", path, "--url", url]), message)));
    }
  });

  it("Ctrl-C during a download leaves the old file", async () => {
    const stall = (_, outgoing) =>
      outgoing.writeHead(200, { "Content-Type": "application/octet-stream", "Content-Length": 100 }).write("half");
    await withServer(stall, (url) =>
      keepsOldFile(async (path, folder) => {
        const running = voxeld(["backup", path, "--url", url]);
        await eventually(() => fs.readdirSync(folder).some((name) => fs.statSync(join(folder, name)).size === 4));
        running.child.kill("SIGINT");
        await fails(running, /interrupted/, "SIGINT");
      }),
    );
  });

  it("backup writes a private file, from which the worlds can be restored", async () => {
    const world = await api.createWorld();
    await world.set([1, 2, 3], "gold_ore");
    const [path, dataDir] = [join(newFolder(), "worlds.backup"), newFolder()];
    await succeeds(run(["backup", path]));
    assert.equal(fs.statSync(path).mode & 0o777, 0o600);
    await succeeds(voxeld(["restore", path, "--data", dataDir]));
    const block = await withDaemon({ dataDir }, ({ url }) => new Api(url).world(world.info.name).blockAt([1, 2, 3]));
    assert.equal(block, "gold_ore");
  });

  it("pregenerate stores the whole box", async () => {
    const world = await api.createWorld({ generator: "terrain" });
    const before = world.info.generated_chunks;
    const box = ["--min", "-1000001,-33,-1", "--max", "-1000000,32,0"];
    const { stdout, stderr } = await succeeds(run(["pregenerate", "--world", world.info.name, ...box]));
    assert.match(stdout, /All 16 chunks/);
    assert.equal(stderr, "");
    assert.equal((await world.get("")).generated_chunks, before + 16);
  });

  it("Ctrl-C cancels the job, also behind a path prefix and a busy proxy", async () => {
    const polls = [];
    const relay = (incoming, outgoing) => {
      const path = incoming.url.replace(/^\/games\/voxels\//, "/");
      if (path === incoming.url) return outgoing.writeHead(404).end();
      if (incoming.method === "GET" && polls.push(path) === 1) return outgoing.writeHead(503).end();
      forward(incoming, outgoing, daemon.url + path);
    };
    await withServer(relay, async (url) => {
      const box = ["--min", "0,-256,0", "--max", "32767,255,32767"];
      const running = voxeld(["pregenerate", "--url", `${url}/games/voxels/`, ...box]);
      await eventually(() => polls.length > 1);
      running.child.kill("SIGINT");
      await fails(running, /cancelled after \d+ of 16777216 chunks/, "SIGINT");
      assert.equal((await api.get(polls[0])).state, "cancelled");
    });
  });

  it("a job that fails is a failure", () =>
    withDaemon({ args: ["--generated-mb", "1"] }, ({ url }) =>
      fails(voxeld(["pregenerate", "--url", url, "--min", "0,-64,0", "--max", "1023,63,1023"]), /job failed after/),
    ));

  it("a token comes from a flag or a variable, and health needs none", () => {
    const env = { VOXELD_SECRET: "s".repeat(32) };
    return withDaemon({ env }, async ({ url }) => {
      const token = async (scope) => (await succeeds(voxeld(["token", "--scope", scope], { env }))).stdout;
      const args = ["import", modelPath, "--url", url, "--at", "0,2000,0"];
      await fails(voxeld(args), /HTTP 401.*VOXELD_TOKEN/);
      await fails(voxeld([...args, "--token", await token("read")]), /HTTP 403/);
      await fails(voxeld([...args, "--token", "a\r\nX-Extra: b"]), /one line/);
      const admin = await token("admin");
      await succeeds(voxeld(args, { env: { VOXELD_TOKEN: admin } }));
      assert.equal(await new Api(url, "", { Authorization: `Bearer ${admin.trim()}` }).world("main").revision(), 1);
      await succeeds(voxeld(["health", "--ready", "--url", url]));
    });
  });

  it("health finds the daemon by VOXELD_LISTEN, and fails where there is none", async () => {
    for (const host of ["127.0.0.1:", "0.0.0.0:", ":", ""])
      await succeeds(voxeld(["health"], { env: { VOXELD_LISTEN: host + daemon.port } }));
    await succeeds(voxeld(["health", "--url", `localhost:${daemon.port}`]));
    await succeeds(voxeld(["health", "--url", `${daemon.port}`]));
    await fails(voxeld(["health", "--url", `${daemon.url}/wrong`]), /HTTP 404/);
    await fails(voxeld(["health", "--url", daemon.url.replace("http", "ws")]), /--url must be/);
    const closedUrl = await withServer(undefined, (url) => url);
    await fails(voxeld(["health", "--url", closedUrl]), /nothing answers at/);
  });

  it("text from a server or a file's name cannot steer the terminal", async () => {
    const hostile = `a${ESCAPE}[2J\u009b2J\r\u0007é`;
    const receipt = { revision: 1, changed: 1, occupied: 1, size: [1, 1, 1], added_blocks: [] };
    const answer = (incoming, outgoing) =>
      incoming.resume().on("end", () => {
        if (incoming.method === "GET") return outgoing.writeHead(400).end(JSON.stringify({ detail: hostile }));
        outgoing.end(JSON.stringify({ ...receipt, format: hostile, left_out: [hostile] }));
      });
    await withServer(answer, async (url) => {
      const imported = ["import", modelPath, "--at", "0,0,0", "--url", url];
      for (const running of [
        voxeld(["health", "--url", url]),
        voxeld(imported),
        voxeld([...imported, "--json"]),
        run(["import", hostile, "--at", "0,0,0"]),
        run(["export", `${hostile}.raw`, ...SMALL_BOX]),
      ]) {
        const { stdout, stderr } = await running;
        assert.match(stdout + stderr, /\[2J/);
        assert.doesNotMatch((stdout + stderr).replaceAll("\n", ""), /\p{Cc}/u);
      }
    });
  });

  it("a terminal gets a progress bar that fits, and no binary data", async () => {
    const onTerminal = { shell: 'script -qec "stty cols 70; $*" /dev/null' };
    const { stdout } = await succeeds(run(["pregenerate", ...SMALL_BOX], onTerminal));
    const bar = stdout.split("\r").find((line) => line.includes("%"));
    assert.match(bar, /^Generating \[[=> ]+\] +\d+% +\d\/8 chunks/);
    assert.ok(bar.indexOf(ESCAPE) < 70);
    assert.ok(stdout.includes(`\r${ESCAPE}[KAll 8 chunks`));
    const refused = await run(["export", "-", "--format=raw", ...SMALL_BOX], onTerminal);
    assert.deepEqual([refused.exit, /is a terminal/.test(refused.stdout)], [1, true]);
  });

  for (const [page, commands] of [
    ["commands.md", ["import", "export", "fork", "diff", "merge", "revert", "pregenerate", "backup", "health"]],
    ["operating.md", ["serve"]],
  ])
    it(`docs/${page} has every flag of ${commands.join(", ")}`, async () => {
      const text = fs.readFileSync(join(projectRoot, "docs", page), "utf8");
      for (const command of commands) {
        const { stdout } = await succeeds(voxeld([command, "--help"]));
        assert.match(stdout, new RegExp(`Examples:\n  voxeld ${command}`));
        for (const flag of stdout.match(/(?<=^ {2})--[a-z-]+/gm))
          assert.match(text, new RegExp(`^\\| [^|]*\`${flag}[ \`]`, "m"), `${flag} of ${command} has no row`);
      }
    });
});
