// The frozen files of tests/golden. If a test of them fails, users' data or programs would break: fix the daemon, and
// never the file.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

export const fixture = (name) => gunzipSync(readFileSync(new URL(`../golden/format-1/${name}.gz`, import.meta.url)));

/** Like deepEqual, except that a later version may add fields to a reply. */
export function assertHolds(found, wanted, path) {
  if (wanted === null || typeof wanted !== "object") return assert.equal(found, wanted, path);
  if (Array.isArray(wanted)) assert.equal(found?.length, wanted.length, `the length of ${path}`);
  for (const [key, value] of Object.entries(wanted)) assertHolds(found?.[key], value, `${path} ${key}`);
}
