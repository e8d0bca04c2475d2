"""One real daemon for all the tests, and a relay in front of it that fails the way networks do."""

import atexit
import base64
import contextlib
import functools
import hmac
import itertools
import json
import os
import re
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path
from unittest import mock
from urllib.request import ProxyHandler, Request, build_opener

import voxeld

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / os.environ.get("VOXELD_BIN", "build/voxeld")
SECRET = "a secret that only these tests use"
RATE_LIMIT = 20
CLEAN_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("VOXELD_")}
numbers = itertools.count()


def token(sub="root", scope="admin", seconds=3600):
    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    parts = {"alg": "HS256", "typ": "JWT"}, {"sub": sub, "scope": scope, "exp": int(time.time() + seconds)}
    signed = b".".join(encode(json.dumps(part).encode()) for part in parts)
    return (signed + b"." + encode(hmac.digest(SECRET.encode(), signed, "sha256"))).decode()


@functools.cache
def daemon_url():
    data = tempfile.TemporaryDirectory(prefix="voxeld-test-")
    command = [BINARY, "serve", "--data", data.name, "--listen", "127.0.0.1:0", "--rate-limit", str(RATE_LIMIT)]
    daemon = subprocess.Popen(command, env=CLEAN_ENVIRONMENT | {"VOXELD_SECRET": SECRET}, stdout=subprocess.PIPE)

    @atexit.register
    def stop():
        daemon.terminate()
        daemon.communicate()
        data.cleanup()
        if daemon.returncode != 0:
            os._exit(1)

    return next(found[1].decode() for line in daemon.stdout if (found := re.search(rb"serving (http:\S+)/\s", line)))


def fetch(path):
    """Reads without the client."""
    request = Request(daemon_url() + path, headers={"Authorization": f"Bearer {token()}"})
    with build_opener(ProxyHandler({})).open(request) as reply:
        return reply.read()


class Relay:
    def __init__(self):
        self.requests = []  # each as (method, path)
        self.lose = []  # The next reply that holds the first of these is lost, with its connection.
        self.answers = []  # The next requests get these and do not reach the daemon; None lets one through.
        self.refusing = False
        self._sockets = []
        self._muted = set()
        self._server = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._server.getsockname()[1]}"
        self._threads = []
        self._start(self._accept)

    def cut(self):
        self._end(*self._sockets)

    def mute(self):
        """The connections there are carry nothing more, and tell neither side."""
        self._muted.update(self._sockets)

    def close(self):
        self._end(self._server)
        self._threads[0].join()
        self.cut()
        for thread in self._threads:
            thread.join()
        for each in self._server, *self._sockets:
            each.close()

    def _start(self, target, *args):
        self._threads.append(threading.Thread(target=target, args=args, daemon=True))
        self._threads[-1].start()

    def _end(self, *sockets):
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._server.accept()
                if self.refusing:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", int(daemon_url().rpartition(":")[2])))
                self._sockets += near, far
                for source, target in (near, far), (far, near):
                    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._start(self._carry, source, target, source is near)

    def _carry(self, source, target, is_request):
        with contextlib.suppress(OSError):
            while data := source.recv(2**20):
                if line := is_request and re.match(rb"([A-Z]+) (/[^ ?]*)\S* HTTP/1.1\r\n", data):
                    self.requests.append((line[1].decode(), line[2].decode()))
                    if self.answers and (answer := self.answers.pop(0)):
                        source.sendall(answer)
                        source.shutdown(socket.SHUT_WR)
                        while source.recv(2**20):
                            pass
                        break
                if not is_request and self.lose and self.lose[0] in data:
                    self.lose.pop(0)
                    break
                if source not in self._muted:
                    target.sendall(data)
        self._end(source, target)


def put(pos, block="stone"):
    return {"op": "set", "pos": pos, "block": block}


def fill(low, high, block="stone"):
    return {"op": "box", "min": low, "max": high, "block": block}


class DaemonTest(unittest.TestCase):
    """`world` is new and empty. `far` is the same world through `relay`."""

    def setUp(self):
        self.enterContext(mock.patch("voxeld.retry.FIRST_WAIT_SECONDS", 0.001))
        self.client = self.enterContext(voxeld.Client(daemon_url(), token()))
        self.name = f"world {next(numbers)}"
        self.world = self.client.create_world(self.name, generator="empty")
        self.relay = self.enterContext(contextlib.closing(Relay()))
        self.far_client = self.enterContext(voxeld.Client(self.relay.url, token()))
        self.far = self.far_client.world(self.name)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def world_as(self, token, **options):
        return self.enterContext(voxeld.Client(daemon_url(), token, **options)).world(self.name)

    def fetch(self, path):
        return fetch(f"/v1/worlds/{self.world.info()['id']}{path}")

    @contextlib.contextmanager
    def refused(self, code):
        with self.assertRaises(voxeld.Refused) as caught:
            yield caught
        self.assertEqual(caught.exception.code, code)
