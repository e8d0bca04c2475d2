// Runs the code blocks of docs/recipes.md in order, as a reader would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { projectRoot } from "../support/daemon.mjs";
import { validGlb } from "../support/other-tools.mjs";
import { daemonSuite } from "../support/suite.mjs";

const INTERPRETERS = { sh: ["sh", "-e"], js: [process.execPath, "--input-type=module"], python: ["/usr/bin/python3"] };

function runRecipes(url, cwd) {
  const env = { ...process.env, PYTHONPATH: join(projectRoot, "api/python"), PYTHONDONTWRITEBYTECODE: "1" };
  const page = readFileSync(join(projectRoot, "docs/recipes.md"), "utf8");
  return [...page.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, code]) => {
    const [program, ...args] = INTERPRETERS[language];
    const input = code.replaceAll("http://127.0.0.1:8080", url);
    return execFileSync(program, args, { cwd, env, input, encoding: "utf8" });
  });
}

await daemonSuite("the recipes", ({ api, daemon }) => {
  it("run, and do what the page says", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "voxeld-recipes-"));
    t.after(() => rmSync(folder, { recursive: true }));
    symlinkSync(join(projectRoot, "web-viewer"), join(folder, "web-viewer"));
    const printed = runRecipes(daemon.url, folder).join("");

    const garden = api.world("garden");
    assert.deepEqual([await garden.blockAt([20, 0, 0], 2), await garden.blockAt([20, 0, 0])], ["planks", "air"]);
    assert.ok(readFileSync(join(folder, "land.glb")).length > 100_000);

    assert.match(printed, /revision 4: 128 voxels/);
    const { triangles } = await validGlb(readFileSync(join(folder, "half-built.glb")));
    const planks = triangles.filter(({ block }) => block === "planks").flatMap(({ corners }) => corners);
    assert.equal(Math.max(...planks.map(([x]) => x)), 17 * 0.5);

    const { removed } = (await api.world("pit").get("/edits?after=1")).commits[0];
    assert.ok(printed.includes(`ore mined: ${removed.iron_ore}\n`), printed);
    assert.ok(printed.includes("by noon: ['cut', 'breakdown'] 30\n"), printed);
    assert.ok(printed.includes("0.5 m: 49 to 98\n0.25 m: 73 to 98\n0.125 m: 86 to 98\n"), printed);
  });
});
