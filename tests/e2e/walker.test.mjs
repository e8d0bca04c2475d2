// The viewer's walker without a browser, so that the test sets its clock.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { importSources } from "./sources.mjs";

const { noIntent, Rig, Walker } = await importSources("motion/intent.ts", "motion/rig.ts", "motion/walker.ts");

const block = (type, speed = 1) => ({ type, speed, size: [1, 1, 1] });

/** How far a second's walk goes, on `floor` and through `medium`. */
function distance(floor, medium) {
  const walker = new Walker([0, 1.7, 0], 1, ([, y]) => (y < 0 ? floor : medium));
  walker.advance([0, 0, 0], 0, false, 1);
  walker.advance([1, 0, 0], 0, false, 1);
  return walker.eye[0];
}

function assertPace(floor, medium, expected) {
  const pace = distance(floor, medium) / distance(block("solid"), block("gas"));
  assert.ok(Math.abs(pace - expected) < 1e-9, `the pace was ${pace}, not ${expected}`);
}

describe("a block's speed", () => {
  it("multiplies the pace of a walker on it", () => {
    for (const speed of [0.25, 2]) assertPace(block("solid", speed), block("gas"), speed);
  });

  it("multiplies the pace of a walker in it, on top of the floor's", () =>
    assertPace(block("solid", 3), block("gas", 0.5), 1.5));

  it("sets a swimmer's pace, whatever the floor", () => assertPace(block("solid", 3), block("liquid", 0.5), 0.5));
});

const [ROCK, AIR, WATER] = ["solid", "gas", "liquid"].map((type) => block(type));
const STILL = [0, 0, 0];

/** Rock, but for these boxes of air. */
const dug =
  (...rooms) =>
  (voxel) =>
    rooms.some(([min, max]) => voxel.every((place, axis) => place >= min[axis] && place <= max[axis])) ? AIR : ROCK;

function assertSettles(eye, surroundings, expected, stature = 1) {
  const walker = new Walker(eye, stature, surroundings);
  walker.advance(STILL, 0, false, 2);
  assert.deepEqual(
    walker.eye.map((place) => Number(place.toFixed(2))),
    expected,
  );
}

describe("a walker who is inside something", () => {
  const SKY = [
    [-99, 30, -99],
    [99, 99, 99],
  ];
  const tunnel = dug(
    [
      [0, 0, 0],
      [0, 1, 9],
    ],
    SKY,
  );

  it("steps away from a wall", () => {
    for (const x of [0.2, 0.299]) assertSettles([x, 1.62, 4], tunnel, [0.3, 1.62, 4]);
  });

  it("ducks under a ceiling", () => assertSettles([0.5, 1.95, 4], tunnel, [0.5, 1.62, 4]));

  it("leaves a corner by all three axes", () => assertSettles([0.9, 1.95, 9.9], tunnel, [0.7, 1.62, 9.7]));

  it("goes back along a tunnel whose end is filled in", () =>
    assertSettles([0.5, 1.62, 12.5], tunnel, [0.5, 1.62, 9.7]));

  it("takes the nearer of two ways out, and passes a gap that is too low", () => {
    const caves = dug(
      [
        [1, 0, 0],
        [1, 0, 0],
      ],
      [
        [-4, 0, 0],
        [-4, 1, 0],
      ],
      [
        [0, 0, 5],
        [0, 1, 5],
      ],
    );
    assertSettles([0.5, 1.62, 0.5], caves, [-3.3, 1.62, 0.5]);
  });

  it("is nudged at its own size among small voxels", () =>
    assertSettles(
      [1, 16.2, 10],
      dug([
        [0, 0, 0],
        [19, 19, 19],
      ]),
      [3, 16.2, 10],
      10,
    ));

  it("waits for land that has not arrived", () =>
    assertSettles([0.9, 5, 0.5], ([x]) => (x < 1 ? AIR : undefined), [0.9, 5, 0.5]));

  it("stays where it is and flies, if no place near is free", () => {
    const rig = new Rig({ eye: [0.5, 0, 0.5], yaw: 0, pitch: 0 }, "walk", 1, dug(SKY));
    rig.advance(noIntent(), 0.1);
    assert.deepEqual([rig.mode, rig.pose.eye], ["fly", [0.5, 0, 0.5]]);
  });
});

describe("a walker among shapes", () => {
  /** The feet after a second's walk along +x, towards a column of two blocks at x = 2 with open ground behind it. */
  function feetAfter(lower, upper, seconds = 1) {
    const land = ([x, y]) => (y < 0 ? ROCK : (x === 2 && [lower, upper][y]) || AIR);
    const walker = new Walker([0.5, 1.63, 0.5], 1, land);
    for (let frame = 0; frame < 60 * seconds; frame++) walker.advance([1, 0, 0], 0, false, 1 / 60);
    return walker.body.min.slice(0, 2).map((place, axis) => Number((place + (axis ? 0 : 0.3)).toFixed(1)));
  }

  it("stands on the boxes, not on the voxel", () => {
    const stairs = {
      ...ROCK,
      boxes: [
        [0, 0, 0, 1, 0.5, 1],
        [0.5, 0.5, 0, 1, 1, 1],
      ],
    };
    assert.deepEqual(
      [0.33, 0.5].map((seconds) => feetAfter(stairs, AIR, seconds)[1]),
      [0.5, 1],
    );
  });

  it("is stopped by a shut door, and passes an open one and what does not collide", () => {
    const [shut, open] = [
      [0.8, 0, 0, 1, 1, 1],
      [0, 0, 0, 1, 1, 0.18],
    ].map((box) => ({ ...ROCK, boxes: [box] }));
    const veil = { ...ROCK, collides: false };
    assert.deepEqual(
      [shut, open, veil].map((type) => feetAfter(type, type)),
      [
        [2.5, 0],
        [5.1, 0],
        [5.1, 0],
      ],
    );
  });

  it("climbs a ladder", () => {
    const ladder = { ...ROCK, shape: "ladder", boxes: [[0, 0, 0, 1, 1, 0.1]] };
    const walker = new Walker([0.5, 1.63, 0.5], 1, ([, y]) => (y < 0 ? ROCK : ladder));
    walker.advance(STILL, 1, false, 2);
    assert.ok(walker.body.min[1] > 5);
  });
});

describe("a swimmer", () => {
  function getsOnto(bankHeight, depth) {
    const shore = ([x, y]) => (y < (x >= 2 ? bankHeight : -depth) ? ROCK : y < 0 ? WATER : AIR);
    const walker = new Walker([0, 0.7, 0.5], 1, shore);
    for (let frame = 0; frame < 120; frame++) walker.advance([1, 0, 0], 1, false, 1 / 60);
    return walker.eye[0] > 2;
  }

  it("climbs a bank up to one block above the water, and no higher one", () => {
    for (const depth of [1, 2, 9])
      assert.deepEqual(
        [0, 1, 2].map((height) => getsOnto(height, depth)),
        [true, true, false],
      );
  });
});
