"""Whether a server cut a prompt to its context without an error, as Ollama does.

The reply's `usage` says how many tokens the model read. A low count alone proves nothing: we do
not know the tokenizer, and some servers leave out the tokens that they had cached. So a suspect
prompt is sent again behind some padding, which no cache holds. If the count does not grow with
the prompt, it is the size of the context.
"""

import hashlib

from openai.types.chat import ChatCompletion

FEWEST_TOKENS = 16
"""No context is this small. A lower count is a placeholder, or that of a fully cached prompt."""
SUSPECT_CHARACTERS_PER_TOKEN = 5
IMPOSSIBLE_CHARACTERS_PER_TOKEN = 8
LEAST_GROWTH = 32
"""The padding is 128 words, so any tokenizer makes far more tokens of it than this."""


def tokens_read(completion: ChatCompletion) -> int:
    """The prompt's tokens by the server's count, cached ones included, or 0 if it gives none."""
    usage = completion.usage.to_dict(warnings=False) if completion.usage else {}
    details = usage.get("prompt_tokens_details")
    counted, *cached = (
        count if isinstance(count, int) else 0
        for count in (
            usage.get("prompt_tokens"),
            usage.get("cache_read_input_tokens"),
            details.get("cached_tokens") if isinstance(details, dict) else 0,
        )
    )
    # Most servers count the cached tokens among the prompt's, but some count them apart.
    return counted + max(cached) if max(cached) > counted else counted


def is_suspect(prompt: str, read: int) -> bool:
    """Whether `read` is low for `prompt`, or within a few tokens of a usual size of context.

    >>> [is_suspect("x" * 12_000, read) for read in (0, 2000, 4095, 4500)]
    [False, True, True, False]
    """
    at_context = read in range(508, 513) or -read % 1024 <= 4
    low = read * SUSPECT_CHARACTERS_PER_TOKEN < len(prompt)
    return read >= FEWEST_TOKENS and (low or at_context)


def padded(prompt: str) -> str:
    """Each prompt has its own padding, so that this shares no prefix with an earlier request."""
    return f"{' '.join(hashlib.sha512(prompt.encode()).hexdigest())}\n\n{prompt}"


def is_confirmed(prompt: str, read: int, read_padded: int) -> bool:
    """The second test is for servers that drop whole chunks, so that the count still grows."""
    stuck = read_padded < read + LEAST_GROWTH
    impossible = read_padded * IMPOSSIBLE_CHARACTERS_PER_TOKEN < len(prompt)
    return read_padded >= FEWEST_TOKENS and (stuck or impossible)
