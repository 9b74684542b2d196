import re

import pytest

from hotorder import api
from hotorder.core.cfg import Detail, Instruction, Source
from hotorder.llvm import capi, read, tools
from hotorder.llvm.read import read_module
from hotorder.match.functions import counterparts
from hotorder.predict import PREDICTORS
from hotorder.project import PROJECTORS

SWITCH = """
define i32 @"odd name"(i32 %x) !prof !0 {
  %1 = icmp slt i32 %x, -4
  switch i32 %x, label %"a b"
    [ i32 1, label %twice  i32 2, label %twice  i32 3, label %twice ], !prof !1
"a b":
  ret i32 0
twice:
  ret i32 %x
}
!0 = !{!"function_entry_count", i64 10}
!1 = !{!"branch_weights", i32 1, i32 2, i32 3, i32 4}
"""


def test_every_detail_of_a_switch_with_repeated_targets(shop):
    function = read_module(shop.write("m.ll", SWITCH), ~Detail.NONE)["odd name"]
    assert function.blocks == ("%0", "a b", "twice")
    assert function.successors == ((1, 2), (), ())
    assert function.opcodes == [["icmp", "switch"], ["ret"], ["ret"]]
    assert function.instructions[0][0][2:] == Instruction("", "", "i1", "slt", ("%x", "-4"))[2:]
    assert function.instructions[0][1].operands == ("%x", "1", "2", "3")
    assert function.probabilities[0] == pytest.approx([0.1, 0.9])
    assert function.weights[0] == pytest.approx([0.1, 0.9])
    assert "switch i32 %x" in function.text
    assert "!prof" not in function.text


def test_an_inlined_instruction_knows_its_call(shop):
    source = """int g(int);
static int inner(int x) {
  return g(x);
}
int f(int x) { return inner(x); }"""
    ((operation, origin), *_) = read_module(shop.build(source, "O2"), Detail.ORIGINS)["f"].origins[
        0
    ]
    assert (operation, origin.function.name, origin.line, origin.column) == ("@g", "inner", 3, 10)
    assert (origin.call.function, origin.call.line) == (Source("f"), 5)


def test_static_namesakes_pair_with_their_own_counterparts(shop):
    files = {
        "a/util.c": "static int same(int x) { return x; } int a(int x) { return same(x); }",
        "b/util.c": "__attribute__((noinline)) static int same(int x)"
        "{ while (x % 7) x--; return x; } int b(int x) { return same(x); }",
    }
    reference, target = (read_module(shop.build(files, level)) for level in ("O0", "O2"))
    assert len(reference["same"]) == 1
    assert len(counterparts(reference, target)["same"]) > 1


def test_old_c_builds(shop):
    source = "twice(x) { return 2 * x; }\nmain() { char *p = 1; exit(twice(21)); }"
    assert api.profile(shop.build(source))[1] == 42


def test_a_function_past_the_limit_is_refused(shop, monkeypatch):
    monkeypatch.setattr(read, "MOST_BLOCKS", 2)
    with pytest.raises(api.HotorderError, match="'odd name' has 3 blocks; the limit is 2"):
        read_module(shop.write("m.ll", SWITCH))


@pytest.mark.parametrize("level", ["-O0", "-O2"])  # at -O0 each function has `optnone`
def test_llvm_is_never_asked_to_print_an_unnamed_block(shop, monkeypatch, level):
    """For each one it would number the whole function anew."""
    tests = "".join(f"if (p[{i}] == 0) g({i});" for i in range(30))
    shop.write("f.c", f"void g(int); void f(int *p) {{ {tests} }}")
    tools.run("clang", level, "-fdiscard-value-names", "-c", "-emit-llvm", "f.c", cwd=shop.folder)
    module = shop.folder / "f.bc"
    plain = tools.run("opt", "-disable-output", "-passes=print<branch-prob>", module).stderr
    run, results = tools.run, []
    monkeypatch.setattr(tools, "run", lambda *words: results.append(run(*words)) or results[-1])

    function = read_module(module, Detail.PROBABILITIES)["f"]
    assert re.search(r"%\d", plain) and not re.search(r"%\d", results[0].stderr)
    assert [100 * share for shares in function.probabilities for share in shares] == pytest.approx(
        list(map(float, re.findall(r"= ([\d.]+)%", plain))), abs=0.01
    )


def renumber(monkeypatch, opcode):
    """Make libLLVM report `opcode(library, instruction)`, where that gives one."""
    c = capi.library()

    class Later:
        def __getattr__(self, name):
            return getattr(c, name)

        def LLVMGetInstructionOpcode(self, value):
            return opcode(c, value) or c.LLVMGetInstructionOpcode(value)

    monkeypatch.setattr(capi, "library", Later)


LOOP = "int main(void) { int s = 0; for (int i = 0; i < 9; i++) s ^= i * i; return s; }"


def test_the_two_opcodes_that_llvm_23_has_for_br(shop, monkeypatch):
    module = shop.build(LOOP)

    def results():
        profiles, _ = api.profile(module)
        estimates = [api.predict(module, method) for method in ("llvm", "wu-larus", "learned")]
        blocks = [each["main"].blocks for each in (profiles, *estimates)]
        return blocks, read_module(module, Detail.OPCODES)["main"].opcodes

    before = results()
    renumber(
        monkeypatch,
        lambda c, v: c.LLVMGetInstructionOpcode(v) == 2 and 69 + c.LLVMGetNumSuccessors(v),
    )
    assert results() == before


def test_an_opcode_of_a_later_llvm_is_an_ordinary_instruction(shop, monkeypatch):
    module = shop.build(LOOP)
    xor = 25
    renumber(monkeypatch, lambda c, value: c.LLVMGetInstructionOpcode(value) == xor and 200)
    profiles, _ = api.profile(module)
    assert max(profiles["main"].blocks) == 10
    for method in PREDICTORS:
        assert api.predict(module, method)["main"].blocks
    for method in PROJECTORS:
        assert api.project(module, profiles, module, method)["main"].blocks == pytest.approx(
            profiles["main"].blocks
        )


def test_scalar_evolution_counts_each_exit_as_a_run_does(shop):
    path = shop.build(
        """volatile int sink;
        int main(void) {
          for (int i = 1; i < 4096; i *= 2) sink = i;
          for (int i = 0; i < 100; i++) if (sink == 3) break;
          for (int i = 0; i < sink; i++);
        }"""
    )
    function, truth = read_module(path, Detail.EXIT_COUNTS)["main"], api.profile(path)[0]["main"]
    assert sorted(function.exit_counts.values()) == [12, 100]
    for (header, _), count in function.exit_counts.items():
        assert truth.blocks[header] == count + 1
