#include "lower/combiner.h"

#include "lower/expression.h"
#include "lower/statement.h"
#include "lower/threads.h"

struct Combiner {
    const Directive *directive;
    Scope *scope; // holds omp_in and its kin
};

static Combiner *combiner_new(Lowering *self, const Directive *directive, Scope *outer, Type type)
{
    static const char *const names[] = {"omp_priv", "omp_orig", "omp_out", "omp_in"};
    Combiner *combiner = ARENA_NEW(self->arena, Combiner);
    *combiner = (Combiner){directive, scope_open(outer)};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        change_note(self, scope_add_variable(combiner->scope, name_of(names[i]), type, directive->where), CHANGE_VALUE);
    return combiner;
}

static const Combiner *find_in_unit(Lowering *self, const Unit *unit, Name identifier, Type type)
{
    Scope *scope = scope_of_unit(self->file->resolver, unit);
    VEC_EACH (stmt, &unit->specification) {
        const Directive *directive = (*stmt)->kind == STMT_DIRECTIVE ? (*stmt)->directive : NULL;
        if (!directive || directive->leaves != OMP_DECLARE_REDUCTION || directive->problem ||
            directive->identifier != identifier)
            continue;
        VEC_EACH (spec, &directive->types)
            if (type_same(resolve_type(scope, *spec, directive->where, NULL), type))
                return combiner_new(self, directive, scope, type);
    }
    return NULL;
}

const Combiner *combiner_find(Lowering *self, Name identifier, Type type)
{
    const Combiner *combiner = NULL;
    for (const Unit *unit = self->scope->unit; unit && !combiner; unit = unit->host)
        combiner = find_in_unit(self, unit, identifier, type);
    VEC_EACH (unit, &self->file->tree->units)
        if (!combiner && (*unit)->kind == UNIT_MODULE && (*unit)->begin.span.begin < self->scope->unit->end.span.begin)
            combiner = find_in_unit(self, *unit, identifier, type);
    return combiner;
}

typedef struct Role {
    const char *name;
    const Value *value;
} Role;

// Performs the statement for each element of the two variables.
static void perform(Lowering *self, const Combiner *combiner, Stmt *stmt, Role changed, Role read)
{
    const Nest nest = nest_open(self, IR_SEQUENTIAL, changed.value->rank, value_extents(self, changed.value));
    Frame frame;
    frame_open(self, &frame, NULL);
    const Role roles[] = {changed, read};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        variable_bind(self, scope_find(combiner->scope, name_of(roles[i].name), stmt->where),
                      (Variable){.value = value_element(self, roles[i].value, nest.indices)});
    lower_statements_in(self, combiner->scope, &(StmtVec){&stmt, 1, 1});
    frame_close(self, &frame);
    nest_close(self, &nest);
}

void combiner_start(Lowering *self, const Combiner *combiner, const Value *copy, const Value *original)
{
    const Directive *directive = combiner->directive;
    if (directive->initializer) {
        perform(self, combiner, directive->initializer, (Role){"omp_priv", copy}, (Role){"omp_orig", original});
    } else if (type_is_simple(copy->type)) {
        const IrType type = copy->type.category == TYPE_LOGICAL ? IR_BOOL : stored_type(self, copy->type);
        const Value zero = value_computed(copy->type, ir_zero(self->ir, type));
        value_copy_all(self, copy, &zero);
    }
    IrBlock *outside = emit_into(self, &self->frame->cleanup);
    IrExpr *lock = lock_named(self, "reduction");
    lock_acquire(self, lock);
    perform(self, combiner, directive->combiner, (Role){"omp_out", original}, (Role){"omp_in", copy});
    lock_release(self, lock);
    emit_into(self, outside);
}
