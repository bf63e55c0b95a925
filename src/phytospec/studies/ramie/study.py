"""Brown spot on ramie leaves: sub-bands by coefficient of variation, PCA and an RBF SVC."""

from functools import partial
from string import ascii_uppercase
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from phytospec.case import Case
from phytospec.evaluation.claims import Arm, Claim
from phytospec.evaluation.folds import Fold, holdout_fold, random_split
from phytospec.evaluation.methods import Choice, Details, Fitted, Method, Step
from phytospec.evaluation.scores import lead
from phytospec.screening import VariationScreen
from phytospec.settings import Count, Positive
from phytospec.studies.params import HoldoutValidation, PaperMethods, RbfSvm, SvmGrid
from phytospec.studies.ramie.choices import BestSubBand, TurningPoint
from phytospec.studies.study import ALL_BANDS, Paper
from phytospec.studies.svm import TunedSVC

UNION = "Union"
CHOSEN = "Chosen sub-band"


class Methods(PaperMethods):
    threshold: Positive
    min_run: Count
    pca_on: Literal["correlations", "covariances"]
    max_components: Count
    svc: RbfSvm
    tuning: SvmGrid | None = None


class Ramie(Paper):
    name = "ramie"
    task = "classification"

    validation: HoldoutValidation
    methods: Methods

    @property
    def proposed(self) -> str:
        return CHOSEN

    def claims(self, case: Case) -> list[Claim]:
        all_bands = Arm((ALL_BANDS,))
        return [
            Claim("The union beats all bands", Arm((UNION,)), all_bands, (0.084, 0.162)),
            Claim("The chosen sub-band beats all bands", Arm((CHOSEN,)), all_bands, (0.07, 0.162)),
        ]

    def published_folds(self, case: Case) -> list[Fold]:
        settings = self.validation
        train, test = random_split(case.y, settings.test_share, settings.seed)
        return [holdout_fold(train, test, settings.inner_folds, settings.seed)]

    def own_methods(self) -> list[Method]:
        settings, corrected = self.methods, self.preprocessing_or()
        screen = VariationScreen(settings.threshold, settings.min_run)
        grid = settings.tuning
        svc = TunedSVC(grid.C, grid.gamma) if grid else SVC(**settings.svc.model_dump())
        model = TurningPoint(svc, settings.max_components, settings.pca_on == "correlations")
        tails = {
            ALL_BANDS: [Step(model, "choose", describe=partial(_describe_count, ALL_BANDS))],
            UNION: [
                Step(screen, "prepare"),
                Step(model, "choose", describe=partial(_describe_count, UNION)),
            ],
            CHOSEN: [Step(BestSubBand(screen, model), "choose", describe=_describe_sub_bands)],
        }
        return [Method(name, (*corrected, *tail)) for name, tail in tails.items()]


def _components(name: str, model: TurningPoint) -> pd.DataFrame:
    variances = model.scores_[-1].variances_[: len(model.accuracy_)]
    counts = np.arange(1, len(variances) + 1)
    return pd.DataFrame(
        {
            "components": counts,
            "eigenvalue": variances,
            "cumulative_variance": variances.cumsum() / model.total_variance_,
            "train_accuracy": model.train_accuracy_[: len(counts)],
            "test_accuracy": model.accuracy_[: len(counts)],
            "turning_point": counts == model.n_components_,
            "band_set": name,
            "bands": model.scores_.n_features_in_,
        }
    )


def _choices(model: TurningPoint) -> dict[str, Choice]:
    tuned = getattr(model.classifier_, "best_params_", {})
    return {
        key: Choice(value) for key, value in {"components": model.n_components_, **tuned}.items()
    }


def _describe_count(name: str, step: Fitted) -> Details:
    count = step.estimator.n_components_
    traces = {"components": _components(name, step.estimator)}
    return Details(_choices(step.estimator), traces, n_features=count)


def _describe_sub_bands(step: Fitted) -> Details:
    best, wavelengths = step.estimator, step.case.wavelengths
    screen, names = best.screen_, [_letters(number) for number in range(len(best.models_))]
    traces = {
        "variation": pd.DataFrame({"wavelength": wavelengths, "variation": screen.variation_}),
        "sub_bands": pd.DataFrame(
            {
                "band_set": name,
                "from_nm": wavelengths[run][0],
                "to_nm": wavelengths[run][-1],
                "bands": run.stop - run.start,
                "passes_threshold": screen.passed_,
            }
            for name, run in zip(names, screen.sub_bands_, strict=True)
        ),
        "components": pd.concat(map(_components, names, best.models_, strict=True)),
    }
    model = best.models_[best.best_]
    chosen = Choice(names[best.best_], lead(best.errors_, "classification"))
    return Details({"sub-band": chosen, **_choices(model)}, traces, n_features=model.n_components_)


def _letters(number: int) -> str:
    """A, B, ..., Z, AA, AB, ... for 0, 1, ..."""
    before, last = divmod(number, len(ascii_uppercase))
    return (_letters(before - 1) if before else "") + ascii_uppercase[last]
