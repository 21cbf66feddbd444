"""Pool, where tasks are done; and the pool of this machine's cores."""

import os
import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager

from iku.runner.jobs import Crew, Job, Site, Task
from iku.runner.processes import InProcesses

AHEAD = 8
"""Tasks differ in length, and so many for each worker keep the others busy behind a slow one."""


class Pool(ABC):
    @abstractmethod
    def room(self) -> int:
        """How many tasks may be under way, or wait for an earlier one, at once."""

    @abstractmethod
    def submit(self, task: Task) -> Future: ...

    def result(self, future: Future) -> object:
        """What a finished task returned, or else its exception."""
        return future.result()


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(job: Job, workers: int) -> Iterator[Pool]:
    """One worker is the calling thread itself. More are threads, each driving a process unless the job is threaded."""
    with closing(Site()) as site:
        if workers == 1:
            yield _Caller(Crew(job, site))
        else:
            with closing(_Threads(Crew(job if job.threaded else InProcesses(job), site), workers)) as threads:
                yield threads


class _Caller(Pool):
    def __init__(self, crew: Crew) -> None:
        self._crew = crew

    def room(self) -> int:
        return 1

    def submit(self, task: Task) -> Future:
        future: Future = Future()
        future.set_result(self._crew.perform(task))
        return future


class _Threads(Pool):
    """Unlike ThreadPoolExecutor's, these threads are not waited for at exit, so Ctrl-C is prompt."""

    def __init__(self, crew: Crew, workers: int) -> None:
        self._crew, self._workers = crew, workers
        self._waiting: queue.SimpleQueue[tuple[Task, Future] | None] = queue.SimpleQueue()
        for _ in range(workers):
            threading.Thread(target=self._work, name="iku worker", daemon=True).start()

    def room(self) -> int:
        return AHEAD * self._workers

    def submit(self, task: Task) -> Future:
        future: Future = Future()
        self._waiting.put((task, future))
        return future

    def close(self) -> None:
        for _ in range(self._workers):
            self._waiting.put(None)

    def _work(self) -> None:
        for task, future in iter(self._waiting.get, None):
            try:
                future.set_result(self._crew.perform(task))
            except BaseException as error:
                future.set_exception(error)
