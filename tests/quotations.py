"""Each measured figure that the README and docs/ quote.

A quotation is a piece of a page with `#` for each figure, and then the figures.
"""

import re

import pandas as pd

from hotorder.llvm.build import LEVELS
from reference_run import accuracy, cell, published, rows, table

CPP, LARGE = ["clipper", "jsonnet", "kiwi", "marisa"], ["miniaudio", "brotli", "sqlite"]


def span(values):
    return [min(values), max(values)]


def readme():
    def scores(heuristic, reference="O0"):
        return [accuracy("cbench", heuristic, m, reference) for m in ("thesis", "distinct")]

    def beside(heuristic):
        return cell("cbench/tables/against_llvm", "distinct", heuristic=heuristic)

    yield "LLVM's predictor | # | # | # |", published("llvm", ""), *scores("llvm", "")
    yield "**`learned`** (ours) | | # | # |", *scores("learned", "")
    for name, words in (("hash", "the authors' artifact"), ("histogram", "their artifact")):
        ours = scores(f"{name}-artifact")
        yield f"as {words} does it | # | # | # |", published(name, "O0"), *ours
        yield (
            f"{name.title()}, as the thesis describes it | | # | # | # |",
            *scores(name),
            *beside(name),
        )
    for name in ("provenance-edges", "provenance"):
        yield f"**`{name}`** (ours) | | # | # | # |", *scores(name), *beside(name)
    yield "with that profile | | | | # |", *beside("carried")
    yield "on one input | | # | # | # |", *scores("perfect"), *beside("perfect")
    yield "rests on # functions", accuracy("cbench", "hash", "functions")
    yield (
        ": # functions on the training input",
        *cell("cbench/tables/against_llvm", "functions", heuristic="hash"),
    )
    yield "#% comes from ranking", *step("histogram", "repair", "share of thesis")


def step(projector, name, *columns):
    where = {"programs": "thesis17", "projector": projector, "step": name}
    return cell("cbench/tables/steps", *columns, **where)


def protocol():
    def both(name):
        return [*step("hash", name, "thesis", "share of thesis"), *histogram(name)]

    def histogram(name):
        return step("histogram", name, "thesis", "share of thesis")

    yield "| *Published* | | *#* | | *#* |", published("hash", "O0"), published("histogram", "O0")
    yield (
        "| Artifact | | # | | # |",
        *(step(p, "artifact", "thesis")[0] for p in ("hash", "histogram")),
    )
    yield "and neighbours | # | #% | # | #% |", *both("distance")
    yield "for its distance | | | # | #% |", *histogram("threshold")
    yield "and keeps it | | | # | #% |", *histogram("order of Algorithms 6, 7")
    yield "matched first | | | # | #% |", *histogram("order of Example 4.2")
    yield "`-unrepaired`. | # | #% | # | #% |", *both("one-to-one")
    yield "or `histogram`. | # | #% | # | #% |", *both("repair")


def results():
    verdicts = table("cbench/tables/claims")["verdict"].value_counts()
    yield "makes [# claims]", verdicts.sum()
    for verdict, words in {
        "reproduced": "like for like",
        "better than published": "Better than published",
        "printed value differs from the authors' own rerun": "own rerun",
        "depends on the machine": "on the machine",
        "not reproduced": "Not reproduced",
    }.items():
        yield f"{words} | # |", verdicts[verdict]
    yield from _projection()
    yield from _prediction()
    scores = table("cbench/tables/against_llvm").set_index("heuristic")["distinct"]
    yield (
        "they score # on `distinct`, where `provenance` without them scores #, `provenance-edges` "
        "# and Histogram #. With them `provenance` scores #.",
        *scores[["carried", "provenance", "provenance-edges", "histogram", "provenance+carried"]],
    )
    damage = table("cbench/tables/along_pipeline").set_index("pass")
    yield "costs Histogram # points", damage.loc["inline", "histogram, directly"]


def _projection():
    for name in (
        "hash-artifact",
        "hash",
        "histogram-artifact",
        "histogram",
        "provenance-edges",
        "provenance",
        "perfect",
    ):
        label = f"| `{name}`" + " (ours)" * name.startswith("provenance")
        yield (
            label + (" | **#**" if name == "provenance" else " | #") * 4 + " |",
            accuracy("cbench", name, "thesis"),
            accuracy("cbench", name, "distinct", inputs="same"),
            *(accuracy("open", name, metric, inputs="same") for metric in ("distinct", "far_off")),
        )
    for run, words in {
        "cbench-all": "`provenance` scores # on `distinct`, `provenance-edges` # and Histogram #.",
        "open-sqlite": "they score #, # and #.",
    }.items():
        best = "provenance", "provenance-edges", "histogram"
        yield (
            f"over # functions and all inputs, {words}",
            accuracy(run, "provenance", "functions"),
            *(accuracy(run, name, "distinct") for name in best),
        )
    passes = rows("cbench/tables/rq5", programs="thesis17", metric="distinct").set_index("pass")
    yield (
        "at least # on `distinct` across 34 of the 35 passes, and # across `loop-vectorize`, "
        "where `provenance-edges` scores #.",
        passes["provenance"].drop("loop-vectorize").min(),
        *passes.loc["loop-vectorize", ["provenance", "provenance-edges"]],
    )
    perfect, *others = (
        accuracy("cbench", h, "thesis", "O2") for h in ("perfect", "provenance", "histogram")
    )
    yield "on `thesis` is #, and Histogram's #.", *(perfect - each for each in others)
    sums = rows(
        "open-more/sums", reference="O0", target="O3-full", population="paired", inputs="same"
    )
    sums = sums.assign(distinct=sums["distinct"] / sums["distinct_rows"])
    for words, programs in (("The 4 in C++", CPP), ("not tuned on", LARGE)):
        found = sums[sums["program"].isin(programs)].groupby("heuristic")
        both = ["provenance", "provenance-edges"]
        yield (
            f"{words} | # | # | # | # |",
            *found["far_off"].mean()[both],
            *found["distinct"].min()[both],
        )
    yield (
        "default 10 | # | # |",
        *(accuracy("open", h, "far_off", "O0", "O3-full", "same") for h in both),
    )


def _prediction():
    for words, run, programs in [
        ("| Thesis's 17", "cbench", "thesis17"),
        ("| All 32 of cBench", "cbench-all", "all"),
        ("| `open`", "open", "all"),
        ("| `unseen`", "unseen", "all"),
    ]:

        def score(heuristic, metric, level, run=run, programs=programs):
            return accuracy(run, heuristic, metric, "", level, programs=programs)

        leads = (score("learned", "distinct", x) - score("llvm", "distinct", x) for x in LEVELS)
        overlaps = (score(heuristic, "overlap", "O3") for heuristic in ("learned", "llvm"))
        yield f"{words} | # | # | # | # | # | #, # |", *leads, *overlaps
    sums = rows("unseen/sums", target="O2", population="paired", inputs="all").set_index(
        ["heuristic", "program"]
    )
    scores = sums["distinct"] / sums["distinct_rows"]
    leads = (scores["learned"] - scores["llvm"])[["pugixml", "tomlplusplus", "yyjson"]]
    yield "from # on pugixml to # on toml++ and # on yyjson", *leads


def claims():
    def said(column, source, claim):
        (text,) = cell("cbench/tables/claims", column, source=source, claim=claim)
        return [float(number) for number in re.findall(r"\d+\.\d+", str(text))]

    yield (
        "It has # at O0, which is # above the rerun. Of that, # is in the order of blocks whose "
        "true counts are equal, # in the six functions, and # in all else.",
        accuracy("cbench", "llvm", "thesis", "", "O0"),
        *said("cause", "Table 5.1", "llvm never passes 80"),
    )
    for source in ("Table 5.2", "Figure 5.1"):
        ends = (said("remark", source, f"The cells of {p}-artifact") for p in ("hash", "histogram"))
        yield f"| {source} | # | # | # | # |", *(number for pair in ends for number in pair)
    yield "are within # of the rerun", said("remark", "Table 5.3", "The cells of GPT-4o")[1]
    chance = "Table 5.3", "random scores about 50"
    yield "its # is # standard", *said("ours", *chance), said("cause", *chance)[1]
    yield "a cell rests on # functions", accuracy("cbench", "hash", "functions")
    yield "and we score #.", accuracy("cbench", "llvm", "functions", "", "O0")


def speed():
    for words, run, programs in (("17", "cbench", "thesis17"), ("of cBench", "cbench-all", "all")):
        ratios = rows(f"{run}/tables/ratios", programs=programs).set_index("heuristic")["ratio"]
        yield f"{words} | # | # | # | # |", *ratios[["hash", "histogram", "provenance", "learned"]]
    scaling = table("benchmark/scaling")
    yield (
        "at most #-fold through the API and #-fold through the command line, and memory #-fold.",
        *scaling[["api s growth", "command s growth", "command MB growth"]].max(),
    )
    counting = table("cbench/tables/counting").set_index("program")
    ours, clangs = counting["hotorder"], counting["-fprofile-generate"]
    yield "make it # times as long in the geometric mean, and # times", ours.iloc[-1], ours.max()
    yield "that is #, and # at most", clangs.iloc[-1], clangs.max()
    yield "`--help` takes # s", scaling["command s"].iloc[0]
    commands = pd.concat(table(f"{run}/tables/commands") for run in ("open-commands", "large"))
    for words, job in {
        "at O0": "build",
        "that module": "predict",
        "O0 to O2": "project",
        "the build": "predict BUILD",
        "`snapshot`": "snapshot",
        "file cached": "refresh",
    }.items():
        found = commands.loc[commands["job"] == job, ["command s", "ratio"]]
        yield words + " | # (#)" * 3, *found.to_numpy().flat
    yield "more than # MB", commands["command MB"].max()


SAVED = "saved", "saved low", "saved high"
WON = "won back", "won back low", "won back high"


def predicted_profiles():
    path = "predicted/tables/predicted_speed"
    for words, profile in (("(ours)", "predicted"), ("alone", "predicted by llvm")):
        yield (
            f"{words} | # (# to #) | # |",
            *cell(path, *SAVED, "size", library="all", profile=profile),
        )
    yield (
        "Instrumentation | # (# to #) | # |",
        *cell(path, *SAVED, "size", library="all", profile="instrumentation"),
    )
    yield "from # on zstd to # on pugixml", *span(rows(path, profile="predicted")["saved"])
    ratios = table("predicted/tables/predicted_cost")["ratio"]
    yield (
        "takes # times as long as the plain build for the median library, and # at most",
        ratios.median(),
        ratios.max(),
    )
    columns = *SAVED, "size", "instructions", "taken branches", "calls", "vectorized", "unrolled"
    for words, build in {
        "with no weights": "no weights",
        "nothing hot or cold": "weights",
        "with hot and cold": "weights and heat",
        "**Predicted**": "predicted",
    }.items():
        found = cell("open/tables/decisions", *columns, program="all", build=build)
        yield f"{words} | # (# to #)" + " | #" * 6, *found
    yield "change by # to #.", *span(rows("open/tables/decisions", build="no weights")["saved"])


def perf_study():
    def found(profile, *columns, library="all"):
        return cell("perf/tables/perf_speed", *columns, library=library, profile=profile)

    yield "| Instrumentation | # | 100 | # |", *found("instrumentation", "saved", "size")
    for words, profile in (
        ("raw samples", "raw samples"),
        ("with profi", "spread samples, profi"),
        ("**hotorder** (ours)", "hotorder"),
    ):
        yield f"{words} | # | # (# to #) | # |", *found(profile, "saved", *WON, "size")
    yield "BOLT's instrumentation | # |", *found("BOLT, instrumentation", "saved")
    for words, profile in (
        ("-nl`", "perf2bolt -nl"),
        ("from the samples", "hotorder"),
        ("from clang's instrumentation", "clang's profile"),
    ):
        yield f"{words} | # | # (# to #) |", *found(f"BOLT, {profile}", "saved", *WON)
    saved = rows("perf/tables/perf_speed", profile="hotorder").set_index("library")["saved"]
    yield f"the lowest is {saved.idxmin()} at #.", saved.min()
    yield "CRoaring is, at #.", *found("BOLT, hotorder", "saved", library="croaring")
    medians = table("perf/tables/perf_accuracy").groupby("samples")["overlap"].median()
    yield "is # from 1,000 samples, and # to # from", medians.iloc[0], *span(medians.iloc[1:])
    yield (
        "take # CPU seconds to read, which is # times",
        *cell("perf/tables/perf_reading", "hotorder", "ratio"),
    )


def stale_studies():
    for words, conversion in {
        "for clang 22": "newer clang",
        "From `-Os`": "from -Os",
        "Front end |": "front end",
        "GCC's |": "GCC",
        "first stage": "CS, stage 1",
        "second stage": "CS, stage 2",
    }.items():
        found = rows("stale/tables/stale_conversions", conversion=conversion)
        before = found["unconverted"].dropna()
        before = [before.median()] if len(before) else []
        after = found["converted"].median(), found["converted"].min()
        yield words + " | #" * len(before) + " | # | #,", *before, *after

    def found(profile, library, *columns):
        return cell("stale/tables/stale_speed", *columns, library=library, profile=profile)

    for words, profile, unconverted in [
        ("Of the old release | #", "refreshed", ["stale"]),
        ("for clang 22 | #", "newer clang", ["newer clang, unconverted"]),
        ("From `-Os` | #", "from -Os", ["from -Os, unconverted"]),
        ("Front end | #", "front end", ["front end, unconverted"]),
        ("GCC's |", "GCC", []),
        ("previous release | #", "CS", ["CS, unconverted"]),
        (
            "| #, and # with `-salvage-stale-profile`",
            "samples",
            ["samples, unconverted", "samples, salvaged"],
        ),
    ]:
        before = (found(each, "median", "won back")[0] for each in unconverted)
        after = *found(profile, "median", *WON), *found(profile, "all", *WON)
        yield words + " | # (# to #)" * 2, *before, *after
    ours = ["refreshed", "newer clang", "from -Os", "front end", "GCC", "CS", "samples"]
    yield "saves is from # to #%", *span(rows("stale/tables/stale_speed", profile=ours)["saved"])
    yield "builds save #% (# to #)", *found("learned", "all", *SAVED)
    cost = table("stale/tables/stale_cost")
    yield (
        "# times the plain build for the median library, from # to #.",
        cost["ratio"].median(),
        *span(cost["ratio"]),
    )
    yield "compilation and # to # s.", *span(cost["one changed"] - cost["one file"])
    sizes = cost["snapshot (kB)"]
    yield "has # to # kB, which is # to # times", *span(sizes), *span(sizes / cost["profile (kB)"])


def generated():
    columns = (
        "further than stale",
        "mean refreshed",
        "mean stale",
        "overlap at least 90 (%)",
        "mean overlap",
    )
    *refreshed, passing, mean = cell("generated/tables/generated", *columns, language="all")
    yield "stale one in # of them. Its mean overlap is #, against # for", *refreshed
    yield "overlap of 90 in #%, short of our aim of 99%. Its mean is #.", passing, mean


QUOTING = {"README.md": readme} | {
    f"docs/{page.__name__.replace('_', '-')}.md": page
    for page in (
        protocol,
        results,
        claims,
        speed,
        predicted_profiles,
        perf_study,
        stale_studies,
        generated,
    )
}
