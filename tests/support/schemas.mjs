// Walks the schemas of an OpenAPI description.

/** Follows a `$ref`, if the part is one. */
export function follow(description, part) {
  if (!part?.$ref) return part;
  const [, ...keys] = part.$ref.split("/");
  return follow(
    description,
    keys.reduce((parent, key) => parent[key], description),
  );
}

/** Each schema of a whole object that the daemon sends. The parts of an `allOf` are not whole. */
export function replyObjects(description) {
  const objects = new Set();
  const entered = new Set();
  function visit(reference, isPart) {
    const schema = follow(description, reference);
    if (typeof schema !== "object") return;
    if (!isPart && (schema.properties || schema.allOf)) objects.add(schema);
    if (entered.has(schema)) return;
    entered.add(schema);
    for (const part of schema.allOf ?? []) visit(part, true);
    const { properties = {}, oneOf = [], anyOf = [], prefixItems = [], items, additionalProperties } = schema;
    for (const inner of [Object.values(properties), oneOf, anyOf, prefixItems, items, additionalProperties].flat())
      visit(inner, false);
  }
  const operations = Object.values(description.paths).flatMap(Object.values);
  // A 101 lists a socket's messages in both directions.
  for (const response of operations.flatMap(({ responses }) => Object.values({ ...responses, 101: {} })))
    for (const { schema } of Object.values(follow(description, response).content ?? {})) visit(schema, false);
  visit(description.components.schemas.ServerMessage, false);
  return objects;
}

/** Clients must allow for new fields and codes, but the daemon may send none that is not described. */
export function closeReplies(description) {
  for (const schema of replyObjects(description)) schema.unevaluatedProperties = false;
  const { schemas } = description.components;
  schemas.ErrorCode = schemas.KnownErrorCode;
  return description;
}
