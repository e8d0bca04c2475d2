// The page and its surroundings: restarts, proxies, tokens, other people's text, and browsers that cannot draw.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { it } from "node:test";
import { Client } from "../../web-viewer/client/dist/index.js";
import { startDaemon } from "../support/daemon.mjs";
import { ABOVE_ORIGIN, isRed, launchChromium, RED_BLOCK, until, YARD } from "./browser.mjs";

const PREFIX = "/games/voxels";
const SECRET = "a secret of thirty-two bytes or more";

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

function signToken(claims) {
  const parts = [
    { alg: "HS256", typ: "JWT" },
    { sub: "ana", exp: Math.floor(Date.now() / 1000) + 3600, ...claims },
  ].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"));
  return [...parts, createHmac("sha256", SECRET).update(parts.join(".")).digest("base64url")].join(".");
}

async function enterToken(view, text) {
  await view.page.getByLabel("Token", { exact: true }).fill(text);
  await view.button("Continue").click();
}

export function servingTests(bench) {
  it("says when the daemon is away, and carries on when it is back", async () => {
    const world = await bench.createYard({ blocks: [RED_BLOCK] });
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
    const world = await bench.createYard({ blocks: [RED_BLOCK] });
    const proxy = await startProxy(bench.daemon);
    try {
      const view = await bench.visit({}, { url: "about:blank" });
      const asked = [];
      view.page.on("request", (each) => asked.push(each.url()));
      view.page.on("websocket", (socket) => asked.push(socket.url().replace(/^ws/, "http")));
      await view.page.goto(
        `${proxy.url}#${new URLSearchParams({ world: world.nameOrId, quality: "lowest", ...ABOVE_ORIGIN })}`,
      );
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
    for (const viewport of [
      { width: 320, height: 520 },
      { width: 720, height: 450 },
    ]) {
      await page.setViewportSize(viewport);
      const [notice, panel] = [await page.locator("#notice").boundingBox(), await page.locator("#panel").boundingBox()];
      assert(
        notice.y + notice.height <= panel.y || panel.x + panel.width <= notice.x,
        "the panel leaves the notice free",
      );
    }
    await page.getByLabel("Name").fill(hostile);
    await page.getByLabel("Generator").selectOption("empty");
    await view.button("Create").click();
    await view.says("There is nothing here yet");
    assert.equal(await page.locator("#world-name").textContent(), hostile);
    await view.reachesLink({ world: hostile, quality: "lowest" });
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
    await view.button(`Delete ${hostile}`).focus();
    for (let repeat = 0; repeat < 4; repeat++) await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");
    assert.equal(await page.locator("#question[open] :focus").textContent(), "Cancel");
    await view.says(`Delete “${hostile}”`);
    assert.equal(await page.locator("#planted").count(), 0);

    await view.button("Delete").click();
    await view.says("No such world");
    await assert.rejects(world.info(), { code: "world_not_found" });
  });

  it("lists each world once, with the quality in its link, however often more is asked for", async () => {
    const view = await bench.visit({ world: "missing" });
    const { page } = view;
    const names = () => page.locator("#world-list a span:first-child").allTextContents();
    await bench.createYard();
    await view.says("No such world");
    await page.route("**/v1/worlds", (route) => route.continue({ url: `${route.request().url()}?limit=1` }));
    await view.button("Close").click();
    await page.locator("#world-button").click();
    await view.button("Show more").evaluate((more) => [more.click(), more.click()]);
    await until(names, (listed) => listed.length > 1);
    await page.evaluate(() => fetch("healthz"));
    assert.deepEqual(
      await names(),
      (await bench.client.allWorlds()).map(({ name }) => name),
    );
    assert.match(await page.locator("#world-list a").first().getAttribute("href"), /quality=lowest/);
  });

  it("asks for a token, keeps it out of every address, and edits under its name", async () => {
    const daemon = await startDaemon({ env: { VOXELD_SECRET: SECRET } });
    try {
      const token = signToken({ scope: "admin" });
      const admin = new Client(daemon.url, { token });
      await admin.createWorld({ name: "flat", generator: "layers", bounds: YARD });
      const view = await bench.visit({ world: "flat", ...ABOVE_ORIGIN }, { url: `${daemon.url}/` });
      const asked = [];
      view.page.on("request", (each) => asked.push(each.url()));
      view.page.on("websocket", (socket) => asked.push(socket.url()));

      await view.says("This server needs a token");
      await enterToken(view, "hunter2");
      await view.says("That is not a token");
      await enterToken(view, `${token}x`);
      await view.says("The token was refused");
      await enterToken(view, `"${token}"`);
      await view.settled(0);
      await view.clickCenter();
      await view.settled(1);
      const { commits } = await admin.world("flat").commits();
      assert.equal(commits[0].actor, "ana");
      assert.deepEqual(
        [...asked, view.page.url()].filter((url) => url.includes(token)),
        [],
      );
    } finally {
      await daemon.close();
    }
  });

  it("lets a public reader sign out of an expired token, and says what each may do", async () => {
    const daemon = await startDaemon({ args: ["--public-read"], env: { VOXELD_SECRET: SECRET } });
    try {
      const admin = new Client(daemon.url, { token: signToken({ scope: "admin" }) });
      await admin.createWorld({ name: "flat", generator: "layers", bounds: YARD });
      const limited = signToken({ scope: "write", worlds: ["gone"] });
      const view = await bench.visit({ token: limited }, { url: `${daemon.url}/` });
      await view.says("The token is only for “gone”. This server has no world of that name.");
      await view.says("Signed in as ana");
      await view.says("You may look and build, but not import");

      const link = new URLSearchParams({
        world: "flat",
        ...ABOVE_ORIGIN,
        token: signToken({ scope: "write", exp: 1 }),
      });
      await view.page.goto(`${daemon.url}/#${link}`);
      await view.says("The token has expired");
      await view.button("Sign out").click();
      await view.settled(0);
      await view.clickCenter();
      await view.says("The edit was not made: This needs a token with the scope write.");
      await view.button("Enter a token").click();
      await view.says("You may look, but not build.");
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
