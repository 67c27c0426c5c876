"""The processor that kernels are compiled for: a whole family, where there is one.

Numba compiles for the very model that it runs on, and a batch farm has many. Kernels
have a code generator of their own, so that the user's functions keep Numba's choice.
"""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from llvmlite import binding
from numba import config
from numba.core.codegen import JITCPUCodegen, get_host_cpu_features

# What each level adds to the one before, in LLVM's names.
_X86_LEVELS = {
    "x86-64-v2": "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3",
    "x86-64-v3": "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave",
    "x86-64-v4": "avx512bw avx512cd avx512dq avx512f avx512vl",
}
# Besides those: the first x86-64, and what only some versions of LLVM name.
_X86_BASE = "64bit cmov cx8 fxsr mmx sse sse2 crc32 evex512"


class Target(NamedTuple):
    runs_on: str  # the same for all processors that can share the code
    model: str
    features: str


def family_of(triple: str, features: str) -> str | None:
    """LLVM's name for the processors that can share this one's code."""
    if triple.startswith(("aarch64", "arm64")):
        return "apple-m1" if "apple" in triple else "generic"
    present = {name[1:] for name in features.split(",") if name.startswith("+")}
    family = None
    for level, needed in _X86_LEVELS.items():
        if not present.issuperset(needed.split()):
            break
        family = level
    # Between two levels, as in some virtual machines, the lower would lose the fused
    # multiply-add, which changes both the speed and the rounding.
    return None if family == "x86-64-v2" and "fma" in present else family


@functools.cache
def target() -> Target:
    """What to compile for, given the host and Numba's NUMBA_CPU_* variables."""
    name, features, host = config.CPU_NAME, config.CPU_FEATURES, get_host_cpu_features()
    model = binding.get_host_cpu_name() if name is None else name
    if features is None and name in _X86_LEVELS:
        return Target(name, name, "")
    family = family_of(binding.get_process_triple(), host)
    if features is not None or name is not None or not family:
        features = host if features is None else features
        return Target(f"{model} {features}", model, features)
    if family not in _X86_LEVELS:
        return Target(family, family, "")
    # Only the level's instructions, but ordered and unrolled to suit this model: the
    # level's own tuning is for Intel, and costs some kernels 5% on AMD.
    levels = [needed for level, needed in _X86_LEVELS.items() if level <= family]
    allowed = " ".join([_X86_BASE, *levels]).split()
    flags = (
        flag if flag[1:] in allowed else f"-{flag[1:]}" for flag in host.split(",")
    )
    return Target(family, model, ",".join(flags))


class Codegen(JITCPUCodegen):
    def _customize_tm_features(self) -> str:
        return target().features

    def _customize_tm_options(self, options: dict[str, Any]) -> None:
        super()._customize_tm_options(options)
        options["cpu"] = target().model
