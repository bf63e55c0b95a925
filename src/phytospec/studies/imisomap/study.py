"""Leaf chlorophyll and water by ISOMAP, class-guided ImISOMAP, and PLS."""

import numpy as np
import pandas as pd
from sklearn.base import clone

from phytospec.case import Case
from phytospec.embedding import MAX_SAMPLES, ImIsomap, Isomap
from phytospec.errors import InputError
from phytospec.evaluation.claims import Claim
from phytospec.evaluation.folds import Fold, leave_one_out_fold
from phytospec.evaluation.methods import Choice, Details, Fitted, Method, Step
from phytospec.evaluation.scores import lead
from phytospec.settings import Count, Seed, Several, ZeroToOne
from phytospec.studies.imisomap.search import IsomapSearch
from phytospec.studies.params import Components, Grid, PaperMethods
from phytospec.studies.study import ALL_BANDS, Paper, beats, final_pls


class Tuning(Components):
    classes: Grid[Several]


class Methods(PaperMethods):
    seed: Seed
    max_components: Count
    neighbours: Grid[Count]
    dimensions: Grid[Count]
    alpha: ZeroToOne
    classes: Several | None
    max_classes: Several
    tuning: Tuning | None = None


class Imisomap(Paper):
    name = "imisomap"
    task = "regression"

    methods: Methods

    @property
    def proposed(self) -> str:
        return "ImISOMAP"

    def claims(self, case: Case) -> list[Claim]:
        return [beats("ImISOMAP", "ISOMAP")]

    def check(self, case: Case) -> None:
        super().check(case)
        if len(case.y) > MAX_SAMPLES:
            raise InputError(
                f"ISOMAP takes at most {MAX_SAMPLES:,} samples, "
                f"and {case.target!r} has {len(case.y):,}"
            )

    def published_folds(self, case: Case) -> list[Fold]:
        return [leave_one_out_fold(len(case.y))]

    def own_methods(self) -> list[Method]:
        settings = self.methods
        most = (settings.tuning or settings).max_components
        corrected, pls = self.preprocessing_or(), final_pls(most)
        guided = ImIsomap(
            alpha=settings.alpha,
            n_classes=settings.classes,
            max_classes=settings.max_classes,
            random_state=settings.seed,
        )
        methods = [Method(ALL_BANDS, (*corrected, pls))]
        counts = settings.tuning.classes if settings.tuning else [settings.classes]
        candidates = {
            "ISOMAP": [Isomap()],
            "ImISOMAP": [clone(guided).set_params(n_classes=count) for count in counts],
        }
        for name, embedders in candidates.items():
            search = Step(
                IsomapSearch(embedders, settings.neighbours, settings.dimensions, most),
                "choose",
                given=_embeds_once,
                describe=_describe_search,
            )
            methods.append(Method(name, (*corrected, search, pls), family=name))
        return methods


def _embeds_once(fold: Fold) -> dict[str, bool]:
    return {"embed_once": fold.reports_cross_validation}


def _describe_search(step: Fitted) -> Details:
    search, embedder = step.estimator, step.estimator.embedder_
    k, q = np.meshgrid(search.neighbours_, search.dimensions_, indexing="ij")
    traces = {
        "grid": pd.DataFrame({"k": k.ravel(), "q": q.ravel(), "rmsecv": search.rmsecv_.ravel()})
    }
    margin = lead(search.rmsecv_, "regression")
    choices = {
        "k": Choice(embedder.n_neighbors, margin),
        "q": Choice(embedder.n_components, margin),
        "graph pieces": Choice(embedder.n_connected_components_),
    }
    if isinstance(embedder, ImIsomap):
        classes = embedder.clusterer_
        choices["classes"] = Choice(classes.n_classes_)
        traces["classes"] = pd.DataFrame({"row": step.fold.choose, "class": classes.labels_ + 1})
        traces["criterion"] = pd.DataFrame(
            {"classes": classes.class_counts_, "criterion": classes.criterion_}
        )
    return Details(choices, traces)
