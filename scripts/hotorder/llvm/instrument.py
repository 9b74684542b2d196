"""From a module to an executable that counts exactly."""

import math
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hotorder.core.cfg import Detail
from hotorder.llvm import capi, tools
from hotorder.llvm.capi import Handle
from hotorder.llvm.counting import RUNTIME_WORDS, WORD_BYTES, add_counters
from hotorder.llvm.layout import Layout, plain
from hotorder.llvm.read import Reader

RUNTIME = Path(__file__).with_suffix(".c")
_LARGEST_PAGE = 1 << 16


def instrument(
    path: Path, executable: Path, ldflags: Sequence[str] = (), layout: Layout | None = None
) -> int:
    """Link the module at `path` into an executable that counts. Returns its counters' size.

    Unless `layout` says more, each function has a counter for its entry and one for each edge.
    """
    with capi.parsed(path) as module, tempfile.TemporaryDirectory() as folder:
        capi.library().LLVMStripModuleDebugInfo(module)
        layout = layout or plain(Reader(module, path, Detail.NONE).functions())
        size = layout.size * WORD_BYTES
        add_counters(module, layout)
        _tell_runtime(module, slot_bytes(size))
        counting, runtime = Path(folder, "counting.bc"), Path(folder, "runtime.o")
        capi.write(module, counting)
        runtime.write_bytes(_compiled_runtime())
        own = tools.library_folder()  # in a conda environment, zlib and libstdc++ lie there
        libraries = [*ldflags, "-lm", "-pthread", f"-L{own}", "-rpath", str(own)]
        driver = "clang++" if _is_cpp(module) else "clang"
        # Even the code generator's -O1 can change what a program with undefined behaviour does.
        # Keeping values in registers changes no operation, and halves the time of a run.
        flags = ["-w", "-O0", "-mllvm", "-optimize-regalloc", "-mllvm", "-regalloc=basic"]
        tools.run(driver, *flags, counting, runtime, "-o", executable, *libraries)
    return size


def slot_bytes(size: int) -> int:
    """The distance between slots that hold `size` bytes of counters. It is whole pages."""
    return math.ceil((RUNTIME_WORDS * WORD_BYTES + size) / _LARGEST_PAGE) * _LARGEST_PAGE


@cache
def _compiled_runtime() -> bytes:
    """Compiled freestanding, so that it never calls a `memset` that the program may define."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "runtime.o")
        tools.run("clang", "-O2", "-fPIE", "-ffreestanding", "-c", RUNTIME, "-o", output)
        return output.read_bytes()


def _is_cpp(module: Handle) -> bool:
    symbols = map(capi.name_of, capi.functions(module))
    return any(symbol.startswith(("_Z", "__cxa_", "__gxx_")) for symbol in symbols)


def _tell_runtime(module: Handle, distance: int) -> None:
    c = capi.library()
    word = c.LLVMInt64TypeInContext(c.LLVMGetModuleContext(module))
    told = c.LLVMAddGlobal(module, word, b"__hotorder_slot_bytes")
    c.LLVMSetInitializer(told, c.LLVMConstInt(word, distance, False))
