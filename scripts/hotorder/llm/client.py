"""One request to a model. This is the only code that sees the key."""

import logging
import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from hotorder.core.errors import HotorderError
from hotorder.llm import truncation
from hotorder.llm.answers import Status
from hotorder.llm.cache import Reply
from hotorder.llm.options import Service
from hotorder.llm.prompts import ROLE, SCHEMA, estimated_tokens

log = logging.getLogger(__name__)

KEY_VARIABLE = "HOTORDER_LLM_KEY"
"""Not OPENAI_API_KEY, which is often set for other uses and would go to any endpoint."""
_TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum model length", re.IGNORECASE)
_UNSUPPORTED = re.compile(r"unsupported|not support|n't support|deprecated|not allowed", re.I)
_REFUSALS = ("content_filter", "content_policy_violation", "invalid_prompt")
_FAILURES = {
    "length": Status.CUT_OFF,
    "model_length": Status.CUT_OFF,
    "content_filter": Status.REFUSED,
}
_INTERRUPTED = re.compile(r"abort|error|cancel|insufficient", re.IGNORECASE)


class Interrupted(Exception):
    """The server gave up on a reply, which says nothing of the prompt or the model."""

    def __init__(self, reason: str, tokens: int) -> None:
        super().__init__(reason)
        self.tokens = tokens


class Client:
    """May be shared by threads."""

    def __init__(self, service: Service) -> None:
        self._service, self._key = service, os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise HotorderError(
                f"{KEY_VARIABLE} holds a space or another character that no key has"
            )
        self._unsupported: set[str] = set()
        with _without_openai_variables():
            self._api = openai.OpenAI(
                base_url=service.endpoint,
                api_key=self._key or "none",
                max_retries=service.retries,
                timeout=service.seconds,
            )

    def close(self) -> None:
        self._api.close()

    def send(self, prompt: str) -> Reply:
        """A failure that the prompt caused is a reply. Any other is an error, or `Interrupted`."""
        try:
            return self._reply(prompt)
        except openai.APIStatusError as error:
            rejected, body = error.status_code == 400, error.response.text
            if rejected and error.code in _REFUSALS:
                return Reply(failure=Status.REFUSED)
            if error.status_code == 413 or (rejected and _TOO_LONG.search(body)):
                return Reply(failure=Status.TOO_LONG)
            said = error.body.get("message") if isinstance(error.body, dict) else None
            problem = f"answered {error.status_code}: {said or body}"
            if error.status_code == 401:
                problem = f"rejected the key, which is read from {KEY_VARIABLE}"
        except openai.APITimeoutError:
            problem = f"did not answer in {self._service.seconds} s (llm.seconds)"
        except openai.APIConnectionError as error:
            problem = f"cannot be reached: {error.__cause__}"
        except ValueError, AttributeError, TypeError, LookupError:
            problem = "sent something that is no chat completion"
        raise HotorderError(
            f"{self._service.endpoint} {textwrap.shorten(self._without_key(problem), 300)}"
        )

    def _reply(self, prompt: str) -> Reply:
        completion = self._complete(prompt)
        choice = completion.choices[0]
        if _INTERRUPTED.search(reason := str(choice.finish_reason)):
            raise Interrupted(self._without_key(reason), _cost(completion, prompt))
        text = choice.message.refusal or choice.message.content or ""
        failure = Status.REFUSED if choice.message.refusal else _FAILURES.get(reason)
        tokens, read = _cost(completion, prompt + text), truncation.tokens_read(completion)
        if truncation.is_suspect(prompt, read):
            longer = self._complete(truncation.padded(prompt))
            tokens += _cost(longer, prompt + text)
            if truncation.is_confirmed(prompt, read, truncation.tokens_read(longer)):
                failure = Status.TOO_LONG
        return Reply(self._without_key(text), failure, tokens)

    def _complete(self, prompt: str) -> ChatCompletion:
        """Reasoning models reject two parameters by name, and are then asked without them."""
        options = self._options()
        try:
            completion: ChatCompletion = self._api.chat.completions.create(
                model=self._service.model,
                messages=[{"role": "system", "content": ROLE}, {"role": "user", "content": prompt}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "hot_order", "strict": True, "schema": SCHEMA},
                },
                **options,
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if not (names := _rejected_parameters(error.response.text) & options.keys()):
                raise
            log.info("%s does not take %s", self._service.model, " or ".join(sorted(names)))
            self._unsupported |= names
            return self._complete(prompt)
        return completion

    def _options(self) -> dict[str, Any]:
        """`max_tokens` is tried first, as Ollama ignores its newer name without an error."""
        cap = "max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens"
        temperature = {} if "temperature" in self._unsupported else {"temperature": 0}
        return {cap: self._service.reply_tokens, **temperature}

    def _without_key(self, text: str) -> str:
        """Servers may quote the key. A short one is a placeholder, and may be part of a name."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _rejected_parameters(error: str) -> set[str]:
    """Any complaint of `temperature` counts, but `max_tokens` may merely be too large."""
    names = {"temperature", "max_tokens"} if _UNSUPPORTED.search(error) else {"temperature"}
    return set() if _TOO_LONG.search(error) else {name for name in names if name in error}


def _cost(completion: ChatCompletion, text: str) -> int:
    return (completion.usage and completion.usage.total_tokens) or estimated_tokens(text)


@contextmanager
def _without_openai_variables() -> Iterator[None]:
    """Hide the keys, accounts and headers of other tools from a client that is being made."""
    hidden = {name: os.environ.pop(name) for name in [*os.environ] if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
