// The viewer's walker without a browser, so that the test sets its clock.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, it } from "node:test";
import { projectRoot } from "../support/daemon.mjs";

const cwd = join(projectRoot, "web-viewer");
const esbuild = join(cwd, "node_modules/.bin/esbuild");
const bundle = execFileSync(esbuild, ["src/motion/walker.ts", "--bundle", "--format=esm"], { cwd });
const { Walker } = await import(`data:text/javascript;base64,${bundle.toString("base64")}`);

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
