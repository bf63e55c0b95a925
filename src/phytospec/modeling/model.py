"""A model that is ready for new spectra: a predictor, its limits and what it was trained on."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import model_validator

from phytospec.errors import InputError
from phytospec.grid import check_wavelengths, resample
from phytospec.io.wording import band_runs, named, spectra_count
from phytospec.modeling.predictor import Predictor, in_blocks
from phytospec.modeling.record import Array, Floats, Record, require_shape
from phytospec.modeling.uncertainty import Domain, ErrorBand
from phytospec.spectra import Quantity, Spectra

Method = Literal["stack", "baseline", "ten-band"]


class Model(Record):
    """What `compare` saves and `predict` applies.

    Attributes
    ----------
    version : str
        Of the phytospec that fitted it.
    classes : tuple of str
        Empty for regression.
    wavelengths : (n_bands,)
        The bands that the model reads, in nm; band numbers where `has_wavelengths` is false.
    correct_splices, splices
        The reading options of those names, which new files need too if the training files did.
    validation : dict
        The nested cross-validation's statistics; None where one is undefined.
    notes : tuple of str
        What was assumed about the training data or left out of them.
    """

    version: str
    method: Method
    target: str
    unit: str
    classes: tuple[str, ...]
    quantity: Quantity
    has_wavelengths: bool
    wavelengths: Array
    correct_splices: bool = False
    splices: tuple[float, ...] = ()
    validation: dict[str, int | float | None]
    notes: tuple[str, ...]
    intervals: ErrorBand | None
    domain: Domain
    predictor: Predictor

    @property
    def task(self) -> Literal["regression", "classification"]:
        return "classification" if self.classes else "regression"

    def predict(self, spectra: Spectra) -> tuple[pd.DataFrame, list[str]]:
        """Predict spectra on any grid that covers the model's.

        Returns
        -------
        table : DataFrame
            The metadata; `prediction`; `lower` and `upper`, or `probability_<class>`; and
            `outside_domain`. A row with missing bands has no prediction.
        notes : list of str
            What was done to the spectra, and which of them not to trust.
        """
        notes = self.check(spectra.wavelengths, spectra.has_wavelengths, spectra.quantity)
        values = self.on_grid(spectra.values, spectra.wavelengths)
        missing = ~np.isfinite(values)
        incomplete = missing.any(axis=1)
        if incomplete.all():
            # One empty row must not hide which bands all the others lack.
            runs = band_runs(self.wavelengths, missing[missing.sum(axis=1).argmin()])
            raise InputError(
                f"no spectrum has all of the model's bands; even the fullest lacks {runs}"
            )
        if (factor := self._percent_factor(values[~incomplete], spectra.quantity)) != 1:
            values *= factor
            notes.append(f"The values are multiplied by {factor:g} to match the model's scale.")

        results = pd.DataFrame(self.outputs(values), columns=self.output_names)
        if self.classes:
            results["prediction"] = results["prediction"].map(dict(enumerate(self.classes)))
        outside = results["outside_domain"] == 1
        results["outside_domain"] = outside | incomplete
        ids = spectra.meta["id"].to_numpy()
        if incomplete.any():
            count = spectra_count(incomplete.sum())
            notes.append(f"No prediction for {count} with missing bands: {named(ids[incomplete])}.")
        if outside.any():
            count = f"{spectra_count(outside.sum())} of {len(ids):,} ({named(ids[outside])})"
            notes.append(f"Unlike the training data, and so not to be trusted: {count}.")
        meta = spectra.meta.reset_index(drop=True)
        for name in results.columns.intersection(meta.columns):
            kept = f"input_{name}"
            while kept in meta:
                kept = f"input_{kept}"
            meta = meta.rename(columns={name: kept})
        return pd.concat([meta, results], axis=1), notes

    @property
    def output_names(self) -> list[str]:
        doubt = [f"probability_{name}" for name in self.classes] or ["lower", "upper"]
        return ["prediction", *doubt, "outside_domain"]

    def outputs(self, values: Floats) -> Floats:
        """A column for each of `output_names`, from (n_samples, n_bands) on the model's grid.

        A class is given as its position in `classes`. Rows with a missing band are NaN.
        """
        return in_blocks(self._outputs, values)

    def _outputs(self, values: Floats) -> Floats:
        outputs = np.full((len(values), len(self.output_names)), np.nan)
        complete = np.isfinite(values).all(axis=1)
        values = values[complete]
        predicted, dissent = self.predictor.predict_with_dissent(values)
        distances = self.domain.distance(self.predictor.inputs(values), dissent)
        columns: list[NDArray[Any]]
        if self.intervals:
            half_widths = self.intervals.half_widths(predicted, distances)
            columns = [predicted, predicted - half_widths, predicted + half_widths]
        else:
            columns = [predicted.argmax(axis=1), predicted]
        outputs[complete] = np.column_stack([*columns, distances > 1])
        return outputs

    def check(self, wavelengths: Floats, has_wavelengths: bool, quantity: Quantity) -> list[str]:
        """Refuse data of another quantity, or that lack the model's bands; return notes."""
        if quantity != self.quantity and "unknown" not in (quantity, self.quantity):
            raise InputError(
                f"the model takes {self.quantity}, but these values were read as {quantity}; "
                "if that is wrong, say what they are with --quantity and --scale"
            )
        if has_wavelengths != self.has_wavelengths:
            known, numbered = ("data", "model") if has_wavelengths else ("model", "data")
            raise InputError(
                f"the bands of the {known} have wavelengths, but those of the {numbered} only "
                "numbers, so they cannot be matched"
            )
        uncovered = np.isnan(self.on_grid(np.zeros((1, len(wavelengths))), wavelengths)[0])
        if not has_wavelengths:
            uncovered = ~np.isin(self.wavelengths, wavelengths)
        if uncovered.any():
            unit = " nm" if has_wavelengths else " (band numbers)"
            raise InputError(
                f"the spectra run from {wavelengths[0]:g} to {wavelengths[-1]:g}{unit} and lack "
                f"{band_runs(self.wavelengths, uncovered)}, which the model needs; "
                "fit one on the shared bands with compare --range"
            )
        if not has_wavelengths and (extra := (wavelengths > self.wavelengths[-1]).sum()):
            return [
                f"The model's last band is number {self.wavelengths[-1]:g}, and the data have "
                f"{extra:,} more. Bands match by number, so the instrument must be the same."
            ]
        if np.isin(self.wavelengths, wavelengths).all() or self._are_filters(wavelengths):
            return []
        return [f"The spectra are interpolated to the model's {len(self.wavelengths):,} bands."]

    def on_grid(self, values: NDArray[Any], wavelengths: Floats) -> Floats:
        """Move (n_samples, n_bands) values to the model's bands; NaN where they do not reach."""
        if self.predictor.filters is not None and self._are_filters(wavelengths):
            return values @ (self.predictor.filters > 0).T.astype(float)
        if np.array_equal(wavelengths, self.wavelengths):
            return values.astype(np.float64)
        # A band that is short of the model's end by under half a step still measures it.
        inside = np.clip(self.wavelengths, wavelengths[0], wavelengths[-1])
        slack = np.diff(wavelengths).min() / 2 if len(wavelengths) > 1 else 0
        is_near = np.abs(inside - self.wavelengths) <= slack
        return resample(values, wavelengths, np.where(is_near, inside, self.wavelengths))

    def _are_filters(self, wavelengths: Floats) -> bool:
        """Whether the data come from the very filter sensor that the model was made for."""
        filters = self.predictor.filters
        if filters is None or not self.has_wavelengths or len(wavelengths) != filters.shape[1]:
            return False
        return bool(np.abs(self.wavelengths @ filters - wavelengths).max() <= 2)

    def _percent_factor(self, values: Floats, quantity: Quantity) -> float:
        # The reader has settled the scale of any quantity that it knows.
        if "unknown" not in (quantity, self.quantity):
            return 1
        level = np.median(np.abs(self.predictor.inputs(values)).mean(axis=1))
        usual = np.abs(self.domain.mean).mean()
        return next((f for f in (0.01, 100) if usual / 2 < level * f < usual * 2), 1)

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        predictor, domain = self.predictor, self.domain
        check_wavelengths(self.wavelengths, predictor.n_bands)
        require_shape("intercept", predictor.intercept, len(self.classes) or 1)
        require_shape("mean", domain.mean, len(predictor.coef))
        require_shape("variances", domain.variances, domain.variances.size)
        require_shape("components", domain.components, len(domain.mean), len(domain.variances))
        if not bool(self.classes) == bool(predictor.calibration) == (self.intervals is None):
            raise ValueError("it is neither a whole classifier nor a whole regression")
        return self
