import json
import pickle
import time
from unittest import mock

import voxeld
from support import RATE_LIMIT, DaemonTest, Relay, put, token

LOST = b"HTTP/1.1 2"


def answer(status, code=None, headers=""):
    """A problem, or with no `code` a proxy's page."""
    body = json.dumps({"status": status, "code": code, "detail": "As the test asked."}) if code else "<html>"
    headers += f"Content-Type: {'application/problem+json' if code else 'text/html'}\r\nConnection: close\r\n"
    return f"HTTP/1.1 {status} No\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode()


class Retries(DaemonTest):
    def test_a_write_whose_reply_is_lost_is_made_once(self):
        self.world.fork(self.name + " draft").edit([put((9, 9, 9))])
        writes = [
            lambda: self.far.edit([put((0, 0, 0))], meta=1),
            lambda: self.far.edit_batch([{"ops": [put((1, 0, 0))], "meta": 1}])[0],
            lambda: self.far.set_voxel((2, 0, 0), "stone"),
            lambda: self.far.put_region([[[1]]], (3, 0, 0)),
            lambda: self.far.import_array([[[1]]], (4, 0, 0)),
            lambda: self.far.revert({"after": 4}),
            lambda: self.far.merge(self.name + " draft"),
        ]
        for revision, write in enumerate(writes, 1):
            self.relay.lose = [LOST, LOST]
            receipt = write()
            self.assertEqual((receipt["revision"], receipt["changed"], self.relay.lose), (revision, 1, []))
        self.relay.lose = [LOST]
        self.assertEqual(self.far.add_block("once")["name"], "once")
        self.relay.lose = [LOST]
        self.assertEqual(self.far.fork(self.name + " fork").info()["revision"], len(writes))

    def test_a_write_that_is_not_safe_to_repeat_is_sent_once(self):
        etag = self.world.etag()
        for write in (
            lambda: self.far.update(retention={"max_revisions": 5}, if_match=etag),
            lambda: self.far.put_tag("newest"),
            lambda: self.far_client.create_world(self.name + " again"),
            self.far.delete,
        ):
            self.relay.lose, self.relay.requests = [LOST], []
            self.assertRaises(voxeld.NoAnswer, write)
            self.assertEqual(len(self.relay.requests), 1)

    def test_a_write_that_was_never_sent_or_was_put_off_is_tried_again(self):
        self.relay.answers = [answer(503, "busy"), answer(429, "rate_limited", "Retry-After: 7\r\n")]
        with mock.patch("time.sleep") as sleep:
            self.far.delete()
        self.assertEqual([call.args[0] >= 7 for call in sleep.call_args_list], [False, True])

        gone = Relay()
        gone.close()
        with mock.patch("time.sleep") as sleep:
            self.assertRaisesRegex(voxeld.NoAnswer, "Is it running", voxeld.Client(gone.url).create_world, "w")
        self.assertEqual(sleep.call_count, 5)

    def test_a_refusal_after_a_lost_reply_does_not_claim_that_nothing_changed(self):
        self.relay.lose, self.relay.answers = [LOST], [None, *[answer(503, "busy")] * 5]
        with self.assertRaises(voxeld.NoAnswer) as caught:
            self.far.edit([put((0, 0, 0))])
        key = pickle.loads(pickle.dumps(caught.exception)).idempotency_key
        self.assertEqual(self.world.edit([put((0, 0, 0))], idempotency_key=key)["changed"], 1)

    def test_the_errors_of_a_follower_or_a_proxy_count_as_no_answer(self):
        self.relay.answers = [answer(502, "unconfirmed"), answer(504)]
        self.assertEqual(self.far.edit([put((0, 0, 0))])["revision"], 1)
        self.relay.answers = [answer(502, "unconfirmed")]
        self.assertRaises(voxeld.NoAnswer, self.far.delete)
        self.relay.answers = [answer(404), answer(503, "busy")]
        with self.refused("unknown"):
            self.far.info()
        self.assertFalse(self.far_client.ready())

    def test_a_refusal_is_final_and_says_why(self):
        with self.refused("expectation_failed") as caught:
            self.far.edit([], expect=[{"pos": (0, 0, 0), "block": "stone"}])
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).conflict["block"], "air")
        self.assertEqual(len(self.relay.requests), 1)

    def test_a_backup_that_is_cut_off_starts_again_or_leaves_the_old_file(self):
        half = b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nhalf"
        whole = b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\nConnection: close\r\n\r\nall"
        file = self.folder / "backup"
        self.relay.answers = [half, whole, *[half] * 6]
        self.far_client.backup(file)
        self.assertRaises(voxeld.NoAnswer, self.far_client.backup, file)
        self.assertEqual((list(self.folder.iterdir()), file.read_bytes()), ([file], b"all"))

    def test_a_batch_past_the_rate_limit_waits_and_keeps_its_order(self):
        count, began = 2 * RATE_LIMIT + 5, time.monotonic()
        results = self.world_as(token("hasty", "write")).edit_batch({"ops": [], "meta": n} for n in range(count))
        self.assertEqual([receipt["revision"] for receipt in results], list(range(1, count + 1)))
        self.assertGreater(time.monotonic() - began, 0.2)

    def test_a_token_function_is_asked_each_time(self):
        world = self.world_as(iter([token("ana"), token("ben"), None]).__next__)
        world.edit([], meta=1, idempotency_key="schlüssel ✓")
        world.edit([], meta=2)
        self.assertEqual([commit["actor"] for commit in self.world.commits()], ["ana", "ben"])
        with self.refused("unauthorized"):
            world.info()
