"""The age of Pueraria roots: SNV, a share of the principal components, and four classifiers."""

from functools import partial
from statistics import fmean
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.embedding.principal import PrincipalScores
from phytospec.evaluation.claims import Arm, Claim
from phytospec.evaluation.details import describe_search, showing_inputs
from phytospec.evaluation.folds import Fold, holdout_fold, random_split
from phytospec.evaluation.methods import EXACT, Method, Step
from phytospec.preprocessing import SNV
from phytospec.settings import Count, Params, Positive, Seed
from phytospec.studies.params import (
    Distinct,
    Grid,
    HoldoutValidation,
    PaperMethods,
    RbfSvm,
    SvmGrid,
)
from phytospec.studies.pueraria.logistic import OneVsRestLogistic
from phytospec.studies.study import Paper
from phytospec.studies.svm import TunedSVC

CLASSIFIERS = ("SVM", "LR", "MLP", "RF")

# The paper's test accuracies in percent, in the order of CLASSIFIERS.
PAPER_ALL_BANDS = {"VNIR": (78.09, 77.03, 81.43, 72.09), "SWIR": (93.11, 93.79, 94.23, 89.77)}
PAPER_AT_30 = {"VNIR": (96.12, 87.53, 95.02, 93.41), "SWIR": (99.26, 97.09, 99.16, 97.91)}

# Training amplifies rounding, so the MLP's figures differ between processors.
_MLP_TOLERANCE = 0.05

Percent = Annotated[int, Field(ge=1, le=100)]


class Logistic(Params):
    C: Positive
    max_iterations: Count
    tolerance: Positive


class Perceptron(Params):
    units: Count
    learning_rate: Positive
    max_iterations: Count


class Forest(Params):
    trees: Count
    max_depth: Count


class Tuning(Params):
    svm: SvmGrid
    lr_C: Grid[Positive]


class Methods(PaperMethods):
    seed: Seed
    share: Percent
    sweep: Distinct[Percent]
    svm: RbfSvm
    lr: Logistic
    mlp: Perceptron
    rf: Forest
    tuning: Tuning | None = None


class RepeatedValidation(HoldoutValidation):
    repeats: Count


def method_name(classifier: str, share: int | None = None, whiten: bool = False) -> str:
    """A classifier on all bands, or on a percentage of the principal components."""
    if share is None:
        return f"{classifier} all bands"
    return f"{classifier} {'whitened ' * whiten}PCA {share}%"


def best_share_method(classifier: str) -> str:
    return f"{classifier} best share"


class SinglePrecision(TransformerMixin, BaseEstimator):
    """Halves the time of the MLP, whose fits are the study's slowest."""

    def fit(self, X: Floats, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X: Floats) -> Any:
        return X.astype(np.float32)


class Pueraria(Paper):
    name = "pueraria"
    task = "classification"

    validation: RepeatedValidation
    methods: Methods

    @property
    def proposed(self) -> str:
        return method_name("SVM", self.methods.share)

    @property
    def baseline(self) -> str:
        return method_name("SVM")

    @property
    def shares(self) -> list[int]:
        return sorted({self.methods.share, *self.methods.sweep})

    def claims(self, case: Case) -> list[Claim]:
        share, lens = self.methods.share, case.view.upper()
        claims = []
        for position, classifier in enumerate(CLASSIFIERS):
            paper = None
            if share == 30:
                lenses = [lens] if lens in PAPER_AT_30 else list(PAPER_AT_30)
                tables = PAPER_AT_30, PAPER_ALL_BANDS
                paper = _errors(
                    *(fmean(table[one][position] for one in lenses) for table in tables)
                )
            arms = Arm((method_name(classifier, share),)), Arm((method_name(classifier),))
            claims.append(Claim(f"PCA at {share}% beats all bands for {classifier}", *arms, paper))
        if lens == "SWIR":
            methods = tuple(method_name(classifier) for classifier in CLASSIFIERS)
            paper = _errors(*(fmean(PAPER_ALL_BANDS[name]) for name in ("SWIR", "VNIR")))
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

    def own_methods(self) -> list[Method]:
        corrected = self.preprocessing_or(Step(SNV(), "prepare"))
        inputs = [(None, False), *((share, False) for share in self.shares)]
        methods: list[Method] = []
        choosers = []
        for name in CLASSIFIERS:
            kind: dict[str, Any] = {
                "family": name,
                "tolerance": _MLP_TOLERANCE if name == "MLP" else EXACT,
            }
            model, among = self._model(name), {}
            for share, whiten in [*inputs, (self.methods.share, True)]:
                pca = (
                    ()
                    if share is None
                    else (Step(PrincipalScores(share / 100, whiten), "prepare"),)
                )
                tail = (*pca, *model) if methods else (showing_inputs(*model),)
                methods.append(
                    Method(method_name(name, share, whiten), (*corrected, *tail), **kind)
                )
                if share and not whiten:
                    among[share] = methods[-1]
            if len(among) > 1:
                choosers.append(
                    Method(best_share_method(name), among=among, setting="share", **kind)
                )
        return methods + choosers

    def for_comparison(self, autoencoder: bool) -> list[Method]:
        return self.with_methods(sweep=[]).own_methods()

    def is_repeated(self, method: Method) -> bool:
        # The sweep is most of the study's time, and no claim rests on it.
        shares = None, self.methods.share
        claimed = [method_name(name, share) for name in CLASSIFIERS for share in shares]
        return method.family not in CLASSIFIERS or method.name in (*claimed, self.tracked)

    def _model(self, name: str) -> tuple[Step, ...]:
        classifier, tuning = self._classifier(name), self.methods.tuning
        if tuning and name == "SVM":
            return (Step(TunedSVC(tuning.svm.C, tuning.svm.gamma), describe=describe_search),)
        if tuning and name == "LR":
            search = GridSearchCV(classifier, {"C": tuning.lr_C}, error_score="raise")
            return (Step(search, describe=describe_search, may_stop_early=True),)
        seeded = None if name == "LR" else partial(_seed, self.methods.seed)
        step = Step(classifier, given=seeded, may_stop_early=True)
        return (Step(SinglePrecision()), step) if name == "MLP" else (step,)

    def _classifier(self, name: str) -> Any:
        lr, mlp, rf = self.methods.lr, self.methods.mlp, self.methods.rf
        if name == "SVM":
            return SVC(**self.methods.svm.model_dump())
        if name == "LR":
            return OneVsRestLogistic(lr.C, lr.max_iterations, lr.tolerance)
        if name == "MLP":
            return MLPClassifier(
                (mlp.units,),
                learning_rate_init=mlp.learning_rate,
                max_iter=mlp.max_iterations,
            )
        return RandomForestClassifier(rf.trees, max_depth=rf.max_depth)


def _errors(favoured_accuracy: float, rival_accuracy: float) -> tuple[float, float]:
    return 1 - favoured_accuracy / 100, 1 - rival_accuracy / 100


def _seed(first: int, fold: Fold) -> dict[str, int]:
    return {"random_state": first + fold.number}
