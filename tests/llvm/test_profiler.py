import os
import re
import subprocess

import pytest

from hotorder import api
from hotorder.llvm import tools
from hotorder.llvm.execute import Limits, execute
from hotorder.llvm.instrument import instrument
from support import ROOT, named

TICK = """
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
void tick(void) {}
"""


@pytest.mark.parametrize("level", ["O0", "O3", "O3-full"])
@pytest.mark.parametrize(("program", "args"), [("sort", "500 1"), ("life", "21 4 1")])
def test_counts_are_those_of_llvms_own_instrumentation(shop, level, program, args):
    module = shop.build((ROOT / f"config/suites/tiny/{program}.c").read_text(), level)
    ours, _ = api.profile(module, args.split())

    def llvm(line):
        return tools.run(*line.split(), cwd=shop.folder).stderr

    llvm(f"opt -passes=pgo-instr-gen,instrprof {module.name} -o counting.bc")
    llvm("clang -c counting.bc")
    llvm("clang -fprofile-generate counting.o -o counting")
    subprocess.run(["./counting", *args.split()], cwd=shop.folder, check=True)
    llvm("llvm-profdata merge default.profraw -o p.profdata")
    log = llvm(
        "opt -disable-output -passes=pgo-instr-use -pgo-test-profile-file=p.profdata "
        f"-pgo-view-raw-counts=text {module.name}"
    )
    theirs = {
        name: {block: int(n) for block, n in re.findall(r"BB: (\S+) +Index=\d+ +Count=(\d+)", text)}
        for name, text in re.findall(r"(?s)pgo-view-raw-counts: (\S+)(.*?)Number of Edges", log)
    }
    assert "main" in theirs
    for name, counts in theirs.items():
        counts.pop("FakeNode", None)
        assert named(ours[name]) == counts
        assert ours[name].is_conserved()


@pytest.mark.parametrize("leave", ["exit(0)", "_exit(0)", "longjmp(out, 1)"])
def test_leaving_from_a_callee(shop, leave):
    profiles = shop.profile(f"""{TICK} jmp_buf out;
        void step(int i) {{ if (i == 6) {leave}; }}
        void loop(void) {{ for (int i = 0; i < 100; i++) step(i); tick(); }}
        int main(void) {{ if (!setjmp(out)) loop(); }}""")
    assert profiles["loop"].blocks == [1, 7, 7, 6, 0]  # entry, test, body, increment, after
    assert profiles["loop"].edges[2, 3] == 6


def test_an_exception(shop):
    source = """void step(int i) { if (i % 3 == 0) throw i; }
        extern "C" void tick() {}
        int main() { for (int i = 0; i < 10; i++) try { step(i); } catch (int) { tick(); } }"""
    assert shop.profile(source, name="program.cpp")["tick"].blocks == [4]


def test_computed_goto(shop):
    profile = shop.profile("""int main(void) { void *to[] = {&&again, &&done}; int i = 0;
        again: i++; goto *to[i == 9]; done: return 0; }""")["main"]
    assert max(profile.blocks) == 9
    assert profile.is_conserved()


def test_threads_are_summed(shop):
    profiles = shop.profile(f"""{TICK}
        void *work(void *_) {{ for (int i = 0; i < 500000; i++) tick(); return 0; }}
        int main(void) {{ pthread_t t[4];
          for (int i = 0; i < 4; i++) pthread_create(t + i, 0, work, 0);
          for (int i = 0; i < 4; i++) pthread_join(t[i], 0); }}""")
    assert profiles["tick"].blocks == [2_000_000]


def test_short_lived_threads_share_a_slot(shop):
    profiles = shop.profile(f"""{TICK}
        void *work(void *_) {{ tick(); return 0; }}
        int main(void) {{ pthread_t t;
          for (int i = 0; i < 300; i++) pthread_create(&t, 0, work, 0), pthread_join(t, 0);
          if (system("test $(grep -c rw-s /proc/$PPID/maps) -le 3")) abort(); }}""")
    assert profiles["tick"].blocks == [300]


def test_processes_that_count_at_once(shop):
    profiles = shop.profile(f"""{TICK}
        int main(void) {{ fork(); fork(); for (int i = 0; i < 3000000; i++) tick(); }}""")
    assert profiles["tick"].blocks == [12_000_000]


def test_children_are_summed_even_if_they_outlive_the_parent(shop):
    profiles = shop.profile(f"""{TICK}
        __attribute__((constructor(101))) void early(void) {{ tick(); }}
        int main(void) {{ if (!fork()) usleep(200000); fork(); tick(); }}""")
    assert profiles["tick"].blocks == [1 + 4]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("for (;;) tick();", "timed out"),
        ("abort();", "killed: Aborted"),
        ("kill(getpid(), 9);", "killed: Killed"),
        ("usleep(50000); *(volatile char *)malloc(1 << 30) = 1;", "killed: Segmentation fault"),
        ("setrlimit(RLIMIT_AS, &(struct rlimit){1, 1}); if (fork()) wait(0);", "no room"),
    ],
)
def test_a_failed_run_is_never_read_as_zeros(shop, body, reason):
    executable = shop.folder / "a.out"
    size = instrument(shop.build(f"{TICK} int main(void) {{ {body} }}"), executable)
    with pytest.raises(api.HotorderError, match=reason):
        execute([executable], size, os.environ, Limits(seconds=1, megabytes=100))


def test_a_program_that_never_counted_is_an_error(shop):
    executable = shop.folder / "a.out"
    size = instrument(shop.build("int main(void) {}"), executable, ["-Wl,-I/no/such/loader"])
    with pytest.raises(api.HotorderError, match="did not start"):
        execute([executable], size, os.environ)


def test_a_call_counts_though_it_has_no_effect_and_its_result_is_not_used(shop):
    source = """
        volatile unsigned start = 7;
        __attribute__((noinline)) int f(unsigned n) { while (1) { if (n == 1) return 0; n /= 2; } }
        int main(void) { f(start); }"""
    assert shop.profile(source, "O1")["f"].blocks[0] == 1
