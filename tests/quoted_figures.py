"""Finding the quotations in their pages.

After a new reference run, `./run python tests/quoted_figures.py` writes its figures into them.
"""

import re

from quotations import QUOTING
from support import ROOT

NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?"


def places(page):
    """Where each quoted figure stands in a page, with its value in results/reference/."""
    text = (ROOT / page).read_text()
    for quotation, *values in QUOTING[page]() if page in QUOTING else ():
        words = (re.escape(word).replace(r"\#", f"({NUMBER})") for word in quotation.split())
        matches = [*re.finditer(r"\s+".join(words), text)]
        assert len(matches) == 1, f"{page} has {quotation!r} {len(matches)} times"
        yield from zip(matches[0].regs[1:], values, strict=True)


def agrees(written, value):
    """To the digits that are written. The table's own rounding may have moved a half."""
    return abs(float(written.replace(",", "")) - value) <= 0.501 * 10 ** -digits(written)


def digits(written):
    return len(written.partition(".")[2])


if __name__ == "__main__":
    for page in QUOTING:
        text = (ROOT / page).read_text()
        for (start, end), value in sorted(places(page), reverse=True):
            if not agrees(written := text[start:end], value):
                print(f"{page}: {written} is now {(new := f'{value:z,.{digits(written)}f}')}")
                text = text[:start] + new + text[end:]
        (ROOT / page).write_text(text)
