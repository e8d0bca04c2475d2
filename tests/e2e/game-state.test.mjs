// How the viewer reads signs and moves figures, without a browser.
import assert from "node:assert/strict";
import { it } from "node:test";
import { importSources } from "./sources.mjs";

const { Crowd, signTextOf } = await importSources("people/crowd.ts", "data/sign_text.ts");

it("reads a sign's text in each of its forms, and finds none in other data", () => {
  const messages = ['{"text":"a","extra":[{"text":"b"},"c"]}', '"d"', { text: "e", color: "red" }, "§4{f"];
  for (const [data, front, back = front] of [
    [{ text: '{"text":"as it is"}' }, '{"text":"as it is"}'],
    [{ Text1: "[1]", Text2: '""', Text3: '["x",{"text":"y"}]', Text4: "null" }, "[1]\n\nxy\nnull"],
    [{ front_text: { messages }, back_text: { messages: ['""', { "": "g" }] } }, "abc\nd\ne\n{f", "g"],
  ])
    assert.deepEqual(signTextOf(data), { front, back });
  for (const data of ["text", 0, [], { text: 5 }, { front_text: { messages: ['""', null] } }, { front_text: [] }])
    assert.equal(signTextOf(data), undefined);
});

it("moves a figure at an even pace, though its places come ten times a second, and turns it the short way", () => {
  const crowd = new Crowd(1);
  const stances = [];
  for (let now = 0; now <= 2000; now += 10) {
    const mover = { id: "1", key: "k", actor: null, pos: [now / 200, 0, 0], state: { yaw: (300 + now / 20) % 360 } };
    if (now % 100 === 0) crowd.take({ present: [mover], left: [] }, now);
    crowd.advance(now);
    stances.push(crowd.figures.get("1").stance);
  }
  for (let frame = 60; frame < stances.length; frame++) {
    const [before, after] = stances.slice(frame - 1);
    assert(Math.abs(after.pos[0] - before.pos[0] - 0.05) < 0.002, `frame ${frame}`);
    assert(after.yaw > before.yaw && after.yaw < before.yaw + 0.01, `frame ${frame}`);
  }
  assert.deepEqual([crowd.advance(2200), crowd.figures.get("1").stance.pos], [false, [10, 0, 0]]);
});
