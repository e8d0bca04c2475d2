// The frozen files of tests/golden. If a test of them fails, users' data or programs would break: fix the daemon, and
// never the file.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

export const fixture = (name) => gunzipSync(readFileSync(new URL(`../golden/format-1/${name}.gz`, import.meta.url)));

/** At level 1, version 1.0.0 showed the commonest block that was put in a cell, and not the one on top. */
const CORRECTED = ["early 8", "pinned 2", "pruned 7", "pruned 8", "pruned 9"]
  .map((moment) => moment.split(" "))
  .map(([world, rev]) => `/v1/worlds/${world}/chunks/0/0/0?lod=1&format=raw&rev=${rev}`);

/** Those of a fixture's answers that were right. */
export const withoutCorrected = (reads) =>
  Object.fromEntries(Object.entries(reads).filter(([path]) => !CORRECTED.includes(path)));

/** Like deepEqual, except that a later version may add fields to a reply. */
export function assertHolds(found, wanted, path) {
  if (wanted === null || typeof wanted !== "object") return assert.equal(found, wanted, path);
  if (Array.isArray(wanted)) assert.equal(found?.length, wanted.length, `the length of ${path}`);
  for (const [key, value] of Object.entries(wanted)) assertHolds(found?.[key], value, `${path} ${key}`);
}
