import json
import os
import threading
from dataclasses import replace

import pytest

from hotorder.core.cfg import Detail, Function
from hotorder.core.errors import HotorderError
from hotorder.experiment.yaml_files import read_yaml
from hotorder.llm import live
from hotorder.llm.answers import Status
from hotorder.llm.options import Service, model_name
from hotorder.llm.prompts import Question
from hotorder.llvm.read import read_module
from support import ROOT

DEFAULTS = read_yaml(ROOT / "config/config.yaml")["llm"]
KEY = "made-up-key-0123456789"


def questions(count):
    return [Question(Function("f", ("a", "b", f"c{n}"), ((1,), (2,), ()))) for n in range(count)]


@pytest.fixture
def said():
    return []


@pytest.fixture
def ask(model, tmp_path, said):
    service = Service.of(DEFAULTS | {"endpoint": model.url, "model": "m", "cache": tmp_path})
    return lambda asked, **more: live.ask(asked, replace(service, **more), said.append)


def test_the_request_is_deterministic_and_strict(ask, model):
    (answer,) = ask(questions(1))
    assert (answer.status, answer.ranking) == (Status.VALID, ["c0", "b", "a"])
    (request,) = model.requests
    assert (request["model"], request["temperature"], request["max_tokens"]) == ("m", 0, 16384)
    assert request["response_format"]["json_schema"]["strict"] is True


def test_a_prompt_is_paid_for_once_a_model(ask, model):
    first = ask(questions(3) * 2)
    assert ask(questions(4))[:3] == first[:3] == first[3:]
    assert len(model.requests) == 4
    ask(questions(1), model="another")
    assert len(model.requests) == 5


def test_the_cost_is_told_before_the_first_request(ask, model, said):
    with pytest.raises(HotorderError, match=r"llm.max_requests = 0 with 3 requests to go"):
        ask(questions(3) * 2, max_requests=0)
    assert not model.requests
    ask(questions(3))
    characters = sum(len(m["content"]) for request in model.requests for m in request["messages"])
    assert said[0].startswith(f"3 requests to m, with about {characters // 6 * 3:,} prompt tokens")


@pytest.mark.parametrize("cap", [{"max_requests": 3}, {"max_tokens": 3500, "reply_tokens": 700}])
def test_a_cap_stops_the_run_and_the_next_goes_on(ask, model, cap):
    with pytest.raises(HotorderError, match=f"llm.{next(iter(cap))} = .* with 2 requests to go"):
        ask(questions(5), **cap)
    assert len(model.requests) == 3
    assert {answer.status for answer in ask(questions(5), **cap)} == {Status.VALID}
    assert len(model.requests) == 5


def test_as_many_requests_run_at_once_as_allowed_and_no_more(ask, model):
    together, seats, crowded = threading.Barrier(3, timeout=60), threading.Semaphore(3), []

    def slowly(blocks):
        crowded.append(not seats.acquire(blocking=False))
        together.wait()
        threading.Event().wait(0.05)
        seats.release()
        return model.well(blocks)

    model.behave = slowly
    ask(questions(9), concurrency=3)
    assert crowded == [False] * 9


BAD = [
    (lambda m: m.ranking(["a", "a", "z"]), Status.WRONG_BLOCKS),
    (lambda m: m.reply("The loop is hot."), Status.MALFORMED),
    (lambda m: m.reply(None), Status.MALFORMED),
    (lambda m: m.reply('{"ranking": ["a", ', "length"), Status.CUT_OFF),
    (lambda m: m.reply(None, refusal="No."), Status.REFUSED),
    (lambda m: m.reply(None, "content_filter"), Status.REFUSED),
    (lambda m: (400, {"error": {"code": "content_filter"}}), Status.REFUSED),
    (lambda m: (400, {"error": {"code": "invalid_prompt"}}), Status.REFUSED),
    (lambda m: (400, {"error": {"code": "context_length_exceeded"}}), Status.TOO_LONG),
    (lambda m: (400, {"error": {"type": "exceed_context_size_error"}}), Status.TOO_LONG),
    (lambda m: (413, "too large"), Status.TOO_LONG),
]


@pytest.mark.parametrize(("response", "status"), BAD)
def test_a_bad_answer_is_recorded_and_not_asked_again(ask, model, response, status):
    model.behave = lambda _: response(model)
    assert ask(questions(1))[0].status is ask(questions(1))[0].status is status
    assert len(model.requests) == 1


def test_a_new_limit_asks_again_only_what_met_the_old_one(ask, model):
    model.behave = lambda b: model.reply("{", "length") if "c0" in b else model.well(b)
    ask(questions(2), reply_tokens=10)
    model.behave = model.well
    assert [answer.status for answer in ask(questions(2))] == [Status.VALID] * 2
    assert len(model.requests) == 3


def test_a_long_prompt_is_not_sent(ask, model):
    assert ask(questions(1), prompt_tokens=10)[0].status is Status.TOO_LONG
    assert not model.requests


def test_rate_limits_and_server_errors_are_retried(ask, model):
    troubles = [(500, "oops"), (429, {"error": {"message": "slow down"}})]
    model.behave = lambda blocks: troubles.pop() if troubles else model.well(blocks)
    assert ask(questions(1))[0].status is Status.VALID
    assert len(model.requests) == 3


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((500, {"error": {"message": "out of\nmemory"}}), "answered 500: out of memory$"),
        ((429, {"error": {"message": "no quota"}}), "answered 429: no quota$"),
        ((401, {}), "rejected the key, which is read from HOTORDER_LLM_KEY"),
        ((200, "<html>"), "no chat completion"),
        ((200, {"choices": []}), "no chat completion"),
        (None, "cannot be reached"),
    ],
)
def test_a_lasting_error_stops_the_run_and_loses_nothing(ask, model, response, message):
    model.behave = lambda blocks: response if "c1" in blocks else model.well(blocks)
    with pytest.raises(HotorderError, match=message):
        ask(questions(4), retries=0, concurrency=2)
    model.behave = model.well
    assert {answer.status for answer in ask(questions(4))} == {Status.VALID}
    assert len(model.requests) == 5


def test_a_silent_server_times_out(ask, model):
    over = threading.Event()
    model.behave = lambda _: over.wait(60) and None
    with pytest.raises(HotorderError, match=r"did not answer in .* \(llm.seconds\)"):
        ask(questions(1), seconds=0.1, retries=0)
    over.set()


def test_a_quoted_key_is_neither_shown_nor_stored(ask, model, monkeypatch, tmp_path):
    monkeypatch.setenv("HOTORDER_LLM_KEY", KEY + "\r\n")
    model.behave = lambda _: (403, {"error": {"message": f"{KEY} may not"}})
    with pytest.raises(HotorderError, match=r"403: \[key\] may not"):
        ask(questions(1))
    model.behave = lambda _: model.ranking([KEY])
    assert ask(questions(1))[0].invented == ["[key]"]
    assert model.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in next(tmp_path.iterdir()).read_text()


@pytest.mark.parametrize("ours", ["", "our-own-key"])
def test_nothing_of_another_tool_in_the_environment_is_sent(ask, model, monkeypatch, shop, ours):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"authorization: Bearer {KEY}\nX-Team: {KEY}")
    monkeypatch.setenv("HOME", str(shop.write(".netrc", f"default login me password {KEY}").parent))
    monkeypatch.setenv("HOTORDER_LLM_KEY", ours)
    ask(questions(1))
    assert KEY not in str(model.headers[0])
    assert model.headers[0].get_all("Authorization") == [f"Bearer {ours or 'none'}"]
    assert KEY in os.environ["OPENAI_CUSTOM_HEADERS"]


LONG = [Question(Function("f", ("a", "b"), ((1,), ()), text="  %i = add i32 %j, 1\n" * 500))]


@pytest.mark.parametrize(
    "count",
    [
        lambda n: min(n // 3, 1000),
        lambda n: min(n // 2, 4095),  # it lost only a quarter
        lambda n: n // 3 % 1000 + 200,  # whole chunks are dropped
    ],
)
def test_a_prompt_that_the_server_cut_in_silence_is_too_long(ask, model, count):
    model.usage = lambda prompt: {"prompt_tokens": count(len(prompt))}
    statuses = [answer.status for answer in ask(questions(1) + LONG)]
    assert statuses == [Status.VALID, Status.TOO_LONG]
    model.requests.clear()
    assert ask(LONG)[0].status is Status.TOO_LONG
    assert not model.requests


@pytest.mark.parametrize(
    ("usage", "requests"),
    [
        (lambda n: {"prompt_tokens": n // 4}, 1),
        (lambda n: {"prompt_tokens": 0}, 1),
        (lambda n: {"prompt_tokens": None, "prompt_tokens_details": None}, 1),
        (lambda n: {"prompt_tokens": 50, "cache_read_input_tokens": n // 3}, 1),
        (lambda n: {"prompt_tokens": 50, "prompt_tokens_details": {"cached_tokens": n // 3}}, 1),
        (lambda n: {"prompt_tokens": n // 6}, 2),
        (lambda n: {"prompt_tokens": 4096 + (n - len(LONG[0].prompt())) // 3}, 2),
    ],
)
def test_a_prompt_that_was_read_whole_is_not_too_long(ask, model, usage, requests):
    model.usage = lambda prompt: usage(len(prompt))
    assert ask(LONG)[0].status is Status.VALID
    assert len(model.requests) == requests


def test_a_server_that_does_not_count_its_cached_prefix_cut_nothing(ask, model):
    seen = LONG[0].prompt()[:-300]
    model.usage = lambda prompt: {"prompt_tokens": len(prompt.removeprefix(seen)) // 3}
    assert ask(LONG)[0].status is Status.VALID


@pytest.mark.parametrize("reason", ["abort", "error"])
def test_an_interrupted_reply_is_asked_again_and_never_kept(ask, model, tmp_path, reason):
    model.behave = lambda _: model.reply('{"ranking": [', reason)
    with pytest.raises(HotorderError, match=f"finish_reason `{reason}`"):
        ask(questions(1), retries=2)
    with pytest.raises(HotorderError, match=r"llm.max_requests = 2"):
        ask(questions(1), max_requests=2)
    assert (len(model.requests), list(tmp_path.iterdir())) == (5, [])
    model.behave = lambda b: model.well(b) if model.requests[6:] else model.reply(None, reason)
    assert ask(questions(1))[0].status is Status.VALID


def test_a_reasoning_model_is_asked_in_its_terms_and_still_capped(ask, model):
    def reason(blocks):
        for name in filter(model.requests[-1].__contains__, ("max_tokens", "temperature")):
            message = f"Unsupported parameter: '{name}' is not supported with this model."
            return 400, {"error": {"message": message, "param": name}}
        return model.well(blocks)

    model.behave = reason
    assert {a.status for a in ask(questions(3), concurrency=1, reply_tokens=99)} == {Status.VALID}
    assert [r.get("max_completion_tokens") for r in model.requests] == [None, 99, 99, 99, 99]


def test_a_cap_that_is_too_large_is_not_dropped(ask, model):
    model.behave = lambda _: (400, {"error": {"message": "max_tokens is too large"}})
    with pytest.raises(HotorderError, match="max_tokens is too large"):
        ask(questions(1))
    assert len(model.requests) == 1


def test_nothing_is_asked_if_it_cannot_be_kept(ask, model, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(HotorderError, match=r"llm.cache: .*file"):
        ask(questions(1), cache=tmp_path / "file")
    assert not model.requests


def test_an_unreadable_reply_is_refused_and_kept(ask, model, tmp_path):
    ask(questions(1))
    (path,) = tmp_path.iterdir()
    newer = json.dumps(json.loads(path.read_text()) | {"version": 2})
    for text, message in ((newer, "format version 2"), ("", "is damaged")):
        path.write_text(text)
        with pytest.raises(HotorderError, match=message):
            ask(questions(1))
        assert path.read_text() == text
    assert len(model.requests) == 1


@pytest.mark.parametrize("keys", [["endpoint"], ["model"], ["endpoint", "model", "recorded"]])
def test_an_unclear_choice_of_model_is_refused(keys):
    with pytest.raises(HotorderError, match="config: llm: set"):
        model_name(DEFAULTS | dict.fromkeys(keys, "x"))


@pytest.mark.skipif("HOTORDER_TEST_ENDPOINT" not in os.environ, reason="opt-in: see docs/llm.md")
def test_a_real_model_replies_within_the_schema(shop):
    """A small model may still rank the wrong blocks, which is no fault of the plumbing."""
    source = "void tick(void); void spin(void) { for (;;) tick(); }"
    function = read_module(shop.build(source), Detail.TEXT)["spin"]
    chosen = {key: os.environ[f"HOTORDER_TEST_{key.upper()}"] for key in ("endpoint", "model")}
    limits = {"cache": shop.folder / "cache", "reply_tokens": 200, "retries": 0}
    (answer,) = live.ask([Question(function)], Service.of(DEFAULTS | chosen | limits), print)
    assert answer.status in (Status.VALID, Status.WRONG_BLOCKS)
    assert answer.ranking
