// What a program written to one OpenAPI description would lose under another.
import { isDeepStrictEqual } from "node:util";
import { follow } from "../../support/schemas.mjs";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
const NOTES = ["description", "title", "examples", "example", "deprecated", "discriminator"];
const INNER = ["items", "additionalProperties", "unevaluatedProperties"];
/** Any other keyword counts as a constraint that may not change. */
const UNDERSTOOD = [LOWER_BOUNDS, UPPER_BOUNDS, NOTES, INNER].flat();
UNDERSTOOD.push("type", "enum", "required", "properties", "prefixItems", "default");

function merge(a, b) {
  const properties = { ...a.properties, ...b.properties };
  return { ...a, ...b, properties, required: [...(a.required ?? []), ...(b.required ?? [])] };
}

/** The forms that a value may take: schemas of one type each, with no `$ref`, `allOf`, `oneOf` or `anyOf` at the top. */
function formsOf(description, schema) {
  const { $ref, allOf = [], oneOf, anyOf, const: only, type, ...rest } = schema;
  let forms = [type]
    .flat()
    .map((one) => merge(rest, { ...(one && { type: one }), ...("const" in schema && { enum: [only] }) }));
  const parts = [...allOf, $ref && follow(description, { $ref })].filter(Boolean).map((part) => [part]);
  for (const choices of [...parts, oneOf, anyOf].filter(Boolean)) {
    const chosen = choices.flatMap((choice) => formsOf(description, choice));
    forms = forms.flatMap((form) => chosen.map((other) => merge(other, form)));
  }
  return forms;
}

/** A request must allow all that it did. A reply must promise all that it did, but may gain fields and keywords. */
class Comparison {
  #known = new Map();

  constructor(old, now) {
    this.old = old;
    this.now = now;
  }

  /** Most schemas are referred to many times. */
  schema(old, now, where, isReply) {
    const key = JSON.stringify([old, now, isReply]);
    if (!this.#known.has(key)) this.#known.set(key, [...this.#forms(old, now, "", isReply)]);
    return this.#known.get(key).map((loss) => where + loss);
  }

  *#forms(old, now, where, isReply) {
    const [oldForms, nowForms] = [formsOf(this.old, old), formsOf(this.now, now)];
    for (const form of oldForms) {
      const alike = nowForms.filter(
        ({ type }) => type === form.type || (!isReply && type === "number" && form.type === "integer"),
      );
      const losses = alike.map((other) => [...this.#form(form, other, where, isReply)]);
      yield* losses.sort((a, b) => a.length - b.length)[0] ?? [`${where} can no longer be ${form.type}`];
    }
    for (const { type } of isReply ? nowForms : [])
      if (!oldForms.some((form) => form.type === type)) yield `${where} may now be ${type}`;
  }

  *#form(old, now, where, isReply) {
    const [loose, strict] = isReply ? [old, now] : [now, old];
    for (const key of LOWER_BOUNDS) if ((strict[key] ?? -Infinity) < loose[key]) yield `${where} has another ${key}`;
    for (const key of UPPER_BOUNDS) if ((strict[key] ?? Infinity) > loose[key]) yield `${where} has another ${key}`;
    for (const key of Object.keys(loose).filter((key) => !UNDERSTOOD.includes(key)))
      if (!isDeepStrictEqual(old[key], now[key])) yield `${where} has another ${key}`;
    if ("default" in old && !isDeepStrictEqual(old.default, now.default)) yield `${where} has another default`;
    if (now.enum && !old.enum) yield `${where} is now one of a list`;
    for (const value of old.enum ?? []) if (now.enum && !now.enum.includes(value)) yield `${where} lost ${value}`;
    for (const name of loose.required)
      if (!strict.required.includes(name)) yield `${where}.${name} is ${isReply ? "no longer" : "now"} required`;

    const inner = (form) => ({
      ...form.properties,
      ...form.prefixItems,
      ...Object.fromEntries(INNER.filter((key) => typeof form[key] === "object").map((key) => [`(${key})`, form[key]])),
    });
    yield* this.#each(inner(old), inner(now), `${where}.`, (a, b, at) => this.schema(a, b, at, isReply));
    if (isReply) return;
    for (const key of INNER)
      if (now[key] !== undefined && old[key] !== false && typeof now[key] !== typeof old[key])
        yield `${where} has another ${key}`;
  }

  *#each(old = {}, now = {}, where, compare) {
    for (const [name, part] of Object.entries(old)) {
      if (name in now) yield* compare(part, now[name], where + name);
      else yield `${where}${name} is gone`;
    }
  }

  /** A parameter, header, body or response. */
  *#part(oldReference, nowReference, where, isReply) {
    const [old, now] = [follow(this.old, oldReference), follow(this.now, nowReference)];
    if (isReply ? old.required && !now.required : now.required && !old.required)
      yield `${where} is ${isReply ? "no longer" : "now"} required`;
    for (const key of ["style", "explode"]) if (old[key] !== now[key]) yield `${where} has another ${key}`;
    if (old.schema) yield* this.schema(old.schema, now.schema ?? {}, where, isReply);
    for (const key of ["headers", "content"])
      yield* this.#each(old[key], now[key], `${where} `, (a, b, at) => this.#part(a, b, at, isReply));
  }

  *#operation(old, now, where) {
    for (const key of ["operationId", "security"])
      if (!isDeepStrictEqual(old[key], now[key])) yield `${where} has another ${key}`;
    yield* this.#each(old.inputs, now.inputs, `${where} `, (a, b, at) => this.#part(a, b, at, false));
    for (const [name, { required }] of Object.entries(now.inputs))
      if (required && !(name in old.inputs)) yield `${where} ${name} is now required`;
    yield* this.#each(old.responses, now.responses, `${where} `, (a, b, at) => this.#part(a, b, at, true));
  }

  *all() {
    yield* this.#each(operationsOf(this.old), operationsOf(this.now), "", (a, b, at) => this.#operation(a, b, at));
    for (const name of ["ClientMessage", "ServerMessage"]) {
      const schema = { $ref: `#/components/schemas/${name}` };
      yield* this.schema(schema, schema, name, name === "ServerMessage");
    }
  }
}

/** By method and path. `inputs` are the parameters and the body. */
export function operationsOf(description) {
  const operations = {};
  for (const [path, { parameters: shared = [], ...methods }] of Object.entries(description.paths)) {
    for (const [method, { parameters = [], requestBody, ...operation }] of Object.entries(methods)) {
      const inputs = requestBody ? { body: follow(description, requestBody) } : {};
      for (const parameter of [...shared, ...parameters].map((part) => follow(description, part)))
        inputs[`${parameter.in} ${parameter.name}`] = parameter;
      // A 101 lists a socket's messages in both directions, which are compared apart.
      const responses = { ...operation.responses, ...(operation.responses[101] && { 101: {} }) };
      operations[`${method.toUpperCase()} ${path}`] = {
        security: description.security,
        ...operation,
        inputs,
        responses,
      };
    }
  }
  return operations;
}

/** A sentence for each thing that has gone or narrowed. */
export function lossesBetween(old, now) {
  return [...new Comparison(old, now).all()];
}
