"""Taking from a clang command line all that writes a file, or that makes or uses a profile."""

import re
import shlex
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

type Option = tuple[str, ...]
"""A flag with the value that follows it, if it takes one, or an input."""

_OUTPUTS = r"""
    -o | --output | -M[FTQJ] | --?serialize-diagnostics | -dependency-(file|dot) | -dumpdir
    | -module-dependency-dir | -gen-cdb-fragment-path | -index-(store|unit-output)-path
    | -(arcmt-migrate-report|split-dwarf)-output | -opt-record-(file|format|passes)
    | -(header-include|diagnostic-log|serialize-diagnostic|stack-usage|split-dwarf)-file
    | -coverage-(notes|data)-file | -main-file-name | -fdebug-compilation-dir"""
_TAKES_VALUE = re.compile(
    rf"""{_OUTPUTS} | -[DUILxB] | -X\w+ | -mllvm | --?include(-pch)? | --?imacros
    | -i(system(-after)?|quote|dirafter|sysroot|(with)?prefix(before)?|vfsoverlay|framework)
    | -internal-[a-z-]+ | -target | -triple | -arch | --(sysroot|config|param|language)""",
    re.VERBOSE,
)
_DROPPED = re.compile(
    rf"""({_OUTPUTS})([ =].*)? | -o.+ | -M[A-Z]* | -M[FTQJ].+ | -Wp,(.*,)?-(M|dependency-).*
    | --write-(user-)?dependencies | -(sys-header|module-file)-deps
    | -c | -S | -- | --(pre)?compile | --assemble | -emit-(obj|llvm.*|[a-z-]*module-interface)
    | --?save-(temps|stats).* | -stats-file.* | --?coverage | -g(split-dwarf|embed-source).*
    | -gen-reproducer.* | -f(module-output|modules-cache-path|crash-diagnostics).*
    | -f(experimental-)?modules-reduced-bmi | --(emit-symbol-graph|symbol-graph-dir).*
    | -f(time-trace|stack-usage|proc-stat-report|(save-)?optimization-record|thin-link-bitcode).*
    | -f(no-|cs-)?profile-(generate|use|instr|sample-use|arcs|dir|remapping).*
    | -fprofile-(exclude|filter)-files.*
    | -f(auto-profile|memory-profile-use|(test-)?coverage).*
    | -fdebug-prefix-map=.* | -ffile-compilation-dir=.*
    | -f(color-diagnostics|diagnostics-color.*)
    | -mllvm\ --?(info-output-file|ir-dump-directory|print-|pass-remarks|dot-cfg).*""",
    re.VERBOSE,
)
_FORWARDING = ("-Xclang", "-Xpreprocessor")


def parsed(words: Iterable[str], folder: Path) -> list[Option]:
    """The options of a command that runs in `folder`, with those of the files that it names."""
    options = []
    for option in _paired(_expanded(words, folder)):
        name, _, file = "=".join(option).partition("=")
        if name == "--config" and (folder / file).is_file():
            text = _text(folder / file).replace("<CFGDIR>", str((folder / file).parent))
            options += parsed(shlex.split(text, comments=True), folder)
        else:
            options.append(option)
    return options


def harmless(options: Iterable[Option]) -> Iterator[Option]:
    """The options that decide which code is compiled, and how.

    >>> line = "-O2 -MD -MF a.d -Xclang -stats-file=a -fprofile-use=p -mllvm -opt -c a.c"
    >>> list(harmless(parsed(line.split(), Path())))
    [('-O2',), ('-mllvm', '-opt'), ('a.c',)]
    """
    for flag, group in groupby(options, lambda option: option[0]):
        if flag in _FORWARDING:
            # CMake's precompiled header may not be built yet, and it includes the source too.
            inner = harmless(_paired(word for option in group for word in option[1:]))
            yield from forwarded([each for each in inner if each[0] != "-include-pch"], flag)
        elif flag.startswith("-ffile-prefix-map="):
            # The line tables must name the real files, so that their text can be read.
            yield (flag.replace("-ffile", "-fmacro", 1),)
        else:
            yield from (option for option in group if not _DROPPED.fullmatch(" ".join(option)))


def forwarded(options: Sequence[Option], flag: str = "-Xclang") -> list[Option]:
    """Options of the compiler proper, as its driver takes them."""
    return [(flag, word) for option in options for word in option]


def _paired(words: Iterable[str]) -> Iterator[Option]:
    rest = deque(words)
    while rest:
        word = rest.popleft()
        yield (word, rest.popleft()) if rest and _TAKES_VALUE.fullmatch(word) else (word,)


def _expanded(words: Iterable[str], folder: Path) -> Iterator[str]:
    """CMake writes a `.modmap` only during the build. `cxx_modules` finds what it would say."""
    for word in words:
        if word.startswith("@") and (folder / word[1:]).is_file():
            yield from _expanded(shlex.split(_text(folder / word[1:])), folder)
        elif not (word.startswith("@") and word.endswith(".modmap")):
            yield word


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "surrogateescape")
