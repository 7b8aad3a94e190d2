/* Floating point, comparisons and conversions, for one lane. The narrower types are worked in
 * double, whose spare digits make the second rounding harmless. The caller sets the rounding. */
#include "record/cuda/ptx/operations.h"

#include <float.h>
#include <math.h>

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction != 0 ? (double)NAN : (double)INFINITY)
                  : exponent     ? ldexp(fraction + 1024, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits & 0x8000 ? -size : size;
}

static uint64_t half_bits(double value) {
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value)) {
        return isnan(value) ? 0x7FFF : sign | 0x7C00;
    }
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    uint64_t digits = (uint64_t)fabs(nearbyint(ldexp(value, 10 - exponent)));
    return sign | cs_min(((uint64_t)(exponent + 14) << 10) + digits, 0x7C00);
}

double ptx_real(uint64_t bits, ptx_type type) {
    uint32_t narrow = (uint32_t)bits;
    float single;
    double value;
    memcpy(&single, &narrow, sizeof single);
    memcpy(&value, &bits, sizeof value);
    return type.bits == 32 ? single : type.bits == 64 ? value : half_value(bits);
}

uint64_t ptx_from_real(double value, ptx_type type) {
    uint64_t bits;
    if (type.bits == 32) {
        float single = (float)value;
        uint32_t narrow;
        memcpy(&narrow, &single, sizeof narrow);
        return narrow;
    }
    memcpy(&bits, &value, sizeof bits);
    return type.bits == 64 ? bits : half_bits(value);
}

static double flushed(const ptx_instruction *instruction, double value, ptx_type type) {
    bool is_tiny = PTX_HAS(instruction, ftz) && type.bits == 32 && fabs(value) < FLT_MIN;
    return is_tiny ? copysign(0, value) : value;
}

static double input(const ptx_instruction *instruction, const uint64_t *in, unsigned index) {
    ptx_type type = instruction->in[index].type;
    return flushed(instruction, ptx_real(in[index], type), type);
}

static uint64_t result(const ptx_instruction *instruction, double value) {
    if (PTX_HAS(instruction, sat)) {
        value = value > 1 ? 1 : value > 0 ? value : 0;
    }
    return ptx_from_real(flushed(instruction, value, instruction->type), instruction->type);
}

#define A input(instruction, in, 0)
#define B input(instruction, in, 1)
#define C input(instruction, in, 2)
#define REAL(name, ...)                                                                            \
    uint64_t name(const ptx_instruction *instruction, const uint64_t *in) {                        \
        return result(instruction, __VA_ARGS__);                                                   \
    }

REAL(ptx_real_add, A + B)
REAL(ptx_real_subtract, A - B)
REAL(ptx_real_multiply, (A) * (B))
REAL(ptx_real_fma, instruction->type.bits == 32 ? fmaf((float)A, (float)B, (float)C) : fma(A, B, C))
REAL(ptx_real_divide, A / B)
REAL(ptx_real_absolute, fabs(A))
REAL(ptx_real_negate, -A)
REAL(ptx_real_minimum, isnan(A) || B < A ? B : A)
REAL(ptx_real_maximum, isnan(A) || B > A ? B : A)
REAL(ptx_reciprocal, 1 / A)
REAL(ptx_square_root, sqrt(A))
REAL(ptx_reciprocal_root, 1 / sqrt(A))
REAL(ptx_sine, sin(A))
REAL(ptx_cosine, cos(A))
REAL(ptx_log2, log2(A))
REAL(ptx_exp2, exp2(A))
REAL(ptx_tanh, tanh(A))
REAL(ptx_copy_sign, copysign(B, A))

uint64_t ptx_test(const ptx_instruction *instruction, const uint64_t *in) {
    double size = fabs(A);
    bool is_subnormal = size > 0 && size < (instruction->type.bits == 32 ? FLT_MIN : DBL_MIN);
    uint64_t truths = isnan(size) ? PTX_MODIFIER(notanumber) : PTX_MODIFIER(number);
    truths |= isinf(size) ? PTX_MODIFIER(infinite) : 0;
    if (isfinite(size)) {
        truths |= PTX_MODIFIER(finite);
        truths |= is_subnormal ? PTX_MODIFIER(subnormal) : PTX_MODIFIER(normal);
    }
    return (instruction->modifiers & truths) != 0;
}

uint64_t ptx_compare(const ptx_instruction *instruction, const uint64_t *in) {
#define M PTX_MODIFIER
    enum { LESS, EQUAL, GREATER, UNORDERED };
    static const uint64_t true_when[] = {
        M(lt) | M(le) | M(ne) | M(lo) | M(ls) | M(ltu) | M(leu) | M(neu) | M(num),
        M(eq) | M(le) | M(ge) | M(ls) | M(hs) | M(equ) | M(leu) | M(geu) | M(num),
        M(gt) | M(ge) | M(ne) | M(hi) | M(hs) | M(gtu) | M(geu) | M(neu) | M(num),
        M(equ) | M(neu) | M(ltu) | M(leu) | M(gtu) | M(geu) | M(nan),
    };
#undef M
    char kind = instruction->in[0].type.kind;
    unsigned order = in[0] == in[1] ? EQUAL : GREATER;
    if (kind == 'f') {
        order = A < B ? LESS : A > B ? GREATER : A == B ? EQUAL : UNORDERED;
    } else if (kind == 's' ? (int64_t)in[0] < (int64_t)in[1] : in[0] < in[1]) {
        order = LESS;
    }
    bool holds = (instruction->modifiers & true_when[order]) != 0;
    bool other = in[2] != 0;
    holds = PTX_HAS(instruction, and)  ? holds && other
            : PTX_HAS(instruction, or) ? holds || other
                                       : holds != other;
    ptx_type type = instruction->out[0].type;
    return type.kind == 'f' ? ptx_from_real(holds, type) : 0 - (uint64_t)holds;
}

static uint64_t largest(ptx_type type) {
    return UINT64_MAX >> (64 - type.bits) >> (type.kind == 's');
}

static uint64_t clamped_integer(uint64_t value, ptx_type from, ptx_type to) {
    if (from.kind != 's' || (int64_t)value >= 0) {
        return cs_min(value, largest(to));
    }
    return to.kind == 's' ? cs_max(value, ~largest(to)) : 0;
}

static uint64_t integer_from_real(double value, ptx_type to) {
    double bound = ldexp(1, to.bits - (to.kind == 's'));
    if (isnan(value) || value >= bound) {
        return isnan(value) ? 0 : largest(to);
    }
    if (value >= 0 || to.kind != 's') {
        return value > 0 ? (uint64_t)value : 0;
    }
    return value < -bound ? ~largest(to) : (uint64_t)(int64_t)value;
}

uint64_t ptx_convert(const ptx_instruction *instruction, const uint64_t *in) {
    ptx_type to = instruction->type;
    ptx_type from = instruction->in[0].type;
    if (from.kind != 'f' && to.kind != 'f') {
        return PTX_HAS(instruction, sat) ? clamped_integer(in[0], from, to) : in[0];
    }
    if (from.kind != 'f' && to.bits == 32) {
        return result(instruction, from.kind == 's' ? (float)(int64_t)in[0] : (float)in[0]);
    }
    if (from.kind != 'f') {
        return result(instruction, from.kind == 's' ? (double)(int64_t)in[0] : (double)in[0]);
    }
    double value = PTX_HAS(instruction, rni)   ? nearbyint(A)
                   : PTX_HAS(instruction, rzi) ? trunc(A)
                   : PTX_HAS(instruction, rmi) ? floor(A)
                   : PTX_HAS(instruction, rpi) ? ceil(A)
                                               : A;
    return to.kind == 'f' ? result(instruction, value) : integer_from_real(value, to);
}
