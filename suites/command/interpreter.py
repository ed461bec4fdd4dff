"""Which Python runs a port, and that the command says so."""

import sys
import unittest

from suites.support import CommandTest, only, sizes

CASE = only(*sizes(7))


class Interpreter(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("port.py", "from numpy import copysign")

    def python(self, name, *packages, options=""):
        """A directory with a python3 that has those packages too."""
        directory = self.directory / name
        directory.mkdir()
        for package in packages:
            self.write(f"{name}/{package}.py", "")
        script = f"#!/bin/sh\nPYTHONPATH='{directory}' exec '{sys.executable}' {options} \"$@\"\n"
        self.write(f"{name}/python3", script).chmod(0o755)
        return directory

    def test_it_is_the_first_on_path_that_has_numpy(self):
        bare, first = self.python("bare", options="-S"), self.python("first")
        path = {"PATH": f"/absent::{bare}:{first}:{self.python('second')}"}
        done = self.opconform("check", "port.py", *only(*sizes(7, 33)), "--jobs=2", env=path)
        self.assertEqual(done.stderr.count("the interpreter is"), 1)
        self.assertIn(f"the interpreter is {first}/python3;", done.stderr)

    def test_an_adapter_needs_its_framework_too(self):
        path = {"PATH": str(self.python("bare", options="-S"))}
        self.refuses("check", "torch", *CASE, env=path, saying="the package torch", status=77)
        self.opconform("check", "cpu", *CASE, "--save-baseline=base")
        self.refuses("check", "torch", *CASE, "--baseline=base", env=path, saying="package torch")

    def test_an_array_api_port_needs_the_package_of_its_namespace(self):
        first, second = self.python("first"), self.python("second", "abacus")
        path = {"PATH": f"{first}:{second}"}
        self.refuses("check", "array-api:slate.array", env=path, saying="package slate;", status=77)
        done = self.opconform("check", "array-api:abacus.array", *CASE, env=path, status=2)
        self.assertIn(f"the interpreter is {second}/python3;", done.stderr)

    def test_the_variable_comes_before_path_and_the_option_before_both(self):
        own = self.python("own") / "python3"
        variables = {"PATH": str(self.python("first")), "OPCONFORM_PYTHON": str(own)}
        done = self.opconform("check", "port.py", *CASE, env=variables)
        self.assertIn(f"the interpreter is {own};", done.stderr)
        named = ("check", "port.py", *CASE, "--python=/absent/python")
        self.refuses(*named, env=variables, saying="cannot run /absent/python")


if __name__ == "__main__":
    unittest.main()
