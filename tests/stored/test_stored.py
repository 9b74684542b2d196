"""Files as commit 8f62415 wrote them. Every later release must open them: add, but never edit."""

from pathlib import Path

import pytest

from hotorder import api
from hotorder.core.cfg import Detail
from hotorder.core.profile import align
from hotorder.experiment.yaml_files import read_yaml
from hotorder.llm import live
from hotorder.llm.options import Service
from hotorder.llm.prompts import Question
from hotorder.llvm.read import read_module
from support import ROOT

STORED = Path(__file__).with_name("version-1")


@pytest.fixture
def module(shop):
    return shop.build((STORED / "collatz.c").read_text(), name="collatz.c")


def test_a_profile_has_the_counts_of_a_new_run(module):
    stored = align(api.load(STORED / "profile.json"), read_module(module), "")
    for name, fresh in api.profile(module)[0].items():
        assert (stored[name].blocks, stored[name].edges) == (fresh.blocks, fresh.edges)


def test_a_cached_reply_answers_without_a_request(module):
    section = {"model": "mock", "cache": STORED / "replies", "endpoint": "", "max_requests": 0}
    service = Service.of(read_yaml(ROOT / "config/config.yaml")["llm"] | section)
    (answer,) = live.ask([Question(read_module(module, Detail.TEXT)["steps"])], service, print)
    assert (answer.status, answer.ranking[:3]) == ("valid", ["bb2", "bb3", "bb13"])


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_model_predicts_what_it_did(module, monkeypatch, by_variable):
    monkeypatch.setenv("HOTORDER_MODEL", str(STORED / "model.ubj" if by_variable else "absent"))
    blocks = api.predict(module, model=None if by_variable else STORED / "model.ubj")[
        "steps"
    ].blocks
    assert blocks == pytest.approx([1, 2.4447, 1.4447, 0.7535, 0.6912, 1.4447, 1.4447, 1], rel=1e-4)
