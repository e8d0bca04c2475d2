import re
import subprocess
from datetime import datetime, timedelta, timezone

import numpy as np
import voxeld
import yaml
from support import BINARY, ROOT, DaemonTest, fill, put


class Routes(DaemonTest):
    def test_every_operation_of_the_description_has_a_method(self):
        for subject in self.operating, self.worlds, self.block_types, self.writing, self.reading, self.history:
            subject(self.far_client, self.far)

        description = yaml.load((ROOT / "openapi.yaml").read_bytes(), yaml.CSafeLoader)
        # Paths with fewer blanks come first, so that /healthz does not count as /{file}.
        paths = sorted(description["paths"], key=lambda path: path.count("{"))
        missing = {(method.upper(), path) for path in paths for method in description["paths"][path]}
        for method, sent in self.relay.requests:
            path = next(path for path in paths if re.fullmatch(re.sub(r"\{\w+}", "[^/]+", path), sent))
            missing.discard((method, path))
        self.assertEqual({route for route in missing if route[0] != "PARAMETERS"}, set())

    def operating(self, client, world):
        self.assertEqual((client.health(), client.ready()), ({"status": "ok"}, True))
        self.assertIn("# TYPE", client.metrics())
        self.assertEqual((client.replication()["role"], client.promote()["role"]), ("alone", "alone"))
        self.assertEqual(client.page(), client.page("index.html"))
        self.assertIn(b"<html", client.page("docs"))
        self.assertTrue(client.page("openapi.yaml").startswith(b"openapi:"))
        client.backup(self.folder / "backup")
        subprocess.run([BINARY, "restore", self.folder / "backup", "--data", self.folder / "data"], check=True)
        job = client.pregenerate("main", (0, 0, 0), (40, 0, 0))
        self.assertEqual(client.wait_for_job(job["id"], poll_seconds=0.01)["done"], 2)
        self.assertEqual(client.cancel_job(job["id"])["state"], "done")

    def worlds(self, client, world):
        hill = client.create_world("hügel #1?", generator="heightmap", params=client.add_elevation([[3, 4], [5, 6]]))
        self.assertIn("hügel #1?", [info["name"] for info in client.worlds()])
        self.assertEqual(hill.update(retention={"max_revisions": 9})["retention"]["max_revisions"], 9)
        self.assertIsNone(hill.update(retention=None)["retention"].get("max_revisions"))
        with self.refused("precondition_failed"):
            hill.delete(if_match=world.etag())
        hill.delete(if_match=hill.etag())
        with self.refused("world_not_found"):
            hill.info()

    def block_types(self, client, world):
        self.assertIn("voxeld:torch", [block["family"] for block in client.library() if "family" in block])
        added = world.add_block("step", shape="stairs")
        self.assertEqual(world.update_block("step", color="#123456"), world.block(added["id"]))
        self.assertEqual(world.block_ids()["step"], added["id"])
        world.put_texture("moss", world.texture("stone").png, if_none_match="*")
        np.testing.assert_array_equal(world.texture("moss").pixels(), world.texture("stone").pixels())

    def writing(self, client, world):
        self.assertEqual(world.edit([fill((0, 0, 0), (3, 0, 3))], tick=10, as_="ana")["placed"], {"stone": 16})
        self.assertEqual(world.set_voxel((1, 1, 1), "step[facing=east,half=top]", data={"n": 1})["data_changed"], 1)
        self.assertEqual(world.put_region([[[1, 1]]], (0, 9, 0), dry_run=True)["changed"], 2)
        file = self.folder / "floor.vox"
        file.write_bytes(world.export((0, 0, 0), (3, 0, 3), "vox"))
        self.assertEqual(world.import_file(file, (9, 0, 0), trim=False, label="copy")["max"], [12, 0, 3])
        made, refused = world.edit_batch([{"ops": [put((5, 0, 0))]}, {"ops": [put((6, 0, 0), "unheard of")]}])
        self.assertEqual((made["revision"], refused.code), (4, "invalid"))
        self.assertEqual(world.put_zone("yard", (0, 0, 0), (9, 9, 9), ["ana"]), world.zone("yard"))
        self.assertEqual([zone["writers"] for zone in world.zones()], [["ana"]])
        world.delete_zone("yard")
        self.assertEqual(list(world.zones()), [])
        with world.live() as live:
            self.assertEqual(live.subscribe(), 4)

    def reading(self, client, world):
        self.assertEqual(world.voxel((0, 1, 0), light=True)["light"], {"sky": 15, "block": 0})
        self.assertEqual([item["data"] for item in world.data()], [{"n": 1}])
        self.assertEqual(world.summary((0, 0, 0), (3, 1, 3), rev=1)["counts"], {"stone": 16, "air": 16})
        self.assertEqual(world.region((0, 0, 0), (3, 1, 3), rev=1).sum(), 16)
        self.assertEqual(world.heightmap((1, 0, 1), (1, 9, 1), ignore=["step[facing=east,half=top]"]).heights, 0)
        self.assertEqual(world.chunk((0, 0, 0), rev=1).sum(), 16)
        self.assertEqual([len(mesh.quads) for mesh in world.meshes([(0, 0, 0, 0)], rev=1)], [6])
        self.assertEqual(len(world.mesh((0, 0, 0), rev=1).quads), 6)
        self.assertEqual(world.chunk_light((0, 0, 0)).sky[0, :2, 0].tolist(), [0, 15])
        self.assertEqual(world.surface((0, 0, 0), rev=1)["counts"]["surface"], 16)
        ray = {"origin": np.array([0.5, 9, 0.5]), "direction": (0, -1, 0)}
        self.assertEqual(world.raycasts([ray])["hits"][0]["distance"], 8)
        sweep = {"min": (0, 5, 0), "max": (1, 6, 1), "move": (0, -8, 0)}
        self.assertEqual(world.sweeps([sweep])["hits"][0]["fraction"], 0.5)
        self.assertEqual(np.count_nonzero(world.map_tile(0, 0, 0, rev=1).pixels()[..., 3]), 16)
        self.assertEqual(world.map_tile(0, 0, 0, size=256).pixels().shape, (256, 256, 4))
        picture = world.picture((0, 0, 0), (3, 1, 3), view="top", width=8, height=6)
        self.assertEqual(picture.pixels().shape, (6, 8, 4))
        self.assertTrue(picture._repr_png_().startswith(b"\x89PNG"))

    def history(self, client, world):
        self.assertEqual([commit["revision"] for commit in world.commits(actor="ana")], [1])
        soon = datetime.now(timezone(timedelta(hours=2))) + timedelta(minutes=1)
        self.assertEqual((world.revision_at(tick=99), world.revision_at(time=soon)), (1, 4))
        self.assertEqual(world.put_tag("first", 1), world.tag("first"))
        self.assertEqual(world.tags(), [{"name": "first", "rev": 1}])
        world.delete_tag("first")
        self.assertEqual(world.changes(2, 3).report["placed"], {"stone": 16})
        draft = world.fork("draft")
        self.assertEqual(draft.revert({"label": "copy"})["removed"], {"stone": 16})
        self.assertEqual(world.merge("draft")["removed"], {"stone": 16})

    def test_lists_come_whole_and_data_at_one_revision(self):
        self.world.edit_batch({"ops": [{**put((x, 0, 0)), "data": x}]} for x in range(1100))
        self.assertEqual([commit["revision"] for commit in self.world.commits(after=50)], list(range(51, 1101)))
        items = self.world.data()
        first = next(items)
        self.world.edit([fill((0, 0, 0), (1100, 0, 0), "air")])
        self.assertEqual(sorted(item["data"] for item in [first, *items]), list(range(1100)))

    def test_a_name_cannot_lead_to_another_route(self):
        for name in "", ".", "..":
            self.assertRaises(ValueError, self.world.delete_tag, name)
        self.assertRaises(voxeld.Refused, self.world.delete_tag, "x/../..")
        self.assertEqual(self.world.info()["name"], self.name)

    def test_what_json_cannot_hold_is_not_sent(self):
        self.assertRaises(ValueError, self.far.edit, [], meta=np.array([np.nan]))
        self.assertRaisesRegex(TypeError, "bytes", self.far.edit, [], meta=b"x")
        self.assertRaisesRegex(ValueError, "whole numbers", self.far.voxel, (0.5, 0, 0))
        self.assertRaisesRegex(ValueError, "http://", voxeld.Client, "localhost:8080")
        self.assertEqual(self.relay.requests, [])

    def test_an_export_warns_of_what_it_approximates(self):
        self.world.set_voxel((0, 0, 0), self.world.add_block("odd")["id"])
        self.assertWarns(UserWarning, self.world.export, (0, 0, 0), (0, 0, 0), "schem")
