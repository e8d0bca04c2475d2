// What the primary of each release wrote, in today's hands.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, it } from "node:test";
import { headers as natsHeaders } from "nats";
import { restoreFile } from "../cluster/support/backups.mjs";
import { followerArgs, untilStatus } from "../cluster/support/nodes.mjs";
import { copiesOf, worldsOf } from "../cluster/support/sameness.mjs";
import { scenario } from "../cluster/support/scene.mjs";
import { scratchFolder, succeeds, withDaemon } from "../operations/support/process.mjs";
import { patience } from "../operations/support/scale.mjs";
import { assertHolds, assertSameExchanges, assertSameReads, fixture, RELEASES, recordOf } from "../support/golden.mjs";

async function publishStream(client, stream) {
  await (await client.jetstreamManager()).streams.add({ name: stream.name, subjects: stream.subjects });
  for (const message of stream.messages) {
    const headers = natsHeaders();
    for (const [name, value] of Object.entries(message.headers)) headers.set(name, value);
    await client.jetstream().publish(message.subject, Buffer.from(message.base64, "base64"), { headers });
  }
}

/** Says what the primary said last, but offers its early backup, so the rest can only come from the journal. */
async function standInForPrimary(test, status, backup) {
  const replies = { "/v1/replication": JSON.stringify(status), "/v1/backup": backup };
  const server = createServer(({ url }, response) => response.end(replies[url])).listen(0, "127.0.0.1");
  test.after(() => server.close());
  await once(server, "listening");
  return { url: `http://127.0.0.1:${server.address().port}` };
}

async function assertTakesWrites(api, record) {
  await assertSameExchanges(api, record);
  for (const { name, revision } of record.worlds) {
    assert.equal((await api.world(name).set([1, 1, 1], "gold_ore", { meta: 1 })).revision, revision + 1);
  }
}

for (const { version, format } of RELEASES) {
  const record = recordOf("journal.json", format);
  const { status, stream, worlds } = record;

  describe(`version ${version}'s`, patience, () => {
    scenario("journal gives a follower the same answers, and it can take over", async (scene, test) => {
      const broker = await scene.broker();
      await publishStream(await scene.client(broker), stream);
      const primary = await standInForPrimary(test, status, fixture("start.backup", format));
      const follower = await scene.node({ args: followerArgs(broker, primary) });
      const { hash } = await untilStatus(follower, ({ ready, sequence }) => ready && sequence === status.sequence);
      assert.deepEqual([hash, await copiesOf(follower)], [status.hash, 1]);
      assertHolds(await worldsOf(follower), worlds, "worlds");
      await assertSameReads(follower.api, record);

      await succeeds(["promote", "--url", follower.url]);
      await assertTakesWrites(follower.api, record);
      await follower.stop();
      await succeeds(["verify", "--data", follower.dataDir]);
    });

    it("backup restores whole, under new ids", async () => {
      const file = join(scratchFolder(), "backup");
      writeFileSync(file, fixture("end.backup", format));
      await withDaemon({ dataDir: await restoreFile(file) }, async ({ api }) => {
        const withoutIds = JSON.parse(JSON.stringify(worlds, (key, value) => (key === "id" ? undefined : value)));
        assertHolds(await worldsOf({ api }), withoutIds, "worlds");
        await assertSameReads(api, record);
        await assertTakesWrites(api, record);
      });
    });
  });
}
