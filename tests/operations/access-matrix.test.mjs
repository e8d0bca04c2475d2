// Every operation in openapi.yaml, against every kind of token that must not get in, and the least one that must.
import assert from "node:assert/strict";
import { it } from "node:test";
import { daemonSuite } from "../support/suite.mjs";
import { pregenerate, sampleRequest, samples } from "./support/samples.mjs";
import { adminOf, encodePart, holding, SECRET, secondsFromNow, sign } from "./support/tokens.mjs";

const SCOPES = ["read", "write", "admin"];

const [header, payload, signature] = sign().split(".");
const UNUSABLE = {
  "no token": undefined,
  "an expired token": sign({ exp: secondsFromNow(-1) }),
  "a token without exp": sign({ exp: undefined }),
  "an exp that is text": sign({ exp: "99999999999" }),
  "a token that is not valid yet": sign({ nbf: secondsFromNow(86400) }),
  "a token without sub": sign({ sub: undefined }),
  "an empty sub": sign({ sub: "" }),
  "a token without scope": sign({ scope: undefined }),
  "an unknown scope": sign({ scope: "root" }),
  "worlds that are no list": sign({ worlds: { main: true } }),
  "half a region": sign({ region: { min: [0, 0, 0] } }),
  "an unsigned token": `${encodePart({ alg: "none" })}.${payload}.`,
  "alg none with a signature": sign({}, { alg: "none" }),
  "a token with its signature cut off": `${header}.${payload}.`,
  "a shortened signature": `${header}.${payload}.${signature.slice(0, 8)}`,
  "a lengthened signature": `${header}.${payload}.${signature}AAAA`,
  "another token's signature": `${header}.${payload}.${sign({ scope: "read" }).split(".")[2]}`,
  "another secret": sign({}, { secret: `${SECRET}!` }),
  "an empty secret": sign({}, { secret: "" }),
  "another algorithm": sign({}, { alg: "HS512", hash: "sha512" }),
  "no JWT at all": "open-sesame",
};

function define({ api, daemon }) {
  const admin = adminOf(daemon);
  const stateOf = async (world) => [
    (await admin.get("/v1/worlds")).worlds.map(({ id, revision, retention }) => [id, revision, retention]),
    await world.get("/blocks"),
    await world.get("/textures/stone"),
  ];

  for (const sample of samples.filter(({ scope }) => scope === "none")) {
    it(`${sample.name} is public`, async () => {
      assert.deepEqual(sample.operation.security, []);
      await api.ok(...sampleRequest(sample));
    });
  }

  for (const sample of samples.filter(({ scope }) => scope !== "none")) {
    it(`${sample.name} needs ${sample.scope}`, async () => {
      assert.ok(sample.scope, "this operation needs an entry in support/samples.mjs");
      const world = await admin.createWorld();
      const { name } = world.info;
      await holding(world, sign()).set([0, 0, 0], "glass");
      await sample.prepare?.(world);
      const job = sample.name.includes("/jobs/") ? await admin.post("/v1/jobs", pregenerate(name)) : {};
      const request = sampleRequest(sample, name, job.id);
      const statusFor = (token) =>
        sample.isSocket
          ? holding(world, token)
              .socket()
              .then(
                () => 101,
                (error) => error.status,
              )
          : holding(api, token)
              .send(...request)
              .then((reply) => reply.status);

      const before = await stateOf(world);
      for (const [what, token] of Object.entries(UNUSABLE)) assert.equal(await statusFor(token), 401, what);
      for (const scope of SCOPES.slice(0, SCOPES.indexOf(sample.scope))) {
        assert.equal(await statusFor(sign({ scope })), 403, `the scope ${scope}`);
      }
      for (const worlds of sample.spansWorlds ? [] : [["main"], [], [`${name}0`, name.slice(0, -1)]]) {
        assert.equal(await statusFor(sign({ worlds })), 403, `the worlds ${worlds}`);
      }
      if (sample.edits) {
        assert.equal(await statusFor(sign({ region: { min: [1, 0, 0], max: [9, 9, 9] } })), 403, "another region");
        assert.equal(await statusFor(sign({ max_voxels: 0 })), 403, "no voxels");
      }
      const region = { min: [0, 0, 0], max: [1, 1, 1] };
      if (sample.reachesAll) assert.equal(await statusFor(sign({ region })), 403, "a region");
      assert.deepEqual(await stateOf(world), before);

      const worlds = sample.spansWorlds ? undefined : [name, `${name}-new`];
      const least = { scope: sample.scope, worlds, region: sample.reachesAll ? undefined : region, max_voxels: 8 };
      const status = await statusFor(sign(least));
      assert.ok(status < 300, `the least token got ${status}`);
    });
  }
}

await daemonSuite("each operation's access", define, { env: { VOXELD_SECRET: SECRET } });
