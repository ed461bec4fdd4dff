"""Runs a port's file as `python port.py` would, except that `__name__` is not "__main__"."""

from __future__ import annotations
import __future__

import ast
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType


def _imports(node: ast.AST) -> bool:
    """Whether running the statement runs an import statement."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return False
    if isinstance(node, ast.If) and "__main__" in ast.dump(node.test):
        return any(map(_imports, node.orelse))
    return isinstance(node, (ast.Import, ast.ImportFrom)) or any(
        map(_imports, ast.iter_child_nodes(node))
    )


def _make_way_for_siblings(directory: str, preloaded: set[str]) -> None:
    """Forgets the modules that only the worker has imported, where a sibling has their name."""
    for name in set(sys.modules) - preloaded:
        package = name.partition(".")[0]
        sibling = PathFinder.find_spec(package, [directory])
        if sibling and sibling.has_location and package not in sys.builtin_module_names:
            del sys.modules[name]


class Script:
    """The file runs in two parts, so that a process can be forked between them. The head ends with
    its last import, and is the slow part. The body is what starts devices, helpers and pools."""

    def __init__(self, path: str, preloaded: set[str]) -> None:
        self.path, self._preloaded = Path(path), preloaded
        self._body: CodeType | None = None
        self._module: ModuleType | None = None
        self._error: Exception | None = None

    def _become_main(self) -> ModuleType:
        directory, worker = str(self.path.parent), Path(__file__).resolve().parents[1]
        sys.path[:] = [directory, *(each for each in sys.path if Path(each) != worker)]
        sys.argv[:] = [str(self.path)]
        _make_way_for_siblings(directory, self._preloaded)

        # A process that the port spawns finds its functions by this name.
        name = self.path.stem
        if "." in name or name in sys.modules or name in sys.builtin_module_names:
            name = "__mp_main__"
        module = sys.modules[name] = sys.modules["__main__"] = ModuleType(name)
        module.__file__, module.__loader__ = str(self.path), SourceFileLoader(name, str(self.path))
        return module

    def _compile(self, statements: list[ast.stmt], flags: int = 0) -> CodeType:
        tree = ast.Module(statements, [])
        code: CodeType = compile(tree, self.path, "exec", flags, dont_inherit=True)
        return code

    def run_head(self) -> None:
        """An error is kept for run_body(), whose caller can report it."""
        try:
            statements = ast.parse(self.path.read_bytes(), str(self.path)).body
            split = max((i + 1 for i, each in enumerate(statements) if _imports(each)), default=0)
            head = self._compile(statements[:split])
            future = head.co_flags & __future__.annotations.compiler_flag
            self._body = self._compile(statements[split:], future)
            self._module = self._become_main()
            exec(head, vars(self._module))
        except Exception as error:
            self._error = error

    def run_body(self) -> ModuleType:
        if self._error:
            raise self._error
        assert self._body and self._module
        exec(self._body, vars(self._module))
        return self._module
