// Integer, rounding and conversion intrinsics, and those about memory and time.
#pragma once

#define __CW_INTRINSIC(result, name, params) __CW_NV(result, __##name, params, name)

__CW_INTRINSIC(int, clz, (int))
__CW_INTRINSIC(int, clzll, (long long))
__CW_INTRINSIC(int, ffs, (int))
__CW_INTRINSIC(int, ffsll, (long long))
__CW_INTRINSIC(int, popc, (unsigned))
__CW_INTRINSIC(int, popcll, (unsigned long long))
__CW_INTRINSIC(unsigned, brev, (unsigned))
__CW_INTRINSIC(unsigned long long, brevll, (unsigned long long))
__CW_INTRINSIC(unsigned, byte_perm, (unsigned, unsigned, unsigned))
__CW_INTRINSIC(int, mul24, (int, int))
__CW_INTRINSIC(unsigned, umul24, (unsigned, unsigned))
__CW_INTRINSIC(int, mulhi, (int, int))
__CW_INTRINSIC(unsigned, umulhi, (unsigned, unsigned))
__CW_INTRINSIC(long long, mul64hi, (long long, long long))
__CW_INTRINSIC(unsigned long long, umul64hi, (unsigned long long, unsigned long long))
__CW_INTRINSIC(unsigned, sad, (int, int, unsigned))
__CW_INTRINSIC(unsigned, usad, (unsigned, unsigned, unsigned))
__CW_INTRINSIC(int, hadd, (int, int))
__CW_INTRINSIC(int, rhadd, (int, int))
__CW_INTRINSIC(unsigned, uhadd, (unsigned, unsigned))
__CW_INTRINSIC(unsigned, urhadd, (unsigned, unsigned))

__CW_INTRINSIC(int, float_as_int, (float))
__CW_INTRINSIC(unsigned, float_as_uint, (float))
__CW_INTRINSIC(float, int_as_float, (int))
__CW_INTRINSIC(float, uint_as_float, (unsigned))
__CW_INTRINSIC(long long, double_as_longlong, (double))
__CW_INTRINSIC(double, longlong_as_double, (long long))
__CW_INTRINSIC(int, double2hiint, (double))
__CW_INTRINSIC(int, double2loint, (double))
__CW_INTRINSIC(double, hiloint2double, (int, int))
__CW_INTRINSIC(double, int2double_rn, (int))
__CW_INTRINSIC(double, uint2double_rn, (unsigned))
__CW_INTRINSIC(float, saturatef, (float))
__CW_INTRINSIC(float, fdividef, (float, float))
__CW_INTRINSIC(float, frsqrt_rn, (float))

#define __CW_ROUNDED(result, name, params)                                                                             \
    __CW_INTRINSIC(result, name##_rn, params)                                                                          \
    __CW_INTRINSIC(result, name##_rz, params)                                                                          \
    __CW_INTRINSIC(result, name##_ru, params)                                                                          \
    __CW_INTRINSIC(result, name##_rd, params)

#define __CW_ROUNDED_FOR(T, letter)                                                                                    \
    __CW_ROUNDED(T, letter##add, (T, T))                                                                               \
    __CW_ROUNDED(T, letter##sub, (T, T))                                                                               \
    __CW_ROUNDED(T, letter##mul, (T, T))                                                                               \
    __CW_ROUNDED(T, letter##div, (T, T))                                                                               \
    __CW_ROUNDED(T, letter##rcp, (T))                                                                                  \
    __CW_ROUNDED(T, letter##sqrt, (T))                                                                                 \
    __CW_ROUNDED(int, T##2int, (T))                                                                                    \
    __CW_ROUNDED(unsigned, T##2uint, (T))                                                                              \
    __CW_ROUNDED(long long, T##2ll, (T))                                                                               \
    __CW_ROUNDED(unsigned long long, T##2ull, (T))                                                                     \
    __CW_ROUNDED(T, ll2##T, (long long))                                                                               \
    __CW_ROUNDED(T, ull2##T, (unsigned long long))

__CW_ROUNDED_FOR(float, f)
__CW_ROUNDED_FOR(double, d)
__CW_ROUNDED(float, fmaf, (float, float, float))
__CW_ROUNDED(float, fmaf_ieee, (float, float, float))
__CW_ROUNDED(double, fma, (double, double, double))
__CW_ROUNDED(float, int2float, (int))
__CW_ROUNDED(float, uint2float, (unsigned))
__CW_ROUNDED(float, double2float, (double))

// One PTX instruction on three 32-bit operands.
#define __CW_TERNARY(name, T, A, B, instruction)                                                                       \
    __CW_DEVICE T name(A a, B b, T c) {                                                                                \
        T result;                                                                                                      \
        asm(instruction " %0, %1, %2, %3;"                                                                             \
            : "=r"(result)                                                                                             \
            : "r"(__builtin_bit_cast(unsigned, a)), "r"(__builtin_bit_cast(unsigned, b)), "r"(c));                     \
        return result;                                                                                                 \
    }

__CW_TERNARY(__funnelshift_l, unsigned, unsigned, unsigned, "shf.l.wrap.b32")
__CW_TERNARY(__funnelshift_lc, unsigned, unsigned, unsigned, "shf.l.clamp.b32")
__CW_TERNARY(__funnelshift_r, unsigned, unsigned, unsigned, "shf.r.wrap.b32")
__CW_TERNARY(__funnelshift_rc, unsigned, unsigned, unsigned, "shf.r.clamp.b32")
__CW_TERNARY(__fns, int, unsigned, unsigned, "fns.b32")
__CW_TERNARY(__dp4a, int, int, int, "dp4a.s32.s32")
__CW_TERNARY(__dp4a, unsigned, unsigned, unsigned, "dp4a.u32.u32")
__CW_TERNARY(__dp4a, int, char4, char4, "dp4a.s32.s32")
__CW_TERNARY(__dp4a, unsigned, uchar4, uchar4, "dp4a.u32.u32")
__CW_TERNARY(__dp2a_lo, int, int, int, "dp2a.lo.s32.s32")
__CW_TERNARY(__dp2a_lo, unsigned, unsigned, unsigned, "dp2a.lo.u32.u32")
__CW_TERNARY(__dp2a_hi, int, int, int, "dp2a.hi.s32.s32")
__CW_TERNARY(__dp2a_hi, unsigned, unsigned, unsigned, "dp2a.hi.u32.u32")

namespace crosswarp {
// Applies `operation` to each pair of the lanes of type T that two words hold.
template <class T, class Operation> __CW_DEVICE unsigned each_lane(unsigned a, unsigned b, Operation operation) {
    const unsigned bits = 8 * sizeof(T);
    unsigned result = 0;
    for (unsigned at = 0; at < 32; at += bits)
        result |= (operation(T(a >> at), T(b >> at)) & ((1u << bits) - 1)) << at;
    return result;
}

// The nearest T.
template <class T> __CW_DEVICE int saturated(int x) {
    const int range = 1 << 8 * sizeof(T), least = T(-1) < 0 ? -range / 2 : 0;
    return x < least ? least : x < least + range ? x : least + range - 1;
}
}

#define __CW_LANES_OF(name, Lane, formula)                                                                             \
    template <class T = Lane> __CW_DEVICE unsigned name(unsigned a, unsigned b) {                                      \
        return crosswarp::each_lane<T>(a, b, [](int x, int y) { return formula; });                                    \
    }
#define __CW_LANES(name, sign, formula)                                                                                \
    __CW_LANES_OF(__v##name##2, sign short, formula) __CW_LANES_OF(__v##name##4, sign char, formula)
#define __CW_SIGNED_LANES(name, formula) __CW_LANES(name##s, signed, formula) __CW_LANES(name##u, unsigned, formula)

__CW_LANES(add, unsigned, x + y)
__CW_LANES(sub, unsigned, x - y)
__CW_LANES(addss, signed, crosswarp::saturated<T>(x + y))
__CW_LANES(addus, unsigned, crosswarp::saturated<T>(x + y))
__CW_LANES(subss, signed, crosswarp::saturated<T>(x - y))
__CW_LANES(subus, unsigned, crosswarp::saturated<T>(x - y))
__CW_LANES(avgu, unsigned, (x + y + 1) >> 1)
__CW_LANES(haddu, unsigned, (x + y) >> 1)
__CW_LANES(cmpeq, unsigned, -(x == y))
__CW_LANES(cmpne, unsigned, -(x != y))
__CW_SIGNED_LANES(cmplt, -(x < y))
__CW_SIGNED_LANES(cmple, -(x <= y))
__CW_SIGNED_LANES(cmpgt, -(x > y))
__CW_SIGNED_LANES(cmpge, -(x >= y))
__CW_SIGNED_LANES(min, x < y ? x : y)
__CW_SIGNED_LANES(max, x > y ? x : y)
__CW_SIGNED_LANES(absdiff, x > y ? x - y : y - x)

// Hints about caches change nothing here.
#define __CW_LOAD(name) template <class T> __CW_DEVICE T name(const T *address) { return *address; }
#define __CW_STORE(name)                                                                                               \
    template <class T> __CW_DEVICE void name(T *address, crosswarp::given<T> value) { *address = value; }
__CW_LOAD(__ldg) __CW_LOAD(__ldca) __CW_LOAD(__ldcg) __CW_LOAD(__ldcs) __CW_LOAD(__ldlu)
__CW_STORE(__stwb) __CW_STORE(__stcg) __CW_STORE(__stcs) __CW_STORE(__stwt)

// Reads anew each time. A struct cannot be copied from a volatile one, so it is read as a vector of bytes.
template <class T> __CW_DEVICE T __ldcv(const T *address) {
    typedef char Bytes __attribute__((vector_size(sizeof(T))));
    return crosswarp::bit_cast<T>(Bytes(*(const volatile Bytes *)address));
}

#define __CW_SPACE(Name, name, number)                                                                                 \
    __CW_DEVICE unsigned __is##Name(const void *address) { return __nvvm_isspacep_##name(address); }                   \
    __CW_DEVICE size_t __cvta_generic_to_##name(const void *address) {                                                 \
        return (size_t)(const void __attribute__((address_space(number))) *)address;                                   \
    }                                                                                                                  \
    __CW_DEVICE void *__cvta_##name##_to_generic(size_t address) {                                                     \
        return (void *)(void __attribute__((address_space(number))) *)address;                                         \
    }
__CW_SPACE(Global, global, 1)
__CW_SPACE(Shared, shared, 3)
__CW_SPACE(Local, local, 5)
#define __nvvm_isspacep_constant __nvvm_isspacep_const
__CW_SPACE(Constant, constant, 4)

__CW_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
__CW_DEVICE clock_t clock() { return clock64(); }
__CW_DEVICE void __nanosleep(unsigned nanoseconds) { asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds)); }
__CW_DEVICE void __trap() { __builtin_trap(); }
__CW_DEVICE void __brkpt() { __builtin_trap(); }
