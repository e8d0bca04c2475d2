// Writes src/generated/openapi.ts from the project's openapi.yaml.
import { mkdirSync, writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";
import ts from "typescript";

/** Every array of fixed length in the API holds numbers. As tuples, they can be taken apart without checks. */
function numberTuple(schema) {
  if (schema.type !== "array" || schema.minItems === undefined || schema.minItems !== schema.maxItems) return undefined;
  const numbers = Array(schema.minItems).fill(ts.factory.createKeywordTypeNode(ts.SyntaxKind.NumberKeyword));
  return ts.factory.createTypeOperatorNode(ts.SyntaxKind.ReadonlyKeyword, ts.factory.createTupleTypeNode(numbers));
}

const types = await openapiTS(new URL("../../openapi.yaml", import.meta.url), {
  immutable: true,
  defaultNonNullable: false,
  transform: numberTuple,
});
const folder = new URL("src/generated/", import.meta.url);
mkdirSync(folder, { recursive: true });
writeFileSync(new URL("openapi.ts", folder), `// Generated from openapi.yaml. Do not edit.\n${astToString(types)}`);
