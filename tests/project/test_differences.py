import pytest

from phytospec.project.differences import differences, method_tolerances
from phytospec.studies.catalogue import packaged_params

CLAIM = "favoured,loss,effect,rival_loss,verdict,verdict_margin\n"
NETWORKS = {("", "CAE"): 0.15, ("", "CAE depth 4"): 0.15, ("", "MLP"): 0.05}
NETWORKS["", "MLP all bands"] = 0.05


@pytest.mark.parametrize(
    ("header", "committed", "rerun", "agree"),
    [
        ("method,rmse\n", "CARS,3.12345", "CARS,3.12346", True),
        ("method,rmse\n", "CARS,3.12", "CARS,3.13", False),
        ("method,rmse\n", "CAE depth 4,3.12", "CAE depth 4,3.13", True),
        ("method,rmse\n", "CAE depth 4,3.12", "CAE depth 4,6.0", False),
        ("method,rmse,r2\n", "CAE depth 4,6.9,-0.2", "CAE depth 4,8,-0.6", True),
        ("method,rmse,r2\n", "CAE depth 4,6.9,0.9", "CAE depth 4,6.9,0.1", False),
        ("favoured,gain_low\n", "CAE,-4", "CAE,-inf", True),
        ("favoured,gain_low\n", "CARS,-4", "CARS,-inf", False),
        ("method,rmse\n", "CARS,3.12", "CARS,", False),
        ("method,rmse\n", "CARS,3.12", "VIP,3.12", False),
        ("method,rmse\n", "CARS,3.12", "CARS,3.12\nVIP,3", False),
        ("method,rmse,bias\n", "CARS,3,1e-17", "CARS,3,-4e-16", True),
        ("method,accuracy\n", "MLP all bands,0.9", "MLP all bands,0.895", True),
        ("method,accuracy\n", "SVM all bands,0.9", "SVM all bands,0.895", False),
        ("method,paper_rmse\n", "CAE,3.11", "CAE,3.12", False),
        ("method,value,value_margin\n", "CAE,4,0.002", "CAE,3,0.001", True),
        ("method,value,value_margin\n", "CAE,4,0.6", "CAE,3,0.6", False),
        ("method,share,share_margin,train_accuracy\n", "MLP,5,0.01,0.7", "MLP,60,0,1", True),
        ("method,share,share_margin,train_accuracy\n", "MLP,5,0.01,0.7", "MLP,5,0.01,1", False),
        ("method,value,value_margin\n", "CARS,4,0.002", "CARS,3,0.002", False),
        (
            CLAIM,
            "CAE,squared error,1,9,holds,0.001",
            "CAE,squared error,0.99,9,undecided,0.001",
            True,
        ),
        (CLAIM, "CAE,squared error,8,9,holds,0.8", "CAE,squared error,8,9,undecided,0.8", False),
    ],
)
def test_tolerances(header, committed, rerun, agree, tmp_path):
    (tmp_path / "a.csv").write_text(header + committed)
    (tmp_path / "b.csv").write_text(header + rerun)
    assert (not list(differences(tmp_path / "a.csv", tmp_path / "b.csv", NETWORKS))) == agree


def test_a_difference_names_its_row_its_column_and_both_values(tmp_path):
    (tmp_path / "a.csv").write_text("protocol,method,rmse\npublished,VIP,1\nleak-free,VIP,2")
    (tmp_path / "b.csv").write_text("protocol,method,rmse\npublished,VIP,1\nleak-free,VIP,2.5")
    assert list(differences(tmp_path / "a.csv", tmp_path / "b.csv", NETWORKS)) == [
        "line 3 (leak-free, VIP), rmse: committed 2, rerun 2.5"
    ]


@pytest.mark.parametrize(
    ("study", "file", "agree"),
    [
        ("eggplant", "cae", True),
        ("eggplant", "cars", False),
        ("pothos", "cae", False),
        ("compare", "eggplant-cae", True),
    ],
)
def test_a_metrics_file_has_the_tolerance_that_its_method_declares(study, file, agree, tmp_path):
    paths = [tmp_path / side / f"{file}.json" for side in "ab"]
    for path, error in zip(paths, (3.12, 3.13), strict=True):
        path.parent.mkdir()
        path.write_text(f'{{"leak_free": {error}}}')
    tolerances = method_tolerances(packaged_params())
    assert (not list(differences(*paths, tolerances, study))) == agree
