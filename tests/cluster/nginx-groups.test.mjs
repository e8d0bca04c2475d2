// nginx before two primaries and their followers, through the death of a follower, a promotion and a lost group.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { Client } from "../../web-viewer/client/dist/index.js";
import { readMetrics } from "../operations/support/metrics.mjs";
import { rawRequest } from "../operations/support/raw.mjs";
import { holding, SECRET, sign } from "../operations/support/tokens.mjs";
import { Api } from "../support/api.mjs";
import { reservePort } from "../support/ports.mjs";
import { closeSockets } from "../support/socket.mjs";
import { eventually } from "../support/suite.mjs";
import { startBroker } from "./support/broker.mjs";
import { startNginx } from "./support/nginx.mjs";
import {
  closeAll,
  followerArgs,
  startNode,
  startPrimary,
  untilCaughtUp,
  untilReady,
  untilStatus,
} from "./support/nodes.mjs";

const UNKNOWN_ID = "00000000-0000-4000-8000-000000000000";
const BATCH = { kind: "mesh", nodes: [[0, 0, 0, 0]] };

describe("nginx before two primaries", () => {
  const parts = [];
  const token = sign();
  let east, west, nginx, api;

  /** Each follower has every node of its group as a candidate. */
  async function startGroup(broker, followerCount) {
    const primary = await startPrimary(broker, { secret: SECRET });
    parts.push(primary);
    const ports = await Promise.all(Array.from({ length: followerCount }, reservePort));
    const args = followerArgs(broker, primary, ...ports.map((port) => ({ url: `http://127.0.0.1:${port}` })));
    const followers = await Promise.all(ports.map((port) => startNode({ secret: SECRET, port, args })));
    parts.push(...followers);
    await untilCaughtUp(primary, ...followers);
    return { primary, followers };
  }

  before(async () => {
    const broker = await startBroker();
    parts.push(broker);
    [east, west] = await Promise.all([startGroup(broker, 2), startGroup(broker, 1)]);
    const servers = {
      "10.0.1.1:8080": east.primary,
      "10.0.1.2:8080": east.followers[0],
      "10.0.1.3:8080": east.followers[1],
      "10.0.2.1:8080": west.primary,
      "10.0.2.2:8080": west.followers[0],
    };
    nginx = await startNginx(servers, "site-two-primaries.conf");
    parts.push(nginx);
    api = holding(new Api(nginx.url), token);
  });
  after(() => {
    closeSockets();
    return closeAll(parts);
  });

  const send = (method, path, body) => rawRequest(nginx, method, path, api.headers, body);
  const inGroup = (group) => new Client(`${nginx.url}/groups/${group}`, { token });
  const namesIn = ({ worlds }) => worlds.map(({ name }) => name);

  it("creates and lists worlds in the default group, and in any under /groups", async () => {
    await api.createWorld({ name: "plain" });
    await inGroup("west").createWorld({ name: "old mine", generator: "empty" });
    const { headers, text } = await send("POST", "/groups/west/v1/worlds", '{"name":"west-1","generator":"empty"}');
    assert.equal(headers.location, `/groups/west/v1/worlds/${JSON.parse(text).id}`);

    for (const [name, group, names] of [
      ["east", east, ["main", "plain"]],
      ["west", west, ["main", "old mine", "west-1"]],
    ]) {
      await untilCaughtUp(group.primary, ...group.followers);
      assert.deepEqual(namesIn(await group.primary.api.get("/v1/worlds")), names);
      assert.deepEqual(namesIn(await inGroup(name).listWorlds()), names);
    }
    assert.deepEqual(namesIn(await api.get("/v1/worlds")), ["main", "plain"]);
    assert.match((await send("GET", "/groups/west/")).text, /<canvas/);
    for (const name of ["north", "wes", "localhost"]) assert.equal((await send("GET", `/groups/${name}/`)).status, 404);
  });

  it("finds a world by its name, however that is spelled", async () => {
    const spellings = [
      [east, "main", ["main", "MAIN/"]],
      [west, "west-1", ["west-1", "West-1/", "%77est%2d1"]],
      [west, "old mine", ["old%20mine", "OLD%20Mine"]],
    ];
    for (const [group, name, paths] of spellings) {
      const { id } = await group.primary.api.world(name).get("");
      for (const path of paths) assert.equal((await api.get(`/v1/worlds/${path}`)).id, id, path);
    }
  });

  it("finds a world by its id, for writes, reads, blobs and sockets", async () => {
    for (const { primary } of [east, west]) {
      const { info } = await primary.api.createWorld();
      // To this token the other group says 403, not 404.
      const world = holding(api.world(info.id), sign({ scope: "write", worlds: [info.name] }));
      const socket = await world.socket();
      await socket.subscribe();
      assert.equal((await world.set([1, 2, 3], "stone")).revision, 1);
      socket.send({ type: "edit", id: "e", ops: [{ op: "set", pos: [1, 2, 4], block: "dirt" }] });
      await eventually(async () => (await socket.take()).commits?.at(-1).revision === 2);

      assert.equal(await world.blockAt([1, 2, 4], 2), "dirt");
      assert.deepEqual(
        await world.post("/batch", { ...BATCH, rev: 2 }),
        await primary.api.world(info.id).post("/batch", BATCH),
      );
      await eventually(async () =>
        /HIT/.test((await world.send("GET", "/chunks/0/0/0?rev=2")).headers.get("server-timing")),
      );
      await holding(world, undefined).refused("unauthorized", "GET", "/chunks/0/0/0?rev=2");
      await holding(world, sign({ worlds: ["main"] })).refused("forbidden", "GET", "/chunks/0/0/0?rev=2");
      await world.refused("not_found", "GET", "/textures/none");
      assert.equal(await api.world(info.id.toUpperCase()).revision(), 2);
    }
    await api.world(UNKNOWN_ID).refused("world_not_found", "GET", "");
    await api.world(UNKNOWN_ID).refused("world_not_found", "PUT", "/voxels/0/0/0", { block: "stone" });
  });

  it("does not take a refusal for a world's place", async () => {
    const world = api.world((await west.primary.api.createWorld()).info.id);
    await holding(world, undefined).refused("unauthorized", "GET", "");
    assert.equal(await world.revision(), 0);
  });

  it("spreads reads and sockets over the followers, and spares the primary", async () => {
    const world = api.world("plain");
    const countsOf = async ({ api: own }) => {
      const metrics = await readMetrics(own);
      const batches = Object.keys(metrics).filter((name) => /^voxeld_requests_total.*\/batch/.test(name));
      return { sockets: metrics.voxeld_sockets, batches: batches.reduce((sum, name) => sum + metrics[name], 0) };
    };
    const nodes = [east.primary, ...east.followers];
    const earlier = await Promise.all(nodes.map(countsOf));
    for (let count = 0; count < 8; count++) await world.post("/batch", BATCH);
    for (let count = 0; count < 8; count++) await world.socket();
    for (const [index, node] of nodes.entries()) {
      const share = node === east.primary ? 0 : 4;
      await eventually(async () => (await countsOf(node)).sockets === earlier[index].sockets + share);
      assert.equal((await countsOf(node)).batches, earlier[index].batches + share);
    }
  });

  it("goes on reading and subscribing while a follower is dead", async () => {
    const world = api.world("plain");
    await east.followers[1].kill();
    for (let count = 0; count < 3; count++) {
      await (await world.socket()).subscribe();
      await world.post("/batch", BATCH);
    }
    await east.followers[1].start();
    await untilCaughtUp(east.primary, ...east.followers);
  });

  it("goes on writing after a promotion, with the old primary dead, and then back", async () => {
    const [heir, other] = east.followers;
    await east.primary.kill();
    assert.equal(
      JSON.parse((await send("PUT", "/v1/worlds/plain/voxels/0/0/0", '{"block":"dirt"}')).text).code,
      "no_primary",
    );
    assert.equal((await send("POST", "/v1/promotion", "{}")).status, 404);
    assert.equal((await api.world("west-1").set([0, 0, 0], "stone")).revision, 1);

    await heir.api.post("/v1/promotion", {});
    await untilCaughtUp(heir, other);
    const { id } = await heir.api.world("plain").get("");
    let revision = 0;
    const writeBothWays = async () => {
      for (const name of ["plain", "plain", id, id]) {
        assert.equal((await api.world(name).set([revision, 0, 0], "stone")).revision, ++revision);
      }
    };
    // nginx leaves a server alone for a few seconds after it has failed.
    await eventually(async () => (await send("GET", `/v1/worlds/${id}`)).status === 200);
    await writeBothWays();
    await east.primary.start();
    await untilStatus(east.primary, ({ role }) => role === "superseded");
    await writeBothWays();
    assert.equal(await heir.api.world("plain").revision(), revision);
  });

  it("serves one group while the other is lost, and does not call the lost worlds deleted", async () => {
    const [inEast, inWest] = [await east.followers[0].api.createWorld(), await west.primary.api.createWorld()];
    const lose = ({ primary, followers }) => Promise.all([primary, ...followers].map((node) => node.kill()));
    await lose(west);
    assert.equal((await send("GET", `/v1/worlds/${inWest.info.id}`)).status, 502);
    assert.equal(await api.world(inEast.info.id).revision(), 0);

    await Promise.all([lose(east), west.primary.start()]);
    await untilReady(west.primary);
    assert.equal((await api.world(inWest.info.id).set([0, 0, 0], "stone")).revision, 1);
  });
});
