// Clients on bad links: slow ones, and ones that vanish.
import { rawConnection, requestHead } from "./raw.mjs";

const HANDSHAKE =
  "Host: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n" +
  "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

/** Sends `start`, then a byte ten times a second. Resolves to what came back, once the daemon has cut it off. */
export async function drip(daemon, start) {
  const socket = await rawConnection(daemon);
  socket.write(start);
  const timer = setInterval(() => socket.write("x"), 100);
  return socket.ended.finally(() => clearInterval(timer));
}

/** Sends some or all of a request that changes nothing, and closes or resets without waiting for the reply. */
export async function vanish(daemon, world, random) {
  const dryRun = JSON.stringify({ dry_run: true, ops: [{ op: "sphere", center: [0, 0, 0], radius: 9, block: 1 }] });
  const text = random.pick([
    requestHead("POST", `${world.prefix}/edits`, dryRun.length) + dryRun,
    requestHead("POST", `${world.prefix}/edits`, 1 << 20) + " ".repeat(300_000),
    requestHead("GET", `${world.prefix}/region?min=0,0,0&max=99,99,99`, 0),
    requestHead("GET", `/v1/worlds/main/meshes/${random.int(0, 9)}/0/0`, 0),
    requestHead("PUT", "/v1/worlds/missing/region", 1 << 20),
    `GET ${world.prefix}/live HTTP/1.1\r\n${HANDSHAKE}`,
  ]);
  const socket = await rawConnection(daemon);
  await new Promise((sent) =>
    socket.write(random.chance(0.6) ? text : text.slice(0, random.int(1, text.length)), sent),
  );
  if (random.chance(0.5)) socket.resetAndDestroy();
  else socket.destroy();
}
