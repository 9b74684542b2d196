"""Edits that a maintainer might make and that change no behaviour.

Each returns the program as it is if it finds no place to apply.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from random import Random

from hotorder.experiment.studies.generated.expressions import LOCALS, Variables
from hotorder.experiment.studies.generated.statements import Statements
from hotorder.experiment.studies.generated.syntax import (
    Definition,
    Program,
    Statement,
    declaration,
    line,
    walk,
    when,
)

VARIABLE = re.compile(
    r"\b(?:(?P<int>[i-n]\d*(?:_end)?|round_index)|x|y|sum|value|count|src|dst)\b",
)
POINTER_TYPES = {"src": "const unsigned *", "dst": "unsigned *"}


def choose_edits(seed: int) -> list[str]:
    """The names of a seed's one to three edits, in the order in which they are applied."""
    random = Random(f"edits {seed}")
    chosen = random.sample(list(EDITS), random.randint(1, 3))
    return [name for name in EDITS if name in chosen]


def edit(program: Program, edits: Sequence[str], seed: int) -> Program:
    for name in edits:
        program = EDITS[name](program, f"{name} {seed}")
    return program


def _shuffled(
    program: Program, seed: str, fits: Callable[[Definition, Statement], object]
) -> list[Statement]:
    """The statements that fit, in an order that does not change when the shrinker deletes some."""
    found = [pair for pair in program.statements() if fits(*pair)]
    found.sort(key=lambda pair: Random(f"{seed} {pair[0].name} {pair[1].words}").random())
    return [statement for _, statement in found]


def _shuffled_functions(program: Program, seed: str) -> list[Definition]:
    return sorted(program.functions, key=lambda f: Random(f"{seed} {f.name}").random())


def _is_plain(_: Definition, statement: Statement) -> bool:
    return statement.kind in ("line", "call")


def _renaming(names: Iterable[str], new: str) -> Callable[[str], str]:
    """`new` may refer to the old name as `\\1`."""
    return lambda text: re.sub(rf"\b({'|'.join(names) or '(?!)'})\b", new, text)


def extract_function(program: Program, seed: str) -> Program:
    """Move a compound statement to a function. What it assigns to is passed by address."""

    def fits(function: Definition, statement: Statement) -> bool:
        local = re.search(r"\b(round|error|items\d+)\b|throw;", str(statement))
        movable = statement.bodies and statement.kind != "case" and not statement.jumps()
        return bool(movable) and not local and not function.is_template

    for old in _shuffled(program, seed, fits)[:1]:
        text = str(old)
        declared = re.findall(r"(?:int|unsigned|,) (\w+)(?: =|\) \{)", text)
        free = {m[0]: m["int"] for m in VARIABLE.finditer(text) if m[0] not in declared}
        written = [n for n in LOCALS if re.search(rf"\b{n}( \S?= |\+\+)|CLAMP\({n}", text)]
        unsigned = re.findall(r"unsigned (\w+) =", str(_owner(program, old)))
        types = {n: "int " if free[n] and n not in unsigned else "unsigned " for n in free}
        types |= POINTER_TYPES | dict.fromkeys(written, "unsigned *")
        linkage = Random(seed).choice(["static", "static", "static __attribute__((noinline))"])
        parameters = tuple(types[name] + name for name in free)
        body = (old.reworded(_renaming(written, r"(*\1)")),)
        call = line(f"extracted({', '.join('&' * (name in written) + name for name in free)});")
        functions = program.replacing(old, call).functions
        helper = Definition("extracted", f"{linkage} void", parameters, body)
        program = program.with_functions([helper, *functions])
    return program


def _owner(program: Program, statement: Statement) -> Definition:
    return next(function for function, each in program.statements() if each is statement)


def inline_function(program: Program, seed: str) -> Program:
    """Copy a function with one `return` into a caller, and delete it if no other is left."""
    simple = {
        function.name: function
        for function in program.functions
        if [each.kind for each in walk(function.body)].count("return") == 1
    }
    for old in _shuffled(program, seed, lambda _, s: s.kind == "call" and s.words[1] in simple)[:1]:
        target, name, arguments = old.words
        function = simple[name]

        def own(text: str) -> str:
            return VARIABLE.sub(r"own_\g<0>", text)

        pairs = zip(function.parameters, arguments.split(", "), strict=True)
        copies = [declaration(f"{own(parameter)} = {argument};") for parameter, argument in pairs]
        *body, last = (each.reworded(own) for each in function.body)
        block = Statement("block", (), ((*copies, *body, line(f"{target} {last.words[0]};")),))
        program = program.replacing(old, block).without_unused()
    return program


def swap_branches(program: Program, seed: str) -> Program:
    """`if (c) A else B` becomes `if (!(c)) B else A`."""
    for old in _shuffled(program, seed, lambda _, statement: statement.kind == "if-else")[:1]:
        new = replace(old, words=(f"!({old.words[0]})",), bodies=old.bodies[::-1])
        program = program.replacing(old, new)
    return program


def split_condition(program: Program, seed: str) -> Program:
    """`if (a && b)` becomes two nested `if`s."""
    for old in _shuffled(program, seed, lambda _, s: s.kind == "if" and "&&" in s.words[0])[:1]:
        first, rest = old.words[0].split(" && ", 1)
        program = program.replacing(old, when(first, when(rest, *old.bodies[0])))
    return program


def for_to_while(program: Program, seed: str) -> Program:
    def fits(_: Definition, loop: Statement) -> bool:
        return loop.kind == "for" and not any("continue" in s.jumps() for s in loop.bodies[0])

    for old in _shuffled(program, seed, fits)[:1]:
        program = program.replacing(old, Statement("block", (), ((replace(old, kind="while"),),)))
    return program


def reorder_cases(program: Program, seed: str) -> Program:
    def fits(_: Definition, switch: Statement) -> bool:
        return switch.kind == "switch" and all(
            [last.kind for last in case.bodies[0][-1:]] == ["break"] for case in switch.bodies[0]
        )

    for old in _shuffled(program, seed, fits)[:1]:
        program = program.replacing(old, replace(old, bodies=(old.bodies[0][::-1],)))
    return program


def call_through_pointer(program: Program, seed: str) -> Program:
    for old in _shuffled(program, seed, lambda _, statement: statement.kind == "call")[:1]:
        target, name, arguments = old.words
        program = program.replacing(old, replace(old, words=(target, "hook", arguments)))
        program = replace(program, variables=(f"__typeof__(&{name}) hook = &{name};",))
    return program


def add_untaken_branch(program: Program, seed: str) -> Program:
    for old in _shuffled(program, seed, _is_plain)[:1]:
        action = Random(seed).choice(["total += state;", "__builtin_abort();"])
        program = program.replacing(old, when("verbose", line(action)), old)
    return program


def add_dead_code(program: Program, seed: str) -> Program:
    """A new function with loops, behind a test that is never true."""
    maker = Statements(Random(seed), cpp=program.cpp, room=6, names=1000)
    variables = declaration("unsigned sum = x, value = y, count = 0;")
    body = (variables, maker.loop(Variables(budget=2000)), Statement("return", ("sum + count",)))
    dump = Definition("dump", "static unsigned", ("unsigned x", "unsigned y"), body)
    for old in _shuffled(program, seed, _is_plain)[:1]:
        program = program.replacing(old, old, when("verbose", line("total += dump(total, state);")))
        program = program.with_functions([dump, *program.functions])
    return program


def add_unused_local(program: Program, seed: str) -> Program:
    """In C++ it is an empty container of a new type, whose destructor has a loop."""
    unused = "Vector<unsigned long> unused;" if program.cpp else "volatile int unused = 0;"
    first = _shuffled_functions(program, seed)[0].body[0]
    return program.replacing(first, declaration(unused), first)


def add_comments(program: Program, seed: str) -> Program:
    for number, old in enumerate(_shuffled(program, seed, _is_plain)[:4], start=1):
        program = program.replacing(old, line(f"\n// This is part {number} of the work."), old)
    return program


def rename_variable(program: Program, seed: str) -> Program:
    rename = _renaming([Random(seed).choice(LOCALS)], "result")
    chosen = _shuffled_functions(program, seed)[0]
    return program.with_functions(
        _reworded(function, rename) if function is chosen else function
        for function in program.functions
    )


def rename_function(program: Program, seed: str) -> Program:
    names = [f.name for f in _shuffled_functions(program, seed) if f.name != "main"]
    rename = _renaming(names[:1], r"do_\1")
    functions = tuple(_reworded(function, rename) for function in program.functions)
    return replace(program, functions=functions, variables=tuple(map(rename, program.variables)))


def _reworded(function: Definition, change: Callable[[str], str]) -> Definition:
    parameters = tuple(map(change, function.parameters))
    body = tuple(statement.reworded(change) for statement in function.body)
    return Definition(change(function.name), function.prefix, parameters, body)


def reorder_functions(program: Program, seed: str) -> Program:
    return program.with_functions(_shuffled_functions(program, seed))


EDITS: dict[str, Callable[[Program, str], Program]] = {
    function.__name__: function
    for function in (
        extract_function,  # first, as these two know variables by the generator's names
        inline_function,
        swap_branches,
        split_condition,
        for_to_while,
        reorder_cases,
        call_through_pointer,
        add_untaken_branch,
        add_dead_code,
        add_unused_local,
        add_comments,
        rename_variable,
        rename_function,
        reorder_functions,
    )
}
