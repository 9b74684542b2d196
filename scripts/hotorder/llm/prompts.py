"""What a model is asked. Any change here makes every cached reply miss."""

import json
import re
from typing import NamedTuple

from hotorder.core.cfg import Function
from hotorder.core.profile import Profile

ROLE = (
    "You are a senior compiler engineer. You know LLVM IR and the LLVM optimizer thoroughly, and "
    "can tell from a function's code where it spends its time. You reply in JSON."
)
PREDICTION = """\
Estimate how often the basic blocks of this LLVM function execute in a typical run.

{target}
"""
PROJECTION = """\
One source function was compiled twice, perhaps at different optimization levels. The first build \
was profiled. Carry that profile over to the second build.

First build:

{reference}

Times that each of its blocks executed:
{blocks}

Times that each of its edges was taken:
{edges}

Second build, whose blocks are to be ranked. A name that both builds use may mean different code:

{target}
"""
TASK = """
The {size} blocks to rank are {names}.

Reply with a JSON object of three fields:
- "hottest": the block that you expect to execute most often.
- "ranking": all {size} blocks, hottest first, so that none executes more often than one before \
it. Blocks that execute equally often may come in any order. Spell each name as in the list above. \
Before you reply, check that each is there exactly once and that there is no other.
- "reasoning": a few sentences on {grounds}. Do not copy out the code.
"""
SCHEMA = {
    "type": "object",
    "properties": {
        "hottest": {"type": "string"},
        "ranking": {"type": "array", "items": {"type": "string"}},
        "reasoning": {"type": "string"},
    },
    "required": ["hottest", "ranking", "reasoning"],
    "additionalProperties": False,
}
CHARACTERS_PER_TOKEN = 2
"""IR is dense in digits and punctuation: prose has about twice as many."""


class Question(NamedTuple):
    """Rank the blocks of `target`: a projection if there is a reference, else a prediction."""

    target: Function
    reference: tuple[Function, Profile] | None = None

    def prompt(self) -> str:
        """It names no program and no level, so identical functions give identical prompts."""
        if self.reference:
            function, profile = self.reference
            names = function.blocks
            subject = PROJECTION.format(
                reference=_code(function),
                blocks="\n".join(f"{b}: {n}" for b, n in zip(names, profile.blocks, strict=True)),
                edges="\n".join(
                    f"{names[u]} -> {names[v]}: {n}" for (u, v), n in profile.edges.items()
                ),
                target=_code(self.target),
            )
            grounds = "which blocks of the two builds correspond, and the counts that follow"
        else:
            subject = PREDICTION.format(target=_code(self.target))
            grounds = "the loops, branches and other signs that led you to this order"
        blocks = self.target.blocks
        return subject + TASK.format(size=len(blocks), names=json.dumps(blocks), grounds=grounds)


def estimated_tokens(prompt: str) -> int:
    """Each model has its own tokenizer, so this goes by length."""
    return (len(ROLE) + len(prompt)) // CHARACTERS_PER_TOKEN


def _code(function: Function) -> str:
    """Without padding, and without the numbers of attribute groups, which vary by module."""
    return re.sub(r" #\d+\b| +(?= ; preds = )", "", function.text)
