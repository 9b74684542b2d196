"""One table as CSV, Markdown and LaTeX."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype

from hotorder.experiment.csv_files import write_csv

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

    def write(self, suite: str, files: Mapping[str, Path]) -> None:
        """In all three forms, to the `csv`, the `markdown` and the `latex` of `files`."""
        title, note = f"{self.title} (suite: {suite})", self.note
        frame = self.frame.round(self.digits) if len(self.frame) else pd.DataFrame({"note": [note]})
        write_csv(frame.assign(suite=suite)[["suite", *frame.columns]], files["csv"])
        if any(column.endswith(PUBLISHED) for column in self.frame.columns):
            note += (
                " Values in parentheses are published, from the thesis; the others are measured."
            )
        markdown = [f"# {_markdown(title)}", note]
        latex = [f"\\paragraph{{{_latex(title)}}} {_latex(note.replace('`', ''))}"]
        for heading, part in self._parts():
            sides = ["right" if is_numeric_dtype(self.frame[c]) else "left" for c in part]
            escaped = part.map(_markdown).rename(columns=_markdown)
            markdown += [f"## {_markdown(heading)}"] if heading else []
            markdown += [escaped.to_markdown(index=False, disable_numparse=True, colalign=sides)]
            latex += [_latex_table(part, sides, f"{title}. {heading}".strip())]
        for form, paragraphs in {"markdown": markdown, "latex": latex}.items():
            files[form].write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")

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


def _latex_table(part: pd.DataFrame, sides: Sequence[str], caption: str) -> str:
    """Columns of prose wrap. The rules are plain ones, so that no package is needed."""
    prose = (part.map(len).max() > PROSE).tolist()
    wrapped = f"p{{{0.5 / max(sum(prose), 1):.2f}\\linewidth}}"
    columns = (wrapped if wraps else side[0] for wraps, side in zip(prose, sides, strict=True))
    commands = {"small": "", "toprule": "hline", "midrule": "hline", "bottomrule": "hline"}
    style = part.map(_latex).rename(columns=_latex).style.hide(axis="index")
    style.set_table_styles([{"selector": k, "props": f":{v};"} for k, v in commands.items()])
    return style.to_latex(
        column_format="".join(columns), caption=_latex(caption), position_float="centering"
    ).rstrip()


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _latex(text: str) -> str:
    """pandas escapes no caption, nor `<`, `>` and `|`, which LaTeX's usual fonts print wrongly."""
    names = "backslash asciitilde asciicircum less greater bar".split()
    named = dict(zip("\\~^<>|", names, strict=True))
    special = r"[\\~^<>|&%$#_{}]|^[\[*]"

    def escape(match: re.Match[str]) -> str:
        if match[0] in named:
            return f"\\text{named[match[0]]}{{}}"
        return f"{{{match[0]}}}" if match[0] in "[*" else f"\\{match[0]}"

    return re.sub(special, escape, text)
