"""The options of `pytest --opconform PORT`. Without that one, nothing else is loaded."""

from __future__ import annotations  # Any pytest loads this file, and an old one lacks these types.

import pytest

# Each is --opconform-NAME here, and --NAME of `opconform check`.
_REPEATABLE = {
    "filter": "GLOB",
    "exclude": "GLOB",
    "clause": "NAME",
    "golden": "PATH",
    "operations": "FILE",
    "expect": "FILE",
    "baseline": "FILE",
    "require": "GLOB",
    "python": "EXE",
    "port-option": "KEY=VALUE",
}
_SINGLE = {
    "level": "LEVEL",
    "edition": "N",
    "threads": "N",
    "timeout": "SECONDS",
    "jobs": "N",
    "memory": "MIB",
    "json": "FILE",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("opconform", "conformance of tensor operations")
    about = "add a test of this port for each operation and clause"
    group.addoption("--opconform", action="append", metavar="PORT", help=about)
    group.addoption("--opconform-quick", action="store_true", help="as `opconform check --quick`")
    for name, value in (_REPEATABLE | _SINGLE).items():
        action = "append" if name in _REPEATABLE else "store"
        about = f"as `opconform check --{name}`"
        group.addoption(f"--opconform-{name}", action=action, metavar=value, help=about)


def pytest_configure(config: pytest.Config) -> None:
    ports = config.getoption("--opconform")
    if not ports:
        return
    if len(ports) > 1:
        raise pytest.UsageError(f"--opconform takes one port, not {' and '.join(ports)}")
    from opconform._pytest_run import Run

    names = ["quick", *_REPEATABLE, *_SINGLE]
    options = {name.replace("-", "_"): config.getoption(f"--opconform-{name}") for name in names}
    config.pluginmanager.register(Run(config, ports[0], options), "opconform-run")
