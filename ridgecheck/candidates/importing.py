"""Importing the user's code without leaving anything in the user's folder."""

import ast
import sys
import traceback
from importlib import import_module
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    SOURCE_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
)
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

from ridgecheck.errors import UsageError

ROOT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")


def existing(home: str) -> Path:
    path = Path(home).expanduser()
    if not path.is_file():
        raise UsageError(
            f"There is no file {home}. Check the path, which is taken from {Path.cwd()}."
        )
    return path.resolve()


def is_file(home: str) -> bool:
    return home.endswith(".py") or "/" in home


def import_name(path: Path) -> tuple[Path, str]:
    """The folder from which a file is imported, and its dotted name from there."""
    parts, root = [path.stem], path.parent
    while (root / "__init__.py").exists() and root.name.isidentifier():
        parts.insert(0, root.name)
        root = root.parent
    return root, ".".join(parts)


def defined_names(path: Path) -> dict[str, str]:
    """Found without running the file. A function or a class comes with its parameters or bases."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return {"*": ""}  # importing it will say what is wrong
    names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            names[node.asname or node.name] = ""
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.setdefault(node.id, "")
    statements = list(tree.body)
    for node in statements:
        if isinstance(node, ast.FunctionDef):
            names[node.name] = f"  ({', '.join(each.arg for each in node.args.args)})"
        elif isinstance(node, ast.ClassDef):
            names[node.name] = "  (a class)"
        elif isinstance(node, ast.If | ast.Try | ast.With):
            statements += [*node.body, *getattr(node, "orelse", ())]
    return names


def import_target(home: str) -> ModuleType:
    path = existing(home) if is_file(home) else None
    try:
        if path is None:
            _search_first(Path.cwd())
            return import_module(home)
        return _import_file(path)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename == str(path)]
        where = f" at line {own[-1].lineno}" if own else ""
        cause = "".join(traceback.format_exception_only(error)).strip()
        remedy = "Install what it needs." if isinstance(error, ImportError) else "Mend that first."
        raise UsageError(f"Importing {home} failed{where}: {cause}\n{remedy}") from None


def _import_file(path: Path) -> ModuleType:
    """As a script finds its neighbours, and as a package member does, if it is one."""
    root, name = import_name(path)
    for folder in project_folders(path):
        _search_first(folder)
    _search_first(path.parent)
    _search_first(root)
    loader = _TracelessLoader(name, str(path))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules.setdefault(name, module)  # dataclasses and pickle look a module up by name
    loader.exec_module(module)
    return module


def project_folders(path: Path) -> list[Path]:
    """The root of the project that holds a file, and its src/. The working folder may be it."""
    for root in path.parents:
        if root == Path.cwd() or any((root / mark).exists() for mark in ROOT_MARKS):
            return [folder for folder in (root / "src", root) if folder.is_dir()]
    return []


class _TracelessLoader(SourceFileLoader):
    def set_data(self, path: str, data: object, *, _mode: int = 0) -> None:
        """Write no __pycache__."""


def _search_first(root: Path) -> None:
    """Installed libraries keep their bytecode, without which each start would take seconds."""

    def finder(entry: str) -> FileFinder:
        folder = Path(entry)
        if not (folder.is_relative_to(root) and folder.is_dir()) or "site-packages" in folder.parts:
            raise ImportError(entry)  # which passes the entry on to the usual hooks
        loaders = (ExtensionFileLoader, EXTENSION_SUFFIXES), (_TracelessLoader, SOURCE_SUFFIXES)
        return FileFinder(entry, *loaders)

    if sys.path[:1] != [str(root)]:
        sys.path.insert(0, str(root))
    sys.path_hooks.insert(0, finder)
    sys.path_importer_cache.pop(str(root), None)
