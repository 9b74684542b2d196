"""A program as a tree of statements, which can be edited and printed as C or C++."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from textwrap import indent

from hotorder.experiment.studies.generated.prelude import prelude

FORMS = {
    "line": "$0",
    "declaration": "$0",
    "call": "$0 $1($2);",
    "break": "break;",
    "continue": "continue;",
    "goto": "goto $0;",
    "return": "return $0;",
    "block": "{\n@\n}",
    "if": "if ($0) {\n@\n}",
    "if-else": "if ($0) {\n@\n} else {\n@\n}",
    "switch": "switch ($0) {\n@\n}",
    "case": "$0 {\n@\n}",
    "for": "for ($0; $1; $2) {\n@\n}",
    "while": "$0;\nwhile ($1) {\n@\n  $2;\n}",
    "while-step": "$0;\nwhile ($1) {\n@\n}",
    "do": "$0;\ndo {\n@\n  $2;\n} while ($1);",
    "forever": "$0;\nfor (;;) {\n@\n  if (!($1))\n    break;\n@\n  $2;\n}",
    "goto-loop": "$0;\n$3: {\n@\n}\n$2;\nif ($1)\n  goto $3;",
    "irreducible": "$0;\nif ($4)\n  goto $3_rest;\n$3: {\n@\n}\n$3_rest: {\n@\n}\n$2;\n"
    "if ($1)\n  goto $3;",
    "labelled": "{\n@\n}\n$0:;",
    "try": "try {\n@\n} catch ($0) {\n@\n}",
    "lambda": "repeat($0, [&](int $1) {\n@\n});",
}
"""How each kind of statement is printed. `$n` is its nth word, and each `@` its next body."""
LOOPS = {"for", "while", "while-step", "do", "forever"}
"""The kinds that `break` and `continue` refer to."""

type Body = tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Statement:
    kind: str
    words: tuple[str, ...] = ()
    bodies: tuple[Body, ...] = ()
    needed: bool = False
    """Without it, the function might not end or might return no value."""

    def __str__(self) -> str:
        bodies = (indent("\n".join(map(str, body)), "  ") for body in self.bodies)

        def fill(hole: re.Match[str]) -> str:
            return self.words[int(hole[1])] if hole[1] else next(bodies)

        return re.sub(r"\$(\d)|@", fill, FORMS[self.kind])

    def reworded(self, change: Callable[[str], str]) -> Statement:
        bodies = tuple(tuple(each.reworded(change) for each in body) for body in self.bodies)
        return replace(self, words=tuple(map(change, self.words)), bodies=bodies)

    def jumps(self) -> set[str]:
        """How control can leave it early: `break`, `continue`, `return`, or the label of a goto."""
        if self.kind in ("break", "continue", "return", "goto"):
            return {self.words[0] if self.kind == "goto" else self.kind}
        inner = {jump for body in self.bodies for each in body for jump in each.jumps()}
        if self.kind in LOOPS:
            return inner - {"break", "continue"}
        if self.kind == "switch":
            return inner - {"break"}
        return inner - {self.words[0]} if self.kind == "labelled" else inner


def line(text: str) -> Statement:
    return Statement("line", (text,))


def declaration(text: str) -> Statement:
    return Statement("declaration", (text,))


def when(condition: str, *body: Statement) -> Statement:
    return Statement("if", (condition,), (body,))


def walk(body: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement, each before those inside it."""
    for statement in body:
        yield statement
        for inner in statement.bodies:
            yield from walk(inner)


@dataclass(frozen=True)
class Definition:
    name: str
    prefix: str
    """All that stands before the name: template header, attributes, linkage and result type."""
    parameters: tuple[str, ...]
    body: Body

    @property
    def head(self) -> str:
        return f"{self.prefix} {self.name}({', '.join(self.parameters) or 'void'})"

    @property
    def is_template(self) -> bool:
        return self.prefix.startswith("template")

    def __str__(self) -> str:
        return f"{self.head} {Statement('block', (), (self.body,))}"


@dataclass(frozen=True)
class Program:
    cpp: bool
    functions: tuple[Definition, ...]
    variables: tuple[str, ...] = ()
    """Definitions of global variables that name functions."""

    @property
    def file_name(self) -> str:
        return "program.cpp" if self.cpp else "program.c"

    def __str__(self) -> str:
        prototypes = [f"{function.head};" for function in self.functions if function.name != "main"]
        parts = ["\n".join([*prototypes, *self.variables]), *map(str, self.functions)]
        code = "\n\n".join(filter(None, parts))
        return f"{prelude(code)}\n\n{code}\n"

    def statements(self) -> list[tuple[Definition, Statement]]:
        return [(function, each) for function in self.functions for each in walk(function.body)]

    def with_functions(self, functions: Iterable[Definition]) -> Program:
        return replace(self, functions=tuple(functions))

    def replacing(self, old: Statement, *new: Statement) -> Program:
        def rewritten(body: Body) -> Iterator[Statement]:
            for each in body:
                if each is old:
                    yield from new
                elif old in walk([each]):
                    yield replace(each, bodies=tuple(tuple(rewritten(b)) for b in each.bodies))
                else:
                    yield each

        return self.with_functions(
            replace(function, body=tuple(rewritten(function.body))) for function in self.functions
        )

    def without_unused(self) -> Program:
        """Less the functions that neither `main` nor a variable leads to."""
        names = {"main", *re.findall(r"\w+", " ".join(self.variables))}
        for _ in self.functions:
            used = [function for function in self.functions if function.name in names]
            words = (word for f in used for each in walk(f.body) for word in each.words)
            names.update(re.findall(r"\w+", " ".join(words)))
        return self.with_functions(used)
