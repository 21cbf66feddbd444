"""The pool of a Dask cluster's workers. They share no disk with us, so the job's files travel with it."""

import contextlib
import logging
import pickle
import tempfile
import threading
import time
import uuid
import warnings
import weakref
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any, ClassVar

import distributed

import iku
from iku.errors import IkuError
from iku.runner.jobs import Crew, Job, Site, Task
from iku.runner.pools import AHEAD, Pool

CONNECT_SECONDS = 10
_CENSUS_SECONDS = 2.0
_DISMISS_SECONDS = 0.5
log = logging.getLogger(__name__)


@contextlib.contextmanager
def cluster_pool(job: Job, address: str) -> Iterator[Pool]:
    """Dask does a lost worker's tasks again elsewhere, and their seeds make that harmless."""
    shipment = _Shipment(uuid.uuid4().hex, pickle.dumps(job), {str(path): path.read_bytes() for path in job.files()})
    with _connect(address) as client:
        try:
            yield _Cluster(client, address, shipment)
        finally:
            # If this fails, each worker still closes its site when Dask drops the shipment.
            with contextlib.suppress(Exception):
                client.run(_dismiss, shipment.name, on_error="ignore", callback_timeout=_DISMISS_SECONDS)


def _connect(address: str) -> distributed.Client:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise IkuError(
            f"no Dask scheduler answers at {address!r}: start `dask scheduler`, and give the address that it prints"
        ) from error


class _Cluster(Pool):
    def __init__(self, client: distributed.Client, address: str, shipment: "_Shipment") -> None:
        self._client, self._address = client, address
        self._threads, self._next_census = -1, 0.0
        with warnings.catch_warnings():
            # Dask advises scattering large data, but scattered data dies with its worker. The scheduler keeps this.
            warnings.filterwarnings("ignore", "Sending large graph")
            self._shipment = client.submit(_Shipment, *shipment.parts, key=f"iku-job-{shipment.name}")
        self._executor = client.get_executor(pure=False)

    def room(self) -> int:
        if time.monotonic() > self._next_census:
            self._take_census()
        return AHEAD * max(self._threads, 1)

    def submit(self, task: Task) -> Future:
        # Dask would search a task that is not bytes for tasks of its own.
        return self._executor.submit(_perform, self._shipment, pickle.dumps(task), iku.__version__)

    def result(self, future: Future) -> object:
        if future.cancelled():
            raise self._lost()
        try:
            return future.result()
        except distributed.KilledWorker:
            raise IkuError("one task killed several of the cluster's workers: their logs may say why") from None

    def _take_census(self) -> None:
        if self._client.status != "running":
            raise self._lost()
        try:
            threads = sum(self._client.nthreads().values())
        except OSError as error:
            raise self._lost() from error
        if self._threads and not threads:
            log.warning("the cluster has no workers; waiting for `dask worker %s`", self._address)
        self._threads, self._next_census = threads, time.monotonic() + _CENSUS_SECONDS

    def _lost(self) -> IkuError:
        return IkuError(f"lost the Dask scheduler at {self._address}; results so far are kept")


class _Shipment:
    """A job and its files. Each worker that holds a copy unpacks it once, for its first task."""

    unpacked: ClassVar[weakref.WeakValueDictionary[str, Site]] = weakref.WeakValueDictionary()

    def __init__(self, name: str, job: bytes, files: dict[str, bytes]) -> None:
        self.name, self.parts = name, (name, job, files)
        self._crew: Crew | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shipment, self.parts

    def crew(self) -> Crew:
        with self._lock:
            self._crew = self._crew or self._unpack()
            return self._crew

    def _unpack(self) -> Crew:
        _, job, files = self.parts
        site = self.unpacked[self.name] = Site()
        weakref.finalize(self, site.close)
        folder = site.keep(tempfile.TemporaryDirectory(prefix="iku-", ignore_cleanup_errors=True))
        for index, (path, content) in enumerate(files.items()):
            copy = site.copies[Path(path)] = Path(folder, str(index) + Path(path).suffix)
            copy.write_bytes(content)
        return Crew(pickle.loads(job), site)


def _perform(shipment: _Shipment, task: bytes, version: str) -> object:
    if version != iku.__version__:
        raise IkuError(f"a worker has iku {iku.__version__}, and this is {version}: install one version everywhere")
    return shipment.crew().perform(pickle.loads(task))


def _dismiss(name: str) -> None:
    if site := _Shipment.unpacked.get(name):
        # This runs on the worker's event loop, which must not wait for engines to quit.
        threading.Thread(target=site.close).start()
