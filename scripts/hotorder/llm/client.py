"""One request to a model. This is the only code that sees the key."""

import os
import re
import textwrap

import openai

from hotorder.core.errors import HotorderError
from hotorder.llm.answers import Status
from hotorder.llm.cache import Reply
from hotorder.llm.options import Service
from hotorder.llm.prompts import ROLE, SCHEMA, estimated_tokens

KEY_VARIABLE = "HOTORDER_LLM_KEY"
"""Not OPENAI_API_KEY, which is often set for other uses and would go to any endpoint."""
_TOO_LONG = re.compile(r"context[ _](length|size|window)|maximum model length", re.IGNORECASE)
_FAILURES = {"length": Status.CUT_OFF, "content_filter": Status.REFUSED}


class Client:
    """May be shared by threads."""

    def __init__(self, service: Service) -> None:
        self._service, self._key = service, os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise HotorderError(
                f"{KEY_VARIABLE} holds a space or another character that no key has"
            )
        self._api = openai.OpenAI(
            base_url=service.endpoint,
            api_key=self._key or "none",
            max_retries=service.retries,
            timeout=service.seconds,
            default_headers={"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit},  # type: ignore[dict-item]
        )

    def close(self) -> None:
        self._api.close()

    def send(self, prompt: str) -> Reply:
        """A failure that the prompt caused is a reply. Any other is an error."""
        try:
            return self._complete(prompt)
        except openai.APIStatusError as error:
            rejected, body = error.status_code == 400, error.response.text
            if error.status_code == 413 or (rejected and _TOO_LONG.search(body)):
                return Reply(failure=Status.TOO_LONG)
            if rejected and error.code == "content_filter":
                return Reply(failure=Status.REFUSED)
            said = error.body.get("message") if isinstance(error.body, dict) else None
            problem = f"answered {error.status_code}: {said or body}"
            if error.status_code == 401:
                problem = f"rejected the key, which is read from {KEY_VARIABLE}"
        except openai.APITimeoutError:
            problem = f"did not answer in {self._service.seconds} s (llm.seconds)"
        except openai.APIConnectionError as error:
            problem = f"cannot be reached: {error.__cause__}"
        except (ValueError, AttributeError, TypeError, LookupError):
            problem = "sent something that is no chat completion"
        raise HotorderError(
            f"{self._service.endpoint} {textwrap.shorten(self._without_key(problem), 300)}"
        )

    def _complete(self, prompt: str) -> Reply:
        completion = self._api.chat.completions.create(
            model=self._service.model,
            messages=[{"role": "system", "content": ROLE}, {"role": "user", "content": prompt}],
            temperature=0,
            max_tokens=self._service.reply_tokens,
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "hot_order", "strict": True, "schema": SCHEMA},
            },
        )
        choice = completion.choices[0]
        text = choice.message.refusal or choice.message.content or ""
        failure = Status.REFUSED if choice.message.refusal else _FAILURES.get(choice.finish_reason)
        tokens = completion.usage and completion.usage.total_tokens
        return Reply(self._without_key(text), failure, tokens or estimated_tokens(prompt + text))

    def _without_key(self, text: str) -> str:
        """Servers may quote the key. A short one is a placeholder, and may be part of a name."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text
