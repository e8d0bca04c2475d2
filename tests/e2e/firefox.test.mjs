// A smoke test in Debian's Firefox, driven over WebDriver BiDi. It has WebGL2 only on a display, so Xvfb gives it one.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import WebSocket from "ws";
import { Client } from "../../web-viewer/client/dist/index.js";
import { startDaemon } from "../support/daemon.mjs";
import { ABOVE_ORIGIN, isGreen, isRed, Picture, RED_BLOCK, settlesSoon, until, YARD } from "./browser.mjs";

/** Software WebGL is allowed, and no other host can be looked up. */
const PREFERENCES = 'user_pref("webgl.force-enabled", true); user_pref("network.dns.disabled", true);';

/** Resolves to the first group of `pattern`, once the program has printed it. */
function startProgram(stops, [command, ...args], env, pattern) {
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  const ended = once(child, "exit");
  stops.push(() => child.kill() && ended);
  return new Promise((resolve, reject) => {
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => {
        output += text;
        if (pattern.test(output)) resolve(output.match(pattern)[1]);
      });
    ended.then(() => reject(new Error(`${command} ended early:\n${output}`)), reject);
  });
}

/** Resolves to a function that sends one command. */
async function startFirefox(stops) {
  const home = mkdtempSync(join(tmpdir(), "voxeld-firefox-"));
  stops.push(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  writeFileSync(join(home, "user.js"), PREFERENCES);
  const display = await startProgram(stops, ["Xvfb", "-displayfd", "1", "-screen", "0", "500x450x24"], {}, /^(\d+)\n/m);
  const command = ["firefox-esr", "--no-remote", "--profile", home, "--remote-debugging-port", "0"];
  const address = await startProgram(stops, command, { DISPLAY: `:${display}`, HOME: home }, /listening on (ws:\S+)\n/);
  const socket = new WebSocket(`${address}/session`);
  stops.push(() => socket.terminate());
  await once(socket, "open");
  return async (method, params) => {
    socket.send(JSON.stringify({ id: 1, method, params }));
    for await (const [text] of on(socket, "message")) {
      const { id, result, message } = JSON.parse(text);
      if (id === 1) return result ?? assert.fail(`${method}: ${message}`);
    }
  };
}

it("draws a world in Firefox, and builds in it", { timeout: 300_000 }, async (test) => {
  const daemon = await startDaemon();
  const stops = [() => daemon.close()];
  test.after(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  const client = new Client(daemon.url);
  await client.createWorld({ name: "yard", generator: "layers", bounds: YARD, blocks: [RED_BLOCK] });
  await client.world("yard").setVoxel([0, 0, 0], "ruby");

  const send = await startFirefox(stops);
  await send("session.new", { capabilities: {} });
  const [{ context }] = (await send("browsingContext.getTree", {})).contexts;
  const evaluate = async (expression) =>
    (await send("script.evaluate", { expression, target: { context }, awaitPromise: true })).result?.value;
  const centerAt = async (revision) => {
    await until(() => evaluate(`(${settlesSoon})(${revision})`), Boolean);
    return new Picture(await evaluate('document.getElementById("view").toDataURL()')).center;
  };

  const url = `${daemon.url}/#${new URLSearchParams({ world: "yard", ...ABOVE_ORIGIN })}`;
  await send("browsingContext.navigate", { context, url, wait: "complete" });
  assert(isRed(await centerAt(1)));
  const [x, y] = [await evaluate("innerWidth >> 1"), await evaluate("innerHeight >> 1")];
  const actions = [{ type: "pointerMove", x, y }, ...["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }))];
  await send("input.performActions", { context, actions: [{ type: "pointer", id: "mouse", actions }] });
  assert(isGreen(await centerAt(2)));
});
