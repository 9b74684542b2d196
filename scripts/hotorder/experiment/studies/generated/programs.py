"""Whole random programs. Each is deterministic, and its exit status is a checksum of its work."""

import re
from dataclasses import replace
from random import Random

from hotorder.experiment.studies.generated.expressions import Callee, Variables
from hotorder.experiment.studies.generated.statements import Statements
from hotorder.experiment.studies.generated.syntax import (
    Body,
    Definition,
    Program,
    Statement,
    declaration,
    line,
    when,
)

NAMES = "mix scan fold update score visit merge encode reduce check parse weigh adjust".split()
NOINLINE = "__attribute__((noinline))"
LINKAGES = ("static", "static", "static", "static inline", "", "", NOINLINE, f"static {NOINLINE}")
PARAMETERS = ("unsigned x", "unsigned y")
POINTERS = ("unsigned *dst", "const unsigned *src")
INPUTS = {
    "data": "data[i] = next_random() % 1000;",
    "table": "table[i] = next_random() % 1000 / (1 + i % 8);",
    "bytes": "bytes[i] = next_random();",
    "weights": "weights[i] = next_random() % 100 / 100.0f;",
    "text": "text[i] = i % 64 ? next_random() % 12 : 0;",
    "parent": "parent[i] = i ? next_random() % i : 0;",
}
"""How `main` fills each array. Nothing else writes `text` and `parent`, which loops follow."""
RECURSIONS = {
    # The test of the base case, the limit on x, the calls that one call leads to, and the result.
    "tail": ("x == 0", 40, 20, "$f(x - 1, $e)"),
    "halving": ("x < 2", 5000, 11, "$f(x / 2, $e)"),
    "euclid": ("y == 0", 0, 7, "$f(y, x % y)"),
    "two tail calls": ("x < 2", 60, 20, "value % 3 ? $f(x - 1, $e) : $f(x - 2, sum)"),
    "sum": ("x == 0", 30, 15, "(sum ^ value) + $f(x - 1, $e)"),
    "product": ("x <= 1", 16, 8, "(sum | 1) * $f(x - 1, $e)"),
    "linear": ("x == 0", 24, 12, "$f(x - 1, $e) / 3 + sum"),
    "tree": ("x < 2", 10, 30, "sum + $f(x - 2, $e)"),
    "bisection": ("x < 2", 50, 50, "sum + $f(x - x / 2, $e)"),
    "mutual": ("x == 0", 30, 15, "$f(x - 1, $e)"),
}
FIRST_CALLS = {"tree": "x - 1, value", "bisection": "x / 2, value"}
"""The arguments of the other recursive call, where there are two."""


def generate(seed: int) -> Program:
    """The program of a seed, in C or C++. `str` gives its source."""
    random = Random(seed)
    maker = Statements(random, cpp=random.random() < 0.4)
    functions: list[Definition] = []
    for number, name in enumerate(random.sample(NAMES, random.randint(2, 5))):
        recursive = random.random() < 0.25
        functions += _recursion(maker, name) if recursive else [_function(maker, name, number)]
    return Program(maker.cpp, (*functions, _main(maker, functions)))


def _function(maker: Statements, name: str, number: int) -> Definition:
    """The first functions of a program tend to be small helpers, for the later ones to call."""
    chance = maker.random.random
    small = chance() < 0.7 / (1 + number)
    pure = small and chance() < 0.6
    scope = Variables(
        budget=maker.pick(5, 40) if small else maker.pick(100, 600, 2000),
        pure=pure,
        may_throw=maker.cpp and not pure and chance() < 0.4,
        pointers=not pure and chance() < 0.25,
        template=maker.cpp and chance() < 0.3,
    )
    maker.cost, maker.room = 1, 3 if small else maker.random.randint(5, 11)
    body = list(maker.body(scope, 2))
    while maker.room > 1:
        body.append(maker.statement(scope))
    maker.callees.append(
        Callee(name, maker.cost, 0, pure, scope.may_throw, scope.template, scope.pointers)
    )
    code = (*_locals("T" if scope.template else "unsigned"), *body, _result("sum + value + count"))
    parameters = (*PARAMETERS, *POINTERS * scope.pointers)
    return Definition(name, _prefix(maker, scope.template), parameters, code)


def _recursion(maker: Statements, name: str) -> list[Definition]:
    shape = maker.pick(*RECURSIONS)
    base, limit, calls, result = RECURSIONS[shape]
    names = [name, f"{name}_rest"] if shape == "mutual" else [name]
    pure = maker.random.random() < 0.4
    throws = maker.cpp and not pure and maker.random.random() < 0.3
    scope = Variables(budget=20, pure=pure, may_throw=throws, runs=calls / len(names), depth=1)
    maker.cost = 3 * calls
    functions = []
    for own, callee in zip(names, reversed(names), strict=True):
        maker.room = 3
        stop = replace(when(base, _result(maker.pick("x + y", "x + 1", "y + 1"))), needed=True)
        body = [stop, *_locals("unsigned"), *maker.pick((), *[maker.body(scope, 2)] * 2)]
        if shape in FIRST_CALLS:
            body.append(Statement("call", ("sum +=", callee, FIRST_CALLS[shape])))
        last = _result(result.replace("$f", callee).replace("$e", maker.arithmetic(scope)))
        functions.append(Definition(own, _prefix(maker, False), PARAMETERS, (*body, last)))
    maker.callees.append(Callee(name, maker.cost, limit, pure, throws))
    return functions


def _main(maker: Statements, functions: list[Definition]) -> Definition:
    """Fills the arrays, then calls in rounds at least the functions that no other one calls."""
    scope = Variables(budget=3000, may_throw=maker.cpp, indices=("round_index",), jumps=())
    maker.cost, maker.room = 5, 3
    calls = []
    for callee in maker.callees:
        others = " ".join(str(f) for f in functions if not f.name.startswith(callee.name))
        if not re.search(rf"\b{callee.name}\b", others) or maker.random.random() < 0.4:
            calls.append(maker.call_statement(scope, callee))
    work: Body = (*calls, maker.statement(replace(scope, budget=200)))
    if maker.cpp:
        work = (Statement("try", ("...",), (work, (line("count++;"),))),)
    rounds = max(10, round(10 ** maker.random.uniform(5.2, 6.3) / maker.cost))
    inputs = ["unsigned x = next_random() % 1000;", "unsigned y = next_random();"]
    inputs += ["int round_index = round % SIZE;"]
    header = ("int round = 0", f"round < {rounds}", "round++")
    loop = Statement("for", header, ((*map(declaration, inputs), *work),))

    used = set(re.findall(r"\w+", " ".join(map(str, [*functions, loop]))))
    fills = tuple(line(fill) for array, fill in INPUTS.items() if array in used)
    body = (
        declaration("unsigned sum = 0, value = 1, count = 0;"),
        line(f"state += {maker.random.randrange(10_000)};"),
        line("mode = next_random() % 3;"),
        Statement("for", ("int i = 0", "i < SIZE", "i++"), (fills,)),
        loop,
        _result("(sum + value + count + total) % 251"),
    )
    return Definition("main", "int", (), body)


def _prefix(maker: Statements, template: bool) -> str:
    linkage = maker.pick(*LINKAGES, *["inline"] * maker.cpp)
    return "template <typename T, int N>\n" * template + f"{linkage} unsigned".strip()


def _locals(kind: str) -> Body:
    return (declaration(f"{kind} sum = x, value = y, count = 0;"),)


def _result(value: str) -> Statement:
    return Statement("return", (value,), needed=True)
