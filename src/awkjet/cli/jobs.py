"""The work on one chunk of entries, and doing it here or on dask workers."""

from __future__ import annotations

import functools
import logging
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import awkjet
from awkjet._cores import thread_count
from awkjet.cli.ntuple import Maker, Running
from awkjet.io.extras import require
from awkjet.io.failures import located
from awkjet.io.pipeline import in_background, in_order
from awkjet.io.readers.table import Columns, Loader
from awkjet.io.writers import Rows

_MOST_READERS = 8  # each holds a chunk, and more would only wait for the writer
_CONNECTION_SECONDS = 10


@dataclass(frozen=True)
class Job:
    makers: dict[str, Maker]  # by the name of their jets
    loader: Loader
    keep: list[str]
    running: Running

    def rows(self, columns: Columns) -> Rows:
        jets = {}
        for name, maker in self.makers.items():
            with located(maker.recipe.file, self.loader.entries.start):
                jets[name] = maker.jets(columns, self.running)
        return Rows(jets, {name: columns[name] for name in self.keep})


# In a stream of jobs, and of their results, None marks the end of an output.


def run_here(
    jobs: Iterable[Job | None], threads: int | None
) -> Generator[Rows | None, None, None]:
    """Other threads read ahead while this one clusters, so that Ctrl-C stops it at once."""
    readers = min(thread_count(threads), _MOST_READERS)
    tasks = (functools.partial(_load, job) for job in jobs)
    with closing(in_background(tasks, readers)) as loaded:
        for job, columns in loaded:
            yield job.rows(columns) if job else None


def _load(job: Job | None) -> tuple[Job | None, Columns]:
    return job, job.loader.load() if job else {}


def run_on_dask(
    jobs: Iterable[Job | None], workers: int | None, scheduler: str | None
) -> Generator[Rows | None, None, None]:
    """The scheduler gives the chunks of a lost worker to another."""
    distributed, dask = (
        require(name, "distributed", "--workers and --scheduler")
        for name in ("distributed", "dask")
    )
    with ExitStack() as stack:
        # Chunks of streamed formats travel with their tasks.
        quiet = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
        stack.enter_context(dask.config.set(quiet))
        try:
            # A client that meets a malformed address hangs when the process ends.
            address = (
                stack.enter_context(_cluster(distributed, workers))
                if scheduler is None
                else distributed.comm.normalize_address(scheduler)
            )
            client = stack.enter_context(
                distributed.Client(
                    address, timeout=_CONNECTION_SECONDS, set_as_default=False
                )
            )
            yield from _results(client, jobs)
        except distributed.KilledWorker as error:
            raise ValueError(
                "a chunk killed several workers, as by lack of memory"
            ) from error
        # These are not about the output, as other OSErrors are.
        except (
            CancelledError,
            OSError,
            RuntimeError,
            # dask-awkward holds distributed at a version that lacks it.
            getattr(distributed.client, "ClosedClientError", RuntimeError),
        ) as error:
            where = scheduler or "the local cluster"
            raise ValueError(f"cannot run on {where}: {error}") from error


def _cluster(distributed: Any, workers: int | None) -> Any:
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
        # Ctrl-C reaches the workers too, but it is for us to stop them.
        preload=["import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"],
    )


def _results(client: Any, jobs: Iterable[Job | None]) -> Iterator[Rows | None]:
    if not client.nthreads():
        print("Waiting for the scheduler to have a worker", flush=True)
        client.wait_for_workers(1)
    tasks = (functools.partial(_work, job, awkjet.__version__) for job in jobs)
    submit = functools.partial(client.submit, pure=False)
    return in_order(submit, tasks, ahead=4 * sum(client.nthreads().values()))


def _work(job: Job | None, version: str) -> Rows | None:
    if version != awkjet.__version__:
        raise ValueError(f"a worker has awkjet {awkjet.__version__}, not {version}")
    return job.rows(job.loader.load()) if job else None
