"""Chlorophyll in pothos leaves: wavelets, OPLEC, and BiPLS-SPA against other selectors."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
import pywt
from numpy.typing import NDArray
from pydantic import Field, field_validator

from phytospec import selection
from phytospec.errors import InputError
from phytospec.preprocessing import OPLEC, WaveletDenoiser
from phytospec.selection.spa import MAX_BANDS
from phytospec.studies.core.case import Case, Choice, Outcome, spectra_trace
from phytospec.studies.core.regression import fit_selector, regress
from phytospec.studies.core.settings import (
    Count,
    HoldoutValidation,
    Positive,
    Seed,
    Settings,
    Several,
    Share,
)
from phytospec.studies.core.study import ALL_BANDS, Claim, Study, beats
from phytospec.validation.protocol import Fold, holdout_fold, random_split

UpToOne = Annotated[float, Field(gt=0, le=1)]


class Denoising(Settings):
    wavelet: str
    level: Count

    @field_validator("wavelet")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in pywt.wavelist(kind="discrete"):
            raise ValueError("it should be a discrete wavelet of PyWavelets, such as sym8 or db4")
        return name


class Intervals(Settings):
    n_intervals: Several
    stop: Literal["first_rise", "lowest"]
    component_rule: Literal["first_rise", "lowest"]


class Spa(Settings):
    max_features: Count
    scorer: Literal["pls", "least_squares"]


class Vip(Settings):
    threshold: Positive
    n_draws: Several


class Uve(Settings):
    noise_quantile: UpToOne
    n_draws: Several
    sample_share: Share
    ensemble_runs: Count
    ensemble_draws: Several
    ensemble_votes: UpToOne


class Simplisma(Settings):
    n_features: Count
    offset: Share


class Methods(Settings):
    seed: Seed
    max_components: Count
    denoising: Denoising
    oplec_rank: Count | None
    bipls: Intervals
    spa: Spa
    vip: Vip
    uve: Uve
    simplisma: Simplisma


class Pothos(Study):
    name = "pothos"
    task = "regression"

    validation: HoldoutValidation
    methods: Methods

    @property
    def proposed(self) -> str:
        return "BiPLS-SPA"

    def method_names(self) -> list[str]:
        return [ALL_BANDS, "SIMPLISMA", *self._selectors(), "SPA", "BiPLS-SPA"]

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

    def fit(self, job: None, case: Case, fold: Fold) -> dict[str, Outcome]:
        settings = self.methods
        denoiser = WaveletDenoiser(case.wavelengths, **settings.denoising.model_dump())
        denoised = denoiser.fit_transform(case.X)
        oplec = OPLEC(
            case.wavelengths,
            settings.oplec_rank,
            settings.max_components,
            cv=self.validation.inner_folds,
        )
        oplec.fit(denoised[fold.prepare], case.y[fold.prepare], fold.groups_of(fold.prepare))
        corrected = oplec.transform(denoised)

        chosen = {
            name: fit_selector(selector, corrected, case, fold).get_support()
            for name, selector in self._selectors().items()
        }
        # Purity needs spectra that are not negative, and corrected ones are.
        simplisma = selection.SIMPLISMA(**settings.simplisma.model_dump())
        lift = max(0, -denoised[fold.train].mean(axis=0).min())  # for users' derivatives or SNV
        chosen["SIMPLISMA"] = simplisma.fit(denoised[fold.train] + lift).get_support()
        chosen["SPA"] = self._spa(np.ones_like(chosen["BiPLS"]), corrected, case, fold)
        chosen["BiPLS-SPA"] = self._spa(chosen["BiPLS"], corrected, case, fold)

        # SPA scores whole models, so the splits that chose its bands choose its components too.
        outcomes = {
            name: regress(corrected, case, fold, settings.max_components, bands, "SPA" in name)
            for name, bands in chosen.items()
        }
        all_bands = regress(corrected, case, fold, settings.max_components)
        outcomes[ALL_BANDS] = replace(
            all_bands,
            choices=all_bands.choices | {"OPLEC rank": Choice(oplec.rank_)},
            traces={"corrected": spectra_trace(corrected)},
        )
        return outcomes

    def _selectors(self) -> dict[str, object]:
        settings = self.methods
        intervals, vip, uve = settings.bipls, settings.vip, settings.uve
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
            "iPLS": selection.IPLS(**intervals.model_dump(exclude={"stop"}), **plain),
            "BiPLS": selection.BiPLS(**intervals.model_dump(), **plain),
        }

    def _spa(
        self, among: NDArray[np.bool_], spectra: NDArray[np.float64], case: Case, fold: Fold
    ) -> NDArray[np.bool_]:
        """SPA within some bands, scored on the fold's judging splits."""
        spa = selection.SPA(
            **self.methods.spa.model_dump(),
            max_components=self.methods.max_components,
            cv=fold.judge,
        )
        bands = among.copy()
        bands[among] = spa.fit(spectra[fold.judged][:, among], case.y[fold.judged]).get_support()
        return bands
