from dataclasses import replace

import numpy as np
import pytest

from phytospec.errors import InputError
from phytospec.evaluation.scores import error, no_skill_error
from phytospec.studies.catalogue import load_paper, paper_names


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("pothos.methods.bipls.n_interval", 5, "bipls.n_interval'; did you mean 'n_intervals'"),
        ("pothos.methods.bipls.n_intervals", 0, "pothos.methods.bipls.n_intervals: .*found 0"),
        ("pothos.methods.denoising.wavelet", "sim8", "denoising.wavelet: .*found 'sim8'"),
        ("pothos.validation.test_share", 1.5, "pothos.validation.test_share: .*found 1.5"),
        ("pothos.tracked", "PLS", "tracked cannot be 'PLS': the methods are All bands"),
        ("imisomap.methods.neighbours", [], "imisomap.methods.neighbours: .*at least 1"),
        ("imisomap.methods.dimensions", [2, -1], "imisomap.methods.dimensions.1: .*found -1"),
        ("ramie.methods.svc.gamma", "wide", "ramie.methods.svc.gamma: .*found 'wide'"),
        ("eggplant.autoencoder.epochs", True, "eggplant.autoencoder.epochs: .*found True"),
        ("eggplant.autoencoder.depths", [6], "eggplant.autoencoder: depths go to 6"),
        ("eggplant.autoencoder.kernel_size", 4, "eggplant.autoencoder.kernel_size: .*found 4"),
        ("pueraria.methods.share", 0.3, "pueraria.methods.share: .*found 0.3"),
        (
            "pothos.pipelines",
            {"a": ["SVN", "PLS"]},
            "pothos.pipelines.a, step 1: .* did you mean 'SNV'",
        ),
        ("pothos.pipelines", {"a": [{"CARS": {"n_run": 5}}, "PLS"]}, "CARS.*did you mean 'n_runs'"),
        ("pothos.pipelines", {"a": ["SNV"]}, r"step 1 \(SNV\): it cannot predict"),
        ("pothos.pipelines", {"a": []}, "there is no step"),
        ("pothos.pipelines", {"a": ["sklearn.svm.SVC"]}, "needs a regression model"),
        ("pothos.pipelines", {"a": ["nowhere.Model"]}, "cannot import 'nowhere.Model'"),
        ("pothos.pipelines", {"a": ["os.system"]}, "not a scikit-learn estimator"),
        ("pothos.pipelines", {"vip": ["PLS"]}, "a method of that name"),
        (
            "ramie.preprocessing",
            ["sklearn.svm.SVC"],
            "ramie.preprocessing, step 1.*cannot transform",
        ),
        ("pueraria.seed", 1, "unknown key 'pueraria.seed'"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(key, value, message, small_study):
    with pytest.raises(InputError, match=message):
        small_study(key.partition(".")[0], **{key: value})


def test_a_misspelt_section_is_refused():
    with pytest.raises(InputError, match="unknown section 'rami'; did you mean 'ramie'"):
        load_paper("ramie", {"rami": {}})


@pytest.mark.parametrize("name", paper_names())
def test_data_that_cannot_serve_a_study_are_refused_before_any_fit(name, small_study, make_case):
    study = small_study(name)
    case = make_case(study.task)
    for unfit, message in (
        (make_case(study.task, n_groups=5, rows=2), "at least 12 samples"),
        (make_case(study.task, n_groups=3, rows=8), "at least 4 groups"),
        (make_case(study.task, n_bands=3), "at least 4 bands"),
        (replace(case, y=np.repeat(case.y[0], len(case.y))), "only one"),
    ):
        with pytest.raises(InputError, match=message):
            study.folds(unfit)


@pytest.mark.parametrize("name", paper_names())
def test_the_smallest_data_that_a_study_accepts_run(name, small_study, make_case, fit_all):
    study = small_study(name, **{"eggplant.autoencoder.depths": [2]})
    case = make_case(study.task, n_groups=12, rows=1, n_bands=4)
    for fold in study.folds(case):
        outcomes = fit_all(study, case, fold)
        for outcome in outcomes.values():
            valid = np.isfinite if study.task == "regression" else lambda x: np.isin(x, case.y)
            assert valid(outcome.pipeline.predict(case.X)).all()


@pytest.mark.parametrize("name", paper_names())
def test_centred_spectra_with_constant_bands_and_a_signed_target_run(
    name, small_study, make_case, fit_all
):
    study = small_study(name, **{"eggplant.autoencoder.depths": [2]})
    case = make_case(study.task)
    X = case.X - case.X.mean(axis=1, keepdims=True)
    X[:, :6] = 0
    y = case.y - case.y.mean() if study.task == "regression" else case.y
    case = replace(case, X=X, y=y, pixels=None, pixel_rows=None)
    fold = study.folds(case)[-1]
    predicted = fit_all(study, case, fold)[study.baseline].pipeline.predict(case.X)
    assert error(y[fold.train], predicted[fold.train], study.task) < no_skill_error(y, study.task)
