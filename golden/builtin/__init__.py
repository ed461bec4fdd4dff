"""Operations that are declared as a user's are. Each module is a family. Exact ones share the
triples of their conditions."""

import functools
import importlib
import pkgutil

from golden.custom.calls import Builder
from golden.custom.loading import declared_by

FAMILIES = [each.name for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]

# A released edition never changes. Users' results, baselines and globs depend on it.
RELEASED = {
    3: "binary moves ordering reductions scatters unary elementary normalization products windows"
}


def edition_of(name: str) -> int:
    """A new family starts the next edition."""
    return next((n for n, own in RELEASED.items() if name in own.split()), max(RELEASED) + 1)


@functools.cache
def family(name: str) -> dict[str, Builder]:
    return declared_by(lambda: importlib.import_module(f"{__name__}.{name}"))


@functools.cache
def builders() -> dict[str, Builder]:
    return {name: each for own in FAMILIES for name, each in family(own).items()}
