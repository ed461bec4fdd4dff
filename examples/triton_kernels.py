"""The kernels of operations.py in Triton, on PyTorch tensors. TRITON_INTERPRET=1 needs no GPU.

A kernel sees each tensor as a dense matrix, and works on tiles of `bm` rows and `bn` columns.
Its parameters cannot be annotated with Any: the interpreter accepts that, but the compiler refuses.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from triton.language import constexpr, tensor

INTERPRETED = triton.knobs.runtime.interpret
# The interpreter pays for each step, whatever its size. A GPU must fit a tile in its registers.
SIDE = 512 if INTERPRETED else 32
# A running maximum starts here: from -inf, a leading -inf would give exp(-inf + inf), a NaN.
LOWEST = constexpr(torch.finfo(torch.float32).min)
NEVER = constexpr(-torch.inf)  # The score whose weight is zero.


def dense(x: Any) -> Any:
    if not isinstance(x, torch.Tensor):
        return x
    # The interpreter truncates to bfloat16 and misreads its subnormals, so PyTorch converts.
    return (x.float() if INTERPRETED and x.dtype == torch.bfloat16 else x).contiguous()


def launch(kernel: Any, grid: tuple[int, ...], out: Any, *arguments: Any) -> Any:
    result = dense(out)
    kernel[grid](result, *map(dense, arguments))
    return out.copy_(result)  # Free if they are one tensor.


def launch_rows(kernel: Any, out: Any, *arguments: Any) -> Any:
    """Gives each program whole rows of `out`, and passes m, n, bm and bn after the arguments."""
    m, n = out.shape[:-1].numel(), out.shape[-1]
    bn = min(triton.next_power_of_2(n), SIDE * SIDE)
    bm = min(triton.next_power_of_2(max(m, 1)), SIDE * SIDE // bn)
    return launch(kernel, (triton.cdiv(m, bm),), out, *arguments, m, n, bm, bn)


def side(length: int, limit: int = SIDE) -> Any:
    """A tile's side for tl.dot, which needs 16 or more."""
    return max(16, triton.next_power_of_2(min(length, limit)))


@triton.jit
def own_rows(bm: constexpr) -> tensor:
    return tl.program_id(0).to(tl.int64) * bm + tl.arange(0, bm)[:, None]


@triton.jit
def load(matrix: tensor, i: tensor, j: tensor, m: int, n: int, outside: constexpr = 0) -> tensor:
    return tl.load(matrix + i * n + j, (i < m) & (j < n), outside).to(tl.float32)


@triton.jit
def store(matrix: tensor, i: tensor, j: tensor, m: int, n: int, tile: tensor) -> None:
    tl.store(matrix + i * n + j, tile, (i < m) & (j < n))


@triton.jit
def softmax_step(top: tensor, total: tensor, tile: tensor) -> tuple[tensor, ...]:
    """Gives each row's new maximum and sum, the tile's weights, and the factor for older ones."""
    new_top = tl.maximum(top, tl.max(tile, 1, keep_dims=True))
    weights, factor = tl.exp(tile - new_top), tl.exp(top - new_top)
    return new_top, total * factor + tl.sum(weights, 1, keep_dims=True), weights, factor


@triton.jit
def swiglu_kernel(
    out: tensor, gate: tensor, up: tensor, m: int, n: int, bm: constexpr, bn: constexpr
) -> None:
    i = own_rows(bm)
    for start in range(0, n, bn):
        j = start + tl.arange(0, bn)
        g = load(gate, i, j, m, n)
        small = tl.exp(-tl.abs(g))
        sigmoid = tl.where(g < 0, small, 1.0) / (1 + small)
        store(out, i, j, m, n, g * sigmoid * load(up, i, j, m, n))


def swiglu(gate: Any, up: Any) -> Any:
    return launch_rows(swiglu_kernel, gate.new_empty(gate.shape), gate, up)


@triton.jit
def rms_norm_kernel(
    out: tensor, x: tensor, weight: tensor, eps: float, m: int, n: int, bm: constexpr, bn: constexpr
) -> None:
    i = own_rows(bm)
    squares = tl.zeros((bm, bn), tl.float32)
    for start in range(0, n, bn):
        tile = load(x, i, start + tl.arange(0, bn), m, n)
        squares += tile * tile
    root = tl.sqrt(tl.sum(squares, 1, keep_dims=True) / n + eps)
    for start in range(0, n, bn):
        j = start + tl.arange(0, bn)
        store(out, i, j, m, n, load(x, i, j, m, n) / root * load(weight, 0, j, 1, n))


def rms_norm(x: Any, weight: Any, eps: float) -> Any:
    return launch_rows(rms_norm_kernel, x.new_empty(x.shape), x, weight, eps)


@triton.jit
def softmax_kernel(out: tensor, x: tensor, m: int, n: int, bm: constexpr, bn: constexpr) -> None:
    i = own_rows(bm)
    top, total = tl.full((bm, 1), LOWEST, tl.float32), tl.zeros((bm, 1), tl.float32)
    for start in range(0, n, bn):
        tile = load(x, i, start + tl.arange(0, bn), m, n, NEVER)
        top, total, _, _ = softmax_step(top, total, tile)
    for start in range(0, n, bn):
        j = start + tl.arange(0, bn)
        store(out, i, j, m, n, tl.exp(load(x, i, j, m, n) - top) / total)


def softmax(x: Any) -> Any:
    return launch_rows(softmax_kernel, x.new_empty(x.shape), x)


@triton.jit
def int8_matmul_kernel(
    out: tensor,
    x: tensor,
    weight: tensor,
    scale: tensor,
    m: int,
    n: int,
    k: int,
    bm: constexpr,
    bn: constexpr,
    bk: constexpr,
) -> None:
    i, j = own_rows(bm), tl.program_id(1).to(tl.int64) * bn + tl.arange(0, bn)
    total = tl.zeros((bm, bn), tl.float32)
    for start in range(0, k, bk):
        inner = start + tl.arange(0, bk)
        left, right = load(x, i, inner, m, k), load(weight, j, inner[:, None], n, k)
        total += tl.dot(left, right, input_precision="ieee")  # The default drops 13 bits.
    store(out, i, j, m, n, total * load(scale, 0, j, 1, n))


def int8_matmul(x: Any, weight: Any, scale: Any) -> Any:
    (m, k), n = x.shape, len(weight)
    grid = triton.cdiv(m, side(m)), triton.cdiv(n, side(n))
    sizes = m, n, k, side(m), side(n), side(k)
    return launch(int8_matmul_kernel, grid, x.new_empty(m, n), x, weight, scale, *sizes)


@triton.jit
def embedding_kernel(
    out: tensor, table: tensor, ids: tensor, v: int, m: int, n: int, bm: constexpr, bn: constexpr
) -> None:
    i = own_rows(bm)
    chosen = tl.load(ids + i, i < m, 0).to(tl.int64)
    for start in range(0, n, bn):
        j = start + tl.arange(0, bn)
        store(out, i, j, m, n, load(table, chosen, j, v, n))


def embedding(table: Any, ids: Any) -> Any:
    v, d = table.shape
    return launch_rows(embedding_kernel, table.new_empty(*ids.shape, d), table, ids, v)


@triton.jit
def rope_kernel(
    out: tensor,
    x: tensor,
    positions: tensor,
    cos: tensor,
    sin: tensor,
    interleaved: constexpr,
    h: int,
    p: int,
    m: int,
    n: int,
    bm: constexpr,
    bn: constexpr,
) -> None:
    i, d = own_rows(bm), n // 2
    position = tl.load(positions + i // h, i < m, 0).to(tl.int64)
    for start in range(0, n, bn):
        j = start + tl.arange(0, bn)
        pair, partner = (j // 2, j ^ 1) if interleaved else (j % d, (j + d) % n)
        straight = load(x, i, j, m, n) * load(cos, position, pair, p, d)
        across = load(x, i, partner, m, n) * load(sin, position, pair, p, d)
        store(out, i, j, m, n, tl.where(j < partner, straight - across, straight + across))


def rope(x: Any, positions: Any, cos: Any, sin: Any, interleaved: bool) -> Any:
    arguments = x, positions, cos, sin, interleaved, x.shape[1], len(cos)
    return launch_rows(rope_kernel, x.new_empty(x.shape), *arguments)


@triton.jit
def attention_kernel(
    out: tensor,
    q: tensor,
    k: tensor,
    v: tensor,
    causal: constexpr,
    group: int,
    t: int,
    s: int,
    d: int,
    bm: constexpr,
    bn: constexpr,
    bd: constexpr,
) -> None:
    head = tl.program_id(1).to(tl.int64)
    own, shared = head * t * d, head // group * s * d
    i, inner = own_rows(bm), tl.arange(0, bd)
    queries = load(q + own, i, inner, t, d)
    top, total = tl.full((bm, 1), LOWEST, tl.float32), tl.zeros((bm, 1), tl.float32)
    mixed = tl.zeros((bm, bd), tl.float32)
    # Hidden keys are not skipped: in the model, a NaN in v gets through a weight of zero.
    for start in range(0, s, bn):
        j = start + tl.arange(0, bn)
        keys = load(k + shared, j, inner[:, None], s, d)
        values = load(v + shared, j[:, None], inner, s, d)
        scores = tl.dot(queries, keys, input_precision="ieee") / tl.sqrt(tl.cast(d, tl.float32))
        visible = (j < s) & (j <= i) if causal else j < s
        top, total, weights, factor = softmax_step(top, total, tl.where(visible, scores, NEVER))
        mixed = mixed * factor + tl.dot(weights, values, input_precision="ieee")
    store(out + own, i, inner, t, d, mixed / total)


def attention(q: Any, k: Any, v: Any, causal: bool) -> Any:
    (b, h, t, d), (_, g, s, _) = q.shape, k.shape
    grid = triton.cdiv(t, side(t)), b * h
    sizes = h // g, t, s, d, side(t), side(s), side(d, limit=d)
    return launch(attention_kernel, grid, q.new_empty(q.shape), q, k, v, causal, *sizes)


@triton.jit
def residual_add_kernel(
    residual: tensor, x: tensor, alpha: float, m: int, n: int, bm: constexpr, bn: constexpr
) -> None:
    i = own_rows(bm)
    for start in range(0, n, bn):
        j = start + tl.arange(0, bn)
        store(residual, i, j, m, n, load(residual, i, j, m, n) + alpha * load(x, i, j, m, n))


def residual_add(residual: Any, x: Any, alpha: float) -> None:
    launch_rows(residual_add_kernel, residual, x, alpha)
