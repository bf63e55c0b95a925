"""Imports run one way, and every name of the released manual still works."""

import ast
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import pytest

import phytospec

PACKAGE = Path(phytospec.__file__).parent
# From the bottom up. A layer imports only itself and those before it.
LAYERS = """
    version lazy arrays errors blueprint schema settings output drawing quantity spectra grid
    filters scans parallel validation case pls preprocessing selection screening embedding
    autoencoder io imaging datasets prediction priors training evaluation reporting studies
    modeling pipeline project cli __init__
""".split()  # noqa: SIM905

# Names that each study, data source, format or stage gives its own version of.
FILLED_IN_BY = {
    **dict.fromkeys(["TITLE", "CITATION", "Methods", "Tuning", "describe", "notes"], "studies/"),
    **dict.fromkeys(["Recipe", "Scene", "load"], ("datasets/public/", "datasets/twins/")),
    "parse": "io/formats/",
    "run": "pipeline/",
}

RELEASED = {
    "io": "read_spectra",
    "preprocessing": "SNV MSC OPLEC WaveletDenoiser SavitzkyGolay resample",
    "pls": "PLS PLSCV rmsecv cv_predictions",
    "selection": "IPLS BiPLS SPA VIP BootstrapVIP UVE MCUVE EMCUVE SIMPLISMA CARS RandomFrog",
    "screening": "VariationScreen",
    "embedding": "Isomap ImIsomap SpectralAngleKMeans grid_rmsecv",
    "autoencoder": "ConvAutoencoder",
    "validation": "spxy kennard_stone",
    "imaging": "open_cube automatic_mask object_means tile_means sample_pixels calibrate Scan "
    "write_image",
    "datasets.load": "load_dataset",
    "datasets.sampling": "Sampling",
    "modeling": "CompareRegressor CompareClassifier SpectralRegressor SpectralClassifier "
    "load_model save_model compare write_comparison",
    "parallel": "parallel_map checkpoints",
}


def modules_named_in(path):
    """What a file imports, also inside functions, for types only, or by a name in a string."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif (
            isinstance(node, ast.Constant) and isinstance(node.value, str) and " " not in node.value
        ):
            yield node.value


def test_imports_run_one_way():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        own = LAYERS.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
        for name in modules_named_in(path):
            package, _, rest = name.partition(".")
            layer = rest.partition(".")[0]
            if name == "phytospec.__version__" or (
                package == "phytospec" and layer in LAYERS[own + 1 :]
            ):
                upward.append(f"{path.relative_to(PACKAGE)} imports {name}")
    assert upward == []


def test_compiled_code_has_one_home():
    compiled = {
        path.parent.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        if any(
            name.startswith(("numba", "llvmlite", "phytospec.pls.compiled.lanes"))
            for name in modules_named_in(path)
        )
    }
    assert compiled == {"pls/compiled"}


def names_defined_in(path):
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.TypeAlias):
            yield node.name.id
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = getattr(node, "targets", None) or [node.target]
            yield from (target.id for target in targets if isinstance(target, ast.Name))


def test_a_public_name_has_one_meaning():
    homes = defaultdict(set)
    for path in PACKAGE.rglob("*.py"):
        module = path.relative_to(PACKAGE).as_posix()
        # A command's handler is named after the command.
        for name in () if module.startswith("cli/") else names_defined_in(path):
            if not name.startswith("_") and not module.startswith(FILLED_IN_BY.get(name, ())):
                homes[name].add(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_are_still_there(module):
    for name in RELEASED[module].split():
        assert callable(getattr(import_module(f"phytospec.{module}"), name))


def test_the_package_gives_the_four_main_calls():
    names = ["read_spectra", "load_dataset", "compare", "load_model"]
    assert [getattr(phytospec, name).__name__ for name in phytospec.__all__] == names
