// What nginx must pass on whole: escapes in a path, and the longest tokens.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "node:test";
import { scratchFolder } from "../operations/support/process.mjs";
import { patience } from "../operations/support/scale.mjs";
import { SECRET, sign } from "../operations/support/tokens.mjs";
import { projectRoot } from "../support/daemon.mjs";
import { startNginx, startNginxBefore } from "./support/nginx.mjs";
import { scenario } from "./support/scene.mjs";

const LONG_TOKEN = sign({ note: "x".repeat(12_150) });
const BLOCK = "mod/ore 100%?";

/** The snippet of the docs as a site's file, less its TLS. */
function snippetFile() {
  const [, text] = readFileSync(join(projectRoot, "docs/deploying.md"), "utf8").match(/```nginx\n(.*?)```/s);
  const file = join(scratchFolder(), "site.conf");
  const plain = text.replace(/listen 443.*/, "listen 0.0.0.0:8080; access_log off;").replace(/ssl_cert.*/g, "");
  writeFileSync(file, plain);
  return file;
}

async function assertPassesInput(url, daemon) {
  assert.ok(LONG_TOKEN.length > 16_300 && LONG_TOKEN.length <= 16_384);
  const { id } = await daemon.api.world("main").get("");
  const send = (path, init) =>
    fetch(`${url}/v1/worlds/${id}${path}`, { headers: { Authorization: `Bearer ${LONG_TOKEN}` }, ...init });
  const added = await send("/blocks", { method: "POST", body: JSON.stringify({ name: BLOCK, color: "#102030" }) });
  assert.equal(added.status, 201);
  assert.ok(new URL(added.headers.get("location"), url).href.startsWith(`${url}/v1/worlds/`));
  assert.equal((await (await send(`/blocks/${encodeURIComponent(BLOCK)}`)).json()).name, BLOCK);
  const blob = await send("/chunks/0/0/0?rev=0");
  assert.deepEqual([blob.status, blob.headers.get("voxel-revision")], [200, "0"]);
}

describe("nginx passes on escapes and long tokens", { ...patience, concurrency: true }, () => {
  scenario("for one daemon under a prefix", async (scene) => {
    const daemon = await scene.node({ secret: SECRET });
    const nginx = await startNginx({ "127.0.0.1:8080": daemon }, snippetFile());
    scene.others.push(nginx);
    await assertPassesInput(`${nginx.url}/voxels`, daemon);
    assert.equal((await fetch(`${nginx.url}/voxels`, { redirect: "manual" })).status, 301);
  });

  scenario("for a group", async (scene) => {
    const daemon = await scene.node({ secret: SECRET });
    const nginx = await startNginxBefore(daemon, [daemon]);
    scene.others.push(nginx);
    await assertPassesInput(nginx.url, daemon);
    assert.doesNotMatch(readFileSync(join(nginx.folder, "var/log/nginx/error.log"), "utf8"), /\[error\]/);
  });

  scenario("for several groups", async (scene) => {
    const [east, west] = await Promise.all([0, 1].map(() => scene.node({ secret: SECRET })));
    const site = readFileSync(join(projectRoot, "docs/deploy/nginx/site-two-primaries.conf"), "utf8");
    const addresses = site
      .match(/(?<=server )[\w.-]+:\d+/g)
      .map((name) => [name, name.startsWith("10.0.2.") ? west : east]);
    const nginx = await startNginx(Object.fromEntries(addresses), "site-two-primaries.conf");
    scene.others.push(nginx);
    await assertPassesInput(nginx.url, west);
  });
});
