"""Read a table from a MATLAB file."""

import io
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.io

from coursework.errors import UserError
from coursework.tables.columns import NumberFormat, convert_column
from coursework.tables.schema import Table, TableSchema

# scipy leaves a string array as bytes: version 1, two dimensions, and the shape, as 64-bit
# integers. Each string's length follows in the same form, and then the characters in UTF-16.
STRING_ARRAY = re.compile(rb"(?s)\x01\0{7}\x02\0{7}(.)\0{7}(.)\0{7}")
STRING_OPTION = "future.infer_string"
RESAVE_ADVICE = (
    "save it again with `save -v7`, with strings as `cellstr` and tables as plain vectors"
)
Variables = dict[str, object]
SizeCheck = Callable[[float], None]


def read_matlab(path: Path, schema: TableSchema, check_size: SizeCheck) -> Table:
    """Read the columns of `schema`, with rows numbered from 1 through all of its parts."""
    try:
        with warnings.catch_warnings(action="ignore"):
            loaded = _load_variables(path, schema, check_size)
    except UserError:
        raise
    except NotImplementedError:
        problem = "v7.3, strings and tables need the package mat-io"
        raise ValueError(f"{problem}; {RESAVE_ADVICE}") from None
    except Exception as error:  # a damaged file can fail in any layer: zlib, HDF5, the parser
        raise ValueError(f"not a MATLAB file, or a damaged or cut-off one ({error})") from error
    variables = {name: value for name, value in loaded.items() if not name.startswith("__")}

    columns: dict[str, np.ndarray] = {}
    if schema.matlab_parts:
        variable_renames = {old: new for old, new in schema.renames.items() if old in variables}
        variables |= {new: variables[old] for old, new in variable_renames.items()}
        renames = {old: new for old, new in schema.renames.items() if old not in variable_renames}
        schema = replace(schema, renames=renames)
        parts = [_read_part(variables, schema, part_name) for part_name in schema.matlab_parts]
        columns = {str(name): column.to_numpy() for name, column in pd.concat(parts).items()}
    else:
        for name, value in variables.items():
            columns |= _split_variable(name, value)

    headings = list(columns)
    used_headings = {name: headings[i] for name, i in schema.locate_columns(headings).items()}
    frame = pd.DataFrame({name: columns[heading] for name, heading in used_headings.items()})
    if frame.empty:
        raise ValueError("the file is empty: its variables hold no rows")
    frame = frame.set_axis(frame.index + 1)
    return Table(frame.apply(convert_column, args=(schema, NumberFormat())), used_headings)


def _load_variables(path: Path, schema: TableSchema, check_size: SizeCheck) -> Variables:
    with suppress(ImportError):  # mat-io has no build for the newest Pythons
        # Importing mat-io sets this option for the whole process, which breaks pandas 2.2.
        with pd.option_context(STRING_OPTION, pd.get_option(STRING_OPTION)):
            import matio

        check_size(sum(np.prod([8.0, *shape]) for shape, _ in matio.whosmat(path).values()))
        return matio.load_from_mat(path)
    with suppress(TypeError):  # scipy cannot list a file that holds objects
        check_size(sum(np.prod([8.0, *shape]) for _, shape, _ in scipy.io.whosmat(path)))
    variables = scipy.io.loadmat(path)
    if objects := bytes(variables.get("__function_workspace__", b"")):
        if not schema.matlab_headings:
            raise NotImplementedError
        variables[schema.matlab_headings] = _decode_string_array(objects)
    return variables


def _decode_string_array(objects: bytes) -> list[str]:
    """Return the first vector of several strings in the object data that scipy cannot decode."""
    for match in STRING_ARRAY.finditer(objects):
        smaller, count = sorted([ord(match[1]), ord(match[2])])
        if smaller == 1 < count:
            lengths = np.frombuffer(objects, "<u8", count, match.end())
            encoded = objects[match.end() + lengths.nbytes :]
            characters = io.StringIO(encoded.decode("utf-16-le", "replace"))
            return [characters.read(length) for length in lengths.tolist()]
    raise NotImplementedError


def _read_part(variables: Variables, schema: TableSchema, part_name: str) -> pd.DataFrame:
    """Join a part's variables side by side, and name the columns by the file or else by order."""
    variable_names = schema.matlab_parts[part_name]
    # MATLAB's names are case-sensitive, so X and x may both exist. Prefer the exact names.
    found = list(variable_names if set(variable_names) <= variables.keys() else variables)
    indices = TableSchema(variable_names, rename_advice=schema.rename_advice).locate_columns(found)
    columns = [
        column
        for index in indices.values()
        for column in _split_variable("", variables[found[index]]).values()
    ]
    names = [name for name in schema.columns if name != schema.matlab_part_column]
    if len(columns) != len(names):
        holders = " and ".join(variable_names)
        raise ValueError(f"{holders} should hold {len(names)} columns of real numbers")

    titles = _split_variable("", variables.get(schema.matlab_headings, [])).get("", np.empty(0))
    headings = [str(title).strip() for title in titles] + names[len(titles) :]
    part = pd.DataFrame(dict(zip(headings, columns, strict=True)))
    if schema.matlab_part_column:
        part[schema.matlab_part_column] = part_name
    return part


def _split_variable(name: str, value: object) -> dict[str, np.ndarray]:
    """Return the columns of a variable: X1, X2, … of a matrix X, one of a vector, or none."""
    if isinstance(value, pd.DataFrame):
        return {str(heading): column.to_numpy() for heading, column in value.items()}
    array = np.asarray(value).squeeze()
    is_cell_array = array.dtype == object and all(np.size(cell) < 2 for cell in array.flat)
    if is_cell_array:
        array = np.vectorize(lambda cell: "".join(map(str, np.ravel(cell))), otypes="O")(array)
    if array.ndim > 2 or not (is_cell_array or array.dtype.kind in "biufUT"):
        return {}
    if array.dtype.kind in "UT":
        array = array.astype(object)
    if array.ndim < 2:
        return {name: array.ravel()}
    return {f"{name}{number}": column for number, column in enumerate(array.T, 1)}
