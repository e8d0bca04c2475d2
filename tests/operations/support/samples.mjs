// One valid request for each operation in openapi.yaml, and the scope that it needs.
import { PNG } from "pngjs";
import { operations } from "../../support/contract.mjs";

const BOX = "min=0,0,0&max=1,1,1";
const WORLD = "/v1/worlds/{world}";

export const texture = PNG.sync.write(new PNG({ width: 4, height: 4, fill: true }));

const npyHeader = "{'descr': '<u2', 'fortran_order': False, 'shape': (1, 1, 1), }".padEnd(117);
export const oneVoxelFile = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${npyHeader}\n\x01\x00`, "latin1");

export function pregenerate(world, max = [0, 0, 0]) {
  return { type: "pregenerate", world, min: [0, 0, 0], max };
}

const putTag = (world) => world.ok("PUT", "/tags/stone", {});
const zone = { min: [0, 0, 0], max: [1, 1, 1], writers: ["ana"] };
const putZone = (world) => world.ok("PUT", "/zones/stone", zone);
const edit = { ops: [{ op: "set", pos: [0, 0, 0], block: "sand" }] };

/** A body that is a function gets the world's name. `edits` stay within a token's region, unlike `reachesAll`. */
const SAMPLES = {
  "GET /": { scope: "none" },
  "GET /docs": { scope: "none" },
  "GET /openapi.yaml": { scope: "none" },
  "GET /{file}": { scope: "none" },
  "GET /healthz": { scope: "none" },
  "GET /readyz": { scope: "none" },
  "GET /metrics": { scope: "read", spansWorlds: true },
  "GET /v1/backup": { scope: "admin", spansWorlds: true },
  "GET /v1/replication": { scope: "read", spansWorlds: true },
  "POST /v1/promotion": { scope: "admin", spansWorlds: true, body: {} },
  "GET /v1/worlds": { scope: "read", spansWorlds: true },
  "POST /v1/worlds": { scope: "admin", body: (name) => ({ name: `${name}-new`, generator: "empty" }) },
  "POST /v1/heightmaps": { scope: "admin", spansWorlds: true, body: texture },
  "POST /v1/jobs": { scope: "admin", body: pregenerate },
  "GET /v1/jobs/{id}": { scope: "admin" },
  "DELETE /v1/jobs/{id}": { scope: "admin" },
  "GET ~": { scope: "read" },
  "PATCH ~": { scope: "admin", reachesAll: true, body: { retention: { max_revisions: 5 } } },
  "DELETE ~": { scope: "admin", reachesAll: true },
  "GET ~/blocks": { scope: "read" },
  "POST ~/blocks": { scope: "admin", body: { name: "slab" } },
  "GET ~/blocks/{id}": { scope: "read" },
  "PATCH ~/blocks/{id}": { scope: "admin", body: { color: "#123456" } },
  "GET ~/textures/{name}": { scope: "read" },
  "PUT ~/textures/{name}": { scope: "admin", body: texture },
  "GET ~/chunks/{cx}/{cy}/{cz}": { scope: "read" },
  "GET ~/chunks/{cx}/{cy}/{cz}/surface": { scope: "read" },
  "GET ~/light/{cx}/{cy}/{cz}": { scope: "read" },
  "GET /v1/library": { scope: "read", spansWorlds: true },
  "GET ~/meshes/{cx}/{cy}/{cz}": { scope: "read" },
  "GET ~/map/{lod}/{cx}/{cz}.png": { scope: "read" },
  "GET ~/picture.png": { scope: "read", query: `${BOX}&width=16` },
  "POST ~/batch": { scope: "read", body: { kind: "mesh", nodes: [[0, 0, 0, 0]] } },
  "GET ~/voxels/{x}/{y}/{z}": { scope: "read" },
  "GET ~/data": { scope: "read" },
  "GET ~/region": { scope: "read", query: BOX },
  "GET ~/summary": { scope: "read", query: BOX },
  "GET ~/heightmap": { scope: "read", query: BOX },
  "POST ~/raycasts": { scope: "read", body: { rays: [{ origin: [0, 9, 0], to: [0, 0, 0] }] } },
  "POST ~/sweeps": { scope: "read", body: { sweeps: [{ min: [0, 5, 0], max: [1, 6, 1], move: [0, -9, 0] }] } },
  "GET ~/edits": { scope: "read" },
  "GET ~/revision": { scope: "read", query: "tick=1" },
  "GET ~/changes": { scope: "read", query: "from=0" },
  "GET ~/live": { scope: "read", isSocket: true },
  "PUT ~/voxels/{x}/{y}/{z}": { scope: "write", edits: true, body: { block: "sand" } },
  "PUT ~/region": { scope: "write", edits: true, query: BOX, body: new Uint16Array(8).fill(1) },
  "POST ~/edits": { scope: "write", edits: true, body: edit },
  "POST ~/edits/batch": { scope: "write", body: { edits: [edit] } },
  "POST ~/reverts": { scope: "write", edits: true, body: { select: { after: 0 } } },
  "POST ~/merges": {
    scope: "write",
    edits: true,
    body: (name) => ({ source: { world: `${name}-new` } }),
    prepare: async (world) => {
      const { name } = await world.post("/forks", { name: `${world.info.name}-new` });
      await world.world(name).set([0, 0, 0], "sand");
    },
  },
  "GET ~/tags": { scope: "read" },
  "GET ~/tags/{name}": { scope: "read", prepare: putTag },
  "PUT ~/tags/{name}": { scope: "admin", body: {} },
  "DELETE ~/tags/{name}": { scope: "admin", prepare: putTag },
  "GET ~/zones": { scope: "read" },
  "GET ~/zones/{name}": { scope: "read", prepare: putZone },
  "PUT ~/zones/{name}": { scope: "admin", body: zone },
  "DELETE ~/zones/{name}": { scope: "admin", prepare: putZone },
  "POST ~/imports": { scope: "admin", edits: true, query: "at=0,0,0", body: oneVoxelFile },
  "POST ~/forks": { scope: "admin", body: (name) => ({ name: `${name}-new` }) },
};

export const samples = operations.map((operation) => {
  const name = `${operation.method} ${operation.path.replace(WORLD, "~")}`;
  return { ...SAMPLES[name], name, operation };
});

/** The arguments of `Api.send()`. */
export function sampleRequest({ operation, query, body }, world, jobId) {
  const id = operation.path.startsWith("/v1/jobs") ? jobId : "stone";
  const values = { world, id, name: "stone", file: "index.html" };
  const path = operation.path.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? 0);
  return [operation.method, query ? `${path}?${query}` : path, typeof body === "function" ? body(world) : body];
}
