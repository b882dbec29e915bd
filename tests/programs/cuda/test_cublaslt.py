"""cuBLASLt against NumPy. Its statuses, tiles and masks are those of cuBLAS 13.1 on an H100."""

from ctypes import byref, c_int, c_int64, c_size_t, c_uint64, c_void_p

import numpy as np
import pytest
from blas import (
    CODES,
    COMPUTE,
    INVALID_VALUE,
    NOT_SUPPORTED,
    N,
    T,
    draw,
    lt,
    narrow,
    near,
    same,
    scalar,
    widen,
)

ORDER, MEMBERS, STRIDE = 1, 5, 6
POINTER_MODE, OP_A, OP_B, EPILOGUE, BIAS, AUX, AUX_LEADING = 2, 3, 4, 7, 8, 11, 12
ROW_ORDER = 1
M, COLUMNS, K = 48, 24, 16


def descriptor(kind, *arguments, attributes=()):
    made = c_void_p()
    assert getattr(lt, f"cublasLt{kind}Create")(byref(made), *map(c_int64, arguments)) == 0
    for number, value in dict(attributes).items():
        value, size = (c_int(value), 4) if isinstance(value, int) else (value, 8)
        assert getattr(lt, f"cublasLt{kind}SetAttribute")(made, number, byref(value), c_size_t(size)) == 0
    return made


def layout(x):
    """Of a matrix in either order, or of a batch along a third axis."""
    rows, columns, members = (*x.shape, 1)[:3]
    attributes = {ORDER: int(not x.flags.f_contiguous), MEMBERS: members, STRIDE: c_int64(rows * columns)}
    leading = rows if x.flags.f_contiguous else columns
    return descriptor("MatrixLayout", CODES[x.dtype.str[1:]], rows, columns, leading, attributes=attributes)


def matmul(blas, a, b, c, d, alpha, beta, attributes=(), compute="f4", scale=None):
    """Gives the first status that is not success."""
    operation = descriptor("MatmulDesc", COMPUTE[compute], CODES[scale or compute], attributes=attributes)
    layouts, choice, count, room = [layout(x) for x in (a, b, c, d)], (c_uint64 * 12)(), c_int(), 1 << 22
    preference = descriptor("MatmulPreference", attributes={1: c_uint64(room)})
    if status := blas.start("LtMatmulAlgoGetHeuristic", operation, *layouts, preference, 1, choice, byref(count)):
        return status
    assert count.value == 1
    terms = alpha, a, layouts[0], b, layouts[1], beta, c, layouts[2], d, layouts[3]
    status = blas.status("LtMatmul", operation, *terms, choice, np.zeros(room, "u1"), room, None)
    assert lt.cublasLtMatmulDescDestroy(operation) == lt.cublasLtMatmulPreferenceDestroy(preference) == 0
    assert not any(map(lt.cublasLtMatrixLayoutDestroy, layouts))
    return status


@pytest.mark.parametrize(
    ("source", "target", "compute"),
    [
        ("f4", "f4", "f4"),
        ("f8", "f8", "f8"),
        ("c8", "c8", "c8"),
        ("f2", "f2", "f2"),
        ("f2", "f4", "f4"),
        ("u2", "u2", "f4"),
        ("i1", "i4", "i4"),
    ],
)
def test_a_batch_of_products(blas, source, target, compute):
    a, b, c = draw("f4", K, M, 3), draw("f4", K, COLUMNS, 3), draw("f4", M, COLUMNS, 3)
    matrices, (alpha, beta) = (narrow(a, source), narrow(b, source), narrow(c, target)), (scalar(compute, 1),) * 2
    assert matmul(blas, *matrices, d := narrow(0 * c, target), alpha, beta, {OP_A: T}, compute) == 0
    same(widen(d), np.einsum("kib,kjb->ijb", a, b) + c)


@pytest.mark.parametrize("orders", ["CCC", "CFF", "FFC"])
def test_matrices_by_rows(blas, orders):
    a, b, c = (
        draw("f4", *shape).copy(order)
        for shape, order in zip([(M, K), (COLUMNS, K), (M, COLUMNS)], orders, strict=True)
    )
    expected = 2 * a @ b.T - c
    assert matmul(blas, a, b, c, c, np.float32(2), np.float32(-1), {OP_B: T}) == 0
    same(c, expected)


@pytest.mark.parametrize("mode", [1, 3, 4])
def test_scalars_on_the_device(blas, mode):
    a, b, c = (narrow(draw("f4", *shape), "f2") for shape in [(M, K), (K, COLUMNS), (M, COLUMNS)])
    alpha, beta = draw("f4", 1 if mode == 1 else M), {1: np.array([2], "f4"), 3: np.float32(0), 4: np.float32(2)}[mode]
    assert matmul(blas, a, b, c, d := 0 * c, alpha, beta, {POINTER_MODE: mode}) == 0
    same(d, alpha[:, None] * (a @ b) + beta * c)


def gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


@pytest.mark.parametrize("t", ["f4", "f2"])
@pytest.mark.parametrize(
    "name",
    ["BIAS", "BGRADA", "BGRADB"]
    + [f"{f}{rest}" for f in ("RELU", "GELU") for rest in ("", "_BIAS", "_AUX", "_AUX_BIAS")]
    + ["DRELU", "DRELU_BGRAD", "DGELU", "DGELU_BGRAD"],
)
def test_epilogues(blas, name, t):
    parts = name.split("_")
    bits = {
        "RELU": 2,
        "BIAS": 4,
        "DRELU": 136,
        "BGRAD": 16,
        "GELU": 32,
        "DGELU": 192,
        "AUX": 128,
        "BGRADA": 256,
        "BGRADB": 512,
    }
    a, b, c, bias = draw(t, M, K), draw(t, COLUMNS, K), draw(t, M, COLUMNS), draw(t, COLUMNS if name == "BGRADB" else M)
    inputs, mask = draw(t, M, COLUMNS) / 2, draw("i1", 16, COLUMNS).view("u1") * np.uint8(37)
    x = (a.astype("f8") @ b.T) / 8 + c + (bias[:, None] if "BIAS" in parts else 0)
    unpacked = lambda: np.unpackbits(mask, axis=0, bitorder="little")[:M]  # noqa: E731
    slope = (gelu(inputs.astype("f8") + 1e-6) - gelu(inputs.astype("f8") - 1e-6)) / 2e-6
    expected = {"RELU": np.maximum(x, 0), "GELU": gelu(x), "DRELU": x * unpacked(), "DGELU": x * slope}.get(parts[0], x)
    aux, leading = (mask, 128) if "RELU" in name else (inputs, M)
    attributes = {OP_B: T, EPILOGUE: sum(bits[part] for part in parts)}
    if "BIAS" in name or "BGRAD" in name:
        attributes[BIAS] = blas.address(bias)
    if attributes[EPILOGUE] & bits["AUX"]:
        attributes |= {AUX: blas.address(aux), AUX_LEADING: c_int64(leading)}
    assert matmul(blas, a, b, c, d := 0 * c, np.float32(1 / 8), np.float32(1), attributes) == 0
    epsilons = 2 if t == "f2" else 50
    near(d, expected, epsilons)
    if "AUX" in parts:
        same(*((unpacked(), x >= 0) if "RELU" in name else (inputs, x)))
    if "BGRAD" in name:
        near(bias, {"BGRADA": a, "BGRADB": b}.get(name, expected).sum(axis=1), epsilons)


def offsets(order, i, j):
    """Within a group of 32 columns."""
    if order == 2:
        return 32 * i + j
    if order == 3:
        return 32 * (i // 8 * 8 + i % 2 * 4 + j // 8) + 4 * (j % 8 // 4 * 4 + i % 8 // 2) + j % 4
    return 1024 * (i // 32) + 32 * ((i % 8 // 2 * 4 + i % 32 // 8) * 2 + i % 2) + j


@pytest.mark.parametrize("order", [2, 3, 4])
def test_a_transform_into_tiles(blas, order, rows=40, columns=36, leading=2048):
    a, (i, j) = (
        np.asfortranarray(np.random.default_rng(1).integers(-99, 99, (rows, columns), "i1")),
        np.indices((rows, columns)),
    )
    tiles, tiled = (
        np.zeros(2 * leading, "i1"),
        descriptor("MatrixLayout", 3, rows, columns, leading, attributes={ORDER: order}),
    )
    blas(
        "LtMatrixTransform",
        descriptor("MatrixTransformDesc", 0),
        np.float32(1),
        a,
        layout(a),
        np.float32(0),
        None,
        None,
        tiles,
        tiled,
        None,
    )
    same(tiles[j // 32 * leading + offsets(order, i, j % 32)], a)


def test_a_transform_adds_and_transposes(blas):
    a, b, c = draw("f4", 5, 9), draw("f4", 9, 5), np.zeros((9, 5), "f4")
    operation = descriptor("MatrixTransformDesc", 0, attributes={2: T})
    blas("LtMatrixTransform", operation, np.float32(2), a, layout(a), np.float32(3), b, layout(b), c, layout(c), None)
    same(c, 2 * a.T + 3 * b)


def test_a_descriptor_in_the_programs_memory():
    memory, value, size = (c_uint64 * 32)(), c_int(T), c_size_t()
    assert lt.cublasLtMatmulDescInit_internal(memory, c_size_t(256), 68, 0) == 0
    assert lt.cublasLtMatmulDescSetAttribute(memory, OP_A, byref(value), c_size_t(4)) == 0
    for attribute, expected in [(0, 68), (OP_A, T), (OP_B, N), (6, 2), (EPILOGUE, 1), (26, -1)]:
        assert (
            lt.cublasLtMatmulDescGetAttribute(type(memory)(*memory), attribute, byref(value), c_size_t(4), byref(size))
            == 0
        )
        assert (value.value, size.value) == (expected, 4)
    assert lt.cublasLtMatmulDescGetAttribute(memory, BIAS, None, c_size_t(0), byref(size)) == 0
    assert size.value == 8
    assert lt.cublasLtMatmulDescSetAttribute(memory, BIAS, byref(value), c_size_t(4)) == INVALID_VALUE
    assert lt.cublasLtMatmulDescSetAttribute(memory, 999, byref(value), c_size_t(4)) == INVALID_VALUE


SQUARE = draw("f4", 16, 16)


@pytest.mark.parametrize(
    ("status", "change"),
    [
        (INVALID_VALUE, {"a": draw("f4", 16, 8)}),
        (INVALID_VALUE, {"d": draw("f4", 8, 16)}),
        (INVALID_VALUE, {"a": draw("f4", 16, 16, 2)}),
        (INVALID_VALUE, {"c": draw("f4", 16, 16, 2), "d": draw("f4", 16, 16, 2)}),
        (INVALID_VALUE, {"a": draw("f2", 16, 16)}),
        (NOT_SUPPORTED, {"d": draw("f2", 16, 16)}),
        (INVALID_VALUE, {"scale": "f8"}),
        (NOT_SUPPORTED, {"compute": "f8"}),
        (NOT_SUPPORTED, {"attributes": {5: T}}),
        (INVALID_VALUE, {"attributes": {EPILOGUE: 4}}),
        (NOT_SUPPORTED, {"attributes": {EPILOGUE: 130, AUX_LEADING: c_int64(16)}}),
    ],
)
def test_statuses(blas, status, change):
    arguments = {"a": SQUARE, "b": SQUARE, "c": SQUARE, "d": 0 * SQUARE, "alpha": np.float64(0), "beta": np.float64(0)}
    assert matmul(blas, **(arguments | change)) == status
