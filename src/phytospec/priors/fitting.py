"""Join a prior to a predictor that has seen only a campaign's own rows."""

from typing import NamedTuple

import numpy as np

from phytospec.arrays import Floats
from phytospec.case import Case
from phytospec.prediction.carried import Carried, Earlier, PriorPredictor, growth
from phytospec.prediction.predictor import Predictor
from phytospec.priors.prior import Prior
from phytospec.priors.process import uninformed
from phytospec.priors.update import update

_MOST_SAMPLES = 600
# With this many samples, the campaign's own predictor counts as much as the prior.
_EVEN_AT = 80
# The log odds that a trait is on its usual basis.
_USUAL_BASIS = 3.0
# A wrong prior seldom leads by more than this in log evidence, and a right one seldom by less.
_FAIR_LEAD, _LEAST_TRUST = 1.75, 0.25


class _Corrected(NamedTuple):
    evidence: float
    basis: str
    carried: Carried
    earlier_slope: float


def with_prior(own: Predictor, case: Case, prior: Prior) -> PriorPredictor:
    """Correct the prior with the case's values, and average it with `own`."""
    spectra, y = _samples(case)
    usual, *others = (
        _correct(one, prior.earlier, spectra, case.wavelengths, y) for one in (prior, *prior.others)
    )
    best = max([usual, *others], key=lambda one: one.evidence + _USUAL_BASIS * (one is usual))
    return PriorPredictor(
        **{name: getattr(own, name) for name in Predictor.model_fields},
        carried=best.carried,
        prior_weight=_trust(best, spectra, y) * _EVEN_AT / (_EVEN_AT + len(y)),
        trait=prior.trait,
        basis=best.basis,
        earlier=prior.earlier,
        earlier_slope=best.earlier_slope,
    )


def _correct(
    prior: Prior, earlier: Earlier | None, spectra: Floats, wavelengths: Floats, y: Floats
) -> _Corrected:
    process = prior.process(spectra, wavelengths)
    link, points = process.library.link, process.embedding.points(spectra)
    expected = link.values(process.scores(points))
    # Only amounts have errors that grow with them.
    usual = float(np.median(expected)) if link.root != 1 else 0.0
    slope = _unit_ratio(y, expected, prior)
    unit = slope * link.spread * link.root * usual ** (1 - 1 / link.root)
    sources, to_library = [expected], 1.0
    if earlier:
        predicted = earlier.predict(spectra)
        if not prior.is_users_own:
            to_library = 1 / _unit_ratio(predicted, expected, prior)
        sources.append(to_library * predicted)
    covariance = process.covariance(points)
    found = update(y, np.column_stack(sources), covariance, growth(expected, usual), slope, unit)
    carried = process.carry(points, found.weights, usual, found.offset, found.slopes[0])
    return _Corrected(found.evidence, prior.basis, carried, to_library * found.slopes[1:].sum())


def _trust(corrected: _Corrected, spectra: Floats, y: Floats) -> float:
    """Near 1 where the values are much likelier with the prior than without any."""
    covariance = uninformed(corrected.carried.embedding.shapes.features(spectra))
    ones = np.ones((len(y), 1))
    alone = update(y, 0 * ones, covariance, ones, slope=0, unit=y.std() / 2 or 1)
    lead = corrected.evidence - alone.evidence
    return _LEAST_TRUST + (1 - _LEAST_TRUST) * float(1 + np.tanh(lead - _FAIR_LEAD)) / 2


def _samples(case: Case) -> tuple[Floats, Floats]:
    """A mean spectrum for each lab value, as scans that share one are no further evidence."""
    groups = np.unique(case.groups, return_inverse=True)[1]
    keys, sample = np.unique(np.column_stack([case.y, groups]), axis=0, return_inverse=True)
    sums = np.zeros((len(keys), case.X.shape[1]))
    np.add.at(sums, sample.ravel(), case.X)
    kept = np.random.default_rng(case.seed).permutation(len(keys))[:_MOST_SAMPLES]
    return (sums / np.bincount(sample.ravel())[:, None])[kept], keys[kept, 0]


def _unit_ratio(y: Floats, expected: Floats, prior: Prior) -> float:
    """How many of the campaign's units make one of the library's."""
    if not prior.is_users_own:
        return float(np.abs(y).mean() / expected.mean()) or 1.0
    # A user's own unit stays, or moves by powers of ten; a season may move the values threefold.
    old = np.abs(prior.library.values).mean()
    decades = np.log10(np.abs(y).mean() / old) if old and y.any() else 0.0
    return float(10 ** np.trunc(decades + np.copysign(0.3, decades)))
