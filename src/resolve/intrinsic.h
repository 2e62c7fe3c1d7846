// resolve/intrinsic.h: private to this folder. The rows of intrinsics.def.
#pragma once
#include "resolve/build.h"

typedef enum IntrinsicClass { CLASS_ELEMENTAL, CLASS_INQUIRY, CLASS_TRANSFORMATIONAL } IntrinsicClass;

typedef enum ResultType {
    RESULT_NONE,
    RESULT_FIRST,
    RESULT_SECOND,
    RESULT_PART,
    RESULT_INTEGER,
    RESULT_LOGICAL,
    RESULT_CHARACTER,
    RESULT_OWN,
} ResultType;

typedef enum ResultRank {
    RANK_SCALAR,
    RANK_EACH,
    RANK_REDUCED,
    RANK_LOCATION,
    RANK_BOUNDS,
    RANK_KEPT,
    RANK_OWN
} ResultRank;

typedef struct IntrinsicRow {
    const char *name;
    IntrinsicClass class;
    ResultType type;
    ResultRank rank;
    const char *arguments;
} IntrinsicRow;

extern const IntrinsicRow intrinsic_rows[INTRINSIC_COUNT_OF];

// NULL if it is absent, or the intrinsic has no such keyword.
const Term *intrinsic_argument(const Term *call, const char *keyword);
// Counted from 0; negative if `dim` is absent or not constant.
int intrinsic_dimension(const Term *call);
// Gives a call its type, rank and extents.
void intrinsic_set_result(Resolver *resolver, Term *call);
