"""A data set's cases: each target in each view."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from phytospec.case import Case
from phytospec.datasets.dataset import Dataset


def cases_of(dataset: Dataset, targets: Collection[str], views: Collection[str]) -> list[Case]:
    """A case for each of some targets and views, without the rows that lack the target."""
    cases = []
    for name in targets:
        classify = dataset.targets[name].task == "classification"
        for view in views:
            spectra = dataset.views[view].take(dataset.views[view].meta[name].notna())
            meta = spectra.meta
            y = meta[name].to_numpy(dtype=str if classify else float)
            case = replace(
                Case.of(spectra.values, y, None, spectra.wavelengths, classify),
                groups=meta["group"].to_numpy(dtype=str),
                has_wavelengths=spectra.has_wavelengths,
                quantity=spectra.quantity,
                origin=dataset.origin,
                target=name,
                unit=dataset.targets[name].unit,
                view=view,
                label=", ".join([name] * (len(targets) > 1) + [view] * (len(views) > 1)),
                meta=meta,
            )
            if dataset.pixels is not None and view == next(iter(dataset.views)):
                rows = pd.Index(meta["id"]).get_indexer(dataset.pixels.meta["id"])
                pixels = dataset.pixels.values[rows >= 0]
                case = replace(case, pixels=pixels, pixel_rows=rows[rows >= 0])
            cases.append(case)
    return cases
