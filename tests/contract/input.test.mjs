// Input as people type it gives the clean result. Anything else gets an error that names the field.
import assert from "node:assert/strict";
import { it } from "node:test";
import { daemonSuite } from "../support/suite.mjs";

const CLEAN_EDIT = '{"dry_run":true,"ops":[{"op":"box","min":[0,-3,0],"max":[3,3,3],"block":"planks","only":["air"]}]}';

const TYPED_EDITS = {
  "a byte-order mark": `\uFEFF${CLEAN_EDIT}`,
  "spaces and line breaks": `\r\n ${JSON.stringify(JSON.parse(CLEAN_EDIT), null, "\t")}\n`,
  "3.0 and 3e0 for 3": CLEAN_EDIT.replace("[3,3,3]", "[3.0,3e0,0.3E1]").replace("[0,-3,0]", "[-0,-3.00,-0.0]"),
  "capital letters": CLEAN_EDIT.replace("box", "BOX").replace("planks", "Planks").replace("air", "AIR"),
  "block ids": CLEAN_EDIT.replace('"planks"', "9.0").replace('"air"', "0"),
  "corners in any order": CLEAN_EDIT.replace("[0,-3,0]", "[3,-3,0]").replace("[3,3,3]", "[0,3,3]"),
  "null for absent fields": CLEAN_EDIT.replace("{", '{"actor":null,"meta":null,"expect":null,').replace(
    '"only"',
    '"hollow":null,"only"',
  ),
};

const set = (fields) => ({ ops: [{ op: "set", pos: [0, 0, 0], block: "stone", ...fields }] });
const shape = (op, fields) => ({ ops: [{ op, block: "stone", ...fields }] });
const copy = (fields) => ({ ops: [{ op: "copy", min: [0, 0, 0], max: [1, 1, 1], to: [5, 5, 5], ...fields }] });
const ray = (fields) => ({ rays: [{ origin: [0, 0, 0], ...fields }] });

/** By path: what the error must name, and a body that earns it. */
const BAD_BODIES = {
  "/edits": [
    [/JSON|body/i, ""],
    [/JSON/i, '{"ops":['],
    [/JSON/i, "{'ops':[]}"],
    [/JSON|UTF-8/i, Buffer.from('{"ops":[],"label":"\xff"}', "latin1")],
    [/object/, "[]"],
    [/ops/, {}],
    [/ops/, { ops: {} }],
    [/ops\[1\]/, { ops: [set({}).ops[0], 7] }],
    [/cube/, set({ op: "cube" })],
    [/blok/, set({ blok: "stone" })],
    [/hollow/, set({ hollow: true })],
    [/block/, set({ block: undefined })],
    [/cheese/, set({ block: "cheese" })],
    [/9999/, set({ block: 9999 })],
    [/block/, set({ block: 65537 })],
    [/block/, set({ block: -1 })],
    [/block/, set({ block: 1.5 })],
    [/pos/, set({ pos: [0, 0] })],
    [/pos/, set({ pos: [0, 0, 0, 0] })],
    [/pos/, set({ pos: [0.5, 0, 0] })],
    [/pos/, set({ pos: [0, null, 0] })],
    [/pos/, set({ pos: [1e300, 0, 0] })],
    [/only|cheese/, set({ only: ["cheese"] })],
    [/radius/, shape("sphere", { center: [0, 0, 0], radius: -1 })],
    [/center/, shape("sphere", { center: [1e300, 0, 0], radius: 1 })],
    [/from|to/, shape("cylinder", { from: [1, 1, 1], to: [1, 1, 1], radius: 1 })],
    [/rotate/, copy({ rotate: 45 })],
    [/mirror/, copy({ mirror: "w" })],
    [/\bto\b/, copy({ to: [2 ** 36 - 1, 0, 0] })],
    [/tick/, { ops: [], tick: -1 }],
    [/tick/, { ops: [], tick: 2 ** 53 }],
    [/actor/, { ops: [], actor: 5 }],
    [/actor/, { ops: [], actor: "é".repeat(128) }],
    [/dry_run/, { ops: [], dry_run: "maybe" }],
    [/since/, { ops: [], expect_unchanged: { min: [0, 0, 0], max: [1, 1, 1] } }],
  ],
  "/raycasts": [
    [/direction/, ray({ direction: [0, 0, 0] })],
    [/direction|to/, ray({})],
    [/direction|to/, ray({ direction: [1, 0, 0], to: [1, 1, 1] })],
    [/max_distance/, ray({ direction: [1, 0, 0], max_distance: -1 })],
    [/hit/, { rays: [], hit: ["plasma"] }],
  ],
  "/sweeps": [[/move/, { sweeps: [{ min: [0, 0, 0], max: [1, 1, 1] }] }]],
  "/batch": [
    [/kind/, { kind: "tile", nodes: [] }],
    [/nodes/, { kind: "mesh", nodes: [[8, 0, 0, 0]] }],
    [/etags/, { kind: "mesh", nodes: [[0, 0, 0, 0]], etags: [null, null] }],
  ],
  "/blocks": [
    [/name/, { name: "" }],
    [/name/, { name: "123" }],
    [/name/, { name: "a\nb" }],
    [/name/, { name: "n".repeat(256) }],
    [/color/, { name: "a", color: "red" }],
    [/size/, { name: "a", size: [1, 0, 1] }],
    [/opacity/, { name: "a", opacity: 1.5 }],
    [/type/, { name: "a", type: "plasma" }],
    [/guid/, { name: "a", guid: "x" }],
    [/top/, { name: "a", textures: { top: "stone" } }],
  ],
  "/reverts": [
    [/select/, { select: {} }],
    [/max/, { select: { min: [0, 0, 0] } }],
    [/conflicts/, { select: { after: 0 }, conflicts: "merge" }],
  ],
  "/forks": [[/name/, { rev: 0 }]],
};

const BAD_WORLDS = [
  [/name/, {}],
  [/name/, { name: "a/b" }],
  [/name/, { name: "123e4567-e89b-42d3-a456-426614174000" }],
  [/generator/, { name: "a", generator: "maze" }],
  [/seed/, { name: "a", seed: 1.5 }],
  [/voxel_size/, { name: "a", voxel_size: 0 }],
  [/caves/, { name: "a", params: { caves: -1 } }],
  [/caves/, { name: "a", generator: "empty", params: { caves: 1 } }],
  [/shale/, { name: "a", generator: "layers", params: { layers: [{ block: "shale", below: 0 }] } }],
  [
    /below|layers/,
    { name: "a", generator: "layers", params: { layers: [5, 2].map((below) => ({ block: 1, below })) } },
  ],
  [/max_revisions/, { name: "a", retention: { max_revisions: 0 } }],
];

const BAD_QUERIES = [
  [/\by\b/, "/voxels/0/up/0"],
  [/\bx\b/, "/voxels/0.5/0/0"],
  [/rev/, "/voxels/0/0/0?rev=-1"],
  [/rev/, "/voxels/0/0/0?rev=soon"],
  [/lod/, "/meshes/0/0/0?lod=8"],
  [/ao/, "/meshes/0/0/0?ao=maybe"],
  [/format/, "/chunks/0/0/0?format=xml"],
  [/max/, "/summary?min=0,0,0"],
  [/min/, "/summary?min=0,0&max=1,1,1"],
  [/min/, "/summary?min=0,0,nan&max=1,1,1"],
  [/cheese/, "/heightmap?min=0,0,0&max=1,1,1&ignore=cheese"],
  [/limit/, "/edits?limit=0"],
  [/time|tick/, "/revision"],
  [/time|tick/, "/revision?tick=1&time=2030-01-01T00:00:00Z"],
  [/time/, "/revision?time=yesterday"],
  [/from/, "/changes"],
];

/** Reports every miss of a table, and not only the first. */
async function assertEachNamed(cases, send) {
  const misses = [];
  for (const [named, input] of cases) {
    const { status, json } = await send(input);
    if (status !== 400 || !named.test(json.detail))
      misses.push(`${JSON.stringify(input)}: ${status} ${json?.detail}, not ${named}`);
  }
  assert.deepEqual(misses, []);
}

await daemonSuite("input", ({ api }) => {
  it("in a body may be typed in many ways", async () => {
    const world = await api.createWorld({ generator: "layers" });
    const clean = await world.post("/edits", CLEAN_EDIT);
    assert.deepEqual(clean.placed, { planks: 64 });
    for (const [how, body] of Object.entries(TYPED_EDITS))
      assert.deepEqual(await world.post("/edits", body), clean, how);
    for (const type of [
      "application/x-www-form-urlencoded",
      "text/plain",
      "multipart/form-data",
      "APPLICATION/JSON; charset=utf-8",
    ]) {
      assert.deepEqual(await world.post("/edits/", CLEAN_EDIT, { "Content-Type": type }), clean, type);
    }
  });

  it("in an address may be typed in many ways", async () => {
    const world = await api.createWorld({ name: "Meadow", generator: "layers" });
    const clean = await world.get("/heightmap?min=0,-5,0&max=3,3,3&ignore=grass,water");
    const typed = [
      "/heightmap/?min=0,%20-5,%200&max=3,+3,+3&ignore=grass,%20water",
      "/heightmap?min=3.0,3,0&max=0,-5,3&ignore=GRASS,Water&format=JSON&rev=0.0",
      "/heightmap?min=0%2C-5%2C0&max=3%2C3%2C3&ignore=3,6&",
    ];
    for (const path of typed) assert.deepEqual(await world.get(path), clean, path);
    for (const name of ["mEADOW", world.info.id.toUpperCase()])
      assert.equal((await api.world(name).get("/")).name, "Meadow");
    assert.deepEqual(await world.get("/meshes/0/-1.0/0?ao=FALSE"), await world.get("/meshes/0/-1/0?ao=0"));
  });

  it("keeps users' text as it was given", async () => {
    const text = '<b>"Zoë" & \\ 石 🪨</b>';
    const world = await api.createWorld({ blocks: [{ name: text }] });
    const meta = { [text]: [text, 0.1, 1e-7, 2 ** 53 - 1, null] };
    assert.deepEqual((await world.set([0, 0, 0], text, { actor: text, label: text, meta })).placed, { [text]: 1 });
    const [commit] = (await world.get(`/edits?actor=${encodeURIComponent(text)}`)).commits;
    assert.deepEqual([commit.actor, commit.label, commit.meta], [text, text, meta]);
    assert.equal((await world.ok("PATCH", `/blocks/${encodeURIComponent(text)}`, { speed: 2 })).name, text);
  });

  for (const [path, cases] of Object.entries(BAD_BODIES)) {
    it(`that is wrong for POST ${path} is named`, async () => {
      const world = await api.createWorld();
      await assertEachNamed(cases, (body) => world.send("POST", path, body));
      assert.equal(await world.revision(), 0);
    });
  }

  it("that is wrong for a new world is named, and makes none", async () => {
    await assertEachNamed(BAD_WORLDS, (body) => api.send("POST", "/v1/worlds", body));
    await api.refused("world_not_found", "GET", "/v1/worlds/a");
  });

  it("that is wrong in an address is named", async () => {
    const world = await api.createWorld();
    await assertEachNamed(BAD_QUERIES, (path) => world.send("GET", path));
  });

  it("that is wrong on the socket is named, and the socket lives on", async () => {
    const socket = await (await api.createWorld()).socket();
    const cases = [
      [/JSON/i, "hello", undefined],
      [/type/, '{"id":1}', 1],
      [/shout/, '{"type":"shout","id":"a"}', "a"],
      [/sinse/, '{"type":"subscribe","id":2,"sinse":0}', 2],
      [/max/, '{"type":"subscribe","id":3,"min":[0,0,0]}', 3],
      [/lods/, '{"type":"subscribe","id":4,"lods":[8]}', 4],
      [/pos/, JSON.stringify({ type: "edit", id: 5, ...set({ pos: [0] }) }), 5],
    ];
    for (const [named, text, id] of cases) {
      socket.raw.send(text);
      const error = await socket.expect("error");
      assert.deepEqual([error.code, error.id], ["invalid", id], text);
      assert.match(error.detail, named);
    }
    socket.raw.send('\uFEFF{"type":"SUBSCRIBE", "since":0.0, "encoding":"Json", "until":null}');
    assert.equal((await socket.expect("subscribed")).revision, 0);
  });
});
