"""From a kernel's entry to PTX, which NVIDIA's driver compiles. No CUDA toolkit is needed.

A block is one warp.
"""

from __future__ import annotations

from llvmlite import binding

from awkjet._kernels.compiler.cuda.entry import KernelEntry

WARPS_PER_MULTIPROCESSOR = 16
# All that so many warps can have. With half of it, the tiled strategy spills.
_REGISTERS = 128

_RUNTIME = """
@pool = external addrspace(3) global [0 x i8], align 16

define i64 @warp_shuffle(ptr %state, i64 %value, i64 %source) convergent {
  %from = trunc i64 %source to i32
  %halves = bitcast i64 %value to <2 x i32>
  %low = extractelement <2 x i32> %halves, i32 0
  %high = extractelement <2 x i32> %halves, i32 1
  %a = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %low, i32 %from, i32 31)
  %b = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %high, i32 %from, i32 31)
  %one = insertelement <2 x i32> poison, i32 %a, i32 0
  %both = insertelement <2 x i32> %one, i32 %b, i32 1
  %result = bitcast <2 x i32> %both to i64
  ret i64 %result
}
define i32 @warp_ballot(ptr %state, i1 %vote) convergent {
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %vote)
  ret i32 %votes
}
define void @warp_sync(ptr %state) convergent {
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  ret void
}
define void @warp_exit(ptr %state) noreturn {
  call void asm sideeffect "exit;", "~{memory}"()
  unreachable
}
define double @sqrt(double %x) {  ; a GPU has no C library
  %root = call double @llvm.sqrt.f64(double %x)
  ret double %root
}
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32)
declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32)
declare i32 @llvm.nvvm.redux.sync.min(i32, i32)
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)
declare void @llvm.nvvm.bar.warp.sync(i32)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
declare i32 @llvm.smin.i32(i32, i32)
declare double @llvm.sqrt.f64(double)
"""
# By architecture, how to get from each thread's %x32 to the least of all, %x1.
_LEAST = {
    "sm_80": "%x1 = call i32 @llvm.nvvm.redux.sync.min(i32 %x32, i32 -1)\n",
    "sm_70": "".join(
        f"%y{k} = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %x{2 * k}, i32 {k}, i32 31)\n"
        f"%x{k} = call i32 @llvm.smin.i32(i32 %x{2 * k}, i32 %y{k})\n"
        for k in (16, 8, 4, 2, 1)
    ),
}
_RUN = """
define i32 @warp_least(ptr %state, i32 %x32) convergent {{
  {least}
  ret i32 %x1
}}
declare void @entry(ptr, i64, i64, i64, ptr, i64, i64, i64, {words}) convergent
define ptx_kernel void @run(i64 %pool_size, i64 %longest, i64 %outcomes, {words})
    convergent "nvvm.maxnreg"="{registers}" {{
  %tid = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %ctaid = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %nctaid = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %thread = zext i32 %tid to i64
  %warp = zext i32 %ctaid to i64
  %n_warps = zext i32 %nctaid to i64
  %pool = addrspacecast ptr addrspace(3) @pool to ptr
  call void @entry(ptr null, i64 %thread, i64 %warp, i64 %n_warps, ptr %pool,
    i64 %pool_size, i64 %longest, i64 %outcomes, {words})
  ret void
}}
"""


def to_ptx(entry: KernelEntry, architecture: str) -> bytes:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    target = binding.Target.from_triple("nvptx64-nvidia-cuda")
    machine = target.create_target_machine(cpu=architecture, features="+ptx70", opt=3)
    run = _RUN.format(
        least=_LEAST[architecture], words=entry.words, registers=_REGISTERS
    )
    module = entry.optimised(_RUNTIME + run, machine)
    used = [f.name for f in module.functions if f.is_declaration]
    if missing := [name for name in used if not name.startswith("llvm.")]:
        msg = f"the kernel calls {', '.join(missing)}, which a GPU lacks"
        raise TypeError(msg)
    return str(machine.emit_assembly(module)).encode()
