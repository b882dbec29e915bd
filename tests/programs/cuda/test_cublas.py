"""cuBLAS against NumPy. Its statuses are those of cuBLAS 13.1 on an H100, but in tests whose names say `our`."""

import ctypes
import subprocess
import sys
from ctypes import byref, c_int, c_void_p
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from blas import (
    CODES,
    COMPUTE,
    INVALID_VALUE,
    NOT_SUPPORTED,
    TYPES,
    C,
    N,
    T,
    cublas,
    draw,
    narrow,
    near,
    op,
    padded,
    rng,
    runtime,
    same,
    scalar,
    spread,
    widen,
)

every_type = pytest.mark.parametrize(("p", "t"), TYPES.items())
BOTH = (0, 1)


def is_complex(t):
    return t[0] == "c"


def real(t):
    return np.finfo(t).dtype


def factors(t):
    return scalar(t, 2 - 1j), scalar(t, -3 + 2j)


def stored(dtype, code, *shape):
    """A matrix that has this shape after an operation."""
    return draw(dtype, *(shape if code == N else shape[::-1]))


def triangle(n, upper, k=None):
    i, j = np.indices((n, n))
    distance = j - i if upper else i - j
    return (distance >= 0) & (distance <= (n if k is None else k))


def banded(a, below, above):
    memory = np.full((below + above + 2, a.shape[1]), np.nan, a.dtype, order="F")
    for i, j in np.ndindex(a.shape):
        if -below <= j - i <= above:
            memory[above + i - j, j] = a[i, j]
    return memory, len(memory)


def store(scheme, a, upper, k):
    """The arguments for a triangle in full, banded or packed storage. What must not be read is NaN."""
    mask = triangle(len(a), upper)
    if scheme == "b":
        return (k,), banded(a, *((0, k) if upper else (k, 0)))
    return (), ((a.T[mask.T],) if scheme == "p" else padded(np.where(mask, a, np.nan).astype(a.dtype)))


def mirrored(a, mask, hermitian):
    half = np.where(mask, a, 0) - np.diag(np.diag(a))
    return half + op(C if hermitian else T, half) + np.diag(np.diag(a).real if hermitian else np.diag(a))


def structures(t):
    return [False, True] if is_complex(t) else [False]


def solvable(t, n):
    return np.asfortranarray(draw(t, n, n) / (4 * n) + 2 * np.eye(n), t)


def as_triangular(a, mask, unit):
    return np.where(np.eye(len(a), dtype=bool) & bool(unit), 1, np.where(mask, a, 0))


@every_type
@pytest.mark.parametrize(("n", "suffix"), [(1, ""), (7, "_64"), (300_001, "")])
def test_vectors(blas, p, t, n, suffix):
    x, y, (alpha, _) = draw(t, n), draw(t, n), factors(t)
    x[n // 2], sizes = 9, lambda: abs(x.real) + abs(x.imag)
    mixed = {"C": "Sc", "Z": "Dz"}.get(p, p)

    def result(name, dtype, *arguments):
        value = np.array(0, dtype)
        blas(f"{name}_v2{suffix}", n, *arguments, value)
        return value

    same(result(f"{mixed}asum", real(t), *spread(x, 2)), sizes().sum())
    near(result(f"{mixed}nrm2", real(t), *spread(x, 2)), np.linalg.norm(x.astype("c16")))
    for name, find in [("max", np.argmax), ("min", np.argmin)]:
        assert result(f"I{p.lower()}a{name}", "i8" if suffix else "i4", *spread(x, 3)) == find(sizes()) + 1
    for name, first in [("dotu", x), ("dotc", x.conj())] if is_complex(t) else [("dot", x)]:
        same(result(p + name, t, *spread(x, -2), *spread(y, 1)), first @ y)
    c, s, r = scalar(real(t), 2), alpha, scalar(real(t), 3)
    routines = [("axpy", [alpha], [], x, alpha * x + y), ("copy", [], [], x, x), ("swap", [], [], y, x)]
    routines += [("rot", [], [c, s], c * x + s * y, c * y - s.conjugate() * x)]
    if is_complex(t):
        routines += [(mixed[0].lower() + "rot", [], [c, r], c * x + r * y, c * y - r * x)]
    for name, before, after, new_x, new_y in routines:
        first, second = spread(x, 1), spread(y, -2)
        blas(f"{p}{name}_v2{suffix}", n, *before, *first, *second, *after)
        same(first[0], new_x)
        same(second[0], spread(new_y, -2)[0])
    for name, factor in [("scal", alpha), *([(mixed[0].lower() + "scal", r)] if is_complex(t) else [])]:
        blas(f"{p}{name}_v2{suffix}", n, factor, *(memory := spread(x, 2)))
        same(memory[0], spread(factor * x, 2)[0])


@pytest.mark.parametrize(("n", "increment"), [(0, 1), (-1, 1), (2, 0), (2, -1)])
@pytest.mark.parametrize(("name", "dtype"), [("Snrm2", "f4"), ("Sasum", "f4"), ("Isamax", "i4")])
def test_an_empty_vector_gives_zero(blas, name, dtype, n, increment):
    blas(f"{name}_v2", n, np.ones(2, "f4"), increment, result := np.array(5, dtype))
    assert result == 0


@pytest.mark.parametrize(
    ("name", "t", "unit"), [("S", "f4", 1e30), ("S", "f4", 1e-30), ("D", "f8", 1e300), ("D", "f8", 1e-300)]
)
def test_a_norm_does_not_overflow(blas, name, t, unit):
    blas(f"{name}nrm2_v2", 2, np.array([3 * unit, -4 * unit], t), 1, result := np.array(0, t))
    near(result, 5 * unit)


@pytest.mark.parametrize("values", [(1, np.nan, 3), (np.nan, 1, 3)])
def test_the_largest_is_no_nan(blas, values):
    blas("Isamax_v2", 3, np.array(values, "f4"), 1, index := np.array(0, "i4"))
    assert index == 3


def test_scaling_by_zero_keeps_nans(blas):
    blas("Sscal_v2", 2, np.float32(0), x := np.array([np.nan, 1], "f4"), 1)
    same(x, [np.nan, 0])


@pytest.mark.parametrize("t", ["f2", "u2", "f4"])
def test_vectors_of_a_named_type(blas, t):
    x, y, code, result = draw("f4", 20), draw("f4", 20), CODES[t], narrow(0, t)
    blas("DotEx", 20, narrow(x, t), code, 1, narrow(y, t), code, 1, result, code, 0)
    same(widen(result), x @ y)
    blas("Nrm2Ex", 2, narrow([3, 4], t), code, 1, result, code, 0)
    same(widen(result), 5)
    blas("AxpyEx", 20, np.float32(2), 0, narrow(x, t), code, 1, z := narrow(y, t), code, 1, 0)
    blas("ScalEx", 20, np.float32(0.5), 0, z, code, 1, 0)
    same(widen(z), x + y / 2)


@every_type
@pytest.mark.parametrize("pair", [(3 + 1j, -4j + 2), (-4, 3), (3, -4), (0, 2), (2, 0), (0, 0)])
def test_a_rotation_makes_a_zero(blas, p, t, pair):
    a, b = (scalar(t, value) for value in pair)
    r, z, c, s = np.array(a), np.array(b), np.array(0, real(t)), np.array(0, t)
    blas(f"{p}rotg_v2", r, z, c, s)
    near(np.array([r, 0, 1], t), [c * a + s * b, c * b - s.conj() * a, c * c + abs(s) ** 2])
    if not is_complex(t) and (a or b):
        assert np.sign(r) == np.sign(a if abs(a) > abs(b) else b)
        near(z, s if abs(a) > abs(b) else 1 / c if c else 1)


@pytest.mark.parametrize("given", [(2, 3, 5, 1), (2, 3, 1, 5), (1e-9, 1, 1e6, 1), (1e9, 1e10, 1, 2), (2, 3, 5, 0)])
def test_a_modified_rotation_makes_a_zero(blas, given):
    assert blas.start("SetPointerMode_v2", 1) == 0
    d1, d2, x1, y1 = (np.array([value], "f8") for value in given)
    blas("Drotmg_v2", d1, d2, x1, y1, parameters := np.zeros(5))
    blas("Drotm_v2", 1, x := np.array([given[2]], "f8"), 1, y := np.array([given[3]], "f8"), 1, parameters)
    near(np.concatenate([x, y]), [x1[0], 0])
    near(d1 * x1**2, given[0] * given[2] ** 2 + given[1] * given[3] ** 2)
    assert all(4096**-2 < d < 4096**2 for d in (d1, d2))


@every_type
@pytest.mark.parametrize(("m", "n"), [(9, 4), (3, 11), (1, 5), (5, 1)])
def test_general_matrices_and_vectors(blas, p, t, m, n):
    a, (alpha, beta) = draw(t, m, n), factors(t)
    for code, (incx, incy) in product(range(3), [(1, 1), (2, 3), (-2, -1)]):
        y, x = (draw(t, length) for length in op(code, a).shape)
        for name, band, memory, meant in [
            ("ge", (), padded(a), a),
            ("gb", (2, 1), banded(a, 2, 1), np.triu(np.tril(a, 1), -2)),
        ]:
            blas(
                f"{p}{name}mv_v2", code, m, n, *band, alpha, *memory, *spread(x, incx), beta, *(got := spread(y, incy))
            )
            same(got[0], spread(alpha * op(code, meant) @ x + beta * y, incy)[0])
    x, y = draw(t, m), draw(t, n)
    for name, second in [("geru", y), ("gerc", y.conj())] if is_complex(t) else [("ger", y)]:
        blas(f"{p}{name}_v2", m, n, alpha, *spread(x, -1), *spread(y, 2), *(got := padded(a)))
        same(got[0], padded(a + alpha * np.outer(x, second))[0])


@every_type
@pytest.mark.parametrize("scheme", "fbp")
def test_triangles_and_vectors(blas, p, t, scheme, n=7):
    x, y, (alpha, beta), k = draw(t, n), draw(t, n), factors(t), 2 if scheme == "b" else None
    for upper, code, unit in product(BOTH, range(3), BOTH):
        a = solvable(t, n)
        meant, (band, memory) = op(code, as_triangular(a, triangle(n, upper, k), unit)), store(scheme, a, upper, k)
        for name, expected in [("mv", meant @ x), ("sv", np.linalg.solve(meant, x))]:
            blas(
                f"{p}t{scheme.replace('f', 'r')}{name}_v2",
                upper,
                code,
                unit,
                n,
                *band,
                *memory,
                *(got := spread(x, -2)),
            )
            near(got[0][::-2], expected)
    for upper, hermitian in product(BOTH, structures(t) if scheme == "f" else [is_complex(t)]):
        a, name = draw(t, n, n), p + ("h" if hermitian else "s") + {"f": "e" if hermitian else "y"}.get(scheme, scheme)
        meant, (band, memory) = mirrored(a, triangle(n, upper, k), hermitian), store(scheme, a, upper, k)
        blas(f"{name}mv_v2", upper, n, *band, alpha, *memory, *spread(x, 2), beta, *(got := spread(y, -1)))
        same(got[0][::-1], alpha * meant @ x + beta * y)
        if scheme != "b":
            turn = C if hermitian else T
            factor, outer = alpha.real if hermitian else alpha, alpha * x[:, None] @ op(turn, y[:, None])
            blas(f"{name}r_v2", upper, n, factor, *spread(x, -1), *(got := store(scheme, a, upper, k)[1]))
            same(got[0], store(scheme, meant + factor * x[:, None] @ op(turn, x[:, None]), upper, k)[1][0])
            blas(f"{name}r2_v2", upper, n, alpha, *spread(x, 1), *spread(y, 2), *(got := store(scheme, a, upper, k)[1]))
            same(got[0], store(scheme, meant + outer + op(turn, outer), upper, k)[1][0])


@every_type
@pytest.mark.parametrize(
    ("m", "n", "k"),
    [(1, 1, 1), (13, 7, 9), (5, 3, 0), (1, 70, 40), (70, 1, 40), (70, 2, 1), (150, 9, 600), (201, 190, 90)],
)
def test_gemm(blas, p, t, m, n, k):
    (alpha, beta), c = factors(t), draw(t, m, n)
    for ta, tb in product(range(3), repeat=2) if m < 100 else [(N, N), (C, N)]:
        a, b = stored(t, ta, m, k), stored(t, tb, k, n)
        blas(f"{p}gemm_v2", ta, tb, m, n, k, alpha, *padded(a), *padded(b, 1), beta, *(got := padded(c)))
        same(got[0], padded(alpha * op(ta, a) @ op(tb, b) + beta * c)[0])


def test_what_is_scaled_by_zero_is_not_read(blas):
    a, nans, zero, two = draw("f4", 3, 3), np.full((3, 3), np.nan, "f4"), np.float32(0), np.float32(2)
    blas("Sgemm_v2_64", N, N, 3, 3, 3, two, a, 3, a, 3, zero, c := np.asfortranarray(nans), 3)
    blas("Sgemm_v2", N, N, 3, 3, 3, zero, nans, 3, nans, 3, two, c, 3)
    same(c, 4 * a @ a)
    blas("Sgemv_v2", N, 3, 0, two, nans, 3, nans, 1, zero, c, 1)
    same(c, 4 * a @ a)
    blas("Sgeam", T, N, 3, 3, two, a, 3, zero, None, 3, c, 3)
    same(c, 2 * a.T)
    blas("Strsm_v2", 0, 0, N, 0, 3, 3, zero, solvable("f4", 3), 3, c, 3)
    same(c, 0)


@pytest.mark.parametrize(
    ("source", "target", "compute"),
    [
        ("f2", "f2", "f2"),
        ("f2", "f2", "f4"),
        ("f2", "f4", "f4"),
        ("u2", "u2", "f4"),
        ("u2", "f4", "f4"),
        ("i1", "i4", "i4"),
        ("i1", "f4", "f4"),
        ("c8", "c8", "c8"),
        ("f8", "f8", "f8"),
    ],
)
@pytest.mark.parametrize(("m", "n", "k"), [(16, 12, 8), (532, 520, 4)])
def test_gemm_of_named_types(blas, source, target, compute, m, n, k):
    a, b, c, (alpha, beta) = draw("f4", k, m), draw("f4", k, n), draw("f4", m, n), factors(compute)
    terms = [value for x in (a, b) for value in (narrow(x, source), CODES[source], k)]
    blas("GemmEx", T, N, m, n, k, alpha, *terms, beta, got := narrow(c, target), CODES[target], m, COMPUTE[compute], -1)
    same(got, narrow(alpha * a.T @ b + beta * c, target))


def test_sums_of_bytes_are_exact(blas):
    k, one = 2052, np.int32(1)
    a, c = np.full(4 * k, 127, "i1"), np.ones(16, "i4")
    blas("GemmEx", T, N, 4, 4, k, one, a, 3, k, a, 3, k, one, c, 10, 4, COMPUTE["i4"], -1)
    same(c, 127 * 127 * k + 1)


@pytest.mark.parametrize(("p", "t"), [*TYPES.items(), ("H", "f2")])
def test_batches(blas, p, t, m=5, n=4, k=3, count=6):
    (alpha, beta), a, b, c = factors(t), draw(t, m, k, count), draw(t, k, n, count), draw(t, m, n, count)
    expected = alpha * np.einsum("ikb,kjb->ijb", a, b) + beta * c
    members = lambda x: [x[..., index].copy("F") for index in range(count)]  # noqa: E731
    blas(
        f"{p}gemmStridedBatched",
        N,
        N,
        m,
        n,
        k,
        alpha,
        a,
        m,
        m * k,
        b,
        k,
        k * n,
        beta,
        got := c.copy("F"),
        m,
        m * n,
        count,
    )
    same(got, expected)
    blas(f"{p}gemmBatched_64", N, N, m, n, k, alpha, members(a), m, members(b), k, beta, got := members(c), m, count)
    same(np.dstack(got), expected)
    terms = members(a), CODES[t], m, members(b), CODES[t], k
    blas("GemmBatchedEx", N, N, m, n, k, alpha, *terms, beta, got := members(c), CODES[t], m, count, COMPUTE[t], -1)
    same(np.dstack(got), expected)
    if p == "H":
        p, alpha, beta, c = "HSS", np.float32(alpha), np.float32(beta), c.astype("f4")
    blas(f"{p}gemvStridedBatched", N, m, k, alpha, a, m, m * k, b, 1, k * n, beta, got := c.copy("F"), 1, m * n, count)
    same(got[:, 0], expected[:, 0])
    blas(f"{p}gemvBatched", N, m, k, alpha, members(a), m, members(b), 1, beta, got := members(c), 1, count)
    same(np.dstack(got)[:, 0], expected[:, 0])


def test_groups_of_batches(blas):
    a, c = ([draw("f8", n, n) for n in (2, 2, 3)] for _ in BOTH)
    ops, sizes, counts = ((c_int * 2)(*values) for values in [(N, T), (2, 3), (2, 1)])
    alpha, beta = (ctypes.c_double * 2)(2, 3), (ctypes.c_double * 2)()
    blas("DgemmGroupedBatched", ops, ops, sizes, sizes, sizes, alpha, a, sizes, a, sizes, beta, c, sizes, 2, counts)
    for got, expected in zip(c, [2 * a[0] @ a[0], 2 * a[1] @ a[1], 3 * a[2].T @ a[2].T], strict=True):
        same(got, expected)


@every_type
@pytest.mark.parametrize(("m", "n"), [(5, 3), (70, 41)])
def test_triangles_and_matrices(blas, p, t, m, n):
    b, c, (alpha, beta) = draw(t, m, n), draw(t, m, n), factors(t)
    for right, upper in product(BOTH, BOTH):
        side = n if right else m
        times = lambda a, b, right=right: b @ a if right else a @ b  # noqa: E731
        for hermitian in structures(t):
            a, name = draw(t, side, side), "hemm" if hermitian else "symm"
            memory = store("f", a, upper, None)[1]
            blas(f"{p}{name}_v2", right, upper, m, n, alpha, *memory, *padded(b), beta, *(got := padded(c)))
            same(got[0], padded(alpha * times(mirrored(a, triangle(side, upper), hermitian), b) + beta * c)[0])
        for code, unit in product(range(3), BOTH):
            a, modes = solvable(t, side), (right, upper, code, unit, m, n, alpha)
            meant, memory = op(code, as_triangular(a, triangle(side, upper), unit)), store("f", a, upper, None)[1]
            blas(f"{p}trmm_v2", *modes, *memory, *(got := padded(b)), *got)
            near(got[0][:m], alpha * times(meant, b))
            blas(f"{p}trsm_v2", *modes, *memory, *(got := padded(b)))
            near(got[0][:m], alpha * times(np.linalg.inv(meant), b))
            same(got[0][m:], 77)
        blas(f"{p}trsmBatched", *modes, [memory[0]] * 2, memory[1], got := [b.copy("F"), c.copy("F")], m, 2)
        near(np.array(got), alpha * times(np.linalg.inv(meant), np.array([b, c])))


@every_type
@pytest.mark.parametrize("n", [6, 530])
def test_updates_of_a_triangle(blas, p, t, n, k=3):
    for upper, hermitian, transposed in product(BOTH, structures(t), BOTH if n < 100 else [0]):
        (alpha, beta), turn, c = factors(t), C if hermitian else T, draw(t, n, n)
        code, beta, mask = turn * transposed, beta.real if hermitian else beta, triangle(n, upper)
        a, b, factor = stored(t, code, n, k), stored(t, code, n, k), alpha.real if hermitian else alpha
        x, y = op(code, a), op(code, b)
        mixed = alpha * x @ op(turn, y)
        routines = [
            ("rk_v2", factor, padded(a), factor * x @ op(turn, x)),
            ("r2k_v2", alpha, padded(a) + padded(b), mixed + op(turn, mixed)),
        ]
        routines += [("rkx", scalar(t, 2), padded(a) + padded(3 * a), 6 * x @ op(turn, x))]
        for name, scale, terms, added in routines:
            blas(f"{p}{'he' if hermitian else 'sy'}{name}", upper, code, n, k, scale, *terms, beta, *(got := padded(c)))
            same(got[0], padded(np.where(mask, added + beta * mirrored(c, mask, hermitian), c))[0])


@every_type
def test_elementwise_routines(blas, p, t, m=5, n=19):
    (alpha, beta), c = factors(t), draw(t, m, n)
    for ta, tb in product(range(3), repeat=2):
        a, b = stored(t, ta, m, n), stored(t, tb, m, n)
        blas(f"{p}geam", ta, tb, m, n, alpha, *padded(a), beta, *padded(b), *(got := padded(c)))
        same(got[0], padded(alpha * op(ta, a) + beta * op(tb, b))[0])
    for right, increment in product(BOTH, (2, -1)):
        x = draw(t, n if right else m)
        blas(f"{p}dgmm", right, m, n, *(got := padded(c)), *spread(x, increment), *got)
        same(got[0], padded(c * (x if right else x[:, None]))[0])
    for upper in BOTH:
        a, packed = draw(t, m, m), np.zeros(m * (m + 1) // 2, t)
        blas(f"{p}trttp", upper, m, *padded(a), packed)
        same(packed, store("p", a, upper, None)[1][0])
        blas(f"{p}tpttr", upper, m, packed, *(got := padded(0 * a)))
        same(got[0], padded(a * triangle(m, upper))[0])


@every_type
@pytest.mark.parametrize("pivoting", BOTH)
def test_lu_factors(blas, p, t, pivoting, n=6, count=3):
    a = [np.asfortranarray(solvable(t, n)[rng.permutation(n) if pivoting else slice(None)]) for _ in range(count)]
    lu, info, inverses = [x.copy("F") for x in a], np.ones(count, "i4"), np.linalg.inv(a)
    pivots = np.zeros(n * count, "i4") if pivoting else None
    blas(f"{p}getrfBatched", n, lu, n, pivots, info, count)
    same(info, 0)
    rows = a[0].copy()
    for i in range(n * pivoting):
        rows[[i, pivots[i] - 1]] = rows[[pivots[i] - 1, i]]
    near((np.tril(lu[0], -1) + np.eye(n, dtype=t)) @ np.triu(lu[0]), rows)
    blas(f"{p}getriBatched", n, lu, n, pivots, got := [0 * x for x in a], n, info, count)
    near(np.array(got), inverses)
    blas(f"{p}matinvBatched", n, a, n, got := [0 * x for x in a], n, info, count)
    near(np.array(got), inverses)
    for code in range(3):
        b = [draw(t, n, 2) for _ in a]
        expected = [op(code, inverse) @ x for inverse, x in zip(inverses, b, strict=True)]
        blas(f"{p}getrsBatched", code, n, 2, lu, n, pivots, b, n, status := np.array(1, "i4"), count)
        near(np.array(b), expected)
        assert status == 0
    a[1][:, 3] = 0
    blas(f"{p}getrfBatched", n, a, n, np.zeros(n * count, "i4"), info, count)
    same(info, [0, 4, 0])


def test_copies(blas):
    a, back = draw("f8", 5, 4), np.zeros((6, 4), order="F")
    there, host = blas.address(np.zeros(40)), lambda x: x.ctypes
    assert cublas.cublasSetMatrix(3, 4, 8, host(a), 5, there, 10) == 0
    assert cublas.cublasGetMatrixAsync(3, 4, 8, there, 10, host(back), 6, None) == runtime.cudaDeviceSynchronize() == 0
    same(back, np.vstack([a[:3], np.zeros((3, 4))]))
    assert (
        cublas.cublasSetVector(5, 8, host(a), 1, there, 2) == cublas.cublasGetVector(5, 8, there, 2, host(back), 1) == 0
    )
    same(back[:5, 0], a[:, 0])
    assert (
        cublas.cublasSetVector(5, 8, host(a), 0, there, 1)
        == cublas.cublasSetVector(5, 0, host(a), 1, there, 1)
        == INVALID_VALUE
    )
    blas.finish()


def test_a_graph_reads_scalars_and_pointers_when_it_runs(blas):
    stream, graph, executable = c_void_p(), c_void_p(), c_void_p()
    a, b, alpha, zero, total = (
        draw("f4", 4, 4),
        draw("f4", 4, 4),
        np.ones(1, "f4"),
        np.zeros(1, "f4"),
        np.zeros(1, "f4"),
    )
    c, pointers = 0 * a, np.array([blas.address(a).value], "u8")
    arguments = [blas.argument(x) for x in (N, N, 4, 4, 4, alpha, pointers, 4, [a], 4, zero, [c], 4, 1)]
    blas.address(total)
    assert (
        runtime.cudaStreamCreate(byref(stream))
        == blas.start("SetStream_v2", stream)
        == blas.start("SetPointerMode_v2", 1)
        == 0
    )
    assert (
        runtime.cudaStreamBeginCapture(stream, 2)
        == blas.start("SgemmBatched", *arguments)
        == blas.start("Sasum_v2", 16, c, 1, total)
        == 0
    )
    assert (
        runtime.cudaStreamEndCapture(stream, byref(graph))
        == runtime.cudaGraphInstantiate(byref(executable), graph, ctypes.c_uint64(0))
        == 0
    )
    for target, value in [(alpha, np.array(3, "f4")), (pointers, np.array(blas.address(b).value, "u8"))]:
        assert runtime.cudaMemcpy(blas.address(target), value.ctypes, ctypes.c_size_t(value.nbytes), 1) == 0
    assert runtime.cudaGraphLaunch(executable, stream) == 0
    blas.finish()
    same(c, 3 * b @ a)
    same(total, abs(c).sum())


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("PointerMode_v2", 1, 2), ("AtomicsMode", 1, 2), ("SmCountTarget", 2, -1)],
)
def test_settings(blas, name, good, bad):
    blas(f"Set{name}", good)
    assert blas.status(f"Set{name}", bad) == INVALID_VALUE
    blas(f"Get{name}", value := np.array(0, "i4"))
    assert value == good


def test_a_math_mode_is_kept(blas):
    blas("SetMathMode", 19)
    blas("GetMathMode", mode := np.array(0, "i4"))
    assert mode == 19


def test_versions_and_names(blas):
    blas("GetVersion_v2", version := np.array(0, "i4"))
    major, cublas.cublasGetStatusName.restype = c_int(), ctypes.c_char_p
    assert cublas.cublasGetProperty(0, byref(major)) == 0
    assert major.value == version // 10000 == 12
    assert cublas.cublasGetStatusName(7) == b"CUBLAS_STATUS_INVALID_VALUE"
    assert cublas.cublasSetStream_v2(None, None) == cublas.cublasDestroy_v2(None) == 1


ONE, X, Y = np.complex128(1), np.zeros(256, "c16"), np.zeros(256, "c16")
STATUSES = [
    (INVALID_VALUE, "Sgemm_v2", 5, N, 2, 2, 2, ONE, X, 2, X, 2, ONE, Y, 2),
    (INVALID_VALUE, "Cgemm_v2", 3, N, 2, 2, 2, ONE, X, 2, X, 2, ONE, Y, 2),
    (INVALID_VALUE, "Sgemm_v2", N, N, 2, 2, -1, ONE, X, 2, X, 2, ONE, Y, 2),
    (INVALID_VALUE, "Sgemm_v2", T, N, 2, 2, 3, ONE, X, 2, X, 3, ONE, Y, 2),
    (INVALID_VALUE, "Sgemm_v2", N, N, 0, 2, 2, ONE, X, 0, X, 2, ONE, Y, 1),
    (INVALID_VALUE, "Sgemm_v2", N, N, 2, 2, 2, None, X, 2, X, 2, ONE, Y, 2),
    (0, "Sgemm_v2", N, N, 0, 2, 2, ONE, None, 1, None, 2, ONE, None, 1),
    (INVALID_VALUE, "SgemmStridedBatched", N, N, 2, 2, 2, ONE, X, 2, 0, X, 2, 0, ONE, Y, 2, 4, -1),
    (0, "SgemmBatched", N, N, 2, 2, 2, ONE, None, 2, None, 2, ONE, None, 2, 0),
    (NOT_SUPPORTED, "GemmEx", N, N, 4, 4, 4, ONE, X, 2, 4, X, 0, 4, ONE, Y, 0, 4, 68, -1),
    (NOT_SUPPORTED, "GemmEx", N, N, 4, 4, 4, ONE, X, 0, 4, X, 0, 4, ONE, Y, 0, 4, 70, -1),
    (NOT_SUPPORTED, "GemmEx", N, N, 4, 4, 4, ONE, X, 0, 4, X, 0, 4, ONE, Y, 2, 4, 68, -1),
    (NOT_SUPPORTED, "GemmEx", N, N, 4, 4, 4, ONE, X, 14, 4, X, 14, 4, ONE, Y, 14, 4, 64, -1),
    (INVALID_VALUE, "GemmEx", N, N, 4, 4, 4, ONE, X, 0, 4, X, 0, 4, ONE, Y, 0, 4, 68, 24),
    (INVALID_VALUE, "GemmEx", T, N, 4, 4, 4, ONE, X, 99, 4, X, 99, 4, ONE, Y, 0, 4, 68, -1),
    (NOT_SUPPORTED, "GemmEx", N, N, 4, 4, 4, ONE, X, 0, 4, X, 0, 4, ONE, Y, 0, 4, 50, -1),
    (0, "GemmEx", N, T, 3, 3, 3, ONE, X, 3, 4, X, 3, 4, ONE, Y, 10, 3, 72, -1),
    (0, "GemmEx", N, N, 4, 4, 4, ONE, X, 0, 4, X, 0, 4, ONE, Y, 0, 4, 0, 99),
    (0, "GemmEx", N, N, 4, 4, 4, ONE, X, 2, 4, X, 2, 4, ONE, Y, 2, 4, 74, -1),
    (0, "GemmEx", N, N, 4, 4, 4, ONE, X, 14, 4, X, 14, 4, ONE, Y, 14, 4, 77, -1),
    (INVALID_VALUE, "Sgbmv_v2", N, 4, 4, 1, 1, ONE, X, 2, X, 1, ONE, Y, 1),
    (INVALID_VALUE, "Ssymv_v2", 2, 2, ONE, X, 2, X, 1, ONE, Y, 1),
    (INVALID_VALUE, "Stbsv_v2", 0, N, 1, 2, -1, X, 2, Y, 1),
    (INVALID_VALUE, "Strmv_v2", 0, N, 2, 2, X, 2, Y, 1),
    (INVALID_VALUE, "Sger_v2", 2, 2, ONE, X, 1, X, 0, Y, 2),
    (INVALID_VALUE, "Strsm_v2", 2, 0, N, 1, 2, 2, ONE, X, 2, Y, 2),
    (INVALID_VALUE, "Strsm_v2", 1, 0, N, 1, 2, 3, ONE, X, 2, Y, 2),
    (0, "Ssyrk_v2", 0, C, 2, 2, ONE, X, 2, ONE, Y, 2),
    (0, "Csyrk_v2", 0, C, 2, 2, ONE, X, 2, ONE, Y, 2),
    (0, "Cherk_v2", 0, T, 2, 2, ONE, X, 2, ONE, Y, 2),
    (INVALID_VALUE, "Sgeam", T, N, 2, 2, ONE, Y, 2, ONE, X, 2, Y, 2),
    (INVALID_VALUE, "Sdgmm", 0, 3, 2, X, 2, X, 1, Y, 3),
    (INVALID_VALUE, "SgetrfBatched", 3, [Y], 2, X, X, 1),
    (0, "SmatinvBatched", 33, [X], 33, [Y], 33, X, 0),
    (0, "Saxpy_v2", -1, ONE, None, 1, None, 1),
    (NOT_SUPPORTED, "DotEx", 2, X, 2, 1, X, 0, 1, np.array(0.0), 0, 0),
    (0, "SetWorkspace_v2", 8, 1024),
]


@pytest.mark.parametrize("case", STATUSES, ids=lambda case: case[1])
def test_statuses(blas, case):
    assert blas.status(*case[1:]) == case[0]


def test_our_gemv_refuses_what_the_manual_does(blas):
    assert blas.status("Sgemv_v2", N, 2, 2, ONE, X, 2, X, 0, ONE, Y, 1) == INVALID_VALUE
    assert blas.status("Sgemv_v2", T, 3, 2, ONE, X, 2, X, 1, ONE, Y, 1) == INVALID_VALUE


def test_our_refusal_of_other_functions(blas):
    assert blas.status("SgelsBatched") == NOT_SUPPORTED


@pytest.mark.parametrize(
    ("call", "code", "reason"),
    [
        ("'Sscal_v2', 17, one, x, 1", 700, "the 68 bytes of x"),
        ("'Sscal_v2_64', 2**62, one, x, 2**62", 700, "not within one allocation"),
        ("'Sscal_v2', 4, one, np.zeros(4, 'f4').ctypes, 1", 700, "not within one allocation"),
        ("'Sscal_v2', 1, one, blas.address(x).value + 2, 1", 716, "not aligned"),
        ("'Sgemm_v2', 0, 0, 4, 4, 4, one, x, 4, x, 5, one, x.copy(), 4", 700, "bytes of B"),
        ("'SgemmBatched', 0, 0, 4, 4, 4, one, [x], 4, [x], 4, one, [x[1:]], 4, 1", 700, "bytes of C"),
        ("'SgemmBatched', 0, 0, 4, 4, 4, one, [x], 4, [x, x], 4, one, [x + 1, x + 2], 4, 2", 700, "pointers to A"),
        ("'SgetrsBatched', 0, 1, 1, [x], 1, np.array([2], 'i4'), [x], 1, np.array(0), 1", 700, "pivot 2"),
    ],
)
def test_our_checks_of_accesses(call, code, reason):
    program = f"""from blas import *
blas, x, one = Device(), np.ones(16, 'f4'), np.float32(1)
print(blas.start({call}), runtime.cudaDeviceSynchronize())"""
    done = subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parent, capture_output=True, text=True)
    assert done.stdout == f"0 {code}\n"
    assert reason in done.stderr
