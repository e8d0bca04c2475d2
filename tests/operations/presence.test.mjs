// Who is where: told by box, newest only, and never stored.
import assert from "node:assert/strict";
import { it } from "node:test";
import { contains, LIMIT } from "../support/model.mjs";
import { row, show, Watcher } from "../support/presence.mjs";
import { Random } from "../support/random.mjs";
import { randomBox } from "../support/random-ops.mjs";
import { daemonSuite } from "../support/suite.mjs";
import { seed } from "./support/scale.mjs";
import { adminOf, holding, SECRET, secondsFromNow, sign } from "./support/tokens.mjs";

const YARD = { min: [0, 0, 0], max: [9, 9, 9] };
const me = (pos, state) => [{ key: "me", pos, state }];

function define({ daemon }) {
  const admin = adminOf(daemon);
  const socketOf = (world, sub, claims) => holding(world, sign({ sub, scope: "read", ...claims })).socket();

  it("shows a mover under its token's name as it enters, moves and leaves, and stores nothing", async () => {
    const world = await admin.createWorld();
    const [watcher, ana] = [await Watcher.open(world, YARD), await socketOf(world, "ana")];
    await show(ana, me([1.5, 5, 0], { actor: "ben", name: '<b>"ü' }));
    const { present, left } = await watcher.next();
    const { id } = present[0];
    assert.deepEqual(present, [{ id, actor: "ana", ...me([1.5, 5, 0], { actor: "ben", name: '<b>"ü' })[0] }]);
    assert.deepEqual(left, []);
    await show(ana, me([9.999, 0, 0]));
    assert.deepEqual((await watcher.next()).present, [{ id, actor: "ana", ...me([9.999, 0, 0], null)[0] }]);
    await show(ana, me([-0.001, 0, 0]));
    assert.deepEqual(await watcher.next(), { type: "presence", present: [], left: [id] });
    await show(ana, me([0, 0, 0]));
    await watcher.untilKeys("me");
    await show(ana, []);
    await watcher.untilKeys();
    assert.equal(await world.revision(), 0);
  });

  it("tells two sockets' keys apart, and drops a socket's movers when it closes or its token ends", async () => {
    const world = await admin.createWorld();
    const watcher = await Watcher.open(world);
    const [ana, ben] = [await socketOf(world, "ana"), await socketOf(world, "ben")];
    for (const socket of [ana, ben]) await show(socket, me([LIMIT, -LIMIT, 0]));
    await watcher.untilKeys("me", "me");
    ana.close();
    assert.equal((await watcher.untilKeys("me"))[0].actor, "ben");
    ben.send({ type: "auth", token: sign({ sub: "ben", exp: secondsFromNow(1) }) });
    await watcher.untilKeys();
  });

  it("tells only of those in the box and the world, and of all again when the box moves", async () => {
    const [world, other, random] = [await admin.createWorld(), await admin.createWorld(), new Random(seed)];
    const field = { min: [-200, -9, -200], max: [200, 9, 200] };
    const point = () => field.max.map((most) => random.real(-most, most));
    const movers = row(1000).map(({ key }) => ({ key, pos: point() }));
    await show(await other.socket(), movers);
    await show(await world.socket(), movers);
    const watcher = await Watcher.open(world, { encoding: "binary" });
    assert.equal((await watcher.until(({ length }) => length > 0)).length, 1000);
    for (let round = 0; round < 20; round++) {
      const box = randomBox(random, field, 300);
      const { present } = await watcher.subscribe(round % 2 ? box : { ...YARD, presence: box });
      const inside = movers.filter(({ pos }) => contains(box, pos.map(Math.floor))).map(({ key }) => key);
      assert.deepEqual(present.map(({ key }) => key).sort(), inside.sort());
      assert.equal(watcher.movers.size, inside.length);
    }
  });

  it("sends only the newest value, ten times a second at most, and only of those that changed", async () => {
    const world = await admin.createWorld();
    const [watcher, backend] = [await Watcher.open(world), await world.socket()];
    await show(backend, row(2));
    await watcher.untilKeys("m0", "m1");
    const [started, before] = [performance.now(), watcher.messages];
    for (let step = 1; step <= 300; step++) await show(backend, [...row(1, step), row(2)[1]]);
    for (let newest = 0; newest < 300; ) {
      const { present } = await watcher.next();
      assert.ok(present.length === 1 && present[0].state > newest, JSON.stringify(present));
      newest = present[0].state;
    }
    assert.ok(watcher.messages - before <= 2 + (performance.now() - started) / 90);
  });

  it("lets a reader that stalls skip values, while another gets each", async () => {
    const world = await admin.createWorld();
    const [slow, quick] = [await Watcher.open(world), await Watcher.open(world, YARD)];
    const backend = await world.socket();
    const [rounds, padding] = [25, "x".repeat(900)];
    const isAt = (step) => (movers) => movers.length > 0 && movers.every(({ state }) => state.step === step);
    slow.socket.raw.pause();
    for (let step = 1; step <= rounds; step++) {
      await show(backend, row(700, { step, padding }));
      await quick.until(isAt(step));
    }
    slow.socket.raw.resume();
    assert.equal((await slow.until(isAt(rounds))).length, 700);
    assert.ok(slow.messages < rounds, `it got ${slow.messages} messages`);
  });

  it("spreads a crowd over messages of under 1 MiB, and shows 8,192 of it", async () => {
    const world = await admin.createWorld();
    const watcher = await Watcher.open(world);
    const sizes = [];
    watcher.socket.raw.on("message", ({ length }) => sizes.push(length)).pause();
    for (const z of [0, 1, 2]) await show(await world.socket(), row(3000, "x".repeat(100), z));
    watcher.socket.raw.resume();
    await watcher.until(({ length }) => length >= 8192);
    const late = await Watcher.open(world);
    late.socket.raw.on("message", ({ length }) => sizes.push(length));
    assert.ok(late.movers.size < 8192);
    assert.equal((await late.until(({ length }) => length >= 8192)).length, 8192);
    assert.ok(Math.max(...sizes) < 2 ** 20);
  });

  it("lets a public reader watch, but not appear", async () => {
    const world = await admin.createWorld();
    const visitor = await Watcher.open(holding(world));
    visitor.socket.send({ type: "presence", movers: me([0, 0, 0]) });
    assert.equal((await visitor.socket.expect("error")).code, "unauthorized");
    await show(await socketOf(world, "ana"), row(1));
    assert.equal((await visitor.untilKeys("m0"))[0].actor, "ana");
  });

  it("refuses what is past its limits or malformed, and goes on showing what it had", async () => {
    const world = await admin.createWorld();
    const socket = await world.socket();
    await show(socket, me([0, 0, 0], "x".repeat(1022)));
    for (const [code, movers, cause] of [
      ["too_large", row(4097), /4096/],
      ["too_large", row(1, "x".repeat(1023)), /movers\[0\]\.state.*1024/],
      ["too_large", row(800, "x".repeat(1000)), /768 KiB/],
      ["invalid", [{ key: "k".repeat(65), pos: [0, 0, 0] }], /key.*64/],
      ["invalid", [{ key: "", pos: [0, 0, 0] }], /key/],
      ["invalid", [...row(2), ...row(1)], /twice/],
      ["invalid", me([0, 1e30, 0]), /pos/],
      ["invalid", [{ ...row(1)[0], actor: "ben" }], /actor/],
      ["invalid", undefined, /movers/],
    ]) {
      socket.raw.send(JSON.stringify({ type: "presence", movers }));
      const error = await socket.expect("error");
      assert.match(`${error.code}: ${error.detail}`, new RegExp(`^${code}: .*${cause.source}`));
    }
    await (await Watcher.open(world)).untilKeys("me");
  });

  it("counts each message against the rate limit", async () => {
    const socket = await socketOf(await admin.createWorld(), "hasty");
    for (let x = 0; x < 300; x++) socket.send({ type: "presence", movers: me([x, 0, 0]) });
    assert.equal((await socket.expect("error")).code, "rate_limited");
  });
}

await daemonSuite("presence", define, {
  args: ["--public-read", "--rate-limit", "10"],
  env: { VOXELD_SECRET: SECRET },
});
