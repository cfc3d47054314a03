"""Compiling the few hot loops."""

from collections.abc import Callable
from typing import Any, cast

import numba


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, numba.njit(nogil=True, cache=True)(function))
