// The intrinsics that rearrange the elements of an array.
#include "lower/expression.h"
#include "lower/intrinsic.h"

static Operand *new_rearrangement(Lowering *self, const Term *term, ElementFunction *element, const Operand *source)
{
    Operand *operand = operand_new(self, term, element);
    operand->sources[0] = source;
    operand->length = source->length;
    operand->is_costly = source->is_costly;
    return operand;
}

static Value scalar_temporary(Lowering *self, const Operand *like)
{
    Operand scalar = *like;
    scalar.rank = 0;
    return operand_temporary(self, &scalar);
}

static void copy_element(Lowering *self, const Value *place, const Operand *source, IrExpr *const *indices)
{
    const Value element = operand_element(self, source, indices);
    value_copy(self, place, &element);
}

static Value transposed_element(Lowering *self, const Operand *operand, IrExpr *const *indices)
{
    return operand_element(self, operand->sources[0], (IrExpr *[]){indices[1], indices[0]});
}

const Operand *prepare_transpose(Lowering *self, const Term *term)
{
    const Operand *matrix = operand_prepare(self, argument_of(term, 0));
    if (matrix->rank != 2)
        refuse(self, "the argument of 'transpose' must be a matrix");
    Operand *operand = new_rearrangement(self, term, transposed_element, matrix);
    operand->extents[0] = matrix->extents[1];
    operand->extents[1] = matrix->extents[0];
    return operand;
}

static Value spread_element(Lowering *self, const Operand *operand, IrExpr *const *indices)
{
    IrExpr *rest[MAX_RANK];
    drop_dimension(self, rest, indices, operand->rank, operand->dimension);
    return operand_element(self, operand->sources[0], rest);
}

const Operand *prepare_spread(Lowering *self, const Term *term)
{
    const Operand *source = operand_prepare_reusable(self, argument_of(term, 0));
    Operand *operand = new_rearrangement(self, term, spread_element, source);
    operand->dimension = dimension_argument(self, argument_of(term, 1), term->rank);
    IrExpr *copies = keep(self, at_least_zero(self, lower_index(self, argument_of(term, 2))));
    insert_dimension(self, operand->extents, source->extents, term->rank, operand->dimension, copies);
    return operand;
}

static void copy_default_boundary(Lowering *self, const Value *place)
{
    if (place->type.category == TYPE_CHARACTER)
        value_copy(self, place, &(Value){.type = place->type, .base = place->base, .length = i64(self, 0)});
    else
        value_write(self, place, ir_zero(self->ir, stored_type(self, place->type)));
}

static Value shifted_element(Lowering *self, const Operand *operand, IrExpr *const *indices)
{
    const Operand *array = operand->sources[0], *boundary = operand->sources[2];
    IrExpr *dimension = operand->dimension, *rest[MAX_RANK] = {0}, *moved[MAX_RANK] = {0};
    drop_dimension(self, rest, indices, operand->rank, dimension);
    IrExpr *extent = pick_dimension(self, array->extents, operand->rank, dimension);
    IrExpr *shift = widen(self, operand_read(self, operand->sources[1], rest));
    IrExpr *index = add(self, pick_dimension(self, indices, operand->rank, dimension), shift);
    const bool is_circular = operand->term->intrinsic == INTRINSIC_CSHIFT;
    index = keep(self, is_circular ? integer_modulo(self, index, extent) : index);
    insert_dimension(self, moved, rest, operand->rank, dimension, index);
    if (is_circular)
        return operand_element(self, array, moved);
    const Value element = scalar_temporary(self, operand);
    IrStmt *test = ir_if(&self->out, binary(self, IR_AND, binary(self, IR_LESS_EQUAL, i64(self, 0), index),
                                            binary(self, IR_LESS, index, extent)));
    IrBlock *outside = emit_into(self, &test->body);
    copy_element(self, &element, array, moved);
    emit_into(self, &test->otherwise);
    if (boundary)
        copy_element(self, &element, boundary, rest);
    else
        copy_default_boundary(self, &element);
    emit_into(self, outside);
    return element;
}

const Operand *prepare_shift(Lowering *self, const Term *term)
{
    const bool is_circular = term->intrinsic == INTRINSIC_CSHIFT;
    const Operand *array = operand_prepare(self, argument_of(term, 0));
    Operand *operand = new_rearrangement(self, term, shifted_element, array);
    operand->sources[1] = operand_prepare_reusable(self, argument_of(term, 1));
    operand->sources[2] = is_circular ? NULL : operand_prepare_reusable(self, present_argument(self, term, 2));
    operand->dimension = dimension_argument(self, argument_of(term, is_circular ? 2 : 3), term->rank);
    for (int d = 0; d < term->rank; d++)
        operand->extents[d] = array->extents[d];
    return operand;
}

// The elements in order, as a vector: in place if they are contiguous, else in a temporary.
static Value flatten(Lowering *self, const Operand *operand)
{
    if (!operand->rank)
        refuse(self, "the source and padding of 'reshape' must be arrays");
    Value flat = operand->stored.base && operand->stored.is_contiguous ? operand->stored : operand_store(self, operand);
    IrExpr *count = keep(self, value_count(self, &flat));
    value_reshape(self, &flat, 1)->extents[0] = count;
    value_make_contiguous(self, &flat);
    return flat;
}

// The source followed by as many copies of the padding as make `count` elements.
static Value pad_to(Lowering *self, const Value *source, const Value *padding, IrExpr *count)
{
    const Value padded = value_temporary(self, source->type, source->length, 1, &count);
    const Nest nest = nest_open(self, IR_ELEMENTWISE, 1, &count);
    IrExpr *beyond = subtract(self, nest.indices[0], source->shape->extents[0]);
    IrExpr *in_padding = binary(self, IR_REMAINDER, beyond, padding->shape->extents[0]);
    Value from = value_element(self, source, nest.indices);
    from.base =
        choose(self, against_zero(self, IR_LESS, beyond), from.base, value_element(self, padding, &in_padding).base);
    const Value to = value_element(self, &padded, nest.indices);
    value_copy(self, &to, &from);
    nest_close(self, &nest);
    return padded;
}

static void read_vector(Lowering *self, IrExpr **items, const Term *vector, int count)
{
    const Operand *operand = vector->kind == TERM_CONSTANT ? NULL : operand_prepare(self, vector);
    for (int d = 0; d < count; d++)
        items[d] = operand ? keep(self, widen(self, operand_read(self, operand, (IrExpr *[]){i64(self, d)})))
                           : i64(self, d < constant_count(vector) ? constant_integer(vector, d) : 0);
}

// A view of the flattened source. With `order`, a dimension's stride is the product of the extents before it there.
const Operand *prepare_reshape(Lowering *self, const Term *term)
{
    const int rank = term->rank;
    IrExpr *extents[MAX_RANK], *order[MAX_RANK];
    Value array = flatten(self, operand_prepare(self, argument_of(term, 0)));
    read_vector(self, extents, argument_of(term, 1), rank);
    if (present_argument(self, term, 2)) {
        const Value padding = flatten(self, operand_prepare(self, argument_of(term, 2)));
        array = pad_to(self, &array, &padding, keep(self, element_count(self, rank, extents)));
    }
    Shape *shape = value_reshape(self, &array, rank);
    for (int d = 0; d < rank; d++) {
        shape->lowers[d] = i64(self, 1);
        shape->extents[d] = extents[d];
    }
    value_make_contiguous(self, &array);
    if (present_argument(self, term, 3)) {
        read_vector(self, order, argument_of(term, 3), rank);
        IrExpr *stride = element_bytes(self, &array);
        for (int k = 0; k < rank; k++) {
            IrExpr *dimension = offset_by(self, order[k], -1);
            for (int d = 0; d < rank; d++)
                shape->strides[d] =
                    choose(self, binary(self, IR_EQUAL, dimension, i64(self, d)), stride, shape->strides[d]);
            stride = keep(self, multiply(self, stride, pick_dimension(self, extents, rank, dimension)));
        }
        array.is_contiguous = false;
    }
    return operand_of_value(self, array);
}

const Operand *prepare_pack(Lowering *self, const Term *term)
{
    const Operand *array = operand_prepare(self, argument_of(term, 0)),
                  *mask = operand_prepare(self, argument_of(term, 1));
    const Operand *vector = operand_prepare(self, present_argument(self, term, 2));
    IrExpr *room = element_count(self, array->rank, array->extents);
    Operand result = {.term = term, .rank = 1, .extents = {room}, .length = array->length};
    Value packed = vector ? operand_store(self, vector) : operand_temporary(self, &result);
    IrVar *count = emit_scalar(self, IR_I64, i64(self, 0));
    IrExpr *next = ir_read(self->ir, count);
    const Nest nest = nest_open(self, IR_SEQUENTIAL, array->rank, array->extents);
    emit_if(self, operand_read(self, mask, nest.indices));
    const Value to = value_element(self, &packed, &next);
    copy_element(self, &to, array, nest.indices);
    ir_assign(&self->out, count, offset_by(self, next, 1));
    nest_close(self, &nest);
    if (!vector)
        value_reshape(self, &packed, 1)->extents[0] = next;
    return operand_of_value(self, packed);
}

const Operand *prepare_unpack(Lowering *self, const Term *term)
{
    const Operand *vector = operand_prepare(self, argument_of(term, 0)),
                  *mask = operand_prepare(self, argument_of(term, 1));
    const Operand *field = operand_prepare(self, argument_of(term, 2));
    Operand result = *mask;
    result.term = term;
    result.length = vector->length;
    const Value unpacked = operand_temporary(self, &result);
    IrVar *count = emit_scalar(self, IR_I64, i64(self, 0));
    IrExpr *next = ir_read(self->ir, count);
    const Nest nest = nest_open(self, IR_SEQUENTIAL, mask->rank, mask->extents);
    const Value to = value_element(self, &unpacked, nest.indices);
    IrStmt *test = ir_if(&self->out, operand_read(self, mask, nest.indices));
    emit_into(self, &test->body);
    copy_element(self, &to, vector, &next);
    ir_assign(&self->out, count, offset_by(self, next, 1));
    emit_into(self, &test->otherwise);
    copy_element(self, &to, field, nest.indices);
    nest_close(self, &nest);
    return operand_of_value(self, unpacked);
}
