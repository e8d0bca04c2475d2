// Requests and socket messages made from the schemas, valid and not. Each reply is held to openapi.yaml, and none may
// be a 5xx. Set VOXELD_BIN=build/asan/voxeld to run them under the sanitizers.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { checkReply, description, operations } from "../support/contract.mjs";
import { exchange } from "../support/exchange.mjs";
import { Random } from "../support/random.mjs";
import { succeeds, withDaemon } from "./support/process.mjs";
import { oneVoxelFile, pregenerate, texture } from "./support/samples.mjs";
import { patience, scaled, seed } from "./support/scale.mjs";
import { SchemaValues } from "./support/schema-values.mjs";

const ROUNDS = scaled(40, 2000);
const WILDNESS = [0, 0, 0.01, 0.03, 0.15];
const WORLDS = [
  { name: "hills", generator: "terrain", seed: 3 },
  { name: "caves", generator: "density", seed: 3 },
  { name: "block", generator: "layers", bounds: { min: [-20, -20, -20], max: [20, 20, 20] } },
];

const random = new Random(seed);
const BLOCKS = ["air", "stone", "water", "glass"];
const known = {
  world: WORLDS.map(({ name }) => name),
  block: BLOCKS,
  only: BLOCKS,
  ignore: BLOCKS,
  file: ["index.html"],
};
const values = new SchemaValues(random, known);

function escaped(value) {
  const bytes = Buffer.from(typeof value === "object" && !Array.isArray(value) ? JSON.stringify(value) : `${value}`);
  return [...bytes].map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join("");
}

function mangled(body) {
  const bytes = Buffer.from(body);
  if (random.chance(0.5)) return bytes.subarray(0, random.int(0, bytes.length));
  bytes[random.int(0, bytes.length - 1)] = random.int(0, 255);
  return bytes;
}

function bodyFor({ operationId, requestBody }, query) {
  const json = requestBody.content["application/json"];
  if (json) return JSON.stringify(values.make(json.schema));
  if (operationId !== "putRegion") return /putTexture|addHeightmap/.test(operationId) ? texture : oneVoxelFile;
  const cells = [0, 1, 2].reduce((count, axis) => count * (Math.abs(query.max?.[axis] - query.min?.[axis]) + 1), 1);
  return Buffer.from(new Uint16Array(cells < 1e6 ? cells : 1).fill(random.int(0, 9)).buffer);
}

function requestFor(operation) {
  const parts = { path: {}, query: {}, header: {} };
  for (const { name, schema, required, in: place } of operation.parameters) {
    const isWanted = place === "path" || (required ? !values.isWild() : random.chance(0.3));
    if (isWanted) parts[place][name] = values.make(schema, name);
  }
  if (/tags|zones/.test(operation.path) && random.chance(0.5)) parts.path.name = "stone";
  // A segment that is empty or has dots or slashes would make this a request for another operation.
  const segment = (value) => escaped(/^\.*$|\//.test(value) ? "?" : value);
  const path = operation.path.replace(/\{(\w+)\}/g, (_, name) => segment(parts.path[name]));
  const query = Object.entries(parts.query).map(([name, value]) => `${name}=${escaped(value)}`);
  const headers = Object.entries(parts.header).map(([name, value]) => [name, escaped(value)]);
  const body = operation.requestBody && bodyFor(operation, parts.query);
  return [
    `${path}?${query.join("&")}`,
    { method: operation.method, headers, body: body && values.isWild() ? mangled(body) : body },
  ];
}

async function statusOf(daemon, path, init) {
  const what = `${init.method} ${unescape(path)} ${typeof init.body === "string" ? init.body : ""}`;
  const response = await exchange(init.method, daemon.url + path, Object.fromEntries(init.headers), init.body).catch(
    () => assert.fail(`${what} got no reply:\n${daemon.log}`),
  );
  const { bytes } = response;
  assert.ok(response.status < 500, `${what} gave ${response.status} ${bytes}`);
  const json = /json/.test(response.headers.get("content-type")) ? JSON.parse(bytes) : undefined;
  checkReply(init.method, daemon.url + path, { ...response, json });
  // Jobs yield to all other work, so left running they would reach their limit, which is a 503.
  if (response.status === 202) await exchange("DELETE", `${daemon.url}/v1/jobs/${json.id}`);
  return response.status;
}

async function renewWorlds(api) {
  for (const settings of WORLDS) {
    await api.send("POST", "/v1/worlds", settings);
    await api.world(settings.name).ok("PUT", "/tags/stone", {});
    await api.world(settings.name).ok("PUT", "/zones/stone", { min: [0, 0, 0], max: [9, 9, 9], writers: [] });
  }
  const { id } = await api.post("/v1/jobs", pregenerate("hills"));
  await api.ok("DELETE", `/v1/jobs/${id}`);
  known.id = ["stone", id];
}

describe("input made from the schemas", patience, () => {
  it("finds no page under a name that is not text", () =>
    withDaemon({}, ({ api }) => api.refused("not_found", "GET", "/a%0d%0ab")));

  it("never gives a 5xx, and leaves a sound directory", (test) =>
    withDaemon({ args: ["--generated-mb", "64"] }, async ({ api, daemon }) => {
      const succeeded = new Set();
      for (let round = 0; round < ROUNDS; round++) {
        await renewWorlds(api);
        for (const operation of operations) {
          const isRare = operation.method === "DELETE" || operation.path === "/v1/backup";
          if (isRare && round % 10 !== 9) continue;
          values.wildness = random.pick(WILDNESS);
          if ((await statusOf(daemon, ...requestFor(operation))) < 300) succeeded.add(operation);
        }
      }
      const unreached = operations
        .filter((operation) => !succeeded.has(operation))
        .map(({ operationId }) => operationId);
      test.diagnostic(`never succeeded: ${unreached}`);
      assert.ok(unreached.length <= operations.length / 8, `too few requests get past the parser: ${unreached}`);
      await daemon.stop();
      await succeeds(["verify", "--data", daemon.dataDir]);
    }));

  it("never gives a 5xx on a socket, nor closes it", () =>
    withDaemon({}, async ({ api }) => {
      await renewWorlds(api);
      const socket = await api.world("block").socket();
      const types = new Set();
      for (let round = 0; round < ROUNDS * 10; round++) {
        values.wildness = random.pick(WILDNESS);
        const text = JSON.stringify(values.make(description.components.schemas.ClientMessage));
        socket.raw.send(values.isWild() ? text.slice(0, random.int(0, text.length)) : text);
        socket.send({ type: "ping", id: "over" });
        for (let message = {}; message.id !== "over"; types.add(message.type)) {
          message = await socket.take();
          assert.ok(!(message.status >= 500), `${text} gave ${message.detail}`);
        }
      }
      socket.close();
      for (const type of ["receipt", "subscribed", "error"]) assert.ok(types.has(type), `no ${type} came`);
    }));
});
