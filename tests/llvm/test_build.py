"""Building one module from a compilation database."""

import json
import subprocess

import pytest

from hotorder import api
from hotorder.core.cfg import Detail
from hotorder.llvm import tools
from hotorder.llvm.read import read_module


def database(shop, files, *commands):
    """Each command is a folder and a command line that ends in its source."""
    for file in files.items():
        shop.write(*file)
    entries = [
        {"directory": str(shop.folder / folder), "command": line, "file": line.split()[-1]}
        for folder, line in commands
    ]
    return shop.write("compile_commands.json", json.dumps(entries))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("level", ["O0", "O3-full"])
def test_a_cmake_build_that_is_only_configured(shop, level):
    files = {
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
            project(app C CXX)
            add_library(still STATIC lib/sum.c)
            add_library(shared SHARED lib/sum.c)
            add_executable(app main.cpp)
            target_include_directories(app PRIVATE lib)
            target_compile_definitions(app PRIVATE TRIPS=13)
            target_link_libraries(app still)""",
        "lib/sum.h": 'extern "C" int add(int, int);',
        "lib/sum.c": "int add(int a, int b) { return a + b; }",
        "main.cpp": """#include "sum.h"
            int main() { int s = 0; for (int i = 0; i < TRIPS; i++) s = add(s, i); return s; }""",
    }
    for file in files.items():
        shop.write(*file)
    options = [f"-DCMAKE_C_COMPILER={tools.locate('clang')}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    options += [f"-DCMAKE_CXX_COMPILER={tools.locate('clang++')}", "-DCMAKE_BUILD_TYPE=Release"]
    subprocess.run(["cmake", "-B", "build", *options], cwd=shop.folder, check=True)
    before = contents(shop.folder)

    api.build(shop.folder / "build", level, module := shop.folder / "app.bc")
    assert contents(shop.folder) == before | {module: module.read_bytes()}
    profiles, status = api.profile(module)
    assert (profiles["add"].blocks, status) == ([13], sum(range(13)))


def test_the_level_replaces_that_of_the_build(shop):
    source = "int f(int *p, int n) { int s = 0; while (n--) s += p[n]; return s; }"
    path = database(shop, {"f.c": source}, (".", "gcc -Os -flto -Xclang -O1 -g -c f.c"))
    api.build([path], "O3-full", module := shop.folder / "f.bc")
    assert "@llvm.vector.reduce.add" in read_module(module, Detail.TEXT)["f"].text


def test_files_of_one_name_in_two_folders_are_told_apart(shop):
    source = "static int own(void) { return 1; } int NAME(void) { return own(); }"
    commands = [(name, f"cc -DNAME={name} -c util.c") for name in "ab"]
    path = database(shop, {"a/util.c": source, "b/util.c": source}, *commands)
    api.build([path], "O0", module := shop.folder / "m.bc")
    functions = read_module(module, Detail.ORIGINS).values()
    assert len({function.source for function in functions}) == len(functions) == 4


def test_cpp_modules(shop):
    files = {
        "main.cpp": "import maths;\nint main() { return twice(21); }",
        "maths.cppm": "export module maths;\nexport int twice(int x) { return 2 * x; }",
    }
    path = database(shop, files, *((".", f"c++ -std=c++20 -c {name}") for name in files))
    api.build([path], "O0", module := shop.folder / "m.bc")
    assert api.profile(module)[1] == 42


@pytest.mark.parametrize(
    ("second", "output", "cause"),
    [
        ("int a; int main(void) {}", "m.bc", r"app\.c and \S*test\.c both define main"),
        ("int f(void) { return missing; }", "m.bc", r"cannot compile \S*test\.c.*missing"),
        ("int f(void) {}", "test.c", r"overwrite the input \S*test\.c"),
        ("int f(void) {}", "compile_commands.json", "overwrite the input"),
    ],
)
def test_a_database_that_is_refused_loses_nothing(shop, second, output, cause):
    files = {"app.c": "int a; int main(void) {}", "test.c": second}
    database(shop, files, *((".", f"cc -c {name}") for name in files))
    before = contents(shop.folder)
    with pytest.raises(api.HotorderError, match=cause):
        api.build([shop.folder], "O0", shop.folder / output)
    assert contents(shop.folder) == before


@pytest.mark.parametrize("name", ["notes.txt", "api.h", "start.s", "run.profdata"])
def test_a_file_that_is_no_source_is_refused_by_name(shop, name):
    with pytest.raises(api.HotorderError, match=f"{name} is neither a C or C\\+\\+ source"):
        shop.build("", name=name)


def test_a_language_flag_makes_any_file_a_source(shop):
    module = shop.build("int main(void) { return 3; }", name="main.inc", cflags=["-x", "c"])
    assert api.profile(module)[1] == 3
