from hypothesis import given, settings
from hypothesis import strategies as st
from pandas import DataFrame

from hotorder.experiment.csv_files import read_csv, write_csv

NAMES = st.text(st.sampled_from("=+-@,\"' 1e.NAné\t"), max_size=4)


@settings(max_examples=40)
@given(st.lists(NAMES, min_size=1, max_size=30))
def test_any_name_comes_back_as_it_was(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    names = [*names, "NA", "1e3", "007", "'=1"]
    write_csv(DataFrame({"program": names, "inputs": 1}), path)
    assert read_csv(path)["program"].tolist() == names
