// A TCP relay in front of a test's daemon, which fails the way networks do.
import { once } from "node:events";
import { connect, createServer } from "node:net";

export async function startProxy(daemon) {
  const links = new Set();
  const proxy = {
    /** While true, new connections are dropped at once. */
    refusing: false,
    /** A reply that this accepts is lost, and its connection with it. It gets the bytes as text. */
    loseReply: undefined,
    /** Breaks every connection. */
    cut() {
      for (const link of links) link.end();
    },
    /** Stops reading from the daemon on the connections there are, and tells neither side. */
    stall() {
      for (const { upstream } of links) upstream.pause();
    },
    resume() {
      for (const { upstream } of links) upstream.resume();
    },
    /** Keeps what clients send on the connections there are, also once they hang up. Gives a way to deliver it late. */
    delay() {
      const deliveries = [...links].map(({ upstream, downstream, end }) => {
        const held = [];
        downstream.unpipe(upstream).off("error", end).off("close", end);
        downstream.on("error", () => {}).on("data", (bytes) => held.push(bytes));
        downstream.resume();
        return () => upstream.destroyed || once(upstream.end(Buffer.concat(held)), "close");
      });
      return () => Promise.allSettled(deliveries.map((deliver) => deliver()));
    },
    close() {
      proxy.cut();
      server.close();
    },
  };

  const server = createServer({ noDelay: true }, (downstream) => {
    if (proxy.refusing) return downstream.destroy();
    const upstream = connect({ port: daemon.port, host: "127.0.0.1", noDelay: true });
    const end = () => {
      links.delete(link);
      upstream.destroy();
      downstream.destroy();
    };
    const link = { upstream, downstream, end };
    links.add(link);
    downstream.on("error", end).on("close", end).pipe(upstream);
    upstream.on("error", end).on("end", () => downstream.end());
    upstream.on("data", (bytes) => (proxy.loseReply?.(bytes.toString("latin1")) ? end() : downstream.write(bytes)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  return proxy;
}
