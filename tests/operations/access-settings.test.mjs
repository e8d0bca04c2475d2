// The operator's side of access: secrets, public reading, origins, hosts and rate limits.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openSocket } from "../support/socket.mjs";
import { fails, scratchFolder, succeeds, withDaemon } from "./support/process.mjs";
import { rawRequest } from "./support/raw.mjs";
import { sampleRequest, samples } from "./support/samples.mjs";
import { patience, together } from "./support/scale.mjs";
import { adminOf, holding, SECRET, secondsFromNow, sign, signatureOf } from "./support/tokens.mjs";

const env = { VOXELD_SECRET: SECRET };
const claimsOf = (token) => JSON.parse(Buffer.from(token.split(".")[1], "base64url"));

describe("secrets", patience, () => {
  it("refuses one that is too short", async () => {
    const serve = ["serve", "--data", scratchFolder(), "--listen", "127.0.0.1:0"];
    await fails(/VOXELD_SECRET.*at least 32/, serve, { VOXELD_SECRET: "x".repeat(31) });
    await fails(/VOXELD_PREVIOUS_SECRET.*at least 32/, serve, { ...env, VOXELD_PREVIOUS_SECRET: "short" });
  });

  it("accepts the previous one for as long as it is set", () => {
    const previous = "the secret that is being retired today";
    return withDaemon({ env: { ...env, VOXELD_PREVIOUS_SECRET: previous } }, async ({ api, daemon }) => {
      const old = holding(api, sign({}, { secret: previous }));
      await old.get("/v1/worlds");
      await adminOf(daemon).get("/v1/worlds");
      daemon.env = env;
      await daemon.restart();
      await old.refused("unauthorized", "GET", "/v1/worlds");
    });
  });

  it("reads one from a file, without its line ending", () => {
    const file = join(scratchFolder(), "secret");
    writeFileSync(file, `${SECRET}\r\n`);
    return withDaemon({ args: ["--secret-file", file] }, async ({ api, daemon }) => {
      assert.equal((await api.send("GET", "/v1/worlds")).headers.get("www-authenticate"), "Bearer");
      await adminOf(daemon).get("/v1/worlds");
    });
  });

  it("makes and keeps one beyond loopback, and says how to get a token", async () => {
    const options = { args: ["--listen", "0.0.0.0:0"], dataDir: scratchFolder() };
    const file = join(options.dataDir, "secret");
    const token = await withDaemon(options, async ({ api, daemon }) => {
      await api.refused("unauthorized", "GET", "/v1/worlds");
      const secret = readFileSync(file, "utf8").trim();
      assert.ok(secret.length >= 32 && !daemon.log.includes(secret));
      assert.equal(statSync(file).mode & 0o077, 0);
      await holding(api, sign({}, { secret })).get("/v1/worlds");
      return (await succeeds(daemon.log.match(/run: voxeld (.*)/)[1].split(" "))).trim();
    });
    await withDaemon(options, ({ api }) => holding(api, token).createWorld());
    await withDaemon({ args: options.args }, ({ api }) =>
      holding(api, token).refused("unauthorized", "GET", "/v1/worlds"),
    );
  });
});

describe("voxeld token", patience, () => {
  it("signs the claims that it is given", async () => {
    const flags = "--sub Zoë --scope write --worlds a,b --min 9,9,9 --max -1,0,0 --max-voxels 50 --expires 2h";
    const earliest = Math.floor(secondsFromNow(7200));
    const token = (await succeeds(["token", ...flags.split(" ")], env)).trim();
    const { exp, ...claims } = claimsOf(token);
    const region = { min: [-1, 0, 0], max: [9, 9, 9] };
    assert.deepEqual(claims, { sub: "Zoë", scope: "write", worlds: ["a", "b"], region, max_voxels: 50 });
    assert.ok(exp >= earliest && exp <= secondsFromNow(7200));
    const [header, payload, signature] = token.split(".");
    assert.equal(signature, signatureOf(`${header}.${payload}`));
  });

  it("says what is missing or wrong", async () => {
    await fails(/no secret/, ["token", "--data", scratchFolder()]);
    await fails(/--scope/, ["token", "--scope", "root"], env);
    await fails(/--expires/, ["token", "--expires", "soon"], env);
    await fails(/--max/, ["token", "--min", "0,0,0"], env);
  });
});

describe("public reading", patience, () => {
  it("opens every read of worlds, and nothing else", () =>
    withDaemon({ args: ["--public-read"], env }, async ({ api }) => {
      const asAdmin = holding(api, sign({ scope: "admin" })).world("main");
      for (const { scope, prepare } of samples) if (scope === "read") await prepare?.(asAdmin);
      for (const sample of samples.filter(({ isSocket }) => !isSocket)) {
        const { status } = await api.send(...sampleRequest(sample, "main", "1"));
        const isAboutTheDaemon = ["GET /metrics", "GET /v1/replication"].includes(sample.name);
        assert.equal(status, ["none", "read"].includes(sample.scope) && !isAboutTheDaemon ? 200 : 401, sample.name);
      }
      await holding(api, sign({ exp: 1 })).refused("unauthorized", "GET", "/v1/worlds");

      const socket = await api.world("main").socket();
      await socket.subscribe();
      socket.send({ type: "edit", ops: [], meta: 1 });
      assert.equal((await socket.expect("error")).code, "unauthorized");
      socket.close();
    }));
});

describe("an open daemon", patience, () => {
  const statusWith = async (daemon, headers) => (await rawRequest(daemon, "GET", "/v1/worlds", headers)).status;

  it("refuses foreign hosts and origins", () =>
    withDaemon({}, async ({ api, daemon }) => {
      for (const host of ["localhost", `LOCALHOST:${daemon.port}`, "127.0.0.1:80", "[::1]:8080"]) {
        assert.equal(await statusWith(daemon, { Host: host, Origin: `http://${host}` }), 200, host);
      }
      for (const host of [
        "game.example",
        "localhost.game.example",
        "127.0.0.1.game.example",
        "localhost:80@game.example",
        "notlocalhost:8080",
      ]) {
        assert.equal(await statusWith(daemon, { Host: host }), 403, host);
        assert.equal(await statusWith(daemon, { Origin: `https://${host}` }), 403, host);
      }
      assert.equal(await statusWith(daemon, { Origin: "null" }), 403);

      const foreign = { Origin: "https://game.example", "Content-Type": "text/plain" };
      const edit = await rawRequest(daemon, "POST", "/v1/worlds/main/edits", foreign, '{"ops":[],"meta":1}');
      assert.equal(edit.status, 403);
      assert.equal(await api.world("main").revision(), 0);
      await assert.rejects(openSocket(`ws://127.0.0.1:${daemon.port}/v1/worlds/main/live`, foreign), { status: 403 });
    }));

  it("answers to the hosts and origins that it is given", () =>
    withDaemon(
      { args: ["--allow-hosts", "dev.example", "--allow-origins", "https://game.example"] },
      async ({ daemon }) => {
        assert.equal(await statusWith(daemon, { Host: "dev.example:8080", Origin: "https://game.example" }), 200);
        assert.equal(await statusWith(daemon, { Host: "game.example" }), 403);
      },
    ));
});

describe("CORS", patience, () => {
  const preflight = (daemon, origin) =>
    rawRequest(daemon, "OPTIONS", "/v1/worlds/main/edits", { Origin: origin, "Access-Control-Request-Method": "POST" });

  it("shares replies, refusals too, with the listed origins alone", () =>
    withDaemon({ args: ["--allow-origins", "https://a.example, https://b.example/"], env }, async ({ daemon }) => {
      const { status, headers } = await preflight(daemon, "https://b.example");
      assert.equal(status, 204);
      assert.equal(headers["access-control-allow-origin"], "https://b.example");
      assert.match(headers["access-control-allow-headers"], /Authorization.*Idempotency-Key/);

      const refusal = await rawRequest(daemon, "GET", "/v1/worlds", { Origin: "https://a.example" });
      assert.equal(refusal.status, 401);
      assert.equal(refusal.headers["access-control-allow-origin"], "https://a.example");
      assert.match(refusal.headers["access-control-expose-headers"], /Voxel-Revision/);

      for (const origin of ["http://a.example", "https://a.example.c.example", "https://a.exampl", "null"]) {
        assert.equal((await preflight(daemon, origin)).status, 403, origin);
        const reply = await rawRequest(daemon, "GET", "/healthz", { Origin: origin });
        assert.equal(reply.headers["access-control-allow-origin"], undefined, origin);
        assert.equal(reply.headers.vary, "Origin");
      }
    }));

  it("shares with nobody unless told to", () =>
    withDaemon({ env }, async ({ daemon }) => {
      assert.equal((await preflight(daemon, "https://a.example")).status, 403);
    }));
});

describe("rate limits", patience, () => {
  const options = { args: ["--rate-limit", "2", "--public-read"], env };
  const burst = (api) => together(40, () => api.send("GET", "/v1/worlds/main/voxels/0/0/0"));

  it("slow one subject, whatever its token, and say when to come back", () =>
    withDaemon(options, async ({ api, daemon }) => {
      const replies = await together(40, (jti) => holding(api, sign({ scope: "read", jti })).send("GET", "/v1/worlds"));
      assert.deepEqual(new Set(replies.map(({ status }) => status)), new Set([200, 429]));
      await holding(api, sign({ scope: "read", sub: "bo" })).get("/v1/worlds");
      assert.ok((await burst(adminOf(daemon))).every(({ status }) => status === 200));

      await sleep(1000 * replies.find(({ status }) => status === 429).headers.get("retry-after"));
      await holding(api, sign({ scope: "read" })).get("/v1/worlds");
    }));

  it("cover callers without a token, and messages on a socket", () =>
    withDaemon(options, async ({ api }) => {
      assert.ok((await burst(api)).some(({ status }) => status === 429));
      const world = holding(api, sign({ scope: "write" })).world("main");
      const socket = await world.socket();
      for (let id = 0; id < 40; id++) socket.send({ type: "edit", id, ops: [], meta: id });
      const answers = [];
      while (answers.length < 40) answers.push(await socket.take());
      socket.close();
      assert.deepEqual(new Set(answers.map(({ code, type }) => code ?? type)), new Set(["receipt", "rate_limited"]));
      assert.equal(await holding(world, sign()).revision(), answers.filter(({ type }) => type === "receipt").length);
    }));
});
