"""The part of a program that makes the failing call, and asserts what the judge found wrong."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from excerpt import NoProgramError
from literals import array_literal, digits_of, elements, float_literal, width_of
from opconform_worker.arrays import ML_DTYPES
from program import Json, Program, Tensor, place_of_buffer, tensors_of

_LONGEST_SWEEP = 1 << 17  # Where no element is known to be wrong, all are checked.
_HIDDEN = "only opconform's own worker can see this kind of failure"
_BY_CAUSE = {
    "value": "elements",
    "accepted": "refusal",
    "dtype": "descriptions",
    "shape": "descriptions",
    "stray": "memory",
}


def choose_check(call: Json, entry: Json) -> str:
    """`entry` is empty if it is not known how the call fails."""
    cause, is_valid = entry.get("cause"), call["expect"] == "result"
    if entry.get("intermittent"):
        raise NoProgramError("it fails on some runs only")
    if cause == "state":
        raise NoProgramError("it shows only in a later case")
    if cause == "port":
        raise NoProgramError("the port itself failed to make the call")
    if not entry:
        return "elements" if is_valid else "memory" if call["expect"] == "harmless" else "refusal"
    if cause == "memory":
        return "memory" if any(o["rule"] == "unchanged" for o in call["outputs"]) else "aliases"
    if cause in (None, "refused") and is_valid:
        return "return"
    if cause is None:  # It crashed or hung.
        return "memory"
    if cause not in _BY_CAUSE:
        raise NoProgramError(_HIDDEN)
    return _BY_CAUSE[cause]


def outputs_of(program: Program, call: Json) -> list[tuple[str, Json]]:
    """Those that the port hands back, each with an expression for it and with its dtype."""
    found, results = [], 0
    for output in call["outputs"]:
        output = output | {"dtype": call["buffers"][output["buffer"]]["dtype"]}
        if output["source"] == "argument":
            found.append((program.variable(call["arguments"][output.get("argument", 0)]), output))
        elif output["source"] == "result":
            found.append((f"out[{results}]" if program.gives_several(call) else "out", output))
            results += 1
    return found


def _as_array(program: Program, tensor: str, dtype: str, part: str = "") -> str:
    """An expression for it in NumPy, which is short because the dtype is known."""
    array = program.spell(f"to_numpy(got){part}", got=Tensor(program.framework, dtype))
    if tensor.isidentifier() or len(re.findall(r"\bgot\b", array)) == 1:
        return re.sub(r"\bgot\b", tensor, array)
    program.add(f"got = {tensor}")
    return array


def _dtype_seen(output: Json, entry: Json) -> str | None:
    """If it is this output whose dtype or shape is wrong."""
    found = re.search(rf"\b{re.escape(output['name'])} is (\w+)\[", entry.get("message", ""))
    return found[1] if found else None


def _check_description(program: Program, tensor: str, output: Json, entry: Json) -> None:
    """Leaves the output in `got`, as a NumPy array."""
    dtypes, shape = sorted(output.get("by_dtype") or [output["dtype"]]), output["shape"]
    seen = _dtype_seen(output, entry)
    if seen and not {seen, *dtypes} & set(ML_DTYPES):
        program.add(f"got = {_as_array(program, tensor, seen)}")
    else:
        program.add(f"got = {program.spell(f'to_numpy({tensor})')}")
    if entry.get("cause") in ("dtype", "shape") and not seen:
        program.add(f"assert got is not None, 'wrong dtype or shape: no {output['name']}'")
    test = f"in {dtypes}" if len(dtypes) > 1 else f"== {dtypes[0]!r}"
    said = f"{output['name']} is {{got.dtype}}{{list(got.shape)}}, want {output['dtype']}{shape}"
    program.add(
        f"assert got.dtype.name {test} and list(got.shape) == {shape}, "
        f"f'wrong dtype or shape: {said}'"
    )


def _add_wanted(program: Program, output: Json, part: range) -> bool:
    """Sets `want`. True if a NaN or a zero may be among what is wanted."""
    dtype, count = output["dtype"], math.prod(output["shape"])

    def taken(dtype: str, pattern: str, shift: int = 0) -> Sequence[int]:
        bits = elements(dtype, pattern)
        return [bits[(at + shift) % len(bits)] for at in part]

    if "digest" in output:
        raise NoProgramError(f"{output['name']} is long, and the case has only its digest")
    if output.get("by_dtype"):
        program.add("want = {  # The right numbers in each dtype.")
        for name, pattern in sorted(output["by_dtype"].items()):
            program.add(f"    {name!r}: [{', '.join(map(hex, taken(name, pattern)))}],")
        program.add(
            "}[got.dtype.name]", "want = np.array(want, f'u{got.itemsize}').view(got.dtype)"
        )
        return True
    want = taken(dtype, output["expected"])
    shifts = range(0, len(elements(dtype, output.get("others", ""))), count or 1)
    want = [*want, *(bits for at in shifts for bits in taken(dtype, output["others"], at))]
    literal = program.literal(dtype, want)
    rows = f".reshape(-1, {len(part)})  # An element may come from any row." if shifts else ""
    program.add(f"want = {literal}{rows}")
    return "float" in dtype and ("uint" in literal or "0.0" in literal)


def _flat_index(output: Json, element: Json) -> int:
    at = 0
    for length, coordinate in zip(output["shape"], element["position"]):
        at = at * length + coordinate
    return at


def _test_of(output: Json, at: int, element: Json, level: str) -> str:
    """Whether the element `got`, which has those `bits`, is right."""
    dtype, rule = output["dtype"], output["rule"]
    shown, _, bits = element["expected"].rstrip(")").partition(" (")

    def number(key: str) -> str:
        pattern = elements(dtype, output[key])
        return f"{array_literal(dtype, [pattern[at % len(pattern)]])}[0]"

    if rule == "bound" and "nan" in element["allowed"]:
        return "got != got" + " or abs(got) == np.inf" * ("inf" in element["allowed"])
    if rule == "bound":
        return f"{number(f'{level}_low')} <= got <= {number(f'{level}_high')}"
    if "nan" in shown and rule != "bits":
        sign = " and np.signbit(got)" if shown.startswith("-") else " and not np.signbit(got)"
        return "got != got" + (sign if rule == "signed" else "")
    if rule == "sum":
        high, low, bound = map(
            float_literal, elements("float64", output["tolerances"])[3 * at :][:3]
        )
        return f"abs(np.longdouble(float(got)) - {high} - {low}) <= {bound}"
    if "by_dtype" in output:  # An integer, in whichever dtype the port chose.
        return f"got == {shown}"
    if rule == "value" and shown in ("0.0", "-0.0"):
        return f"bits & {(1 << 8 * width_of(dtype) - 1) - 1:#x} == 0"
    digits = digits_of(dtype, int(bits, 16))
    if digits is None or shown in ("0.0", "-0.0"):  # A processor that flushes takes more for 0.
        return f"bits == {bits}"
    return f"got == got.dtype.type({digits})" if "float" in dtype else f"got == {digits}"


def _check_one_element(program: Program, tensor: str, output: Json, entry: Json) -> None:
    """The first that is wrong."""
    element, dtype = entry["element"], output["dtype"]
    at = _flat_index(output, element)
    array = _as_array(program, tensor, dtype, f".ravel()[{at}]")
    test = _test_of(output, at, element, "strict" if entry.get("breaks") else "core")
    place = f"{output['name']}{element['position']}"
    program.add(f"got = {array}")
    if "bits" in test:
        program.add(f"bits = int(np.array(got).view('u{width_of(dtype)}'))")
    seen = "{got} ({bits:#x})" if "bits" in test else "{got}"
    seen += " with sign bit {int(np.signbit(got))}" * ("got != got and" in test)
    program.add(f"assert {test}, f'wrong result: {place} is {seen}, want {element['expected']}'")


def _check_bound(program: Program, output: Json, part: range) -> None:
    for end in ("low", "high"):
        bits = elements(output["dtype"], output[f"core_{end}"])
        literal = program.literal(output["dtype"], [bits[at % len(bits)] for at in part])
        program.add(f"{end} = {literal}")
    program.add(
        "right = (low <= got) & (got <= high) | (low > high)",
        "right |= (low != low) & ((got != got) | (abs(got) == high))",
        "for i in np.flatnonzero(~right)[:5]:",
        f"    print(f'{output['name']}.flat[{{i}}]: got {{got[i]}}, "
        "want {low[i]} to {high[i]}')",
        "assert right.all(), 'wrong result'",
    )


def _check_elements(program: Program, output: Json, entry: Json) -> None:
    element = entry.get("element")
    name, rule, part = output["name"], output["rule"], range(math.prod(output["shape"]))
    if element:
        at = _flat_index(output, element)
        part = range(at, at + 1)
        program.add(f"got = got.ravel()[[{at}]]  # The first wrong element.")
    elif len(part) > _LONGEST_SWEEP:
        raise NoProgramError(f"{name} is long")
    else:
        program.add("got = got.ravel()")
    if rule == "bound":
        _check_bound(program, output, part)
        return
    has_special = _add_wanted(program, output, part)
    bits = "f'u{got.itemsize}'" if output.get("by_dtype") else f"'u{width_of(output['dtype'])}'"
    program.add(f"a, b = got.view({bits}), want.view({bits})", "right = a == b")
    if has_special and rule == "signed":
        program.add(
            "right |= (got != got) & (want != want) & (np.signbit(got) == np.signbit(want))"
            "  # Any NaN of that sign."
        )
    if has_special and rule in ("computed", "reordered", "value", "sum"):
        program.add("right |= (got != got) & (want != want)  # Any NaN.")
    if has_special and rule in ("reordered", "value"):
        program.add("right |= (got.dtype.kind not in 'iub') & ((a | b) << 1 == 0)  # Either zero.")
    if output.get("others") and not output.get("by_dtype"):
        program.add("right, want, b = right.any(0), want[0], b[0]")
    if rule == "sum":
        exact = elements("float64", output["tolerances"])[3 * part.start : 3 * part.stop]
        program.add(f"high, low, bound = {program.literal('float64', exact)}.reshape(-1, 3).T")
        program.add(
            "right |= abs(got.astype(np.longdouble) - high - low) <= bound  # Near the sum."
        )
    if rule == "other":
        program.add(f"print('{name}: got', got, 'and want anything but', want)")
        program.add("assert not right.all(), 'wrong result'")
        return
    program.add(
        "for i in np.flatnonzero(~right)[:5]:",
        f"    print(f'{name}.flat[{{{f'{part.start} + ' if part.start else ''}i}}]: got {{got[i]}}"
        " ({a[i]:#x}), want {want[i]} ({b[i]:#x})')",
        "assert right.all(), 'wrong result'",
    )


def _check_positions(program: Program, call: Json, outputs: list[tuple[str, Json]]) -> None:
    (values, like), (positions, output) = outputs[-2:]
    x, axis = program.variable(call["arguments"][0]), output["axis"]
    program.add(f"at = {_as_array(program, positions, output['dtype'])}")
    program.add(f"held = np.take_along_axis({_as_array(program, x, like['dtype'])}, at, {axis})")
    program.add(f"want = {_as_array(program, values, like['dtype'])}")
    program.add(
        f"is_distinct = (at >= 0).all() and np.diff(np.sort(at, {axis}), axis={axis}).all()",
        "assert is_distinct and ((held == want) | (want != want)).all(), f'wrong result: {at}'",
    )


def _check_memory(program: Program, call: Json, written: list[Json]) -> None:
    for number in sorted({each["buffer"] for each in tensors_of(call)}):
        if program.spell("from_numpy(buffer)") != "buffer":
            program.add(f"buffer{number}[:] = {program.spell(f'to_numpy(whole{number})')}")
    program.add("changed = memory != before")
    for view in (each for each in written if 0 not in each["shape"]):
        width = width_of(call["buffers"][view["buffer"]]["dtype"])
        start = place_of_buffer(call, view["buffer"]) + view["offset"] * width
        layout = (
            f"{view['shape']}, 'u{width}', changed, {start}, {[width * s for s in view['strides']]}"
        )
        program.add(f"np.ndarray({layout})[...] = 0  # {view['name']} may change.")
    program.add("print('These bytes of memory changed, and none may:', np.flatnonzero(changed))")
    program.add("assert not changed.any(), 'wrong write'")


def keep(program: Program, tensor: str) -> None:
    """From here on it must not change."""
    program.add(f"kept.append(({tensor}, {program.spell(f'to_numpy({tensor})')}.copy()))")


def _check_outputs(program: Program, call: Json, check: str, entry: Json) -> None:
    outputs, element = outputs_of(program, call), entry.get("element")
    judged = [o["name"] for o in call["outputs"] if o["rule"] not in ("any", "unchanged")]
    if entry and not element:  # Only wrong positions have none.
        judged = [o["name"] for o in call["outputs"] if o["rule"] == "positions"] or judged
    compared = [] if check != "elements" else [element["output"]] if element else judged
    if any(o["source"] == "memory" and o["name"] in compared for o in call["outputs"]):
        raise NoProgramError(_HIDDEN)
    if entry.get("cause") == "shape" and program.gives_several(call):
        program.add(
            f"assert all(more is None for more in out[{len(outputs)}:]), 'wrong dtype or shape'"
        )
        program.add(f"out = (*out, *[None] * {len(outputs)})")
    named = [output for _, output in outputs if _dtype_seen(output, entry)]
    for tensor, output in outputs:
        if check == "aliases" and output.get("fresh"):
            for name in map(program.variable, tensors_of(call)):
                shares = program.spell(f"not shares_memory({tensor}, {name})")
                program.add(f"assert {shares}, '{output['name']} shares memory with {name}'")
        if check == "descriptions" and (output in named or not named):
            if output["source"] == "argument" and output.get("by_dtype"):
                raise NoProgramError(_HIDDEN)  # The judge looks at its elements too.
            _check_description(program, tensor, output, entry)
        is_plain = "others" not in output and not any(
            "float" in t for t in output.get("by_dtype", ())
        )
        if output["name"] in compared and output["rule"] == "positions":
            _check_positions(program, call, outputs)
        elif output["name"] in compared and element and is_plain:
            _check_one_element(program, tensor, output, entry)
        elif output["name"] in compared:
            _check_description(program, tensor, output, entry)
            _check_elements(program, output, entry)


def add_checked_call(program: Program, call: Json, check: str, entry: Json) -> None:
    cause, is_valid = entry.get("cause"), call["expect"] == "result"
    written = [
        each
        for each in call["outputs"]
        if each["source"] != "result" and (each["rule"], cause) != ("unchanged", "memory")
    ]
    if check == "memory":
        # Where tensors have value semantics, a change leaves no trace in the memory.
        for each in tensors_of(call) if cause and not entry.get("overrun") else ():
            if all(each["buffer"] != output["buffer"] for output in written):
                keep(program, program.variable(each))
        program.add("before = memory.copy()")

    may_fail = not is_valid or call.get("may_refuse") or check == "memory"
    complaint = ["raise SystemExit('accepted, but must be refused')"] * (check == "refusal")
    program.add_call(call, bool(may_fail), *complaint)
    if may_fail and is_valid and check not in ("memory", "return"):
        program.add("    raise SystemExit  # That is right too.")
    program.add("")

    _check_outputs(program, call, check, entry)
    if check == "memory":
        _check_memory(program, call, written)
    if any(line.startswith("kept.") for line in program.lines):
        program.add(
            "for tensor, before in kept:",
            f"    got = {program.spell('to_numpy(tensor)')}",
            "    print('got', got, 'and want it still to be', before)",
            "    assert got.tobytes() == before.tobytes(), 'wrong write'",
        )
