// Elemental intrinsics of real arguments, at compile time.
#include "resolve/fold.h"

enum { MAX_BESSEL_ARGUMENT = 1000 }; // beyond it, exact evaluation takes too long

static int log_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding)
{
    int sign;
    return mpfr_lgamma(result, &sign, x, rounding);
}

static int modulo(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr p, mpfr_rnd_t rounding)
{
    mpfr_fmod(result, a, p, rounding);
    if (mpfr_zero_p(result))
        return mpfr_copysign(result, result, p, rounding);
    return mpfr_signbit(result) == mpfr_signbit(p) ? 0 : mpfr_add(result, result, p, rounding);
}

static int (*const unary_functions[INTRINSIC_COUNT_OF])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {
    [INTRINSIC_ABS] = mpfr_abs,         [INTRINSIC_AINT] = mpfr_rint_trunc,   [INTRINSIC_ANINT] = mpfr_rint_round,
    [INTRINSIC_NINT] = mpfr_rint_round, [INTRINSIC_CEILING] = mpfr_rint_ceil, [INTRINSIC_FLOOR] = mpfr_rint_floor,
    [INTRINSIC_SQRT] = mpfr_sqrt,       [INTRINSIC_EXP] = mpfr_exp,           [INTRINSIC_LOG] = mpfr_log,
    [INTRINSIC_LOG10] = mpfr_log10,     [INTRINSIC_SIN] = mpfr_sin,           [INTRINSIC_COS] = mpfr_cos,
    [INTRINSIC_TAN] = mpfr_tan,         [INTRINSIC_ASIN] = mpfr_asin,         [INTRINSIC_ACOS] = mpfr_acos,
    [INTRINSIC_ATAN] = mpfr_atan,       [INTRINSIC_SINH] = mpfr_sinh,         [INTRINSIC_COSH] = mpfr_cosh,
    [INTRINSIC_TANH] = mpfr_tanh,       [INTRINSIC_ASINH] = mpfr_asinh,       [INTRINSIC_ACOSH] = mpfr_acosh,
    [INTRINSIC_ATANH] = mpfr_atanh,     [INTRINSIC_COTAN] = mpfr_cot,         [INTRINSIC_ERF] = mpfr_erf,
    [INTRINSIC_ERFC] = mpfr_erfc,       [INTRINSIC_GAMMA] = mpfr_gamma,       [INTRINSIC_LOG_GAMMA] = log_gamma,
    [INTRINSIC_BESSEL_J0] = mpfr_j0,    [INTRINSIC_BESSEL_J1] = mpfr_j1,      [INTRINSIC_BESSEL_Y0] = mpfr_y0,
    [INTRINSIC_BESSEL_Y1] = mpfr_y1,
};

static int (*const binary_functions[INTRINSIC_COUNT_OF])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {
    [INTRINSIC_DIM] = mpfr_dim,       [INTRINSIC_MOD] = mpfr_fmod,    [INTRINSIC_MODULO] = modulo,
    [INTRINSIC_SIGN] = mpfr_copysign, [INTRINSIC_ATAN2] = mpfr_atan2, [INTRINSIC_HYPOT] = mpfr_hypot,
};

// The value of the last digit of a number with this exponent, where nothing is smaller than 2**`least`.
static void set_unit(mpfr_ptr unit, const RealModel *model, long exponent, long least)
{
    mpfr_set_ui_2exp(unit, 1, exponent - model->digits < least ? least : exponent - model->digits, MPFR_RNDN);
}

static void step_towards(mpfr_ptr x, mpfr_srcptr direction, const RealModel *model)
{
    const long least = real_min_exponent(model) - model->digits;
    REAL(unit);
    // Going towards zero from a power of two, the digits are worth half as much.
    mpfr_set(unit, x, MPFR_RNDN);
    (mpfr_signbit(direction) ? mpfr_nextbelow : mpfr_nextabove)(unit);
    set_unit(unit, model, mpfr_zero_p(x) ? least : mpfr_get_exp(unit), least);
    (mpfr_signbit(direction) ? mpfr_sub : mpfr_add)(x, x, unit, MPFR_RNDN);
}

static bool apply_model_function(Intrinsic intrinsic, mpfr_ptr x, mpfr_srcptr y, const RealModel *model)
{
    const long exponent = mpfr_regular_p(x) ? mpfr_get_exp(x) : 0, given = (int)mpfr_get_si(y, MPFR_RNDZ);
    if (!mpfr_number_p(x))
        return false;
    switch (intrinsic) {
    case INTRINSIC_EXPONENT:
        mpfr_set_si(x, exponent, MPFR_RNDN);
        return true;
    case INTRINSIC_FRACTION:
    case INTRINSIC_SET_EXPONENT:
        mpfr_mul_2si(x, x, given - exponent, MPFR_RNDN);
        return true;
    case INTRINSIC_SCALE:
        mpfr_mul_2si(x, x, given, MPFR_RNDN);
        return true;
    case INTRINSIC_RRSPACING:
        mpfr_abs(x, x, MPFR_RNDN);
        mpfr_mul_2si(x, x, model->digits - exponent, MPFR_RNDN);
        return true;
    case INTRINSIC_SPACING:
        set_unit(x, model, mpfr_zero_p(x) ? real_min_exponent(model) : exponent, real_min_exponent(model) - 1);
        return true;
    case INTRINSIC_NEAREST:
        step_towards(x, y, model);
        return true;
    default:
        return false;
    }
}

bool fold_real_function(Intrinsic intrinsic, const Scalar *arguments, size_t count, Type type, unsigned char *result)
{
    REAL(x);
    REAL(y);
    scalar_real(x, arguments[0]);
    mpfr_set_zero(y, 1);
    if (count > 1 && arguments[1].bytes)
        scalar_real(y, arguments[1]);
    if (intrinsic == INTRINSIC_ISNAN || intrinsic == INTRINSIC_IEEE_IS_FINITE) {
        store_integer(result, type.kind, (intrinsic == INTRINSIC_ISNAN ? mpfr_nan_p(x) : mpfr_number_p(x)) != 0);
        return true;
    }
    if (intrinsic == INTRINSIC_CMPLX) {
        store_complex(result, type.kind, x, y);
        return true;
    }
    if (intrinsic == INTRINSIC_BESSEL_JN || intrinsic == INTRINSIC_BESSEL_YN) {
        if (mpfr_cmpabs_ui(x, MAX_BESSEL_ARGUMENT) > 0 || mpfr_cmpabs_ui(y, MAX_BESSEL_ARGUMENT) > 0)
            return false;
        (intrinsic == INTRINSIC_BESSEL_JN ? mpfr_jn : mpfr_yn)(x, mpfr_get_si(x, MPFR_RNDZ), y, MPFR_RNDN);
    } else if (unary_functions[intrinsic]) {
        unary_functions[intrinsic](x, x, MPFR_RNDN);
    } else if (binary_functions[intrinsic]) {
        binary_functions[intrinsic](x, x, y, MPFR_RNDN);
    } else if (!apply_model_function(intrinsic, x, y, real_model(arguments[0].type.kind))) {
        return false;
    }
    Wide integer;
    if (type.category == TYPE_REAL)
        store_real(result, type.kind, x);
    else if (real_to_integer(x, type.kind, &integer))
        store_integer(result, type.kind, integer);
    else
        return false;
    return true;
}
