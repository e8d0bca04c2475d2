// `voxeld import` of Minecraft saves that the tests write themselves, and the packs that it sends.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { dirname, join } from "node:path";
import { it } from "node:test";
import { deflateSync } from "node:zlib";
import nbt from "prismarine-nbt";
import { adminOf, SECRET, sign } from "../operations/support/tokens.mjs";
import { boxQuery } from "../support/api.mjs";
import { startDaemon } from "../support/daemon.mjs";
import { boxAt, contains, minus } from "../support/model.mjs";
import * as saves from "../support/saves.mjs";
import { daemonSuite } from "../support/suite.mjs";

const { compounds, folderOf, imported, levelFile, regionFiles, runImport, VERSIONS } = saves;
const AIR = "minecraft:air";
const STONE = "minecraft:stone";
const CHEST = "minecraft:chest[facing=north,type=single,waterlogged=false]";

/** Has no symmetry that a swap of axes or of a long's bytes would keep. */
const scatter = (x, y, z, count) => (Math.imul(x * 73 + y * 179 + z * 283 + x * z, 0x9e3779b1) >>> 12) % count;
const varied = (count) => (x, y, z) => {
  const number = scatter(x, y, z, count);
  return [AIR, STONE][number] ?? `mod:rock[age=${number},side=up]`;
};
const floor = (state) => (_x, y) => (y === 3 ? state : AIR);
const floors = (places, state = STONE) => places.map((at) => ({ at, blockAt: floor(state) }));
const chest = (pos, name) => ({ pos, id: nbt.string("minecraft:chest"), CustomName: nbt.string(name) });

async function assertHolds(world, box, stateAt) {
  const names = (await world.get("/blocks")).blocks.map(({ name }) => (name === "air" ? AIR : name));
  const ids = await world.ids(box);
  for (let x = box.min[0], index = 0; x <= box.max[0]; x++)
    for (let y = box.min[1]; y <= box.max[1]; y++)
      for (let z = box.min[2]; z <= box.max[2]; z++, index++)
        if (names[ids[index]] !== stateAt(x, y, z))
          assert.equal(names[ids[index]], stateAt(x, y, z), `at ${[x, y, z]}`);
}

async function dataIn(world, box) {
  return (await world.get(`/data?${boxQuery(box)}`)).items.map(({ pos, data }) => [pos, data.CustomName]);
}

function zipOf(folder) {
  execFileSync("/usr/bin/python3", ["-m", "zipfile", "-c", "Home.zip", "Home"], { cwd: dirname(folder) });
  return `${folder}.zip`;
}

/** Passes requests on to the daemon, but lets `intercept(reply, number)` answer an import by giving true. */
async function throughRelay(daemon, intercept, use) {
  let imports = 0;
  const relay = createServer((incoming, outgoing) => {
    if (incoming.url.includes("/imports") && intercept(outgoing, ++imports)) return incoming.resume();
    const { method, headers } = incoming;
    const onward = (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    incoming.pipe(request(daemon.url + incoming.url, { method, headers }, onward));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  try {
    const result = await use(`http://127.0.0.1:${relay.address().port}`);
    return { ...result, imports };
  } finally {
    relay.closeAllConnections();
    relay.close();
  }
}

const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);
const sized = (bytes) => [...varint(Buffer.from(bytes).length), ...Buffer.from(bytes)];

/** By docs/formats.md. Each chunk is a place and one value. */
function pack({ size = [32, 32, 32], states = [STONE], chunks = [[[0, 0, 0], 2]], data = [] }) {
  return Buffer.from([
    ...Buffer.from("VXPK\x01\x00"),
    ...[...size, states.length].flatMap(varint),
    ...states.flatMap((name) => [...varint(3955), ...sized(name)]),
    ...varint(chunks.length),
    ...chunks.flatMap(([pos, value]) => [...pos.flatMap(varint), ...sized([1, 0, value, 0])]),
    ...data.flatMap(([pos, text]) => [...pos.flatMap(varint), ...sized(text)]),
  ]);
}

await daemonSuite("Minecraft saves", ({ api, daemon }) => {
  const take = (...rest) => imported(daemon.url, ...rest);
  const refusal = async (...rest) => {
    const { exit, stderr } = await runImport(daemon.url, ...rest);
    assert.equal(exit, 1, stderr);
    return stderr;
  };

  it("reads each layout, compression and width of index, across the corner of four regions", async () => {
    const plans = [
      [1.13, 1, 2],
      [1.13, 2, 17],
      [1.15, 3, 70],
      [1.15, 4, 300],
      [1.16, 128 + 2, 17],
      [1.16, 2, 1],
      [1.18, 4, 16],
      [1.18, 128 + 4, 33],
      [1.21, 2, 300],
      [1.21, 1, 1],
      ["next", 2, 5],
    ];
    const chunks = plans.map(([name, compression, count], i) => {
      const version = VERSIONS[name];
      const blockAt = count === 1 ? () => STONE : varied(count);
      return { at: [(i % 4) - 2, (i >> 2) - 1], version, compression, blockAt, stored: version.isFlat ? [-1, 1] : [1] };
    });
    const save = folderOf({ ...regionFiles(chunks), ...levelFile([-3, 40, 7]), "region/r.5.5.mca": "" });
    const report = await take(save, "layouts");
    assert.deepEqual([report.chunks, report.created, report.changed], [plans.length, true, report.occupied]);
    const world = api.world("layouts");
    await assertHolds(world, boxAt([-32, -17, -16], [64, 50, 48]), (x, y, z) => {
      const chunk = chunks.find(({ at }) => at[0] === x >> 4 && at[1] === z >> 4);
      return chunk?.stored.includes(y >> 4) ? chunk.blockAt(x, y, z) : AIR;
    });
    const { generator, spawn } = await world.get("");
    assert.deepEqual([generator, spawn], ["empty", [-3, 40, 7]]);
  });

  it("works out numeric blocks from their neighbours, also in the next region, and from block entities", async () => {
    const placed = { "-1,0,0": [85, 0], "0,0,0": [85, 0], "3,15,3": [64, 1], "3,16,3": [64, 9], "5,1,5": [2001, 3] };
    Object.assign(placed, { "7,1,7": [26, 0], "9,2,1": [17, 5] });
    const blockAt = (...pos) => placed[pos] ?? [0, 0];
    const blockEntities = [{ pos: [7, 1, 7], id: nbt.string("minecraft:bed"), color: nbt.int(11) }];
    const chunks = [
      { at: [-1, 0], version: VERSIONS[1.8], blockAt, fields: { Entities: compounds([{}, {}]) } },
      { at: [0, 0], version: VERSIONS[1.12], blockAt, stored: [0, 1], blockEntities },
    ];
    const report = await take(zipOf(folderOf(regionFiles(chunks))), "numeric");
    assert.deepEqual([report.occupied, report.entities, report.block_entities], [7, 2, 1]);
    const world = api.world("numeric");
    assert.match(await world.blockAt([-1, 0, 0]), /oak_fence\[east=true,.*west=false/);
    assert.match(await world.blockAt([0, 0, 0]), /oak_fence\[east=false,.*west=true/);
    assert.match(await world.blockAt([3, 15, 3]), /oak_door\[facing=south,half=lower,hinge=right/);
    assert.match(await world.blockAt([3, 16, 3]), /oak_door\[facing=south,half=upper,hinge=right/);
    assert.match(await world.blockAt([7, 1, 7]), /blue_bed/);
    assert.equal(await world.blockAt([9, 2, 1]), "minecraft:spruce_log[axis=x]");
    assert.match(await world.blockAt([5, 1, 5]), /2001\[meta=3/);
  });

  it("finds a dimension in a folder or a zip, old or new, and a lone region whatever its name", async () => {
    const land = (folder, block) => regionFiles(floors([[-33, 2]], `minecraft:${block}`), folder);
    const old = folderOf({ ...land("region", "stone"), ...land("DIM-1/region", "netherrack"), ...land("poi", "sand") });
    const newest = folderOf({
      ...land("dimensions/minecraft/overworld/region", "dirt"),
      ...land("dimensions/minecraft/the_end/region", "end_stone"),
      ...land("dimensions/mod/moon/region", "gravel"),
      ...levelFile([1, 2, 3], { isNewest: true }),
    });
    const renamed = folderOf({ "copy.mca": land("region", "clay")["region/r.-2.0.mca"] });
    const cases = [
      ["stone", old],
      ["netherrack", zipOf(old), "--dimension", "nether"],
      ["stone", join(old, "region")],
      ["netherrack", join(old, "DIM-1/region/r.-2.0.mca")],
      ["clay", join(renamed, "copy.mca")],
      ["end_stone", newest, "--dimension", "the_end"],
      ["gravel", newest, "--dimension", "mod:moon"],
      ["dirt", zipOf(newest)],
    ];
    for (const [block, path, ...flags] of cases) {
      await take(path, "found", ...flags);
      assert.equal(await api.world("found").blockAt([-528, 3, 32]), `minecraft:${block}`, path);
    }
    assert.deepEqual((await api.world("found").get("")).spawn, [1, 2, 3]);

    const several = folderOf({ "a/level.dat": "x", "b/level.dat": "x", ...land("a/region", "stone") });
    assert.match(await refusal(old, "never", "--dimension", "end"), /no land in minecraft:the_end.*the_nether/);
    assert.match(await refusal(join(old, "poi/r.-2.0.mca"), "never"), /poi hold no land/);
    assert.match(await refusal(several, "never"), /several saves/);
    assert.match(await refusal(folderOf({ "level.dat": "x", "db/CURRENT": "x" }), "never"), /Bedrock/);
    assert.match(
      await refusal(join(folderOf({ "a.zip": "PK\x03\x04" }), "a.zip"), "never"),
      /is cut off, or is no zip/,
    );
    assert.match(await refusal(old, "never", "--min", "9000,0,0", "--max", "9001,9,9"), /no region .* between --min/);
    assert.match(await refusal(old, "never", "--rotate", 90), /--rotate is for files/);
    assert.match(await refusal(old, "never", "--dry-run"), /no world "never"/);
    await api.world("never").refused("world_not_found", "GET", "");
  });

  it("takes a box to any place, with its air and its data, and leaves all else alone", async () => {
    const blockAt = varied(3);
    const [inside, outside] = [9, 1].map((y) => [[...Array(9).keys()].find((x) => blockAt(x, y, 4) !== AIR), y, 4]);
    const blockEntities = [chest(inside, "in"), chest(outside, "out")];
    const save = folderOf(
      regionFiles([
        { at: [0, 0], blockAt, blockEntities },
        { at: [-1, 0], blockAt },
      ]),
    );
    const box = { min: [-5, 2, 3], max: [12, 20, 18] };
    for (const at of [box.min, [1001, -70, 7]]) {
      const world = await api.createWorld();
      const around = boxAt(minus(at, [20, 20, 20]), [60, 60, 60]);
      await world.fill(around, "sand");
      const flags = ["--min", box.max, "--max", box.min, "--at", at];
      const dry = await take(save, world.info.name, ...flags, "--dry-run");
      assert.equal(await world.revision(), 1);
      assert.equal((await take(save, world.info.name, ...flags)).changed, dry.changed);
      const back = minus(at, box.min);
      await assertHolds(world, around, (...pos) => {
        const from = minus(pos, back);
        if (!contains(box, from) || from[2] > 15) return "sand";
        return from[1] > 15 ? AIR : blockAt(...from);
      });
      assert.deepEqual(await dataIn(world, around), [[inside.map((value, axis) => value + back[axis]), "in"]]);
    }
  });

  it("commits only what differs in a later copy, and keeps each night", async () => {
    const still = floors([
      [40, 0],
      [80, 0],
    ]);
    const night = (chunk) => folderOf(regionFiles([{ at: [0, 0], version: VERSIONS[1.16], ...chunk }, ...still]));
    const chests = (x, y, z) => (y === 3 && z === 0 && x < 3 ? CHEST : AIR);
    const first = night({
      stored: [0, 9],
      blockAt: (x, y, z) => (y === 150 ? STONE : chests(x, y, z)),
      blockEntities: [chest([0, 3, 0], "stays"), chest([1, 3, 0], "changes"), chest([2, 3, 0], "goes")],
    });
    const second = night({ blockAt: chests, blockEntities: [chest([0, 3, 0], "stays"), chest([1, 3, 0], "changed")] });
    const third = night({ blockAt: chests, blockEntities: [chest([0, 3, 0], "stays")] });
    const resaved = night({ blockAt: chests, blockEntities: [chest([0, 3, 0], "stays")], compression: 4 });
    const world = api.world("nights");
    const box = boxAt([0, 0, 0], [16, 16, 16]);

    assert.equal((await take(first, "nights")).commits, 3);
    const report = await take(second, "nights", "--label", "Tuesday");
    assert.deepEqual([report.commits, report.changed, report.chunks, report.chunks_already_there], [1, 256, 1, 2]);
    assert.deepEqual(
      (await world.get("/edits?label=Tuesday")).commits.map(({ removed }) => removed),
      [{ [STONE]: 256 }],
    );
    assert.deepEqual(await dataIn(world, box), [
      [[0, 3, 0], "stays"],
      [[1, 3, 0], "changed"],
    ]);
    assert.equal(await world.blockAt([0, 150, 0], 3), STONE);

    const onlyData = await take(third, "nights");
    assert.deepEqual([onlyData.commits, onlyData.changed, onlyData.revision], [1, 0, 5]);
    assert.deepEqual([(await take(resaved, "nights")).commits, await world.revision()], [0, 5]);

    await world.set([640, 3, 0], "air");
    await world.edit([{ op: "data", pos: [0, 3, 0], data: { CustomName: "edited" } }]);
    const mended = await take(third, "nights");
    assert.deepEqual([mended.commits, mended.changed, mended.chunks_already_there], [2, 1, 1]);
    assert.deepEqual(await dataIn(world, box), [[[0, 3, 0], "stays"]]);
  });

  it("carries on after an interruption, and waits for a daemon that is busy", async () => {
    const save = folderOf(regionFiles(floors([0, 16, 32, 48, 64].map((x) => [x, 0]))));
    let running;
    const cut = await throughRelay(
      daemon,
      (_, number) => void (number === 2 && running.child.kill("SIGINT")),
      (url) => {
        running = runImport(url, save, "resumed", "--threads", 1);
        return running;
      },
    );
    assert.deepEqual([cut.exit, cut.imports, await api.world("resumed").revision()], ["SIGINT", 2, 2]);
    assert.match(cut.stderr, /run the same command again/);

    const busyOnce = (reply, number) => number === 1 && reply.writeHead(503).end('{"detail":"busy"}');
    const rest = await throughRelay(daemon, busyOnce, (url) => imported(url, save, "resumed"));
    assert.deepEqual([rest.imports, rest.commits, rest.chunks, rest.chunks_already_there], [4, 3, 3, 2]);
    assert.equal((await api.world("resumed").summary(boxAt([0, 3, 0], [1040, 1, 16]))).counts[STONE], 5 * 256);
  });

  it("names each bad chunk, leaves its place alone, imports the rest and then fails, each time", async () => {
    const good = saves.chunkNbt({ at: [0, 0], blockAt: floor(STONE) });
    const states = (palette, indices) => ({
      sections: compounds([{ Y: nbt.byte(0), block_states: nbt.comp({ palette: compounds(palette), data: indices }) }]),
    });
    const two = [{ Name: nbt.string(AIR) }, { Name: nbt.string(STONE) }];
    const flipped = (bytes) => bytes.map((byte, index) => byte ^ (index === bytes.length - 30));
    const bad = [
      [/zlib stream is cut off or damaged/, { packed: flipped(deflateSync(good)) }],
      [/LZ4 stream is cut off or damaged/, { compression: 4, packed: flipped(saves.COMPRESS[4](good)) }],
      [/unpacks past the limit of 64 MiB/, { packed: deflateSync(Buffer.alloc(65 << 20), { level: 1 }) }],
      [/unknown compression 9/, { compression: 9, packed: good }],
      [/cut off within its NBT/, { plain: good.subarray(0, 200) }],
      [/index past its palette/, { fields: states(two, saves.packedIndices([0, 1, 2], 4, true)) }],
      [/not the 256 longs/, { fields: states(two, saves.packedIndices([], 5, true)) }],
      [/no Name/, { fields: states([{}], nbt.longArray([])) }],
      [/c\.9\.0\.mcc/, { compression: 128 + 2 }],
      [/file is cut off/, {}],
    ];
    const chunks = bad.map(([, chunk], i) => ({ at: [i + 1, 0], blockAt: floor(STONE), ...chunk }));
    const { "region/r.0.0.mca": region } = regionFiles([{ at: [0, 0], plain: good }, ...chunks]);
    const save = folderOf({ "region/r.0.0.mca": region.subarray(0, -4090), "region/r.1.0.mca": "short" });
    const world = await api.createWorld();
    await world.fill(boxAt([0, 3, 0], [176, 1, 16]), "sand");
    for (let run = 0; run < 2; run++) {
      const lines = (await refusal(save, world.info.name, "--threads", 1)).trim().split("\n");
      for (const [i, [cause]] of bad.entries()) {
        assert.ok(lines[i].startsWith(`Skipped chunk ${i + 1},0 of region/r.0.0.mca`), lines[i]);
        assert.match(lines[i], cause);
      }
      assert.match(
        lines.slice(bad.length).join(),
        /^Skipped region\/r\.1\.0\.mca.*1 bad region file and 10 other bad chunks/,
      );
    }
    assert.deepEqual((await world.summary(boxAt([0, 3, 0], [176, 1, 16]))).counts, { [STONE]: 256, sand: 2560 });
  });

  it("counts all that it leaves out, and stands a newcomer on land where the save names no spawn", async () => {
    const blockAt = (x, y) =>
      y === 3 ? STONE : y === 0 && x === 0 ? "minecraft:structure_void" : "minecraft:cave_air";
    const huge = { ...chest([2, 3, 2], "a".repeat(60_000)), more: nbt.string("b".repeat(9000)) };
    const retrogen = {
      Status: nbt.string("empty"),
      below_zero_retrogen: nbt.comp({ target_status: nbt.string("heightmaps") }),
    };
    const chunks = [
      { at: [0, 0], blockAt, blockEntities: [chest([1, 9, 1], "on air"), chest([99, 3, 1], "elsewhere"), huge] },
      { at: [1, 0], blockAt, fields: { fluid_ticks: compounds([{}, {}, {}]) } },
      { at: [0, 1], blockAt: floor(STONE), fields: retrogen },
      { at: [1, 1], blockAt },
      { at: [2, 0], blockAt, fields: { Status: nbt.string("minecraft:features") } },
    ];
    const entities = regionFiles(
      [{ at: [0, 0], plain: saves.nbtBytes({ Entities: compounds([{}, {}]) }) }],
      "entities",
    );
    const save = folderOf({ ...regionFiles(chunks), ...entities, ...regionFiles(floors([[0, 0]]), "DIM1/region") });
    const { exit, stdout } = await runImport(daemon.url, save, "counted");
    assert.equal(exit, 0);
    for (const line of [
      /Read 4 chunks, with 1024 blocks/,
      /The spawn is at 16,4,16/,
      /Left out: 1 chunk that the game had not finished/,
      /Left out: 2 entities/,
      /Left out: 2 block entities that have no block/,
      /Left out: 1 block entity that is too large/,
      /Left out: 16 structure voids/,
      /Left out: 3 scheduled block updates/,
      /Left out: The dimension minecraft:the_end/,
    ])
      assert.match(stdout, line);
  });

  it("splits a part that is too tall for one commit", async () => {
    const places = Array.from({ length: 16 }, (_, i) => [2 * (i & 3), 2 * (i >> 2)]);
    const uniform = (y) => ({
      Y: nbt.byte(y),
      block_states: nbt.comp({ palette: compounds([{ Name: nbt.string(STONE) }]) }),
    });
    const fields = { sections: compounds([uniform(-127), uniform(126)]) };
    const save = folderOf(regionFiles(places.map((at) => ({ at, stored: [], fields }))));
    const report = await take(save, "tall");
    assert.deepEqual([report.commits, report.changed], [2, 32 * 4096]);
    assert.equal(await api.world("tall").blockAt([96, 2031, 96]), STONE);
    assert.equal((await take(save, "tall")).chunks_already_there, 16);
  });

  it("works under a token that may, and says why another may not", async () => {
    const guarded = await startDaemon({ env: { VOXELD_SECRET: SECRET } });
    try {
      const save = folderOf({
        ...regionFiles(
          floors([
            [0, 0],
            [20, 0],
          ]),
        ),
        ...levelFile([1, 4, 1]),
      });
      const run = (claims, ...flags) => runImport(guarded.url, save, "home", "--token", sign(claims), ...flags);
      assert.match((await runImport(guarded.url, save, "home")).stderr, /Pass a token/);
      assert.match((await run({ scope: "write" })).stderr, /admin/);
      await adminOf(guarded).createWorld({ name: "home" });
      assert.match((await run({ scope: "write" })).stderr, /^voxeld import: .*admin.*\n$/);
      assert.equal((await run({ scope: "admin", sub: "ana", worlds: ["home"] })).exit, 0);
      const { commits } = await adminOf(guarded).world("home").get("/edits");
      assert.deepEqual(
        commits.map(({ actor }) => actor),
        ["ana", "ana"],
      );
      const limited = { scope: "admin", region: boxAt([1024, 0, 0], [16, 16, 16]) };
      assert.match((await run(limited, "--at", "0,1,0")).stderr, /outside the token's region/);
      assert.equal((await run(limited, "--min", "0,0,0", "--max", "15,15,15", "--at", "1024,0,0")).exit, 0);
    } finally {
      await guarded.close();
    }
  });

  it("takes a pack as the docs describe it, and refuses one that is wrong or too large", async () => {
    const world = await api.createWorld();
    const send = (code, fields) => world.refused(code, "POST", "/imports?at=0,0,0", pack(fields));
    const many = Array.from({ length: 4097 }, (_, x) => [[x, 0, 0], 2]);
    assert.match((await send("too_large", { size: [1 << 20, 32, 32], chunks: many })).detail, /limit of 4096/);
    assert.match((await send("too_large", { data: [[[0, 0, 0], `"${"a".repeat(1 << 16)}"`]] })).detail, /limit/);
    for (const [cause, fields] of [
      [/not listed/, { chunks: [[[0, 0, 0], 3]] }],
      [/not lie in its box/, { chunks: [[[1, 0, 0], 2]] }],
      [
        /an earlier one/,
        {
          chunks: [
            [[0, 0, 0], 2],
            [[0, 0, 0], 2],
          ],
        },
      ],
      [/past the box/, { size: [32, 31, 32] }],
      [/air is value 0/, { states: [AIR] }],
      [/printable/, { states: ["a\nb"] }],
      [/not JSON/, { data: [[[0, 0, 0], '{"a":1},"b":2']] }],
      [/not lie on a block/, { chunks: [[[0, 0, 0], 0]], data: [[[0, 0, 0], "1"]] }],
      [
        /out of order/,
        {
          data: [
            [[0, 0, 1], "1"],
            [[0, 0, 1], "2"],
          ],
        },
      ],
    ])
      assert.match((await send("invalid", fields)).detail, cause);
    const whole = pack({ size: [64, 32, 32], chunks: [[[1, 0, 0], 2]], data: [[[32, 1, 0], '{ "CustomName": "a" }']] });
    await world.refused("invalid", "POST", "/imports?at=0,0,0", whole.subarray(0, -1));
    assert.equal(await world.revision(), 0);

    const receipt = await world.post("/imports?at=5,5,5&air=true&meta=mine", whole);
    assert.deepEqual([receipt.format, receipt.changed], ["pack", 32 ** 3]);
    assert.deepEqual(await dataIn(world, boxAt([0, 0, 0], [64, 9, 9])), [[[37, 6, 5], "a"]]);
    assert.equal((await world.post("/imports?at=5,5,5&meta=again", whole)).revision, 1);
  });
});
