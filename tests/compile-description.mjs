// Compiles the schemas of openapi.yaml once, before the test files that would each compile those that they meet first.
import { description, validatorOf } from "./support/description.mjs";

function visit(part) {
  if (typeof part !== "object" || part === null) return;
  if (part.schema && !part.in) validatorOf(part.schema);
  else Object.values(part).forEach(visit);
}

const { schemas, ...components } = description.components;
visit([description.paths, components]);
for (const { $ref } of [...schemas.ClientMessage.oneOf, ...schemas.ServerMessage.oneOf, { $ref: "Problem" }])
  validatorOf(schemas[$ref.split("/").at(-1)]);
