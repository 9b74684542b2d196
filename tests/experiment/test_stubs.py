"""The builds of single passes, in which what never ran is a stub."""

from hotorder import api
from hotorder.experiment.artifacts import Builds, Counts
from hotorder.experiment.stages.build import UNOPTIMIZED, build_levels, build_passes
from hotorder.experiment.stages.profile import profile_levels
from hotorder.experiment.stages.profile_training import profile_training
from hotorder.llvm import build
from hotorder.llvm.read import read_module

SOURCE = """
volatile int n = 9, sink;
char buffer[999];
void *memset(void *to, int byte, unsigned long size) {
  for (volatile char *at = to; size--;) *at++ = byte;
  return to;
}
static int a_twin(int x) { return x > 3 ? x * 7 : sink; }
static int b_twin(int x) { return x > 3 ? x * 7 : sink; }
int cold(int x) { return x ? a_twin(x) : 0; }
int colder(int x) { return x ? sink : 2; }
int jumps(int x) { static void *to[] = {&&a, &&b}; goto *to[x]; a: return 1; b: return 2; }
int (*volatile table[])(int) = {cold, colder, jumps};
int main(void) {
  for (int i = 0, end = n; i < end; i++) buffer[i] = 0;
  for (int i = 0; i < n; i++) sink = b_twin(i);
  return table[0] == table[1];
}"""
PASSES = {
    "simplifycfg": ["simplifycfg"],
    "mergefunc": ["mergefunc"],
    "loop-idiom": ["simplifycfg", "lcssa", "loop-rotate", "loop-idiom"],
}


def test_what_runs_is_counted_as_in_the_whole_build(shop):
    shop.write("p.c", SOURCE)
    suite = str(shop.write("mine.yaml", "programs: {p: {sources: [p.c], runs: [{}]}}"))
    levels, counts, builds, more = (shop.folder / name for name in "abcd")
    limits = {"seconds": 60, "megabytes": 500}
    build_levels(suite, "p", str(shop.folder / "listing.json"), "", levels)
    profile_levels(suite, "p", levels, limits, counts)
    build_passes(levels, counts, PASSES, builds, jobs=2)
    profile_training(suite, "p", builds, counts, limits, more)

    def ran(profiles):
        return {name: p.blocks for name, p in profiles.items() if any(p.blocks)}

    newly = set()
    for name, steps in PASSES.items():
        module = read_module(Builds.load(builds).bitcode(name))
        assert module["cold"].blocks == module["colder"].blocks == ("stub",)
        build.optimize(levels / UNOPTIMIZED, [*steps, *build.CANONICAL], shop.folder / "whole.bc")
        whole = ran(api.profile(shop.folder / "whole.bc")[0])
        assert ran(Counts.load(more).training(name, module)) == whole
        newly |= whole.keys()
    assert {"a_twin", "memset"} <= newly
