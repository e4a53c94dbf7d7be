"""Loading a user's own Python, and finding the files that a result of it depends on."""

import inspect
import sys
import traceback
from functools import cache
from importlib import import_module
from modulefinder import ModuleFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from frr.base import digest
from frr.errors import InputError
from frr.inputs.files import read_text


class Plugin(NamedTuple):
    module: ModuleType
    sources: tuple[Path, ...]
    """They enter the fingerprint of whatever the plug-in makes."""


def load_plugin(location: str) -> Plugin:
    """`location` is the path of a `.py` file, or the name of an installed module."""
    try:
        if not location.endswith(".py"):
            return _installed(location)
        return _from_file(Path(location).resolve(), read_text(Path(location)))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).name == Path(location).name]
        line = f", line {own[-1].lineno}" if own else ""
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"plugins: cannot load {location}{line}: {cause}") from error


def _installed(name: str) -> Plugin:
    """Its sources are all the Python files of its package."""
    module, package = import_module(name), import_module(name.partition(".")[0])
    if folders := getattr(package, "__path__", None):
        return Plugin(module, tuple(sorted(p for one in folders for p in Path(one).rglob("*.py"))))
    return Plugin(module, _with_local_imports(Path(inspect.getfile(module))))


@cache
def _from_file(path: Path, text: str) -> Plugin:
    """Runs the text itself, since Python's cached bytecode can miss a quick edit."""
    module = ModuleType(f"frr_plugin_{digest(str(path))}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    sys.path.append(str(path.parent))  # As for a script, the files beside it can be imported.
    exec(compile(text, path, "exec"), vars(module))
    return Plugin(module, _with_local_imports(path))


def _with_local_imports(path: Path) -> tuple[Path, ...]:
    """The file, and the modules that it imports from its own folder or from the study's."""
    installed = path.parent.name in ("site-packages", "dist-packages")
    finder = _LocalFinder([] if installed else [str(path.parent), str(Path.cwd())])
    finder.run_script(str(path))
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    return tuple(sorted({Path(file) for file in files if file}))


class _LocalFinder(ModuleFinder):
    """Also follows imports into a folder that has no `__init__.py`, on which its base fails."""

    def import_module(self, partname: str, fqname: str, parent: Any) -> Any:
        folders = [Path(one, partname) for one in (parent.__path__ or () if parent else self.path)]
        bare = [one for one in folders if one.is_dir() and not (one / "__init__.py").exists()]
        if bare and not any(one.with_suffix(".py").exists() for one in folders):
            module = self.add_module(fqname)
            module.__path__ = list(map(str, bare))  # type: ignore[attr-defined]
            return module
        return super().import_module(partname, fqname, parent)
