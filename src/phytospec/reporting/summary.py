"""All results together: the verdicts, one figure, a Markdown summary and one HTML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from phytospec import drawing
from phytospec.evaluation.folds import LEAK_FREE, PUBLISHED
from phytospec.evaluation.gains import pool_claims
from phytospec.output import replacing, write_csv, write_text
from phytospec.reporting import forest, plots
from phytospec.reporting.pages import render
from phytospec.reporting.part import DIGITS
from phytospec.reporting.stored_page import read_page, read_table
from phytospec.reporting.verdict_tables import pooled_table

_ORIGINS = ("real", "simulated")


def write_summary(is_stale: Mapping[Path, bool], folder: Path) -> None:
    """Summarise result folders, each given with whether it is older than its code or parameters."""
    pages: list[dict[str, Any]] = [
        read_page(result) | {"stale": stale, "link": quote(result.relative_to(folder).as_posix())}
        for result, stale in is_stale.items()
    ]
    pages.sort(key=lambda page: _ORIGINS.index(page["origin"]))
    errors = pd.concat(read_table(result / "tables/errors.csv") for result in is_stale)
    proposed = errors[errors["role"] == "proposed"].drop(columns="role").fillna({"case": ""})
    verdicts = {}
    for origin in _ORIGINS:
        tables = [
            page["verdicts"]
            .assign(
                **{"Study": page["study"], "Data": page["dataset"] + " (stale)" * page["stale"]}
            )
            .loc[:, ["Study", "Data", *page["verdicts"].columns]]
            for page in pages
            if page["origin"] == origin
        ]
        if tables:
            verdicts[origin] = pd.concat(tables)

    claims = pd.concat(
        # Data sets with one credit are of one campaign.
        page["claims"].assign(campaign=page["credit"] or page["dataset"])
        for page in pages
    )
    by_origin = {origin: claims[claims["data"] == origin] for origin in verdicts}
    pooled = {origin: pool_claims(rows).assign(data=origin) for origin, rows in by_origin.items()}
    origin = pages[0]["origin"]

    _draw_protocols(proposed, folder / "protocols.png")
    forests = _draw_forests(by_origin[origin], pooled[origin], origin, folder)
    write_csv(claims.drop(columns="campaign"), folder / "claims.csv", DIGITS)
    write_csv(pd.concat(pooled.values()), folder / "pooled.csv", DIGITS)
    write_csv(errors, folder / "errors.csv", DIGITS)
    context = {
        "pages": pages,
        "verdicts": verdicts,
        "origin": origin,
        "pooled": pooled_table(pooled[origin]),
        "forests": forests,
        "folder": folder,
    }
    write_text(render("reporting/templates/summary.md", **context), folder / "README.md")
    write_text(render("reporting/templates/index.html", **context), folder / "index.html")


def _draw_forests(
    claims: pd.DataFrame, pooled: pd.DataFrame, origin: str, folder: Path
) -> list[str]:
    """Draw `forests/all.png` and a plot a study, and list the studies."""
    claims, pooled = (table[table["protocol"] == LEAK_FREE] for table in (claims, pooled))
    with replacing(folder / "forests") as forests:
        forest.draw_overview(claims, pooled, origin, forests / "all.png")
        for study, rows in pooled.groupby("study"):
            forest.draw_study(claims, rows, origin, forests / f"{study}.png")
    return list(pooled["study"].unique())


def _draw_protocols(errors: pd.DataFrame, path: Path) -> None:
    by_origin = {origin: errors[errors["data"] == origin] for origin in _ORIGINS}
    by_origin = {origin: rows for origin, rows in by_origin.items() if len(rows)}
    with drawing.figure(path, 7.5, 1.1 + 0.4 * len(by_origin) + 0.2 * len(errors)) as figure:
        heights = [len(rows) for rows in by_origin.values()]
        panels = figure.subplots(len(heights), height_ratios=heights, sharex=True, squeeze=False)
        right = 1.05 * max(1, *errors[["published", "leak_free"]].max(axis=1) / errors["no_skill"])
        for axes, (origin, rows) in zip(panels[:, 0], by_origin.items(), strict=True):
            names = [
                f"{row.study}: {row.method} on {row.dataset}" + f" ({row.case})" * bool(row.case)
                for row in rows.itertuples()
            ]
            relative = rows[["published", "leak_free"]].div(rows["no_skill"], axis=0)
            plots.protocol_pairs(axes, names, relative.set_axis([PUBLISHED, LEAK_FREE], axis=1))
            axes.axvline(1, color=drawing.BLACK, linestyle=":", linewidth=1)
            axes.set_title(f"{origin.capitalize()} data", loc="left", fontweight="bold")
            axes.set_xlim(0, right)
        axes.set_xlabel("Test error, relative to a model with no skill (1)")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=2)
