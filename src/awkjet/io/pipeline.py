"""Doing tasks ahead of their use, in order and in bounded memory."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def in_order(
    submit: Callable[[Callable[[], T]], Any],
    tasks: Iterable[Callable[[], T]],
    ahead: int,
) -> Generator[T, None, None]:
    """Yield each task's result, while up to ``ahead`` later ones are under way."""
    pending: collections.deque[Any] = collections.deque()
    # Streamed formats are read as their tasks are made, so that has a thread too.
    with ThreadPoolExecutor(1, "awkjet-stream") as stream:
        advance: Callable[[], Future[Any]] = functools.partial(
            stream.submit, next, iter(tasks), None
        )
        upcoming = advance()
        while not upcoming.exception() and (task := upcoming.result()) is not None:
            upcoming = advance()
            pending.append(submit(task))
            if len(pending) > ahead:
                yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
    upcoming.result()  # only now, so that a bad file does not cost the results before it


def in_background(
    tasks: Iterable[Callable[[], T]], threads: int
) -> Generator[T, None, None]:
    pool = ThreadPoolExecutor(threads, "awkjet-reader")
    try:
        yield from in_order(pool.submit, tasks, ahead=threads)
    finally:
        pool.shutdown(cancel_futures=True)
