"""Loading a user's plug-in or judge, and finding the files that its results depend on."""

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


class UserModule(NamedTuple):
    """A plug-in or a judge, once it has been run."""

    module: ModuleType
    sources: tuple[Path, ...]
    """The module's Python and data files, which enter the fingerprint of every result it makes."""


def load_user_module(location: str) -> UserModule:
    """Run a user's `.py` file, or import an installed module, and list what it depends on."""
    _allow_imports_from(Path.cwd())
    try:
        if location.endswith(".py"):
            module, code = _from_file(Path(location).resolve(), read_text(Path(location)))
        else:
            module, code = _installed(location)
        return UserModule(module, (*code, *_data_files(module)))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).name == Path(location).name]
        line = f", line {own[-1].lineno}" if own else ""
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(
            f"cannot load {location}{line}: {cause}{_hint(error, location)}"
        ) from error


def _allow_imports_from(folder: Path) -> None:
    """Put a folder last on the path, so that none of its files hides an installed module."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _hint(error: Exception, location: str) -> str:
    """Say so if an import failed because a user's file has the name of an installed module."""
    if isinstance(error, ImportError) and error.path:
        for own in (folder / f"{error.name}.py" for folder in (Path(location).parent, Path())):
            if own.exists() and not own.samefile(error.path):
                return f". An installed module has the same name as {own}, so rename that file"
    return ""


def _data_files(module: ModuleType) -> list[Path]:
    """Return the files that a module lists in `DATA_FILES`, by their paths from its folder."""
    listed = getattr(module, "DATA_FILES", ())
    names = [listed] if isinstance(listed, str | Path) else listed
    paths = [Path(str(module.__file__)).parent / name for name in names]
    for path in paths:
        if not path.is_file():
            raise InputError(f"DATA_FILES lists {path}, and there is no such file")
    return paths


def _installed(name: str) -> tuple[ModuleType, tuple[Path, ...]]:
    """Import a module, and list all the Python files of its package."""
    module, package = import_module(name), import_module(name.partition(".")[0])
    if folders := getattr(package, "__path__", None):
        return module, tuple(sorted(path for one in folders for path in Path(one).rglob("*.py")))
    return module, _with_local_imports(Path(inspect.getfile(module)))


@cache
def _from_file(path: Path, text: str) -> tuple[ModuleType, tuple[Path, ...]]:
    """Run a file's text as a module, and return the module and its Python files.

    The text is compiled directly, since Python's cached bytecode can miss a quick edit.
    """
    module = ModuleType(f"frr_plugin_{digest(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    _allow_imports_from(path.parent)
    exec(compile(text, path, "exec"), vars(module))
    return module, _with_local_imports(path)


def _with_local_imports(path: Path) -> tuple[Path, ...]:
    """Return `path` and the modules that it imports from its own folder or from the study's."""
    installed = path.parent.name in ("site-packages", "dist-packages")
    finder = _LocalFinder([] if installed else [str(path.parent), str(Path.cwd())])
    finder.run_script(str(path))
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    return tuple(sorted({Path(file) for file in files if file}))


class _LocalFinder(ModuleFinder):
    """A `ModuleFinder` that also follows imports into folders without an `__init__.py`."""

    def import_module(self, partname: str, fqname: str, parent: Any) -> Any:
        if not parent and partname in sys.stdlib_module_names:
            raise ImportError(f"{partname} is Python's own module, whatever the folder holds")
        search_path = (parent.__path__ or ()) if parent else self.path
        folders = [Path(one, partname) for one in search_path]
        bare = [one for one in folders if one.is_dir() and not (one / "__init__.py").exists()]
        if bare and not any(one.with_suffix(".py").exists() for one in folders):
            module = self.add_module(fqname)
            module.__path__ = list(map(str, bare))  # type: ignore[attr-defined]
            return module
        return super().import_module(partname, fqname, parent)
