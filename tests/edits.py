"""Two versions of a small program, each trained, and the first one's profile refreshed."""

import json
import subprocess

from hotorder import api
from hotorder.formats import profdata
from hotorder.llvm import tools

PRELUDE = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline))
__attribute__((weak)) volatile int sink, never;
"""
OLD = """
static APART void odd(int i) { if (i % 5) puts("a"); sink = i; }
static APART void even(int i) { for (int k = i % 7; k > 0; k--) sink += k; }
void (*volatile table[])(int) = {even, odd};
char from[64], to[64];
APART void work(int n) {
  for (int i = 0; i < n; i++) {
    if (i % 10 == 3) {
      memcpy(to, from, i % 4);
    } else {
      table[i % 4 == 1](i);
    }
    /*LOOP*/
    switch (i % 16) {
      case 0: case 7: putchar('x'); break;
      case 1: printf("%d", i); break;
      default: sink = i % 3 ? i * sink : 5;
    }
  }
}
int main(void) { work(1000 + never); /*MAIN*/ }
"""
CHECK = "if (never == 7) { perror(0); return; }"


class Build:
    """Sources in a folder of their own, named by absolute paths as CMake does."""

    def __init__(self, folder, files, flags):
        folder.mkdir()
        self.folder, self.flags = folder, flags
        self.sources = [folder / name for name in files]
        for path, text in zip(self.sources, files.values(), strict=True):
            path.write_text(PRELUDE + text)
        self.compiler = "clang" if self.sources[0].suffix == ".c" else "clang++"
        entries = [
            {"directory": str(folder), "file": s, "arguments": [self.compiler, *flags, "-c", s]}
            for s in map(str, self.sources)
        ]
        (folder / "compile_commands.json").write_text(json.dumps(entries))

    def clang(self, *flags):
        return tools.run(self.compiler, *self.flags, *flags, *self.sources, cwd=self.folder)

    def train(self, *flags):
        self.clang(*(flags or ["-fprofile-generate"]), f"-Wl,-rpath,{tools.library_folder()}")
        environment = {"LLVM_PROFILE_FILE": "raw"}
        subprocess.run("./a.out", cwd=self.folder, env=environment, capture_output=True, check=True)
        tools.run("llvm-profdata", "merge", "raw", "-o", "profile", cwd=self.folder)
        return self.folder / "profile"


def records(path):
    return {key.name.rpartition(";")[2]: r for key, r in profdata.read(path).records.items()}


class Edit:
    def __init__(self, folder, old, new, flags=("-O2",), training=()):
        files = [text if isinstance(text, dict) else {"a.c": text} for text in (old, new)]
        self.old = Build(folder / "old one", files[0], flags)
        self.new = Build(folder / "new $(one)", files[1], flags)
        self.stale, self.fresh = self.old.train(*training), self.new.train(*training)
        self.output = folder / "refreshed"
        self.report = again(self, self.output)
        strict = ["-Werror", "-mllvm", "-no-pgo-warn-mismatch-comdat-weak=false"]
        self.new.clang(f"-fprofile-use={self.output}", "-c", *strict)
        self.outcomes = {name.rpartition(";")[2]: its for name, its in self.report.functions}
        self.refreshed, self.truth = records(self.output), records(self.fresh)

    @property
    def is_exact(self):
        return profdata.read(self.output) == profdata.read(self.fresh)


def again(edit, output, profile=None, old=None, new=None, **options):
    old, new = old or edit.old.folder, new or edit.new.folder
    return api.refresh(profile or edit.stale, old, new, output, method="llvm", **options)
