"""Tables that fit the page of a plain `article`, with no package.

Without packages LaTeX neither scales a table nor breaks it, so the sizes are estimated here, in
points and on the safe side. Text wraps, and what is still too wide or too long is continued in a
further table.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import pandas as pd

PAGE_WIDTH, PAGE_HEIGHT = 345, 550
LINE, CAPTION_LINE = 9.5, 12
GAP = 5
"""Between two columns."""
NARROWEST = 78
"""No column of text is wrapped to less."""
WIDTHS = {"ijl.,:;'![]|": 2.6, " -f": 3.1, "rst()": 3.4, "cez": 3.8, "0123456789ago/": 4.3}
WIDTHS |= {"bdhknpquvxy_": 4.8, "MW": 8.8}
"""Of characters in the font of `\\footnotesize`. The others, such as capitals, have 7.1 at most."""
SUBSCRIPT = "\x0e{}\x0f"
"""Marks a subscript in the text of a cell."""
MOST_FLOATS = 12
"""LaTeX holds back only so many, so after these the page is cleared."""

_WIDTH = {character: width for characters, width in WIDTHS.items() for character in characters}
_WIDTH |= {"\x0e": 1.0, "\x0f": 0.0}
_ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"}
_ESCAPES |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}"}
_ESCAPES |= {"*": "{*}", "\x0e": r"\textsubscript{", "\x0f": "}"}


class Section(NamedTuple):
    caption: str
    name: str
    """Its label is made of these words."""
    cells: pd.DataFrame
    numeric: Collection[str]
    """The columns of numbers, which do not wrap as text does."""


def paragraph(title: str, text: str) -> str:
    return f"{{\\raggedright\\paragraph{{{_escape(title)}}} {_escape(text)}\\par}}"


def floats(sections: Iterable[Section]) -> Iterator[str]:
    """One `table` for each section, or several. The further ones end their label in -2, -3, ..."""
    used = Counter[str]()
    for section in sections:
        label = "tab:" + "-".join(re.findall(r"[a-z0-9_]+", section.name.lower()))
        for number, tabular in enumerate(_tabulars(section)):
            used[label] += 1
            lines = [
                r"\begin{table}[htbp]",
                rf"\centering\caption{{{_escape(section.caption)}{' Continued.' * (number > 0)}}}",
                rf"\label{{{label}{f'-{used[label]}' * (used[label] > 1)}}}",
                rf"\smallskip\footnotesize\setlength{{\tabcolsep}}{{{GAP / 2}pt}}",
                tabular,
                r"\end{table}",
            ]
            yield "\n".join(lines + [r"\clearpage"] * (used.total() % MOST_FLOATS == 0))


def _tabulars(section: Section) -> Iterator[str]:
    cells = section.cells.loc[:, (section.cells != "").any()]
    caption = CAPTION_LINE * (2 + len(_wrap(section.caption, 0.8 * PAGE_WIDTH)))
    flush_right = {n for n in cells if n in section.numeric and SUBSCRIPT[0] not in cells[n].sum()}
    layouts = (list(_column_groups(cells, section.numeric, stacked)) for stacked in (False, True))
    for widths in min(layouts, key=len):
        header = [_wrap(name, width) for name, width in widths.items()]
        room = PAGE_HEIGHT - caption - LINE * (2 + max(map(len, header)))
        sides = ["r" if name in flush_right else "l" for name in widths]
        top = [rf"\begin{{tabular}}{{@{{}}{''.join(sides)}@{{}}}}", r"\hline"]
        top += [" & ".join(map(_stack, header, sides, strict=True)) + r" \\", r"\hline"]
        for rows in _pages(cells[list(widths)], list(widths.values()), sides, room):
            yield "\n".join([*top, *rows, r"\hline", r"\end{tabular}"])


def _column_groups(
    cells: pd.DataFrame, numeric: Collection[str], stacked: bool
) -> Iterator[dict[str, float]]:
    """The columns of each table, with their widths. Those that name a row are in each.

    If `stacked`, a published value stands below the measured one and not beside it.
    """
    natural = {}
    for name in map(str, cells.columns):
        texts = " ".join(cells[name]).split() if stacked and name in numeric else cells[name]
        natural[name] = max(map(_width, [*texts, *_words(name)]))
    least = {n: width if n in numeric else min(width, NARROWEST) for n, width in natural.items()}

    def spare(names: Iterable[str]) -> float:
        return PAGE_WIDTH + GAP - sum(least[name] + GAP for name in names)

    first, *rest = natural
    keys = [first, *(name for name in rest[:1] if name not in numeric or name == "functions")]
    groups = [[*keys]]
    for name in list(natural)[len(keys) :]:
        if spare([*groups[-1], name]) < 0:
            groups.append([*keys])
        groups[-1].append(name)
    for group in groups:
        yield _widened({name: least[name] for name in group}, natural, spare(group))


def _widened(
    least: Mapping[str, float], natural: Mapping[str, float], spare: float
) -> dict[str, float]:
    """Share the spare width evenly among the columns that wrap, giving none more than it needs."""
    widths = dict(least)
    wanting = sorted(least, key=lambda name: natural[name] - least[name])
    for served, name in enumerate(wanting):
        widths[name] = min(natural[name], least[name] + spare / (len(wanting) - served))
        spare -= widths[name] - least[name]
    return widths


def _pages(
    cells: pd.DataFrame, widths: list[float], sides: list[str], room: float
) -> Iterator[list[str]]:
    rows, left = list[str](), room
    for row in cells.to_numpy():
        wrapped = list(map(_wrap, row, widths, strict=True))
        height = LINE * max(map(len, wrapped))
        if rows and height > left:
            yield rows
            rows, left = [], room
        rows.append(
            " & ".join(map(partial(_stack, base="t"), wrapped, sides, strict=True)) + r" \\"
        )
        left -= height
    yield rows


def _stack(lines: list[str], side: str, base: str = "b") -> str:
    text = r"\\".join(map(_escape, lines))
    nested = rf"\begin{{tabular}}[{base}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
    return nested if len(lines) > 1 else text


def _wrap(text: str, width: float) -> list[str]:
    """Break after spaces and hyphens, and within a word only if it is longer than a line."""
    lines = [""]
    for word in _words(text):
        for piece in [word] if _width(word) <= width else word:
            if _width(lines[-1] + piece) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip(" ") for line in lines]


def _words(text: str) -> list[str]:
    return re.findall(r"[^ -]*[ -]|[^ -]+", text)


def _width(text: str) -> float:
    return sum(_WIDTH.get(character, 7.1) for character in text.rstrip(" "))


def _escape(text: str) -> str:
    """`<`, `>` and `|` too, which LaTeX's usual fonts print wrongly."""
    return text.translate(str.maketrans(_ESCAPES))
