"""Where jobs run: in this process, on this machine's cores, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from foveate.config.errors import FoveateError, UsageError
from foveate.realtime.batch.job import Job, Report, run_job
from foveate.realtime.batch.record import Outcome
from foveate.realtime.outputs.summary import Summary
from foveate.realtime.sources.address import public

Workers = Callable[[], AbstractContextManager[Executor]]
"""Starts an executor, and on leaving stops whatever still runs on it."""

CONNECT_SECONDS = 10
STRAGGLER = 600.0  # Seconds for which a cluster may still be at a job that is handed out again.
_POLL = 0.1  # Windows delivers Ctrl-C only between waits.
_reports: Any = None
"""In a worker of the pool, the queue that takes its progress."""


def spread(jobs: Sequence[Job], workers: Workers) -> Generator[Outcome, None, None]:
    """Each job's outcome, in the jobs' order.

    When a worker's death breaks the executor, the first job left is tried alone, which tells
    whether it is to blame, and the others are handed out again.
    """
    left = deque(jobs)
    ready: dict[int, Outcome] = {}
    alone, patience = False, 0.0
    while left:
        batch = [left[0]] if alone else [job for job in left if job.number not in ready]
        futures: dict[int, Future[Outcome]] = {}
        try:
            with workers() as executor:
                for job in batch:
                    futures[job.number] = executor.submit(_work, job._replace(patience=patience))
                while left and (left[0].number in futures or left[0].number in ready):
                    number = left[0].number
                    outcome = ready.pop(number, None) or _result(futures[number])
                    futures.pop(number, None)
                    left.popleft()
                    yield outcome
            alone = False
        except BrokenExecutor:
            for number, future in futures.items():
                if future.done() and not future.cancelled() and not future.exception():
                    ready[number] = future.result()
            if alone:
                yield Outcome(Summary(left.popleft().input.name, failure="its worker died"))
            alone, patience = not alone, STRAGGLER


def _result(future: Future[Outcome]) -> Outcome:
    while not wait([future], _POLL).done and not future.cancelled():
        pass
    if future.cancelled():
        raise FoveateError("the connection to the cluster was lost")
    if type(future.exception()).__name__ == "KilledWorker":
        raise BrokenExecutor
    return future.result()


def _work(job: Job) -> Outcome:
    if _reports is None:
        return run_job(job)
    outcome = run_job(job, lambda *progress: _reports.put(progress))
    _reports.put((job.number, outcome.summary.frames, 1.0))
    return outcome


@contextmanager
def local_pool(size: int, report: Report | None) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    reports = context.Queue() if report else None
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(size, context, _start_worker, (reports,))
    if report:
        threading.Thread(target=_relay, args=(reports, report), daemon=True).start()
    try:
        yield pool
    except BaseException:
        # What a worker has written stays readable under its partial name.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _relay(reports: Any, report: Report) -> None:
    while True:
        report(*reports.get())


def _start_worker(reports: Any) -> None:
    global _reports
    _reports = reports
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--cluster needs Dask: install foveate[cluster]") from None
    # What goes wrong is said in one line here, not in Dask's tracebacks.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise FoveateError(f"no Dask scheduler answers at {public(address)}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except TimeoutError:
            raise FoveateError("the cluster has no workers") from None
        yield client.get_executor(pure=False)
