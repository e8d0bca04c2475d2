// openapi.yaml, and a validator for each of its schemas. Parsing and compiling take longer than most test files do, so
// their output is kept in build/description, under a hash of all that it is made from.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { projectRoot } from "./daemon.mjs";
import { closeReplies } from "./schemas.mjs";

const require = createRequire(import.meta.url);
const read = (path) => readFileSync(join(projectRoot, path), "utf8");
const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 32);

const INPUTS = [
  "openapi.yaml",
  "tests/package-lock.json",
  "tests/support/description.mjs",
  "tests/support/schemas.mjs",
];
const folder = join(projectRoot, "build/description", hash(INPUTS.map(read).join()));

/** Other processes may be making the same text. */
function kept(name, make) {
  const path = join(folder, name);
  if (!existsSync(path)) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${path}.${process.pid}`, make());
    renameSync(`${path}.${process.pid}`, path);
  }
  return readFileSync(path, "utf8");
}

const parsed = kept("openapi.json", () => JSON.stringify(require("js-yaml").load(read("openapi.yaml"))));
export const description = closeReplies(JSON.parse(parsed));

let ajv;

/** The lint checks the schemas themselves. */
function sourceOf(text) {
  if (!ajv) {
    const Ajv = require("ajv/dist/2020");
    const quickly = { meta: false, validateSchema: false, inlineRefs: false };
    ajv = require("ajv-formats")(new Ajv({ strict: false, allErrors: true, code: { source: true }, ...quickly }));
    ajv.addSchema({ components: { schemas: description.components.schemas } }, "api");
  }
  const validate = ajv.compile(JSON.parse(text.replaceAll('"#/components', '"api#/components')));
  return require("ajv/dist/standalone")(ajv, validate);
}

const validators = new Map();

export function validatorOf(schema) {
  if (validators.has(schema)) return validators.get(schema);
  const text = JSON.stringify(schema);
  if (!validators.has(text)) {
    const source = kept(`${hash(text)}.js`, () => sourceOf(text));
    const module = {};
    new Function("module", "require", source)(module, require);
    validators.set(text, module.exports);
  }
  return validators.set(schema, validators.get(text)).get(schema);
}
