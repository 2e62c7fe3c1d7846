// Mends statements that use nvfortran's extensions, which gfortran refuses. Valid Fortran keeps its meaning, and
// what cannot be resolved is left for gfortran to judge.
#include "host/rewriter.h"

#include <ctype.h>
#include <string.h>

// Declarations ------------------------------------------------------------------------------------------------------

static bool forbids_implicit_types(const Stmt *stmt)
{
    const EntityVec *listed = &stmt->declaration->entities;
    for (size_t i = 0; i < listed->count; i++)
        if (!strcmp(listed->items[i].name, "type"))
            return true;
    return !listed->count;
}

static void drop_repeated_implicit_none(Rewriter *rewriter, const StmtVec *specification)
{
    bool seen = false;
    VEC_EACH (stmt, specification) {
        if ((*stmt)->kind != STMT_IMPLICIT_NONE || !forbids_implicit_types(*stmt))
            continue;
        if (seen)
            patch_drop(&rewriter->patch, (*stmt)->span);
        seen = true;
    }
}

static bool imports_unrenamed(const Stmt *use, Name name)
{
    VEC_EACH (entity, &use->declaration->entities)
        if (name == (entity->target ? entity->target : entity->name))
            return name == entity->name;
    return !use->declaration->only;
}

// Other compilers' modules lack some of OpenACC's functions, so programs give them a type beside `use openacc`.
static void drop_redeclared_functions(Rewriter *rewriter, const void *subject)
{
    const Stmt *use = subject;
    VEC_EACH (stmt, &rewriter->state->unit->specification) {
        if ((*stmt)->kind != STMT_DECLARE && (*stmt)->kind != STMT_ATTRIBUTE)
            continue;
        const Declaration *declaration = (*stmt)->declaration;
        if (declaration->attributes != ATTR_EXTERNAL && (declaration->attributes || !declaration->type))
            continue;
        VEC_EACH (entity, &declaration->entities) {
            const Symbol *symbol = resolve_exported(rewriter->resolver, use->name, entity->name, entity->where);
            if (symbol && symbol->kind == SYMBOL_PROCEDURE && symbol->procedure->is_function && !entity->shape.count &&
                !entity->initial && imports_unrenamed(use, entity->name))
                patch_substitute(&rewriter->patch, entity->span, fresh_name(rewriter, "unused"));
        }
    }
}

// Programs declare such variables for libraries that a build may leave out. One that its module never touches, and that
// is protected from all others, can never have memory, so it does not matter where that would lie.
static void protect_device_variables(Rewriter *rewriter, const void *subject)
{
    const Stmt *stmt = subject;
    Unit *unit = (Unit *)rewriter->state->unit;
    patch_drop(&rewriter->patch, stmt->span);
    rewriter->code = &patch_first(&rewriter->patch, stmt->span)->before;
    VEC_EACH (entity, &stmt->declaration->entities) {
        NameSearch use = {.name = entity->name};
        ast_walk_units(&(Visitor){.expr = ast_find_name, .context = &use}, &(UnitVec){&unit, 1, 1});
        const Symbol *symbol = resolve_name(current_scope(rewriter), entity->name, entity->where);
        if (unit->kind != UNIT_MODULE || use.found || !(symbol->is_pointer || symbol->is_allocatable))
            REFUSE(rewriter, entity->where,
                   "'attributes' is CUDA Fortran, which is not supported, except for a module's pointer or allocatable "
                   "that is never used");
        if (!symbol->is_protected && !map_get(&rewriter->state->given_attribute, symbol))
            emit(rewriter, "protected :: %s", entity->name);
        map_put(rewriter->arena, &rewriter->state->given_attribute, symbol, (void *)entity);
    }
}

// gfortran may find c_ptr ambiguous if a module that hides it, such as `openacc`, is read before iso_c_binding.
static void use_c_binding_first(Rewriter *rewriter, const StmtVec *specification)
{
    const Stmt *first = NULL;
    VEC_EACH (stmt, specification) {
        if ((*stmt)->kind != STMT_USE)
            continue;
        if (first && (*stmt)->name == name_of("iso_c_binding"))
            VEC_PUSH(rewriter->arena, &patch_first(&rewriter->patch, first->span)->front,
                     text_of(rewriter, (*stmt)->span));
        if (!first && (*stmt)->name != name_of("iso_c_binding"))
            first = *stmt;
    }
}

static void add_missing_colons(Rewriter *rewriter, const Stmt *type)
{
    VEC_EACH (binding, &type->bindings) {
        if ((*binding)->kind != STMT_BINDING || !(*binding)->declaration->lacks_colons)
            continue;
        const Span first = (*binding)->declaration->entities.items[0].span;
        patch_substitute(&rewriter->patch, first, format(rewriter, ":: %s", text_of(rewriter, first)));
    }
}

void mend_specification(Rewriter *rewriter)
{
    const StmtVec *specification = &rewriter->state->unit->specification;
    if (rewriter->options->offloads)
        use_c_binding_first(rewriter, specification);
    drop_repeated_implicit_none(rewriter, specification);
    VEC_EACH (stmt, specification)
        if ((*stmt)->kind == STMT_USE && ((*stmt)->name == name_of("openacc") || (*stmt)->name == name_of("accel_lib")))
            attempt_quietly(rewriter, drop_redeclared_functions, *stmt);
}

// Asking whether a pointer is allocated ------------------------------------------------------------------------------

static void mend_allocated(Rewriter *rewriter, const void *subject)
{
    const Expr *expr = subject;
    const Term *term = resolve_expr(current_scope(rewriter), expr);
    if (term->kind != TERM_INTRINSIC || term->intrinsic != INTRINSIC_ALLOCATED)
        return;
    const Symbol *argument = term_whole_symbol(term->arguments.items[0]);
    if (argument && argument->is_pointer)
        patch_substitute(&rewriter->patch, expr->left->span, "associated");
}

// The address of what is no target -----------------------------------------------------------------------------------

static void make_target(Rewriter *rewriter, const void *subject)
{
    const Expr *expr = subject;
    const Unit *unit = rewriter->state->unit;
    const Term *term = resolve_expr(current_scope(rewriter), expr);
    if (term->kind != TERM_INTRINSIC || term->intrinsic != INTRINSIC_C_LOC ||
        term->arguments.items[0]->kind != TERM_DESIGNATOR || !unit->specification.count)
        return;
    const Term *argument = term->arguments.items[0];
    const Symbol *root = argument->designator.symbol;
    if (term_designates_target(argument) || !root->owner || root->owner->kind != SCOPE_UNIT ||
        root->owner->unit != unit || map_get(&rewriter->state->given_attribute, root))
        return;
    map_put(rewriter->arena, &rewriter->state->given_attribute, root, (void *)expr);
    rewriter->code = &patch_last(&rewriter->patch, stmt_whole_span(VEC_LAST(&unit->specification)))->after;
    emit(rewriter, "target :: %s", root->name);
}

// Asking about the compiler -----------------------------------------------------------------------------------------

static void add_quoted(Text *text, const char *string)
{
    for (const char *next = string; *next; next++) {
        if (*next == '\'')
            text_add_char(text, *next);
        text_append(text, iscntrl((unsigned char)*next) || *next == '\\' ? "?" : next, 1);
    }
}

// Programs look there for flags such as -stdpar=gpu, which gfortran never sees.
static void answer_about_compiler(Rewriter *rewriter, const void *subject)
{
    const Expr *expr = subject;
    const HostOptions *options = rewriter->options;
    const Symbol *symbol = scope_find(current_scope(rewriter), expr->left->name, expr->where);
    if (!symbol || symbol->kind != SYMBOL_INTRINSIC)
        return;
    Text text = {0};
    if (symbol->name == name_of("compiler_version") && options->version)
        add_quoted(&text, options->version);
    if (symbol->name == name_of("compiler_options"))
        VEC_EACH (flag, &options->typed_flags) {
            text_add(&text, text.length ? " " : "");
            add_quoted(&text, *flag);
        }
    if (text.length)
        patch_substitute(&rewriter->patch, expr->span, format(rewriter, "'%s'", text_string(&text)));
    text_free(&text);
}

// Calling a function ------------------------------------------------------------------------------------------------

static const Unit *find_external_function(const Rewriter *rewriter, Name name)
{
    VEC_EACH (unit, &rewriter->tree->units)
        if ((*unit)->kind == UNIT_FUNCTION && (*unit)->name == name)
            return *unit;
    return NULL;
}

// gfortran notices that a `call` names a function only where the file defines it.
static void mend_call(Rewriter *rewriter, const void *subject)
{
    const Stmt *stmt = subject;
    const Unit *function = find_external_function(rewriter, stmt->target->name);
    const Term *call = function ? resolve_call(current_scope(rewriter), stmt) : NULL;
    if (!call || call->kind != TERM_CALL || call->call.procedure->procedure->kind != PROCEDURE_EXTERNAL ||
        call->call.procedure->procedure->has_interface)
        return;
    const Symbol *result = symbol_complete(scope_procedure(scope_of_unit(rewriter->resolver, function)));
    if (result->rank || !(type_is_numeric(result->type) || result->type.category == TYPE_LOGICAL))
        return;
    const char *type = type_declaration(rewriter, result->type, NULL), *unused = fresh_name(rewriter, "unused");
    const char *arguments = text_of(rewriter, (Span){stmt->target->span.end, stmt->span.end});
    const Surround around = surround_action(rewriter, stmt, rewriter->nest);
    rewriter->code = around.before;
    mention_implicit_variables(rewriter, stmt);
    emit(rewriter, "block");
    emit(rewriter, "%s, external :: %s", type, function->name);
    emit(rewriter, "%s :: %s", type, unused);
    emit(rewriter, "%s = %s%s", unused, function->name, *arguments ? arguments : "()");
    emit(rewriter, "end block");
    finish_surround(rewriter, &around, false);
}

// Assigning as Fortran 95 does ---------------------------------------------------------------------------------------

// gfortran's own flag would also keep components, strings and polymorphic objects from being allocated, which programs
// for nvfortran rely on.
static void keep_shape(Rewriter *rewriter, const void *subject)
{
    const Stmt *stmt = subject;
    const Term *target = resolve_expr(current_scope(rewriter), stmt->target);
    const Symbol *array = term_whole_symbol(target);
    if (!array || !array->is_allocatable || !target->rank || target->type.is_class ||
        (target->type.category == TYPE_CHARACTER && target->type.length == UNKNOWN_LENGTH) ||
        (target->type.category == TYPE_DERIVED && resolve_assignment(current_scope(rewriter), stmt).call))
        return;
    const char *subscripts = ":";
    for (int dimension = 1; dimension < target->rank; dimension++)
        subscripts = format(rewriter, "%s,:", subscripts);
    const Span span = stmt->target->span;
    patch_substitute(&rewriter->patch, span, format(rewriter, "%s(%s)", text_of(rewriter, span), subscripts));
}

// Stopping ----------------------------------------------------------------------------------------------------------

// gfortran wants a blank in `stop(1)` and `stop"text"`.
static void mend_stop(Rewriter *rewriter, const Expr *code)
{
    const char *first = rewriter->patch.source->clean + code->span.begin;
    if (first[-1] != ' ' && strchr("(\"'", *first))
        patch_substitute(&rewriter->patch, code->span, format(rewriter, " %s", text_of(rewriter, code->span)));
}

// Statements --------------------------------------------------------------------------------------------------------

typedef struct Mending {
    Rewriter *rewriter;
    const Stmt *stmt;
    const Expr *whole; // whose parts are being visited
} Mending;

static bool is_the_statement(void *context, const Stmt *stmt)
{
    return stmt == ((const Mending *)context)->stmt;
}

// Parts come first, since a substitution takes in those that lie inside it.
static bool visit_own_expr(void *context, const Expr *expr)
{
    Mending *mending = context;
    Rewriter *rewriter = mending->rewriter;
    if (expr == mending->whole)
        return true;
    ast_walk_expr(&(Visitor){.expr = visit_own_expr, .context = &(Mending){rewriter, .whole = expr}}, expr);
    const Name called = expr->kind == EXPR_APPLY && expr->left->kind == EXPR_NAME ? expr->left->name : NULL;
    if (called && !strcmp(called, "allocated"))
        attempt_quietly(rewriter, mend_allocated, expr);
    if (called && !strcmp(called, "c_loc"))
        attempt_quietly(rewriter, make_target, expr);
    if (called && !expr->items.count)
        attempt_quietly(rewriter, answer_about_compiler, expr);
    mend_mixed_types(rewriter, expr);
    return false;
}

void mend_statement(Rewriter *rewriter, const Stmt *stmt)
{
    ast_walk_stmt(&(Visitor){is_the_statement, visit_own_expr, &(Mending){rewriter, .stmt = stmt}}, stmt);
    mend_io(rewriter, stmt);
    if (stmt->kind == STMT_TYPE)
        add_missing_colons(rewriter, stmt);
    if (stmt->kind == STMT_ASSIGN && stmt->target->kind == EXPR_NAME && rewriter->options->keeps_shapes)
        attempt_quietly(rewriter, keep_shape, stmt);
    if (stmt->kind == STMT_CALL && stmt->target->kind == EXPR_NAME)
        attempt_quietly(rewriter, mend_call, stmt);
    if (stmt->kind == STMT_ATTRIBUTE && stmt->declaration->attributes == ATTR_DEVICE)
        attempt(rewriter, protect_device_variables, stmt);
    if ((stmt->kind == STMT_STOP || stmt->kind == STMT_ERROR_STOP) && stmt->value)
        mend_stop(rewriter, stmt->value);
}
