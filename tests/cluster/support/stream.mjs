// A primary's stream, as the NATS makers' own client reads it.
import assert from "node:assert/strict";

/** Every message that the stream holds, oldest first, with the parts of its subject. */
export async function readStream(client, { stream }, filter) {
  const consumer = await client.jetstream().consumers.get(stream, filter && { filterSubjects: filter });
  const messages = [];
  if ((await consumer.info()).num_pending === 0) return messages;
  for await (const message of await consumer.consume()) {
    const [root, lineage, kind, world, epoch, ...rest] = message.subject.split(".");
    assert.deepEqual([root, `voxeld-${lineage}`, rest], ["voxeld", stream, []]);
    const json = kind === "journal" ? undefined : message.json();
    messages.push({ position: message.seq, bytes: message.data.length, kind, world, epoch: Number(epoch), json });
    if (message.info.pending === 0) break;
  }
  return messages;
}

export async function readFeed(client, status) {
  return (await readStream(client, status)).filter(({ json }) => json);
}
