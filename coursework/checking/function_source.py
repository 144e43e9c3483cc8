"""Functions of a checks file as source text, for a handout or a worker that lacks that file."""

import ast
import copy
import functools
import inspect
import pkgutil
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from coursework.checking.statements import find_global_names

CHECKS_PACKAGE = "_checks_"  # the prefix of the module name of every checks file


def split_function(function: Any) -> tuple[str, dict[str, Any] | None, tuple[Any, ...] | None]:
    """Return the source, non-local variables and defaults; or, from a library, an import path."""
    if inspect.ismodule(function):
        return function.__name__, None, None
    if stored := getattr(function, "__dict__", {}).get("stored_parts"):  # no `__getattr__`
        return stored
    module = getattr(function, "__module__", None) or type(function).__module__
    if inspect.isfunction(function) and module.startswith(CHECKS_PACKAGE):
        names = find_global_names(function.__code__) - {function.__name__}
        variables = {name: function.__globals__[name] for name in names & {*function.__globals__}}
        variables |= inspect.getclosurevars(function).nonlocals
        return _find_source(function.__code__), variables, function.__defaults__
    if module == "__main__" or module.startswith(("coursework.", CHECKS_PACKAGE)):
        raise TypeError("`measure` and the inputs go to students, so they cannot use `reference`")
    return f"{module}:{function.__name__}", None, None


def rebuild_function(
    source: str, variables: dict[str, Any] | None, defaults: tuple[Any, ...] | None
) -> Any:
    """Invert `split_function`."""
    if variables is None:
        return pkgutil.resolve_name(source)
    code = next(value for value in _compile(source).co_consts if isinstance(value, CodeType))
    namespace = {"__builtins__": __builtins__, **variables}
    function = namespace[code.co_name] = FunctionType(code, namespace, argdefs=defaults)
    vars(function)["stored_parts"] = source, variables, defaults
    return function


@functools.cache
def _compile(source: str) -> CodeType:
    return compile(source, "checks file", "exec")


def _find_source(code: CodeType) -> str:
    """Return the innermost definition that contains every instruction of `code`."""
    positions = [
        (line, column)
        for line, end_line, column, end_column in code.co_positions()
        if line and column is not None and (line, column) != (end_line, end_column)
    ]
    nodes = [
        node
        for node in ast.walk(_parse(Path(code.co_filename).read_bytes()))
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and all(
            (node.lineno, node.col_offset) <= position <= (node.end_lineno, node.end_col_offset)
            for position in positions
        )
    ]
    node = copy.deepcopy(nodes[-1])
    node.args.defaults = []  # their values are stored, and a lambda among them would be compiled
    for argument in node.args.args:
        argument.annotation = None
    if isinstance(node, ast.FunctionDef):
        node.returns = None
    return ast.unparse(node)


_parse = functools.cache(ast.parse)
