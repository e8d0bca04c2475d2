// Headers that are very large, that come on several lines, or that carry weights.
import assert from "node:assert/strict";
import { it } from "node:test";
import { rawConnection, rawRequest } from "../operations/support/raw.mjs";
import { etagOf, WRONG_ETAG } from "../support/conditional-writes.mjs";
import { daemonSuite } from "../support/suite.mjs";

const padding = (bytes) => `X-Padding: ${"p".repeat(bytes)}\r\n`;
const sized = (lines, body) => `${lines}Content-Length: ${body.length}\r\n\r\n${body}`;
const NEXT_REQUEST = `GET /healthz HTTP/1.1\r\nHost: localhost\r\n${padding(9000)}\r\n`;

/** Ways to end a request's head and send its body, with about so many bytes of ballast. */
const BALLAST = {
  "one header": (bytes, body) => sized(padding(bytes), body),
  "many headers": (bytes, body) => sized(padding(23).repeat(bytes / 100), body),
  cookies: (bytes, body) => sized(`Cookie: ${`a=${"c".repeat(64)}; `.repeat(bytes / 200)}\r\n`, body),
  "an Origin": (bytes, body) => sized(`Origin: http://${"o".repeat(bytes / 2)}\r\n`, body),
  "a trailer": (bytes, body) =>
    `Transfer-Encoding: chunked\r\n\r\n${body.length.toString(16)}\r\n${body}\r\n0\r\n${padding(bytes)}\r\n`,
  "one header, and another request behind it": (bytes, body) => sized(padding(bytes), body) + NEXT_REQUEST,
};

await daemonSuite(
  "headers",
  ({ api, daemon }) => {
    /** Gives the beginning of the reply, or nothing if the daemon just closes. */
    async function exchange(text) {
      const socket = await rawConnection(daemon);
      socket.write(text);
      const reply = await Promise.race([new Promise((resolve) => socket.once("data", resolve)), socket.ended]);
      socket.destroy();
      return String(reply);
    }

    for (const [what, endOf] of Object.entries(BALLAST))
      it(`never leave an edit made and unanswered, with ${what}`, async () => {
        const world = await api.createWorld();
        let made = 0;
        for (let bytes = 20_000; bytes < 30_000; bytes += 200) {
          const body = JSON.stringify({ ops: [{ op: "set", pos: [bytes, 0, 0], block: "stone" }] });
          const reply = await exchange(
            `POST ${world.prefix}/edits HTTP/1.1\r\nHost: localhost\r\n${endOf(bytes, body)}`,
          );
          if (reply.startsWith("HTTP/1.1 200")) made++;
          assert.equal(await world.revision(), made, `with ${bytes} bytes`);
          if (bytes <= 23_000) assert.match(reply, /^HTTP\/1.1 200/, `with ${bytes} bytes`);
          if (bytes === 26_000) assert.match(reply, /^HTTP\/1.1 431.*"headers_too_large"/s);
        }
      });

    it("are one list when they come on several lines", async () => {
      const world = await api.createWorld();
      const path = `${world.prefix}/blocks/stone`;
      const lines = [WRONG_ETAG, await etagOf(api, path), '"third"'];
      assert.equal((await rawRequest(daemon, "GET", path, { "if-none-match": lines })).status, 304);
      assert.equal((await rawRequest(daemon, "PATCH", path, { "If-Match": lines }, "{}")).status, 200);
      const encoded = (...codings) => rawRequest(daemon, "PATCH", path, { "Content-Encoding": codings }, "{}");
      assert.match((await encoded("identity", "gzip")).text, /Content-Encoding.*not supported/);
      assert.equal((await encoded("identity", "identity")).status, 200);

      const handshake = [
        `GET ${world.prefix}/live HTTP/1.1`,
        "Host: localhost",
        ...["Connection: keep-alive", "Connection: Upgrade", "Upgrade: h2c", "Upgrade: websocket"],
        ...["Sec-WebSocket-Protocol: chat", "Sec-WebSocket-Protocol: voxeld"],
        ...["Sec-WebSocket-Version: 13", `Sec-WebSocket-Key: ${"A".repeat(22)}==`],
      ];
      assert.match(await exchange(`${handshake.join("\r\n")}\r\n\r\n`), /^HTTP\/1.1 101/);
    });

    it("may not give two hosts or two lengths", async () => {
      const ask = (lines) => exchange(`GET /healthz HTTP/1.1\r\nHost: localhost\r\n${lines}\r\n\r\n`);
      assert.match(await ask("Host: 127.0.0.1"), /^HTTP\/1.1 400.*Host has two different values/s);
      assert.match(await ask("Content-Length: 0\r\nContent-Length: 5"), /^HTTP\/1.1 400/);
      assert.match(await ask("Host: localhost"), /^HTTP\/1.1 200/);
    });

    it("get gzip only by its weight", async () => {
      const codingFor = async (accepted) =>
        (await rawRequest(daemon, "HEAD", "/openapi.yaml", { "Accept-Encoding": accepted })).headers[
          "content-encoding"
        ];
      for (const accepted of ["gzip", "br,GZIP ; Q=0.001", "x-gzip", "*", "*;q=0, gzip", ["br", "gzip"]])
        assert.equal(await codingFor(accepted), "gzip", accepted);
      for (const accepted of ["gzip;q=0", "gzip; q=0.000, *", "*;q=0", "gzip;q=0.5, identity", "notgzip", "br", ""])
        assert.equal(await codingFor(accepted), undefined, accepted);
    });
  },
  { args: ["--allow-origins", "*"] },
);
