#include "resolve/number.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied to and from their low bytes");

enum { X87_KIND = 10 }; // the one format that stores its leading bit

const RealModel real_models[] = {
    {4, 24, 128, 6, 37},
    {8, 53, 1024, 15, 307},
#ifdef __x86_64__
    {X87_KIND, 64, 16384, 18, 4931},
#endif
    {16, 113, 16384, 33, 4931},
    {0},
};

const RealModel *real_model(int kind)
{
    for (const RealModel *model = real_models; model->kind; model++)
        if (model->kind == kind)
            return model;
    return NULL;
}

int real_min_exponent(const RealModel *model)
{
    return 3 - model->max_exponent;
}

Wide integer_huge(int kind)
{
    return (Wide)(((WideBits)1 << (8 * kind - 1)) - 1);
}

int integer_range(int kind)
{
    int range = 0;
    for (Wide huge = integer_huge(kind); huge >= 10; huge /= 10)
        range++;
    return range;
}

Scalar constant_scalar(const Term *constant, int64_t index)
{
    return (Scalar){constant->type,
                    constant->constant.bytes + (constant->rank ? index * type_bytes(constant->type) : 0)};
}

static WideBits load_bits(const unsigned char *bytes, int64_t count)
{
    WideBits bits = 0;
    memcpy(&bits, bytes, (size_t)count);
    return bits;
}

WideBits scalar_bits(Scalar scalar)
{
    return load_bits(scalar.bytes, type_bytes(scalar.type));
}

Wide scalar_integer(Scalar scalar)
{
    const int unused = 128 - 8 * (int)type_bytes(scalar.type);
    return (Wide)(scalar_bits(scalar) << unused) >> unused;
}

uint32_t scalar_character(Scalar scalar, int64_t index)
{
    const int kind = scalar.type.kind;
    return index < scalar.type.length ? (uint32_t)load_bits(scalar.bytes + index * kind, kind) : ' ';
}

static void set_bits(mpfr_ptr value, WideBits bits)
{
    mpfr_set_ui(value, (uint64_t)(bits >> 64), MPFR_RNDN);
    mpfr_mul_2ui(value, value, 64, MPFR_RNDN);
    mpfr_add_ui(value, value, (uint64_t)bits, MPFR_RNDN);
}

// The magnitude, truncated; it must be below 2**128.
static WideBits get_bits(mpfr_srcptr value)
{
    REAL(rest);
    mpfr_abs(rest, value, MPFR_RNDN);
    mpfr_div_2ui(rest, rest, 64, MPFR_RNDN);
    const WideBits high = mpfr_get_ui(rest, MPFR_RNDZ);
    mpfr_frac(rest, rest, MPFR_RNDN);
    mpfr_mul_2ui(rest, rest, 64, MPFR_RNDN);
    return high << 64 | mpfr_get_ui(rest, MPFR_RNDZ);
}

static int stored_digits(const RealModel *model)
{
    return model->digits - (model->kind != X87_KIND);
}

static void load_real(mpfr_ptr value, const unsigned char *bytes, int kind)
{
    const RealModel *model = real_model(kind);
    const WideBits bits = load_bits(bytes, kind), leading = (WideBits)1 << (model->digits - 1);
    const WideBits fraction = bits & (leading - 1);
    const int infinite = 2 * model->max_exponent - 1, field = (int)(bits >> stored_digits(model)) & infinite;
    if (field == infinite && fraction) {
        mpfr_set_nan(value);
    } else if (field == infinite) {
        mpfr_set_inf(value, 1);
    } else {
        set_bits(value, field ? fraction | leading : fraction);
        mpfr_mul_2si(value, value, real_min_exponent(model) + (field ? field - 1 : 0) - model->digits, MPFR_RNDN);
    }
    mpfr_setsign(value, value, (int)(bits >> (8 * kind - 1)), MPFR_RNDN);
}

void scalar_real(mpfr_ptr value, Scalar scalar)
{
    if (scalar.type.category != TYPE_INTEGER) {
        load_real(value, scalar.bytes, scalar.type.kind);
        return;
    }
    const Wide integer = scalar_integer(scalar);
    set_bits(value, integer < 0 ? -(WideBits)integer : (WideBits)integer);
    mpfr_setsign(value, value, integer < 0, MPFR_RNDN);
}

void scalar_imaginary(mpfr_ptr value, Scalar scalar)
{
    if (scalar.type.category == TYPE_COMPLEX)
        load_real(value, scalar.bytes + type_bytes(scalar.type) / 2, scalar.type.kind);
    else
        mpfr_set_zero(value, 1);
}

bool real_to_integer(mpfr_srcptr value, int kind, Wide *integer)
{
    if (!mpfr_number_p(value) || (!mpfr_zero_p(value) && mpfr_get_exp(value) > 127))
        return false;
    *integer = mpfr_signbit(value) ? -(Wide)get_bits(value) : (Wide)get_bits(value);
    return *integer <= integer_huge(kind) && *integer >= -integer_huge(kind) - 1;
}

void store_integer(unsigned char *bytes, int kind, Wide value)
{
    memcpy(bytes, &value, (size_t)kind);
}

// The exponent field above digits - 1 bits of fraction. Like gfortran, it rounds to the kind's digits first, and again
// if the number is subnormal.
static WideBits encode_magnitude(const RealModel *model, mpfr_srcptr value)
{
    const int shift = model->digits - 1;
    const WideBits infinity = (WideBits)(2 * model->max_exponent - 1) << shift;
    if (mpfr_nan_p(value))
        return infinity | (WideBits)1 << (shift - 1);
    if (mpfr_zero_p(value))
        return 0;
    MPFR_DECL_INIT(rounded, model->digits);
    mpfr_set(rounded, value, MPFR_RNDN);
    if (mpfr_inf_p(rounded) || mpfr_get_exp(rounded) > model->max_exponent)
        return infinity;
    const long lowest = real_min_exponent(model);
    const long exponent = mpfr_get_exp(rounded) < lowest ? lowest : mpfr_get_exp(rounded);
    if (mpfr_get_exp(rounded) <= lowest - model->digits)
        return 0;
    mpfr_mul_2si(rounded, rounded, model->digits - exponent, MPFR_RNDN);
    mpfr_rint(rounded, rounded, MPFR_RNDN);
    return ((WideBits)(exponent - lowest) << shift) + get_bits(rounded); // the leading bit carries into the field
}

void store_real(unsigned char *bytes, int kind, mpfr_srcptr value)
{
    WideBits bits = encode_magnitude(real_model(kind), value);
    if (kind == X87_KIND) {
        const WideBits field = bits >> 63, leading = (WideBits)1 << 63;
        bits = field << 64 | (field ? leading : 0) | (bits & (leading - 1));
    }
    if (!mpfr_nan_p(value) && mpfr_signbit(value))
        bits |= (WideBits)1 << (8 * kind - 1);
    memcpy(bytes, &bits, (size_t)kind);
}

void store_complex(unsigned char *bytes, int kind, mpfr_srcptr real, mpfr_srcptr imaginary)
{
    store_real(bytes, kind, real);
    store_real(bytes + type_bytes(type_of(TYPE_REAL, kind)), kind, imaginary);
}

void store_characters(unsigned char *bytes, Type type, Scalar string)
{
    for (int64_t i = 0; i < type.length; i++)
        store_integer(bytes + i * type.kind, type.kind, scalar_character(string, i));
}
