"""The port options, which note what setup() reads. The command refuses one that no port reads."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any


class _Options(dict[str, str]):
    unread: set[str]


def _reading(name: str, takes_key: bool) -> Callable[..., Any]:
    def method(self: _Options, *arguments: Any) -> Any:
        self.unread.difference_update(arguments[:1] if takes_key else list(self.unread))
        return getattr(dict, name)(self, *arguments)

    return method


for _name in ("__getitem__", "__contains__", "get", "pop", "setdefault"):
    setattr(_Options, _name, _reading(_name, takes_key=True))
for _name in ("__iter__", "keys", "values", "items", "copy", "popitem"):
    setattr(_Options, _name, _reading(_name, takes_key=False))


def run_setup(setup: Callable[..., Any], request: dict[str, Any]) -> tuple[Any, list[str]]:
    """Its result, and the keys that it left unread. If it keeps the options, it may read any."""
    options = _Options(request["options"])
    unread = options.unread = set(request["options"])
    version = setup(request["variant"], options, request["threads"])
    kept = weakref.ref(options)
    del options
    return version, sorted(unread) if kept() is None else []
