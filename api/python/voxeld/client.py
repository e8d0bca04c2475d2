"""The routes that are about a daemon as a whole."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from . import api
from .arrays import is_masked
from .errors import Refused
from .picture import File, FilePath, encode_png, read_file
from .transport import Token, Transport
from .wire import segment
from .world import World

WHITE = 65535


class Client:
    """A daemon. Threads may share a client and its worlds; each process needs its own."""

    def __init__(
        self,
        url: str | None = None,
        token: Token = None,
        *,
        retries: int = 5,
        timeout: float = 300,
        ca_file: FilePath | None = None,
    ) -> None:
        """Without a `url`, it goes by VOXELD_URL and VOXELD_TOKEN, as the commands do.

        `token` may be a function, which is asked before each try. `retries` counts the further tries where those are
        safe, and `timeout` the seconds that the daemon may stay silent in one.
        """
        if url is None:
            url = os.environ.get("VOXELD_URL") or "http://127.0.0.1:8080"
            token = token or os.environ.get("VOXELD_TOKEN")
        self._transport = Transport(url, token, retries, timeout, os.fspath(ca_file) if ca_file else None)

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def url(self) -> str:
        return self._transport.url

    def close(self) -> None:
        """Drops the connections that are kept for later requests."""
        self._transport.close()

    # Worlds

    def world(self, name_or_id: str) -> World:
        """Sends nothing. A handle by name follows the name, and a handle by id stays with one world."""
        return World(self._transport, name_or_id)

    def create_world(self, name: str, **options: Unpack[api.CreateWorldOptions]) -> World:
        return self.world(self._transport.json("POST", "/v1/worlds", fields={"name": name, **options})["name"])

    def worlds(self) -> Iterator[api.World]:
        for page in self._transport.pages("/v1/worlds", {"limit": 1000}):
            yield from page["worlds"]

    def library(self) -> list[api.LibraryType]:
        return list(self._transport.json("GET", "/v1/library")["blocks"])

    def add_heightmap(self, png: File) -> api.HeightmapReceipt:
        reply = self._transport.json("POST", "/v1/heightmaps", body=read_file(png), repeatable=True)
        return cast(api.HeightmapReceipt, reply)

    def add_elevation(self, heights: ArrayLike) -> api.GeneratorParams:
        """Uploads the y of each column's top voxel, indexed [x, z], and gives `params` for a `heightmap` world."""
        grid = np.asarray(heights, np.float64)
        if grid.ndim != 2 or grid.size == 0:
            raise ValueError(
                f"Heights have two dimensions and at least one value, but these have the shape {grid.shape}."
            )
        if not np.isfinite(grid).all() or is_masked(heights):
            raise ValueError("Some heights are masked, NaN or infinite. Give every column a height.")
        low = float(grid.min())
        high = max(float(grid.max()), low + 1)
        greys = np.rint((grid.T - low) * (WHITE / (high - low))).astype(np.uint16)
        return {"heightmap": self.add_heightmap(encode_png(greys))["id"], "low": low, "high": high}

    # Jobs

    def pregenerate(self, world: str, min: api.Position, max: api.Position) -> api.Job:
        job = {"type": "pregenerate", "world": world, "min": min, "max": max}
        return cast(api.Job, self._transport.json("POST", "/v1/jobs", fields=job))

    def job(self, id: str) -> api.Job:
        return cast(api.Job, self._transport.json("GET", f"/v1/jobs/{segment(id)}"))

    def cancel_job(self, id: str) -> api.Job:
        return cast(api.Job, self._transport.json("DELETE", f"/v1/jobs/{segment(id)}", repeatable=True))

    def wait_for_job(self, id: str, *, poll_seconds: float = 0.2) -> api.Job:
        """Returns once it is done, cancelled or failed."""
        while (job := self.job(id))["state"] == "running":
            time.sleep(poll_seconds)
        return job

    # Operating

    def health(self) -> api.Health:
        return cast(api.Health, self._transport.json("GET", "/healthz"))

    def ready(self) -> bool:
        """Asks once. A daemon that is out of reach raises NoAnswer."""
        try:
            self._transport.send("GET", "/readyz", retries=0)
        except Refused as error:
            if error.status == 503:
                return False
            raise
        return True

    def metrics(self) -> str:
        return self._transport.send("GET", "/metrics").body.decode()

    def backup(self, path: FilePath) -> None:
        """A file that is at `path` stays until the new one is whole and on disk."""
        with tempfile.TemporaryDirectory(dir=Path(path).parent, prefix=".voxeld-") as folder:
            partial = Path(folder, "backup")
            with partial.open("wb") as file:
                self._transport.send("GET", "/v1/backup", into=file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(partial, path)

    def replication(self) -> api.Replication:
        return cast(api.Replication, self._transport.json("GET", "/v1/replication"))

    def promote(self, *, force: bool = False) -> api.Replication:
        return cast(api.Replication, self._transport.json("POST", "/v1/promotion", fields={"force": force}))

    def page(self, name: str = "") -> bytes:
        """The viewer's page; or by name `docs`, `openapi.yaml` or one of the viewer's files."""
        return self._transport.send("GET", f"/{name and segment(name)}").body
