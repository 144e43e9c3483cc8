"""A DataFrame or Series as plain containers and arrays, with its labels and column types."""

from typing import Any

Column = tuple[Any, Any, bool]  # the values, the categories or None, and whether those are ordered
Axis = tuple[list[Column], list[Any]]  # a column and a name for each level


def split_table(table: Any) -> tuple[str, list[Column], Axis, Any]:
    """Return the arguments of `build_table`."""
    if table.ndim == 1:
        return "series", [_split_column(table)], _split_axis(table.index), table.name
    columns = [_split_column(column) for _, column in table.items()]
    return "frame", columns, _split_axis(table.index), _split_axis(table.columns)


def build_table(kind: str, columns: list[Column], index: Axis, labels: Any) -> Any:
    """`labels` is the name of a Series, or the column axis of a DataFrame."""
    import pandas as pd  # slow, and most tasks have no table

    def build_column(column: Column) -> Any:
        values, categories, is_ordered = column
        if categories is None:
            return values
        return pd.Categorical.from_codes(values, categories, is_ordered)

    def build_axis(axis: Axis) -> Any:
        levels, names = list(map(build_column, axis[0])), axis[1]
        if len(levels) == 1:
            return pd.Index(levels[0], name=names[0], tupleize_cols=False)
        return pd.MultiIndex.from_arrays(levels, names=names)

    if kind == "series":
        return pd.Series(build_column(columns[0]), build_axis(index), name=labels)
    frame = pd.DataFrame(dict(enumerate(map(build_column, columns))), build_axis(index))
    return frame.set_axis(build_axis(labels), axis="columns")


def _split_axis(axis: Any) -> Axis:
    levels = [_split_column(axis.get_level_values(level)) for level in range(axis.nlevels)]
    return levels, list(axis.names)


def _split_column(column: Any) -> Column:
    if column.dtype == "category":
        codes, data_type = column.array.codes, column.dtype
        return codes, _get_values(data_type.categories), bool(data_type.ordered)
    return _get_values(column), None, False


def _get_values(column: Any) -> Any:
    """Objects go in a list, since numpy would make a second axis of tuples."""
    values = column.to_numpy()
    if values.dtype != object:
        return values
    is_interval = column.dtype.name.startswith(("interval", "period"))
    return list(map(str, values)) if is_interval else values.tolist()
