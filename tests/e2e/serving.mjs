// The page and its surroundings: restarts, proxies, tokens, other people's text, and browsers that cannot draw.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { it } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { ABOVE_ORIGIN, isRed, launchChromium, RED_BLOCK } from "./browser.mjs";

const PREFIX = "/games/voxels";

/** Serves the daemon under PREFIX and nowhere else, sockets included. */
async function startProxy(daemon) {
  const strays = [];
  const sockets = new Set();
  const forward = ({ url, method, headers }) => request(daemon.url + url.slice(PREFIX.length), { method, headers });
  const server = createServer((incoming, reply) => {
    if (!incoming.url.startsWith(`${PREFIX}/`)) {
      strays.push(incoming.url);
      reply.writeHead(404).end();
      return;
    }
    const outgoing = forward(incoming).on("response", (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(outgoing).on("error", () => reply.destroy());
  });
  server.on("connection", (socket) => sockets.add(socket));
  server.on("upgrade", (incoming, near) => {
    const outgoing = forward(incoming).on("upgrade", (answer, far, head) => {
      const headers = Object.entries(answer.headers).map(([name, value]) => `${name}: ${value}\r\n`);
      near.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
      near.write(head);
      sockets.add(far);
      for (const socket of [near, far]) socket.on("error", () => socket.destroy());
      near.pipe(far).pipe(near);
    });
    outgoing.on("error", () => near.destroy()).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { url: `http://127.0.0.1:${server.address().port}${PREFIX}/`, strays, close };
}

function signToken(claims, secret) {
  const parts = [{ alg: "HS256", typ: "JWT" }, claims].map((part) =>
    Buffer.from(JSON.stringify(part)).toString("base64url"),
  );
  return [...parts, createHmac("sha256", secret).update(parts.join(".")).digest("base64url")].join(".");
}

export function servingTests(bench) {
  it("says when the daemon is away, and carries on when it is back", async () => {
    const world = await bench.createWorld({ blocks: [RED_BLOCK] });
    const view = await bench.open(world, ABOVE_ORIGIN);
    await bench.daemon.stop();
    await view.says("The connection is lost");
    await bench.daemon.start();
    await world.setVoxel([0, 0, 0], "ruby");
    await view.settled(1);
    assert(isRed((await view.picture()).center));
    await view.page.getByText("The connection is lost").waitFor({ state: "hidden" });
    await view.clickCenter();
    await view.settled(2);
  });

  it("works under a path prefix, API page included, and asks no other host for anything", async () => {
    const world = await bench.createWorld({ blocks: [RED_BLOCK] });
    const proxy = await startProxy(bench.daemon);
    try {
      const view = await bench.open(world, ABOVE_ORIGIN, { url: proxy.url });
      const asked = [];
      view.page.on("request", (each) => asked.push(each.url()));
      view.page.on("websocket", (socket) => asked.push(socket.url().replace(/^ws/, "http")));
      await view.page.reload();
      await view.settled();
      await world.setVoxel([0, 0, 0], "ruby");
      await view.settled(1);
      assert(isRed((await view.picture()).center));

      await view.page.locator("#world-button").click();
      await view.page.getByRole("link", { name: "API reference" }).click();
      await view.page.locator('[data-path="/v1/worlds/{world}/edits"]').first().waitFor();
      await view.page.locator('[data-path="/healthz"]').click();
      await view.button("Try it out").click();
      const [health] = await Promise.all([view.page.waitForResponse(/healthz$/), view.button("Execute").click()]);
      assert.equal(health.status(), 200);
      assert(asked.some((url) => url.endsWith("/live")));
      assert.deepEqual(
        asked.filter((url) => !url.startsWith(proxy.url) && !url.startsWith("data:")),
        [],
      );
      assert.deepEqual(proxy.strays, []);
    } finally {
      proxy.close();
    }
  });

  it("creates and deletes worlds, and shows names and labels as text", async () => {
    const hostile = '<img src=x id="planted"> & #?';
    const view = await bench.visit({ world: hostile });
    const { page } = view;
    await view.says(`There is no world named “${hostile}”`);
    await page.getByLabel("Name").fill(hostile);
    await page.getByLabel("Generator").selectOption("empty");
    await view.button("Create").click();
    await view.says("There is nothing here yet");
    assert.equal(await page.locator("#world-name").textContent(), hostile);
    await view.clickCenter("right");
    await view.settled(1);

    const world = bench.client.world(hostile);
    await world.addBlock({ name: hostile });
    await world.setVoxel([1, 0, 0], hostile, { actor: hostile, label: hostile });
    await view.button("Timeline").click();
    await page.locator("#commits .actor", { hasText: hostile }).waitFor();
    await view.button("All blocks").click();
    await view.button(hostile).waitFor();
    await page.locator("#world-button").click();
    await view.button(`Delete ${hostile}`).click();
    await view.says(`Delete “${hostile}”`);
    assert.equal(await page.locator("#planted").count(), 0);

    await view.button("Delete").click();
    await view.says("No such world");
    await assert.rejects(world.info(), { code: "world_not_found" });
  });

  it("asks for a token, keeps it out of every address, and edits under its name", async () => {
    const secret = "a secret of thirty-two bytes or more";
    const daemon = await startDaemon({ env: { VOXELD_SECRET: secret } });
    try {
      const token = signToken({ sub: "ana", scope: "admin", exp: Math.floor(Date.now() / 1000) + 3600 }, secret);
      const headers = { authorization: `Bearer ${token}` };
      await fetch(`${daemon.url}/v1/worlds`, { method: "POST", headers, body: '{"name":"flat","generator":"layers"}' });
      const view = await bench.visit({ world: "flat", ...ABOVE_ORIGIN }, { url: `${daemon.url}/` });
      const asked = [];
      view.page.on("request", (each) => asked.push(each.url()));
      view.page.on("websocket", (socket) => asked.push(socket.url()));

      await view.says("This server needs a token");
      await view.page.getByLabel("Token").fill(`${token}x`);
      await view.button("Continue").click();
      await view.says("The token was refused");
      await view.page.getByLabel("Token").fill(token);
      await view.button("Continue").click();
      await view.settled(0);
      await view.clickCenter();
      await view.settled(1);
      const { commits } = await (await fetch(`${daemon.url}/v1/worlds/flat/edits`, { headers })).json();
      assert.equal(commits[0].actor, "ana");
      assert.deepEqual(
        [...asked, view.page.url()].filter((url) => url.includes(token)),
        [],
      );
    } finally {
      await daemon.close();
    }
  });

  it("says so when there is no WebGL2", async () => {
    const browser = await launchChromium(["--disable-webgl2", "--disable-background-networking"]);
    try {
      await (await bench.visit({}, { browser })).says("This browser has no WebGL2");
    } finally {
      await browser.close();
    }
  });
}
