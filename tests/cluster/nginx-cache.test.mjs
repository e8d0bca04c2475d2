// What nginx keeps, and to whom it gives that.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { rawRequest } from "../operations/support/raw.mjs";
import { SECRET, secondsFromNow, sign } from "../operations/support/tokens.mjs";
import { eventually } from "../support/suite.mjs";
import { startBroker } from "./support/broker.mjs";
import { startNginxBefore } from "./support/nginx.mjs";
import { closeAll, startFollower, startNode, startPrimary, untilCaughtUp } from "./support/nodes.mjs";

const GAME = "https://game.example";
/** What docs/deploying.md promises. */
const STALE_YES_MS = 6000;

const bearer = (token) => ({ Authorization: `Bearer ${token}` });
const reader = (claims) => bearer(sign({ scope: "read", ...claims }));
const isHit = ({ headers }) => headers["server-timing"] === "cache;desc=HIT";

/** Less those that nginx is still writing, whose names end in a number. */
function filesUnder(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !/\.\d{10}$/.test(name))
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(join(folder, entry.name)) : [join(folder, entry.name)]));
}

/** A primary, a follower and nginx, for the tests of a suite. */
function useSite(args) {
  const parts = [];
  const site = {
    get: (path, headers, method = "GET") => rawRequest(site.nginx, method, path, headers),

    /** A new world of one voxel. `blob` is its mesh, which nginx has by then. */
    async cachedWorld(headers = reader({ sub: "first" })) {
      const world = await site.primary.api.createWorld({ blocks: [{ name: "ruby", color: "#e01010" }] });
      await world.set([1, 2, 3], "ruby");
      await untilCaughtUp(site.primary, site.follower);
      const root = `/v1/worlds/${world.info.id}`;
      const blob = `${root}/meshes/0/0/0?rev=1`;
      assert.ok(!isHit(await site.get(blob, headers)));
      await eventually(async () => isHit(await site.get(blob, headers)));
      return Object.assign(world, { root, blob });
    },
  };
  before(async () => {
    const broker = await startBroker();
    parts.push(broker);
    site.primary = await startPrimary(broker, { secret: SECRET, args });
    parts.push(site.primary);
    site.follower = await startFollower(broker, site.primary, { secret: SECRET, args });
    parts.push(site.follower);
    site.nginx = await startNginxBefore(site.primary, [site.follower]);
    parts.push(site.nginx);
  });
  after(() => closeAll(parts));
  return site;
}

describe("nginx's cache, with tokens", { concurrency: true }, () => {
  const site = useSite(["--allow-origins", GAME]);

  it("gives one reader's blob to every other who may read it", async () => {
    const { blob, info } = await site.cachedWorld();
    const own = await rawRequest(site.primary, "GET", blob, reader());
    for (const claims of [{ sub: "bo" }, { worlds: [info.name] }, { worlds: [info.id] }, { scope: "admin" }]) {
      const reply = await site.get(blob, reader(claims));
      assert.ok(isHit(reply), JSON.stringify(claims));
      assert.equal(reply.text, own.text);
      for (const name of ["etag", "cache-control", "content-type", "voxel-world", "voxel-revision"]) {
        assert.equal(reply.headers[name], own.headers[name], name);
      }
    }
  });

  it("refuses everyone else as the daemon does, however they ask", async () => {
    const token = sign({ scope: "read" });
    const { blob } = await site.cachedWorld(bearer(token));
    const [head, claims, signature] = token.split(".");
    const refusals = [
      [401, {}],
      [401, reader({ exp: Math.floor(secondsFromNow(-600)) })],
      [401, bearer(sign({ scope: "read" }, { secret: "another secret of more than thirty-two bytes" }))],
      [401, bearer(`${head}.${claims}.`)],
      [401, bearer(`${head}.${sign({ sub: "eve" }).split(".")[1]}.${signature}`)],
      [401, { Authorization: "Basic YW5hOmFuYQ==" }],
      [403, reader({ worlds: ["main"] })],
    ];
    // A token may also come as a subprotocol, and the yes that it gets is not one for those who send none.
    assert.ok(isHit(await site.get(blob, { "Sec-WebSocket-Protocol": `bearer.${token}` })));
    for (const [status, headers] of refusals) {
      const reply = await site.get(blob, headers);
      assert.equal(reply.status, status);
      assert.equal(reply.text, (await rawRequest(site.primary, "GET", blob, headers)).text);
      assert.equal((await site.get(blob, headers, "HEAD")).status, status);
      assert.equal((await site.get(blob, { ...headers, "If-None-Match": "*" })).status, status);
      assert.equal((await site.get(blob, { ...headers, Range: "bytes=0-9" })).status, status);
    }
  });

  it("agrees with the daemon on which world a path means", async () => {
    const [mine, theirs] = [await site.cachedWorld(), await site.cachedWorld()];
    const [own, other, mesh] = [mine.info.id, theirs.info.id, "meshes/0/0/0?rev=1"];
    const paths = [
      `${other}/${mesh}`,
      `${other.toUpperCase()}/${mesh}`,
      `%${other.charCodeAt(0).toString(16)}${other.slice(1)}/${mesh}`,
      `${other}/meshes/0/0/0/?rev=1`,
      `${other}/meshes/0/0/0?r%65v=1`,
      `/${other}/${mesh}`,
      `${other}//${mesh}`,
      `${other}/./${mesh}`,
      `${own}/../${other}/${mesh}`,
      `${other}/../${own}/${mesh}`,
      `${own}/%2e%2e/${other}/${mesh}`,
      `${own}%2F..%2F${other}/${mesh}`,
      `${own}/meshes/../../${other}/${mesh}`,
      `${other}/meshes/../../${own}/${mesh}`,
      `${own}/${mesh}&/v1/worlds/${other}/${mesh}`,
      `${own.toUpperCase()}/${mesh}`,
    ].map((path) => `/v1/worlds/${path}`);
    const seen = ({ status, headers }) => [status, headers["voxel-world"]];
    // The reader of every world goes first, to put whatever can be put into the cache.
    for (const headers of [reader(), reader({ worlds: [own] })]) {
      for (const path of paths) {
        const expected = seen(await rawRequest(site.primary, "GET", path, headers));
        assert.deepEqual(seen(await site.get(path, headers)), expected, path);
        assert.deepEqual(seen(await site.get(`/groups/home${path}`, headers)), expected, path);
      }
    }
  });

  it("answers HEAD and If-None-Match from the cache, and is not spoiled by either", async () => {
    const { root, blob } = await site.cachedWorld();
    const { etag } = (await site.get(blob, reader())).headers;
    const unchanged = await site.get(blob, { ...reader(), "If-None-Match": etag });
    assert.deepEqual([unchanged.status, isHit(unchanged)], [304, true]);
    assert.equal((await site.get(blob, { ...reader(), "If-None-Match": '"0"' })).status, 200);

    for (const [path, status, headers, method] of [
      [`${root}/chunks/0/0/0?rev=1`, 200, reader(), "HEAD"],
      [`${root}/chunks/0/0/0?lod=1&rev=1`, 304, { ...reader(), "If-None-Match": "*" }, "GET"],
    ]) {
      assert.equal((await site.get(path, headers, method)).status, status);
      const { text } = await rawRequest(site.primary, "GET", path, reader());
      assert.equal((await site.get(path, reader())).text, text);
    }
  });

  it("tells each origin what the daemon would, from one copy", async () => {
    const { blob } = await site.cachedWorld({ ...reader(), Origin: GAME });
    for (const origin of [{ Origin: "https://other.example" }, {}, { Origin: GAME }]) {
      const headers = { ...reader(), ...origin };
      const [reply, own] = [await site.get(blob, headers), await rawRequest(site.primary, "GET", blob, headers)];
      assert.ok(isHit(reply));
      for (const name of ["vary", "access-control-allow-origin", "access-control-expose-headers"]) {
        assert.equal(reply.headers[name], own.headers[name], name);
      }
    }
    for (const [method, status] of Object.entries({ OPTIONS: 204, GET: 401 })) {
      const reply = await site.get(blob, { Origin: GAME }, method);
      assert.deepEqual([reply.status, reply.headers["access-control-allow-origin"]], [status, GAME]);
    }
  });

  it("keeps nothing that can change, and no error", async () => {
    const world = await site.cachedWorld();
    const paths = [
      `${world.root}/meshes/0/0/0`,
      `${world.root}/meshes/0/0/0?rev=1&format=glb`,
      `${world.root}/meshes/0/0/0?rev=2`,
      `${world.root}/map/0/0/0.png?rev=1`,
      `${world.root}/blocks`,
    ];
    const read = (server) => Promise.all(paths.map((path) => rawRequest(server, "GET", path, reader())));
    const earlier = await read(site.nginx);
    assert.deepEqual(
      earlier.map(({ status, headers }) => `${status} ${headers["cache-control"]}`),
      [200, 200, 404, 200, 200].map((status) => `${status} no-cache`),
    );
    await world.set([9, 9, 9], "stone");
    await world.ok("PATCH", "/blocks/ruby", { color: "#ff00ff" });
    await untilCaughtUp(site.primary, site.follower);
    const [later, own] = [await read(site.nginx), await read(site.primary)];
    for (const [index, path] of paths.entries()) {
      assert.notEqual(own[index].headers.etag, earlier[index].headers.etag, `${path} did not change`);
      assert.equal(later[index].headers.etag, own[index].headers.etag, path);
    }
  });

  it("follows a name to the next world that has it", async () => {
    const world = await site.cachedWorld();
    const path = `${world.prefix}/meshes/0/0/0?rev=0`;
    assert.equal((await site.get(path, reader())).headers["voxel-world"], world.info.id);
    await world.ok("DELETE", "");
    const { info } = await site.primary.api.createWorld({ name: world.info.name });
    await untilCaughtUp(site.primary, site.follower);
    assert.equal((await site.get(path, reader())).headers["voxel-world"], info.id);
  });

  it("stops serving an expired token and a deleted world within six seconds", async () => {
    const [kept, deleted] = [await site.cachedWorld(), await site.cachedWorld()];
    const [lasting, exp] = [reader(), Math.ceil(secondsFromNow(2))];
    const expiring = reader({ exp });
    await site.get(kept.blob, expiring);
    assert.ok(isHit(await site.get(deleted.blob, lasting)));
    await deleted.ok("DELETE", "");
    await untilCaughtUp(site.primary, site.follower);
    // No yes has been asked for since, so none can be younger than this.
    await sleep(STALE_YES_MS + 100);
    assert.equal((await site.get(kept.blob, expiring)).status, 401);
    assert.equal((await site.get(deleted.blob, lasting)).status, 404);
    assert.ok(isHit(await site.get(kept.blob, lasting)));
  });

  it("writes tokens under /run alone, and not to its logs or beside the blobs", async () => {
    const token = sign({ sub: "private" });
    const { blob, root } = await site.cachedWorld(bearer(token));
    await site.get(`${root}/blocks?token=${token}`, bearer(token));
    await site.get(`${root}/live`, { "Sec-WebSocket-Protocol": `voxeld, bearer.${token}` });
    const stored = () => filesUnder(join(site.nginx.folder, "var"));
    const holding = (text) => stored().filter((file) => readFileSync(file, "latin1").includes(text));
    await eventually(() => holding(`${root}/live`).length > 0);
    assert.equal(holding(blob).length, 1);
    assert.deepEqual(holding(token.split(".")[2]), []);
  });
});

describe("nginx's cache, with --public-read", () => {
  const site = useSite(["--public-read"]);

  it("serves one copy as public without a token, and as private with one", async () => {
    for (const first of [{}, reader()]) {
      const { blob } = await site.cachedWorld(first);
      const [anonymous, named] = [await site.get(blob), await site.get(blob, reader())];
      assert.ok(isHit(anonymous) && isHit(named));
      assert.match(anonymous.headers["cache-control"], /^public, .*immutable/);
      assert.match(named.headers["cache-control"], /^private, .*immutable/);
    }
  });

  it("still refuses a bad token, and a write without one", async () => {
    const { blob, root } = await site.cachedWorld({});
    assert.equal((await site.get(blob, bearer("not.a.token"))).status, 401);
    assert.equal((await site.get(root, {}, "DELETE")).status, 401);
  });
});

describe("nginx before a daemon that has no secret", () => {
  it("does not open it to all", async (test) => {
    const daemon = await startNode();
    test.after(() => daemon.close());
    const nginx = await startNginxBefore(daemon, [daemon]);
    test.after(() => nginx.close());
    const { id } = await daemon.api.get("/v1/worlds/main");
    assert.equal((await rawRequest(nginx, "GET", `/v1/worlds/${id}/chunks/0/0/0?rev=0`)).status, 403);
    assert.equal((await rawRequest(nginx, "DELETE", "/v1/worlds/main")).status, 403);
  });
});
