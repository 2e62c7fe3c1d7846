// resolve/fold.h: private to this folder. Evaluating terms at compile time, to the same bits as gfortran.
// What has no value, such as a division by zero, is left for run time.
#pragma once
#include "resolve/build.h"
#include "resolve/number.h"

// A constant if `term`, whose operands are folded, can be evaluated; else `term`.
const Term *fold(Resolver *resolver, const Term *term);

// These write one element of `type`, or return false.
bool fold_conversion(Scalar operand, Type type, unsigned char *result);
bool fold_operation(Operation operation, Scalar left, Scalar right, Type type, unsigned char *result);
// An absent argument has no bytes.
bool fold_elemental(Intrinsic intrinsic, const Scalar *arguments, size_t count, Type type, unsigned char *result);
bool fold_real_function(Intrinsic intrinsic, const Scalar *arguments, size_t count, Type type, unsigned char *result);
bool fold_complex_operation(Operation operation, Scalar left, Scalar right, unsigned char *result);
bool fold_complex_function(Intrinsic intrinsic, Scalar argument, Type type, unsigned char *result);
int64_t scalar_trimmed_length(Scalar string);
// Whether a relational operation holds.
bool scalar_compare(Operation operation, Scalar left, Scalar right);

// These return NULL if they cannot. The second is given constant arguments only.
const Term *fold_inquiry(Resolver *resolver, const Term *call);
const Term *fold_transformation(Resolver *resolver, const Term *call);
