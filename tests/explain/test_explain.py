import csv
import io
from html.parser import HTMLParser

import pytest

from hotorder import api
from hotorder.cli.main import main
from hotorder.explain import page
from hotorder.llvm import tools
from hotorder.llvm.read import read_module
from support import draw

SOURCE = """volatile int sink;
static inline __attribute__((always_inline)) void rarely(int i) {
  if (i % 10 == 0) sink = i;
}
void unused(int n) { if (n) sink = n; }
int main(void) {
  for (int i = 0; i < 100; i++)
    rarely(i);
}"""
NAME = "=<script>alert(1)</script>&amp;"
ODD = f"""define void @"{NAME}"(i32 %n) {{
"\\22><img src=x>": switch i32 %n, label %"-a" [i32 1, label %b  i32 2, label %c]
"-a": ret void
b: ret void
c: ret void
}}"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, tag):
        return [attributes for name, attributes in self.tags if name == tag]


@pytest.fixture
def case(shop):
    module = shop.build(SOURCE)
    return module, api.profile(module)[0], api.predict(module, "llvm")


@pytest.fixture
def odd(shop):
    module = shop.write("odd.ll", ODD)
    graph = read_module(module)[NAME]
    truth, estimate = (
        {NAME: api.Profile.of_edges(graph, 10, dict(zip(graph.edges, counts, strict=True)))}
        for counts in ([6, 3, 1], [1, 2, 7])
    )
    return module, truth, estimate


def test_branches_are_ranked_by_error_times_frequency(case):
    rare, loop = api.explain(*case)
    column = 7 if tools.version() < "20" else 14  # later, a branch has its comparison's location
    assert rare.location.endswith(f"program.c:3:{column}")
    assert rare.inlined_at.endswith("program.c:8:5")
    assert (rare.true_probability, rare.estimated_probability) == (0.9, 0.625)
    assert rare.weighted_error == pytest.approx((0.9 - 0.625) * 100 / 201)
    assert loop.location.endswith("program.c:7:3")
    assert loop.weighted_error == pytest.approx((100 / 101 - 31 / 32) * 101 / 201)


def test_frequencies_are_shares_of_the_functions_that_were_chosen(shop):
    module = shop.build(SOURCE.replace("rarely(i);", "unused(i);"))
    (miss,) = api.explain(module, api.profile(module)[0], api.predict(module), function="nuse")
    assert (miss.function, miss.frequency) == ("unused", 1)


def test_the_truth_explains_itself_with_no_error(case):
    module, truth, _ = case
    assert [miss.error for miss in api.explain(module, truth, truth)] == [0, 0]


def test_a_switch_errs_by_the_share_that_goes_astray(odd):
    (miss,) = api.explain(*odd)
    assert (miss.successor, miss.location, miss.error) == ("-a", "", pytest.approx(0.6))


def test_the_command_prints_csv_in_which_names_stay_text(odd, tmp_path, capsys):
    files = [str(tmp_path / name) for name in ("truth.json", "estimate.json")]
    for profiles, file in zip(odd[1:], files, strict=True):
        api.save(profiles, file)
    command = ["explain", str(odd[0]), *files]
    assert main(command) == 0
    printed = capsys.readouterr().out
    (row,) = csv.DictReader(io.StringIO(printed))
    assert (row["function"], row["successor"], row["error"]) == (f"'{NAME}", "'-a", "0.6")
    assert main([*command, "-o", str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_bytes().decode() == printed
    assert main([*command, "-o", files[0]]) == 1
    assert api.load(files[0])[NAME].blocks == [10, 6, 3, 1]


def test_the_page_draws_each_block_twice_and_fetches_nothing(odd, tmp_path):
    api.explain(*odd, tmp_path / "out.html")
    drawn = Page(tmp_path / "out.html")
    assert NAME in drawn.text
    assert not drawn.all("script") + drawn.all("img") + drawn.all("link")
    assert [link["href"] for link in drawn.all("a")] == ["#f0"]
    assert [edge["class"] for edge in drawn.all("path")] == ["missed", "ran", "ran"]
    heats = [page.PALETTE.index(r["fill"]) for r in drawn.all("rect") if r["fill"] != "#fff"]
    assert (heats[::2], heats[1::2]) == ([7, 5, 2, 0], [7, 0, 2, 5])


def test_the_page_gives_cxx_names_as_the_source_does_and_files_without_their_folders(shop):
    source = """template <class T> struct Box { int odd(int n) { if (n % 2) return 1; return 0; } };
    int main() { return Box<Box<int>>().odd(2); }"""
    module = shop.build(source, name="a/long/way/down/box.cpp")
    api.explain(module, api.profile(module)[0], api.predict(module, "llvm"), shop.folder / "o.html")
    drawn = Page(shop.folder / "o.html")
    assert [link["title"] for link in drawn.all("a")] == ["Box<Box<int>>::odd(int)"]
    shown = "".join(drawn.text)
    assert "Box<…>::odd(int)" in shown and "_ZN3BoxIS_IiEE3oddEi" in shown
    assert '">box.cpp:1:' in (shop.folder / "o.html").read_text()


def test_a_graph_past_the_limit_is_listed_and_not_drawn(odd, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MOST_BLOCKS", 3)
    api.explain(*odd, tmp_path / "out.html")
    drawn = Page(tmp_path / "out.html")
    assert "Not drawn" in drawn.text
    assert not drawn.all("rect")


def test_heat_ignores_rounding_noise_and_sets_apart_what_never_runs():
    profile = api.Profile.of_blocks(draw("a>b>d a>c>d"), [0.3, 0.1 + 0.2, 9, 0])
    assert page.heat(profile) == [0, 0, 7, None]


def test_what_cannot_be_explained_is_refused(case, odd, tmp_path, monkeypatch):
    module, truth, estimate = case
    with pytest.raises(api.HotorderError, match="the estimate is not that of"):
        api.explain(module, truth, odd[2])
    with pytest.raises(api.HotorderError, match="no branch ran in a function whose name holds"):
        api.explain(module, truth, estimate, function="unused")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(api.HotorderError, match="Graphviz"):
        api.explain(*case, tmp_path / "out.html")
    assert not (tmp_path / "out.html").exists()
