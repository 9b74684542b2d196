"""What the condition of a branch says about the branch, and about the loop that it may close."""

from hotorder.core.cfg import BranchTest, Stride
from hotorder.llvm import capi
from hotorder.llvm.capi import INTEGER_PREDICATES, OPCODES, Handle, library, owned_text

_AGAINST_ZERO = {("ugt", 0): "ne", ("uge", 1): "ne", ("ule", 0): "eq", ("ult", 1): "eq"}


def comparison(condition: Handle) -> BranchTest | None:
    """An integer comparison, in a form that instcombine's rewriting of it leaves the same.

    instcombine turns `x != 0` into `x == 0` and `x >= 5` into `x > 4` or `x < 5`, swapping the
    successors as needed. Between two variables it may also swap the operands.
    """
    c = library()
    if not (operands := _operands(_bare(condition), "icmp")):
        return None
    predicate = INTEGER_PREDICATES[c.LLVMGetICmpPredicate(_bare(condition))]
    bound = 0 if c.LLVMIsAConstantPointerNull(operands[1]) else capi.integer(operands[1])
    if (predicate, bound) in _AGAINST_ZERO:
        predicate, bound = _AGAINST_ZERO[predicate, bound or 0], 0
    if predicate in ("eq", "ne"):
        if bound == 0 and _is_truth_value(_bare(operands[0])):
            inner = comparison(operands[0])
            return inner and inner._replace(holds=inner.holds == (predicate == "ne"))
        return BranchTest("==", bound, predicate == "eq")
    if bound is None:
        return BranchTest("<", None, predicate.endswith("t"))
    return BranchTest("<", bound + (predicate[1:] in ("le", "gt")), predicate[1] == "l")


def stride(condition: Handle, loop: Handle) -> Stride:
    """For a condition such as `phi + step == bound`. `loop` is the branch's `!llvm.loop`."""
    step = 0
    for value in _operands(condition, "icmp"):
        counter, added = _operands(value, "add") or (0, 0)
        if counter and _operands(counter, "phi"):
            step = abs(capi.integer(added) or step)
    return Stride(step, _has_option(loop, "llvm.loop.isvectorized"))


def has_latch_kept_by_lines(function: Handle) -> bool:
    """Whether line tables may have changed the function's CFG, and so its hash.

    SimplifyCFG does not fold a loop's empty latch into the latch of an inner loop if both have
    `!llvm.loop`. With line tables every latch has that, to hold the loop's lines. Without them,
    that of `for (;;)` has none, nor has any in C99:

        for (;;) { do a(); while (b()); }
    """
    c, blocks = capi.library(), capi.blocks_of(function)
    kind = capi.metadata_kind(c.LLVMGetGlobalParent(function), "llvm.loop")
    loops = {b: c.LLVMGetMetadata(c.LLVMGetBasicBlockTerminator(b), kind) for b in blocks}
    for latch in filter(loops.get, blocks):
        near = capi.targets_of(latch)
        # A counter may have been put on the edge between the two.
        near += [v for u in near if len(targets := capi.targets_of(u)) == 1 for v in targets]
        for other in filter(loops.get, near):
            is_jump = other != latch and len(capi.targets_of(other)) == 1
            if is_jump and not all(_has_option(loops[b], "llvm.loop.") for b in (latch, other)):
                return True
    return False


def _has_option(loop: Handle, name: str) -> bool:
    options = capi.operands(loop)[1:] if loop else []
    return any(name in owned_text(library().LLVMPrintValueToString(each)) for each in options)


def _bare(value: Handle) -> Handle:
    inner = _operands(value, "freeze") or _operands(value, "zext") or _operands(value, "sext")
    return _bare(inner[0]) if inner else value


def _is_truth_value(value: Handle) -> bool:
    """Whether `value` is an `i1`, or a call whose result may turn out to be one once inlined.

    C widens a comparison to an int and tests that against 0, which instcombine later undoes.
    """
    c = library()
    i1 = c.LLVMInt1TypeInContext(c.LLVMGetTypeContext(c.LLVMTypeOf(value)))
    return bool(c.LLVMTypeOf(value) == i1 or c.LLVMIsACallInst(value))


def _operands(value: Handle, opcode: str) -> list[Handle]:
    """Those of `value` if it is an instruction with this opcode, and else none."""
    c = library()
    if not c.LLVMIsAInstruction(value) or OPCODES[c.LLVMGetInstructionOpcode(value)] != opcode:
        return []
    return capi.operands(value)
