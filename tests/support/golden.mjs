// The frozen files of tests/golden. If a test of them fails, users' data or programs would break: fix the daemon, and
// never the file.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { digest, readAll } from "../operations/support/archive.mjs";

/** Each has a folder, with files of the same names. */
export const RELEASES = [
  { version: "1.0.0", format: 1 },
  { version: "1.1.0", format: 2 },
];

export const fixture = (name, format = 1) =>
  gunzipSync(readFileSync(new URL(`../golden/format-${format}/${name}.gz`, import.meta.url)));

/** At level 1, version 1.0.0 showed the commonest block that was put in a cell, and not the one on top. */
const CORRECTED = ["early 8", "pinned 2", "pruned 7", "pruned 8", "pruned 9"]
  .map((moment) => moment.split(" "))
  .map(([world, rev]) => `/v1/worlds/${world}/chunks/0/0/0?lod=1&format=raw&rev=${rev}`);

/** The files of format 1 do not list theirs. */
const FIRST_REFUSALS = {
  "expected.json": { "/v1/worlds/pruned/voxels/0/0/0?rev=1": "pruned" },
  "journal.json": { "/v1/worlds/aged/voxels/0/0/0?rev=1": "pruned", "/v1/worlds/branch": "world_not_found" },
};

/**
 * What a release answered: its `worlds`; by path, its `reads` and the codes of its `refusals`; and `exchanges`, which
 * are other requests that change nothing, such as retries and dry runs. From format 2 on, the directory and the journal
 * come from one run, and share these.
 */
export function recordOf(name, format) {
  const record = JSON.parse(fixture(name, format));
  if (format > 1) return { ...JSON.parse(fixture("expected.json", format)), ...record };
  const exchanges = [{ request: record.retry.request, answer: record.retry.receipt }];
  return { ...record, corrected: CORRECTED, refusals: FIRST_REFUSALS[name], exchanges };
}

/** Like deepEqual, except that a later version may add fields to a reply. */
export function assertHolds(found, wanted, path) {
  if (wanted === null || typeof wanted !== "object") return assert.equal(found, wanted, path);
  if (Array.isArray(wanted)) assert.equal(found?.length, wanted.length, `the length of ${path}`);
  for (const [key, value] of Object.entries(wanted)) assertHolds(found?.[key], value, `${path} ${key}`);
}

/**
 * The JSON, or else a digest of the bytes. A `body` is text, or `{base64}`. Quads may come in any order, and of a
 * .schem only the version counts.
 */
export async function answerTo(api, [method, path, body, headers]) {
  const { json, bytes } = await api.send(
    method,
    path,
    body?.base64 ? Buffer.from(body.base64, "base64") : (body ?? undefined),
    headers,
  );
  if (path.includes("format=schem")) {
    const [file, tag] = [gunzipSync(bytes), "DataVersion"];
    return { [tag]: file.readInt32BE(file.indexOf(tag) + tag.length) };
  }
  const placeOf = ({ face, pos }) => `${face} ${pos}`;
  json?.quads?.sort((a, b) => (placeOf(a) < placeOf(b) ? -1 : 1));
  return json ?? digest(bytes);
}

/** A follower can answer these by itself. */
export async function assertSameReads(api, { reads, refusals, corrected = [] }) {
  const right = Object.fromEntries(Object.entries(reads).filter(([path]) => !corrected.includes(path)));
  assertHolds(await readAll(api, Object.keys(reads)), right, "GET");
  for (const [path, code] of Object.entries(refusals)) await api.refused(code, "GET", path);
}

export async function assertSameExchanges(api, { exchanges }) {
  for (const { request, answer } of exchanges)
    assertHolds(await answerTo(api, request), answer, `${request[0]} ${request[1]}`);
}
