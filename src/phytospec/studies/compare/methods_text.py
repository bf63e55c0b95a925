"""What a comparison did, in the words of a paper's methods section."""

import json
import platform
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phytospec.io.wording import band_runs, counted
from phytospec.prediction.model import Model
from phytospec.studies.catalogue import packaged_params, paper_names
from phytospec.studies.compare import wording
from phytospec.studies.compare.comparison import Comparison
from phytospec.studies.compare.finding import Finding
from phytospec.studies.compare.priors import WITH_PRIOR
from phytospec.studies.compare.study import Compare
from phytospec.version import __version__

_REFERENCES = {
    "Breiman 1996": "Stacked regressions. Machine Learning 24, 49-64. doi:10.1007/BF00117832",
    "Korn and Graubard 1998": "Confidence intervals for proportions with small expected number of "
    "positive counts estimated from survey data. Survey Methodology 24, 193-201",
    "Varma and Simon 2006": "Bias in error estimation when using cross-validation for model "
    "selection. BMC Bioinformatics 7, 91. doi:10.1186/1471-2105-7-91",
    "Wold et al. 2001": "PLS-regression: a basic tool of chemometrics. Chemometrics and "
    "Intelligent Laboratory Systems 58, 109-130. doi:10.1016/S0169-7439(01)00155-1",
}
_STACK = (
    "a stack (Breiman 1996): a weighted mean of PLS, linear and kernel models on several spectral "
    "ranges and pretreatments, with weights from cross-validation of the training rows"
)
_METHODS = {
    "stack": _STACK,
    WITH_PRIOR: f"{_STACK}, blended with a prior that the training rows correct",
    "baseline": "the PLS baseline",
    "preprocessed-pls": "PLS with its pretreatment and component count chosen by cross-validation",
    "ten-band": "a model of ten narrow bands, chosen from the training rows",
}
_USED = re.compile(
    r"compare\.data\.|\w+\.methods\.(?!tuning)|\w+\.autoencoder\.|(compare|pothos)\..*inner_folds"
)


def methods_text(comparison: Comparison) -> list[str]:
    """Paragraphs on the data, each target's model, the software and the sources."""
    pairs = list(zip(comparison.findings, comparison.model.models, strict=True))
    paragraphs = [
        _data(comparison),
        *(_model(finding, model, comparison.study) for finding, model in pairs),
        _software(comparison),
    ]
    text = " ".join(paragraphs)
    cited = [f"{key}. {source}." for key, source in _REFERENCES.items() if key in text]
    return [*paragraphs, f"References: {' '.join(cited)}"]


def _data(comparison: Comparison) -> str:
    dataset, case = comparison.dataset, comparison.findings[0].case
    spectra, grid = dataset.views[case.view], case.wavelengths
    kind = "" if case.quantity == "unknown" else f"{case.quantity} "
    span = f" ({band_runs(grid, np.ones(len(grid), bool))} nm)" * case.has_wavelengths
    reading = _written({**spectra.reading, **comparison.read_with})
    sentences = [
        f"The data ({dataset.name}, {dataset.origin}) were {len(spectra):,} {kind}spectra of "
        f"{counted(len(grid), 'band')}{span}.",
        dataset.description,
        dataset.credit and f"Source: {dataset.credit}",
        reading and f"They were read with the options {reading}.",
        *(note for note in dataset.notes if note != dataset.grouping),
        dataset.grouping,
        *(wording.left_out(comparison) or ["No scan or lab value was left out as faulty."]),
    ]
    return " ".join(str(sentence) for sentence in sentences if sentence)


def _model(finding: Finding, model: Model, study: Compare) -> str:
    case, settings = finding.case.take(finding.sound), study.validation
    if case.classes:
        counts = ", ".join(
            f"{c}: {n:,}" for c, n in zip(case.classes, np.bincount(case.y), strict=False)
        )
        target = f"{case.target} ({counts})"
        measure = "The error is the balanced error rate, in which every class counts equally"
    else:
        target = (
            f"{case.target} ({case.y.min():.4g} to {case.y.max():.4g} {case.unit}".strip() + ")"
        )
        measure = "The error is the RMSE, and %RMSE is its share of the measured range"
    steps = " and ".join(" ".join(repr(step).split()) for step in model.pipeline or ())
    families = dict.fromkeys(name.partition(": ")[0] for name in finding.held_out if ": " in name)
    papers = [name for name in paper_names() if name in families]
    among = f", among them those of the studies {', '.join(papers)}" * bool(papers)
    method = _METHODS.get(model.method, f"the method {model.method!r}")
    return (
        f"We modelled {target} on {len(case.y):,} samples in {case.n_groups:,} groups. The model, "
        f"named before any error was seen, was {method}{f', using {steps}' * bool(steps)}. It was "
        f"compared with {counted(len(finding.held_out) - 1, 'other method')}{among}. The "
        f"baseline was {'PLS-DA' if case.classes else 'PLS'} on centred, unscaled spectra "
        f"(Wold et al. 2001), for which cross-validation of all samples chose "
        f"{counted(finding.fitted('baseline')[-1].n_components_, 'component')}. Errors come from "
        f"nested cross-validation (Varma and Simon 2006) in {len(finding.folds)} outer folds of "
        f"whole groups{', stratified by class' * bool(case.classes)} (seed {settings.seed}), with "
        f"every pretreatment, band and setting chosen from each fold's training rows alone. "
        f"{measure}; its 95% interval is {'a Wilson' if case.classes else 'a chi-square'} interval "
        "at the effective sample size that the groups' scatter implies (Korn and Graubard 1998). "
        "The saved model was then fitted to all of these samples"
        + ("." if case.classes else ", and its 90% intervals come from the held-out residuals.")
    )


def _software(comparison: Comparison) -> str:
    study = comparison.study
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "NumPy", "SciPy"))
    given = {
        "target": [model.target for model in comparison.model.models],
        "view": comparison.findings[0].case.view if len(comparison.dataset.views) > 1 else None,
        "folds": study.validation.outer_folds,
        "seed": study.validation.seed,
        **{key: value for key, value in study if key not in ("datasets", "data", "validation")},
    }
    changed = ", ".join(f"{key}={json.dumps(value)}" for key, value in _changed(comparison).items())
    return (
        f"The analysis was run by phytospec {__version__} (Python {platform.python_version()}, "
        f"{libraries}), as compare with {_written(given)}, and otherwise its defaults."
        + f" Its params.yaml differed from the package's in {changed}."
        * bool(changed)
    )


def _changed(comparison: Comparison) -> dict[str, Any]:
    """The settings in `params` that bear on a comparison and are not the package's."""
    ours, usual = _dotted(comparison.params), _dotted(packaged_params())
    return {key: ours[key] for key in filter(_USED.match, ours) if ours[key] != usual.get(key)}


def _dotted(params: Mapping[str, Any]) -> dict[Any, Any]:
    return pd.json_normalize(dict(params)).to_dict("records")[0] if params else {}


def _written(settings: Any) -> str:
    return ", ".join(
        f"{key}={json.dumps(value, ensure_ascii=False, default=_described)}"
        for key, value in settings.items()
        if value is not None and value is not False and value != {}
    )


def _described(value: Any) -> str:
    if isinstance(value, Model):
        return f"a {value.method} model of {value.target}"
    return value.name if isinstance(value, Path) else " ".join(str(value).split())
