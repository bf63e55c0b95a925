"""The eggplant study's autoencoders: trained on pixels, applied to the samples' mean spectra."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import field_validator, model_validator

from phytospec.autoencoder import ConvAutoencoder
from phytospec.parallel import parallel_map
from phytospec.preprocessing import MSC
from phytospec.studies.core.case import Case, long_table
from phytospec.studies.core.results import Results
from phytospec.studies.core.settings import Count, Grid, Positive, Seed, Settings, Share
from phytospec.validation.protocol import Fold


class Autoencoder(Settings):
    seed: Seed
    depths: Grid[Count]
    filters: list[Count]
    kernel_size: Count
    epochs: Count
    batch_size: Count
    min_steps: Count
    learning_rate: Positive
    validation_share: Share
    scatter_correct: bool

    @field_validator("kernel_size")
    @classmethod
    def _is_odd(cls, size: int) -> int:
        if size % 2 == 0:
            raise ValueError("it should be odd")
        return size

    @model_validator(mode="after")
    def _has_filters_for_every_depth(self) -> Self:
        if max(self.depths) > len(self.filters):
            raise ValueError(
                f"depths go to {max(self.depths)}, but filters lists {len(self.filters)}"
            )
        return self


def depth_method(depth: int) -> str:
    return f"CAE depth {depth}"


def encode(settings: Autoencoder, depth: int, case: Case, fold: Fold) -> dict[str, pd.DataFrame]:
    """Train one autoencoder on the pixels of the fold's `prepare` rows, or on those rows' own
    spectra if there are no pixels. Returns every row's features, and the course of training."""
    if case.pixels is None or case.pixel_rows is None:
        inputs, owners = case.X[fold.prepare], fold.prepare
    else:
        visible = np.isin(case.pixel_rows, fold.prepare)
        inputs, owners = case.pixels[visible], case.pixel_rows[visible]
    spectra = case.X
    if settings.scatter_correct:
        msc = MSC().fit(case.X[fold.prepare])
        inputs, spectra = msc.transform(inputs), msc.transform(spectra)
    n_training = int(len(inputs) * (1 - settings.validation_share))
    model = ConvAutoencoder(
        depth=depth,
        filters=tuple(settings.filters),
        batch_size=min(settings.batch_size, max(1, n_training // settings.min_steps)),
        random_state=settings.seed,
        **settings.model_dump(
            include={"kernel_size", "epochs", "learning_rate", "validation_share"}
        ),
    )
    model.fit(inputs, groups=fold.groups_of(owners))
    seen = spectra[fold.prepare]
    return {
        "encoded": long_table(model.transform(spectra).astype(np.float64)),
        "losses": pd.DataFrame(
            {
                "epoch": np.arange(1, len(model.loss_curve_) + 1),
                "training": model.loss_curve_,
                "validation": model.validation_loss_curve_,
                "restarts": model.n_restarts_,
            }
        ),
        "reconstruction": pd.DataFrame(
            {
                "wavelength": case.wavelengths,
                "original": seen.mean(axis=0),
                "reconstructed": model.reconstruct(seen).mean(axis=0),
            }
        ),
    }


def encode_folds(settings: Autoencoder, folds: Sequence[tuple[Case, Fold]]) -> Results:
    """Train every depth on every fold, side by side."""
    depths = sorted(settings.depths, reverse=True)  # the slowest first
    items = [(number, depth) for depth in depths for number in range(len(folds))]
    encoded = parallel_map(_encode, items, shared=(settings, folds), label="autoencoders")
    return Results.collect(
        (*folds[number], depth_method(depth), tables.items())
        for (number, depth), tables in zip(items, encoded, strict=True)
    )


def _encode(
    item: tuple[int, int], settings: Autoencoder, folds: Sequence[tuple[Case, Fold]]
) -> dict[str, pd.DataFrame]:
    number, depth = item
    return encode(settings, depth, *folds[number])
