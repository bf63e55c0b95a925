"""The source files behind a module's name, found without running any of them."""

import ast
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path


def source_files(modules: Iterable[str], root: Path) -> dict[str, Path]:
    """By name, the files of some modules and of all that they import, but no installed library's.

    Names that are not modules are passed over. phytospec counts only where `root` has its source.
    """
    folders = _import_path(root)
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        if not name or name in found:
            continue
        waiting.append(name.rpartition(".")[0])
        places = [root / "src"] if name.partition(".")[0] == "phytospec" else folders
        if file := next(_files_of(name, places), None):
            found[name] = file
            waiting += _imports(name, file)
    return dict(sorted(found.items()))


def _import_path(root: Path) -> list[Path]:
    installed = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    libraries = [Path(folder).resolve() for folder in installed]
    others = (Path(entry).resolve() for entry in sys.path)
    return [root, root / "src", *(f for f in others if not any(map(f.is_relative_to, libraries)))]


def _files_of(module: str, folders: list[Path]) -> Iterator[Path]:
    if not all(map(str.isidentifier, parts := module.split("."))):
        return
    for folder in folders:
        stem = folder.joinpath(*parts)
        for file in (stem / "__init__.py", stem.with_suffix(".py")):
            # Where file names ignore case, the class CARS would pass for the module cars.
            if file.is_file() and file in file.parent.iterdir():
                yield file


def _imports(module: str, file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError, ValueError:
        return  # the stage that imports it names the step and the line
    package = module.split(".")[: None if file.name == "__init__.py" else -1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            origin = [*base, *filter(None, [node.module])]
            yield from (".".join([*origin, alias.name]) for alias in node.names)
