import re

import pandas as pd
import pytest

from phytospec.blueprint import BLUEPRINT

PAGES = [BLUEPRINT / "README.md", *sorted(BLUEPRINT.glob("docs/*.md"))]


def test_the_readme_gives_the_committed_verdicts_on_the_public_data():
    claims = pd.read_csv(BLUEPRINT / "reports/claims.csv")
    verdicts = claims.pivot(
        index=["study", "dataset", "claim"], columns="protocol", values="verdict"
    )
    readme = PAGES[0].read_text(encoding="utf-8").replace("**", "")
    rows = re.findall(r"^\| (\w+) \| (\S+) \| (.+ beats .+) \| (\w+) \| (\w+) \|$", readme, re.M)
    assert len({row[0] for row in rows}) == 5
    for *key, published, leak_free in rows:
        assert list(verdicts.loc[tuple(key), ["published", "leak-free"]]) == [published, leak_free]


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
