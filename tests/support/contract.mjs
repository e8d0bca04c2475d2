// Holds requests, replies and socket messages to openapi.yaml, and notes which parts of it this process has seen.
import assert from "node:assert/strict";
import { description, validatorOf } from "./description.mjs";
import { follow } from "./schemas.mjs";

export { description };

const STATUS_OF_CODE = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  world_not_found: 404,
  revision_not_found: 404,
  method_not_allowed: 405,
  timeout: 408,
  name_taken: 409,
  expectation_failed: 409,
  merge_conflict: 409,
  idempotency_conflict: 409,
  pruned: 410,
  precondition_failed: 412,
  too_large: 413,
  rate_limited: 429,
  headers_too_large: 431,
  damaged: 500,
  internal: 500,
  unconfirmed: 502,
  busy: 503,
  no_primary: 503,
  not_primary: 503,
  disk_full: 507,
};

/** Follows a `$ref`, if the part is one. */
export const resolved = (part) => follow(description, part);

/** Every operation, those with fewer path parameters first, since a literal path wins. */
export const operations = Object.entries(description.paths)
  .flatMap(([path, { parameters: shared = [], ...methods }]) =>
    Object.entries(methods).map(([method, operation]) => ({
      ...operation,
      method: method.toUpperCase(),
      path,
      parameters: [...shared, ...(operation.parameters ?? [])].map(resolved),
      pattern: new RegExp(`^${path.replaceAll(".", "\\.").replace(/\{\w+\}/g, "[^/]+")}/?$`),
    })),
  )
  .sort((a, b) => a.path.split("{").length - b.path.split("{").length);

/** Entries like `getWorld 200`, `getMesh 200 application/json`, `sent subscribe` and `received diff`. */
export const exercised = new Set();

export function checkSchema(schema, value, what) {
  const validate = validatorOf(schema);
  if (validate(value)) return;
  const faults = validate.errors.map(
    (error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`,
  );
  assert.fail(
    `${what} breaks openapi.yaml:\n  ${faults.slice(0, 8).join("\n  ")}\n${JSON.stringify(value).slice(0, 600)}`,
  );
}

export function findOperation(method, url) {
  const { pathname } = new URL(url);
  return operations.find((operation) => operation.method === method && operation.pattern.test(pathname));
}

function checkProblem(problem, status, what) {
  checkSchema(description.components.schemas.Problem, problem, what);
  assert.equal(problem.status, status, `${what}: the problem's status`);
  const isUnready = problem.code === "damaged" && what.includes("/readyz");
  assert.equal(isUnready ? 503 : STATUS_OF_CODE[problem.code], status, `${what}: the status of ${problem.code}`);
}

function checkHeaders(documented, headers, what) {
  for (const [name, reference] of Object.entries(documented ?? {})) {
    const header = resolved(reference);
    const value = headers.get(name);
    if (value === null) assert.ok(!header.required, `${what} has no ${name} header`);
    else
      checkSchema(
        header.schema,
        resolved(header.schema).type === "integer" ? Number(value) : value,
        `${what}: ${name}`,
      );
  }
}

/** `json` is the parsed body, if it is JSON. A request that fits no operation must get a 404 or 405 problem. */
export function checkReply(method, url, { status, headers, bytes, json }) {
  const what = `The ${status} reply to ${method} ${url}`;
  const type = headers.get("content-type")?.split(";")[0];
  const operation = findOperation(method === "HEAD" ? "GET" : method, url);
  const isProxysOwn = status >= 502 && headers.get("server")?.startsWith("nginx");
  const hasCommonHeaders = headers.has("x-request-id") && headers.has("server-timing");
  assert.ok(hasCommonHeaders || isProxysOwn, `${what} lacks a header of every reply`);
  if (status >= 400 && method !== "HEAD") checkProblem(json, status, what);
  if (!operation) {
    assert.ok(status === 404 || status === 405, `${what} is of no operation in openapi.yaml`);
    return;
  }

  const response = resolved(operation.responses[status]);
  assert.ok(response, `${what} has a status that ${operation.operationId} does not list: ${json?.detail}`);
  checkHeaders(response.headers, headers, what);
  exercised.add(`${operation.operationId} ${status}`);
  if (!response.content || method === "HEAD") {
    assert.equal(bytes.length, 0, `${what} has a body`);
    return;
  }
  const listed = type in response.content ? type : "*/*";
  assert.ok(response.content[listed], `${what} has the unlisted type ${type}`);
  if (response.content[listed].schema) checkSchema(response.content[listed].schema, json ?? String(bytes), what);
  exercised.add(`${operation.operationId} ${status} ${listed}`);
}

/** What the daemon accepted, the description must allow. */
export function checkRequest(method, url, json) {
  const operation = findOperation(method, url);
  for (const name of new URL(url).searchParams.keys()) {
    const listed = operation.parameters.some((parameter) => parameter.in === "query" && parameter.name === name);
    assert.ok(listed, `${operation.operationId} lists no parameter ${name}`);
    exercised.add(`${operation.operationId} ?${name}`);
  }
  if (json === undefined) return;
  checkSchema(operation.requestBody.content["application/json"].schema, json, `The body of ${method} ${url}`);
}

/** The schemas of `ClientMessage` or `ServerMessage`, by the message's `type`. */
export function messageSchemas(union) {
  const schemas = description.components.schemas[union].oneOf.map(resolved);
  return new Map(schemas.map((schema) => [(schema.allOf?.[0] ?? schema).properties.type.const, schema]));
}

const MESSAGES = { sent: messageSchemas("ClientMessage"), received: messageSchemas("ServerMessage") };

/** `direction` is "sent" or "received", as the client sees it. */
export function checkMessage(direction, message) {
  const schema = MESSAGES[direction].get(message.type);
  assert.ok(schema, `openapi.yaml has no message of type ${message.type}`);
  checkSchema(schema, message, `The ${message.type} message`);
  if (message.type === "error") assert.equal(STATUS_OF_CODE[message.code], message.status);
  exercised.add(`${direction} ${message.type}`);
}
