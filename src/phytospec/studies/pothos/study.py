"""Chlorophyll in pothos leaves: wavelets, OPLEC, and BiPLS-SPA against other selectors."""

from typing import Any

import numpy as np

from phytospec import selection
from phytospec.case import Case
from phytospec.errors import InputError
from phytospec.evaluation.claims import Claim
from phytospec.evaluation.details import showing_inputs
from phytospec.evaluation.folds import Fold, holdout_fold, random_split
from phytospec.evaluation.methods import Choice, Details, Fitted, Method, Step
from phytospec.preprocessing import OPLEC, WaveletDenoiser
from phytospec.selection.spa import MAX_BANDS
from phytospec.settings import Count, Params, Seed, Several, Share, ZeroToOne, settings_of
from phytospec.studies.params import Components, HoldoutValidation, PaperMethods
from phytospec.studies.study import ALL_BANDS, Paper, beats, final_pls

# Past this, the few denoised bands of one interval leave only rounding error to fit.
_MOST_IN_ONE_INTERVAL = 10

Denoising: Any = settings_of(WaveletDenoiser, "wavelet", "level")
Bipls: Any = settings_of(selection.BiPLS, "n_intervals", "stop", "component_rule")
Spa: Any = settings_of(selection.SPA, "max_features", "scorer")
Vip: Any = settings_of(selection.BootstrapVIP, "threshold", "n_draws")
Simplisma: Any = settings_of(selection.SIMPLISMA, "n_features", "offset")


class Uve(Params):
    noise_quantile: ZeroToOne
    n_draws: Several
    sample_share: Share
    ensemble_runs: Count
    ensemble_draws: Several
    ensemble_votes: ZeroToOne


class Methods(PaperMethods):
    seed: Seed
    max_components: Count
    denoising: Denoising
    oplec_rank: Count | None
    bipls: Bipls
    spa: Spa
    vip: Vip
    uve: Uve
    simplisma: Simplisma
    tuning: Components | None = None


class Pothos(Paper):
    name = "pothos"
    task = "regression"

    validation: HoldoutValidation
    methods: Methods

    @property
    def proposed(self) -> str:
        return "BiPLS-SPA"

    def claims(self, case: Case) -> list[Claim]:
        # The paper gives BiPLS-SPA's RMSEP as 24.0% under that of all bands.
        all_bands, bootstrap_vip, bipls_spa = 3.13, 3.01, 3.13 * 0.76
        return [
            beats("BiPLS-SPA", ALL_BANDS, (bipls_spa, all_bands)),
            beats("BiPLS-SPA", "Bootstrap-VIP", (bipls_spa, bootstrap_vip)),
            beats("Bootstrap-VIP", ALL_BANDS, (bootstrap_vip, all_bands)),
            beats("VIP", "MC-UVE"),
        ]

    def check(self, case: Case) -> None:
        super().check(case)
        if case.X.shape[1] > MAX_BANDS:
            raise InputError(
                f"SPA takes at most {MAX_BANDS:,} bands, and there are {case.X.shape[1]:,}; "
                "keep a narrower range"
            )

    def published_folds(self, case: Case) -> list[Fold]:
        settings = self.validation
        train, test = random_split(np.zeros(len(case.y)), settings.test_share, settings.seed)
        return [holdout_fold(train, test, settings.inner_folds, settings.seed)]

    def own_methods(self) -> list[Method]:
        if tuning := self.methods.tuning:
            tuned = self.with_methods(**tuning.model_dump())
            return tuned._methods(min(tuning.max_components, _MOST_IN_ONE_INTERVAL))
        return self._methods(self.methods.max_components)

    def _methods(self, most_for_ipls: int) -> list[Method]:
        settings = self.methods
        oplec = OPLEC(
            None, settings.oplec_rank, settings.max_components, self.validation.inner_folds
        )
        corrected = self.preprocessing_or(
            Step(WaveletDenoiser(**settings.denoising.model_dump()), "prepare"),
            Step(oplec, "prepare", folds=None, describe=_describe_oplec),
        )
        # Purity needs spectra that are not negative, and those that OPLEC leaves are.
        simplisma = Step(
            selection.SIMPLISMA(**settings.simplisma.model_dump()),
            folds=None,
            looks_back=int(self.preprocessing is None),
        )
        selectors = {name: Step(selector) for name, selector in self._selectors().items()}
        intervals = settings.bipls
        ipls = selection.IPLS(
            **intervals.model_dump(exclude={"stop"}), max_components=most_for_ipls
        )
        bipls = Step(
            selection.BiPLS(**intervals.model_dump(), max_components=settings.max_components)
        )
        spa = selection.SPA(**settings.spa.model_dump(), max_components=settings.max_components)
        pls = final_pls(settings.max_components)
        # SPA scores whole models, so the splits that chose its bands choose its components too.
        spa_and_pls = Step(spa, "choose"), final_pls(settings.max_components, "choose")
        tails = {
            ALL_BANDS: (showing_inputs(pls),),
            "SIMPLISMA": (simplisma, pls),
            **{name: (selector, pls) for name, selector in selectors.items()},
            "iPLS": (Step(ipls), final_pls(most_for_ipls)),
            "BiPLS": (bipls, pls),
            "SPA": spa_and_pls,
            "BiPLS-SPA": (bipls, *spa_and_pls),
        }
        return [Method(name, (*corrected, *tail)) for name, tail in tails.items()]

    def _selectors(self) -> dict[str, object]:
        settings = self.methods
        vip, uve = settings.vip, settings.uve
        plain: dict[str, Any] = {"max_components": settings.max_components}
        seeded = plain | {"random_state": settings.seed}
        return {
            "VIP": selection.VIP(threshold=vip.threshold, **plain),
            "Bootstrap-VIP": selection.BootstrapVIP(**vip.model_dump(), **seeded),
            "UVE": selection.UVE(noise_quantile=uve.noise_quantile, **seeded),
            "MC-UVE": selection.MCUVE(uve.n_draws, sample_share=uve.sample_share, **seeded),
            "EMCUVE": selection.EMCUVE(
                uve.ensemble_runs,
                uve.ensemble_draws,
                sample_share=uve.sample_share,
                threshold=uve.ensemble_votes,
                noise_quantile=uve.noise_quantile,
                **seeded,
            ),
        }


def _describe_oplec(step: Fitted) -> Details:
    return Details({"OPLEC rank": Choice(step.estimator.rank_)})
