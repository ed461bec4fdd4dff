"""Cuts an adapter's source down to what one call runs. It imports neither that nor its framework.

What follows from the known names is worked out, a branch that cannot be taken goes, and a function
that comes down to one expression is put in the place of its call. The adapter's guards go too:
decorators, calls of `_require_...`, and the raising of Unsupported and AdapterError.
"""

from __future__ import annotations

import ast
import contextlib
import copy
import keyword
from typing import Any

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.DictComp, ast.GeneratorExp)
_GUARDS = ("raise Unsupported(", "raise AdapterError(")


class NoProgramError(Exception):
    """Says why no program would show the failure."""


def is_name(text: Any) -> bool:
    return isinstance(text, str) and text.isidentifier() and not keyword.iskeyword(text)


def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple):
        return all(map(_is_literal, value))
    return value is None or type(value) in (bool, int, str)


def _names(node: ast.AST, context: type) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is context}


def _bound(node: ast.AST) -> set[str]:
    return _names(node, ast.Store) | {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}


def _without(names: dict[str, Any], scope: ast.AST) -> dict[str, Any]:
    hidden = _bound(scope)
    return {name: value for name, value in names.items() if name not in hidden}


def _substituted(node: Any, given: dict[str, ast.expr]) -> Any:
    """A copy."""
    if isinstance(node, list):
        return [_substituted(each, given) for each in node]
    if isinstance(node, ast.Name) and node.id in given:
        return _substituted(given[node.id], {})
    if not isinstance(node, ast.AST):
        return node
    given = _without(given, node) if isinstance(node, _SCOPES) else given
    fields = {name: _substituted(value, given) for name, value in ast.iter_fields(node)}
    return ast.copy_location(type(node)(**fields), node)


class _Folder(ast.NodeTransformer):
    def __init__(self, definitions: dict[str, ast.stmt], known: dict[str, Any]) -> None:
        self._definitions, self._known = definitions, known

    def visit(self, node: ast.AST) -> Any:
        value: Any = NotImplemented
        if isinstance(node, ast.expr) and not isinstance(node, (ast.Name, ast.Constant)):
            # Whatever needs the framework, or the elements of a tensor, raises.
            with contextlib.suppress(Exception):
                code = compile(ast.fix_missing_locations(ast.Expression(node)), "", "eval")
                value = eval(code, dict(self._known))
        if isinstance(value, ast.expr):
            return self.visit(_substituted(value, {}))
        if _is_literal(value):
            return _parsed(repr(value))
        if isinstance(node, _SCOPES):
            inside = _Folder(self._definitions, _without(self._known, node))
            return ast.NodeTransformer.visit(inside, node)
        return super().visit(node)

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        kept: list[ast.stmt] = []
        for each in statements:
            is_text = isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)
            is_simple = isinstance(each, (ast.Raise, ast.Expr, ast.Global))
            if is_simple and ast.unparse(each).startswith((*_GUARDS, "_require_", "global ")):
                continue
            made = [] if is_text else self.visit(each)
            kept += made if isinstance(made, list) else [made]
            if kept and isinstance(kept[-1], ast.Return):
                break
        return kept

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.decorator_list, node.returns = [], None
        for each in ast.walk(node.args):
            if isinstance(each, ast.arg):
                each.annotation = None
        node.body = self.block(node.body) or [ast.Pass()]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        assert node.value
        return ast.copy_location(ast.Assign([node.target], self.visit(node.value)), node)

    def visit_If(self, node: ast.If) -> Any:
        node.test = self.visit(node.test)
        if isinstance(node.test, ast.Constant):
            if node.test.value and ast.unparse(node.body[0]).startswith(_GUARDS):
                raise NoProgramError("the port does not support this call")
            return self.block(node.body if node.test.value else node.orelse)
        body, node.orelse = self.block(node.body), self.block(node.orelse)
        node.body = body or [ast.Pass()]
        return node if body or node.orelse else []

    def visit_Try(self, node: ast.Try) -> Any:
        """An adapter catches an error only to give it another name."""
        return self.block(node.body)

    def visit_IfExp(self, node: ast.IfExp) -> Any:
        node.test = self.visit(node.test)
        if isinstance(node.test, ast.Constant):
            return self.visit(node.body if node.test.value else node.orelse)
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        """It may be known once its sides are."""
        before = ast.dump(node)
        self.generic_visit(node)
        return node if ast.dump(node) == before else self.visit(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        *earlier, last = map(self.visit, node.values)
        goes_on = isinstance(node.op, ast.And)
        node.values = [
            each
            for each in earlier
            if not (isinstance(each, ast.Constant) and bool(each.value) == goes_on)
        ] + [last]
        return node if len(node.values) > 1 else last

    def visit_Call(self, node: ast.Call) -> Any:
        if isinstance(node.func, ast.Name) and node.func.id.startswith("_require_"):
            return self.visit(node.args[0])
        self.generic_visit(node)
        node.args = [
            each
            for given in node.args
            for each in (
                given.value.elts
                if isinstance(given, ast.Starred) and isinstance(given.value, ast.Tuple)
                else [given]
            )
        ]
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        member = getattr(node.args[-1], "value", None) if len(node.args) == 2 else None
        if name == "getattr" and is_name(member):
            return ast.Attribute(node.args[0], str(member), ast.Load())
        function = self._definitions.get(name, node.func)
        if isinstance(function, (ast.FunctionDef, ast.Lambda)) and not node.keywords:
            return self._inlined(function, node.args) or node
        return node

    def _inlined(self, function: ast.FunctionDef | ast.Lambda, given: list[ast.expr]) -> Any:
        """None unless it comes down to an expression that makes no call of an argument twice."""
        names, rest = [each.arg for each in function.args.args], function.args.vararg
        is_starred = any(isinstance(each, ast.Starred) for each in given[: len(names)])
        if is_starred or len(given) < len(names) or function.args.kwarg:
            return None
        arguments = dict(zip(names, given))
        if rest:
            arguments[rest.arg] = ast.Tuple(given[len(names) :], ast.Load())
        body = function.body if isinstance(function.body, list) else [ast.Return(function.body)]
        body = self.block(_substituted(body, arguments))
        if len(body) != 1 or not isinstance(body[0], (ast.Return, ast.Expr)):
            return None
        text = ast.unparse(body[0])
        calls = (ast.unparse(each) for each in given if isinstance(each, ast.Call))
        return body[0].value if all(text.count(each) < 2 for each in calls) else None


class Excerpt:
    def __init__(self) -> None:
        self.definitions: dict[str, ast.stmt] = {}
        self.known: dict[str, Any] = {}

    def define(self, text: str) -> None:
        """A later definition takes the place of an earlier one, but an import does not."""
        for node in ast.parse(text).body:
            self._define(node)

    def _define(self, node: ast.stmt) -> None:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                self.definitions.setdefault(alias.asname or alias.name.partition(".")[0], single)
        elif isinstance(node, ast.ClassDef) and node.name == "Hooks":
            for method in node.body:
                text = ast.unparse(method).replace("self, ", "").replace("(self)", "()")
                self.define(text.replace("self.", ""))
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            self.definitions.pop(node.name, None)
            self.definitions[node.name] = node
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            self.definitions[name] = node
            if isinstance(node.value, ast.Dict):  # A table, whose values stay source.
                keys = [getattr(key, "value", None) for key in node.value.keys]
                self.known[name] = dict(zip(keys, node.value.values))
            elif isinstance(node.value, ast.Tuple):
                with contextlib.suppress(ValueError):
                    self.known[name] = ast.literal_eval(node.value)

    def defer_to(self, module: str, name: str) -> None:
        """Makes a function of one statement the default for the module's own of that name."""
        function = self.definitions[name]
        assert isinstance(function, ast.FunctionDef)
        parameters = ", ".join(each.arg for each in function.args.args)
        value = ast.unparse(getattr(function.body[-1], "value", ast.Constant(None)))
        self.define(f"{name} = getattr({module}, {name!r}, lambda {parameters}: {value})")

    def folded(self, expression: str, known: dict[str, Any]) -> str:
        return ast.unparse(_Folder(self.definitions, self.known | known).visit(_parsed(expression)))

    def body_of(self, name: str, known: dict[str, Any], **given: Any) -> list[str]:
        """The statements of a function, if there is one, for those arguments."""
        arguments = {key: _parsed(repr(value)) for key, value in given.items()}
        body = _substituted(getattr(self.definitions.get(name), "body", []), arguments)
        return list(map(ast.unparse, _Folder(self.definitions, self.known | known).block(body)))

    def needed_by(self, program: str, known: dict[str, Any]) -> list[str]:
        """The imports, and then the other definitions."""
        found: dict[str, ast.stmt] = {}
        pending: list[ast.AST] = [ast.parse(program)]
        for node in pending:
            free = _names(node, ast.Load) - _bound(node)
            for name in (free & self.definitions.keys()) - found.keys():
                definition = _substituted(self.definitions[name], {})
                found[name] = _Folder(self.definitions, self.known | known).visit(definition)
                pending.append(found[name])
        texts = [ast.unparse(found[name]) for name in self.definitions if name in found]
        imports = [each for each in texts if each.startswith(("import ", "from "))]
        others = [f"\n{each}\n" if "\n" in each else each for each in texts if each not in imports]
        return [*sorted(imports, key=lambda each: each.split()[1]), "", *others]
