"""Nitrogen in eggplant leaves: PLSR on all bands, CARS, Random Frog and autoencoder features."""

from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from phytospec.autoencoder import ConvAutoencoder
from phytospec.case import Case
from phytospec.evaluation.claims import Claim
from phytospec.evaluation.details import showing_inputs
from phytospec.evaluation.folds import Fold, holdout_fold
from phytospec.evaluation.methods import Details, Fitted, Method, Step
from phytospec.preprocessing import MSC
from phytospec.selection import CARS, RandomFrog
from phytospec.settings import Count, Seed, settings_of
from phytospec.studies.eggplant.encoder import PixelEncoder, describe_encoder
from phytospec.studies.params import Components, Grid, HoldoutValidation, PaperMethods
from phytospec.studies.study import ALL_BANDS, Paper, beats, final_pls
from phytospec.validation import spxy

FROG = "Random Frog"
CAE = "CAE"
# Training amplifies rounding, so an autoencoder's figures differ between processors.
_AUTOENCODER_TOLERANCE = 0.15


def depth_method(depth: int) -> str:
    return f"CAE depth {depth}"


# The paper's table: features, training R2 and RMSE, test R2 and RMSE (mg/g).
PAPER = {
    ALL_BANDS: (448, 0.9227, 2.5819, 0.8478, 4.0593),
    "CARS": (24, 0.9425, 2.2285, 0.8689, 3.7669),
    FROG: (30, 0.9475, 2.1281, 0.8770, 3.6491),
    depth_method(2): (112, 0.9338, 2.3909, 0.8639, 3.8383),
    depth_method(3): (56, 0.9381, 2.3110, 0.8823, 3.5702),
    depth_method(4): (28, 0.9424, 2.2293, 0.9102, 3.1189),
    depth_method(5): (14, 0.9356, 2.3615, 0.8688, 3.5842),
}


Cars: Any = settings_of(CARS, "n_runs", "sample_share")
Frog: Any = settings_of(RandomFrog, "n_iterations", "n_initial", "max_components", "threshold")
_NETWORK = ("filters", "kernel_size", "epochs", "batch_size", "learning_rate", "validation_share")
Network: Any = settings_of(ConvAutoencoder, *_NETWORK)


class Autoencoder(Network):
    seed: Seed
    depths: Grid[Count]
    min_steps: Count
    scatter_correct: bool

    @model_validator(mode="after")
    def _has_filters_for_every_depth(self) -> Self:
        if max(self.depths) > len(self.filters):
            raise ValueError(
                f"depths go to {max(self.depths)}, but filters lists {len(self.filters)}"
            )
        return self


class Methods(PaperMethods):
    seed: Seed
    max_components: Count
    cars: Cars
    frog: Frog
    tuning: Components | None = None


class Eggplant(Paper):
    name = "eggplant"
    task = "regression"

    validation: HoldoutValidation
    autoencoder: Autoencoder
    methods: Methods

    @property
    def proposed(self) -> str:
        return CAE

    @property
    def depths(self) -> list[int]:
        return sorted(self.autoencoder.depths)

    def claims(self, case: Case) -> list[Claim]:
        rmse = {name: row[-1] for name, row in PAPER.items()} | {CAE: PAPER[depth_method(4)][-1]}
        pairs = (CAE, ALL_BANDS), (CAE, "CARS"), (CAE, FROG), ("CARS", ALL_BANDS), (FROG, ALL_BANDS)
        return [beats(one, other, (rmse[one], rmse[other])) for one, other in pairs]

    def published_folds(self, case: Case) -> list[Fold]:
        settings = self.validation
        train, test = spxy(MSC().fit_transform(case.X), case.y, settings.test_share)
        return [holdout_fold(np.sort(train), np.sort(test), settings.inner_folds, settings.seed)]

    def own_methods(self) -> list[Method]:
        settings = self.methods
        corrected = self.preprocessing_or(Step(MSC(), "prepare"))
        most = (settings.tuning or settings).max_components
        pls = final_pls(most)
        cars = CARS(**settings.cars.model_dump(), max_components=most, random_state=settings.seed)
        frog = RandomFrog(**settings.frog.model_dump(), random_state=settings.seed)
        if settings.tuning:
            frog.set_params(max_components=most)
        before = corrected if self.autoencoder.scatter_correct else ()
        network: dict[str, Any] = {"family": CAE, "tolerance": _AUTOENCODER_TOLERANCE}
        depths = {
            depth: Method(depth_method(depth), (*before, self._encoder(depth), pls), **network)
            for depth in self.depths
        }
        return [
            Method(ALL_BANDS, (*corrected, showing_inputs(pls))),
            Method("CARS", (*corrected, Step(cars, describe=_describe_cars), pls)),
            Method(FROG, (*corrected, Step(frog, describe=_describe_frog), pls)),
            *depths.values(),
            Method(CAE, among=depths, setting="depth", **network),
        ]

    def for_comparison(self, autoencoder: bool) -> list[Method]:
        return [method for method in self.own_methods() if autoencoder or method.family != CAE]

    def _encoder(self, depth: int) -> Step:
        settings = self.autoencoder
        shared = settings.model_dump(include=set(_NETWORK))
        network = ConvAutoencoder(depth, random_state=settings.seed, **shared)
        encoder = PixelEncoder(network, settings.min_steps)
        return Step(encoder, "prepare", describe=describe_encoder, ahead=True)


def _describe_cars(step: Fitted) -> Details:
    cars = step.estimator
    best = np.arange(len(cars.rmsecv_)) == cars.best_run_
    runs = {"bands": cars.subset_sizes_, "rmsecv": cars.rmsecv_, "best": best}
    return Details(traces={"cars": pd.DataFrame(runs)})


def _describe_frog(step: Fitted) -> Details:
    return Details(traces={"frog": pd.DataFrame({"probability": step.estimator.probabilities_})})
