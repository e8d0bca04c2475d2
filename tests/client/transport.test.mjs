// Addresses, tokens, errors and retries, against a scripted fetch.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Client, ConnectionError, FormatError, VoxeldError } from "../../web-viewer/client/dist/index.js";

const ok = () => new Response("{}");
const unreachable = () => Promise.reject(new TypeError("fetch failed"));
const badGateway = () => new Response("<html>", { status: 502 });
const problem = (status, code, more) => () =>
  new Response(JSON.stringify({ title: code, status, code, detail: `it is ${code}`, ...more }), {
    status,
    headers: { "content-type": "application/problem+json" },
  });

/** A client whose requests get these answers in turn, and are noted in `sent`. */
function scripted(answers, options = {}) {
  const sent = [];
  const fetch = async (url, init) => answers[sent.push({ url, ...init }) - 1]();
  return { sent, client: new Client("http://127.0.0.1:1/games/voxel/", { fetch, ...options }) };
}

describe("requests", () => {
  it("go under the base address, with names and values escaped", async () => {
    const { client, sent } = scripted([ok]);
    await client.world("a b?#").commits({ actor: "x&y=z", min: [-1, 2 ** 35, 0], max: undefined });
    assert.equal(
      sent[0].url,
      "http://127.0.0.1:1/games/voxel/v1/worlds/a%20b%3F%23/edits?actor=x%26y%3Dz&min=-1,34359738368,0",
    );
    assert.throws(() => new Client("localhost:8080"), /http:\/\//);
    assert.throws(() => client.world(".."), TypeError);
  });

  it("ask for the token each time", async () => {
    let asked = 0;
    const { client, sent } = scripted([ok, ok], { token: async () => `token-${++asked}` });
    await client.world("w").info();
    await client.world("w").info();
    assert.deepEqual(
      sent.map(({ headers }) => headers.get("authorization")),
      ["Bearer token-1", "Bearer token-2"],
    );
  });

  it("turn a problem into a typed error, with no second try", async () => {
    const { client, sent } = scripted([problem(409, "expectation_failed", { conflict: { revision: 4 } })]);
    const error = await client
      .world("w")
      .edit({ ops: [] })
      .catch((thrown) => thrown);
    assert.ok(error instanceof VoxeldError);
    const { status, code, message, conflict } = error;
    assert.deepEqual(
      [status, code, message, conflict, sent.length],
      [409, "expectation_failed", "it is expectation_failed", { revision: 4 }, 1],
    );
  });

  it("retry a write with one key, and give the next write another", async () => {
    const { client, sent } = scripted([unreachable, badGateway, problem(503, "busy"), ok, ok]);
    await client.world("w").setVoxel([0, 0, 0], "stone");
    await client.world("w").setVoxel([0, 0, 0], "stone");
    const keys = sent.map(({ headers }) => headers.get("idempotency-key"));
    assert.match(keys[0], /^[0-9a-f]{32}$/);
    assert.deepEqual(
      keys.map((key) => key === keys[0]),
      [true, true, true, true, false],
    );
  });

  it("retry what has no key only if the daemon refused it", async () => {
    const { client, sent } = scripted([problem(429, "rate_limited"), unreachable, ok]);
    await assert.rejects(client.createWorld({ name: "w" }), ConnectionError);
    assert.equal(sent.length, 2);
  });

  it("give up after the set number of retries, or when aborted", async () => {
    const limited = scripted([unreachable, unreachable, ok], { retries: 1 });
    await assert.rejects(limited.client.health(), /No answer from voxeld at http:\/\/127.0.0.1:1\/games\/voxel/);

    const stop = new AbortController();
    const abortSoon = () => {
      setImmediate(() => stop.abort());
      return badGateway();
    };
    const aborted = scripted([abortSoon, ok]);
    await assert.rejects(aborted.client.health({ signal: stop.signal }), { name: "AbortError" });
    assert.deepEqual([limited.sent.length, aborted.sent.length], [2, 1]);
  });

  it("refuse NaN, which JSON would send as an absent field, and a reply that is not voxeld's", async () => {
    const { client, sent } = scripted([() => new Response("<html>")]);
    await assert.rejects(client.world("w").edit({ ops: [], tick: Number.NaN }), /"tick" is NaN/);
    assert.equal(sent.length, 0);
    await assert.rejects(client.listWorlds(), FormatError);
  });
});
