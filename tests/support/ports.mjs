// Loopback ports for servers that must know theirs in advance, or find it free again after a restart.
import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

/** Above those that fetch refuses, of which 10080 is the last, and below those that the kernel hands out. */
const PORTS = [10_100, 32_000];

/** A free TCP port. This process holds the UDP port of that number until it ends, which tells other tests to keep off. */
export async function reservePort() {
  for (;;) {
    const port = randomInt(...PORTS);
    const marker = createSocket("udp4").unref();
    try {
      await once(marker.bind(port, "127.0.0.1"), "listening");
      const probe = createServer().listen(port, "127.0.0.1");
      await once(probe, "listening");
      await once(probe.close(), "close");
      return port;
    } catch (error) {
      marker.close();
      if (error.code !== "EADDRINUSE") throw error;
    }
  }
}
