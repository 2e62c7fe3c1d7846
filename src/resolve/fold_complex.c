// Complex arithmetic at compile time, with digits to spare and one rounding at the end.
#include "resolve/fold.h"

typedef struct Complex {
    mpfr_ptr real, imaginary;
} Complex;

#define COMPLEX(name)       \
    REAL(name##_real);      \
    REAL(name##_imaginary); \
    const Complex name = {name##_real, name##_imaginary}

static void load(Complex z, Scalar scalar)
{
    scalar_real(z.real, scalar);
    scalar_imaginary(z.imaginary, scalar);
}

static void multiply(Complex z, Complex factor)
{
    REAL(real);
    mpfr_fmms(real, z.real, factor.real, z.imaginary, factor.imaginary, MPFR_RNDN);
    mpfr_fmma(z.imaginary, z.real, factor.imaginary, z.imaginary, factor.real, MPFR_RNDN);
    mpfr_set(z.real, real, MPFR_RNDN);
}

// Spoils the divisor.
static void divide(Complex z, Complex divisor)
{
    REAL(norm);
    mpfr_fmma(norm, divisor.real, divisor.real, divisor.imaginary, divisor.imaginary, MPFR_RNDN);
    mpfr_neg(divisor.imaginary, divisor.imaginary, MPFR_RNDN);
    multiply(z, divisor);
    mpfr_div(z.real, z.real, norm, MPFR_RNDN);
    mpfr_div(z.imaginary, z.imaginary, norm, MPFR_RNDN);
}

static void logarithm(Complex z)
{
    REAL(modulus);
    mpfr_hypot(modulus, z.real, z.imaginary, MPFR_RNDN);
    mpfr_atan2(z.imaginary, z.imaginary, z.real, MPFR_RNDN);
    mpfr_log(z.real, modulus, MPFR_RNDN);
}

static void exponential(Complex z)
{
    REAL(modulus);
    mpfr_exp(modulus, z.real, MPFR_RNDN);
    mpfr_cos(z.real, z.imaginary, MPFR_RNDN);
    mpfr_sin(z.imaginary, z.imaginary, MPFR_RNDN);
    mpfr_mul(z.real, z.real, modulus, MPFR_RNDN);
    mpfr_mul(z.imaginary, z.imaginary, modulus, MPFR_RNDN);
}

// The larger part of the root is sqrt((|z| + |x|) / 2), and the smaller follows from 2uv = y.
static void square_root(Complex z)
{
    REAL(larger);
    REAL(smaller);
    mpfr_hypot(larger, z.real, z.imaginary, MPFR_RNDN);
    mpfr_abs(smaller, z.real, MPFR_RNDN);
    mpfr_add(larger, larger, smaller, MPFR_RNDN);
    mpfr_div_2ui(larger, larger, 1, MPFR_RNDN);
    mpfr_sqrt(larger, larger, MPFR_RNDN);
    if (!mpfr_zero_p(larger))
        mpfr_div(smaller, z.imaginary, larger, MPFR_RNDN);
    mpfr_div_2ui(smaller, smaller, 1, MPFR_RNDN);
    const bool is_left = mpfr_sgn(z.real) < 0;
    mpfr_copysign(z.imaginary, is_left ? larger : smaller, z.imaginary, MPFR_RNDN);
    mpfr_abs(z.real, is_left ? smaller : larger, MPFR_RNDN);
}

static void set_one(Complex z)
{
    mpfr_set_ui(z.real, 1, MPFR_RNDN);
    mpfr_set_zero(z.imaginary, 1);
}

static void raise_to_integer(Complex z, Scalar base, Wide exponent)
{
    COMPLEX(square);
    set_one(square);
    load(z, base);
    if (exponent < 0)
        divide(square, z);
    else
        load(square, base);
    set_one(z);
    for (WideBits rest = exponent < 0 ? -(WideBits)exponent : (WideBits)exponent; rest; rest >>= 1) {
        if (rest & 1)
            multiply(z, square);
        multiply(square, square);
    }
}

static bool is_zero(Complex z)
{
    return mpfr_zero_p(z.real) && mpfr_zero_p(z.imaginary);
}

bool fold_complex_operation(Operation operation, Scalar left, Scalar right, unsigned char *result)
{
    COMPLEX(a);
    COMPLEX(b);
    load(a, left);
    load(b, right);
    if (operation == OPERATION_NEGATE) {
        mpfr_neg(a.real, a.real, MPFR_RNDN);
        mpfr_neg(a.imaginary, a.imaginary, MPFR_RNDN);
    } else if (operation == OPERATION_ADD || operation == OPERATION_SUBTRACT) {
        (operation == OPERATION_ADD ? mpfr_add : mpfr_sub)(a.real, a.real, b.real, MPFR_RNDN);
        (operation == OPERATION_ADD ? mpfr_add : mpfr_sub)(a.imaginary, a.imaginary, b.imaginary, MPFR_RNDN);
    } else if (operation == OPERATION_MULTIPLY) {
        multiply(a, b);
    } else if (operation == OPERATION_DIVIDE) {
        divide(a, b);
    } else if (right.type.category == TYPE_INTEGER) {
        raise_to_integer(a, left, scalar_integer(right));
    } else if (is_zero(a)) {
        return false;
    } else {
        logarithm(a);
        multiply(a, b);
        exponential(a);
    }
    store_complex(result, left.type.kind, a.real, a.imaginary);
    return true;
}

// sin(x + iy) = sin x cosh y + i cos x sinh y, and cos(x + iy) = cos x cosh y - i sin x sinh y.
static void sine_or_cosine(Complex z, bool is_sine)
{
    COMPLEX(circular);
    mpfr_sin_cos(is_sine ? circular.real : circular.imaginary, is_sine ? circular.imaginary : circular.real, z.real,
                 MPFR_RNDN);
    mpfr_cosh(z.real, z.imaginary, MPFR_RNDN);
    mpfr_sinh(z.imaginary, z.imaginary, MPFR_RNDN);
    mpfr_mul(z.real, z.real, circular.real, MPFR_RNDN);
    mpfr_mul(z.imaginary, z.imaginary, circular.imaginary, MPFR_RNDN);
    if (!is_sine)
        mpfr_neg(z.imaginary, z.imaginary, MPFR_RNDN);
}

bool fold_complex_function(Intrinsic intrinsic, Scalar argument, Type type, unsigned char *result)
{
    COMPLEX(z);
    load(z, argument);
    switch (intrinsic) {
    case INTRINSIC_ABS:
        mpfr_hypot(z.real, z.real, z.imaginary, MPFR_RNDN);
        store_real(result, type.kind, z.real);
        return true;
    case INTRINSIC_AIMAG:
        store_real(result, type.kind, z.imaginary);
        return true;
    case INTRINSIC_CONJG:
        mpfr_neg(z.imaginary, z.imaginary, MPFR_RNDN);
        break;
    case INTRINSIC_SQRT:
        square_root(z);
        break;
    case INTRINSIC_EXP:
        exponential(z);
        break;
    case INTRINSIC_LOG:
        logarithm(z);
        break;
    case INTRINSIC_SIN:
    case INTRINSIC_COS:
        sine_or_cosine(z, intrinsic == INTRINSIC_SIN);
        break;
    default:
        return false;
    }
    store_complex(result, type.kind, z.real, z.imaginary);
    return true;
}
