"""One table as CSV, Markdown, LaTeX and HTML."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype

from hotorder.experiment.csv_files import write_csv
from hotorder.report import latex

PUBLISHED = " published"
"""The suffix of a column that holds the thesis's value for the column of that name."""
FUNCTIONS = " functions"
"""The suffix of a column that holds how many functions each cell of that column rests on."""
PUBLISHED_NOTE = "Values in parentheses are published, from the thesis; the others are measured."
HTML_HEAD = """<!doctype html>
<meta charset="utf-8">
<style>
body { margin: 1.5rem; font: 14px/1.45 system-ui, sans-serif } h1 { font-size: 1.4rem }
h2 { font-size: 1.05rem } p { max-width: 60rem } table { border-collapse: collapse }
th, td { padding: .15rem .6rem; text-align: left; border-bottom: 1px solid #ddd }
</style>
"""


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    frame: pd.DataFrame
    sections: Sequence[str] = ()
    """Columns by which each form but CSV cuts it into smaller tables."""
    digits: int = 2

    def write(self, suite: str, files: Mapping[str, Path]) -> None:
        """To the `csv`, the `markdown` and the `latex` of `files`, and to any `html`."""
        title = f"{self.title} (suite: {suite})"
        frame = (
            self.frame.round(self.digits)
            if len(self.frame)
            else pd.DataFrame({"note": [self.note]})
        )
        write_csv(frame.assign(suite=suite)[["suite", *frame.columns]], files["csv"])
        forms = {
            "markdown": self._markdown(title),
            "latex": self._latex(title, f"{suite} {files['latex'].stem}"),
            "html": self._html(title),
        }
        for form in forms.keys() & files.keys():
            files[form].write_text("\n\n".join(forms[form]) + "\n", encoding="utf-8")

    def _markdown(self, title: str) -> Iterator[str]:
        yield f"# {_escape(title)}"
        yield " ".join([self.note, *self._legend(self.frame, "`n`")])
        for section, rows in self._sections():
            if section:
                yield f"## {_escape(_heading(section))}"
            cells = self._cells(rows, " n={}").map(_escape)
            sides = list(map(self._side, cells.columns))
            cells = cells.rename(columns=_escape)
            yield cells.to_markdown(index=False, disable_numparse=True, colalign=sides)

    def _latex(self, title: str, name: str) -> Iterator[str]:
        parts = []
        for section, rows in self._sections():
            caption = f"{title}. {_heading(section)}." if section else f"{title}."
            part = latex.Section(
                caption=" ".join([caption, *self._legend(rows, "A subscript")]),
                name=" ".join([name, *section.values()]),
                cells=self._cells(rows, latex.SUBSCRIPT),
                numeric={column for column in rows.columns if is_numeric_dtype(rows[column])},
            )
            parts.append(part)
        yield latex.paragraph(title, self.note.replace("`", ""))
        yield from latex.floats(parts)

    def _html(self, title: str) -> Iterator[str]:
        """For Snakemake's report, which can show no other form."""
        yield f"{HTML_HEAD}<title>{html.escape(title)}</title>\n<h1>{html.escape(title)}</h1>"
        note = html.escape(" ".join([self.note, *self._legend(self.frame, "`n`")]))
        yield "<p>" + re.sub("`(.*?)`", r"<code>\1</code>", note)
        for section, rows in self._sections():
            if section:
                yield f"<h2>{html.escape(_heading(section))}</h2>"
            cells = self._cells(rows, " n={}")
            sides = list(map(self._side, cells.columns))
            yield cells.to_markdown(
                index=False, disable_numparse=True, colalign=sides, tablefmt="html"
            )

    def _side(self, column: str) -> str:
        """Numbers line up at the right, unless their functions follow them."""
        plain = is_numeric_dtype(self.frame[column]) and column + FUNCTIONS not in self.frame
        return "right" if plain else "left"

    def _sections(self) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
        """The values of `sections` for each part, and its other columns."""
        if self.frame.empty:
            return
        if not self.sections:
            yield {}, self.frame
            return
        for values, rows in self.frame.groupby(list(self.sections), sort=False, dropna=False):
            section = dict(zip(self.sections, map(self._format, values), strict=True))
            yield section, rows.drop(columns=list(self.sections))

    def _cells(self, rows: pd.DataFrame, count: str) -> pd.DataFrame:
        """As text: each value, its functions in the form `count`, and the published value."""
        text = rows.astype(object).map(self._format)
        for suffix, form in {FUNCTIONS: count, PUBLISHED: " ({})"}.items():
            for column in self._annotated(suffix):
                text[column] += [
                    value and form.format(value) for value in text.pop(column + suffix)
                ]
        return text

    def _annotated(self, suffix: str) -> list[str]:
        return [column for column in self.frame.columns if column + suffix in self.frame]

    def _legend(self, rows: pd.DataFrame, count: str) -> list[str]:
        notes = {
            FUNCTIONS: f"{count} is the number of functions that a cell rests on.",
            PUBLISHED: PUBLISHED_NOTE,
        }
        return [
            note
            for suffix, note in notes.items()
            if any(rows[column + suffix].notna().any() for column in self._annotated(suffix))
        ]

    def _format(self, value: object) -> str:
        if value is None or value is pd.NA or value != value:
            return ""
        if isinstance(value, float):
            return f"{value:.{self.digits}f}"
        return re.sub(r"[\x00-\x1f]+", " ", str(value))


def _heading(section: Mapping[str, str]) -> str:
    text = ", ".join(f"{column}: {value}" for column, value in section.items())
    return text[0].upper() + text[1:]


def _escape(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
