"""The rule by which old programs build on a new system with no patch.

Their Makefiles compile every file, among them a driver for a sound server that is long gone, or a
stand-in for a function that the C library now has. Such a file, and a library that is not
installed, is left out. If the program needed it after all, it fails to link and is excluded.
"""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from hotorder.core.errors import HotorderError
from hotorder.experiment.machine import fault_of_program
from hotorder.experiment.suites.program import Recipe
from hotorder.llvm import clang, tools
from hotorder.llvm.build import at_level


def buildable(recipe: Recipe) -> tuple[Recipe, list[str]]:
    """A lenient recipe without what cannot be had, and a note on each such thing."""
    if not recipe.lenient:
        return recipe, []
    commands, ldflags, notes = [], [], []
    for command in recipe.commands:
        if fault := _fault(clang.run, at_level(command, "O0"), "-fsyntax-only"):
            notes.append(f"left out {fault.removeprefix('cannot compile ')}")
        else:
            commands.append(command)
    folders = [word for word in recipe.ldflags if word.startswith("-L")]
    link = ["clang", "-shared", "-o", os.devnull, *folders, f"-L{tools.library_folder()}"]
    for word in recipe.ldflags:
        if word.startswith("-l") and _fault(tools.run, *link, word):
            notes.append(f"left out {word}: there is no such library")
        else:
            ldflags.append(word)
    if not commands:
        return recipe, []
    return recipe._replace(commands=commands, ldflags=ldflags), notes


def _fault(tool: Callable[..., object], *arguments: object) -> str:
    """Why a tool fails, or nothing if it does not."""
    try:
        tool(*arguments)
    except HotorderError as error:
        return fault_of_program(error, Path(tempfile.gettempdir()))
    return ""
