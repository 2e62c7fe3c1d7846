// resolve/number.h: private to this folder. Single values in gfortran's layout, and exact arithmetic on them.
#pragma once
#include "resolve/term.h"

#include <mpfr.h>

typedef __int128 Wide;
typedef unsigned __int128 WideBits;

// One element of a constant.
typedef struct Scalar {
    Type type;
    const unsigned char *bytes;
} Scalar;

// In the terms of Fortran's inquiry functions.
typedef struct RealModel {
    int kind, digits, max_exponent, precision, range;
} RealModel;

extern const RealModel real_models[]; // by rising precision, ending in kind 0
// NULL if there is no such kind.
const RealModel *real_model(int kind);
int real_min_exponent(const RealModel *model);
int integer_range(int kind);
Wide integer_huge(int kind);

// Declares a number of more than twice the widest kind's digits, so that rounding it once more gives the correctly
// rounded result in any kind. It lives on the stack, and so needs no clearing when a failure unwinds.
#define REAL(name) MPFR_DECL_INIT(name, 256)

// A scalar constant stands for every element.
Scalar constant_scalar(const Term *constant, int64_t index);
Wide scalar_integer(Scalar scalar); // also of a logical or a BOZ literal
WideBits scalar_bits(Scalar scalar);
// Blank beyond its length.
uint32_t scalar_character(Scalar scalar, int64_t index);
// Of any numeric type; the imaginary part of one that is not complex is zero.
void scalar_real(mpfr_ptr value, Scalar scalar);
void scalar_imaginary(mpfr_ptr value, Scalar scalar);
// Truncates, and returns false if the result does not fit the kind.
bool real_to_integer(mpfr_srcptr value, int kind, Wide *integer);

void store_integer(unsigned char *bytes, int kind, Wide value); // wraps around
void store_real(unsigned char *bytes, int kind, mpfr_srcptr value);
void store_complex(unsigned char *bytes, int kind, mpfr_srcptr real, mpfr_srcptr imaginary);
// Cuts or pads to the length of `type`.
void store_characters(unsigned char *bytes, Type type, Scalar string);
