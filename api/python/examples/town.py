"""Surveys land for a level, dry site, lines a street with turned copies of one house, and saves a picture.

    town.py [PICTURE.png]
"""

import sys
import uuid

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import voxeld

PLOT, PLOTS, STREET = 11, 4, 5
SITE = (PLOT * PLOTS, 2 * PLOT + STREET)
REACH = 96

name = f"town-{uuid.uuid4().hex[:6]}"
client = voxeld.Client()

# The template fills 7 by 7 columns of a world of its own, with its door to the south (+z).
house: list[voxeld.api.Op] = [
    {"op": "box", "min": (0, 0, 0), "max": (6, 4, 6), "block": "planks", "hollow": True},
    {"op": "box", "min": (0, 2, 2), "max": (6, 2, 4), "block": "glass", "only": ["planks"]},
    {"op": "box", "min": (3, 1, 6), "max": (3, 2, 6), "block": "air"},
]
for x, y in (0, 5), (1, 6), (2, 7):
    house += [
        {"op": "box", "min": (x, y, 0), "max": (x, y, 6), "block": "roof[facing=east]"},
        {"op": "box", "min": (x + 1, y, 0), "max": (5 - x, y, 6), "block": "tiles"},
        {"op": "box", "min": (6 - x, y, 0), "max": (6 - x, y, 6), "block": "roof[facing=west]"},
    ]
types: list[voxeld.api.NewBlockType] = [
    {"name": "tiles", "color": "#a8482f"},
    {"name": "roof", "color": "#a8482f", "shape": "stairs"},
]
client.create_world(f"{name}-house", generator="empty", blocks=types).edit(house)

# The best site is the one whose ground varies least. Water rules a site out.
town = client.create_world(name, seed=7)
trees = [block for block in town.block_ids() if block.endswith(("leaves", "wood"))]
x0, _, z0 = np.subtract(town.info()["spawn"], REACH)
heights, tops = town.heightmap((x0, -32, z0), (x0 + 2 * REACH, 160, z0 + 2 * REACH), ignore=trees)
ground = np.where(tops == town.block_ids()["water"], np.nan, heights)
sites = sliding_window_view(ground, SITE)[::4, ::4]
best = np.unravel_index(np.nanargmin(sites.std(axis=(2, 3))), sites.shape[:2])
west, floor, north = int(x0 + 4 * best[0]), round(sites[best].mean()), int(z0 + 4 * best[1])
east, south = west + SITE[0] - 1, north + SITE[1] - 1

ops: list[voxeld.api.Op] = [
    {"op": "box", "min": (west, floor + 1, north), "max": (east, floor + 24, south), "block": "air"},
    {"op": "box", "min": (west, floor - 8, north), "max": (east, floor, south), "block": "dirt", "only": ["air"]},
    {"op": "box", "min": (west, floor, north), "max": (east, floor, south), "block": "grass"},
    {"op": "box", "min": (west, floor, north + PLOT), "max": (east, floor, south - PLOT), "block": "stone"},
]
template: voxeld.api.CopyOpSource = {"world": f"{name}-house"}
low, high = (0, 0, 0), (6, 7, 6)
for x in range(west + 2, east, PLOT):
    ops += [
        {"op": "copy", "source": template, "min": low, "max": high, "to": (x, floor, north + 2)},
        {"op": "copy", "source": template, "min": low, "max": high, "to": (x, floor, south - 8), "rotate": 180},
    ]
town.edit(ops, label="street")

path = sys.argv[1] if len(sys.argv) > 1 else "town.png"
town.picture((west - 12, floor - 5, north - 12), (east + 12, floor + 10, south + 12), width=960).save(path)
print(f"{2 * PLOTS} houses from {west},{floor},{north} in {name}; see {path}")
