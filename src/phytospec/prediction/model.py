"""A model that is ready for new spectra: a predictor, its limits and what it was trained on."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, JsonValue, model_validator

from phytospec.arrays import Floats
from phytospec.errors import InputError
from phytospec.grid import check_wavelengths, resample
from phytospec.io.splices import correct_splices, corrected_splices
from phytospec.io.wording import band_runs, named, spectra_count
from phytospec.prediction.carried import AnyPredictor
from phytospec.prediction.classes import Calling
from phytospec.prediction.frames import beside, spectra_of
from phytospec.prediction.predictor import Predictor, in_blocks
from phytospec.prediction.record import Array, Record, StoredSteps, require_shape
from phytospec.prediction.uncertainty import Domain, ErrorBand
from phytospec.spectra import Quantity, Spectra

# Reflectance and transmittance above this are in percent.
_LARGEST_FRACTION = 1.5


class PixelModel(Record):
    """The parts of a `Model` that differ for pixels. `intervals` is None for classes.

    `mask` is how the training cubes were masked, and so how a new one is by default.
    """

    predictor: Predictor
    intervals: ErrorBand | None
    domain: Domain
    mask: str = "auto"


class Model(Record):
    """What `compare` saves and `predict` applies.

    Attributes
    ----------
    version : str
        Of the phytospec that fitted it.
    method : str
        Its name on the leaderboard.
    classes : tuple of str
        Empty for regression.
    wavelengths : (n_bands,)
        The bands that the model reads, in nm; band numbers where `has_wavelengths` is false.
    reading : dict
        How the training files were read, as in `Spectra.reading`.
    splices : tuple of float
        The wavelengths at which the training spectra were corrected, as far as that is known.
    validation : dict
        The nested cross-validation's statistics; None where one is undefined.
    notes : tuple of str
        What was assumed about the training data or left out of them.
    pipeline : Pipeline or None
        Fitted scikit-learn steps. They end in the model, unless `predictor` follows them.
    shares : (n_classes,) or None
        The class shares that the probabilities were learnt at.
    fingerprints : (n_samples, 8) or None
        Of the training spectra.
    ids, values
        Of a regression's training rows, then of its prior's if that was a model. By these a later
        comparison knows a sample that is scanned again.
    """

    version: str
    method: str
    target: str
    unit: str
    classes: tuple[str, ...]
    quantity: Quantity
    has_wavelengths: bool
    wavelengths: Array
    reading: dict[str, JsonValue] = Field(default_factory=dict)
    splices: tuple[float, ...] = ()
    validation: dict[str, int | float | None]
    notes: tuple[str, ...]
    intervals: ErrorBand | None
    domain: Domain
    pipeline: StoredSteps = None
    predictor: AnyPredictor | None
    calling: Calling = Calling()
    shares: Array | None = None
    fingerprints: Array | None = None
    ids: tuple[str, ...] = ()
    values: Array | None = None
    pixels: PixelModel | None = None

    def __repr_args__(self) -> list[tuple[str, Any]]:
        # The rest is thousands of numbers, the training data among them.
        shown = {"target": self.target, "method": self.method, "n_bands": len(self.wavelengths)}
        return list(shown.items())

    @property
    def task(self) -> Literal["regression", "classification"]:
        return "classification" if self.classes else "regression"

    @property
    def models(self) -> tuple[Self, ...]:
        """One a target, as in `ModelSet`."""
        return (self,)

    @property
    def filters(self) -> Floats | None:
        """The (n_bands, n_filters) averages that a model for a filter sensor reads."""
        return self.predictor.filters if self.predictor and self.pipeline is None else None

    def for_pixels(self) -> Self:
        """The model for single pixels: its own, if it was trained on cubes."""
        if self.pixels is None:
            return self
        parts = {name: getattr(self.pixels, name) for name in ("predictor", "intervals", "domain")}
        return self.model_copy(update={**parts, "pipeline": None})

    def predict(self, spectra: Spectra | pd.DataFrame | ArrayLike) -> Any:
        """Give each row's value or class, from an array or a data frame as in `predict_table`.

        `Spectra` give all that `predict_table` does: a table, and notes.
        """
        table, notes = self.predict_table(spectra)
        return (table, notes) if isinstance(spectra, Spectra) else table["prediction"].to_numpy()

    def predict_table(
        self, spectra: Spectra | pd.DataFrame | ArrayLike
    ) -> tuple[pd.DataFrame, list[str]]:
        """Predict with intervals or probabilities, and flags.

        Parameters
        ----------
        spectra : Spectra, DataFrame or (n_samples, n_bands)
            On any grid that covers the model's. A data frame's bands are named by wavelength, as
            in `400` or `R400`. An array must have the model's own bands.

        Returns
        -------
        table : DataFrame
            The metadata; `prediction`; `lower` and `upper`, or `probability_<class>`; and
            `outside_domain` with its `distance` and `reason`. A row with missing bands has no
            prediction. A data frame's index is kept.
        notes : list of str
            What was done to the spectra, and which of them not to trust.
        """
        spectra = spectra_of(spectra, self.wavelengths, self.has_wavelengths)
        results, notes = self.results(spectra)
        return beside(spectra.meta, results), notes

    def results(self, spectra: Spectra) -> tuple[pd.DataFrame, list[str]]:
        """`predict_table` without the metadata."""
        values, notes = self.as_trained(spectra)
        incomplete = ~np.isfinite(values).all(axis=1)
        results = pd.DataFrame(self.outputs(values), columns=self.output_names)
        if self.classes:
            results["prediction"] = results["prediction"].map(dict(enumerate(self.classes)))
        outside = (results["outside_domain"] == 1).to_numpy()
        results["outside_domain"] = outside | incomplete
        results["reason"] = np.where(incomplete, "bands are missing", "")
        ids = spectra.meta["id"].to_numpy()
        if incomplete.any():
            count = spectra_count(incomplete.sum())
            notes.append(f"No prediction for {count} with missing bands: {named(ids[incomplete])}.")
        if outside.any():
            dissent = self._predict(values[outside])[2]
            results.loc[outside, "reason"] = self.domain.reasons(
                self.inputs(values[outside]), dissent
            )
            count = f"{spectra_count(outside.sum())} of {len(ids):,} ({named(ids[outside])})"
            notes.append(f"Unlike the training data, and so not to be trusted: {count}.")
        return results, notes

    def as_trained(self, spectra: Spectra) -> tuple[Floats, list[str]]:
        """The values on the model's grid and scale, with its splice correction, and notes."""
        notes = self.check(spectra.wavelengths, spectra.has_wavelengths, spectra.quantity)
        values = self.on_grid(self._with_splices_corrected(spectra), spectra.wavelengths)
        values = values.astype(np.float64, copy=False)
        missing = ~np.isfinite(values)
        if (incomplete := missing.any(axis=1)).all():
            # One empty row must not hide which bands all the others lack.
            runs = band_runs(self.wavelengths, missing[missing.sum(axis=1).argmin()])
            raise InputError(
                f"no spectrum has all of the model's bands; even the fullest lacks {runs}"
            )
        if (factor := self.percent_factor(values[~incomplete], spectra.quantity)) != 1:
            values = values * factor
            notes.append(f"The values are multiplied by {factor:g} to match the model's scale.")
        return values, notes

    @property
    def output_names(self) -> list[str]:
        doubt = [f"probability_{name}" for name in self.classes] or ["lower", "upper"]
        return ["prediction", *doubt, "outside_domain", "distance"]

    def outputs(self, values: Floats) -> Floats:
        """A column for each of `output_names`, from (n_samples, n_bands) on the model's grid.

        A class is given as its position in `classes`. Rows with a missing band are NaN.
        """
        return in_blocks(self._outputs, values)

    def inputs(self, values: Floats) -> Floats:
        """What the domain is about: the filters' readings, or else the spectra themselves."""
        return values if self.filters is None else values @ self.filters

    def _outputs(self, values: Floats) -> Floats:
        outputs = np.full((len(values), len(self.output_names)), np.nan)
        if not (complete := np.isfinite(values).all(axis=1)).any():
            return outputs
        values = values if complete.all() else values[complete]
        predicted, doubt, dissent = self._predict(values)
        distances = self.domain.distance(self.inputs(values), dissent)
        if self.intervals:
            half_widths = self.intervals.half_widths(predicted, distances)
            doubt = np.column_stack([predicted - half_widths, predicted + half_widths])
        outputs[complete] = np.column_stack([predicted, doubt, distances > 1, distances])
        return outputs

    def _predict(self, values: Floats) -> tuple[NDArray[Any], Floats, Floats]:
        """Values or classes, the probabilities if the method has any, and the members' dissent."""
        dissent = np.zeros(len(values))
        outputs = np.full((len(values), len(self.classes)), np.nan)
        if self.pipeline is not None:
            values = values.copy()  # a step may write into its input
        if self.predictor:
            features = values if self.pipeline is None else self.pipeline.transform(values)
            outputs, dissent = self.predictor.predict_with_dissent(features)
        elif self.classes and hasattr(self.pipeline, "predict_proba"):
            outputs[:] = 0
            outputs[:, self.pipeline.classes_] = self.pipeline.predict_proba(values)
        else:
            return np.ravel(self.pipeline.predict(values)), outputs, dissent
        if self.shares is None:
            return outputs, outputs, dissent
        probabilities = self.calling.probabilities(outputs, self.shares)
        return self.calling.call(probabilities, self.shares), probabilities, dissent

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
        if self.filters is not None and self._are_filters(wavelengths):
            return values @ (self.filters > 0).T.astype(float)
        if np.array_equal(wavelengths, self.wavelengths):
            return values
        # A band that is short of the model's end by under half a step still measures it.
        inside = np.clip(self.wavelengths, wavelengths[0], wavelengths[-1])
        slack = np.diff(wavelengths).min() / 2 if len(wavelengths) > 1 else 0
        is_near = np.abs(inside - self.wavelengths) <= slack
        return resample(values, wavelengths, np.where(is_near, inside, self.wavelengths))

    def _are_filters(self, wavelengths: Floats) -> bool:
        """Whether the data come from the very filter sensor that the model was made for."""
        filters = self.filters
        if filters is None or not self.has_wavelengths or len(wavelengths) != filters.shape[1]:
            return False
        return bool(np.abs(self.wavelengths @ filters - wavelengths).max() <= 2)

    def percent_factor(self, values: Floats, quantity: Quantity) -> float:
        """100 or 0.01 where values on the model's grid are its own in, or out of, percent."""
        level = np.median(np.abs(self.inputs(values)).mean(axis=1))
        usual = np.abs(self.domain.mean).mean()
        # Where both are known to be fractions, a scan that is a hundred times darker is just dark.
        if "unknown" not in (quantity, self.quantity) and max(level, usual) < _LARGEST_FRACTION:
            return 1
        return next((f for f in (0.01, 100) if usual / 3 < level * f < usual * 3), 1)

    def _with_splices_corrected(self, spectra: Spectra) -> Floats:
        values, grid = spectra.values, spectra.wavelengths
        if spectra.reading.get("correct_splices") or spectra.reading.get("splices"):
            return values
        if self.splices:
            return correct_splices(values, grid, self.splices, self.quantity == "absorbance")
        if self.reading.get("correct_splices") and not corrected_splices(values, grid):
            raise InputError(
                "the model takes spectra with corrected splices; read them with correct_splices"
            )
        return values

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        predictor, domain = self.predictor, self.domain
        n_bands = (
            predictor.n_bands if predictor and self.pipeline is None else self.wavelengths.size
        )
        check_wavelengths(self.wavelengths, n_bands)
        require_shape("mean", domain.mean, self.inputs(self.wavelengths).size)
        require_shape("variances", domain.variances, domain.variances.size)
        require_shape("components", domain.components, len(domain.mean), len(domain.variances))
        if self.values is not None:
            require_shape("values", self.values, len(self.ids))
            if self.fingerprints is None or len(self.fingerprints) > len(self.ids):
                raise ValueError("its fingerprints and its lab values do not match")
        if self.shares is not None:
            require_shape("shares", self.shares, len(self.classes))
        if predictor:
            require_shape("intercept", predictor.intercept, len(self.classes) or 1)
        elif not hasattr(self.pipeline, "predict"):
            raise ValueError("it has nothing to predict with")
        calibrated = bool(predictor.calibration) if predictor else bool(self.classes)
        if (
            not bool(self.classes)
            == calibrated
            == (self.intervals is None)
            == (self.shares is not None)
        ):
            raise ValueError("it is neither a whole classifier nor a whole regression")
        return self


class ModelSet(Record):
    """A model for each of several targets, saved and applied as one."""

    models: tuple[Model, ...] = Field(min_length=1)

    def predict(self, spectra: Spectra | pd.DataFrame | ArrayLike) -> Any:
        """As `Model.predict`; an array or a data frame gives a data frame, a column a target."""
        table, notes = self.predict_table(spectra)
        targets = [model.target for model in self.models]
        return (table, notes) if isinstance(spectra, Spectra) else table[targets]

    def predict_table(
        self, spectra: Spectra | pd.DataFrame | ArrayLike
    ) -> tuple[pd.DataFrame, list[str]]:
        """As `Model.predict_table`, with the columns `<target>`, `<target>_lower` and so on."""
        widest = max(self.models, key=lambda model: len(model.wavelengths))
        spectra = spectra_of(spectra, widest.wavelengths, widest.has_wavelengths)
        tables, notes = [], []
        for model in self.models:
            results, said = model.results(spectra)
            results = results.add_prefix(f"{model.target}_")
            tables.append(results.rename(columns={f"{model.target}_prediction": model.target}))
            notes += [f"{model.target}: {note}" for note in said]
        return beside(spectra.meta, pd.concat(tables, axis=1)), notes
