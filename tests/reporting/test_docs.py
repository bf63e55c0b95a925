import re

import pandas as pd
import pytest

from phytospec.blueprint import BLUEPRINT
from phytospec.reporting.pages import markdown_text
from phytospec.reporting.verdict_tables import pooled_table

PAGES = [BLUEPRINT / "README.md", *sorted(BLUEPRINT.glob("docs/*.md"))]


def test_the_readme_gives_the_pooled_verdicts_on_real_data():
    pooled = pd.read_csv(BLUEPRINT / "reports/pooled.csv").query("data == 'real'")
    rows = re.findall(r"^\| (\w+ \| .+ beats .+) \|$", PAGES[0].read_text("utf-8"), re.M)
    expected = pooled_table(pooled).map(markdown_text).agg(" | ".join, axis=1)
    assert rows == list(expected), "run: make readme"
    assert pooled["study"].nunique() == 5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)$", target.read_text("utf-8"), re.M)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


def test_the_library_example_runs_and_finds_its_planted_bands():
    [code] = re.findall(r"```python\n(.+?)```", (BLUEPRINT / "docs/library.md").read_text(), re.S)
    names = {}
    exec(code, names)
    assert names["r2"].mean() > 0.8
