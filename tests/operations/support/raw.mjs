// Clients that fetch() cannot play: they set any header, and send or read as slowly as they like. Loopback only.
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";

/** Resolves to `{status, headers, text}`, unchecked. */
export function rawRequest(daemon, method, path, headers = {}, body = undefined) {
  return new Promise((resolve, reject) => {
    const length = body === undefined ? {} : { "Content-Length": Buffer.byteLength(body) };
    const options = { host: "127.0.0.1", port: daemon.port, method, path, headers: { ...length, ...headers } };
    const sent = request({ ...options, agent: false }, (reply) => {
      const pieces = [];
      reply.on("data", (piece) => pieces.push(piece)).on("error", reject);
      reply.on("end", () => resolve({ status: reply.statusCode, headers: reply.headers, text: pieces.join("") }));
    });
    sent.on("error", reject).end(body);
  });
}

/** A TCP connection, whose `ended` resolves to all that it received. */
export async function rawConnection(daemon) {
  const socket = connect(daemon.port, "127.0.0.1");
  await once(socket, "connect");
  let received = "";
  socket.on("error", () => {});
  socket.on("data", (piece) => {
    received += piece.toString("latin1");
  });
  socket.ended = new Promise((resolve) => socket.on("close", () => resolve(received)));
  return socket;
}

export function requestHead(method, path, bodyBytes) {
  return `${method} ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${bodyBytes}\r\n\r\n`;
}
