// parse/clause.h: the table of clauses. Private to the parser.
#pragma once
#include "parse/directive.h"

// What stands in the parentheses after a clause's name.
typedef enum Shape {
    SHAPE_NONE,
    SHAPE_VALUE,     // [modifiers:] expression
    SHAPE_VALUES,    // [modifiers:] expressions or `*`
    SHAPE_VARIABLES, // [modifiers:] designators or /common/
    SHAPE_WORD,      // [modifiers:] word [, expression], or word [: category]
    SHAPE_CONDITION, // [directive:] expression
    SHAPE_REDUCTION, // [modifier,] operator: variables
    SHAPE_LINEAR,    // variables [: step]
    SHAPE_DEPEND,    // [iterator(...),] word [: expressions]
    SHAPE_GANG,      // [num:] n, dim: n, static: n
    SHAPE_WAIT,      // [devnum: n:] [queues:] expressions
    SHAPE_SELECTOR,  // set={traits}, ... [: directive]
    SHAPE_DIRECTIVE,
    SHAPE_SKIPPED, // anything
} Shape;

typedef struct ClauseRow {
    const char *name;
    ClauseKind kind;
    Shape shape;
    Leaves allowed_on;
    const char *words; // the modifiers or words that it takes, between blanks; "*" for any expression
    unsigned map;
    bool is_optional;    // the parentheses
    const char *aliases; // between blanks
} ClauseRow;

// Each ends with a row that has no name. One name may have several rows, for different directives.
extern const ClauseRow acc_clause_rows[], omp_clause_rows[];
