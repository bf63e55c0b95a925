"""The age of Pueraria roots: SNV, a share of the principal components, and four classifiers."""

import warnings
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier

from phytospec.preprocessing import SNV
from phytospec.studies.core.case import Case, Outcome, best_of, spectra_trace
from phytospec.studies.core.classification import RbfSvm, principal_scores
from phytospec.studies.core.settings import (
    Count,
    Distinct,
    HoldoutValidation,
    Positive,
    Seed,
    Settings,
)
from phytospec.studies.core.study import Arm, Claim, Study
from phytospec.validation.protocol import Fold, holdout_fold, random_split
from phytospec.validation.splits import Rows

CLASSIFIERS = ("SVM", "LR", "MLP", "RF")

# The paper's test accuracies in percent, in the order of CLASSIFIERS.
PAPER_ALL_BANDS = {"VNIR": (78.09, 77.03, 81.43, 72.09), "SWIR": (93.11, 93.79, 94.23, 89.77)}
PAPER_AT_30 = {"VNIR": (96.12, 87.53, 95.02, 93.41), "SWIR": (99.26, 97.09, 99.16, 97.91)}

Percent = Annotated[int, Field(ge=1, le=100)]


class Logistic(Settings):
    C: Positive
    max_iterations: Count
    tolerance: Positive


class Perceptron(Settings):
    units: Count
    learning_rate: Positive
    max_iterations: Count


class Forest(Settings):
    trees: Count
    max_depth: Count


class Methods(Settings):
    seed: Seed
    share: Percent
    sweep: Distinct[Percent]
    svm: RbfSvm
    lr: Logistic
    mlp: Perceptron
    rf: Forest


class RepeatedValidation(HoldoutValidation):
    repeats: Count


class Job(NamedTuple):
    """A classifier on all bands, or on a percentage of the principal components."""

    classifier: str
    share: int | None = None
    whiten: bool = False

    @property
    def method(self) -> str:
        if self.share is None:
            return f"{self.classifier} all bands"
        return f"{self.classifier} {'whitened ' * self.whiten}PCA {self.share}%"


def best_share_method(classifier: str) -> str:
    return f"{classifier} best share"


class Pueraria(Study):
    name = "pueraria"
    task = "classification"

    validation: RepeatedValidation
    methods: Methods

    @property
    def proposed(self) -> str:
        return Job("SVM", self.methods.share).method

    @property
    def baseline(self) -> str:
        return Job("SVM").method

    @property
    def shares(self) -> list[int]:
        return sorted({self.methods.share, *self.methods.sweep})

    def jobs(self) -> list[Job]:
        inputs = [(None, False), *((share, False) for share in self.shares)]
        inputs.append((self.methods.share, True))
        return [Job(classifier, *kind) for classifier in CLASSIFIERS for kind in inputs]

    def method_names(self) -> list[str]:
        chosen = map(best_share_method, CLASSIFIERS) if len(self.shares) > 1 else ()
        return [*(job.method for job in self.jobs()), *chosen]

    def for_comparison(self, autoencoder: bool) -> Self:
        return self.model_copy(update={"methods": self.methods.model_copy(update={"sweep": []})})

    def claims(self, case: Case) -> list[Claim]:
        share, lens = self.methods.share, case.view.upper()
        claims = []
        for position, classifier in enumerate(CLASSIFIERS):
            paper = None
            if share == 30 and lens in PAPER_AT_30:
                paper = _errors(PAPER_AT_30[lens][position], PAPER_ALL_BANDS[lens][position])
            arms = Arm((Job(classifier, share).method,)), Arm((Job(classifier).method,))
            claims.append(Claim(f"PCA at {share}% beats all bands for {classifier}", *arms, paper))
        if lens == "SWIR":
            methods = tuple(Job(classifier).method for classifier in CLASSIFIERS)
            paper = _errors(*(float(np.mean(PAPER_ALL_BANDS[name])) for name in ("SWIR", "VNIR")))
            claims.append(
                Claim("SWIR beats VNIR", Arm(methods, "SWIR"), Arm(methods, "VNIR"), paper)
            )
        return claims

    def published_folds(self, case: Case) -> list[Fold]:
        settings, folds = self.validation, []
        for repeat in range(settings.repeats):
            seed = settings.seed + repeat
            train, test = random_split(np.zeros(len(case.y)), settings.test_share, seed)
            folds.append(
                holdout_fold(
                    train, test, settings.inner_folds, seed, repeat + 1, prepare_on_all=False
                )
            )
        return folds

    def fit(self, job: Job, case: Case, fold: Fold) -> dict[str, Outcome]:
        spectra = SNV().fit_transform(case.X)
        predicted, n_features = self._classify(job, spectra, case.y, fold.train, fold.number)
        judged_error = np.nan
        if fold.judges_on_test:
            judged_error = float(np.mean(predicted[fold.test] != case.y[fold.test]))
        elif job.share is not None and not job.whiten and len(self.shares) > 1:
            X, y = spectra[fold.judged], case.y[fold.judged]
            wrong = [
                self._classify(job, X, y, train, fold.number)[0][test] != y[test]
                for train, test in fold.judge
            ]
            judged_error = float(np.concatenate(wrong).mean())
        drawn = fold.is_first_published and job.method == self.baseline
        traces = {"corrected": spectra_trace(spectra)} if drawn else {}
        return {
            job.method: Outcome(predicted, n_features, judged_error=judged_error, traces=traces)
        }

    def choose(self, outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
        return {
            best_share_method(classifier): best_of(
                {share: outcomes[Job(classifier, share).method] for share in self.shares},
                "share",
                self.task,
            )
            for classifier in CLASSIFIERS
        }

    def _classify(
        self, job: Job, X: NDArray[Any], y: NDArray[np.str_], train: Rows, repeat: int
    ) -> tuple[NDArray[np.str_], int]:
        """Every row's class from a fit on `train`, and the number of inputs."""
        if job.share is not None:
            count = max(1, round(job.share / 100 * X.shape[1]))
            X = principal_scores(X, train, count, job.whiten)[0]
        if job.classifier == "MLP":
            X = X.astype(np.float32)  # halves the time of the study's slowest fits
        model = self._classifier(job.classifier, self.methods.seed + repeat)
        with warnings.catch_warnings():
            # The iteration limits are the paper's.
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(X[train], y[train])
        return model.predict(X), X.shape[1]

    def _classifier(self, name: str, seed: int) -> Any:
        lr, mlp, rf = self.methods.lr, self.methods.mlp, self.methods.rf
        if name == "SVM":
            return self.methods.svm.build()
        if name == "LR":
            return OneVsRestClassifier(
                LogisticRegression(
                    C=lr.C,
                    solver="liblinear",
                    max_iter=lr.max_iterations,
                    tol=lr.tolerance,
                    random_state=seed,
                )
            )
        if name == "MLP":
            return MLPClassifier(
                (mlp.units,),
                learning_rate_init=mlp.learning_rate,
                max_iter=mlp.max_iterations,
                random_state=seed,
            )
        return RandomForestClassifier(rf.trees, max_depth=rf.max_depth, random_state=seed)


def _errors(favoured_accuracy: float, rival_accuracy: float) -> tuple[float, float]:
    return 1 - favoured_accuracy / 100, 1 - rival_accuracy / 100
