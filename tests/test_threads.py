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
from support.processes import python

import awkjet
from awkjet import _cores
from awkjet._kernels.compiler import Scratch

PARTICLES = events.stored("minbias")
UNLIMITED = dict.fromkeys(
    ["MALLOC_TRIM_THRESHOLD_", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"]
)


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


FORK = """
import faulthandler, os, sys, threading, time
from llvmlite.binding import ffi
from numba.core.compiler_lock import global_compiler_lock
from awkjet._kernels.compiler import kernel

double = kernel(lambda x: 2 * x)
inside, forking = threading.Event(), threading.Event()
os.register_at_fork(before=forking.set)

def pause():
    inside.set()
    forking.wait()
    time.sleep(0.1)  # lets a fork that does not wait go ahead

def first_call():
    def on_import(event, _):
        if event == "import" and not inside.is_set():
            pause()
    sys.addaudithook(on_import)
    double(1)

def hold(lock):
    with lock:
        pause()

for work in (first_call, lambda: hold(global_compiler_lock), lambda: hold(ffi.lib._lock)):
    inside.clear(), forking.clear()
    thread = threading.Thread(target=work)
    thread.start()
    assert inside.wait(100)
    if not (child := os.fork()):
        faulthandler.dump_traceback_later(100, exit=True)
        caller = threading.Thread(target=lambda: print(double(1.5), flush=True))
        caller.start(), caller.join()
        os._exit(0)
    os.waitpid(child, 0)
    thread.join()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_while_another_thread_compiles(tmp_path):
    assert python("-c", FORK, NUMBA_CACHE_DIR=str(tmp_path)).split() == ["3.0"] * 3


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX")
def test_ctrl_c_abandons_the_event_under_way(monkeypatch):
    event = events.uniform(np.random.default_rng(0), 5000)  # a minute's work for brute
    awkjet.cluster(event[:2], strategy="brute")
    outcome, ended = [], threading.Event()
    run = Scratch.run

    def interrupt_and_run(*args):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        try:
            run(*args)
        except InterruptedError:
            outcome.append("abandoned")
            raise
        finally:
            ended.set()

    monkeypatch.setattr(Scratch, "run", interrupt_and_run)
    # A shell's background jobs start with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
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
    monkeypatch.setattr(_cores, "_usable_cores", lambda _: 8)
    monkeypatch.setattr(os, "environ", variables)
    assert _cores.thread_count(None) == expected


def test_the_quota_is_asked_for_once_for_each_affinity():
    script = """
import os, loky
from awkjet._cores import thread_count
quotas = [3, 5]
loky.cpu_count = lambda: quotas.pop(0)
for cores in (64, 64, 32):
    os.sched_getaffinity = lambda _: range(cores)
    print(thread_count(None))
"""
    assert python("-c", script, **UNLIMITED).split() == ["3", "3", "5"]


DASK = """
import os, distributed
def count():
    from awkjet import _cores  # for the first time, once the cluster runs
    _cores._usable_cores = lambda _: 8
    return _cores.thread_count(None)
{}
with distributed.LocalCluster(n_workers=1, dashboard_address=None, host="127.0.0.1") as cluster:
    with distributed.Client(cluster) as client:
        print(count(), client.submit(count).result())
print(count())
"""


@pytest.mark.parametrize(
    ("first", "variables", "expected"),
    [
        ("", {}, "8 1 8"),
        ("os.environ['OMP_NUM_THREADS'] = '1'", {}, "1 1 1"),
        ("", {"MALLOC_TRIM_THRESHOLD_": "65536", "OMP_NUM_THREADS": "1"}, "1 1 1"),
    ],
)
def test_a_dask_cluster_limits_only_its_workers(first, variables, expected):
    pytest.importorskip("distributed")
    output = python("-c", DASK.format(first), **UNLIMITED | variables)
    assert output.split() == expected.split()
