"""Small wrong changes to a piece of code, made one at a time."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
FUNCTIONS = {
    "sum": ["mean", "max"],
    "mean": ["sum", "median"],
    "prod": ["sum"],
    "std": ["var"],
    "min": ["max", "mean"],
    "max": ["min"],
    "argmin": ["argmax"],
    "floor": ["ceil"],
    "ones": ["zeros"],
    "zeros": ["ones"],
    "abs": ["positive"],
    "column_stack": ["vstack"],
}
SYMMETRIC = ast.Add, ast.Mult, ast.BitAnd


def mutants(source):
    """Yield each different mutant: its source, and the line that was changed."""
    tree = ast.parse(source)
    seen = {ast.unparse(tree)}
    for function in tree.body:
        arguments = [each.arg for each in function.args.args]
        docstring = function.body[0].value if ast.get_docstring(function) else None
        for node in ast.walk(function):
            for changed in _changes(node, arguments) if node is not docstring else ():
                mutant = _replaced(tree, node, changed)
                if (text := ast.unparse(mutant)) not in seen:
                    seen.add(text)
                    yield text, _difference(ast.unparse(tree), text)


def _changes(node, arguments):
    match node:
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in OPERATORS.get(type(op), []))
            yield from (left, right)
            if not isinstance(op, SYMMETRIC):
                yield ast.BinOp(right, op, left)
        case ast.Compare(left, [op], others):
            yield from (ast.Compare(left, [new()], others) for new in OPERATORS.get(type(op), []))
        case ast.BoolOp(op, values):
            yield ast.BoolOp(OPERATORS[type(op)][0](), values)
            yield from values
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(float(value)):
            yield from (ast.Constant(value * 1.1), ast.Constant(value * 0.9))
        case ast.Slice(lower, upper, step) if lower or upper:
            yield from (ast.Slice(upper, lower, step), ast.Slice(None, None, step))
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(value, name, ast.Load()):
            yield from (ast.Attribute(value, new, ast.Load()) for new in FUNCTIONS.get(name, []))
        case ast.Name(name, ast.Load()) if name in arguments:
            yield from (ast.Name(other, ast.Load()) for other in arguments if other != name)
        case ast.Call(function, given, named):
            yield from (ast.Call(function, order, named) for order in _swaps(given))
            for left_out in named:
                yield ast.Call(function, given, [each for each in named if each is not left_out])
            if getattr(function, "id", None) == "abs":
                yield given[0]
        case ast.Tuple(items, ast.Load()) | ast.List(items, ast.Load()):
            yield from (type(node)(order, ast.Load()) for order in _swaps(items))


def _swaps(items):
    for at in range(len(items) - 1):
        yield [*items[:at], items[at + 1], items[at], *items[at + 2 :]]


def _replaced(tree, node, changed):
    return copy.deepcopy(tree, {id(node): changed})


def _difference(before, after):
    pairs = zip(before.splitlines(), after.splitlines(), strict=True)
    return next(new.strip() for old, new in pairs if old != new)
