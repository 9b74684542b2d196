"""One table as CSV, Markdown and LaTeX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from hotorder.experiment.sheets import write_csv

PUBLISHED = " published"
"""The suffix of a column that holds the thesis's value for the column of that name."""
PROSE = 32
"""A column with longer text than this is prose."""


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    frame: pd.DataFrame
    sections: Sequence[str] = ()
    """Columns by which Markdown and LaTeX cut it into smaller tables."""
    digits: int = 2

    def write(self, suite: str, csv: Path, markdown: Path, latex: Path) -> None:
        title, note = f"{self.title} (suite: {suite})", self.note
        frame = self.frame.round(self.digits) if len(self.frame) else pd.DataFrame({"note": [note]})
        write_csv(frame.assign(suite=suite)[["suite", *frame.columns]], csv)
        if any(column.endswith(PUBLISHED) for column in self.frame.columns):
            note += (
                " Values in parentheses are published, from the thesis; the others are measured."
            )
        pages = [f"# {_markdown(title)}", note]
        sheets = [f"\\paragraph{{{_latex(title)}}} {_latex(note.replace('`', ''))}"]
        for heading, part in self._parts():
            sides = ["right" if _numeric(self.frame[c]) else "left" for c in part]
            style = {"disable_numparse": True, "colalign": sides}
            for_markdown, for_latex = (part.map(f).rename(columns=f) for f in (_markdown, _latex))
            pages += [f"## {_markdown(heading)}"] if heading else []
            pages += [tabulate(for_markdown.values, list(for_markdown), "pipe", **style)]
            body = tabulate(for_latex.values, list(for_latex), "latex_raw", **style)
            body = body.replace(body.partition("\n")[0], _tabular(part, sides), 1)
            caption = _latex(f"{title}. {heading}".strip())
            sheets += [
                f"\\begin{{table}}\n\\centering\\small\n\\caption{{{caption}}}\n{body}\n\\end{{table}}"
            ]
        markdown.write_text("\n\n".join(pages) + "\n", encoding="utf-8")
        latex.write_text("\n\n".join(sheets) + "\n", encoding="utf-8")

    def _parts(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each section with its heading, as text, each published value beside ours."""
        text = self.frame.map(self._format)
        for column in [column for column in text.columns if column.endswith(PUBLISHED)]:
            beside = text.pop(column).map(lambda value: f" ({value})" if value else "")
            text[column.removesuffix(PUBLISHED)] += beside
        if not self.sections or text.empty:
            yield from [("", text)] if len(text) else []
            return
        for values, part in text.groupby(list(self.sections), sort=False):
            heading = ", ".join(f"{k}: {v}" for k, v in zip(self.sections, values, strict=True))
            yield heading.capitalize()[0] + heading[1:], part.drop(columns=list(self.sections))

    def _format(self, value: object) -> str:
        if value is None or value is pd.NA or value != value:
            return ""
        return f"{value:.{self.digits}f}" if isinstance(value, float) else str(value)


def _numeric(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column)


def _tabular(part: pd.DataFrame, sides: Sequence[str]) -> str:
    """The opening of a LaTeX table, in which columns of prose wrap."""
    prose = (part.map(len).max() > PROSE).tolist()
    wrapped = f"p{{{0.5 / max(sum(prose), 1):.2f}\\linewidth}}"
    columns = (wrapped if wraps else side[0] for wraps, side in zip(prose, sides, strict=True))
    return f"\\begin{{tabular}}{{{''.join(columns)}}}"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _latex(text: str) -> str:
    named = {
        "\\": "backslash",
        "~": "asciitilde",
        "^": "asciicircum",
        "<": "less",
        ">": "greater",
        "|": "bar",
    }
    special = r"[\\~^<>|&%$#_{}]|^[\[*]"

    def escape(match: re.Match[str]) -> str:
        if match[0] in named:
            return f"\\text{named[match[0]]}{{}}"
        return f"{{{match[0]}}}" if match[0] in "[*" else f"\\{match[0]}"

    return re.sub(special, escape, text)
