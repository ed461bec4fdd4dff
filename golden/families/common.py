"""Parts of declarations that several operations have."""

BAD_DOUT = {"dout shape": "grad.argument"}
SUBNORMAL_DOUT = "dout.values=subnormal"


def payload_in(*names: str) -> list[str]:
    return [f"form!=gradient&{name}.values=payload" for name in names]


def stores_number(name: str) -> list[str]:
    """A number is core only if it is of the dtype's own kind."""
    kinds = {"floats": "float", "integers": "int", "bool": "bool"}
    return [f"dtype!={dtypes}&{name}.type={kind}" for dtypes, kind in kinds.items()] + [
        f"{name}=number&{name}.values=nan"
    ]


def may_equal_x(name: str) -> list[str]:
    """A tensor or number that takes the place of an element of x may equal it."""
    hard = ("zero", "extreme", "subnormal", "infinite", "nan", "payload", "lowest")
    alike = [f"x.values={each}&{name}.values={each}" for each in hard]
    return ["dtype=bool", *alike, f"x.values=zero&{name}.type=int,bool"]
