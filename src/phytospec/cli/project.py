"""`init`, `preset` and `check`: the commands that work on a whole project."""

import argparse
import shlex
import sys
from pathlib import Path


def register(commands: argparse._SubParsersAction) -> None:
    """Add the commands."""
    init = commands.add_parser("init", help="make a git and DVC project that runs the studies")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument(
        "--studies",
        nargs="+",
        default=[],
        metavar="STUDY",
        help="only some of pothos, imisomap, ramie, eggplant and pueraria",
    )
    init.add_argument("--preset", help="start with this preset's parameters, such as quick")
    init.set_defaults(run=_init)

    preset = commands.add_parser("preset", help="run a project's pipeline with a preset, in a copy")
    preset.add_argument("name", help="quick, public, paper, or another name in presets.yaml")
    preset.set_defaults(run=_preset)

    check = commands.add_parser("check", help="rerun a project in a copy and compare the results")
    check.set_defaults(run=_check)


def _init(arguments: argparse.Namespace) -> None:
    from phytospec.project.init import create_project

    studies = [name for names in arguments.studies for name in names.split(",") if name]
    create_project(arguments.folder, studies, arguments.preset)
    print(f"Made a project. Next: cd {shlex.quote(str(arguments.folder))} && dvc repro")


def _preset(arguments: argparse.Namespace) -> None:
    from phytospec.project.presets import run_preset

    print(f"The report is {run_preset(Path(), arguments.name) / 'index.html'}")


def _check(arguments: argparse.Namespace) -> int:
    from phytospec.project.check import check_project

    findings = check_project(Path())
    for note in findings.skipped:
        print(note)
    if findings.faults:
        print(*findings.faults, sep="\n", file=sys.stderr)
        print(f"phytospec: the check failed with {len(findings.faults)} fault(s)", file=sys.stderr)
        return 1
    print(f"The check passed: {findings.n_files} tables and metrics files reproduce.")
    return 0
