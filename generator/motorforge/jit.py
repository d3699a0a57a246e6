"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# An installed package or Blender extension may be read-only, so compiled code goes to the user's cache.
numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(platformdirs.user_cache_path("motorforge") / "numba")  # type: ignore[attr-defined]


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. Division by zero gives inf or NaN, as in numpy."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
