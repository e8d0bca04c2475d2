// One HTTP request and its whole reply. fetch would take twice the processor time, and the tests send very many.
import { once } from "node:events";
import { Agent, request } from "node:http";
import { gunzipSync } from "node:zlib";

const agent = new Agent({ keepAlive: true, timeout: 4000 });

/** Like fetch's `Headers`, which would load all of fetch. */
class ReplyHeaders extends Map {
  get(name) {
    return super.get(name.toLowerCase()) ?? null;
  }

  has(name) {
    return super.has(name.toLowerCase());
  }
}

/** `body` is a string, a typed array or undefined. Like fetch, it accepts gzip. */
export async function exchange(method, url, headers, body) {
  const sent = ArrayBuffer.isView(body) ? Buffer.from(body.buffer, body.byteOffset, body.byteLength) : body;
  const length = sent !== undefined && { "content-length": Buffer.byteLength(sent) };
  const outgoing = request(url, { method, agent, headers: { "accept-encoding": "gzip", ...length, ...headers } });
  // A refusal may come, and the connection close, before all of the body is sent.
  const [reply] = await once(outgoing.on("error", () => {}).end(sent), "response");
  const parts = [];
  await once(
    reply.on("data", (part) => parts.push(part)),
    "end",
  );
  const bytes = Buffer.concat(parts);
  const isGzipped = reply.headers["content-encoding"] === "gzip" && bytes.length > 0;
  return {
    status: reply.statusCode,
    headers: new ReplyHeaders(Object.entries(reply.headers)),
    bytes: isGzipped ? gunzipSync(bytes) : bytes,
  };
}

/** For the client's `fetch` option, in tests that send very many requests and are not about sending them. */
export async function plainFetch(url, { method, headers, body }) {
  const { bytes, ...reply } = await exchange(method, url, Object.fromEntries(headers), body);
  return { ...reply, ok: reply.status < 300, arrayBuffer: () => bytes };
}
