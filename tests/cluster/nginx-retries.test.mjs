// What nginx sends again, and what it never does. Stand-ins for the daemons fail on cue, and note what reaches them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, it } from "node:test";
import { rawRequest } from "../operations/support/raw.mjs";
import { checkSchema, description, operations } from "../support/contract.mjs";
import { reservePort } from "../support/ports.mjs";
import { startNginxBefore } from "./support/nginx.mjs";

const VOXEL = "/v1/worlds/main/voxels/1/2/3";
const BODY = '{"block":"stone"}';
const WRITES = [
  ["PUT", VOXEL, BODY],
  ["DELETE", "/v1/worlds/main", ""],
  ["PATCH", "/v1/worlds/main", BODY],
  ["POST", "/v1/worlds/main/edits", BODY],
  ["PUT", "/v1/worlds/main/region?min=0,0,0&max=63,63,63", "x".repeat(2 * 64 ** 3)],
];

/** Each manner is a status to answer with, "drops" to read a request and close, or "dead" to refuse connections. */
async function startSite(test, manners) {
  const heard = [];
  const servers = [];
  for (const [index, manner] of manners.entries()) {
    const port = await reservePort();
    servers.push({ port });
    if (manner === "dead") continue;
    const server = createServer(async (request, reply) => {
      let body = "";
      for await (const piece of request) body += piece;
      heard.push({ by: index === 0 ? "primary" : "follower", manner, request: [request.method, request.url, body] });
      if (manner === "drops") request.socket.destroy();
      else reply.writeHead(manner).end();
    });
    await once(server.listen(port, "127.0.0.1"), "listening");
    test.after(() => server.close());
  }
  const nginx = await startNginxBefore(servers[0], servers.slice(1));
  test.after(() => nginx.close());

  /** The reply, and in `heard` every time that the request reached a server. */
  return async (method, path, body = "") => {
    const reply = await rawRequest(nginx, method, path, {}, body);
    for (const { request } of heard) assert.deepEqual(request, [method, path, body]);
    return { ...reply, heard: heard.splice(0) };
  };
}

function assertProblem({ status, headers, text }, expectedStatus, code) {
  checkSchema(description.components.schemas.Problem, JSON.parse(text), "nginx's problem");
  assert.deepEqual(
    [status, headers["content-type"], JSON.parse(text).code],
    [expectedStatus, "application/problem+json", code],
  );
}

describe("nginx's retries", { concurrency: true }, () => {
  it("sends each operation of openapi.yaml to the primary, to a follower or nowhere", async (test) => {
    const send = await startSite(test, [200, 200, 200]);
    const readingPosts = /\}\/(batch|raycasts|sweeps)$/;
    for (const { method, path } of operations) {
      const isRead = method === "GET" ? !/^\/v1\/(backup|jobs|replication)/.test(path) : readingPosts.test(path);
      const expected = /metrics|promotion/.test(path) ? [] : [isRead ? "follower" : "primary"];
      for (const ending of ["", "/", "?rev=1"]) {
        if (path === "/" && ending === "/") continue;
        const { heard } = await send(method, path.replace(/\{\w+\}/g, "batch") + ending);
        assert.deepEqual(
          heard.map(({ by }) => by),
          expected,
          `${method} ${path}${ending}`,
        );
      }
    }
  });

  for (const manner of ["dead", "drops", 503]) {
    it(`reads on, also by POST, past a follower that is given as ${manner}`, async (test) => {
      for (const request of [
        ["GET", VOXEL],
        ["POST", "/v1/worlds/main/batch", BODY],
      ]) {
        const send = await startSite(test, [200, manner, 200]);
        for (let turn = 0; turn < 3; turn++) {
          const { status, heard } = await send(...request);
          assert.deepEqual([status, heard.at(-1).by], [200, "follower"]);
        }
      }
    });
  }

  it("reads from the primary when no follower is left", async (test) => {
    const send = await startSite(test, [200, "dead", 503]);
    const { status, heard } = await send("GET", VOXEL);
    assert.deepEqual([status, heard.at(-1).by], [200, "primary"]);
  });

  for (const manners of [
    ["dead", 200, 200],
    ["dead", "dead", 200],
    [503, 200, "dead"],
  ]) {
    it(`has a follower take each write once, among ${manners}`, async (test) => {
      const send = await startSite(test, manners);
      for (const write of WRITES) {
        const { status, heard } = await send(...write);
        assert.deepEqual([status, heard.filter(({ manner }) => manner === 200).length], [200, 1]);
      }
    });
  }

  for (const manners of [
    ["drops", 200, 200],
    [502, 200, 200],
    ["dead", "drops", "drops"],
    [503, "drops", "drops"],
  ]) {
    it(`never repeats a write that may have been made, among ${manners}`, async (test) => {
      for (const write of WRITES) {
        const reply = await (await startSite(test, manners))(...write);
        assert.equal(reply.heard.filter(({ manner }) => manner !== 503).length, 1, write[0]);
        assertProblem(reply, 502, "unconfirmed");
      }
    });
  }

  it("says that nothing was written when no daemon is there", async (test) => {
    const send = await startSite(test, ["dead", "dead", "dead"]);
    for (const write of WRITES) assertProblem(await send(...write), 503, "no_primary");
  });
});
