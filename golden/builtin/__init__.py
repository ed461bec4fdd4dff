"""Operations that are declared as a user's are. Each module is a family. Exact ones share the
triples of their conditions."""

import functools
import importlib
import pkgutil

from golden.custom.calls import Builder
from golden.custom.loading import declared_by

FAMILIES = [each.name for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]


@functools.cache
def family(name: str) -> dict[str, Builder]:
    return declared_by(lambda: importlib.import_module(f"{__name__}.{name}"))


@functools.cache
def builders() -> dict[str, Builder]:
    return {name: each for own in FAMILIES for name, each in family(own).items()}
