// Zones, writing as another, and how refusals for a place name the op and the voxel.
import assert from "node:assert/strict";
import { it } from "node:test";
import { boxQuery } from "../support/api.mjs";
import { assertHolds } from "../support/golden.mjs";
import { contains, ID, LIMIT, Model, voxelsIn } from "../support/model.mjs";
import { Random } from "../support/random.mjs";
import { randomBox, randomOp } from "../support/random-ops.mjs";
import { daemonSuite } from "../support/suite.mjs";
import { oneVoxelFile } from "./support/samples.mjs";
import { scaled, seed } from "./support/scale.mjs";
import { adminOf, holding, SECRET, sign } from "./support/tokens.mjs";

const PLOT = { min: [0, 0, 0], max: [9, 9, 9] };
const [INSIDE, OUTSIDE] = [
  [1, 2, 3],
  [20, 0, 0],
];
const SPOT = { min: INSIDE, max: INSIDE };
const setting = (pos, block = "stone") => ({ op: "set", pos, block });
const writer = (world, sub, claims) => holding(world, sign({ sub, scope: "write", ...claims }));
const putZone = (world, name, box, writers) => world.ok("PUT", `/zones/${name}`, { ...box, writers });

/** Of zones in order of name. */
function deciding(zones, pos) {
  const volume = ({ min, max }) => (max[0] - min[0] + 1) * (max[1] - min[1] + 1) * (max[2] - min[2] + 1);
  return zones.filter((zone) => contains(zone, pos)).sort((a, b) => volume(a) - volume(b))[0];
}

function define({ daemon }) {
  const admin = adminOf(daemon);
  async function withPlot() {
    const world = await admin.createWorld();
    await putZone(world, "Plot", PLOT, ["ana"]);
    return { world, ana: writer(world, "ana"), ben: writer(world, "ben") };
  }

  it("refuse just the edits that a look at every voxel and zone would", async () => {
    const [random, bounds] = [new Random(seed), { min: [-8, -6, -8], max: [7, 5, 7] }];
    const world = await admin.createWorld({ bounds });
    const writers = { ana: writer(world, "ana"), ben: writer(world, "ben") };
    const [zones, counts] = [[], { made: 0, refused: 0 }];
    const drawZone = async (index) => {
      const listed = Object.keys(writers).filter(() => random.chance(0.85));
      const box = randomBox(random, bounds, random.pick([2, 6, 20]));
      zones[index] = await putZone(world, `z${String(index).padStart(2, "0")}`, box, listed);
    };
    for (let index = 0; index < 40; index++) await drawZone(index);

    let model = new Model(bounds);
    for (let step = 0; step < scaled(90, 3000); step++) {
      if (step % 3 === 0) await drawZone(random.int(0, zones.length - 1));
      const [actor, ops] = [random.pick(Object.keys(writers)), [randomOp(random, bounds), randomOp(random, bounds)]];
      const next = model.edited(ops);
      const changed = model.differences(next).map((index) => model.positionOf(index));
      const barred = changed.filter((pos) => deciding(zones, pos)?.writers.includes(actor) === false);
      const [sender, as] = random.chance(0.3) ? [world, actor] : [writers[actor]];
      if (barred.length === 0) {
        assert.equal((await sender.edit(ops, { as })).changed, changed.length);
        counts.made += changed.length > 0;
        model = next;
        continue;
      }
      const { zone, pos, op } = (await sender.refused("forbidden", "POST", "/edits", { ops, as })).conflict;
      assert.ok(barred.map(String).includes(String(pos)), `${pos} is open to ${actor}`);
      const isFirst = model.edited([ops[0]]).get(pos) !== model.get(pos);
      assert.deepEqual([zone, op], [deciding(zones, pos).name, isFirst ? 0 : 1]);
      counts.refused++;
    }
    assert.ok(counts.made > 10 && counts.refused > 10, JSON.stringify(counts));
  });

  it("go by size, however large, and of equal ones by the first name", async () => {
    const { world, ana, ben } = await withPlot();
    await putZone(world, "all", { min: [-LIMIT, -LIMIT, -LIMIT], max: [LIMIT - 1, LIMIT - 1, LIMIT - 1] }, []);
    await putZone(world, "quarry", PLOT, ["ben"]);
    await ana.set(INSIDE, "sand");
    assert.equal((await ana.refused("forbidden", "POST", "/edits", { ops: [setting(OUTSIDE)] })).conflict.zone, "all");
    await ben.refused("forbidden", "POST", "/edits", { ops: [setting(INSIDE)] });
    await world.ok("DELETE", "/zones/PLOT");
    await ben.set(INSIDE, "stone");
  });

  it("hold on every route that writes, for a writer and for an admin who writes as one", async () => {
    const { world, ana, ben } = await withPlot();
    const fork = await world.fork();
    assert.deepEqual((await fork.get("/zones")).zones, []);
    await writer(fork, "ben").set(INSIDE, "glass");
    await putZone(world, "Plot", PLOT, ["ben"]);
    await ben.set(INSIDE, "sand");
    await putZone(world, "Plot", PLOT, ["ana"]);

    const copy = { op: "copy", min: OUTSIDE, max: OUTSIDE, to: INSIDE };
    const requests = [
      ["POST", "/edits", { ops: [setting(INSIDE)] }],
      ["POST", "/edits", { ops: [copy] }],
      ["POST", "/edits", { ops: [{ op: "data", pos: INSIDE, data: 1 }], dry_run: true }],
      ["PUT", "/voxels/1/2/3", { block: "stone" }],
      ["PUT", "/voxels/1/2/3", { data: 1 }],
      ["PUT", `/region?${boxQuery(SPOT)}`, Uint16Array.of(ID.stone)],
      ["POST", "/reverts", { select: { actor: "ben" } }],
      ["POST", "/merges", { source: { world: fork.info.name }, conflicts: "theirs" }],
    ];
    const importing = ["POST", `/imports?at=${INSIDE}`, oneVoxelFile];
    const naming = (as, [method, path, body]) =>
      ArrayBuffer.isView(body) ? [method, `${path}&as=${as}`, body] : [method, path, { ...body, as }];
    const refusal = { status: 403, conflict: { zone: "Plot", pos: INSIDE } };
    for (const request of requests) assertHolds(await ben.refused("forbidden", ...request), refusal, request[1]);
    for (const request of [...requests, importing])
      assertHolds(await world.refused("forbidden", ...naming("ben", request)), refusal, request[1]);
    for (const [sender, as] of [[ben], [world, "ben"]]) {
      const [edit, socket] = [{ ops: [setting(INSIDE)], as }, await sender.socket()];
      assertHolds(await sender.post("/edits/batch", { edits: [edit] }), { results: [refusal] }, "a batch");
      socket.send({ type: "edit", ...edit });
      assertHolds(await socket.expect("error"), refusal, "a socket");
    }
    assert.equal(await world.revision(), 1);
    for (const request of [...requests, importing]) await world.ok(...naming("ana", request));
    await ana.set(INSIDE, "dirt");
    await world.set(INSIDE, "snow");
  });

  it("let through what changes nothing in them, but not the removal of data", async () => {
    const { ana, ben } = await withPlot();
    await ana.edit([{ op: "set", pos: INSIDE, block: "stone", data: "mine" }]);
    const around = { op: "box", min: [-1, 0, 0], max: [10, 9, 9], block: "air", only: ["sand"] };
    const ops = [setting(OUTSIDE), setting(INSIDE), around, { op: "data", pos: INSIDE, data: "mine" }];
    assert.equal((await ben.edit(ops)).changed, 1);
    const detour = [setting(OUTSIDE, "sand"), setting(INSIDE, "air"), setting(INSIDE), setting(OUTSIDE)];
    const { conflict, detail } = await ben.refused("forbidden", "POST", "/edits", { ops: detour });
    assert.deepEqual(conflict, { zone: "Plot", pos: INSIDE, op: 1 });
    assert.match(detail, /ops\[1\].*\[1,2,3\].*"Plot".*"ben"/);
  });

  it("are kept over a restart, listed in pages, and refused where they are malformed", async () => {
    const { world, ben } = await withPlot();
    await putZone(world, encodeURIComponent("Zoë's <b>"), SPOT, []);
    await daemon.restart();
    await ben.refused("forbidden", "POST", "/edits", { ops: [setting([0, 0, 0])] });
    const first = { name: "Plot", ...PLOT, writers: ["ana"] };
    assert.deepEqual(await ben.get("/zones?limit=1"), { zones: [first], next: "Plot" });
    assertHolds(await ben.get("/zones?after=Plot"), { zones: [{ name: "Zoë's <b>" }], next: null });
    await world.refused("invalid", "PUT", `/zones/${"n".repeat(65)}`, { ...PLOT, writers: [] });
    await world.refused("invalid", "PUT", "/zones/plot", PLOT);
    await world.refused("too_large", "PUT", "/zones/plot", { ...PLOT, writers: Array(17).fill("w".repeat(255)) });
    await world.refused(
      "precondition_failed",
      "PUT",
      "/zones/plot",
      { ...SPOT, writers: [] },
      { "If-None-Match": "*" },
    );
    const warden = holding(world, sign({ region: SPOT }));
    await warden.refused("forbidden", "PUT", "/zones/wide", { ...PLOT, writers: [] });
    await warden.refused("forbidden", "PUT", "/zones/plot", { ...SPOT, writers: [] });
    await warden.refused("forbidden", "DELETE", "/zones/plot");
    assert.deepEqual(await world.get("/zones/plot"), first);
  });

  it("log an admin's write as another's, which that one can revert, and let no writer do so", async () => {
    const { world, ana, ben } = await withPlot();
    const socket = await ana.socket();
    await socket.subscribe();
    await world.set(INSIDE, "sand", { as: "ana" });
    assertHolds((await world.get("/edits?actor=ana")).commits, [{ actor: "ana", by: "operator" }]);
    assertHolds(await socket.commitsUntil(1), [{ actor: "ana", by: "operator" }]);
    assert.equal((await ana.post("/reverts", { select: { after: 0 } })).changed, 1);
    assert.match(
      (await ben.refused("forbidden", "PUT", "/voxels/1/2/3", { block: "sand", as: "ana" })).detail,
      /admin/,
    );
    await ben.refused("forbidden", "PUT", "/voxels/1/2/3", { block: "sand", actor: "ana" });
    await world.refused("invalid", "PUT", "/voxels/1/2/3", { block: "sand", as: "ana", actor: "ben" });
    await world.refused("invalid", "PUT", "/voxels/1/2/3", { block: "sand", as: "" });
  });

  it("have their like in a token's region, which covers data and names the op and the voxel", async () => {
    const world = await admin.createWorld();
    const ana = writer(world, "ana", { region: PLOT });
    const [reaching, data] = [
      { op: "box", min: [4, 4, 4], max: [6, 6, 10], block: "sand" },
      { op: "data", pos: OUTSIDE, data: 1 },
    ];
    for (const [op, box] of [
      [reaching, reaching],
      [data, { min: OUTSIDE, max: OUTSIDE }],
    ]) {
      const { conflict, detail } = await ana.refused("forbidden", "POST", "/edits", { ops: [setting(INSIDE), op] });
      const outside = [...voxelsIn(box)].filter((pos) => !contains(PLOT, pos));
      assert.ok(outside.map(String).includes(String(conflict.pos)) && conflict.op === 1, JSON.stringify(conflict));
      assert.ok(detail.includes("ops[1]") && detail.includes(`[${conflict.pos}]`), detail);
    }
    const fork = await world.fork();
    await fork.edit([{ ...data, data: 2 }]);
    const merging = { source: { world: fork.info.name } };
    assert.deepEqual((await ana.refused("forbidden", "POST", "/merges", merging)).conflict, { pos: OUTSIDE });
    await world.edit([data], { as: "ana" });
    assert.deepEqual((await ana.refused("forbidden", "POST", "/reverts", { select: { after: 0 } })).conflict, {
      pos: OUTSIDE,
    });
  });
}

await daemonSuite("zones", define, { env: { VOXELD_SECRET: SECRET } });
