"""The top-level statements of code cells, and the global names that each binds and reads."""

import __future__

import ast
import dis
import functools
import inspect
import linecache
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import CodeType
from typing import Any

PARSER_ERRORS = SyntaxError, ValueError, RecursionError, MemoryError
DEFINITION_START = re.compile(r"^(?=(?:def|import|from) )", re.MULTILINE)
# These magics run their code in the notebook's namespace, so they can be removed.
TRANSPARENT_MAGIC = re.compile(r"(?m)^( *)(?:%%(?:time|capture|prun)\b.*|%time +)")
PYLAB_MAGIC = re.compile(r"(?m)^%pylab\b.*")
PYLAB_IMPORTS = "import numpy; import numpy as np; from pylab import *; from numpy import *"
MUTATING_METHODS = {"add", "append", "extend", "insert", "sort", "update", "setdefault"}
SCOPES = ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef


@dataclass(frozen=True, eq=False)
class Statement:
    """A statement, or a part of a cell that does not parse, which has an `error` and no `node`."""

    text: str
    bound_names: frozenset[str]
    node: ast.stmt | None = None
    error: SyntaxError | None = None
    file_name: str = ""

    @functools.cached_property
    def code(self) -> CodeType | SyntaxError:
        if self.node is None:
            return self.error or SyntaxError()
        try:
            with warnings.catch_warnings(action="ignore"):
                flags = __future__.annotations.compiler_flag
                return compile(ast.Module([self.node], []), self.file_name, "exec", flags)
        except PARSER_ERRORS as error:  # such as `return` outside a function
            return _to_syntax_error(error)

    @functools.cached_property
    def read_names(self) -> set[str]:
        return find_global_names(self.code) if isinstance(self.code, CodeType) else set()

    @property
    def is_definition(self) -> bool:
        """Whether it defines or imports a function, as opposed to computing a variable."""
        if self.node is None or isinstance(self.node, (*DEFINITIONS, ast.Import, ast.ImportFrom)):
            return True
        return isinstance(self.node, ast.Assign) and isinstance(self.node.value, ast.Lambda)

    @property
    def is_check(self) -> bool:
        match self.node:
            case ast.Assign([ast.Name()], ast.Call(ast.Name("checked"))):
                return True
        return False


@functools.lru_cache(maxsize=4096)
def split_statements(source: str) -> tuple[Statement, ...]:
    """Split a cell. If it does not parse, each definition in it is parsed separately."""
    source = PYLAB_MAGIC.sub(PYLAB_IMPORTS, TRANSPARENT_MAGIC.sub(r"\1", source))
    try:
        return tuple(_parse_statements(source))
    except PARSER_ERRORS:
        statements = []
    for part in DEFINITION_START.split(source):
        try:
            statements += _parse_statements(part)
        except PARSER_ERRORS as error:
            names = frozenset(re.findall(r"^\s*def\s+(\w+)", part, re.MULTILINE))
            statements.append(Statement(part, names, error=_to_syntax_error(error)))
    return tuple(statements)


def _parse_statements(source: str) -> list[Statement]:
    with warnings.catch_warnings(action="ignore"):
        try:
            nodes = ast.parse(source).body
        except SyntaxError:  # it may only be IPython's % or ! syntax
            from IPython.core.inputtransformer2 import TransformerManager

            source = TransformerManager().transform_cell(source)
            nodes = ast.parse(source).body
    lines, file_name = source.splitlines(keepends=True), f"cell {hash(source):x}"
    linecache.cache[file_name] = len(source), None, lines, file_name  # for tracebacks
    statements = []
    for node in nodes:
        text = "".join(lines[node.lineno - 1 : node.end_lineno])
        names = frozenset(_find_bound_names(node))
        statements.append(Statement(text, names, node, file_name=file_name))
    return statements


def _to_syntax_error(error: Exception) -> SyntaxError:
    return error if isinstance(error, SyntaxError) else SyntaxError(str(error))


def _find_bound_names(node: ast.AST) -> Iterator[str]:
    """Yield the global names that `node` assigns, or whose values it mutates."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case ast.Name(name, ast.Store()):
            yield name
        case ast.Subscript(target, ctx=ast.Store()) | ast.Attribute(target, ctx=ast.Store()):
            while isinstance(target, ast.Subscript | ast.Attribute):
                target = target.value
            if isinstance(target, ast.Name):
                yield target.id
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method))):
            if method in MUTATING_METHODS:
                yield name
        case _ if not isinstance(node, SCOPES):
            for child in ast.iter_child_nodes(node):
                yield from _find_bound_names(child)


@functools.lru_cache(maxsize=1000)
def find_global_names(code: CodeType) -> set[str]:
    """Return the global names that `code`, or any function nested in it, reads."""
    instructions = dis.get_instructions(code)
    names = {step.argval for step in instructions if step.opname in ("LOAD_NAME", "LOAD_GLOBAL")}
    nested = [value for value in code.co_consts if isinstance(value, CodeType)]
    return names.union(*map(find_global_names, nested))


def find_cell_outputs(source: str) -> set[str]:
    """Return the global names that a cell binds."""
    return {name for statement in split_statements(source) for name in statement.bound_names}


def find_cell_inputs(source: str, namespace: Mapping[str, Any]) -> set[str]:
    """Return the names that a cell takes from other cells, also through `namespace`'s functions."""
    inputs: set[str] = set()
    bound: set[str] = set()
    for statement in split_statements(source):
        if not isinstance(statement.node, ast.Assign | ast.AugAssign):  # `for x`, `with … as ax`
            bound |= statement.bound_names
        inputs |= statement.read_names - bound
        bound |= statement.bound_names
    pending = list(inputs)
    while pending:
        value = namespace.get(pending.pop())
        if inspect.isfunction(value) and value.__globals__ is namespace:
            names = find_global_names(value.__code__) - inputs - bound
            inputs |= names
            pending += names
    return inputs
