"""Random expressions. All arithmetic is unsigned, and no expression has a side effect."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from hotorder.experiment.studies.generated.prelude import SIZE

LOCALS = ("sum", "value", "count")
"""Every function declares these, and assigns to no other variable of its own but loop counters."""


@dataclass(frozen=True)
class Callee:
    """What a caller must know of a function."""

    name: str
    cost: float
    """About how many blocks one call runs."""
    limit: int = 0
    """If set, the first argument must be less: it is the depth of a recursion."""
    pure: bool = False
    throws: bool = False
    template: bool = False
    pointers: bool = False
    """Whether it also takes an array to write and one to read."""


@dataclass(frozen=True)
class Variables:
    """What the code at one point of a function may do."""

    budget: float
    """About how many blocks one execution of a statement here may run."""
    pure: bool = False
    may_throw: bool = False
    pointers: bool = False
    template: bool = False
    runs: float = 1
    """About how often it is reached in one call."""
    depth: int = 0
    indices: tuple[str, ...] = ()
    """The counters of the loops around it that are valid indices."""
    values: tuple[str, ...] = ("x", "y", *LOCALS)
    jumps: tuple[str, ...] = ("return",)
    """Any of `break`, `continue`, `return` and labels."""


@dataclass
class Expressions:
    random: Random
    callees: list[Callee] = field(default_factory=list)
    cost: float = 0
    """About how many blocks the code made so far runs in one call of its function."""

    def choose[Item](self, *options: tuple[float, Callable[[], Item]]) -> Item:
        """Make one of several things, each with its weight."""
        weights, makers = zip(*options, strict=True)
        chosen: Callable[[], Item] = self.random.choices(makers, weights)[0]
        return chosen()

    def pick[Item](self, *items: Item) -> Item:
        return self.random.choice(items)

    def index(self, scope: Variables) -> str:
        return self.choose(
            (6 * bool(scope.indices), lambda: scope.indices[-1]),
            (bool(scope.indices), lambda: self.pick(*scope.indices)),
            (len(scope.indices) > 1, lambda: f"({' + '.join(scope.indices[-2:])}) % SIZE"),
            (1.5, lambda: f"{self.pick(*scope.values)} % SIZE"),
            (0.3, lambda: str(self.random.randrange(SIZE))),
        )

    def element(self, scope: Variables) -> str:
        array = self.pick("data", "data", "table", *["src"] * 4 * scope.pointers)
        return f"{array}[{self.index(scope)}]"

    def operand(self, scope: Variables) -> str:
        """An unsigned variable or array element."""
        if self.random.random() < (0.55 if scope.indices else 0.25):
            return self.element(scope)
        return self.pick(*scope.values)

    def arithmetic(self, scope: Variables) -> str:
        """Code that has no branch."""
        left = self.operand(scope)
        right = self.choose(
            (4, lambda: self.operand(scope)),
            (2, lambda: str(self.random.randint(1, 99))),
            (2 * bool(scope.indices), lambda: self.pick(*scope.indices)),
            (1, lambda: f"bytes[{self.index(scope)}]"),
            (scope.template, lambda: "N"),
        )
        return self.choose(
            (3, lambda: left),
            (5, lambda: f"{left} {self.pick(*'++-*^')} {right}"),
            (2, lambda: f"{left} * {self.pick(3, 5, 17, 31, 33)} + {right}"),
            (1, lambda: f"({left} {self.pick('>>', '<<')} {self.random.randint(1, 7)}) ^ {right}"),
            (1, lambda: f"{left} {self.pick(*'/%')} {self.pick(3, 7, 10, 16, 100)}"),
            (0.2, lambda: f"{left} / ({right} | 1)"),
        )

    def expression(self, scope: Variables) -> str:
        def one() -> str:
            return self.operand(scope)

        pure = [callee for callee in self.affordable(scope) if callee.pure]
        return self.choose(
            (10, lambda: self.arithmetic(scope)),
            (1, lambda: f"{self.comparison(scope)} ? {one()} : {self.arithmetic(scope)}"),
            (0.5, lambda: f"{self.pick('MIN', 'MAX')}({one()}, {one()})"),
            (3 * bool(pure), lambda: "{}({})".format(*self.call(scope, self.pick(*pure)))),
        )

    def comparison(self, scope: Variables) -> str:
        """True anywhere from never to always. Some do not change within a loop."""
        number, order = self.random.randint, self.pick("<", ">", "<=", ">=")
        equal, left = self.pick("==", "==", "!="), self.operand(scope)
        return self.choose(
            (4, lambda: f"{left} % {self.pick(2, 3, 4, 5, 7, 10)} {equal} 0"),
            (2, lambda: f"({left} & {self.pick(1, 2, 3, 4, 7, 8)}) {equal} 0"),
            (2, lambda: f"{left} % 100 {order} {number(2, 98)}"),
            (4, lambda: f"{self.element(scope)} {order} {number(10, 990)}"),
            (2, lambda: f"{left} {order} {self.operand(scope)}"),
            (1, lambda: f"bytes[{self.index(scope)}] {order} {number(5, 250)}"),
            (0.5, lambda: f"weights[{self.index(scope)}] {order} 0.{number(1, 9)}f"),
            (1.5 * bool(scope.indices), lambda: f"{scope.indices[-1]} {order} {number(1, 12)}"),
            (0.7, lambda: f"mode {equal} {number(0, 2)}"),
            (scope.template, lambda: f"N {order} {number(2, 8)}"),
        )

    def condition(self, scope: Variables) -> str:
        pure = [callee for callee in self.affordable(scope) if callee.pure]
        joint = self.pick(" && ", " || ")
        return self.choose(
            (10, lambda: self.comparison(scope)),
            (3, lambda: joint.join(self.comparison(scope) for _ in range(self.pick(2, 2, 2, 3)))),
            (bool(pure), lambda: "{}({}) % 3 == 0".format(*self.call(scope, self.pick(*pure)))),
        )

    def rare_condition(self, scope: Variables) -> str:
        """Most early exits are seldom taken."""
        return self.choose(
            (2, lambda: f"{self.operand(scope)} % {self.pick(11, 17, 29, 61, 127)} == 3"),
            (2, lambda: f"data[{self.index(scope)}] % 1000 > {self.random.randint(850, 995)}"),
            (1, lambda: self.condition(scope)),
        )

    def affordable(self, scope: Variables) -> list[Callee]:
        """The functions that can be called here."""
        return [
            callee
            for callee in self.callees
            if callee.cost <= scope.budget
            and (callee.pure or not scope.pure)
            and (scope.may_throw or not callee.throws)
        ]

    def call(self, scope: Variables, callee: Callee) -> tuple[str, str]:
        """The callee's name and arguments. Some are constants, which inlining propagates."""
        self.cost += scope.runs * callee.cost
        arguments = [
            self.choose(
                (5, lambda: self.arithmetic(scope)),
                (2 * bool(scope.indices), lambda: scope.indices[-1]),
                (1, lambda: str(self.random.randint(0, 60))),
            )
            for _ in "xy"
        ]
        if callee.limit:
            depths = f"{self.operand(scope)} % {callee.limit}", self.random.randrange(callee.limit)
            arguments[0] = str(self.random.choices(depths, (4, 1))[0])
        if callee.pointers:
            arguments += [self.pick("table", "table", "data"), self.pick("data", "data", "table")]
        instance = f"<unsigned{self.pick('', ' long')}, {self.pick(2, 4, 7, 16)}>"
        return callee.name + instance * callee.template, ", ".join(arguments)
