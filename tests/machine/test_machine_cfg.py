"""The CFG of machine code, against the steps that a real run took."""

import pytest

from hotorder.llvm.disassembly import MachineInstruction
from hotorder.machine.cfg import read_functions
from hotorder.machine.cost import cost_of
from hotorder.machine.pointers import address_taken
from traced import PROGRAM, Traced

THREADED = """APART void work(int n) {
  static void *next[] = {&&a, &&b, &&c, &&end};
  a: sink++;    goto *next[n-- ? n % 3 : 3];
  b: sink *= 3; goto *next[n-- ? n % 3 : 3];
  c: sink ^= 5; goto *next[n-- ? n % 3 : 3];
  end:;
}
int main(void) { work(50); }"""


@pytest.mark.parametrize("text", [PROGRAM, THREADED], ids=["switch", "computed goto"])
@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-Os", "-fno-pic", "-no-pie"]], ids=" ".join)
def test_each_step_is_within_a_block_or_along_an_edge(tmp_path, text, flags):
    run = Traced(tmp_path / "app", text.replace("800", "50"), flags)
    (work,) = read_functions(run.binary, [run.symbols["work"]])
    inside = [(a, b) for a, b in run.steps if a in work.block_at and b in work.block_at]
    assert len(inside) > 20
    for before, after in inside:
        source, target = work.block_at[before], work.block_at[after]
        if work.bodies[source][-1].address == before:
            assert target in work.successors[source] and work.bodies[target][0].address == after
        else:
            assert source == target
    assert all(len({run.runs[each.address] for each in body}) <= 1 for body in work.bodies)


@pytest.mark.parametrize("flags", [["-O2"], ["-O2", "-fno-pic", "-no-pie"]], ids=" ".join)
def test_a_jump_table_has_no_other_targets_and_a_fatal_call_no_successor(tmp_path, flags):
    run = Traced(tmp_path / "app", PROGRAM.replace("800", "50"), flags)
    (work,) = read_functions(run.binary, [run.symbols["work"]])
    (jump,) = (b for b, body in enumerate(work.bodies) if body and body[-1].mnemonic == "jmpq")
    taken = {after for before, after in run.steps if before == work.bodies[jump][-1].address}
    assert {work.bodies[target][0].address for target in work.successors[jump]} == taken
    (fatal,) = (call for call in work.calls if call.target == run.symbols["fail"].address)
    assert not work.successors[fatal.block]


def test_costs_rise_from_a_move_to_a_division():
    lines = (
        "movq %rax, %rbx",
        "addl $0x1, %eax",
        "movl %eax, (%rdi)",
        "movl (%rdi), %eax",
        "idivl %ecx",
    )
    costs = [cost_of(MachineInstruction(0, *line.split(maxsplit=1))) for line in lines]
    assert costs == sorted(set(costs))


@pytest.mark.parametrize("flags", [["-O2"], ["-O2", "-fno-pic", "-no-pie"]], ids=" ".join)
def test_an_address_is_taken_by_a_table_or_by_an_instruction(tmp_path, flags):
    run = Traced(
        tmp_path / "app", PROGRAM.replace("work(800", "table[0] = (void *)unused; work(0"), flags
    )
    starts = {run.symbols[name].address: name for name in ("odd", "unused", "work", "fail")}
    assert {starts[address] for address in address_taken(run.binary, starts)} == {"odd", "unused"}
