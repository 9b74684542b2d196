"""Making the IR that clang's front end emits comparable with that of the optimizer."""

from hotorder.llvm import capi
from hotorder.llvm.capi import Handle, name_of


def prepare(module: Handle) -> None:
    """Give it the discriminators that the optimizer would, and its variables registers.

    Discriminators number the blocks of a source line. `-fprofile-instr-generate` adds blocks just
    to hold counters, and those must get no number, or all after them would differ from a plain
    build's. They count the right side of `&&` or `||`, or the jumps to a `case` or a `do` body.
    """
    c = capi.library()
    for function in capi.definitions(module):
        for block in capi.blocks_of(function):
            first = c.LLVMGetFirstInstruction(block)
            last, targets = c.LLVMGetBasicBlockTerminator(block), capi.targets_of(block)
            if len(targets) == 1 and c.LLVMGetNextInstruction(first) == last and _is_probe(first):
                is_skipped = targets == [c.LLVMGetNextBasicBlock(block)]
                is_skipped &= name_of(targets[0]).startswith("skipcount")
                if is_skipped or "rhscnt" in name_of(block):
                    c.LLVMInstructionSetDebugLoc(last, 0)
    options = c.LLVMCreatePassBuilderOptions()
    c.LLVMRunPasses(module, b"function(add-discriminators,mem2reg)", 0, options)
    c.LLVMDisposePassBuilderOptions(options)


def _is_probe(instruction: Handle) -> bool:
    c = capi.library()
    called = c.LLVMIsACallInst(instruction) and c.LLVMGetCalledValue(instruction)
    return bool(called) and name_of(called).startswith("llvm.instrprof.")
