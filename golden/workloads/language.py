"""The workloads that have the shapes of a language model."""

import math

import numpy as np

from golden.builder.splitmix import sequence
from golden.call import Argument
from golden.dtypes import BOOL
from golden.tensor import Shape, Tensor, dense
from golden.workloads.workload import (
    LINE,
    Task,
    Timed,
    Traffic,
    distinct,
    index,
    matrix,
    span,
    touched,
    values,
    whole_lines,
)

# These three are the most. Small operands have less.
MODEL_WIDTH, CONTEXT_LENGTH, VOCABULARY = 1024, 1024, 32768
TOP_K = 50
MOST_TURNS = 2048


def _lookup(task: Task, x: Tensor, axis: int, at: Tensor, shape: Shape, read: int) -> Timed:
    """Its result has that shape, and it reads that many bytes of x."""
    arguments: dict[str, Argument] = {"x": x, "axis": axis, "index": at}
    out, turns = values(x.dtype, shape, 2, are_terms=True), at.buffer.length // at.count
    if task.is_gradient:
        return Timed(arguments | {"dout": out}, Traffic(span(out) + span(at), span(x)))
    return Timed(arguments, Traffic(read + span(at), span(out)), turns)


def embedding(task: Task) -> Timed:
    """As many tokens as the table has rows. A token's frequency is inverse to its rank."""
    rows, width = matrix(task.size // task.dtype.width)
    rows, width = rows * max(1, width // MODEL_WIDTH), min(width, MODEL_WIDTH)
    fractions = sequence(0, 2 * rows)[rows:] % np.uint64(2**30) / 2**30
    ranks = ((rows + 1) ** fractions).astype(np.int64) - 1
    x, tokens = values(task.dtype, (rows, width), 0), distinct(1, rows, rows)[0, ranks]
    read = len(np.unique(tokens)) * span(x) // rows
    return _lookup(task, x, 0, index(tokens, (rows,)), x.shape, read)


def _logits(task: Task) -> Tensor:
    count = task.size // task.dtype.width
    words = min(count // 8, VOCABULARY)
    return values(task.dtype, (count // words, words), 0)


def logits(task: Task) -> Timed:
    """Each token's logit for its label."""
    x, turns = _logits(task), MOST_TURNS if task.is_large and not task.is_gradient else 1
    shape = x.shape[0], 1
    draws = sequence(0, turns * shape[0]) % np.uint64(x.shape[1])
    labels = draws.astype(np.int64).reshape(turns, *shape)
    return _lookup(task, x, 1, index(labels, shape), shape, touched(x, 1, labels[0]))


def top_k(task: Task) -> Timed:
    """Each token's k best logits, put back among the others."""
    x = _logits(task)
    shape = x.shape[0], TOP_K
    best, src = index(distinct(x.shape[0], x.shape[1], TOP_K), shape), values(x.dtype, shape, 2)
    arguments: dict[str, Argument] = {"x": x, "axis": 1, "index": best, "src": src}
    return Timed(arguments, Traffic(span(x) + span(best) + span(src), span(x)))


def causal_mask(task: Task) -> Timed:
    """Attention scores [heads, tokens, tokens], in which no token may see a later one."""
    signature, count = task.operation.signature, task.size // task.dtype.width
    side = min(matrix(count)[0] // 2, CONTEXT_LENGTH)
    x = values(task.dtype, (count // side**2, side, side), 1)
    mask = dense(BOOL, (np.tri(side, dtype=bool) != signature.keeps_shape).astype(np.uint64))
    by_role: dict[str, Argument] = {
        "mask": mask,
        "data": x,
        "dout": values(x.dtype, x.shape, 2, True),
    }
    operands = signature.operands(task.form)
    arguments = {name: by_role.get(role, -math.inf) for name, role in operands.items()}

    # The bytes of the cache lines that hold a score which is seen, and only such.
    rows = [(row + 1) * x.dtype.width for row in range(side)]
    seen = x.shape[0] * sum(map(whole_lines, rows))
    wholly_seen = x.shape[0] * sum(size // LINE * LINE for size in rows)
    if task.is_in_place:
        return Timed(arguments, Traffic(span(mask), span(x) - seen, seen - wholly_seen))
    return Timed(arguments, Traffic(span(mask) + seen, span(x)))
