"""The arguments and the standard input of a run. No shell runs it, and its output is captured."""

import io
import re
import shlex
from collections.abc import Container, Iterator, Sequence

_OPERATOR = re.compile(r"<|2?>>?")
_COMPARED = re.compile(r"=.*|[-.\d]*")


def of_line(line: str) -> tuple[list[str], str | None]:
    """As a shell would split it, so a quoted `<` or `>` is no redirection.

    >>> of_line("-q '>5' < in.txt > out 2>log")
    (['-q', '>5'], 'in.txt')
    """
    args, stdin, words = [], None, _operators_and_words(line)
    for operator, word in words:
        if not operator:
            args.append(word)
            continue
        target = word.removeprefix(operator) or next(words, ("", ""))[1]
        if operator == "<" and target:
            stdin = target
        elif _COMPARED.fullmatch(target):
            raise ValueError(f"`{operator}{target}` would redirect; quote it if it is an argument")
    return args, stdin


def of_list(words: Sequence[str], files: Container[str]) -> tuple[list[str], str | None]:
    """Each word is an argument, but for `<` with the next one, and `<FILE` for one of `files`.

    >>> of_list(["<5", ">", "<in.txt"], ["in.txt"])
    (['<5', '>'], 'in.txt')
    """
    args, stdin, rest = [], None, iter(words)
    for word in rest:
        if word == "<":
            if not (stdin := next(rest, None)):
                raise ValueError("no file follows `<`")
        elif word.startswith("<") and word[1:] in files:
            stdin = word[1:]
        else:
            args.append(word)
    return args, stdin


def _operators_and_words(line: str) -> Iterator[tuple[str, str]]:
    """Each word, after the unquoted operator that it starts with, if any."""
    text = io.StringIO(line)
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    start = 0
    for word in lexer:
        operator = _OPERATOR.match(line[start:].lstrip(lexer.whitespace))
        yield operator[0] if operator else "", word
        start = text.tell()
