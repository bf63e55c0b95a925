from dataclasses import replace

import numpy as np
import pytest

from phytospec.blueprint import BLUEPRINT
from phytospec.case import Case
from phytospec.evaluation.fitting import Fitter
from phytospec.schema import read_yaml
from phytospec.studies.catalogue import load_paper


@pytest.fixture(scope="session")
def small_study():
    """A study with the `quick` preset and further dotted overrides."""

    def make(name, **overrides):
        params = read_yaml(BLUEPRINT / "params.yaml")
        for key, value in (read_yaml(BLUEPRINT / "presets.yaml")["quick"] | overrides).items():
            *sections, last = key.split(".")
            section = params
            for part in sections:
                section = section[part]
            section[last] = value
        study = load_paper(name, params)
        study.all_methods()
        return study

    return make


@pytest.fixture(scope="session")
def make_case():
    """Smooth spectra of objects with several rows each, and a target that the spectra carry."""

    def make(task, seed=0, n_groups=12, rows=4, n_bands=64):
        random = np.random.default_rng(seed)
        wavelengths = np.linspace(400, 1000, n_bands)
        peaks = np.exp(-(((wavelengths - np.linspace(420, 980, 12)[:, None]) / 35) ** 2))
        amounts = random.uniform(0.2, 1, (n_groups, len(peaks)))
        if task == "classification":
            amounts[:, 3] += np.arange(n_groups) % 2
        groups = np.repeat(np.arange(n_groups), rows)
        X = (amounts[groups] * random.normal(1, 0.03, (len(groups), len(peaks)))) @ peaks
        X = 0.3 * X * random.uniform(0.8, 1.2, (len(X), 1)) + random.normal(0, 0.001, X.shape)
        y = (
            np.array(["a", "b"])[groups % 2]
            if task == "classification"
            else 30 * amounts[groups, 3]
        )
        pixel_rows = np.repeat(np.arange(len(X)), 3)
        pixels = X[pixel_rows] + random.normal(0, 0.005, (len(pixel_rows), n_bands))
        case = Case.of(X, y, None, wavelengths, task == "classification")
        case = replace(case, origin="simulated")
        return replace(case, groups=groups.astype(str), pixels=pixels, pixel_rows=pixel_rows)

    return make


@pytest.fixture(scope="session")
def fit_all():
    """By name, every method of a study fitted on a fold."""

    def fit(study, case, fold):
        fitter = Fitter(case, fold)
        return {method.name: fitter.fit(method) for method in study.all_methods()}

    return fit
