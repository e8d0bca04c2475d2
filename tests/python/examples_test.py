import contextlib
import io
import os
import re
import runpy
from unittest import mock

import numpy as np
from PIL import Image
from support import ROOT, DaemonTest, daemon_url, token


class Examples(DaemonTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, VOXELD_URL=daemon_url(), VOXELD_TOKEN=token()))
        self.enterContext(contextlib.chdir(self.folder))

    def run_example(self, name, *arguments):
        """Gives what it printed, and its variables."""
        with mock.patch("sys.argv", [name, *arguments]), contextlib.redirect_stdout(io.StringIO()) as output:
            variables = runpy.run_path(str(ROOT / "api/python/examples" / name))
        self.addCleanup(variables["client"].close)
        return output.getvalue(), variables

    def test_the_mine_reports_what_geometry_alone_gives(self):
        np.save("grades.npy", np.random.default_rng(3).random((48, 30, 24)) + np.arange(30)[:, None] ** 2 / 99)
        for arguments in ["grades.npy"], []:
            printed, variables = self.run_example("mine.py", *arguments)
            model = variables["model"]
            east, north, up = np.indices(model.shape)
            across, above = north + 0.5 - model.shape[1] * 2 / 3, up + 0.5 - model.shape[2] / 2
            start = east // 4 * 4
            mined = np.hypot(across, above - start / 48) <= 6.5
            planned = np.maximum(abs(across), abs(above)) < 6
            parts = {name: mined & (3 * start // len(model) == n) for n, name in enumerate(["day", "evening", "night"])}
            parts.update(mined=mined, planned=planned, overbreak=mined & ~planned, underbreak=planned & ~mined)
            for name, part in parts.items():
                self.assertRegex(printed, rf"{name} +{part.sum() * 2.7 / 64:.1f} t at {model[part].mean():.2f}%")

    def test_the_town_has_eight_doors_on_its_street_and_a_picture(self):
        printed, variables = self.run_example("town.py")
        west, floor, north = map(int, re.search(r"from (\S+),(\S+),(\S+) ", printed).groups())
        site = variables["town"].region((west, floor + 1, north), (west + 43, floor + 1, north + 26))[:, 0]
        for front, back in (8, 2), (18, 24):
            self.assertEqual((np.count_nonzero(site[:, front]), np.count_nonzero(site[:, back])), (4 * 6, 4 * 7))
        with Image.open("town.png") as picture:
            red, green, _ = np.array(picture.convert("RGB"), int).T
        self.assertGreater((red > 1.8 * green).mean(), 0.01)

    def test_the_snippets_of_the_manual_print_what_their_comments_say(self):
        code = "".join(re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.M | re.S))
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(code, variables := {})
        variables["client"].close()
        self.assertEqual(output.getvalue().splitlines(), re.findall(r"print\(.*\)  # (.*)", code))
