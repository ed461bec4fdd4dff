"""Operations that are declared as a user's are. Each module is a family, which shares the triples
of its conditions."""

import functools
import importlib
import pkgutil

from golden.custom.loading import declared_by
from golden.exact.calls import ExactBuilder

FAMILIES = [each.name for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]


@functools.cache
def family(name: str) -> dict[str, ExactBuilder]:
    found = declared_by(lambda: importlib.import_module(f"{__name__}.{name}"))
    return {name: each for name, each in found.items() if isinstance(each, ExactBuilder)}


@functools.cache
def builders() -> dict[str, ExactBuilder]:
    return {name: each for own in FAMILIES for name, each in family(own).items()}
