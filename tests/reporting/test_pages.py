import pandas as pd
import pytest

from phytospec.drawing import drawable, figure
from phytospec.io.wording import file_names
from phytospec.output import replacing, write_csv
from phytospec.reporting.pages import markdown_text


def test_markdown_keeps_text_as_text():
    assert (
        markdown_text("a|b <i>*x*</i>\n[y](z) N_mass") == r"a\|b \<i\>\*x\*\</i\> \[y\](z) N_mass"
    )


def test_csv_cells_are_never_formulas_and_numbers_stay_numbers(tmp_path):
    write_csv(pd.DataFrame({"=a": ["=1+1", "-3.5", "@x", "-x"], "b": -1.0}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "'=a,b\n'=1+1,-1.0\n-3.5,-1.0\n'@x,-1.0\n'-x,-1.0\n"


def test_file_names_are_safe_and_distinct():
    assert file_names(["N (%)", "../n", "氮"]) == ["n-1", "n-2", "氮-3"]


@pytest.mark.filterwarnings("error")
def test_figures_take_any_text(tmp_path):
    assert drawable("a\U00013000") == "a[U+13000]"
    with figure(tmp_path / "f.png") as made:
        made.subplots().set_title("健康 $x^$ \U00013000")
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")


def test_a_failure_leaves_the_earlier_folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/old").touch()
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "out") as made:
        made.mkdir()
        _ = 1 / 0
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old", "out"]
