"""The script `run`, in the environment that the tests are in."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT

pytestmark = pytest.mark.skipif(
    Path(os.environ.get("HOTORDER_ENV", ROOT / ".env")).resolve() != Path(sys.prefix).resolve(),
    reason="the tests were not started by ./run",
)


def run(*command, **variables):
    """As from a user's shell, without what the `run` around the tests has set."""
    plain = {k: v for k, v in os.environ.items() if k not in ("LD_RUN_PATH", "LDFLAGS")}
    return subprocess.run(
        [ROOT / "run", *command], env=plain | variables, capture_output=True, text=True
    )


def test_the_callers_llvm_is_used_and_the_workflow_says_so(shop):
    config = shop.write("llvm-config", f"#!/bin/sh\nprintf '99.1.0\\n{sys.prefix}/bin\\n/lib\\n'")
    config.chmod(0o755)
    code = "from hotorder.experiment.settings import llvm_in_use; print(llvm_in_use())"
    path = f"{shop.folder}:{os.environ['PATH']}"
    said = run("python", "-c", code, LLVM_CONFIG="llvm-config", PATH=path).stdout
    assert said.startswith("LLVM is 99.1.0")
    assert "figures are of 18.1.8" in said


def test_a_cpp_program_runs_outside_on_the_library_that_it_was_linked_with(shop):
    source = shop.write("hello.cpp", "#include <iostream>\nint main() { std::cout << 42; }")
    assert run("clang++", source, "-o", program := shop.folder / "hello").returncode == 0
    assert subprocess.check_output([program], env={}) == b"42"
    assert f"{sys.prefix}/lib/libstdc++" in subprocess.check_output(["ldd", program], text=True)
