"""A file is compiled again exactly when something that it reads has changed."""

import json

import pytest

from edits import Build
from hotorder import api
from hotorder.formats import profdata
from hotorder.llvm import tools

FILES = {
    "a.c": '#include "step.h"\nint b(int); int main(void) { for (int i = 0; i < 90; i++) STEP; }',
    "b.c": 'int b(int i) { return i % 3 ? puts("") : 0; }',
}
PLAIN, BRANCHING = "#define STEP b(i)", "#define STEP if (never) puts(0); else b(i)"


@pytest.fixture
def project(tmp_path):
    """Its compiler is a script that logs the sources that it is given."""
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()
    (tmp_path / "second/step.h").write_text(PLAIN)
    build = Build(tmp_path / "app", FILES, ["-O2", "-I../first", "-I../second"])
    log, script = tmp_path / "log", tmp_path / "clang"
    script.write_text(f'#!/bin/sh\necho "$@" >>"{log}"\nexec "{tools.locate("clang")}" "$@"')
    script.chmod(0o755)
    database = build.folder / "compile_commands.json"
    database.write_text(database.read_text().replace('"clang"', json.dumps(str(script))))
    api.snapshot(build.train(), build.folder, tmp_path / "snapshot", cache=tmp_path / "cache")

    def compiled():
        log.write_text("")
        output = tmp_path / "out"
        api.refresh(tmp_path / "snapshot", None, build.folder, output, cache=tmp_path / "cache")
        times = {name: log.read_text().count(f"/{name}") for name in FILES}
        assert profdata.read(output) == profdata.read(build.train())
        return times

    return compiled


def test_only_the_file_whose_header_changed_is_compiled_and_only_once(project, tmp_path):
    assert project() == {"a.c": 0, "b.c": 0}
    (tmp_path / "second/step.h").write_text(BRANCHING)
    assert project() == {"a.c": 1, "b.c": 0}


def test_a_new_header_that_hides_the_old_one_is_seen(project, tmp_path):
    (tmp_path / "first/step.h").write_text(BRANCHING)
    assert project()["a.c"] == 1


def test_a_damaged_entry_is_made_anew(project, tmp_path):
    first, second = sorted(tmp_path.glob("cache/*.unit"))
    first.write_bytes(first.read_bytes()[:100])
    second.with_suffix(".unit.bc").unlink()
    assert project() == {"a.c": 1, "b.c": 1}
