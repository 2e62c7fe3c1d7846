#include "resolve/fold.h"

#include <string.h>

Term *term_new(Resolver *resolver, TermKind kind, Type type, Location where)
{
    Term *term = ARENA_NEW(resolver->arena, Term);
    term->kind = kind;
    term->type = type;
    term->where = where;
    return term;
}

Term *term_copy(Resolver *resolver, const Term *term)
{
    return arena_copy(resolver->arena, term, sizeof(Term));
}

bool term_is_constant(const Term *term)
{
    return term && term->kind == TERM_CONSTANT;
}

bool term_integer_value(const Term *term, int64_t *value)
{
    if (!term_is_constant(term) || term->rank || term->type.category != TYPE_INTEGER)
        return false;
    *value = constant_integer(term, 0);
    return true;
}

void term_conform(Resolver *resolver, Term *term, const Term *operand)
{
    if (!operand || !operand->rank)
        return;
    if (operand->rank == ASSUMED_RANK)
        resolve_fail(resolver, operand->where, "an assumed-rank array cannot be used element by element");
    if (term->rank && term->rank != operand->rank)
        resolve_fail(resolver, term->where, "arrays of rank %d and %d do not conform", term->rank, operand->rank);
    if (term->extents && operand->extents &&
        memcmp(term->extents, operand->extents, sizeof(int64_t) * (size_t)term->rank))
        resolve_fail(resolver, term->where, "the arrays here have different shapes");
    term->rank = operand->rank;
    if (operand->extents)
        term->extents = operand->extents;
}

const int64_t *extents_of_vector(Resolver *resolver, int64_t extent)
{
    return arena_copy(resolver->arena, &extent, sizeof(extent));
}

bool constant_fits(Type type, int rank, const int64_t *extents)
{
    const int64_t bytes = type_bytes(type);
    return bytes >= 0 && (!rank || extents) &&
           size_product(bytes ? bytes : 1, extents_count(extents, rank)) <= MAX_CONSTANT_BYTES;
}

Term *constant_new(Resolver *resolver, Type type, int rank, const int64_t *extents, Location where,
                   unsigned char **bytes)
{
    if (!constant_fits(type, rank, extents))
        resolve_fail(resolver, where, "a constant needs a known size of at most %d bytes", MAX_CONSTANT_BYTES);
    Term *term = term_new(resolver, TERM_CONSTANT, type, where);
    term->rank = rank;
    term->extents = rank ? extents : NULL;
    term->constant.byte_count = type_bytes(type) * constant_count(term);
    term->constant.bytes = *bytes = arena_alloc(resolver->arena, (size_t)term->constant.byte_count);
    return term;
}

const Term *constant_of_integer(Resolver *resolver, Type type, int64_t value, Location where)
{
    unsigned char *bytes;
    const Term *term = constant_new(resolver, type, 0, NULL, where, &bytes);
    store_integer(bytes, type.kind, value);
    return term;
}

const Term *constant_of_default_integer(Resolver *resolver, int64_t value, Location where)
{
    return constant_of_integer(resolver, resolver_default_type(resolver, TYPE_INTEGER), value, where);
}

const Term *constant_of_string(Resolver *resolver, int kind, const char *text, int64_t length, Location where)
{
    unsigned char *bytes;
    const Term *term = constant_new(resolver, type_of_character(kind, length), 0, NULL, where, &bytes);
    store_characters(bytes, term->type, (Scalar){type_of_character(1, length), (const unsigned char *)text});
    return term;
}

const Term *constant_fit(Resolver *resolver, const Term *value, Type type, int rank, const int64_t *extents)
{
    value = term_convert(resolver, value, type);
    if (!term_is_constant(value))
        resolve_fail(resolver, value->where, "this value cannot be worked out at compile time");
    const bool is_string = type.category == TYPE_CHARACTER && value->type.category == TYPE_CHARACTER;
    if (!is_string && !type_same(type, value->type))
        resolve_fail(resolver, value->where, "a value of %s cannot initialise %s",
                     type_spelling(resolver->arena, value->type), type_spelling(resolver->arena, type));
    unsigned char *bytes;
    const Term *fitted = constant_new(resolver, type, rank, extents, value->where, &bytes);
    const int64_t count = constant_count(fitted), element_bytes = type_bytes(type);
    if (value->rank && constant_count(value) != count)
        resolve_fail(resolver, value->where, "this value has the wrong number of elements");
    for (int64_t i = 0; i < count; i++, bytes += element_bytes) {
        if (is_string)
            store_characters(bytes, type, constant_scalar(value, i));
        else
            memcpy(bytes, constant_scalar(value, i).bytes, (size_t)element_bytes);
    }
    return fitted;
}

void constant_store_component(Resolver *resolver, unsigned char *structure, const Symbol *component, const Term *value)
{
    if (value->kind == TERM_NULL)
        return;
    if (component->is_pointer || component->is_allocatable)
        resolve_fail(resolver, value->where, "the component '%s' can be initialised only by null()", component->name);
    value = constant_fit(resolver, value, component->type, component->rank, component->extents);
    memcpy(structure + component->offset, value->constant.bytes, (size_t)component->bytes);
}

int64_t constant_count(const Term *constant)
{
    return extents_count(constant->extents, constant->rank);
}

int64_t constant_integer(const Term *constant, int64_t index)
{
    return (int64_t)scalar_integer(constant_scalar(constant, index));
}

bool constant_logical(const Term *constant, int64_t index)
{
    return scalar_integer(constant_scalar(constant, index)) != 0;
}

double constant_real(const Term *constant, int64_t index)
{
    REAL(value);
    scalar_real(value, constant_scalar(constant, index));
    return mpfr_get_d(value, MPFR_RNDN);
}

double constant_imaginary(const Term *constant, int64_t index)
{
    REAL(value);
    scalar_imaginary(value, constant_scalar(constant, index));
    return mpfr_get_d(value, MPFR_RNDN);
}
