// A stream whose settings an operator has changed with the broker's own tools.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { succeeds } from "../operations/support/process.mjs";
import { patience } from "../operations/support/scale.mjs";
import { eventually } from "../support/suite.mjs";
import { labelsOf, writeLabels } from "./support/contents.mjs";
import { statusOf, untilCaughtUp, untilPublished } from "./support/nodes.mjs";
import { scenario } from "./support/scene.mjs";

const SHORT_AGE = { max_age: 300e6, duplicate_window: 100e6 };
const main = (node) => node.api.world("main");

/** Speaks JetStream's API itself, so that no client library stands between the test and the settings. */
async function streamOf(scene, broker, primary) {
  const [client, { stream, lineage }] = [await scene.client(broker), await statusOf(primary)];
  const call = async (verb, body) => {
    const options = { timeout: 30_000 };
    const reply = (await client.request(`$JS.API.STREAM.${verb}.${stream}`, JSON.stringify(body), options)).json();
    assert.equal(reply.error, undefined);
    return reply;
  };
  return {
    info: () => call("INFO", {}),
    change: async (settings) => call("UPDATE", { ...(await call("INFO", {})).config, ...settings }),
    /** A list that gains the kind of each message that is published from now on. */
    async watch() {
      const kinds = [];
      client.subscribe(`voxeld.${lineage}.>`, { callback: (_, { subject }) => kinds.push(subject.split(".")[2]) });
      await client.flush();
      return kinds;
    },
  };
}

async function untilAllExpired(stream) {
  const { last_seq } = (await stream.info()).state;
  await eventually(async () => (await stream.info()).state.first_seq > last_seq);
}

describe("a stream with an operator's settings", { ...patience, concurrency: true }, () => {
  for (const [what, settings] of [
    ["a placement by tags", { placement: { tags: ["ssd"] } }],
    ["quotes in its description", { description: 'the "main" stream \\ of Zoë\n' }],
    // nats-server has these from 2.10 on.
    ["settings that libnats does not know", { max_msgs: 2 ** 40, compression: "s2", metadata: { a: "b" } }],
  ]) {
    scenario(`keeps ${what} through a promotion`, async (scene) => {
      const broker = await scene.broker({ server_tags: ["ssd"] });
      const primary = await scene.primary(broker);
      const heir = await scene.follower(broker, primary);
      const stream = await streamOf(scene, broker, primary);
      const before = (await stream.change(settings)).config;
      await succeeds(["promote", "--url", heir.url]);
      const { epoch } = await untilPublished(heir);
      const subjects = before.subjects.map((subject) => subject.replace(/\d+$/, epoch));
      assert.deepEqual((await stream.info()).config, { ...before, subjects });
    });
  }

  scenario("hears of no commit twice when its messages expire", async (scene) => {
    const broker = await scene.broker();
    const link = await scene.link(broker);
    const primary = await scene.primary(link);
    const follower = await scene.follower(broker, primary);
    await writeLabels(main(primary), ["old"]);
    await untilPublished(primary);
    await untilCaughtUp(primary, follower);
    const stream = await streamOf(scene, broker, primary);
    const kinds = await stream.watch();
    await stream.change(SHORT_AGE);
    await eventually(() => kinds.length > 0);

    link.sever();
    await untilAllExpired(stream);
    link.mend();
    await writeLabels(main(primary), ["new"]);
    await untilCaughtUp(primary, follower);
    await eventually(() => kinds.includes("diff"));
    assert.deepEqual(
      kinds.filter((kind) => kind !== "journal"),
      ["diff"],
    );
    assert.deepEqual(await labelsOf(main(follower)), ["old", "new"]);
    assert.doesNotMatch(follower.log, /start over/);
  });

  scenario("makes a follower start over that was away while they expired", async (scene) => {
    const broker = await scene.broker();
    const primary = await scene.primary(broker);
    const follower = await scene.follower(broker, primary);
    await follower.stop();
    await writeLabels(main(primary), ["missed"]);
    await untilPublished(primary);
    const stream = await streamOf(scene, broker, primary);
    await stream.change({ ...SHORT_AGE, max_age: 1200e6 });
    await untilAllExpired(stream);
    await follower.start();
    await untilCaughtUp(primary, follower);
    assert.deepEqual(await labelsOf(main(follower)), ["missed"]);
    assert.match(follower.log, /the stream has moved past it/);
  });
});
