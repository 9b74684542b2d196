"""Making a failing program smaller while it still fails."""

from collections.abc import Callable, Iterator

from hotorder.experiment.studies.generated.syntax import Body, Program, Statement, walk


def shrink(program: Program, fails: Callable[[Program], bool], tries: int = 300) -> Program:
    """Delete statements, or put a body in its statement's place, as long as `fails` holds.

    Larger statements are tried first, and `fails` is called at most `tries` times. A candidate
    always ends and has no undefined behaviour, but it may not compile, and then must not count
    as failing.
    """
    rejected: set[tuple[str, str, Body]] = set()
    while True:
        for key, candidate in _candidates(program):
            if key in rejected:
                continue
            if not tries:
                return program
            tries -= 1
            if fails(candidate):
                program = candidate
                break
            rejected.add(key)
        else:
            return program


def _candidates(program: Program) -> Iterator[tuple[tuple[str, str, Body], Program]]:
    """Smaller programs, each with a key for the change that made it."""
    found = program.statements()
    needed = {inner for _, each in found if each.needed for inner in walk([each])}
    for function, statement in sorted(found, key=lambda pair: -len(list(walk(pair[1:])))):
        if statement not in needed and statement.kind != "declaration":
            for rest in [(), *_hoistable(statement)]:
                key = (function.name, str(statement), rest)
                yield key, program.replacing(statement, *rest).without_unused()


def _hoistable(statement: Statement) -> list[Body]:
    """A `continue` may not be moved out to another loop, where it could skip the step."""
    bodies = [case.bodies[0][:1] for case in walk([statement]) if case.kind == "case"]
    bodies = bodies if statement.kind == "switch" else list(statement.bodies)
    allowed = statement.jumps()
    return [
        body
        for body in bodies
        if body and statement.kind != "case" and all(each.jumps() <= allowed for each in body)
    ]
