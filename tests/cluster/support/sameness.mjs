// Whether nodes answer alike.
import assert from "node:assert/strict";
import { digest } from "../../operations/support/archive.mjs";
import { readMetrics } from "../../operations/support/metrics.mjs";
import { boxQuery } from "../../support/api.mjs";
import { untilCaughtUp } from "./nodes.mjs";

/** Where the tests build. It lies in eight chunks. */
export const SITE = { min: [-20, -8, -20], max: [19, 7, 19] };

const CORNERS = [-1, 0].flatMap((x) => [-1, 0].flatMap((y) => [-1, 0].map((z) => `${x}/${y}/${z}`)));

/** The chunks and meshes that show the site, which a node caches. */
export const BLOB_PATHS = ["chunks", "meshes"].flatMap((kind) =>
  [0, 1, 3].flatMap((lod) => CORNERS.map((corner) => `/${kind}/${corner}?lod=${lod}`)),
);

/** What must be the same in two nodes' replies. */
export function essenceOf({ status, headers, json, bytes }) {
  const kept = ["etag", "content-type", "cache-control", "voxel-world", "voxel-revision"];
  return { status, body: json ?? digest(bytes), ...Object.fromEntries(kept.map((name) => [name, headers.get(name)])) };
}

/** Gives the reply, which must be a success. */
export async function assertSameReply(nodes, path) {
  const [first, ...others] = await Promise.all(nodes.map(({ api }) => api.send("GET", path)));
  assert.equal(first.status, 200, `${path}: ${first.json?.detail}`);
  for (const other of others) assert.deepEqual({ path, ...essenceOf(other) }, { path, ...essenceOf(first) });
  return first;
}

/** The list of worlds, less the generated chunks, which each node stores for itself. */
export async function worldsOf(node) {
  const { worlds } = await node.api.get("/v1/worlds?limit=1000");
  return worlds.map(({ stored_chunks, generated_chunks, ...world }) => world);
}

/** Waits for the followers. Then all have the same worlds, types, logs, and hash of the site at every kept revision. */
export async function assertSameWorlds(primary, ...followers) {
  await untilCaughtUp(primary, ...followers);
  const worlds = await worldsOf(primary);
  for (const follower of followers) assert.deepEqual(await worldsOf(follower), worlds);
  for (const { id, oldest_revision: oldest, revision } of worlds) {
    const same = (path) => assertSameReply([primary, ...followers], `/v1/worlds/${id}${path}`);
    await same("/blocks");
    for (let after = oldest; after !== null; ) after = (await same(`/edits?after=${after}&limit=1000`)).json.next;
    for (let rev = oldest; rev <= revision; rev++) await same(`/summary?${boxQuery(SITE)}&rev=${rev}`);
  }
}

export async function assertSameBlobs(nodes, worldId) {
  for (const path of [
    ...BLOB_PATHS,
    "/map/0/0/0.png",
    "/map/2/-1/-1.png",
    "/picture.png?min=-9,-9,-9&max=9,9,9&width=32",
  ]) {
    await assertSameReply(nodes, `/v1/worlds/${worldId}${path}`);
  }
}

/** How often this process of the follower has started from a backup. */
export async function copiesOf(follower) {
  return (await readMetrics(follower.api)).voxeld_replication_copies_total;
}
