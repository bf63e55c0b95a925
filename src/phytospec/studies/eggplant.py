"""Nitrogen in eggplant leaves: PLSR on all bands, CARS, Random Frog and autoencoder features."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import PrivateAttr

from phytospec.errors import InputError
from phytospec.preprocessing import MSC
from phytospec.selection import CARS, RandomFrog
from phytospec.studies.core.case import Case, Outcome, best_of, matrix_of, spectra_trace
from phytospec.studies.core.regression import fit_selector, regress
from phytospec.studies.core.settings import Count, HoldoutValidation, Seed, Settings, Several, Share
from phytospec.studies.core.study import ALL_BANDS, Claim, Study, beats
from phytospec.studies.eggplant_encoding import Autoencoder, depth_method, encode
from phytospec.validation import spxy
from phytospec.validation.protocol import Fold, holdout_fold

FROG = "Random Frog"
CAE = "CAE"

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


class Cars(Settings):
    n_runs: Several
    sample_share: Share


class Frog(Settings):
    n_iterations: Count
    n_initial: Several
    max_components: Count
    threshold: Share


class Methods(Settings):
    seed: Seed
    max_components: Count
    cars: Cars
    frog: Frog


class Eggplant(Study):
    name = "eggplant"
    task = "regression"

    validation: HoldoutValidation
    autoencoder: Autoencoder
    methods: Methods

    _with_autoencoder: bool = PrivateAttr(default=True)

    @property
    def proposed(self) -> str:
        return CAE

    @property
    def depths(self) -> list[int]:
        return sorted(self.autoencoder.depths) if self._with_autoencoder else []

    def for_comparison(self, autoencoder: bool) -> Self:
        study = self.model_copy()
        study._with_autoencoder = autoencoder
        return study

    def jobs(self) -> list[str | int]:
        return [ALL_BANDS, "CARS", FROG, *self.depths]

    def method_names(self) -> list[str]:
        encoders = [*map(depth_method, self.depths), CAE] if self.depths else []
        return [ALL_BANDS, "CARS", FROG, *encoders]

    def claims(self, case: Case) -> list[Claim]:
        rmse = {name: row[-1] for name, row in PAPER.items()} | {CAE: PAPER[depth_method(4)][-1]}
        pairs = (CAE, ALL_BANDS), (CAE, "CARS"), (CAE, FROG), ("CARS", ALL_BANDS), (FROG, ALL_BANDS)
        return [beats(one, other, (rmse[one], rmse[other])) for one, other in pairs]

    def check(self, case: Case) -> None:
        super().check(case)
        depth = max(self.depths, default=0)
        if case.X.shape[1] < 2**depth:
            raise InputError(
                f"an autoencoder of depth {depth} needs at least {2**depth} bands, and there are "
                f"{case.X.shape[1]}; lower eggplant.autoencoder.depths"
            )

    def published_folds(self, case: Case) -> list[Fold]:
        settings = self.validation
        train, test = spxy(MSC().fit_transform(case.X), case.y, settings.test_share)
        return [holdout_fold(np.sort(train), np.sort(test), settings.inner_folds, settings.seed)]

    def fit(self, job: str | int, case: Case, fold: Fold) -> dict[str, Outcome]:
        if isinstance(job, int):
            return {depth_method(job): self._regress_on_encoding(job, case, fold)}
        settings = self.methods
        corrected = MSC().fit(case.X[fold.prepare]).transform(case.X)
        if job == ALL_BANDS:
            outcome = regress(corrected, case, fold, settings.max_components)
            return {job: replace(outcome, traces={"corrected": spectra_trace(corrected)})}
        if job == "CARS":
            cars = CARS(**settings.cars.model_dump(), max_components=settings.max_components)
            selector = fit_selector(
                cars.set_params(random_state=settings.seed), corrected, case, fold
            )
            runs = {"bands": cars.subset_sizes_, "rmsecv": cars.rmsecv_}
            best = np.arange(len(cars.rmsecv_)) == cars.best_run_
            traces = {"cars": pd.DataFrame(runs).assign(best=best)}
        else:
            frog = RandomFrog(**settings.frog.model_dump(), random_state=settings.seed)
            selector = fit_selector(frog, corrected, case, fold)
            traces = {"frog": pd.DataFrame({"probability": frog.probabilities_})}
        bands = selector.get_support()
        outcome = regress(corrected, case, fold, settings.max_components, bands)
        return {job: replace(outcome, traces=traces)}

    def choose(self, outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
        candidates = {depth: outcomes[depth_method(depth)] for depth in self.depths}
        return {CAE: best_of(candidates, "depth", self.task)} if candidates else {}

    def _regress_on_encoding(self, depth: int, case: Case, fold: Fold) -> Outcome:
        features = case.encodings.get((fold.protocol, fold.number, depth_method(depth)))
        if features is None:
            features = matrix_of(encode(self.autoencoder, depth, case, fold)["encoded"])
        return regress(features, case, fold, self.methods.max_components)
