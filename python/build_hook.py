"""Puts an autotools installation inside the wheel, as opconform/_prefix.

configure and make get the environment, so CC, CFLAGS, HDF5_LIBS and MAKEFLAGS work as usual.
OPCONFORM_BUILD names the build directory; files in its licenses/ join the wheel's metadata.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Each program, and its Debian package.
AUTOTOOLS = {
    "autoreconf": "autoconf",
    "automake": "automake",
    "libtoolize": "libtool",
    "pkg-config": "pkg-config",
}
SHIPPED = ("bin", "include", "lib/libopconform.so.1", "libexec", "share")
HEADERS = Path(sysconfig.get_path("include"))


def require(programs: dict[str, str]) -> None:
    missing = [name for name in programs if not shutil.which(name)]
    if missing:
        packages = " ".join(programs[name] for name in missing)
        sys.exit(f"missing: {', '.join(missing)}\nOn Debian or Ubuntu: apt install {packages}")


def run(directory: Path, *command: str) -> None:
    defaults = {"CFLAGS": "-O3", "MAKEFLAGS": f"-j{len(os.sched_getaffinity(0))}"}
    environment = defaults | dict(os.environ)
    if subprocess.run(command, cwd=directory, env=environment).returncode != 0:
        sys.exit(f"{shlex.join(command)} failed; the reason is above")


def install(source: Path, build: Path, stage: Path) -> Path:
    """Returns the prefix."""
    is_release = (source / "configure").exists()
    compiler = {} if "CC" in os.environ else {"cc": "gcc"}
    require({"make": "make"} | compiler | ({} if is_release else AUTOTOOLS))
    if not is_release:
        run(source, "autoreconf", "--install")

    # Neither configure nor make can take a path with a space in it.
    (build / "source").unlink(missing_ok=True)
    (build / "source").symlink_to(source)
    (build / "run-python").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    (build / "run-python").chmod(0o755)

    options = ("--quiet", "--prefix=/opconform", "--without-cuda", "--disable-static")
    places = ("--libdir=/opconform/lib", "--libexecdir=/opconform/libexec")
    run(build, "source/configure", *options, *places, f"PYTHON={build / 'run-python'}")
    run(build, "make", "--silent")
    run(build, "make", "--silent", "install-strip", f"DESTDIR={stage}")
    return stage / "opconform"


def compile_extension(source: Path, prefix: Path, target: Path) -> None:
    compiler = shlex.split(f"{os.environ.get('CC', 'cc')} {os.environ.get('CFLAGS', '-O3')}")
    # Debian puts its own NumPy's headers among Python's.
    includes = (f"-I{each}" for each in (source, source / "include", np.get_include(), HEADERS))
    files = str(source / "python/native.c"), str(prefix / "lib/libopconform.so.1")
    linking = "-shared", "-fPIC", "-s", "-Wl,-rpath,$ORIGIN/_prefix/lib"
    run(source, *compiler, *includes, *files, *linking, "-o", str(target))


class AutotoolsHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("opconform cannot be installed as editable; leave out -e")
        if not (HEADERS / "Python.h").exists():
            sys.exit("missing: Python.h\nOn Debian or Ubuntu: apt install python3-dev")
        self._scratch = tempfile.TemporaryDirectory()
        build = Path(os.environ.get("OPCONFORM_BUILD") or self._scratch.name).resolve()
        build.mkdir(parents=True, exist_ok=True)
        prefix = install(Path(self.root), build, Path(self._scratch.name, "stage"))

        for name in SHIPPED:
            build_data["force_include"][str(prefix / name)] = f"opconform/_prefix/{name}"
        extension = Path(self._scratch.name, "_native.abi3.so")
        compile_extension(Path(self.root), prefix, extension)
        build_data["force_include"][str(extension)] = f"opconform/{extension.name}"
        for file in build.glob("licenses/*"):
            build_data["extra_metadata"][str(file)] = f"licenses/{file.name}"
        build_data["tag"] = "cp310-abi3-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
