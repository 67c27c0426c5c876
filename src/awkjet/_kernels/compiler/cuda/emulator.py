"""A stand-in for a GPU, to test with: each warp is a thread of the host, and NumPy is CuPy.

A warp's 32 threads are coroutines. Each runs on until it has to meet the others, which is as
far apart as they can ever be, so that a missing sync shows every time.
"""

from __future__ import annotations

import contextlib
import ctypes
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from llvmlite import binding

from awkjet._kernels.compiler.cuda.entry import KernelEntry
from awkjet._kernels.compiler.processor import target
from awkjet._kernels.compiler.warp import WARP_SIZE
from awkjet.errors import DeviceError

ARCHITECTURE = "emulated"

# The first words of a warp's state count the threads that have finished and started, and say
# whose turn it is. Then come a word from each thread, and where each, and the caller, waits.
_STATE_SIZE = 3 + WARP_SIZE + 64 * (WARP_SIZE + 1)
_RUNTIME = """
%State = type { i64, i64, i64, [32 x i64], [33 x [64 x i64]] }
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare i32 @llvm.vector.reduce.smin.v32i32(<32 x i32>)

define ptr @turn(ptr %state) {
  %at = getelementptr %State, ptr %state, i32 0, i32 2
  ret ptr %at
}
define ptr @place(ptr %state, i64 %thread) {
  %at = getelementptr %State, ptr %state, i32 0, i32 4, i64 %thread
  ret ptr %at
}
define i64 @increment(ptr %at) {
  %old = load i64, ptr %at
  %new = add i64 %old, 1
  store i64 %new, ptr %at
  ret i64 %new
}
define void @resume(ptr %state, i64 %thread) {
  %place = call ptr @place(ptr %state, i64 %thread)
  call void @_longjmp(ptr %place, i32 1)
  unreachable
}
define void @run(ptr %state) {
  %place = call ptr @place(ptr %state, i64 32)
  %jumped = call i32 @_setjmp(ptr %place)
  switch i32 %jumped, label %done [i32 0, label %begin]
begin:
  call void @start_thread(ptr %state)
  unreachable
done:
  ret void
}
; A thread's stack is that of the one before, beyond a gap for what that one may yet call.
define void @start_thread(ptr %state) noinline {
  %gap = alloca [32768 x i8]
  call void asm sideeffect "", "r"(ptr %gap)
  %n_started = getelementptr %State, ptr %state, i32 0, i32 1
  call i64 @increment(ptr %n_started)
  %turn = call ptr @turn(ptr %state)
  %me = load i64, ptr %turn
  call void @call_entry(ptr %state, i64 %me)
  unreachable
}
define void @warp_exit(ptr %state) noinline noreturn {
  %turn = call ptr @turn(ptr %state)
  %me = load i64, ptr %turn
  %n_finished = call i64 @increment(ptr %state)
  %skipped = icmp ule i64 %n_finished, %me
  %is_last = icmp eq i64 %me, 31
  %ends = or i1 %skipped, %is_last
  call void @hand_over(ptr %state, i1 %ends)
  unreachable
}
define void @hand_over(ptr %state, i1 %to_caller) {
  br i1 %to_caller, label %end, label %go_on
end:
  call void @resume(ptr %state, i64 32)
  unreachable
go_on:
  %turn = call ptr @turn(ptr %state)
  %after = call i64 @increment(ptr %turn)
  %next = and i64 %after, 31
  store i64 %next, ptr %turn
  %count = getelementptr %State, ptr %state, i32 0, i32 1
  %n_started = load i64, ptr %count
  %waits = icmp ult i64 %next, %n_started
  br i1 %waits, label %old, label %new
old:
  call void @resume(ptr %state, i64 %next)
  unreachable
new:
  call void @start_thread(ptr %state)
  unreachable
}
define void @warp_sync(ptr %state) noinline convergent {
  %turn = call ptr @turn(ptr %state)
  %me = load i64, ptr %turn
  %place = call ptr @place(ptr %state, i64 %me)
  %jumped = call i32 @_setjmp(ptr %place)
  switch i32 %jumped, label %done [i32 0, label %wait]
wait:
  %n_finished = load i64, ptr %state
  %in_vain = icmp ne i64 %n_finished, 0
  call void @hand_over(ptr %state, i1 %in_vain)
  unreachable
done:
  ; No optimiser may think that memory is as this thread left it.
  call void asm sideeffect "", "~{memory}"()
  ret void
}
define ptr @post(ptr %state, i64 %value) convergent {
  call void @warp_sync(ptr %state)
  %turn = call ptr @turn(ptr %state)
  %me = load i64, ptr %turn
  %board = getelementptr %State, ptr %state, i32 0, i32 3
  %mine = getelementptr i64, ptr %board, i64 %me
  store i64 %value, ptr %mine
  call void @warp_sync(ptr %state)
  ret ptr %board
}
define i64 @warp_shuffle(ptr %state, i64 %value, i64 %source) noinline convergent {
  %board = call ptr @post(ptr %state, i64 %value)
  %theirs = getelementptr i64, ptr %board, i64 %source
  %result = load i64, ptr %theirs
  ret i64 %result
}
define i32 @warp_ballot(ptr %state, i1 %vote) noinline convergent {
  %value = zext i1 %vote to i64
  %board = call ptr @post(ptr %state, i64 %value)
  %all = load <32 x i64>, ptr %board, align 8
  %bits = trunc <32 x i64> %all to <32 x i1>
  %votes = bitcast <32 x i1> %bits to i32
  ret i32 %votes
}
define i32 @warp_least(ptr %state, i32 %own) noinline convergent {
  %value = zext i32 %own to i64
  %board = call ptr @post(ptr %state, i64 %value)
  %all = load <32 x i64>, ptr %board, align 8
  %narrow = trunc <32 x i64> %all to <32 x i32>
  %least = call i32 @llvm.vector.reduce.smin.v32i32(<32 x i32> %narrow)
  ret i32 %least
}
"""
# The rest of the entry's parameters follow the state.
_CALL_ENTRY = """
declare void @entry(ptr, i64, i64, i64, ptr, i64, i64, i64, {words}) convergent
define void @call_entry(ptr %state, i64 %thread) noinline convergent {{
  {loads}
  %pool = inttoptr i64 %pool_address to ptr
  call void @entry(ptr %state, i64 %thread, i64 %warp, i64 %n_warps, ptr %pool,
    i64 %pool_size, i64 %longest, i64 %outcomes, {words})
  ret void
}}
"""
_LEFTOVERS = 0xA5  # in shared memory, which a kernel must not take for zeros


def _machine() -> Any:
    """The host kernels' own, since a fused multiply-add changes the rounding."""
    return binding.Target.from_default_triple().create_target_machine(
        cpu=target().model, features=target().features, opt=1, jit=True
    )


def to_object_file(entry: KernelEntry) -> bytes:
    names = ["warp", "n_warps", "pool_address", "pool_size", "longest", "outcomes"]
    names += [f"word{k}" for k in range(entry.n_words)]
    loads = "".join(
        f"%at{k} = getelementptr i64, ptr %state, i64 {k}\n%{name} = load i64, ptr %at{k}\n"
        for k, name in enumerate(names, _STATE_SIZE)
    )
    runtime = _RUNTIME + _CALL_ENTRY.format(loads=loads, words=entry.words)
    machine = _machine()
    return bytes(machine.emit_object(entry.optimised(runtime, machine)))


class Emulator:
    """As `Gpu`."""

    arrays: Any = np
    architecture = ARCHITECTURE
    n_warps = 3
    selected = contextlib.nullcontext

    def __init__(self) -> None:
        if sys.platform == "win32":
            msg = "AWKJET_EMULATE_CUDA does not work on Windows"
            raise DeviceError(msg)

    def free_bytes(self) -> int:
        return 1 << 30

    def address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def load(self, code: bytes) -> Callable[..., None]:
        engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
        engine.add_object_file(binding.ObjectFileRef.from_data(code))
        engine.finalize_object()

        def run_warp(warp: int, n_warps: int, words: Any, pool_size: int) -> None:
            pool = np.full(pool_size, _LEFTOVERS, np.uint8)
            given = [warp, n_warps, pool.ctypes.data, *words]
            state = np.array([0] * _STATE_SIZE + given, np.int64)
            run = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
            run(engine.get_function_address("run"))(state.ctypes.data)
            if state[0] != WARP_SIZE:
                msg = "the threads of a warp took different paths"
                raise RuntimeError(msg)

        def launch(grid: Any, block: Any, words: Any, shared_mem: int) -> None:
            # The last starts first, so that a write beyond a list's room is not put right.
            with ThreadPoolExecutor(grid[0], "awkjet-warp") as threads:
                warps = [
                    threads.submit(run_warp, warp, grid[0], words, shared_mem)
                    for warp in reversed(range(grid[0]))
                ]
            for warp in warps:
                warp.result()

        return launch
