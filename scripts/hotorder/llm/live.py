"""All the questions of a run: each different one is asked once, within the caps."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from hotorder.core.errors import HotorderError
from hotorder.llm.answers import Answer, Status, judge_text
from hotorder.llm.cache import Cache
from hotorder.llm.client import Client, Interrupted
from hotorder.llm.options import Service
from hotorder.llm.prompts import Question, estimated_tokens


class _Request(NamedTuple):
    """The prompt itself is not kept: those of a suite would fill the memory."""

    question: Question
    path: Path
    tokens: int
    retries: int = 0


def ask(
    questions: Sequence[Question], service: Service, say: Callable[[str], None]
) -> list[Answer]:
    """The answer to each question. `say` is told the cost before the first request."""
    cache = Cache(service)
    requests = [_request(question, cache) for question in questions]
    different = {request.path: request for request in requests}.values()
    unknown = [request for request in different if cache.load(request.path) is None]
    pending = [request for request in unknown if request.tokens <= service.prompt_tokens]
    say(
        f"{len(pending):,} requests to {service.model}, with about "
        f"{sum(request.tokens for request in pending):,} prompt tokens in all and at most "
        f"{service.reply_tokens:,} in each reply ({len(questions):,} questions, "
        f"{len(different):,} different, {len(different) - len(unknown):,} cached, "
        f"{len(unknown) - len(pending):,} too long)"
    )
    if pending:
        cache.require_writable()
        _send(sorted(pending, key=lambda request: request.tokens), service, cache)
    return [_answer(request, cache) for request in requests]


def _request(question: Question, cache: Cache) -> _Request:
    prompt = question.prompt()
    return _Request(question, cache.path(prompt), estimated_tokens(prompt))


def _answer(request: _Request, cache: Cache) -> Answer:
    if (reply := cache.load(request.path)) is None:
        return Answer(Status.TOO_LONG)
    blocks = request.question.target.blocks
    return Answer(reply.failure) if reply.failure else judge_text(reply.text, blocks)


def _send(requests: list[_Request], service: Service, cache: Cache) -> None:
    """Fill the cache. On an error or at a cap, the requests under way still end and are kept."""
    waiting = deque(requests)
    running: dict[Future[int], _Request] = {}
    sent = used = 0

    def send(request: _Request) -> int:
        reply = client.send(request.question.prompt())
        cache.save(request.path, reply)
        return reply.tokens

    def cap_in_the_way() -> str | None:
        most = sum(r.tokens + service.reply_tokens for r in [*running.values(), waiting[0]])
        if sent == service.max_requests:
            return "max_requests"
        return "max_tokens" if used + most > service.max_tokens else None

    def settle(future: Future[int], request: _Request) -> int:
        """The tokens that it used. An interrupted request goes to the back of the queue."""
        try:
            tokens = future.result()
        except Interrupted as error:
            if request.retries == service.retries:
                raise HotorderError(
                    f"{service.endpoint} keeps ending a reply with the finish_reason `{error}`; "
                    "the other replies so far are kept"
                ) from None
            waiting.append(request._replace(retries=request.retries + 1))
            return error.tokens
        progress.update()
        return tokens

    with (
        closing(Client(service)) as client,
        ThreadPoolExecutor(service.concurrency) as pool,
        tqdm(total=len(requests), unit="request", disable=None) as progress,
    ):
        while waiting or running:
            if waiting and len(running) < service.concurrency and not cap_in_the_way():
                request = waiting.popleft()
                running[pool.submit(send, request)] = request
                sent += 1
            elif running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    used += settle(future, running.pop(future))
            elif cap := cap_in_the_way():
                raise HotorderError(
                    f"stopped at llm.{cap} = {getattr(service, cap):,} with {len(waiting):,} "
                    "requests to go; the replies so far are kept, so raise the cap or run again"
                )
