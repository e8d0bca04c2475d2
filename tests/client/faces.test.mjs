// The faces of a shape, against a grid of small cubes.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  boxesOf,
  collisionBoxes,
  coversSide,
  expandQuad,
  exposedFaces,
  FACES,
} from "../../web-viewer/client/dist/index.js";
import { Random } from "../support/random.mjs";

const STEPS = 4;
const CUBES = Array.from({ length: STEPS ** 3 }, (_, index) =>
  [STEPS ** 2, STEPS, 1].map((stride) => (Math.floor(index / stride) % STEPS) + 0.5).map((place) => place / STEPS),
);
const CUBE = { type: "solid", size: [1, 1, 1] };

function randomBox(random) {
  const min = [0, 1, 2].map(() => (random.chance(0.4) ? 0 : random.int(0, STEPS - 1)));
  const max = min.map((least) => (random.chance(0.4) ? STEPS : random.int(least + 1, STEPS)));
  return [...min, ...max].map((place) => place / STEPS);
}

const holds = ({ min, max }, point) => point.every((place, axis) => place >= min[axis] && place <= max[axis]);

describe("a type's boxes", () => {
  it("show each bit of their surface once, and nothing else", () => {
    const random = new Random(16);
    for (let round = 0; round < 300; round++) {
      const type = { ...CUBE, boxes: Array.from({ length: random.int(1, 7) }, () => randomBox(random)) };
      const boxes = boxesOf(type);
      const isFilled = (point) => boxes.some((box) => holds(box, point));
      for (const [index, face] of FACES.entries()) {
        const axis = index >> 1;
        const ahead = (point, by) => point.map((at, each) => at + (each === axis ? (index & 1 ? -by : by) / STEPS : 0));
        const shown = CUBES.map(
          (cube) => exposedFaces(type, face).filter((each) => holds(each, ahead(cube, 0.5))).length,
        );
        const expected = CUBES.map((cube) => Number(isFilled(cube) && !isFilled(ahead(cube, 1))));
        assert.deepEqual(shown, expected, `${face} of ${JSON.stringify(type.boxes)}`);
        const onSide = CUBES.filter((cube) => Math.abs(ahead(cube, 1)[axis] - 0.5) > 0.5);
        assert.equal(coversSide(type, face), onSide.every(isFilled));
      }
    }
  });

  it("follow from its size where it has none", () =>
    assert.deepEqual(boxesOf({ ...CUBE, size: [0.5, 0.25, 1] }), [{ min: [0.25, 0, 0], max: [0.75, 0.25, 1] }]));

  it("stop a walker only if it is solid and collides", () =>
    assert.deepEqual(
      [{}, { collides: true }, { collides: false }, { type: "liquid" }].map(
        (fields) => collisionBoxes({ ...CUBE, ...fields }).length,
      ),
      [1, 1, 0, 0],
    ));

  it("say what a quad stands for", () => {
    const quad = { pos: [1, 2, 3], size: [1, 1, 1], face: "-y" };
    assert.deepEqual(expandQuad(quad, { ...CUBE, boxes: [[0, 0.5, 0, 1, 1, 1]] }), [
      { min: [1, 2.5, 3], max: [2, 2.5, 4] },
    ]);
    assert.deepEqual(expandQuad({ ...quad, size: [4, 1, 2] }, CUBE), [{ min: [1, 2, 3], max: [5, 2, 5] }]);
  });
});
