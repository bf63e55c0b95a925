"""Leaf chlorophyll and water by ISOMAP, class-guided ImISOMAP, and PLS."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from phytospec.embedding import MAX_SAMPLES, ImIsomap, Isomap, grid_rmsecv
from phytospec.errors import InputError
from phytospec.pls.ties import error_tolerance, first_lowest
from phytospec.studies.core.case import Case, Choice, Outcome, lead
from phytospec.studies.core.regression import regress
from phytospec.studies.core.settings import Count, Grid, Seed, Settings, Several
from phytospec.studies.core.study import ALL_BANDS, Claim, Study, beats
from phytospec.validation.protocol import Fold, leave_one_out_fold


class Methods(Settings):
    seed: Seed
    max_components: Count
    neighbours: Grid[Count]
    dimensions: Grid[Count]
    alpha: Annotated[float, Field(ge=0, le=1)]
    classes: Several | None
    max_classes: Several


class Imisomap(Study):
    name = "imisomap"
    task = "regression"

    methods: Methods

    @property
    def proposed(self) -> str:
        return "ImISOMAP"

    def method_names(self) -> list[str]:
        return [ALL_BANDS, "ISOMAP", "ImISOMAP"]

    def jobs(self) -> list[str]:
        return self.method_names()[::-1]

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

    def fit(self, job: str, case: Case, fold: Fold) -> dict[str, Outcome]:
        settings = self.methods
        if job == ALL_BANDS:
            return {job: regress(case.X, case, fold, settings.max_components)}
        embedder = Isomap()
        if job == "ImISOMAP":
            embedder = ImIsomap(
                alpha=settings.alpha,
                n_classes=settings.classes,
                max_classes=settings.max_classes,
                random_state=settings.seed,
            )
        grid = self._search(embedder, case, fold)
        best = grid.iloc[
            first_lowest(grid["rmsecv"].to_numpy(), error_tolerance(case.y[fold.judged]))
        ]
        k, q = int(best["k"]), int(best["q"])
        embedder.set_params(n_neighbors=k, n_components=q).fit(case.X[fold.prepare])
        coordinates = embedder.transform(case.X)
        coordinates[fold.prepare] = embedder.embedding_
        outcome = regress(coordinates, case, fold, settings.max_components)

        margin = lead(grid["rmsecv"], self.task)
        choices = {
            "k": Choice(k, margin),
            "q": Choice(q, margin),
            "graph pieces": Choice(embedder.n_connected_components_),
        }
        traces = {"grid": grid}
        if isinstance(embedder, ImIsomap):
            classes = embedder.clusterer_
            choices["classes"] = Choice(classes.n_classes_)
            traces["classes"] = pd.DataFrame({"row": fold.prepare, "class": classes.labels_ + 1})
            traces["criterion"] = pd.DataFrame(
                {"classes": classes.class_counts_, "criterion": classes.criterion_}
            )
        return {job: replace(outcome, choices=choices | outcome.choices, traces=traces)}

    def _search(self, embedder: Isomap, case: Case, fold: Fold) -> pd.DataFrame:
        """The judged error of every (k, q) that the rows allow, at its best component count."""
        most = min(len(train) for train, _ in fold.judge) - 1
        neighbours, dimensions = (
            sorted({min(value, most) for value in grid})
            for grid in (self.methods.neighbours, self.methods.dimensions)
        )
        errors = grid_rmsecv(
            embedder,
            case.X[fold.judged],
            case.y[fold.judged],
            neighbours,
            dimensions,
            self.methods.max_components,
            fold.judge,
            refit=not fold.reports_cross_validation,
        )
        k, q = np.meshgrid(neighbours, dimensions, indexing="ij")
        return pd.DataFrame({"k": k.ravel(), "q": q.ravel(), "rmsecv": errors.min(axis=2).ravel()})
