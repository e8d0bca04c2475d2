import itertools
import threading
import time

import numpy as np
import voxeld
from support import DaemonTest, fill, put, token

PATIENCE = 15


class Live(DaemonTest):
    def open(self, world=None, **options):
        return self.enterContext((world or self.far).live(**options))

    def revisions(self, live, count):
        return [live.receive(PATIENCE).revision for _ in range(count)]

    def await_present(self, live, expected):
        while sorted((mover["key"], mover["pos"]) for mover in live.present.values()) != expected:
            self.assertIsInstance(live.receive(PATIENCE), voxeld.Presence)

    def test_a_copy_kept_from_diffs_equals_the_world_in_spite_of_cuts(self):
        random = np.random.default_rng(2)
        for encoding in "json", "binary":
            live = self.open()
            start = self.world.info()["revision"]
            live.subscribe((-8, -8, -8), (7, 7, 7), until=start + 12, encoding=encoding)
            copy, seen = self.world.region((-8, -8, -8), (7, 7, 7)), []
            for step in range(12):
                self.world.edit([fill(random.integers(-12, 0, 3), random.integers(0, 12, 3), 1 + step % 5)])
                if step % 3 == 0:
                    self.relay.cut()
                if step % 2 == 0:
                    seen.append(live.receive(PATIENCE))
            seen += iter(lambda: live.receive(PATIENCE), None)
            diffs = [event for event in seen if isinstance(event, voxeld.Diff)]
            for diff in diffs:
                copy[tuple((diff.voxels.positions + 8).T)] = diff.voxels.blocks
            self.assertEqual([diff.revision for diff in diffs], list(range(start + 1, start + 13)))
            np.testing.assert_array_equal(copy, self.world.region((-8, -8, -8), (7, 7, 7)))

    def test_a_commit_too_large_for_the_socket_still_gives_its_voxels(self):
        live = self.open()
        live.subscribe((0, 0, 0), (59, 63, 63))
        ids = 1 + np.indices((64, 64, 64)).sum(axis=0) % 2
        self.world.put_region(ids, (0, 0, 0))
        diff = live.receive(PATIENCE)
        self.assertTrue(diff.commit["truncated"])
        self.assertEqual(len(diff.voxels.blocks), ids[:60].size)
        np.testing.assert_array_equal(ids[tuple(diff.voxels.positions.T)], diff.voxels.blocks)

    def test_an_edit_whose_receipt_is_lost_applies_once_and_is_heard_once(self):
        live = self.open()
        live.subscribe()
        self.relay.lose = [b'"receipt"'] * 2
        self.assertEqual(live.edit([put((0, 0, 0))], meta=1, as_="ana")["changed"], 1)
        self.assertEqual((live.edit([], meta=2)["revision"], self.relay.lose), (2, []))
        self.assertEqual(self.revisions(live, 2), [1, 2])
        self.assertIsNone(live.receive(0))

    def test_refusals_leave_the_socket_of_use(self):
        live = self.open()
        with self.refused("invalid"):
            live.edit([put((0, 0, 0), "unheard of")])
        with self.refused("invalid"):
            live.edit([], meta=10**30)
        with self.refused("invalid"):
            live.subscribe(lods=[9])
        with self.refused("too_large"):
            live.edit([], label="x" * 2**20)
        self.assertEqual(live.edit([put((0, 0, 0))])["revision"], 1)
        live.close()
        self.assertRaisesRegex(ValueError, "closed", live.edit, [])

    def test_moving_the_box_loses_nothing(self):
        live = self.open()
        live.subscribe((0, 0, 0), (9, 9, 9))
        self.world.edit([put((1, 1, 1))])
        self.relay.cut()
        self.assertEqual(live.subscribe((100, 0, 0), (109, 9, 9)), 1)
        self.world.edit([put((2, 2, 2))])
        self.world.edit([put((101, 1, 1))])
        self.assertEqual(self.revisions(live, 2), [1, 3])

    def test_it_outwaits_an_absent_daemon_and_replaces_a_silent_link(self):
        live = self.open(heartbeat_seconds=0.05)
        live.subscribe()
        self.relay.mute()
        self.world.edit([put((0, 0, 0))])
        self.assertEqual(self.revisions(live, 1), [1])

        self.relay.refusing = True
        self.relay.cut()
        self.assertRaises(voxeld.NoAnswer, live.edit, [])
        self.world.edit([put((1, 0, 0))])
        self.assertIsNone(live.receive(0.02))
        threading.Timer(0.2, setattr, (self.relay, "refusing", False)).start()
        self.assertEqual(self.revisions(live, 1), [2])

    def test_another_world_of_the_same_name_is_a_resync(self):
        live = self.open()
        self.assertRaises(voxeld.Resync, live.subscribe, since=99)
        live.subscribe()
        self.relay.cut()
        self.world.delete()
        with self.refused("world_not_found"):
            live.receive(PATIENCE)
        new_id = self.client.create_world(self.name).info()["id"]
        with self.assertRaises(voxeld.Resync) as caught:
            live.receive(PATIENCE)
        self.assertEqual((caught.exception.world_id, list(live)), (new_id, []))

    def test_new_block_types_come_before_their_diff(self):
        live = self.open()
        live.subscribe(blocks="changed")
        self.world.edit([put((0, 0, 0), "voxeld:lantern")])
        blocks, diff = live.receive(PATIENCE), live.receive(PATIENCE)
        self.assertEqual([block["id"] for block in blocks.types], diff.voxels.blocks.tolist())

    def test_presence_survives_a_cut_on_either_side(self):
        far, near = self.open(), self.open(self.world)
        for live in far, near:
            live.subscribe((0, 0, 0), (9, 9, 9), presence=True)
        far.show([{"key": "far", "pos": np.array([1.5, 2, 3])}])
        near.show([{"key": "near", "pos": (4, 5, 6), "state": {"load": 3}}])
        for live in far, near:
            self.await_present(live, [("far", [1.5, 2, 3]), ("near", [4, 5, 6])])
        self.relay.cut()
        near.show([])
        self.await_present(near, [])
        for live in far, near:
            self.await_present(live, [("far", [1.5, 2, 3])])

    def test_tokens_are_refused_renewed_and_kept(self):
        with self.refused("unauthorized"):
            self.world_as(None).live()
        live = self.open()
        with self.refused("unauthorized"):
            live.authenticate("nonsense")
        live.authenticate(token(scope="read"))
        self.relay.cut()
        with self.refused("forbidden"):
            live.edit([put((0, 0, 0))])

        expiry = int(time.time()) + 2
        tokens = itertools.chain([token(seconds=2)], itertools.repeat(token()))
        live = self.open(self.world_as(tokens.__next__))
        live.subscribe()
        time.sleep(expiry + 0.05 - time.time())
        self.assertEqual(live.edit([put((0, 0, 0))])["revision"], 1)
        self.assertEqual(self.revisions(live, 1), [1])
