// What a user waits for, whole, as a client in Node sees it. Each measurement has a new daemon.
import assert from "node:assert/strict";
import { on, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { interleave, median, percentile, quick, row, secondsOf, title } from "./support/measure.mjs";
import { chunkBox, MAIN, quadCount, withService } from "./support/service.mjs";

const PLACES = quick ? 100 : 300;
/** Far enough that no two places share a neighbouring chunk, in voxels. */
const SPACING = 128;
const READ_EVERY_MS = 4;

const meshPath = (voxel) => `${MAIN}/meshes/${voxel.map((coordinate) => coordinate >> 5).join("/")}`;

/** Voxels on the surface. Another daemon finds them, so that the one measured has seen none. */
async function findPlaces(service) {
  const places = [];
  for (let index = 0; index < PLACES; index++) {
    places.push(await service.topVoxel((index % 20) * SPACING + 16, Math.floor(index / 20) * SPACING + 16));
  }
  return places;
}

function timeMesh(service, place) {
  return secondsOf(async () => assert.ok(quadCount(await service.bytes("GET", meshPath(place))) > 0));
}

async function coldMeshes(service, places) {
  const cold = [];
  const cached = [];
  for (const place of places) cold.push(await timeMesh(service, place));
  for (const place of places) cached.push(await timeMesh(service, place));
  assert.equal((await service.metrics()).meshes_built_total, places.length);
  return { cold, cached };
}

/** As a viewer does it: the edit goes over the socket, and its diff names the meshes to fetch. */
async function editsUntilMeshed(service, places) {
  const socket = new WebSocket(`${service.daemon.url.replace("http", "ws")}${MAIN}/live`);
  const messages = on(socket, "message");
  const ask = async (request, type) => {
    socket.send(JSON.stringify(request));
    for (;;) {
      const message = JSON.parse((await messages.next()).value[0]);
      assert.notEqual(message.type, "error", message.detail);
      if (message.type === type) return message;
    }
  };
  await once(socket, "open");
  await ask({ type: "subscribe" }, "subscribed");

  const edited = [];
  for (const pos of places) {
    const before = await service.bytes("GET", meshPath(pos));
    const editAndFetch = async () => {
      const { commits } = await ask({ type: "edit", id: 1, ops: [{ op: "set", pos, block: "planks" }] }, "diff");
      const meshes = await service.batch(MAIN, { kind: "mesh", nodes: commits[0].stale, rev: commits[0].revision });
      assert.ok(meshes.length > 0 && !meshes.some((mesh) => mesh.equals(before)), "the mesh is not new");
    };
    edited.push(await secondsOf(editAndFetch));
  }
  socket.terminate();
  return { edited };
}

/** Reads go out by the clock, answered or not, so that a stall counts for every read that it holds up. */
async function steadyReads(service, [seen, ...unseen]) {
  await timeMesh(service, seen);
  const cold = [];
  const cached = [];
  for (const place of unseen) {
    cold.push(timeMesh(service, place));
    await sleep(READ_EVERY_MS / 2);
    cached.push(timeMesh(service, seen));
    await sleep(READ_EVERY_MS / 2);
  }
  return { cold: await Promise.all(cold), cached: await Promise.all(cached) };
}

async function readsDuringPregeneration(service, places) {
  const { id } = await service.startJob(chunkBox([-600, -4, -600], [500, 8, 500]));
  const reads = await steadyReads(service, places);
  assert.equal((await service.json("GET", `/v1/jobs/${id}`)).state, "running");
  return reads;
}

/** Spheres of 65 million voxels, about the largest that an edit may be, one after another in the world being read. */
async function readsDuringHugeEdits(service, places) {
  let reading = true;
  const edit = async () => {
    for (let x = -1000; reading; x -= 512) {
      const ops = [{ op: "sphere", center: [x, 0, -1000], radius: 250, block: "glass" }];
      assert.ok((await service.json("POST", `${MAIN}/edits`, { ops })).changed > 65e6);
    }
  };
  const read = () =>
    steadyReads(service, places).finally(() => {
      reading = false;
    });
  return (await Promise.all([edit(), read()]))[1];
}

function report(name, rounds, figure) {
  const times = rounds.flatMap((round) => round[figure]).map((seconds) => seconds * 1000);
  const [high, worst] = [0.99, 1].map((share) => percentile(times, share).toFixed(2));
  row(name, median(times), `ms at the median, ${high} at the 99th percentile, ${worst} at worst`);
}

const places = await withService(findPlaces);
const measurements = [coldMeshes, editsUntilMeshed, steadyReads, readsDuringPregeneration, readsDuringHugeEdits];
const [meshes, edits, quiet, pregenerating, editing] = await interleave(
  3,
  measurements.map((measure) => () => withService((service) => measure(service, places))),
);

title("One request at a time, over HTTP");
report("a cached mesh, which is mostly the client's time", meshes, "cached");
report("a cold mesh of the surface, nothing generated yet", meshes, "cold");
report("an edit, until its new mesh has arrived", edits, "edited");
for (const figure of ["cached", "cold"]) {
  title(`A ${figure} mesh every ${READ_EVERY_MS} ms`);
  report("when quiet", quiet, figure);
  report("during pregeneration", pregenerating, figure);
  report("during edits of 65 million voxels", editing, figure);
}
