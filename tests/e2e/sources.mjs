// The viewer's modules in plain Node, for the logic that needs no browser.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { projectRoot } from "../support/daemon.mjs";

const cwd = join(projectRoot, "web-viewer");

/** `paths` are within web-viewer/src. Resolves to all that they export, with the client that they use. */
export function importSources(...paths) {
  const modules = [...paths.map((path) => `./src/${path}`), "./client/src/index.ts"];
  const input = modules.map((module) => `export * from "${module}";`).join("");
  const flags = ["--bundle", "--format=esm", "--target=es2022", "--external:ws"];
  const bundle = execFileSync(join(cwd, "node_modules/.bin/esbuild"), flags, { cwd, input });
  return import(`data:text/javascript;base64,${bundle.toString("base64")}`);
}
