// The first full view of a world: the viewer's own loader runs against a daemon.
import { EVERY_VOXEL, LandStream, QUALITIES, RecentCommits, Traffic } from "../../../build/land.mjs";
import { Client } from "../../../web-viewer/client/dist/index.js";

/** From above its spawn. Gives the pieces that were `loaded`, and their `traffic`. */
export async function loadFirstView(url, world, quality) {
  const { id, spawn, revision } = await new Client(url).world(world).info();
  const traffic = new Traffic();
  const client = new Client(url, { fetch: traffic.fetch });
  const stream = new LandStream(client.world(id), new RecentCommits(), EVERY_VOXEL, revision, QUALITIES[quality]);
  const { loaded } = await new Promise((resolve, reject) => {
    stream.published.listen((snapshot) => snapshot.isComplete && resolve(snapshot));
    stream.failed.listen(reject);
    stream.look([spawn[0], spawn[1] + 17, spawn[2]], [0, 0, -1]);
  });
  return { loaded, traffic };
}
