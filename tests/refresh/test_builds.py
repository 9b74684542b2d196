"""Compilation databases as build systems write them."""

import json
import shlex
import subprocess

import pytest

from edits import CHECK, OLD, Build, Edit, again, records
from hotorder import api
from hotorder.api import HotorderError, Outcome
from hotorder.formats import profdata
from hotorder.llvm import tools

MODULES = {
    "part.cppm": """export module sums:part;
    static __attribute__((noinline)) int third(int n) { /*CHECK*/ return n % 3 ? n : 0; }
    export int part(int i) { return third(i); }""",
    "sums.cpp": """export module sums;
    export import :part;
    export int sum(int n);""",
    "body.cpp": """module sums;
    int sum(int n) { int s = 0; while (n--) { /*CHECK*/ s += part(n); } return s; }""",
    "main.cpp": "import sums;\nint main(int count, char **) { return !sum(500 * count); }",
}
PROVIDED = {"part.cppm": "sums:part", "sums.cpp": "sums"}


def database(folder, commands):
    entries = [{"directory": str(folder), "file": f, "command": line} for f, line in commands]
    (folder / "compile_commands.json").write_text(json.dumps(entries))
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def build_with_modules(folder, check):
    """As CMake does it, with a `.modmap` for each file. Returns the profile of a run."""
    target = "CMakeFiles/app.dir"
    (folder / target).mkdir(parents=True)
    commands, found = [], ""
    for name, text in MODULES.items():
        (folder / name).write_text(text.replace("/*CHECK*/", check))
        pcm = f"{target}/{PROVIDED.get(name, '').replace(':', '-')}.pcm"
        own = f"-x c++-module -fmodule-output={pcm}" if name in PROVIDED else ""
        (folder / f"{name}.modmap").write_text(f"{own} {found}")
        found += f" -fmodule-file={PROVIDED[name]}={pcm}" if own else ""
        line = f"clang++ -std=c++20 -O2 @{name}.modmap -o {target}/{name}.o -c {folder / name}"
        tools.run(*line.split(), "-fprofile-generate", cwd=folder)
        commands.append((name, line))
    tools.run("clang", "-fprofile-generate", *folder.rglob("*.o"), cwd=folder)
    subprocess.run("./a.out", cwd=folder, env={"LLVM_PROFILE_FILE": "raw"}, check=True)
    return database(folder, reversed(commands)) / "raw"


def test_modules_are_refreshed_whether_built_or_not_and_no_pcm_is_written(tmp_path):
    old, new, output = (tmp_path / name for name in ("old", "new", "out"))
    stale = build_with_modules(old, "")
    fresh = build_with_modules(new, "if (n < 0) __builtin_trap();")
    for _ in ("built", "only configured"):
        before = contents(old), contents(new)
        report = api.refresh(stale, old, new, output, method="llvm")
        assert before == (contents(old), contents(new))
        assert not report.failures
        assert not report.shares.unchecked
        assert profdata.read(output) == profdata.read(fresh)
        for path in [*tmp_path.rglob("*.pcm"), *tmp_path.glob("*/*.modmap")]:
            path.unlink()


@pytest.fixture(scope="module")
def edit(tmp_path_factory):
    return Edit(tmp_path_factory.mktemp("edit"), OLD, OLD.replace("/*LOOP*/", CHECK))


def is_exact_with(edit, folder, *commands):
    """Whether the new source, compiled from `folder` by `commands`, gets its fresh profile."""
    source = str(edit.new.sources[0])
    lines = [(source, line.replace("SOURCE", shlex.quote(source))) for line in commands]
    before = contents(database(folder, lines))
    report = again(edit, edit.output, new=folder)
    assert contents(folder) == before
    return edit.is_exact and not report.failures


def test_no_flag_makes_clang_write_into_the_build(edit, tmp_path):
    (tmp_path / "flags.cfg").write_text("# a comment\n-MJ entry.json")
    (tmp_path / "entry.json").write_text("the user's")
    flags = """--config ./flags.cfg --write-dependencies -serialize-diagnostics a.dia
        -gen-cdb-fragment-path fragments -fmodules -fmodules-cache-path=cache
        -Xclang -dependency-file -Xclang a.d -Xclang -MT -Xclang a.o -Xclang -stats-file=a.stats
        -Xclang -header-include-file -Xclang headers -Xclang -diagnostic-log-file -Xclang log
        -Xclang -opt-record-file -Xclang a.yaml --output=a.o"""
    assert is_exact_with(edit, tmp_path, f"clang -O2 {flags} -c SOURCE")


@pytest.mark.parametrize(
    "commands",
    [
        ["cc -O2 -c -o a.o -- SOURCE"],
        ["cc -O2 other.c SOURCE absent.o -lm -o app"],
        ["cc -O2 --coverage -fprofile-exclude-files=tests -c SOURCE"],
        ["cc -E SOURCE", "clang -cc1 -emit-obj -x c SOURCE", "cc -O2 -c SOURCE"],
    ],
)
def test_odd_entries(edit, tmp_path, commands):
    assert is_exact_with(edit, tmp_path, *commands)


def test_an_entry_of_the_compiler_proper(edit, tmp_path):
    printed = tools.run("clang", "-###", "-O2", "-MD", "-c", "a.c", cwd=edit.new.folder).stderr
    line = printed.splitlines()[-1].replace('"c" "a.c"', "c SOURCE")
    assert is_exact_with(edit, tmp_path, line)


def test_a_precompiled_header_that_is_not_built_yet(edit, tmp_path):
    (tmp_path / "all.h").write_text("#define ONLY_HERE 1")
    (tmp_path / "b.c").write_text("int extra(void) { return ONLY_HERE; }")
    source = str(edit.new.sources[0])
    commands = [
        ("all.h", "clang -O2 -o app.p/all.h.pch -c all.h"),
        ("b.c", "clang -O2 -include-pch app.p/all.h.pch -c b.c"),
        (source, f"clang -O2 -c '{source}'"),
    ]
    report = again(edit, tmp_path / "out", new=database(tmp_path, commands))
    assert ("extra", Outcome.UNPROFILED) in report.functions


@pytest.mark.parametrize("side", ["old", "new"])
def test_a_file_that_does_not_compile_costs_only_its_own_functions(tmp_path, side):
    old = {
        "a.c": "void drive(void); APART void leaf(int i) { /*CHECK*/ if (i % 4) sink++; }"
        "int main(void) { drive(); }",
        "b.c": '#include "made.h"\n'
        "void leaf(int); void drive(void) { for (int i = 0; i < 700 + never; i++) leaf(i); }",
    }
    old["b.c"] = old["b.c"].replace('"made.h"', '"../made.h"')
    (tmp_path / "made.h").touch()
    new = {name: text.replace("/*CHECK*/", CHECK) for name, text in old.items()}
    edit = Edit(tmp_path, old, new, ["-O2", "-fdiagnostics-color=always"])
    broken = getattr(edit, side).sources[1]
    broken.write_text(broken.read_text().replace("made.h", "unmade.h"))
    report = again(edit, edit.output)
    (failure,) = report.failures
    assert failure.startswith(f"cannot compile {broken}: ")
    assert failure.endswith("fatal error: '../unmade.h' file not found")
    assert edit.is_exact
    assert not report.removed
    assert (report.shares.unchecked > 0) == (side == "new")


def test_a_build_by_a_clang_that_is_too_old_or_absent_is_refused(edit, tmp_path):
    (tmp_path / "clang").write_text("#!/bin/sh\necho Debian clang version 14.0.6")
    (tmp_path / "clang").chmod(0o755)
    for compiler in ("./clang", "/not/installed/clang-14"):
        with pytest.raises(HotorderError, match="clang 14, but hotorder needs clang 18"):
            is_exact_with(edit, tmp_path, f"{compiler} -O2 -c SOURCE")
    with pytest.raises(HotorderError, match="clang 37 and is not installed"):
        is_exact_with(edit, tmp_path, "clang-37 -O2 -c SOURCE")


def test_static_functions_in_a_generated_source_need_the_final_build_folder(tmp_path):
    old, new = (Build(tmp_path / name, {"unity.c": OLD}, ["-O2"]) for name in ("old", "new"))
    stale, output = old.train(), tmp_path / "out"
    (new.folder / "CMakeCache.txt").touch()
    with pytest.raises(HotorderError, match="give --new the folder that you compile in"):
        api.refresh(stale, old.folder, new.folder, output)
    database(new.folder, [("unity.c", f"clang -O2 -fprofile-use={output} -c {new.sources[0]}")])
    api.refresh(stale, old.folder, new.folder, output)
    assert records(output).keys() == records(stale).keys()
