"""Control of the BLAS thread pools."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

get_thread_controller = functools.cache(ThreadpoolController)


@functools.cache
def get_scipy_pool() -> ThreadpoolController:
    """Return the BLAS that scipy's wheel bundles beside numpy's. Other builds share one."""
    paths = [pool["filepath"] for pool in get_thread_controller().info()]
    return get_thread_controller().select(filepath=list(filter(is_in_scipy, paths)))


def is_in_scipy(path: str) -> bool:
    return any(part in ("scipy", "scipy.libs") for part in path.replace("\\", "/").split("/"))


def use_one_pool(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Hold scipy's BLAS to one thread. Two pools spin in turn, and slow each other many times."""

    @functools.wraps(function)
    def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        with get_scipy_pool().limit(limits=1):
            return function(*arguments, **keywords)

    return call
