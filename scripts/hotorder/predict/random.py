"""The null hypothesis (section 3.1 of the thesis): every order of the blocks is as likely."""

from random import Random

from hotorder.core.cfg import Function, Module
from hotorder.core.profile import Profile, Profiles


def predict(module: Module) -> Profiles:
    return {name: _shuffled(function) for name, function in module.items()}


def _shuffled(function: Function) -> Profile:
    """Seeded by the function itself, so that no result depends on what else is in the module."""
    generator = Random(f"{function.name} {function.fingerprint}")
    return Profile.of_blocks(function, generator.sample(range(1, len(function) + 1), len(function)))
