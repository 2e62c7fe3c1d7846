// ir/text.h: the IR as text, for dumps and for objects. docs/objects.md describes the format; ir/reader.h reads it.
#pragma once
#include "base/text.h"
#include "ir/ir.h"

// Rises only for a change that an older reader would misread.
enum { IR_FORMAT_VERSION = 1 };

// The form that objects hold. Equal units give equal text. With `sources`, it carries the source lines that an error
// at the link may quote.
void ir_print_unit(Text *text, const IrUnit *unit, Diagnostics *sources);

// For dumps: variables and labels bear their own numbers.
void ir_print_block(Text *text, const IrBlock *block);
void ir_print_expr(Text *text, const IrExpr *expr);
