"""Drives a tunnel through a block model, and reports tonnes and grade for each shift and against the plan.

    mine.py [GRADES.npy]

The model is indexed [east, north, up], in blocks of 25 cm, and holds percent copper. Without one, it makes up a lode.
The world knows only ore from waste. The grades stay here, and are looked up by the positions that the daemon reports.
"""

import sys
import uuid

import numpy as np
from numpy.typing import NDArray

import voxeld

METRES = 0.25
TONNES_A_VOXEL = 2.7 * METRES**3
CUT_OFF = 0.5
SHIFT_SECONDS = 8 * 3600

if len(sys.argv) > 1:
    model = np.load(sys.argv[1])
else:
    east, north, up = np.indices((96, 48, 40))
    model = 3 * np.exp(-(((up - 8 - east / 4) / 5) ** 2)) * north / 48

grades = voxeld.from_z_up(model)
name = f"mine-{uuid.uuid4().hex[:6]}"
client = voxeld.Client()
mine = client.create_world(name, generator="empty", voxel_size=METRES, blocks=[{"name": "ore", "color": "#b87333"}])
ids = mine.block_ids()
mine.put_region(np.where(grades >= CUT_OFF, ids["ore"], ids["stone"]), at=(0, 0, 0), label="model")


def report(title: str, positions: NDArray[np.int64]) -> None:
    grade = grades[tuple(positions.T)].mean() if len(positions) else 0
    print(f"{title:<12}{len(positions) * TONNES_A_VOXEL:8.1f} t at {grade:.2f}%")


# The plan is a fork with a square drive of 3 m, from west to east.
length, y, z = grades.shape[0], grades.shape[1] // 2, grades.shape[2] // 3
plan = mine.fork(f"{name}-plan")
plan.edit([{"op": "box", "min": (0, y - 6, z - 6), "max": (length - 1, y + 5, z + 5), "block": "air"}])

# The machine cuts a round one, and drifts. `tick` is its own clock, in seconds.
shifts = ["day", "evening", "night"]
for x in range(0, length, 4):
    tick = len(shifts) * SHIFT_SECONDS * x // length
    start, end = (x, y + x / 48, z), (x + 4, y + x / 48, z)
    cut: voxeld.api.Op = {"op": "cylinder", "from": start, "to": end, "radius": 6.5, "block": "air"}
    mine.edit([cut], tick=tick, label=shifts[tick // SHIFT_SECONDS])

for shift in shifts:
    report(shift, mine.changes(1, label=shift).voxels.positions)
report("mined", mine.changes(1).voxels.positions)
report("planned", plan.changes(1).voxels.positions)
positions, blocks = mine.changes(from_world=f"{name}-plan").voxels
report("overbreak", positions[blocks == ids["air"]])
report("underbreak", positions[blocks != ids["air"]])
print(f"{client.url}/#world={name}")
