"""The voxeld client. Start with `Client`; `voxeld.api` has the types of the JSON that it sends and returns."""

from . import api
from .arrays import Changes, Heightmap, Light, Voxels, from_z_up, to_z_up
from .blobs import Mesh
from .client import Client
from .errors import Error, FormatError, NoAnswer, Refused, Resync
from .live import Blocks, Diff, Event, Live, Presence
from .picture import Picture
from .world import World

__all__ = [
    "Blocks",
    "Changes",
    "Client",
    "Diff",
    "Error",
    "Event",
    "FormatError",
    "Heightmap",
    "Light",
    "Live",
    "Mesh",
    "NoAnswer",
    "Picture",
    "Presence",
    "Refused",
    "Resync",
    "Voxels",
    "World",
    "api",
    "from_z_up",
    "to_z_up",
]
