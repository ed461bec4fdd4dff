"""The facts about a call by which a kernel may pick a path. docs/conditions.md lists them."""
