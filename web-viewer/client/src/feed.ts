// A world's commits as a stream that the reader pulls.
//
// A WebSocket cannot be told to wait, so the feed subscribes to a window of revisions at a time and asks for the next
// only once the reader has taken all of the last. A slow reader then costs bounded memory on both sides.
import type { BlockType, Box, DiffCommit } from "./types.js";
import type { World } from "./world.js";

const WINDOW_REVISIONS = 1024;

export type FeedItem =
  | { readonly type: "commit"; readonly commit: DiffCommit }
  | { readonly type: "progress"; readonly revision: number }
  | { readonly type: "blocks"; readonly blocks: readonly BlockType[] }
  /** The last item, if the daemon ends the subscription. */
  | { readonly type: "resync"; readonly reason: string };

export interface FeedOptions {
  readonly worldId: string;
  readonly box: Box;
  readonly since: number;
  readonly until: number;
  readonly encoding: "json" | "binary";
  readonly signal: AbortSignal;
}

export async function* feed(world: World, options: FeedOptions): AsyncGenerator<FeedItem> {
  const { worldId, box, until, encoding, signal } = options;
  const waiting: (FeedItem | Error | "window ended")[] = [];
  let wake = () => {};
  const push = (item: (typeof waiting)[number]) => {
    waiting.push(item);
    wake();
  };
  const abort = () => wake();
  signal.addEventListener("abort", abort);
  const live = world.live({
    subscribe: false,
    onCommit: (commit) => push({ type: "commit", commit }),
    onProgress: (revision) => push({ type: "progress", revision }),
    onBlocks: (blocks) => push({ type: "blocks", blocks }),
    onResync: ({ reason }) => push({ type: "resync", reason }),
    onEnd: () => push("window ended"),
    onError: push,
  });

  try {
    for (let since = options.since; since < until; since += WINDOW_REVISIONS) {
      const window = { since, until: Math.min(until, since + WINDOW_REVISIONS) };
      live.subscribe({ world: worldId, min: box.min, max: box.max, ...window, lods: [], encoding });
      for (let item = waiting.shift(); item !== "window ended"; item = waiting.shift()) {
        signal.throwIfAborted();
        if (item instanceof Error) throw item;
        if (item === undefined) {
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
          continue;
        }
        yield item;
        if (item.type === "resync") return;
      }
    }
  } finally {
    signal.removeEventListener("abort", abort);
    live.close();
  }
}
