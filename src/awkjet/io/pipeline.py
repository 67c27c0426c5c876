"""Doing tasks ahead of their use, in order and in bounded memory."""

from __future__ import annotations

import collections
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def in_order(
    submit: Callable[[Callable[[], T]], Any],
    tasks: Iterable[Callable[[], T]],
    ahead: int,
) -> Generator[T, None, None]:
    """Yield each task's result, while up to ``ahead`` later ones are under way."""
    pending: collections.deque[Any] = collections.deque()
    remaining, failure = iter(tasks), None
    while True:
        try:
            task = next(remaining, None)
        except ValueError as error:  # a later file must not cost the results before it
            task, failure = None, error
        if task is None:
            break
        pending.append(submit(task))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
    if failure:
        raise failure


def in_background(
    tasks: Iterable[Callable[[], T]], threads: int
) -> Generator[T, None, None]:
    pool = ThreadPoolExecutor(threads, "awkjet-reader")
    try:
        yield from in_order(pool.submit, tasks, ahead=threads)
    finally:
        pool.shutdown(cancel_futures=True)
