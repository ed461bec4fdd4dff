"""The ways in which PyTorch's users spell each workload. The benchmark takes the fastest."""

import functools
from typing import Any

import torch
from common import Call
from formulas import Idioms, allocating, along, integer_copysign, shared_spellings


def _mask_of(x: Any, axis: int, index: Any) -> Any:
    return along(x.new_zeros(x.shape[axis], dtype=torch.bool).index_fill_(0, index, True), x, axis)


@functools.lru_cache(typed=True)
def _constant(value: float, dtype: Any, device: Any) -> Any:
    return torch.full((), value, dtype=dtype, device=device)


def _tensor(value: Any, like: Any) -> Any:
    return value if isinstance(value, torch.Tensor) else _constant(value, like.dtype, like.device)


def _affine(outs: list[Any], x: Any, f: Any) -> Any:
    """CUDA's add takes a scalar on the host as a number, and so keeps its vectorized kernel."""
    return torch.add(_constant(2, x.dtype, "cpu"), x, alpha=3, out=outs[0])


def _spread(index: Any, like: Any, axis: int) -> Any:
    return along(index, like, axis).expand(like.shape)


def _by_mask(idiom: Call) -> Call:
    """An idiom of masked_fill as one of index_fill."""
    return lambda outs, x, axis, index, *rest: idiom(outs, x, _mask_of(x, axis, index), *rest)


def _select(outs: list[Any], x: Any, mask: Any, value: Any) -> Any:
    return torch.where(mask, _tensor(value, x), x, out=outs[0] if outs else x)


def _select_grad(outs: list[Any], x: Any, mask: Any, value: Any, dout: Any) -> Any:
    zero = _tensor(0, dout)
    dvalue = torch.where(mask, dout, zero, out=outs[0]).sum() if len(outs) > 1 else None
    return torch.where(mask, zero, dout, out=outs[0]), dvalue


def _fill_grad(outs: list[Any], x: Any, axis: int, index: Any, value: Any, dout: Any) -> Any:
    dvalue = dout.index_select(axis, index.unique()).sum()
    return outs[0].copy_(dout).index_fill_(axis, index, 0), dvalue


def _where_grad(outs: list[Any], condition: Any, x: Any, y: Any, dout: Any) -> Any:
    zero = _tensor(0, dout)
    dx = torch.where(condition, dout, zero, out=outs[0])
    return dx, torch.where(condition, zero, dout, out=outs[1])


def _as_integers(x: Any) -> Any:
    return x.view(getattr(torch, f"int{8 * x.element_size()}"))


def _with_out(function: Call) -> Idioms:
    return {"out=": lambda outs, *arguments: function(*arguments, out=outs[0])}


# These write to the preallocated outputs, which only eager calls gain by.
_EAGER: dict[str, Idioms] = {
    **{
        name: _with_out(getattr(torch, name))
        for name in ("copysign", "negative", "abs", "gather", "scatter")
    },
    "signbit": _with_out(torch.signbit)
    | {"less": lambda outs, x: torch.lt(_as_integers(x), 0, out=outs[0])},
    "apply": {"add": _affine},
    "astype": {"copy_": lambda outs, x, dtype: outs[0].copy_(x)},
    "where": {"out=": lambda outs, c, x, y: torch.where(c, x, _tensor(y, x), out=outs[0])},
    "masked_fill": {"where": _select},
    "masked_fill_": {"where": _select},
    "index_fill": {
        "mask and where": _by_mask(_select),
        "mask and masked_fill": _by_mask(allocating(torch.masked_fill)),
    },
    "index_fill_": {"mask and where": _by_mask(_select)},
    "index_select": _with_out(torch.index_select)
    | {
        "gather": lambda outs, x, axis, index: torch.gather(
            x, axis, _spread(index, outs[0], axis), out=outs[0]
        )
    },
    "negative_grad": {"formula": lambda outs, x, dout: torch.neg(dout, out=outs[0])},
    "abs_grad": {"formula": lambda outs, x, dout: torch.sign(x, out=outs[0]).mul_(dout)},
    "where_grad": {"formula": _where_grad},
    "masked_fill_grad": {"formula": _select_grad},
    "index_fill_grad": {"mask and where": _by_mask(_select_grad), "formula": _fill_grad},
}

_SPELLINGS: dict[str, dict[str, Call]] = {
    "signbit": {"less": lambda x: _as_integers(x) < 0},
    "index_fill_": {
        "mask and masked_fill_": lambda x, axis, index, value: x.masked_fill_(
            _mask_of(x, axis, index), value
        )
    },
    "index_select_grad": {
        "index_add_": lambda x, axis, index, dout: torch.zeros_like(x).index_add_(
            axis, index, dout
        ),
        "scatter_add_": lambda x, axis, index, dout: torch.zeros_like(x).scatter_add_(
            axis, _spread(index, dout, axis), dout
        ),
    },
    "gather_grad": {
        "scatter_add_": lambda x, axis, index, dout: torch.zeros_like(x).scatter_add_(
            axis, index, dout
        )
    },
    "scatter_grad": {
        "formula": lambda x, axis, index, src, dout: (
            dout.scatter(axis, index, 0),
            dout.gather(axis, index),
        )
    },
}


def _embedding_grad(x: Any, axis: int, index: Any, dout: Any) -> Any:
    return torch.ops.aten.embedding_dense_backward(dout, index, x.shape[0], -1, False)


def torch_idioms(
    operation: str, arguments: list[Any], plain: Call | None, compiles: bool
) -> Idioms:
    """`plain` is the call by the operation's own name, unless it is a gradient."""
    spellings = {"plain": plain} if plain else {}
    spellings |= shared_spellings(torch, _mask_of, operation) | _SPELLINGS.get(operation, {})
    eager = _EAGER.get(operation, {})
    if operation == "copysign" and not arguments[0].is_floating_point():
        spellings, eager = {"where": functools.partial(integer_copysign, torch)}, {}
    if compiles:
        return {
            name: allocating(torch.compile(each, fullgraph=True, dynamic=False))
            for name, each in spellings.items()
        }
    if operation == "index_select_grad" and arguments[1] == 0:
        spellings["embedding"] = _embedding_grad
    return {name: allocating(each) for name, each in spellings.items()} | eager
