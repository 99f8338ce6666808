"""Work that the findings of one pass share."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, Concatenate

from clinic.fixers.protocol import Context


def per_pass[**P, T](compute: Callable[Concatenate[Context, P], T]) -> Callable[Concatenate[Context, P], T]:
    """Remember a function's results until another pass begins."""

    @wraps(compute)
    def remembered(context: Context, /, *args: P.args, **keywords: P.kwargs) -> T:
        results, key = _results(context), (compute, args, *keywords.items())
        if key not in results:
            results[key] = compute(context, *args, **keywords)
        result: T = results[key]
        return result

    return remembered


@lru_cache(maxsize=1)
def _results(_: Context) -> dict[Hashable, Any]:
    return {}
