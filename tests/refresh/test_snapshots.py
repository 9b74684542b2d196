"""A snapshot stands in for a profile and its build, and tells neither text nor place."""

import json
import lzma
import shutil

import pytest

from edits import CHECK, OLD, Build, Edit, records
from hotorder import api
from hotorder.api import HotorderError
from hotorder.cli.main import main
from hotorder.formats import profdata
from hotorder.llvm import tools
from support import ROOT


@pytest.fixture(scope="module")
def edit(tmp_path_factory):
    edit = Edit(tmp_path_factory.mktemp("edit"), OLD, OLD.replace("/*LOOP*/", CHECK))
    edit.snapshot = edit.output.with_name("app.hotorder")
    api.snapshot(edit.stale, edit.old.folder, edit.snapshot)
    return edit


def test_it_gives_the_same_profile_as_the_old_tree_wherever_that_lay(edit, tmp_path):
    elsewhere = Build(tmp_path / "elsewhere", {"a.c": OLD}, ["-O2"])
    api.snapshot(elsewhere.train(), elsewhere.folder, snapshot := tmp_path / "again")
    shutil.rmtree(elsewhere.folder)
    assert snapshot.read_bytes() == edit.snapshot.read_bytes()
    assert (
        main(["refresh", str(snapshot), "--new", str(edit.new.folder), "-o", f"{tmp_path}/p"]) == 0
    )
    assert profdata.read(tmp_path / "p") == profdata.read(edit.fresh)


def test_it_holds_no_text_and_no_folder(edit):
    text = lzma.decompress(edit.snapshot.read_bytes()).decode()
    assert '"a.c;odd"' in text
    assert not [word for word in ("/", "old one", "sink", "never", "i%10") if word in text]


def test_one_of_format_version_1_opens(edit, tmp_path):
    api.refresh(ROOT / "tests/stored/snapshot-1.hotorder", None, edit.new.folder, tmp_path / "p")
    ours, theirs = records(tmp_path / "p"), records(edit.fresh)
    assert ours["work"].values[0] == theirs["work"].values[0]
    assert profdata.overlap(tmp_path / "p", edit.fresh) > 99


def test_merging_adds_up_as_llvm_profdata_does(edit, tmp_path):
    total, ours, theirs = (tmp_path / name for name in ("total", "ours", "theirs"))
    weighted = ["--weighted-input", f"3,{edit.snapshot}"]
    assert main(["merge", str(edit.snapshot), *weighted, "-o", str(total)]) == 0
    api.refresh(total, None, edit.old.folder, ours)
    tools.run(
        "llvm-profdata", "merge", edit.stale, f"--weighted-input=3,{edit.stale}", "-o", theirs
    )
    assert profdata.read(ours) == profdata.read(theirs)


def test_snapshots_of_other_sources_are_not_merged(edit, tmp_path):
    api.snapshot(edit.fresh, edit.new.folder, other := tmp_path / "other")
    with pytest.raises(HotorderError, match="'work' differs"):
        api.merge_snapshots([edit.snapshot, other], tmp_path / "total")


def test_the_hottest_lines_have_their_text_after_an_edit(edit, tmp_path, capsys):
    moved = Build(tmp_path / "moved", {"a.c": f"\n\n{OLD}"}, ["-O2"])
    (first,) = api.hot_lines(edit.snapshot, moved.folder, 1)
    assert (first.file, first.function) == ("a.c", "even")
    assert first.text.startswith("static APART void even")
    assert first.runs == sum(i % 7 + 1 for i in range(1000) if i % 10 != 3 and i % 4 != 1)
    assert main(["show", str(edit.stale), "--lines", "--build", str(edit.old.folder)]) == 0
    assert "table[i % 4 == 1](i);" in capsys.readouterr().out
    assert main(["show", str(edit.snapshot), "--function", "work"]) == 0
    assert "Function count: 1\n" in capsys.readouterr().out


def test_names_are_demangled(tmp_path, capsys):
    text = "APART void step(int i) { %s sink = i; } int main() { step(never); }"
    edit = Edit(tmp_path, {"a.cpp": text % ""}, {"a.cpp": text % CHECK})
    builds = ["--old", str(edit.old.folder), "--new", str(edit.new.folder)]
    assert main(["refresh", str(edit.stale), *builds, "-v", "-o", str(edit.output)]) == 0
    assert "step(int)" in capsys.readouterr().out
    assert main(["refresh", str(edit.stale), *builds[2:], "-o", str(edit.output)]) == 1
    assert "first 'step(int)'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[:-40], "is damaged"),
        (lambda content: lzma.compress(b"a tarball"), "is not a snapshot"),
        (
            lambda content: lzma.compress(
                json.dumps({"format": "hotorder-snapshot", "version": 2}).encode()
            ),
            "has format version 2",
        ),
    ],
)
def test_a_damaged_one_is_named(edit, tmp_path, damage, message):
    (tmp_path / "bad").write_bytes(damage(edit.snapshot.read_bytes()))
    with pytest.raises(HotorderError, match=message):
        api.refresh(tmp_path / "bad", None, edit.new.folder, tmp_path / "out")
