// The processes of one test. Every daemon must end cleanly, and a failure shows what each had logged.
import { once } from "node:events";
import { it } from "node:test";
import { startProxy } from "../../support/proxy.mjs";
import { startBroker } from "./broker.mjs";
import { closeAll, startFollower, startNode, startPrimary } from "./nodes.mjs";

const LOG_TAIL_CHARACTERS = 2500;

/** As on a real machine, there are then several network threads. */
const threaded = (options) => ({ ...options, env: { VOXELD_THREADS: "3", ...options?.env } });

class Scene {
  daemons = [];
  others = [];

  node(options) {
    return this.#keep(this.daemons, startNode(threaded(options)));
  }

  primary(broker, options) {
    return this.#keep(this.daemons, startPrimary(broker, threaded(options)));
  }

  follower(broker, primaries, options) {
    return this.#keep(this.daemons, startFollower(broker, primaries, threaded(options)));
  }

  broker(options) {
    return this.#keep(this.others, startBroker(options));
  }

  proxy(daemon) {
    return this.#keep(this.others, startProxy(daemon));
  }

  /** A way to the broker's first node that can be stalled, severed and mended. It stands in for the broker. */
  async link(broker) {
    const proxy = await this.proxy(broker.nodes[0]);
    return Object.assign(proxy, {
      url: proxy.url.replace("http", "nats"),
      sever() {
        proxy.refusing = true;
        proxy.cut();
      },
      mend() {
        proxy.refusing = false;
      },
    });
  }

  /** A connection of the NATS makers' own client. */
  async client(broker) {
    const { connect } = await import("nats");
    return this.#keep(this.others, connect({ servers: broker.url.split(",") }));
  }

  async #keep(list, starting) {
    const part = await starting;
    list.push(part);
    return part;
  }
}

export async function withScene(use) {
  const scene = new Scene();
  try {
    return await use(scene);
  } catch (error) {
    const logs = scene.daemons.map(({ url, log }) => `--- ${url}\n${log.slice(-LOG_TAIL_CHARACTERS)}`);
    console.error(`${error.message}\n${logs.join("")}`);
    throw error;
  } finally {
    await closeAll(scene.daemons).finally(() => closeAll(scene.others));
  }
}

/** A test with a scene of its own. */
export function scenario(claim, play) {
  it(claim, (test) => {
    const timedOut = once(test.signal, "abort").then(() => Promise.reject(test.signal.reason));
    return withScene((scene) => Promise.race([play(scene, test), timedOut]));
  });
}
