"""All the questions of a run: each different one is asked once, within the caps."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from hotorder.core.errors import HotorderError
from hotorder.llm.answers import Answer, Status, judge_text
from hotorder.llm.cache import Cache
from hotorder.llm.client import Client
from hotorder.llm.options import Service
from hotorder.llm.prompts import Question, estimated_tokens


class _Request(NamedTuple):
    """The prompt itself is not kept: those of a suite would fill the memory."""

    question: Question
    path: Path
    tokens: int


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
    running: dict[Future[int], int] = {}
    committed = 0  # tokens used, and those that the running requests could use

    def send(request: _Request) -> int:
        reply = client.send(request.question.prompt())
        cache.save(request.path, reply)
        return reply.tokens

    def settle() -> None:
        nonlocal committed
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            committed += future.result() - running.pop(future)
            progress.update()

    with (
        closing(Client(service)) as client,
        ThreadPoolExecutor(service.concurrency) as pool,
        tqdm(total=len(requests), unit="request", disable=None) as progress,
    ):
        cap, left = "max_requests", len(requests)
        for request in requests[: service.max_requests]:
            most = request.tokens + service.reply_tokens
            while running and (
                len(running) == service.concurrency or committed + most > service.max_tokens
            ):
                settle()
            if committed + most > service.max_tokens:
                cap = "max_tokens"
                break
            running[pool.submit(send, request)] = most
            committed, left = committed + most, left - 1
        while running:
            settle()
    if left:
        raise HotorderError(
            f"stopped at llm.{cap} = {getattr(service, cap):,} with {left:,} requests to go; "
            "the replies so far are kept, so raise the cap or run again"
        )
