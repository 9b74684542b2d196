"""LLVM's C API, as capi.h declares it, on the libLLVM of the installation in use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from cffi import FFI

from hotorder.core.errors import HotorderError
from hotorder.llvm import tools

type Handle = int
"""The address of one of LLVM's objects, or 0."""


class Memo[Value](dict[Handle, Value]):
    """A function of handles with its results kept. Looking one up costs no Python call."""

    def __init__(self, compute: Callable[[Handle], Value]) -> None:
        self._compute = compute

    def __missing__(self, handle: Handle) -> Value:
        self[handle] = value = self._compute(handle)
        return value


_OPCODES = """
    - ret br switch indirectbr invoke - unreachable add fadd sub fsub mul fmul udiv sdiv fdiv
    urem srem frem shl lshr ashr and or xor alloca load store getelementptr trunc zext sext
    fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast icmp fcmp phi call
    select userop1 userop2 vaarg extractelement insertelement shufflevector extractvalue
    insertvalue fence atomiccmpxchg atomicrmw resume landingpad addrspacecast cleanupret
    catchret catchpad cleanuppad catchswitch fneg callbr freeze ptrtoaddr br br
""".split()
OPCODES = Memo(lambda number: _OPCODES[number] if number < len(_OPCODES) else f"opcode{number}")
"""The name of each LLVMOpcode. LLVM 23 split `br` in two, and later ones may add more."""
INTEGER_PREDICATES = dict(enumerate("eq ne ugt uge ult ule sgt sge slt sle".split(), start=32))
REAL_PREDICATES = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split()

ffi = FFI()


@cache
def library() -> Any:
    """libLLVM, whose attributes are the C functions."""
    _, version, folder = tools.installation()
    if not (found := tools.installation().shared_library):
        raise HotorderError(f"LLVM {version} has no shared libLLVM in {folder}; install it")
    ffi.cdef(Path(__file__).with_suffix(".h").read_text())
    return ffi.dlopen(str(found))


@contextmanager
def parsed(path: Path, verify: bool = True) -> Iterator[Handle]:
    """The module in a file of bitcode or textual IR, alive until the block ends."""
    c = library()
    content = path.read_bytes()
    if not content.strip():
        raise HotorderError(f"{path} is empty")
    context = c.LLVMContextCreate()
    try:
        buffer = c.LLVMCreateMemoryBufferWithMemoryRangeCopy(content, len(content), b"line")
        module, message = ffi.new("Ref *"), ffi.new("char **")
        if c.LLVMParseIRInContext(context, buffer, module, message):
            cause = tools.first_error(owned_text(message[0]))
            raise HotorderError(f"{path} is not IR that LLVM {tools.version()} reads: {cause}")
        # Bitcode is written by tools. Text is edited by hand, and LLVM crashes on invalid IR.
        verify &= not content.startswith(b"BC")
        if verify and c.LLVMVerifyModule(module[0], c.LLVMReturnStatusAction, message):
            raise HotorderError(
                f"{path} is invalid IR: {tools.first_error(owned_text(message[0]))}"
            )
        yield module[0]
    finally:
        c.LLVMContextDispose(context)


def write(module: Handle, path: Path) -> None:
    """Save a module as bitcode."""
    if library().LLVMWriteBitcodeToFile(module, bytes(path)):
        raise HotorderError(f"cannot write {path}")


def chain(first: Handle, following: Callable[[Handle], Handle]) -> list[Handle]:
    """One of LLVM's linked lists."""
    items = []
    while first:
        items.append(first)
        first = following(first)
    return items


def functions(module: Handle) -> list[Handle]:
    return chain(library().LLVMGetFirstFunction(module), library().LLVMGetNextFunction)


def definitions(module: Handle) -> list[Handle]:
    return [function for function in functions(module) if not library().LLVMIsDeclaration(function)]


def variables(module: Handle) -> list[Handle]:
    return chain(library().LLVMGetFirstGlobal(module), library().LLVMGetNextGlobal)


def blocks_of(function: Handle) -> list[Handle]:
    c = library()
    return chain(c.LLVMGetFirstBasicBlock(function), c.LLVMGetNextBasicBlock)


def targets_of(block: Handle) -> list[Handle]:
    """The successors in the terminator's order, repeats included."""
    c = library()
    last = c.LLVMGetBasicBlockTerminator(block)
    return [c.LLVMGetSuccessor(last, i) for i in range(c.LLVMGetNumSuccessors(last))]


def case_values(switch: Handle) -> list[Handle]:
    """The constant for each successor after the default. Before LLVM 22 they were operands."""
    c = library()
    numbers = range(1, c.LLVMGetNumSuccessors(switch))
    if c.LLVMGetNumOperands(switch) > len(numbers) + 2:
        return [c.LLVMGetOperand(switch, 2 * number) for number in numbers]
    return [c.LLVMGetSwitchCaseValue(switch, number) for number in numbers]


def operands(user: Handle) -> list[Handle]:
    c = library()
    return [c.LLVMGetOperand(user, i) for i in range(c.LLVMGetNumOperands(user))]


def users(value: Handle) -> list[Handle]:
    c = library()
    return [c.LLVMGetUser(use) for use in chain(c.LLVMGetFirstUse(value), c.LLVMGetNextUse)]


def integer(value: Handle) -> int | None:
    """The signed value of an integer constant of at most 64 bits."""
    c = library()
    if c.LLVMIsAConstantInt(value) and c.LLVMGetIntTypeWidth(c.LLVMTypeOf(value)) <= 64:
        return int(c.LLVMConstIntGetSExtValue(value))
    return None


def metadata_kind(module: Handle, name: str) -> int:
    c = library()
    return int(c.LLVMGetMDKindIDInContext(c.LLVMGetModuleContext(module), name.encode(), len(name)))


def has_metadata(value: Handle, kind: int) -> bool:
    """Whether a function or a variable has a node of that kind."""
    c, size = library(), ffi.new("size_t *")
    entries = c.LLVMGlobalCopyAllMetadata(value, size)
    kinds = [c.LLVMValueMetadataEntriesGetKind(entries, i) for i in range(size[0])]
    c.LLVMDisposeValueMetadataEntries(entries)
    return kind in kinds


def numbers(node: Handle) -> list[int]:
    """The integers among the fields of a metadata node, which may be 0."""
    c, fields = library(), operands(node) if node else []
    return [c.LLVMConstIntGetZExtValue(field) for field in fields if c.LLVMIsAConstantInt(field)]


def name_of(value: Handle) -> str:
    return text(library().LLVMGetValueName(value))


def text(characters: Any) -> str:
    string: bytes = ffi.string(characters)
    return string.decode(errors="backslashreplace")


def owned_text(message: Any) -> str:
    """A string that LLVM allocated for the caller."""
    string = text(message)
    library().LLVMDisposeMessage(message)
    return string
