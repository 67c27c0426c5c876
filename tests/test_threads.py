"""Threads, forks and interrupts change nothing but the time."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import awkward as ak
import numpy as np
import pytest
from support import events

import awkjet
from awkjet import _parallel

PARTICLES = events.stored("minbias")


def jets(threads):
    return awkjet.cluster(PARTICLES, constituents=True, threads=threads)


@pytest.mark.parametrize("threads", [2, 7])
def test_any_number_of_threads(threads):
    assert ak.array_equal(jets(threads), jets(1))


def test_results_that_outgrow_their_first_chunks():
    uneven = ak.concatenate(
        [PARTICLES[:, :0], awkjet.weighted(PARTICLES, 1e-6), PARTICLES]
    )
    found = awkjet.cluster(uneven, min_pt=0.1, constituents=True, threads=2)
    expected = awkjet.cluster(PARTICLES, min_pt=0.1, constituents=True, threads=1)
    assert ak.count(found.pt) == ak.count(expected.pt)
    assert (
        found.constituent_index[-len(PARTICLES) :].tolist()
        == expected.constituent_index.tolist()
    )


def test_several_callers_at_once():
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(jets, [1, 2, 1, 2, 3, 1]))
    assert all(ak.array_equal(result, results[0]) for result in results)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
def test_after_fork():
    expected = jets(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert ak.array_equal(pool.apply_async(jets, [2]).get(120), expected)


def test_ctrl_c_abandons_the_event_under_way(monkeypatch):
    event = events.uniform(np.random.default_rng(0), 5000)  # a minute's work for brute
    awkjet.cluster(event[:2], strategy="brute")
    outcome, ended = [], threading.Event()
    run = _parallel.Scratch.run

    def interrupt_and_run(*args):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        try:
            run(*args)
        except InterruptedError:
            outcome.append("abandoned")
            raise
        finally:
            ended.set()

    monkeypatch.setattr(_parallel.Scratch, "run", interrupt_and_run)
    with pytest.raises(KeyboardInterrupt):
        awkjet.cluster(event, strategy="brute", threads=1)
    ended.wait()
    assert outcome == ["abandoned"]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, 8),
        ({"OMP_NUM_THREADS": "1"}, 1),
        ({"OMP_NUM_THREADS": "4,2", "NUMBA_NUM_THREADS": "6"}, 4),
        ({"NUMBA_NUM_THREADS": "3"}, 3),
        ({"OMP_NUM_THREADS": "64"}, 8),
        ({"OMP_NUM_THREADS": ""}, 8),
    ],
)
def test_default_number_of_threads(monkeypatch, variables, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(os, "environ", variables)
    assert _parallel.thread_count(None) == expected
