"""A snapshot from a profile of our own, which counts on bitcode from `hotorder build`."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hotorder.core import profile_file
from hotorder.core.cfg import File
from hotorder.core.errors import HotorderError
from hotorder.core.profile import Profiles, Scope, align, is_per_call
from hotorder.formats.profdata import Profdata
from hotorder.llvm.build import LEVELS
from hotorder.llvm.compile_commands import Command, database_in, read_commands
from hotorder.llvm.pgo import read_unit
from hotorder.llvm.read import read_module
from hotorder.llvm.views import View
from hotorder.llvm.whole_program import build_module
from hotorder.project.driver import CALLS
from hotorder.refresh.builds import Build, Compiler
from hotorder.refresh.counts import edge_record
from hotorder.refresh.magic import is_module
from hotorder.refresh.snapshot import Stage


def stage_of_module(path: Path, build: Path, compiler: Compiler, per_call: bool) -> Stage:
    """`build` is the bitcode that was profiled, or the compilation database that it came from.

    With `per_call` a prediction will do, and each function is then called equally often.
    """
    profiles = profile_file.load(path)
    if is_per_call(profiles):
        if not per_call:
            raise HotorderError(
                f"{path} is a prediction, which does not say how often functions run"
            )
        profiles = {name: replace(p.scaled(CALLS), scope=Scope.RUN) for name, p in profiles.items()}
    if is_module(build):
        module, folder = build, Path.cwd()
    else:
        module = _rebuilt(profiles, build, compiler, path)
        folder = read_commands(database_in(build))[0].folder
    graphs = read_module(module)
    profiles = align(profiles, graphs, f"{path} is not a profile of {build}")
    for file in {graphs[name].file for name, profile in profiles.items() if any(profile.blocks)}:
        _require_unedited(file, folder, build)
    plain = compiler.scratch / "module.bc"
    functions = read_unit(module, View.MODULE, Command(folder, Path("module")), plain).functions
    counted = (f for f in functions if profiles[f.name].scope is Scope.RUN)
    records = {function.key: edge_record(profiles[function.name]) for function in counted}
    return Stage(Profdata([], records), Build(View.MODULE, functions))


def _rebuilt(profiles: Profiles, build: Path, compiler: Compiler, path: Path) -> Path:
    """A profile does not name its level, so each is tried."""
    module = compiler.scratch / "rebuilt.bc"
    for level in LEVELS:
        build_module([build], level, module, [], compiler.jobs)
        with suppress(HotorderError):
            align(profiles, read_module(module), "")
            return module
    raise HotorderError(
        f"{path} is not a profile of {build} at any level; name the bitcode that was profiled"
    )


def _require_unedited(file: File, folder: Path, build: Path) -> None:
    if file.checksum:
        if not (source := folder / file.path).is_file():
            raise HotorderError(f"{build} was built from {file.path}, which is not there")
        if hashlib.md5(source.read_bytes(), usedforsecurity=False).hexdigest() != file.checksum:
            raise HotorderError(f"{file.path} was edited after {build} was built from it")
