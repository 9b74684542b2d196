"""A program that single-steps itself, so that each of its instructions is known to have run.

The trace is the truth about its machine code. Recordings are drawn from it, and need no perf.
"""

import subprocess
from array import array
from collections import Counter
from itertools import pairwise
from random import Random

from edits import Build
from hotorder.llvm import tools
from hotorder.llvm.disassembly import disassemble
from hotorder.llvm.elf import read_binaries

TRACER = r"""#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
extern char __executable_start[], etext[];
static unsigned long trace[1 << 20], steps;
static void step(int signal, siginfo_t *about, void *context) {
  char *at = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  if (at >= __executable_start && at < etext) trace[steps++] = at - __executable_start;
}
__attribute__((constructor)) static void begin(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step, .sa_flags = SA_SIGINFO}, 0);
  __asm__ volatile("pushfq; orq $0x100, (%rsp); popfq");
}
__attribute__((destructor)) static void end(void) {
  __asm__ volatile("pushfq; andq $~0x100, (%rsp); popfq");
  fwrite(trace, sizeof *trace, steps, fopen("trace", "w"));
}
"""
PROGRAM = """
static int clamp(int i) {
  if (i % 8) return sink;
  for (int k = 0; k < 3 + never; k++) sink += k * i;
  sink = sink * 3 + i;
  sink ^= i * 5;
  return sink;
}
static APART void odd(int i) { sink = i; sink += 2; }
static APART void even(int i) { sink -= i; sink ^= 9; }
void (*volatile table[])(int) = {even, odd};
static APART _Noreturn void fail(int i) { printf("%d", i); exit(1); }
APART void unused(void) { sink = 77; }
APART void work(int n) {
  for (int i = 0; i < n; i++) {
    if (never == 3) fail(i);
    if (i % 10 == 3)
      sink = clamp(i);
    else
      table[i % 4 == 1](i);
    /*LOOP*/
    switch (i % 16) {
      case 0: sink += 7; break;
      case 1: sink *= 3; break;
      case 2: sink ^= 5; break;
      case 3: sink -= i; break;
      case 4: sink |= 8; break;
      default: sink = clamp(i + 1);
    }
  }
}
int main(void) { work(800 + never); }
"""
LOADED_AT = 0x55D0C0A00000


class Traced(Build):
    def __init__(self, folder, text=PROGRAM, flags=("-O2", "-g"), name="a.c"):
        super().__init__(folder, {name: text}, flags)
        (folder / "tracer.c").write_text(TRACER)
        tools.run("clang", "-O2", "-c", "tracer.c", cwd=folder)
        self.path = folder / "app"
        self.clang(
            "tracer.o", "-Wl,--build-id", f"-Wl,-rpath,{tools.library_folder()}", "-o", self.path
        )
        subprocess.run(self.path, cwd=folder, check=True)
        (self.binary,) = read_binaries([self.path])
        self.base = self.binary.segments[0].address
        self.trace = [self.base + at for at in array("Q", (folder / "trace").read_bytes())]
        self.runs, self.steps = Counter(self.trace), Counter(pairwise(self.trace))
        self.symbols = {symbol.name: symbol for symbol in self.binary.functions}

    def recording(self, samples=5000, pid=7, chains=False, mmap=False, loaded=LOADED_AT):
        """As `perf script` prints it."""
        code = disassemble(self.binary, self.binary.functions)
        mnemonics = {each.address: each.mnemonic for _, body in code for each in body}
        following = dict(pairwise(sorted(mnemonics)))
        stack, stacks = [], []
        for address in self.trace:
            stacks.append([address, *stack[-1:]])
            if mnemonics.get(address, "").startswith("call"):
                stack.append(following.get(address, 0))
            elif mnemonics.get(address, "").startswith("ret") and stack:
                stack.pop()

        def frame(address):
            symbol = None if mmap else self.binary.function_at(address)
            named = f"{symbol.name}+{address - symbol.address:#x}" if symbol else "[unknown]"
            return f"{address - self.base + (0 if chains else loaded):16x} {named} ({self.path})"

        event = f"[{loaded:#x}(0x9000) @ 0 fe:00 1 2]: r-xp {self.path}"
        lines = [f"my app {pid} 0.000000: PERF_RECORD_MMAP2 {pid}/{pid}: {event}"] * mmap
        for number, chain in enumerate(Random(pid).choices(stacks, k=samples)):
            head = f"my app {pid} [001] 5.{number:06}:     250000 cpu-clock:u: "
            below = "".join(f"\n\t{frame(address)}" for address in chain)
            lines.append(f"{head}{below}\n" if chains else head + frame(chain[0]))
        (path := self.folder / f"{pid}.txt").write_text("\n".join([*lines, ""]))
        return path
