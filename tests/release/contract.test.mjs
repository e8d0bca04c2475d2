// openapi.yaml against that of each release.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { load } from "js-yaml";
import { checkSchema, description as closed } from "../support/contract.mjs";
import { fixture, RELEASES } from "../support/golden.mjs";
import { replyObjects } from "../support/schemas.mjs";
import { lossesBetween } from "./support/losses.mjs";

const contracts = RELEASES.map(({ format }) => load(String(fixture("openapi.yaml", format))));
const [released] = contracts;
const today = load(readFileSync(new URL("../../openapi.yaml", import.meta.url), "utf8"));

function lossesAfter(change) {
  const changed = structuredClone(released);
  change({ ...changed.components, ...changed.components.schemas, paths: changed.paths });
  return lossesBetween(released, changed);
}

const BREAKS = [
  ["GET /healthz is gone", ({ paths }) => delete paths["/healthz"]],
  ["GET /healthz has another security", ({ paths }) => delete paths["/healthz"].get.security],
  ["GET /healthz 304 is gone", ({ paths }) => delete paths["/healthz"].get.responses[304]],
  ["200 ETag is gone", ({ paths }) => delete paths["/healthz"].get.responses[200].headers],
  ["200 text/html is gone", ({ paths }) => delete paths["/"].get.responses[200].content],
  ["query lod is gone", ({ parameters }) => Object.assign(parameters.Lod, { name: "level" })],
  ["query lod is now required", ({ parameters }) => Object.assign(parameters.Lod, { required: true })],
  ["query level is now required", ({ parameters }) => Object.assign(parameters.Lod, { name: "level", required: true })],
  ["query lod has another maximum", ({ Lod }) => Object.assign(Lod, { maximum: 6 })],
  ["body application/json.rev is gone", ({ Fork }) => delete Fork.properties.rev],
  ["body application/json.rev is now required", ({ Fork }) => Fork.required.push("rev")],
  [".name has another minLength", ({ WorldName }) => Object.assign(WorldName, { minLength: 2 })],
  [".name has another pattern", ({ WorldName }) => Object.assign(WorldName, { pattern: "^a" })],
  [".name is now one of a list", ({ WorldName }) => Object.assign(WorldName, { enum: ["main"] })],
  [".conflicts has another default", ({ Revert }) => Object.assign(Revert.properties.conflicts, { default: "force" })],
  [".block can no longer be integer", ({ BlockRef }) => BlockRef.oneOf.pop()],
  [".op lost copy", ({ Op }) => Op.oneOf.pop()],
  [".code lost disk_full", ({ ErrorCode }) => ErrorCode.enum.pop()],
  [".changed is gone", ({ Receipt }) => delete Receipt.properties.changed],
  [".chunks is no longer required", ({ Receipt }) => Receipt.required.pop()],
  [".seed may now be null", ({ World }) => Object.assign(World.properties.seed, { type: ["integer", "null"] })],
  [".faces has another maximum", ({ SurfaceVoxel }) => delete SurfaceVoxel.properties.faces.maximum],
  ["ClientMessage.type lost ping", ({ ClientMessage }) => ClientMessage.oneOf.pop()],
  ["ServerMessage.reason is gone", ({ ResyncMessage }) => delete ResyncMessage.properties.reason],
];

describe("the released contract", () => {
  for (const contract of contracts)
    it(`of ${contract.info.version} has lost nothing`, () => assert.deepEqual(lossesBetween(contract, today), []));

  it("would be found to have, after each kind of break", () => {
    for (const [loss, change] of BREAKS) {
      const losses = lossesAfter(change);
      assert.ok(
        losses.some((found) => found.endsWith(loss)),
        `"${loss}" is not in: ${losses.slice(0, 5)}`,
      );
    }
  });

  it("may grow", () => {
    const grow = ({ paths, Fork, World, ErrorCode, Op, Ops }) => {
      paths["/new"] = paths["/healthz"];
      Fork.properties.extra = World.properties.extra = { type: "string" };
      World.required.push("extra");
      ErrorCode.enum.push("new");
      Op.oneOf.push({ type: "object", required: ["op"], properties: { op: { const: "new" } } });
      Ops.maxItems *= 2;
    };
    assert.deepEqual(lossesAfter(grow), []);
  });
});

describe("a new field or code in a reply", () => {
  it("is allowed by openapi.yaml", () => {
    const isClosed = (schema) => schema.additionalProperties === false || schema.unevaluatedProperties === false;
    assert.ok([...replyObjects(released)].every(isClosed));
    assert.deepEqual([...replyObjects(today)].filter(isClosed), []);
    checkSchema(today.components.schemas.ErrorCode, "new", "A code");
  });

  it("fails the tests until it is described", () => {
    const { Problem, EditReceipt } = closed.components.schemas;
    const problem = { title: "", status: 409, code: "expectation_failed", detail: "-", conflict: { revision: 1 } };
    const receipt = { revision: 1, changed: 0, removed: {}, placed: {}, chunks: [] };
    for (const [schema, value, news] of [
      [Problem, problem, { extra: 1 }],
      [Problem, problem, { code: "new" }],
      [Problem, problem, { conflict: { revision: 1, extra: 1 } }],
      [EditReceipt, receipt, { extra: 1 }],
    ]) {
      checkSchema(schema, value, "A reply");
      assert.throws(() => checkSchema(schema, { ...value, ...news }, "A reply"), /breaks openapi.yaml/);
    }
  });
});
