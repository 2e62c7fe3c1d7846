// The intrinsics that reduce an array, or one of its dimensions, to a value or a position.
#include "lower/designator.h"
#include "lower/expression.h"
#include "lower/intrinsic.h"
#include "lower/variable.h"

#include <float.h>
#include <math.h>

enum { ARRAY, MASK, SOUGHT }; // the sources of a reduction
enum { SHORT_SEARCH = 64 };

static Operand *new_reduction(Lowering *self, const Term *term, ElementFunction *element, size_t dim_position)
{
    Operand *operand = operand_new(self, term, element);
    const Operand *array = operand_prepare(self, argument_of(term, 0));
    const Term *dim = argument_of(term, dim_position), *mask = argument_of(term, dim_position + 1);
    if (!array->rank)
        refuse(self, "the argument of '%s' must be an array", intrinsic_name(term->intrinsic));
    operand->sources[ARRAY] = array;
    if (mask && mask->type.category == TYPE_LOGICAL) {
        operand->sources[MASK] = operand_prepare(self, mask);
        operand->has_mask = lower_presence(self, mask);
    }
    if (dim) {
        operand->dimension = dimension_argument(self, dim, array->rank);
        drop_dimension(self, operand->extents, array->extents, array->rank, operand->dimension);
    }
    operand->is_costly = true;
    return operand;
}

// Opens loops over the elements that make up the result at `indices` and that the mask selects.
static Nest over_reduced(Lowering *self, const Operand *operand, IrExpr *const *indices, IrLoopMode mode)
{
    const Operand *array = operand->sources[ARRAY], *mask = operand->sources[MASK];
    Nest nest;
    if (operand->dimension) {
        IrExpr *extent = pick_dimension(self, array->extents, array->rank, operand->dimension);
        nest = nest_open(self, mode, 1, &extent);
        insert_dimension(self, nest.indices, indices, array->rank, operand->dimension, nest.indices[0]);
    } else {
        nest = nest_open(self, mode, array->rank, array->extents);
    }
    if (mask) {
        IrExpr *is_selected = operand_read(self, mask, nest.indices);
        emit_if(self,
                operand->has_mask ? binary(self, IR_OR, negation(self, operand->has_mask), is_selected) : is_selected);
    }
    return nest;
}

// Without regard for the mask.
static IrExpr *reduced_count(Lowering *self, const Operand *operand)
{
    const Operand *array = operand->sources[ARRAY];
    return operand->dimension ? pick_dimension(self, array->extents, array->rank, operand->dimension)
                              : element_count(self, array->rank, array->extents);
}

static IrExpr *most_extreme(Lowering *self, IrType type, bool is_largest)
{
    if (ir_type_is_real(type))
        return ir_real(self->ir, type, (is_largest ? 1 : -1) * (type == IR_F32 ? FLT_MAX : DBL_MAX));
    const int64_t largest = INT64_MAX >> (64 - 8 * ir_type_bytes(type));
    return ir_integer(self->ir, type, is_largest ? largest : -largest - 1);
}

// Where a search for the largest or least starts. The extreme of no reals is finite, but that of infinities is not.
static IrExpr *start_of_extreme(Lowering *self, IrType type, IrOp op)
{
    return ir_type_is_real(type) ? ir_real(self->ir, type, op == IR_MIN ? INFINITY : -INFINITY)
                                 : most_extreme(self, type, op == IR_MIN);
}

static IrOp combiner_of(Intrinsic intrinsic)
{
    static const IrOp combiners[INTRINSIC_COUNT_OF] = {
        [INTRINSIC_SUM] = IR_ADD,     [INTRINSIC_PRODUCT] = IR_MULTIPLY, [INTRINSIC_MAXVAL] = IR_MAX,
        [INTRINSIC_MINVAL] = IR_MIN,  [INTRINSIC_IALL] = IR_AND,         [INTRINSIC_IANY] = IR_OR,
        [INTRINSIC_IPARITY] = IR_XOR, [INTRINSIC_ALL] = IR_AND,          [INTRINSIC_ANY] = IR_OR,
        [INTRINSIC_PARITY] = IR_XOR,  [INTRINSIC_COUNT] = IR_ADD,
    };
    return combiners[intrinsic];
}

static void reduce_into(Lowering *self, IrVar *total, IrOp op, IrExpr *next)
{
    ir_assign(&self->out, total, binary(self, op, ir_read(self->ir, total), next));
}

// Logicals are reduced as integers that are 0 or 1.
static Value reduction_element(Lowering *self, const Operand *operand, IrExpr *const *indices)
{
    const Type result = operand->term->type;
    const IrType type = stored_type(self, result);
    const IrOp op = combiner_of(operand->term->intrinsic);
    IrExpr *identity = number(self, type, op == IR_MULTIPLY || op == IR_AND);
    if (op == IR_MAX || op == IR_MIN)
        identity = most_extreme(self, type, op == IR_MIN);
    else if (op == IR_AND && result.category == TYPE_INTEGER)
        identity = number(self, type, -1);
    const bool may_be_infinite = (op == IR_MAX || op == IR_MIN) && result.category == TYPE_REAL;
    IrExpr *start = may_be_infinite ? start_of_extreme(self, type, op) : identity;
    const Value total = {.type = result, .scalar = emit_scalar(self, type, start)};
    IrVar *has_any =
        may_be_infinite && operand->sources[MASK] ? emit_scalar(self, IR_I32, number(self, IR_I32, 0)) : NULL;
    const Nest nest = over_reduced(self, operand, indices, IR_AUTO);
    if (has_any)
        reduce_into(self, has_any, IR_OR, number(self, IR_I32, 1));
    IrExpr *next = ir_convert(self->ir, type, operand_read(self, operand->sources[ARRAY], nest.indices));
    reduce_into(self, total.scalar, op, next);
    nest_close(self, &nest);
    if (!may_be_infinite)
        return value_computed(result, value_read(self, &total));
    IrExpr *is_empty =
        against_zero(self, IR_EQUAL, has_any ? ir_read(self->ir, has_any) : reduced_count(self, operand));
    return value_computed(result, choose(self, is_empty, identity, value_read(self, &total)));
}

// The elements are scaled by a power of two near the largest, so that their squares neither overflow nor vanish.
static Value norm_element(Lowering *self, const Operand *operand, IrExpr *const *indices)
{
    IrContext *ir = self->ir;
    const IrType type = stored_type(self, operand->term->type);
    IrVar *largest = emit_scalar(self, type, ir_zero(ir, type)), *sum = emit_scalar(self, type, ir_zero(ir, type));
    Nest nest = over_reduced(self, operand, indices, IR_AUTO);
    IrExpr *size = ir_math(ir, type, "fabs", operand_read(self, operand->sources[ARRAY], nest.indices), NULL, NULL);
    reduce_into(self, largest, IR_MAX, size);
    nest_close(self, &nest);
    const double limit = type == IR_F32 ? 0x1p40 : 0x1p400, shrink = type == IR_F32 ? 0x1p-80 : 0x1p-600;
    IrExpr *if_small = choose(self, binary(self, IR_LESS, ir_read(ir, largest), ir_real(ir, type, 1 / limit)),
                              ir_real(ir, type, 1 / shrink), number(self, type, 1));
    IrExpr *scale = keep(self, choose(self, binary(self, IR_LESS, ir_real(ir, type, limit), ir_read(ir, largest)),
                                      ir_real(ir, type, shrink), if_small));
    nest = over_reduced(self, operand, indices, IR_AUTO);
    IrExpr *scaled = keep(self, multiply(self, operand_read(self, operand->sources[ARRAY], nest.indices), scale));
    ir_assign(&self->out, sum, multiply_add(self, scaled, scaled, ir_read(ir, sum)));
    nest_close(self, &nest);
    return value_computed(operand->term->type,
                          binary(self, IR_DIVIDE, ir_math(ir, type, "sqrt", ir_read(ir, sum), NULL, NULL), scale));
}

static bool seeks_largest(const Operand *operand)
{
    return operand->term->intrinsic == INTRINSIC_MAXLOC || operand->term->intrinsic == INTRINSIC_MAXVAL;
}

// Whether an element takes the place of the one found so far. Any number does that of a NaN.
static IrExpr *improves_on(Lowering *self, const Operand *operand, const Value *value, const Value *best)
{
    const Value *low = seeks_largest(operand) ? best : value, *high = low == best ? value : best;
    IrExpr *if_back = compare_values(self, OPERATION_LESS_EQUAL, low, high);
    IrExpr *improves = choose(self, operand->back, if_back, compare_values(self, OPERATION_LESS, low, high));
    if (value->type.category != TYPE_REAL)
        return improves;
    IrExpr *replaces_nan = binary(self, IR_AND, compare_values(self, OPERATION_NOT_EQUAL, best, best),
                                  compare_values(self, OPERATION_EQUAL, value, value));
    return binary(self, IR_OR, improves, replaces_nan);
}

// A variable for the best element so far. A string starts as the least or greatest that there is.
static Value start_best(Lowering *self, const Operand *operand)
{
    const Type type = argument_of(operand->term, 0)->type;
    if (type.category != TYPE_CHARACTER)
        return (Value){
            type, .scalar = emit_scalar(self, stored_type(self, type), ir_zero(self->ir, stored_type(self, type)))};
    Operand one = *operand->sources[ARRAY];
    one.rank = 0;
    const Value best = operand_temporary(self, &one);
    const Nest nest = nest_open(self, IR_SEQUENTIAL, 1, &best.length);
    ir_store(&self->out, ir_index(self->ir, best.base, nest.indices[0], i64(self, 1)),
             number(self, IR_I8, seeks_largest(operand) ? 0 : -1));
    nest_close(self, &nest);
    return best;
}

static Value extreme_string_element(Lowering *self, const Operand *operand, IrExpr *const *indices)
{
    const Value best = start_best(self, operand);
    const Nest nest = over_reduced(self, operand, indices, IR_SEQUENTIAL);
    const Value element = value_keep(self, operand_element(self, operand->sources[ARRAY], nest.indices));
    emit_if(self, compare_values(self, seeks_largest(operand) ? OPERATION_GREATER : OPERATION_LESS, &element, &best));
    value_copy(self, &best, &element);
    nest_close(self, &nest);
    return best;
}

const Operand *prepare_reduction(Lowering *self, const Term *term)
{
    if (term->type.category != TYPE_CHARACTER)
        return new_reduction(self, term, term->intrinsic == INTRINSIC_NORM2 ? norm_element : reduction_element, 1);
    Operand *operand = new_reduction(self, term, extreme_string_element, 1);
    operand->length = operand->sources[ARRAY]->length;
    return operand;
}

// The IR's maximum and minimum pass over a NaN as their second operand.
static Value extreme_number(Lowering *self, const Operand *operand)
{
    const Type type = argument_of(operand->term, 0)->type;
    const IrType stored = stored_type(self, type);
    const IrOp op = seeks_largest(operand) ? IR_MAX : IR_MIN;
    IrVar *best = emit_scalar(self, stored, start_of_extreme(self, stored, op));
    const Nest nest = over_reduced(self, operand, NULL, IR_AUTO);
    reduce_into(self, best, op, operand_read(self, operand->sources[ARRAY], nest.indices));
    nest_close(self, &nest);
    return (Value){type, .scalar = best};
}

// The search of a whole array as reductions, which threads can share: the extreme, then the least key of an element
// that equals it. Keys follow the order of the search. Among nothing but NaNs, the first is the extreme.
static void locate_by_reductions(Lowering *self, const Operand *operand, IrVar **positions)
{
    const Operand *array = operand->sources[ARRAY], *sought = operand->sources[SOUGHT];
    const Value wanted = sought ? sought->stored : extreme_number(self, operand);
    IrExpr *none = i64(self, INT64_MAX), *count = keep(self, element_count(self, array->rank, array->extents));
    IrVar *least = emit_scalar(self, IR_I64, none);
    const Nest nest = over_reduced(self, operand, NULL, IR_AUTO);
    IrExpr *place = i64(self, 0);
    for (int d = array->rank - 1; d >= 0; d--)
        place = add(self, multiply(self, place, array->extents[d]), nest.indices[d]);
    const Value element = operand_element(self, array, nest.indices);
    IrExpr *key = choose(self, operand->back, subtract(self, offset_by(self, count, -1), place), place);
    reduce_into(self, least, IR_MIN,
                choose(self, compare_values(self, OPERATION_EQUAL, &element, &wanted), key,
                       sought ? none : add(self, count, place)));
    nest_close(self, &nest);
    key = ir_read(self->ir, least);
    IrBlock *outside = emit_if(self, binary(self, IR_NOT_EQUAL, key, none));
    place = choose(self, binary(self, IR_LESS, key, count),
                   choose(self, operand->back, subtract(self, offset_by(self, count, -1), key), key),
                   subtract(self, key, count));
    for (int d = 0; d < array->rank; d++) {
        place = keep(self, place);
        ir_assign(&self->out, positions[d], offset_by(self, binary(self, IR_REMAINDER, place, array->extents[d]), 1));
        place = binary(self, IR_DIVIDE, place, array->extents[d]);
    }
    emit_into(self, outside);
}

// One thread is better off with one pass.
static bool may_share_search(Lowering *self, const Operand *operand)
{
    const Operand *array = operand->sources[ARRAY];
    int64_t count;
    return self->region && !self->is_sequential && !frame_is_in_iteration(self) &&
           (!operand->dimension || array->rank == 1) &&
           argument_of(operand->term, 0)->type.category != TYPE_CHARACTER &&
           !(ir_is_integer(element_count(self, array->rank, array->extents), &count) && count <= SHORT_SEARCH);
}

// Searches along the dimension, or the whole array, and leaves a position from 1 for each dimension searched.
static void locate(Lowering *self, const Operand *operand, IrExpr *const *indices, IrVar **positions)
{
    const Operand *array = operand->sources[ARRAY], *sought = operand->sources[SOUGHT];
    const int count = operand->dimension ? 1 : array->rank;
    for (int d = 0; d < count; d++)
        positions[d] = emit_scalar(self, IR_I64, i64(self, 0));
    if (may_share_search(self, operand)) {
        locate_by_reductions(self, operand, positions);
        return;
    }
    IrExpr *is_first = against_zero(self, IR_EQUAL, ir_read(self->ir, positions[0]));
    const Value best = sought ? (Value){0} : start_best(self, operand);
    const Nest nest = over_reduced(self, operand, indices, IR_SEQUENTIAL);
    const Value element = operand_element(self, array, nest.indices);
    if (sought) {
        IrExpr *matches = compare_values(self, OPERATION_EQUAL, &element, &sought->stored);
        emit_if(self, binary(self, IR_AND, binary(self, IR_OR, is_first, operand->back), matches));
    } else {
        const Value value = element.length ? value_keep(self, element)
                                           : value_computed(element.type, keep(self, value_read(self, &element)));
        emit_if(self, binary(self, IR_OR, is_first, improves_on(self, operand, &value, &best)));
        value_copy(self, &best, &value);
    }
    for (int d = 0; d < count; d++) {
        IrExpr *index =
            operand->dimension ? pick_dimension(self, nest.indices, array->rank, operand->dimension) : nest.indices[d];
        ir_assign(&self->out, positions[d], offset_by(self, index, 1));
    }
    nest_close(self, &nest);
}

static Value location_element(Lowering *self, const Operand *operand, IrExpr *const *indices)
{
    IrVar *position;
    locate(self, operand, indices, &position);
    const Type type = operand->term->type;
    return value_computed(type, ir_convert(self->ir, stored_type(self, type), ir_read(self->ir, position)));
}

const Operand *prepare_location(Lowering *self, const Term *term)
{
    const bool finds_value = term->intrinsic == INTRINSIC_FINDLOC;
    Operand *operand = new_reduction(self, term, location_element, 1 + finds_value);
    operand->back = optional_argument(self, argument_of(term, 4 + finds_value), ir_bool(self->ir, false));
    if (finds_value)
        operand->sources[SOUGHT] = operand_prepare(self, argument_of(term, 1));
    if (operand->dimension)
        return operand;
    IrVar *positions[MAX_RANK];
    const int rank = operand->sources[ARRAY]->rank;
    const Value location = value_temporary(self, term->type, NULL, 1, (IrExpr *[]){i64(self, rank)});
    locate(self, operand, NULL, positions);
    for (int d = 0; d < rank; d++) {
        const Value subscript = value_element(self, &location, (IrExpr *[]){i64(self, d)});
        value_write(self, &subscript, ir_read(self->ir, positions[d]));
    }
    return operand_of_value(self, location);
}
