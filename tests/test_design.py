"""Rules of the layout that no linter checks. pyproject.toml has the order of imports."""

import re
from collections import Counter

from support import ROOT

RULES = "".join(path.read_text() for path in sorted(ROOT.glob("workflow/rules/*.smk")))


def test_each_rule_runs_the_script_of_its_name_and_reruns_when_that_changes():
    bodies = dict(re.findall(r"(?m)^rule (\w+):\n((?: .*\n)+)", RULES))
    (each_group,) = re.findall(r"(?m)^ +rule:\n((?: .*\n)+)", RULES)
    bodies["estimate"] = each_group
    scripted = {name: body for name, body in bodies.items() if "script:" in body}
    assert scripted.keys() == {path.stem for path in ROOT.glob("workflow/scripts/*.py")}
    for name, body in scripted.items():
        assert f'"../scripts/{name}.py"' in body
        assert name.startswith("fetch_") or re.search(rf'code_of\(\s*"{name}"', body)


def test_the_workflow_passes_nothing_behind_snakemakes_back():
    scripts = "".join(path.read_text() for path in ROOT.glob("workflow/scripts/*.py"))
    assert not re.findall(r"sys\.argv|os\.environ|\.parents?\b", RULES + scripts)


def test_no_two_types_share_a_name():
    text = "".join(path.read_text() for path in ROOT.glob("scripts/hotorder/**/*.py"))
    names = Counter(re.findall(r"(?m)^(?:class|type) ([A-Z]\w*)", text))
    assert [name for name, times in names.items() if times > 1] == []
