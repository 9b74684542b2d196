"""The rules of the studies, on two releases of a tiny library that need no download."""

import pandas as pd
import pytest
import yaml

from hotorder.experiment.studies.stale_speed import BASELINES
from hotorder.experiment.suites.manifest import ARCHIVES
from support import snakemake

LIBRARY = """long steps(long n) {
  long count = 0;
  for (; n != 1; count++) {
    %s
    n = n & 1 ? 3 * n + 1 : n / 2;
  }
  return count;
}"""
DRIVER = """#include <stdio.h>
#include <stdlib.h>
long steps(long);
int main(int count, char **words) {
  long sum = 0;
  for (long n = atol(words[1]); n > 0; n--) sum += steps(n);
  printf("%ld", sum);
}"""


@pytest.mark.slow
def test_the_studies_run_on_a_pair_of_our_own(shop):
    pair = {"package": "steps", "driver": "steps.c", "sources": ["*.c"], "cflags": []}
    pair |= {"train": [2000], "test": [30000]}
    for side, version, check in (("old", "1", ""), ("new", "2", "if (n < 0) __builtin_trap();")):
        pair[side] = {"release": version, "version": version, "sha256": "abc"}
        shop.write(f"{ARCHIVES}/steps/{version}/abc/steps.c", LIBRARY % check)
    pair["previous"] = pair["old"]
    shop.write("releases/steps.c", DRIVER)
    shop.write("pairs.yaml", yaml.safe_dump({"steps": pair}))
    targets = "stale_overlap", "stale_conversions", "stale_cost", "stale_speed"
    snakemake(shop.folder, *targets, "--cores", 1, "--config", "releases=pairs.yaml")

    results = shop.folder / "results/stale"
    (row,) = pd.read_csv(results / "tables/stale_overlap.csv").to_dict("records")
    assert (row["mismatches, stale"], row["mismatches, refreshed"]) == (1, 0)
    assert row["stale"] < 5 and row["refreshed"] == 100
    speed = pd.read_csv(results / "tables/stale_speed.csv")
    timed = speed[speed["library"] == "steps"]["profile"].tolist()
    assert timed[:10] == [*BASELINES][:10]
    converted = pd.read_csv(results / "tables/stale_conversions.csv")
    assert len(converted) >= 4
    assert (converted["converted"] > 90).all() and not converted["mismatches"].any()
    assert pd.read_csv(results / "tables/stale_cost.csv")["ratio"].item() > 0
    assert len(list(results.glob("figures/*.png"))) == 2
