import copy

import numpy as np
import pytest

from phytospec.errors import InputError
from phytospec.evaluation.names import method_of, own_estimators
from phytospec.pls import PLS
from phytospec.selection import CARS
from phytospec.settings import check_settings, settings_of
from phytospec.studies.catalogue import load_paper, packaged_params

X = np.random.default_rng(0).uniform(size=(20, 16))
RULED = [
    (kind, name) for kind in own_estimators().values() for name in settings_of(kind).model_fields
]


@pytest.mark.parametrize(("kind", "name"), RULED)
def test_fit_refuses_a_setting_by_name(kind, name):
    check_settings(kind())
    with pytest.raises(InputError, match=f"^{kind.__name__}: {name}: "):
        kind(**{name: -1}).fit(X, np.arange(20) % 2)


def test_numpys_numbers_pass_and_text_does_not():
    assert PLS(np.int32(3), np.True_).fit(X, X[:, 0]).x_scores_.shape == (20, 3)
    check_settings(CARS(sample_share=1))
    with pytest.raises(InputError, match="n_components"):
        check_settings(PLS("3"))


def test_one_rule_serves_a_papers_block_and_a_users_step_before_any_fit():
    params = copy.deepcopy(packaged_params())
    params["eggplant"]["methods"]["cars"]["n_runs"] = 1
    cause = r"n_runs: .* greater than or equal to 2 \(found 1\)"
    with pytest.raises(InputError, match=f"eggplant.methods.cars.{cause}"):
        load_paper("eggplant", params)
    with pytest.raises(InputError, match=rf"^mine, step 1 \(CARS\): {cause}"):
        method_of("mine", [{"CARS": {"n_runs": 1}}, "PLSCV"], "mine")


def test_a_subclass_may_have_settings_of_any_kind():
    class Mine(CARS):
        def __init__(self, n_runs=3, note: np.ndarray | None = None):
            super().__init__(n_runs)
            self.note = note

    assert Mine().fit(X, X[:, 0]).support_[0]
