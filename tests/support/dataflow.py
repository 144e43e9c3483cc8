"""Which global names a cell reads and assigns, and whether a value has changed."""

import dataclasses
import dis
import functools
import numbers
import types

import numpy as np
import pandas as pd
import scipy.sparse


def find_assigned_names(source):
    return _find_operands(compile(source, "cell", "exec"), "STORE_NAME", "STORE_GLOBAL")


def find_read_names(source):
    """Return the global names that `source` reads, including those in its function bodies."""
    return _find_operands(compile(source, "cell", "exec"), "LOAD_NAME", "LOAD_GLOBAL")


def find_reachable_names(source, variables):
    """Extend `find_read_names` through the notebook's functions that `source` refers to."""
    reachable, pending = set(), set(find_read_names(source))
    while pending:
        reachable.add(name := pending.pop())
        function = variables.get(name)
        if getattr(function, "__globals__", None) is variables:
            pending |= _find_operands(function.__code__, "LOAD_GLOBAL") - reachable
    return reachable


@functools.cache
def _find_operands(code, *opnames):
    names = {each.argval for each in dis.get_instructions(code) if each.opname in opnames}
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            names |= _find_operands(constant, *opnames)
    return frozenset(names)


def compute_fingerprint(value):
    """Return a comparable copy of the data in `value`. Functions and figures have none."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return compute_fingerprint([value.to_numpy(), *(axis.to_numpy() for axis in value.axes)])
    if scipy.sparse.issparse(value):
        return compute_fingerprint(scipy.sparse.find(value))
    if isinstance(value, np.ndarray):
        is_object = value.dtype == object
        return value.shape, compute_fingerprint(value.tolist()) if is_object else value.tobytes()
    if isinstance(value, np.random.Generator):
        return repr(value.bit_generator.state)
    if dataclasses.is_dataclass(type(value)):
        return compute_fingerprint(vars(value))
    if isinstance(value, dict):
        return compute_fingerprint(list(value.items()))
    if isinstance(value, list | tuple):
        return [compute_fingerprint(item) for item in value]
    if isinstance(value, numbers.Number | np.generic | str | range | set):
        return repr(value)
    return None
