test_scripts += suites/generator/builder.py suites/generator/declarations.py
