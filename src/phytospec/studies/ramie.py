"""Brown spot on ramie leaves: sub-bands by coefficient of variation, PCA and an RBF SVC."""

from dataclasses import replace
from string import ascii_uppercase
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from phytospec.screening import VariationScreen
from phytospec.studies.core.case import Case, Choice, Outcome, best_of
from phytospec.studies.core.classification import RbfSvm, principal_scores
from phytospec.studies.core.settings import Count, HoldoutValidation, Positive, Settings
from phytospec.studies.core.study import ALL_BANDS, Arm, Claim, Study
from phytospec.validation.protocol import Fold, holdout_fold, random_split
from phytospec.validation.splits import Rows

UNION = "Union"
CHOSEN = "Chosen sub-band"


class Methods(Settings):
    threshold: Positive
    min_run: Count
    pca_on: Literal["correlations", "covariances"]
    max_components: Count
    svc: RbfSvm


class Ramie(Study):
    name = "ramie"
    task = "classification"

    validation: HoldoutValidation
    methods: Methods

    @property
    def proposed(self) -> str:
        return CHOSEN

    def method_names(self) -> list[str]:
        return [ALL_BANDS, UNION, CHOSEN]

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

    def fit(self, job: None, case: Case, fold: Fold) -> dict[str, Outcome]:
        screen = VariationScreen(self.methods.threshold, self.methods.min_run)
        screen.fit(case.X[fold.prepare], case.y[fold.prepare])
        runs = {_letters(number): run for number, run in enumerate(screen.sub_bands_)}
        band_sets = {ALL_BANDS: np.ones(case.X.shape[1], dtype=bool), UNION: screen.get_support()}
        for name, run in runs.items():
            band_sets[name] = np.isin(np.arange(case.X.shape[1]), np.r_[run])
        outcomes = {name: self._classify(bands, case, fold) for name, bands in band_sets.items()}

        narrowest_first = sorted(runs, key=lambda name: band_sets[name].sum())
        chosen = best_of({name: outcomes[name] for name in narrowest_first}, "sub-band", self.task)
        winner = outcomes[str(chosen.choices["sub-band"].value)]
        traces = {
            "variation": pd.DataFrame(
                {"wavelength": case.wavelengths, "variation": screen.variation_}
            ),
            "sub_bands": pd.DataFrame(
                {
                    "band_set": name,
                    "from_nm": case.wavelengths[run][0],
                    "to_nm": case.wavelengths[run][-1],
                    "bands": run.stop - run.start,
                    "passes_threshold": screen.passed_,
                }
                for name, run in runs.items()
            ),
            "components": pd.concat(
                outcome.traces["components"].assign(band_set=name, bands=band_sets[name].sum())
                for name, outcome in outcomes.items()
            ),
        }
        return {
            ALL_BANDS: replace(outcomes[ALL_BANDS], bands=None, traces={}),
            UNION: replace(outcomes[UNION], traces={}),
            CHOSEN: replace(chosen, choices=chosen.choices | winner.choices, traces=traces),
        }

    def _scores(
        self, X: NDArray[np.float64], rows: Rows
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
        """Every row's PCA scores, the components' variances and the total variance."""
        if self.methods.pca_on == "correlations":
            X = StandardScaler().fit(X[rows]).transform(X)
        scores, variances = principal_scores(X, rows, self.methods.max_components)
        return scores, variances, float(X[rows].var(axis=0, ddof=1).sum())

    def _predict(
        self, scores: NDArray[np.float64], count: int, case: Case, train: Rows
    ) -> NDArray[np.str_]:
        svc = self.methods.svc.build().fit(scores[train, :count], case.y[train])
        return svc.predict(scores[:, :count])

    def _classify(self, bands: NDArray[np.bool_], case: Case, fold: Fold) -> Outcome:
        """PCA and SVC on some bands, with the count at which the judged accuracy turns down."""
        X = case.X[:, bands]
        scores, variances, total_variance = self._scores(X, fold.train)
        counts = np.arange(1, len(variances) + 1)
        right_in_train, right_in_judged = [], []
        for fitted, held_out in fold.judge:
            train, test = fold.judged[fitted], fold.judged[held_out]
            split_scores = scores if fold.judges_on_test else self._scores(X, train)[0]
            right = np.stack(
                [self._predict(split_scores, n, case, train) == case.y for n in counts.tolist()]
            )
            right_in_train.append(right[:, train])
            right_in_judged.append(right[:, test])
        judged_accuracy = np.hstack(right_in_judged).mean(axis=1)
        count = turning_point(judged_accuracy)
        components = pd.DataFrame(
            {
                "components": counts,
                "eigenvalue": variances,
                "cumulative_variance": variances.cumsum() / total_variance,
                "train_accuracy": np.hstack(right_in_train).mean(axis=1),
                "judged_accuracy": judged_accuracy,
                "turning_point": counts == count,
            }
        )
        return Outcome(
            self._predict(scores, count, case, fold.train),
            n_features=count,
            bands=bands,
            judged_error=1 - float(judged_accuracy[count - 1]),
            choices={"components": Choice(count)},
            traces={"components": components},
        )


def turning_point(accuracies: NDArray[np.float64]) -> int:
    """The component count at which accuracy first peaks; a level stretch counts from its start."""
    falls = np.flatnonzero(np.diff(accuracies) < 0)
    rising = accuracies[: falls[0] + 1] if len(falls) else accuracies
    return int(rising.argmax()) + 1


def _letters(number: int) -> str:
    """A, B, ..., Z, AA, AB, ... for 0, 1, ..."""
    before, last = divmod(number, len(ascii_uppercase))
    return (_letters(before - 1) if before else "") + ascii_uppercase[last]
