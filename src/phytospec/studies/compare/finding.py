"""What `compare` found for one target."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.evaluation.evaluator import Results, Trial
from phytospec.evaluation.folds import LEAK_FREE
from phytospec.evaluation.leaderboard import NO_SKILL, figures_of, leaderboard
from phytospec.evaluation.verdicts import FEWEST_GROUPS
from phytospec.io.wording import band_runs
from phytospec.prediction.classes import Calling
from phytospec.prediction.model import Model
from phytospec.prediction.uncertainty import Domain


class Plan(NamedTuple):
    """The fits for one target. `faults` says, for each row, why it is not trained on."""

    case: Case
    faults: NDArray[np.str_]
    saved: str
    calling: Calling
    trials: list[Trial]
    notes: list[str]
    prior: str | Model | None = None


@dataclass(frozen=True, eq=False)
class Finding:
    """A plan with its results. Errors are those of the sound rows, unless they say otherwise."""

    plan: Plan
    results: Results

    @property
    def case(self) -> Case:
        return self.plan.case

    @property
    def saved(self) -> str:
        return self.plan.saved

    @property
    def positive(self) -> str | None:
        position = self.plan.calling.positive
        return None if position is None else self.case.classes[position]

    @cached_property
    def sound(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.plan.faults == "")

    @cached_property
    def refusals(self) -> dict[str, str]:
        """Why each of the methods that refused the data did so."""
        table = self.results.tables.get("refusals", pd.DataFrame(columns=["method", "cause"]))
        return dict(zip(table["method"], table["cause"], strict=True))

    @cached_property
    def held_out(self) -> dict[str, pd.DataFrame]:
        """By method, its out-of-fold predictions, with a row for each row of the case."""
        return self._predictions(LEAK_FREE)

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        sound = {name: table.iloc[self.sound] for name, table in self.held_out.items()}
        board = leaderboard(self.case.take(self.sound), sound, self.saved, self.positive)
        sizes = self.results.table("fits", protocol=LEAK_FREE).groupby("method")["features"]
        bands = {name: self._bands(shares) for name, shares in self.band_shares.items()}
        bands |= {
            "ten-band": ", ".join(f"{nm:.0f}" for nm in self.filter_centres),
            NO_SKILL: "none",
        }
        return board.assign(
            n_features=board["method"].map(sizes.median()).fillna(0).round().astype(int),
            bands=board["method"].map(bands).fillna("all"),
        )

    def row(self, method: str) -> pd.Series:
        """A method's row of the leaderboard."""
        return self.leaderboard.set_index("method").loc[method]

    @property
    def may_only_recognise(self) -> bool:
        """Whether the target has so few values that each may be the one lab value of a plot.

        Such plots are too few to be held out. Small whole numbers are taken for ratings.
        """
        values = np.unique(self.case.y[self.sound])
        are_ratings = np.isin(values, np.arange(10)).all()
        is_split = self.case.n_groups > len(values)
        return len(values) < FEWEST_GROUPS and is_split and not (self.case.classes or are_ratings)

    @property
    def has_skill(self) -> bool:
        """Whether the saved method is significantly better than a guess, in a fair test."""
        return self.row(NO_SKILL)["versus_saved"] == "worse" and not self.may_only_recognise

    @property
    def with_faults(self) -> dict[str, float]:
        """The saved method's statistics over all rows, the faulty ones too."""
        return figures_of(self.held_out[self.saved], self.case, self.positive)

    @cached_property
    def by_factor(self) -> dict[str, dict[str, dict[str, float]]]:
        """By what is held out, such as "new lot", and by method, the statistics."""
        protocols = self.results.table("predictions")["protocol"].unique()
        return {
            protocol: {
                name: figures_of(table.iloc[self.sound], self.case, self.positive)
                for name, table in self._predictions(protocol).items()
            }
            for protocol in protocols
            if protocol != LEAK_FREE
        }

    @cached_property
    def band_shares(self) -> dict[str, Floats]:
        """For each method that selects bands, the share of the folds in which each was used."""
        chosen = self.results.table("bands", protocol=LEAK_FREE)
        return {
            name: rows["wavelength"]
            .value_counts()
            .reindex(self.case.wavelengths, fill_value=0)
            .to_numpy()
            / rows["fold"].nunique()
            for name, rows in chosen.groupby("method", sort=False)
            if name not in self.refusals
        }

    def fitted(self, method: str) -> Pipeline:
        """The saved method, the baseline or the ten-band model, fitted on all sound rows."""
        return self.results.pipelines[self.case.label, method]

    @property
    def filter_centres(self) -> Floats:
        return self.fitted("ten-band")[-1].predictor_.inputs(self.case.wavelengths)

    @cached_property
    def folds(self) -> list[NDArray[np.intp]]:
        """The test rows of each fold, as positions among the sound rows."""
        numbers = self.held_out[self.saved]["fold"].to_numpy()[self.sound]
        return [np.flatnonzero(numbers == number) for number in np.unique(numbers)]

    @cached_property
    def domain(self) -> tuple[Domain, Floats]:
        """The saved model's domain, and each row's held-out distance, which is 1 at its edge."""
        inputs = self.case.X
        if self.saved == "ten-band":
            inputs = self.fitted(self.saved)[-1].predictor_.inputs(inputs)
        table = self.held_out[self.saved]
        dissent = table.reindex(columns=["dissent"])["dissent"].fillna(0).to_numpy()
        domain, held_out = Domain.calibrate(inputs[self.sound], dissent[self.sound], self.folds)
        distances = domain.distance(inputs, dissent)
        distances[self.sound] = held_out
        return domain, distances

    def _predictions(self, protocol: str) -> dict[str, pd.DataFrame]:
        tested = self.results.table("predictions", protocol=protocol)
        return {
            name: rows.sort_values("row").reset_index(drop=True)
            for name, rows in tested.groupby("method", sort=False)
            if name not in self.refusals
        }

    def _bands(self, shares: Floats) -> str:
        if shares.all():
            return "all"
        return band_runs(self.case.wavelengths, shares > 0.5) or "differ from fold to fold"
