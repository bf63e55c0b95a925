from dataclasses import replace

import numpy as np
import pytest

from phytospec.errors import InputError
from phytospec.evaluation.scores import error, no_skill_error
from phytospec.studies.catalogue import STUDIES, load_study


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("pothos.methods.bipls.n_interval", 5, "bipls.n_interval; did you mean 'n_intervals'"),
        ("pothos.methods.bipls.n_intervals", 0, "pothos.methods.bipls.n_intervals cannot be 0"),
        ("pothos.methods.denoising.wavelet", "sim8", "denoising.wavelet cannot be 'sim8'"),
        ("pothos.validation.test_share", 1.5, "pothos.validation.test_share cannot be 1.5"),
        ("pothos.tracked", "PLS", "tracked cannot be 'PLS': the methods are All bands"),
        ("imisomap.methods.neighbours", [], r"imisomap.methods.neighbours cannot be \[\]"),
        ("imisomap.methods.dimensions", [2, -1], "imisomap.methods.dimensions cannot be -1"),
        ("ramie.methods.svc.gamma", "wide", "ramie.methods.svc.gamma cannot be 'wide'"),
        ("eggplant.autoencoder.epochs", True, "eggplant.autoencoder.epochs cannot be True"),
        ("eggplant.autoencoder.depths", [6], "eggplant.autoencoder: depths go to 6"),
        ("eggplant.autoencoder.kernel_size", 4, "eggplant.autoencoder.kernel_size cannot be 4"),
        ("pueraria.methods.share", 0.3, "pueraria.methods.share cannot be 0.3"),
        ("pueraria.seed", 1, "unknown key pueraria.seed"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(key, value, message, small_study):
    with pytest.raises(InputError, match=message):
        small_study(key.partition(".")[0], **{key: value})


def test_a_misspelt_section_is_refused():
    with pytest.raises(InputError, match="unknown section 'rami'; did you mean 'ramie'"):
        load_study("ramie", {"rami": {}})


@pytest.mark.parametrize("name", STUDIES)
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


@pytest.mark.parametrize("name", STUDIES)
def test_the_smallest_data_that_a_study_accepts_run(name, small_study, make_case):
    study = small_study(name, **{"eggplant.autoencoder.depths": [2]})
    case = make_case(study.task, n_groups=12, rows=1, n_bands=4)
    for fold in study.folds(case):
        outcomes = study.fit_all(case, fold)
        assert list(outcomes) == study.method_names()
        for outcome in outcomes.values():
            valid = np.isfinite if study.task == "regression" else lambda x: np.isin(x, case.y)
            assert valid(outcome.predicted).all()


@pytest.mark.parametrize("name", STUDIES)
def test_centred_spectra_with_constant_bands_and_a_signed_target_run(name, small_study, make_case):
    study = small_study(name, **{"eggplant.autoencoder.depths": [2]})
    case = make_case(study.task)
    X = case.X - case.X.mean(axis=1, keepdims=True)
    X[:, :6] = 0
    y = case.y - case.y.mean() if study.task == "regression" else case.y
    case = replace(case, X=X, y=y, pixels=None, pixel_rows=None)
    fold = study.folds(case)[-1]
    predicted = study.fit_all(case, fold)[study.baseline].predicted
    assert error(y[fold.train], predicted[fold.train], study.task) < no_skill_error(y, study.task)
