// ir/text_fields.h: the fields of each record of the text form. The printer and the reader both follow these tables,
// so a new field is one row. A field that is zero is left out, so objects from before it was added still read.
#pragma once
#include "ir/ir.h"

#define IR_TEXT_MAGIC "warpfort-ir "

typedef enum FieldKind {
    FIELD_FLAG,     // bool
    FIELD_NUMBER,   // int or unsigned, from 0 to `limit`
    FIELD_SIZE,     // int64_t
    FIELD_CHOICE,   // an enumeration: one of `limit` + 1 `words`
    FIELD_NAME,     // Name
    FIELD_LOCATION, // Location
    FIELD_LABEL,    // uint32_t
    FIELD_VAR,      // IrVar *
    FIELD_EXPR,     // IrExpr *
    FIELD_BLOCK,    // IrBlock
    FIELD_DATA,     // the `data` of an IrVar
    FIELD_RECORD,   // a structure with `fields`
} FieldKind;

typedef enum FieldShape {
    SHAPE_SINGLE,
    SHAPE_VECTOR,
    SHAPE_ARRAY, // written up to its last element that is not zero
} FieldShape;

// A table ends with a row that has no key.
typedef struct Field {
    const char *key;
    FieldKind kind;
    FieldShape shape;
    size_t offset, bytes, item_bytes;
    unsigned limit;
    const char *const *words;
    const struct Field *fields;
} Field;

// Any VEC, to be copied in and out with memcpy.
typedef VEC(char) RawVec;

extern const Field ir_unit_fields[], ir_static_fields[], ir_procedure_fields[], ir_region_fields[],
    ir_statement_fields[];
extern const char *const ir_op_words[IR_OP_COUNT], *const ir_type_words[IR_TYPE_COUNT],
                                                       *const ir_statement_words[IR_STMT_KIND_COUNT],
                                                           *const ir_inquiry_words[IR_INQUIRY_COUNT];

// Whether the character may stand in a name without quotes. The first may not be a digit.
bool ir_is_word_character(char character);
