import json
from unittest import mock

import numpy as np
import voxeld
from numpy.testing import assert_array_equal
from support import DaemonTest, fill, put
from voxeld import blobs

FAR = np.array([-(2**36), -35, 2**36 - 50])


def random_ids(shape, count=8):
    return np.random.default_rng(1).integers(count, size=shape)


class Arrays(DaemonTest):
    def test_a_region_comes_back_as_it_went_in_any_layout(self):
        ids = random_ids((5, 40, 7))
        for rev, array in enumerate([ids, np.asfortranarray(ids), ids.astype(">u2"), ids.astype(float)], 1):
            at = FAR + (0, 50 * rev, 0)
            self.world.put_region(array, at)
            assert_array_equal(self.world.region(at + ids.shape - 1, at), ids)
        self.assertEqual(self.world.voxel(at + (4, 33, 2))["id"], ids[4, 33, 2])
        self.assertTrue(self.world.region(at, at).flags.writeable)

    def test_values_that_a_cast_would_change_are_refused(self):
        for value in 1.5, np.nan, np.inf, -1, 65537, "stone":
            for write in self.world.put_region, self.world.import_array:
                self.assertRaisesRegex(ValueError, "block id", write, np.full((1, 2, 1), value), (0, 0, 0))
        self.assertRaisesRegex(ValueError, "three dimensions", self.world.put_region, np.ones((2, 2)), (0, 0, 0))
        masked = np.ma.masked_equal([[[1, 2]]], 2)
        self.assertRaisesRegex(ValueError, "masked", self.world.put_region, masked, (0, 0, 0))
        self.assertEqual(self.world.info()["revision"], 0)

    def test_an_imported_array_is_turned_and_its_air_leaves_what_is_there(self):
        self.world.edit([fill((0, 0, 0), (0, 0, 2), 3)])
        self.world.import_array([[[1]], [[0]], [[2]]], (0, 0, 0), rotate=90)
        self.assertEqual(self.world.region((0, 0, 0), (0, 0, 2)).ravel().tolist(), [2, 3, 1])

    def test_z_up_keeps_east_north_and_up(self):
        model = random_ids((3, 4, 5), 1000)
        turned = voxeld.from_z_up(model)
        for east, north, up in np.ndindex(model.shape):
            self.assertEqual(turned[east, up, 3 - north], model[east, north, up])
        assert_array_equal(voxeld.to_z_up(turned), model)

    def test_elevation_comes_back_as_the_heightmap_and_empty_columns_are_masked(self):
        heights = random_ids((9, 5), 900) - 100
        params = {**self.client.add_elevation(heights), "sea_level": -200}
        land = self.client.create_world("elevation", generator="heightmap", params=params)
        found = land.heightmap((0, -150, 0), (9, 900, 4))
        assert_array_equal(found.heights[:9].filled(-999), heights)
        self.assertTrue(found.heights.mask[9].all())
        self.assertEqual((found.heights.min(), found.blocks[9].any()), (heights.min(), False))
        for holes in found.heights, [[1, np.nan]]:
            self.assertRaisesRegex(ValueError, "every column", self.client.add_elevation, holes)

    def test_chunk_blobs_equal_raw_chunks_in_every_encoding(self):
        self.world.delete()
        self.client.create_world(self.name, generator="empty", blocks=[{"name": f"b{n}"} for n in range(300)])
        encodings = set()
        for count in 1, 2, 4, 16, 200, 300:
            noise = random_ids(32**3, count)
            for ids in noise, np.sort(noise), np.tile(noise[:1024], 32), np.repeat(noise[:128], 256):
                self.world.put_region(ids.reshape(32, 32, 32), (-32, 0, 0))
                assert_array_equal(self.world.chunk((-1, 0, 0)).ravel(), ids)
                encodings.add(self.fetch("/chunks/-1/0/0")[1])
        self.assertEqual(encodings, {0, 1, 2, 129, 130})

    def test_mesh_blobs_equal_the_json_quads(self):
        encodings = set()
        for ids in np.ones((2, 1, 1)), random_ids((32, 3, 5), 3):
            self.world.put_region(ids, (0, 0, 0))
            self.world.edit([fill((-1, 0, 0), (-1, 5, 5)), fill((9, 9, 9), (10, 11, 12), "glass")][: ids.size // 2])
            mesh, expected = self.world.mesh((0, 0, 0)), json.loads(self.fetch("/meshes/0/0/0?format=json"))
            for name, quads in mesh._asdict().items():
                for quad in expected[name]:
                    quad["face"] = "+x -x +y -y +z -z".split().index(quad["face"])
                self.assertEqual([{key: q[key].tolist() for key in q.dtype.names} for q in quads], expected[name])
            encodings.add(self.fetch("/meshes/0/0/0")[1])
        self.assertEqual(encodings, {0, 1})
        self.assertEqual(len(self.world.mesh((9, 9, 9)).quads), 0)

    def test_every_cut_off_blob_is_a_format_error(self):
        for ops in [], [put((1, 2, 3))], [put((x, x, 2 * x), 1 + x % 3) for x in range(16)]:
            self.world.edit(ops)
            for decode, path in (blobs.decode_chunk, "/chunks/0/0/0"), (blobs.decode_mesh, "/meshes/0/0/0"):
                blob = self.fetch(path)
                for size in range(len(blob)):
                    self.assertRaises(voxeld.FormatError, decode, blob[:size])
                self.assertRaisesRegex(voxeld.FormatError, "version 2", decode, b"\2" + blob[1:])

    def test_many_batches_show_one_revision(self):
        with mock.patch("voxeld.world.BATCH_NODES_MAX", 2):
            chunks = self.world.chunks((0, cx, 0, 0) for cx in range(5))
            first = next(chunks)
            self.world.edit([fill((0, 0, 0), (159, 0, 0))])
            self.assertEqual([chunk.sum() for chunk in [first, *chunks]], [0] * 5)

    def test_light_over_chunk_borders_falls_by_one_a_step(self):
        lamp, low, high = np.array([-2, 31, 1]), np.array([-9, 28, -3]), np.array([40, 36, 8])
        self.world.edit([put(lamp, "voxeld:lantern"), put((3, 36, 7))])
        sky, block = self.world.light(low, high)
        steps = np.abs(np.moveaxis(np.indices(high - low + 1), 0, -1) + low - lamp).sum(axis=-1)
        assert_array_equal(block[:, :-1], np.maximum(15 - steps, 0)[:, :-1])
        self.assertEqual(sky[12, :, 10].tolist(), [14] * 8 + [0])
        self.assertFalse(self.world.light(low, high, rev=0).block.any())
        self.assertRaisesRegex(ValueError, "more than", self.world.light, (0, 0, 0), (2**35,) * 3)

    def test_changes_turn_one_region_into_the_other(self):
        before, after = random_ids((2, 40, 40, 40), 2)
        self.world.put_region(before, FAR)
        self.world.put_region(after, FAR)
        positions, blocks = self.world.changes(1).voxels
        self.assertEqual(len(positions), np.count_nonzero(before != after))
        before[tuple((positions - FAR).T)] = blocks
        assert_array_equal(before, after)
        self.assertEqual(self.world.changes(2).voxels.positions.shape, (0, 3))
        self.assertRaisesRegex(ValueError, "runs", lambda: self.world.changes(1, runs=False).voxels)
