"""What each block does, counted, with what the functions that it calls are known for."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from hotorder.core.cfg import reachable
from hotorder.predict.analysis.code import CALLS, Code
from hotorder.predict.analysis.values import ACQUIRING, Values

EFFECTS = """instructions blocks branches loops loads stores constant_stores arithmetic reals calls
    callee_size callee_sites indirect_calls copies global_arguments acquires releases alarms
    dead_ends returns""".split()
COLUMN = {name: i for i, name in enumerate(EFFECTS)}

WRAPPER = 60
"""A function of at most this many instructions takes on the roles of those that it calls."""
_ROLES = {
    "acquires": ACQUIRING,
    "releases": "free fclose close munmap _ZdlPv _ZdaPv _ZdlPvm".split(),
    "alarms": "stderr perror strerror __errno_location".split(),
    "dead_ends": "exit _exit abort longjmp _longjmp siglongjmp __assert_fail".split(),
}
_KINDS = {"load": "loads", "store": "stores", "ret": "returns", "unreachable": "dead_ends"}
_KINDS |= dict.fromkeys("add sub mul and or xor shl lshr ashr select".split(), "arithmetic")
_KINDS |= dict.fromkeys("fadd fsub fmul fdiv fneg sitofp fptosi".split(), "reals")
_FREE = ("phi", "br", "zext", "sext", "trunc", "freeze", "alloca")
_MARKERS = ("@llvm.lifetime", "@llvm.assume", "@llvm.experimental")


class Effects:
    def __init__(self, codes: Collection[Code], values: Values) -> None:
        self._calls = values.calls
        self.sizes = {code.symbol: sum(map(len, code.function.instructions)) for code in codes}
        self.roles = {f"@{name}": {role} for role, names in _ROLES.items() for name in names}
        for _ in range(3):  # wrappers of wrappers
            found = {code.symbol: self._roles_of(code) for code in codes}
            self.roles |= {name: roles for name, roles in found.items() if roles}

    def of(self, code: Code) -> NDArray[np.float64]:
        """A row of `EFFECTS` for each block."""
        rows = []
        for block, body in enumerate(code.function.instructions):
            row = dict.fromkeys(EFFECTS, 0)
            for opcode, _, _, _, operands in body:
                if opcode in CALLS:
                    self._count_call(row, operands)
                elif opcode not in _FREE:
                    row["instructions"] += 1
                    if opcode in _KINDS:
                        row[_KINDS[opcode]] += 1
                        row["constant_stores"] += opcode == "store" and operands[0][0] != "%"
                        row["alarms"] += opcode == "load" and operands[0] in self.roles
            row["blocks"], row["loops"] = row["instructions"] > 0, code.is_header(block)
            row["branches"] = len(code.function.successors[block]) > 1
            rows.append(list(row.values()))
        return np.array(rows, dtype=float)

    def _count_call(self, row: dict[str, int], operands: tuple[str, ...]) -> None:
        *arguments, callee = operands
        if callee.startswith(_MARKERS):
            return
        row["instructions"] += 1
        if callee.startswith(("@llvm.mem", "@mem", "@str")):
            row["copies"] += 1
        elif callee.startswith("@llvm."):
            row["arithmetic"] += 1
        else:
            row["calls"] += 1
            row["indirect_calls"] += callee[0] != "@"
            row["callee_size"] += self.sizes.get(callee, 0)
            row["callee_sites"] += len(self._calls[callee]) if callee in self.sizes else 0
            row["global_arguments"] += any(argument[0] == "@" for argument in arguments)
        for role in self.roles.get(callee, ()):
            row[role] += 1

    def _roles_of(self, code: Code) -> set[str]:
        """`dead_ends` means that it never returns."""
        function = code.function
        roles: list[set[str]] = [
            {
                role
                for each in body
                if each.operands
                for role in self.roles.get(each.operands[-1], ())
            }
            for body in function.instructions
        ]
        live = reachable([0], lambda b: () if "dead_ends" in roles[b] else function.successors[b])
        returns = any(
            function.instructions[b][-1].opcode == "ret" and "dead_ends" not in roles[b]
            for b in live
        )
        small = self.sizes[code.symbol] <= WRAPPER
        found = set().union(*(roles[b] for b in live if small and "dead_ends" not in roles[b]))
        return found if returns else {"dead_ends"}
