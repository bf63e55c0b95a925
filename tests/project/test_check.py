import json
import re

from phytospec.pipeline.provenance import Fingerprints
from phytospec.project.overrides import override_params

METRICS = "reports/metrics/ramie/ramie-twin"


def test_untouched_results_pass_and_the_workspace_stays_as_it_was(project, run):
    before = {path: path.stat().st_mtime_ns for path in project.rglob("*")}
    assert "The check passed" in run(project, "phytospec", "check")
    assert {path: path.stat().st_mtime_ns for path in project.rglob("*")} == before


def test_an_edited_metric_and_an_edited_verdict_fail(project, run):
    [path] = (project / METRICS).glob("*.json")
    metrics = json.loads(path.read_text())
    path.write_text(json.dumps(metrics | {"leak_free": 0.011}))
    claims = project / "reports/claims.csv"
    claims.write_text(claims.read_text().replace("undecided", "holds").replace("reversed", "holds"))
    output = run(project, "phytospec", "check", succeeds=False)
    assert (
        f"{METRICS}/{path.name}: leak_free: committed 0.011, rerun {metrics['leak_free']}" in output
    )
    assert "verdict: committed holds, rerun " in output


def test_a_parameter_changed_without_a_rerun_fails_even_off_the_list(project, run):
    override_params(project, {"ramie.methods.threshold": 0.05, "ramie.datasets": []})
    output = run(project, "phytospec", "check", succeeds=False)
    assert (
        "reports/studies/ramie/ramie-twin: older than the code, parameters or data of fit-ramie"
        in output
    )
    run(project, "dvc", "repro", "--force", "summary")
    assert "**stale**" in (project / "reports/README.md").read_text()


def test_a_changed_algorithm_fails_even_if_its_fingerprint_is_brought_up_to_date(
    project, run, edit
):
    edit(project / "src/phytospec/studies/ramie/choices.py", "int(rising.argmax()) + 1", "1")
    assert "older than the code" in run(project, "phytospec", "check", succeeds=False)

    fingerprints = Fingerprints(project)
    current = {
        stage: fingerprints.of_stage(stage, "ramie-twin") for stage in fingerprints.chain("ramie")
    }
    (project / "reports/studies/ramie/ramie-twin/provenance.json").write_text(json.dumps(current))
    output = run(project, "phytospec", "check", succeeds=False)
    assert re.search(r"turning-points.csv: line \d+, components: committed \d+, rerun 1\n", output)
