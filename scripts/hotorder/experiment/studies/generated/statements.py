"""Random statements. Every loop ends whatever its body does, and every index is in bounds."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from hotorder.experiment.studies.generated.expressions import LOCALS, Callee, Expressions, Variables
from hotorder.experiment.studies.generated.prelude import SIZE
from hotorder.experiment.studies.generated.syntax import Body, Statement, declaration, line, when

DEEPEST = 4
LOOP_KINDS = {"for": 14, "while": 3, "do": 2, "forever": 1, "goto-loop": 0.6, "irreducible": 0.3}


class Header(NamedTuple):
    """What controls a loop."""

    start: str
    condition: str
    step: str
    trips: float
    subscript: str = ""
    value: str = ""
    """The body may use the counter as a `subscript`, or as an unsigned `value`."""


@dataclass
class Statements(Expressions):
    cpp: bool = False
    room: int = 0
    """How many more statements the function should get. At 0, only simple ones are made."""
    names: int = 0

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def body(self, scope: Variables, most: int = 3) -> Body:
        return tuple(self.statement(scope) for _ in range(self.random.randint(1, most)))

    def nested(self, scope: Variables, share: float = 1, most: int = 2) -> Body:
        return self.body(replace(scope, runs=scope.runs * share, depth=scope.depth + 1), most)

    def statement(self, scope: Variables) -> Statement:
        self.room -= 1
        self.cost += scope.runs
        compound = (self.room > 0 and scope.depth < DEEPEST) / (1 + scope.depth / 2)
        loops = compound * (scope.budget >= 8)
        effects, callees = not scope.pure, self.affordable(scope)
        plain = [c for c in callees if not (c.limit or c.template or c.pointers)]
        objects = self.cpp and effects
        return self.choose(
            (4, lambda: self.assignment(scope)),
            (1.5 * effects, lambda: self.store(scope)),
            (1.2 * effects, lambda: when(self.condition(scope), self.store(scope))),
            (0.6, lambda: self.one_line(scope)),
            (3.5 * bool(callees), lambda: self.call_statement(scope, self.pick(*callees))),
            (0.5 * (len(plain) > 1), lambda: self.indirect_call(scope, plain)),
            (0.8 * len(scope.jumps), lambda: self.early_exit(scope)),
            (1.2 * scope.may_throw, lambda: self.throw(scope)),
            (5 * compound, lambda: self.branch(scope)),
            (1.8 * compound, lambda: self.switch(scope)),
            (6 * loops, lambda: self.loop(scope)),
            (2.5 * loops, lambda: self.array_loop(scope)),
            (0.5 * loops, lambda: self.search(scope)),
            (1.5 * compound * objects, lambda: self.try_block(scope)),
            (1.2 * compound * objects, lambda: self.guarded(scope)),
            (0.7 * loops * objects, lambda: self.container(scope)),
            (0.7 * loops * self.cpp, lambda: self.lambda_loop(scope)),
        )

    def assignment(self, scope: Variables) -> Statement:
        target = self.pick(*LOCALS)
        return self.choose(
            (6, lambda: line(f"{target} {self.pick('+=', '^=', '=')} {self.expression(scope)};")),
            (1, lambda: line(f"{target} = {target} * 31 + {self.operand(scope)};")),
            (1, lambda: line("count++;")),
            (not scope.pure, lambda: line("value = next_random();")),
        )

    def store(self, scope: Variables) -> Statement:
        array = self.pick("table", "table", "bytes", *["dst"] * 4 * scope.pointers)
        target = self.pick(*[f"{array}[{self.index(scope)}]"] * 3, "total")
        return line(f"{target} {self.pick('=', '+=')} {self.expression(scope)};")

    def one_line(self, scope: Variables) -> Statement:
        """Several blocks on one line, or at one location as a macro's are."""
        first, second = self.assignment(scope), self.assignment(scope)
        return self.choose(
            (2, lambda: line(f"if ({self.condition(scope)}) {first}")),
            (1, lambda: line(f"if ({self.condition(scope)}) {first} else {second}")),
            (1, lambda: line(f"CLAMP({self.pick(*LOCALS)}, {self.pick(255, 1000, 65535)});")),
            (1, lambda: line("if (mode > 2) __builtin_abort();")),
        )

    def call_statement(self, scope: Variables, callee: Callee) -> Statement:
        target = f"{self.pick(*LOCALS)} {self.pick('+=', '+=', '^=', '=')}"
        return Statement("call", (target, *self.call(scope, callee)))

    def indirect_call(self, scope: Variables, callees: list[Callee]) -> Statement:
        """Through a table of functions, or a virtual method."""
        targets = self.random.sample(callees, min(len(callees), self.pick(2, 3)))
        _, arguments = self.call(scope, max(targets, key=lambda callee: callee.cost))
        chosen = f"steps[{self.operand(scope)} % {len(targets)}]"
        if self.cpp:
            lines = [f"static const StepOf<{c.name}> {c.name}_step;" for c in targets]
            objects = ", ".join(f"&{callee.name}_step" for callee in targets)
            lines += [f"static const Step *const steps[] = {{{objects}}};"]
            chosen += "->apply"
        else:
            names = ", ".join(callee.name for callee in targets)
            lines = [f"static unsigned (*const steps[])(unsigned, unsigned) = {{{names}}};"]
        body = (*map(declaration, lines), line(f"sum += {chosen}({arguments});"))
        return Statement("block", (), (body,))

    def early_exit(self, scope: Variables) -> Statement:
        jump = self.pick(*scope.jumps)
        if jump == "continue":
            return when(self.condition(scope), Statement(jump))
        leave = {"break": Statement(jump), "return": Statement(jump, (self.arithmetic(scope),))}
        return when(self.rare_condition(scope), leave.get(jump, Statement("goto", (jump,))))

    def throw(self, scope: Variables) -> Statement:
        self.cost += 5 * scope.runs  # unwinding is slow
        error = self.pick(*[f"Error{{unsigned({self.operand(scope)})}}"] * 3, "Timeout()")
        return when(self.rare_condition(scope), line(f"throw {error};"))

    def branch(self, scope: Variables) -> Statement:
        condition, taken = self.condition(scope), self.nested(scope, 0.5)
        if self.random.random() < 0.5:
            return when(condition, *taken)
        chained = self.room > 0 and self.random.random() < 0.3
        other = (self.branch(scope),) if chained else self.nested(scope, 0.5)
        return Statement("if-else", (condition,), (taken, other))

    def switch(self, scope: Variables) -> Statement:
        """Dense or sparse. Some cases fall through, and some switches become lookup tables."""
        cases = self.random.randint(2, 7)
        span = self.pick(cases, cases + 1, cases + 3, 40, 100)
        labels = [f"case {n}:" for n in sorted(self.random.sample(range(span), cases))]
        labels += ["default:"] * (self.random.random() < 0.7)
        inner = replace(scope, jumps=tuple(jump for jump in scope.jumps if jump != "break"))
        lookup = self.random.random() < 0.2
        body = []
        for label in labels:
            code = self.choose(
                (lookup, lambda: (line(f"value = {self.random.randrange(200)};"),)),
                (not lookup, lambda: self.nested(inner, 1 / cases, most=1)),
            )
            code = self.random.choices([(*code, Statement("break")), code, ()], (8, 1.5, 1))[0]
            body.append(Statement("case", (label,), (code,)))
        return Statement("switch", (f"{self.operand(scope)} % {span}",), (tuple(body),))

    def bound(self, scope: Variables) -> tuple[str, float]:
        """A trip count below SIZE, and its mean."""
        most = max(2, min(SIZE - 1, scope.budget / 3))
        trips = round(math.exp(self.random.uniform(math.log(2), math.log(most))))
        least = self.random.randint(1, trips // 2)
        varying = f"(int)({self.pick('x', 'y', self.operand(scope))} % {trips - least + 1})"
        return self.choose(
            (4, lambda: (str(trips), trips)),
            (3, lambda: (varying, (trips - least) / 2)),
            (2, lambda: (f"{least} + {varying}", (trips + least) / 2)),
            (bool(scope.indices) and most > 40, lambda: (scope.indices[-1], 20.0)),
            (3 * scope.template, lambda: ("N", 7.0)),
        )

    def header(self, scope: Variables, i: str, counted: bool = False) -> Header:
        """A loop whose counter is `i`. It is an index, unless the loop follows data."""
        (bound, trips), stride = self.bound(scope), self.pick(2, 2, 3, 4, 8)
        start = f"int {i} = 0"
        if not bound.isalnum():  # the body may change what it is computed from
            start, bound = f"{start}, {i}_end = {bound}", f"{i}_end"
        upwards = Header(start, f"{i} < {bound}", f"{i}++", trips, i)
        if counted:
            return self.pick(*[upwards] * 5, upwards._replace(step=f"{i} += {stride}"))
        top, seed = self.bound(scope), self.operand(scope)
        digits = self.pick((f"{i} >>= 1", 10), (f"{i} /= 10", 3), (f"{i} &= {i} - 1", 5))
        headers = {
            upwards: 8,
            upwards._replace(condition=f"{i} <= {bound}"): 1,
            upwards._replace(step=f"{i} += {stride}", trips=trips / stride): 2,
            upwards._replace(step=f"{i} += 1 + bytes[{i}] % 4", trips=trips / 2): 0.5,
            upwards._replace(condition=f"{i} < {bound} && {self.rare_stop(i)}"): 1,
            Header(f"int {i} = {top[0]}", f"{i} > 0", f"{i}--", top[1], i): 2,
            Header(f"int {i} = {top[0]}", f"{i} >= 0", f"{i} -= {stride}", top[1] / stride, i): 0.5,
            Header(f"int {i} = 1", f"{i} < {self.pick(16, 100, 'SIZE')}", f"{i} *= 2", 7, i): 0.7,
            Header(f"int {i} = {seed} % SIZE", f"{i} > 0", f"{i} = parent[{i}]", 7, i): 1,
            Header(f"int {i} = {seed} % SIZE", f"text[{i}]", f"{i} = ({i} + 1) % SIZE", 12, i): 1,
            Header(f"unsigned {i} = {seed}", f"{i} != 0", *digits, value=i): 1.5,
        }
        return self.random.choices(list(headers), list(headers.values()))[0]

    def rare_stop(self, i: str) -> str:
        return self.pick(f"data[{i}] < {self.random.randint(900, 999)}", f"bytes[{i}] != 7")

    def inside(self, scope: Variables, header: Header, *jumps: str) -> Variables:
        """The scope of a loop's body, which gains `jumps`."""
        trips = max(header.trips, 1)
        self.cost += 2 * scope.runs * trips
        return replace(
            scope,
            budget=scope.budget / trips,
            runs=scope.runs * trips,
            depth=scope.depth + 1,
            indices=(*scope.indices, *filter(None, [header.subscript])),
            values=(*scope.values, *filter(None, [header.value] * 3)),
            jumps=(*(jump for jump in scope.jumps if jump not in ("break", "continue")), *jumps),
        )

    def counter(self, scope: Variables) -> str:
        """The usual name of a `for` loop's counter."""
        return next(i for i in "ijklmn" if i not in (*scope.indices, *scope.values))

    def loop(self, scope: Variables) -> Statement:
        kind = self.random.choices(list(LOOP_KINDS), list(LOOP_KINDS.values()))[0]
        i = self.counter(scope) if kind == "for" else self.fresh("n")
        header = self.header(scope, i)
        if kind == "while" and self.random.random() < 0.3:
            bound, trips = self.bound(scope)
            kind, header = "while-step", Header(f"int {i} = {bound}", f"{i}-- > 0", "", trips, i)
        # In a `while` or a `do`, `continue` would skip the step.
        jumps = ["break"] * (kind not in ("goto-loop", "irreducible"))
        jumps += ["continue"] * (kind in ("for", "while-step"))
        inner, words = self.inside(scope, header, *jumps), header[:3]
        if kind == "forever":  # before the test, the counter may be out of bounds
            before = replace(inner, indices=scope.indices, values=scope.values)
            return Statement(kind, words, (self.body(before, 1), self.body(inner, 2)))
        if kind == "irreducible":
            entries = (*words, self.fresh("again"), self.comparison(scope))
            return Statement(kind, entries, (self.body(inner, 1), self.body(inner, 2)))
        label = [self.fresh("again")] if kind == "goto-loop" else []
        return Statement(kind, (*words, *label), (self.body(inner),))

    def array_loop(self, scope: Variables) -> Statement:
        """A map, a filter or a reduction, which the vectorizer may take."""
        header = self.header(scope, i := self.counter(scope), counted=True)
        inner, target = self.inside(scope, header), self.pick(*LOCALS)
        source = f"{self.pick('data', 'table', *['src'] * 6 * scope.pointers)}[{i}]"
        written = f"{self.pick('table', 'bytes', *['dst'] * 6 * scope.pointers)}[{i}]"
        other = self.pick("x", "y", "7", i, f"data[{i}]", f"bytes[{i}]")
        term = f"{source} {self.pick(*'+*^')} {other}"
        test = f"{source} {self.pick('<', '>')} {self.random.randint(10, 990)}"
        store, stores = line(f"{written} {self.pick('=', '+=')} {term};"), not scope.pure
        body = self.choose(
            (3, lambda: line(f"{target} {self.pick('+=', '+=', '^=', '|=')} {term};")),
            (2, lambda: when(test, line(f"{target} += {self.pick('1', source)};"))),
            (1, lambda: when(f"{source} > {target}", line(f"{target} = {source};"))),
            (3 * stores, lambda: store),
            (2 * stores, lambda: when(test, store)),
            (0.7 * stores, lambda: line(f"{written} = {self.pick('0', source)};")),
            (0.7 * stores, lambda: line(f"weights[{i}] = weights[{i}] * 0.5f + 0.25f;")),
            (1, lambda: self.assignment(inner)),
        )
        return Statement("for", header[:3], ((body,),))

    def search(self, scope: Variables) -> Statement:
        """A loop that a `goto` leaves from any depth."""
        label = self.fresh("done")
        header = self.header(scope, self.counter(scope))
        inner = self.inside(scope, header, label)
        leave = when(self.rare_condition(inner), Statement("goto", (label,)))
        loop = Statement("for", header[:3], ((*self.body(inner, 2), leave),))
        return Statement("labelled", (label,), ((loop, self.assignment(scope)),))

    def try_block(self, scope: Variables) -> Statement:
        inner = replace(scope, may_throw=True)
        throwers = [callee for callee in self.affordable(inner) if callee.throws]
        risk = self.call_statement(inner, self.pick(*throwers)) if throwers else self.throw(inner)
        caught = self.pick("const Error &error", "...") if scope.may_throw else "..."
        handler = self.nested(scope, 0.1, most=1)
        if caught != "...":
            handler = (line("sum += error.code;"), *handler)
        elif scope.may_throw:
            handler = (*handler, when(self.comparison(scope), line("throw;")))
        return Statement("try", (caught,), ((*self.nested(inner, most=1), risk), handler))

    def guarded(self, scope: Variables) -> Statement:
        """A block with a destructor to run on every way out."""
        guard = declaration(f"Guard {self.fresh('guard')}({self.operand(scope)} + 1);")
        return Statement("block", (), ((guard, *self.nested(scope)),))

    def container(self, scope: Variables) -> Statement:
        name, kind = self.fresh("items"), self.pick("unsigned", "unsigned", "unsigned char")
        header = self.header(scope, self.counter(scope))
        inner = self.inside(scope, header, "break", "continue")
        self.cost += 8 * inner.runs
        push = line(f"{name}.push({self.expression(inner)});")
        push = self.pick(push, when(self.comparison(inner), push))
        loop = Statement("for", header[:3], ((push, self.statement(inner)),))
        return Statement("block", (), ((declaration(f"Vector<{kind}> {name};"), loop),))

    def lambda_loop(self, scope: Variables) -> Statement:
        (bound, trips), i = self.bound(scope), self.counter(scope)
        inner = replace(self.inside(scope, Header("", "", "", trips, i)), jumps=())
        return Statement("lambda", (bound, i), (self.body(inner, 2),))
