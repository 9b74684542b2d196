"""What the condition of a branch says about the branch, and about the loop that it may close."""

from hotorder.core.cfg import Comparison, Stride
from hotorder.llvm.capi import INTEGER_PREDICATES, OPCODES, Handle, library, owned_text

_AGAINST_ZERO = {("ugt", 0): "ne", ("uge", 1): "ne", ("ule", 0): "eq", ("ult", 1): "eq"}


def comparison(condition: Handle) -> Comparison | None:
    """An integer comparison, in a form that instcombine's rewriting of it leaves the same.

    instcombine turns `x != 0` into `x == 0` and `x >= 5` into `x > 4` or `x < 5`, swapping the
    successors as needed. Between two variables it may also swap the operands.
    """
    c = library()
    if not (operands := _operands(_bare(condition), "icmp")):
        return None
    predicate, bound = (
        INTEGER_PREDICATES[c.LLVMGetICmpPredicate(_bare(condition))],
        _number(operands[1]),
    )
    if (predicate, bound) in _AGAINST_ZERO:
        predicate, bound = _AGAINST_ZERO[predicate, bound or 0], 0
    if predicate in ("eq", "ne"):
        if bound == 0 and _is_truth_value(_bare(operands[0])):
            inner = comparison(operands[0])
            return inner and inner._replace(holds=inner.holds == (predicate == "ne"))
        return Comparison("==", bound, predicate == "eq")
    if bound is None:
        return Comparison("<", None, predicate.endswith("t"))
    return Comparison("<", bound + (predicate[1:] in ("le", "gt")), predicate[1] == "l")


def stride(condition: Handle, loop: Handle) -> Stride:
    """For a condition such as `phi + step == bound`. `loop` is the branch's `!llvm.loop`."""
    c, step = library(), 0
    for value in _operands(condition, "icmp"):
        counter, added = _operands(value, "add") or (0, 0)
        if counter and _operands(counter, "phi"):
            step = abs(_number(added) or step)
    options = (
        [c.LLVMGetOperand(loop, i) for i in range(1, c.LLVMGetNumOperands(loop))] if loop else []
    )
    printed = (owned_text(c.LLVMPrintValueToString(option)) for option in options)
    return Stride(step, any("llvm.loop.isvectorized" in option for option in printed))


def _bare(value: Handle) -> Handle:
    inner = _operands(value, "freeze") or _operands(value, "zext") or _operands(value, "sext")
    return _bare(inner[0]) if inner else value


def _is_truth_value(value: Handle) -> bool:
    """C widens one to an int, and tests that. A call may return one, which inlining uncovers."""
    c = library()
    return c.LLVMTypeOf(value) == c.LLVMInt1TypeInContext(
        c.LLVMGetTypeContext(c.LLVMTypeOf(value))
    ) or bool(c.LLVMIsACallInst(value))


def _operands(value: Handle, opcode: str) -> list[Handle]:
    """Those of `value` if it is an instruction with this opcode, and else none."""
    c = library()
    if not c.LLVMIsAInstruction(value) or OPCODES[c.LLVMGetInstructionOpcode(value)] != opcode:
        return []
    return [c.LLVMGetOperand(value, i) for i in range(c.LLVMGetNumOperands(value))]


def _number(value: Handle) -> int | None:
    c = library()
    if c.LLVMIsAConstantInt(value) and c.LLVMGetIntTypeWidth(c.LLVMTypeOf(value)) <= 64:
        return int(c.LLVMConstIntGetSExtValue(value))
    return 0 if c.LLVMIsAConstantPointerNull(value) else None
