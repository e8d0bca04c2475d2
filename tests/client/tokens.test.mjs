// The client against a daemon that has a secret.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { it } from "node:test";
import { Client } from "../../web-viewer/client/dist/index.js";
import { daemonSuite } from "../support/suite.mjs";

const SECRET = "a secret of at least thirty-two bytes";
const NOTE = { ops: [], meta: "hello" };

function sign(sub, scope) {
  const parts = [
    { alg: "HS256", typ: "JWT" },
    { sub, scope, exp: Math.floor(Date.now() / 1000) + 3600 },
  ];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${createHmac("sha256", SECRET).update(signed).digest("base64url")}`;
}

await daemonSuite(
  "the client with tokens",
  ({ daemon }) => {
    const main = (token) => new Client(daemon.url, { token }).world("main");

    it("is refused without one, on requests and on the socket", async () => {
      await assert.rejects(main(undefined).info(), { status: 401, code: "unauthorized" });
      for (const token of [undefined, "forged"]) {
        assert.equal((await new Promise((onError) => main(token).live({ onError }))).code, "unauthorized");
      }
    });

    it("gains a scope on an open socket, and keeps it over a restart", async (context) => {
      const world = main(() => sign("ana", "read"));
      const live = world.live({ subscribe: false });
      context.after(() => live.close());
      await assert.rejects(live.edit(NOTE), { code: "forbidden" });
      await assert.rejects(live.authenticate("forged"), { code: "unauthorized" });
      await live.authenticate(sign("ana", "write"));
      await live.edit(NOTE);
      await daemon.restart();
      await live.edit(NOTE);
      assert.deepEqual(
        (await world.commits()).commits.map(({ actor }) => actor),
        ["ana", "ana"],
      );
    });

    it("keeps a replica with a token that only reads", async (context) => {
      const replica = await main(sign("ben", "read")).replica({ min: [0, 900, 0], max: [9, 909, 9] });
      context.after(() => replica.close());
      await replica.reached((await main(sign("ana", "write")).setVoxel([1, 901, 1], "glass")).revision);
      assert.deepEqual([replica.blockAt([1, 901, 1]).name, await replica.verify()], ["glass", true]);
    });
  },
  { env: { VOXELD_SECRET: SECRET } },
);
