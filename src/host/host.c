// The walk over a file's units and statements.
#include "host/rewriter.h"

#include <string.h>

#define DATA_REGION_LEAVES (ACC_DATA | ACC_HOST_DATA | OMP_TARGET_DATA)
#define STANDALONE_LEAVES                                                                         \
    (ACC_ENTER_DATA | ACC_EXIT_DATA | ACC_UPDATE | ACC_WAIT | ACC_INIT | ACC_SHUTDOWN | ACC_SET | \
     OMP_TARGET_ENTER_DATA | OMP_TARGET_EXIT_DATA | OMP_TARGET_UPDATE)
// These mean something only in device code.
#define DEVICE_LEAVES (ACC_LOOP | ACC_CACHE | ACC_ATOMIC | ACC_ROUTINE)

static void rewrite_unit(Rewriter *rewriter, const Unit *unit);
static void rewrite_stmts(Rewriter *rewriter, const StmtVec *stmts);

// Directives --------------------------------------------------------------------------------------------------------

static void drop_directive(Rewriter *rewriter, const Stmt *stmt)
{
    patch_drop(&rewriter->patch, stmt->span);
    if (!is_empty(stmt->end.span))
        patch_drop(&rewriter->patch, stmt->end.span);
}

// Directs `emit` to where executable code stands in for a statement.
static void start_calls(Rewriter *rewriter, const Stmt *stmt)
{
    need_module(rewriter);
    open_host_defaults(rewriter);
    rewriter->code = &patch_hoist_label(&rewriter->patch, stmt->span)->before;
}

static void check_requirements(Rewriter *rewriter, const Directive *directive)
{
    for (size_t i = 0; i < directive->clauses.count; i++) {
        const Clause *clause = &directive->clauses.items[i];
        if (!strcmp(clause->name, "atomic_default_mem_order"))
            VEC_PUSH(rewriter->arena, &patch_first(&rewriter->patch, directive->span)->before,
                     format(rewriter, "!$omp requires %s", text_of(rewriter, clause->span)));
        else if (!strcmp(clause->name, "reverse_offload"))
            diag_error(rewriter->diagnostics, clause->where, "the requirement '%s' is not supported", clause->name);
    }
}

// Handles all but the body, which rewriter->nest holds if the directive is a construct.
static void rewrite_directive(Rewriter *rewriter, const Stmt *stmt)
{
    const Directive *directive = stmt->directive;
    Leaves leaves = directive->leaves;
    if (!rewriter->dead_code && !is_ours(rewriter, directive)) {
        bool is_kept = keep_host_directive(rewriter, stmt);
        if (!is_kept || directive->is_variant)
            drop_directive(rewriter, stmt);
        if (is_kept)
            await_deferred(rewriter, stmt);
        if (is_kept && directive->is_variant)
            write_variant(rewriter, stmt);
        if (is_kept && stmt->kind == STMT_CONSTRUCT)
            rewriter->nest->is_gfortrans = true;
        return;
    }
    if (leaves == OMP_ERROR && !directive->is_variant) // for gfortran to report
        return;
    drop_directive(rewriter, stmt);
    if (rewriter->dead_code || rewriter->state->unit->is_interface || !(leaves & ~DEVICE_LEAVES))
        return;
    if (leaves & DATA_REGION_LEAVES) {
        start_calls(rewriter, stmt);
        attempt(rewriter, open_data_region, stmt);
    } else if (leaves & STANDALONE_LEAVES) {
        start_calls(rewriter, stmt);
        attempt(rewriter, perform_standalone, directive);
    } else if (leaves & (ACC_DECLARE | OMP_DECLARE_TARGET)) {
        attempt(rewriter, perform_declare, directive);
    } else if (leaves & OMP_REQUIRES) {
        check_requirements(rewriter, directive);
    } else if (leaves == OMP_METADIRECTIVE) {
        diag_error(rewriter->diagnostics, directive->where, UNDECIDED_METADIRECTIVE);
    } else if (leaves == OMP_DECLARE_MAPPER) {
        attempt(rewriter, check_mapper, directive);
    } else {
        diag_error(rewriter->diagnostics, directive->where, "'%s' is not supported here", directive->name);
    }
}

// Statements --------------------------------------------------------------------------------------------------------

static void emit_after(Rewriter *rewriter, const Stmt *stmt, const StringVec *code)
{
    if (!code->count)
        return;
    rewriter->code = &patch_last(&rewriter->patch, stmt_whole_span(stmt))->after;
    emit_all(rewriter, code);
}

static Span first_executable(Rewriter *rewriter, const StmtVec *body, Span end)
{
    for (size_t i = 0; i < body->count; i++) {
        const Stmt *stmt = body->items[i];
        bool is_statement_function = stmt->may_define_function &&
                                     !resolve_assignment(current_scope(rewriter), stmt).value &&
                                     !resolve_assignment(current_scope(rewriter), stmt).call;
        if (!is_statement_function && stmt->kind != STMT_DATA && stmt->kind != STMT_FORMAT && !is_empty(stmt->span))
            return stmt->span;
    }
    return end;
}

// A branch to the label of the closing statement must end the region too.
static void end_declare_region(Rewriter *rewriter, Span place, Mark closing)
{
    rewriter->code = &patch_first(&rewriter->patch, place)->before;
    if (closing.label) {
        patch_first(&rewriter->patch, closing.span)->is_unlabelled = true;
        emit(rewriter, "%u continue", closing.label);
    }
    emit(rewriter, "call warpfort_end()");
}

static void finish_block(Rewriter *rewriter, const void *subject)
{
    Nest *nest = rewriter->nest;
    const Stmt *block = subject;
    rewriter->code = &patch_first(&rewriter->patch, first_executable(rewriter, &block->body, block->end.span))->front;
    emit_all(rewriter, &nest->declared.code);
    if (!nest->declared.is_region)
        return;
    end_declare_region(rewriter, block->end.span, block->end);
    nest->is_data_region = rewriter->state->has_data_region = true;
}

static void rewrite_construct(Rewriter *rewriter, const Stmt *stmt)
{
    bool is_made_plain = stmt->kind == STMT_DO_CONCURRENT && needs_plain_loops(rewriter, stmt);
    Nest *nest = ARENA_NEW(rewriter->arena, Nest);
    *nest = (Nest){.outer = rewriter->nest, .stmt = stmt};
    rewriter->nest = nest;
    if (is_made_plain)
        attempt(rewriter, open_plain_loops, stmt);
    else if (stmt->kind == STMT_CONSTRUCT)
        rewrite_directive(rewriter, stmt);
    else if (stmt->kind == STMT_BLOCK)
        rewrite_stmts(rewriter, &stmt->specification);
    for (size_t i = 0; stmt_has_arms(stmt) && i < stmt->arms.count; i++) {
        nest->arm = &stmt->arms.items[i];
        nest->scope = NULL;
        rewrite_stmts(rewriter, &nest->arm->body);
    }
    rewrite_stmts(rewriter, &stmt->body);
    note_label(rewriter, stmt->end.label);
    if (nest->declared.code.count)
        attempt(rewriter, finish_block, stmt);
    rewriter->nest = nest->outer;
    emit_after(rewriter, stmt, &nest->closing);
}

// Emits the branch of one variant.
static void branch_to_variant(Rewriter *rewriter, const Stmt *variant, const char *condition)
{
    const LoweredRegion *region = map_get(&rewriter->regions, variant);
    emit(rewriter, "else if (%s) then", condition);
    if (region) {
        start_calls(rewriter, variant);
        attempt(rewriter, launch_region, region);
    } else if (variant->kind == STMT_DIRECTIVE) {
        rewrite_directive(rewriter, variant);
    } else {
        attempt(rewriter, copy_variant, variant);
    }
}

// A metadirective that chooses at run time. The original text serves for its first construct that is not a region.
static void rewrite_variants(Rewriter *rewriter, const Stmt *stmt)
{
    const Stmt *loop = construct_loop(stmt), *kept = NULL;
    if (loop && loop->loop->shares_end)
        diag_error(rewriter->diagnostics, stmt->where, "the loop of this metadirective needs an end of its own");
    rewriter->code = &patch_hoist_label(&rewriter->patch, stmt->span)->before;
    emit(rewriter, "if (.false.) then");
    const char *is_open = ".true.";
    for (const Stmt *variant = stmt; variant; variant = stmt_otherwise(variant)) {
        const Expr *condition = variant->directive->condition;
        const char *holds = condition ? text_of(rewriter, condition->span) : ".true.";
        if (!kept && variant->kind == STMT_CONSTRUCT && !map_get(&rewriter->regions, variant))
            kept = variant;
        else
            branch_to_variant(rewriter, variant, format(rewriter, "%s .and. (%s)", is_open, holds));
        is_open = format(rewriter, "%s .and. .not. (%s)", is_open, holds);
    }
    emit(rewriter, kept ? "else" : "else if (.false.) then");
    rewriter->dead_code = kept ? NULL : stmt;
    if (stmt->kind == STMT_CONSTRUCT)
        rewrite_construct(rewriter, kept ? kept : stmt);
    rewriter->dead_code = NULL;
    VEC_PUSH(rewriter->arena, &patch_last(&rewriter->patch, stmt_whole_span(stmt))->after, "end if");
}

// The original text stays as code that never runs, so that gfortran checks it. Only a loop that shares its last
// statement with one outside the region cannot be enclosed.
static void rewrite_region(Rewriter *rewriter, const LoweredRegion *region)
{
    const Stmt *stmt = region->construct;
    start_calls(rewriter, stmt);
    if (!attempt(rewriter, launch_region, region))
        return;
    const Stmt *loop = construct_loop(stmt);
    if (loop && loop->loop->shares_end) {
        patch_drop(&rewriter->patch, stmt_whole_span(stmt));
        emit(rewriter, "%u continue", loop->loop->end_label);
        return;
    }
    emit(rewriter, "if (.false.) then");
    rewriter->dead_code = stmt;
    rewrite_construct(rewriter, stmt);
    rewriter->dead_code = NULL;
    VEC_PUSH(rewriter->arena, &patch_last(&rewriter->patch, stmt_whole_span(stmt))->after, "end if");
}

static void rewrite_stmt(Rewriter *rewriter, const Stmt *stmt)
{
    const LoweredRegion *region = map_get(&rewriter->regions, stmt);
    mend_statement(rewriter, stmt);
    if (rewriter->lowered && !rewriter->dead_code) {
        note_branches(rewriter, stmt);
        follow_lifetimes(rewriter, stmt);
        if (rewriter->options->offloads && !keep_arguments_in_place(rewriter, stmt))
            keep_result_in_place(rewriter, stmt);
    }

    if (stmt_otherwise(stmt) && !rewriter->dead_code) {
        rewrite_variants(rewriter, stmt);
    } else if (region) {
        rewrite_region(rewriter, region);
    } else if (stmt->kind == STMT_DIRECTIVE) {
        rewrite_directive(rewriter, stmt);
    } else if (stmt->kind == STMT_INTERFACE) {
        for (size_t i = 0; i < stmt->declaration->units.count; i++)
            rewrite_unit(rewriter, stmt->declaration->units.items[i]);
        rewrite_stmts(rewriter, &stmt->body);
    } else if (stmt->kind >= STMT_IF) {
        rewrite_construct(rewriter, stmt);
    }
}

static void rewrite_stmts(Rewriter *rewriter, const StmtVec *stmts)
{
    for (size_t i = 0; i < stmts->count; i++)
        rewrite_stmt(rewriter, stmts->items[i]);
}

// Units -------------------------------------------------------------------------------------------------------------

// A saved view needs one way into the procedure, and a local of its own in each call.
static bool may_save_views(const Unit *unit)
{
    if (unit->kind == UNIT_MODULE || unit->kind == UNIT_SUBMODULE || unit_entry(unit))
        return false;
    for (size_t i = 0; i < unit->specification.count; i++) {
        const Stmt *stmt = unit->specification.items[i];
        if (stmt->kind == STMT_ATTRIBUTE && stmt->declaration->attributes & ATTR_SAVE &&
            !stmt->declaration->entities.count)
            return false;
    }
    return true;
}

static void add_prologue(Rewriter *rewriter, const void *subject)
{
    const UnitState *state = subject;
    const Stmt *entry = unit_entry(state->unit);
    if (entry)
        REFUSE(rewriter, entry->where, "'entry' is not supported in a procedure that declares data for the device");
    const Span first = first_executable(rewriter, &state->unit->body, end_of_execution(state->unit));
    rewriter->code = &patch_first(&rewriter->patch, first)->front;
    emit_all(rewriter, &state->declarations);
    emit_all(rewriter, &state->prologue);
    emit_all(rewriter, &state->declared.code);
}

// It follows the unit's own `use` statements. If it brought c_ptr in first, gfortran could find theirs ambiguous.
static void add_use(Rewriter *rewriter, const Unit *unit)
{
    const StmtVec *specification = &unit->specification;
    size_t place = specification->count;
    while (place && specification->items[place - 1]->kind != STMT_USE)
        place--;
    const Stmt *next = place < specification->count ? specification->items[place]
                       : unit->body.count           ? unit->body.items[0]
                                                    : NULL;
    rewriter->code = next && (place || is_empty(unit->begin.span))
                         ? &patch_first(&rewriter->patch, next->span)->front
                         : &patch_last(&rewriter->patch, unit->begin.span)->after;
    emit(rewriter, "use " HOST_MODULE);
}

static void add_module_procedures(Rewriter *rewriter, const Unit *unit)
{
    for (size_t i = 0; rewriter->lowered && i < rewriter->lowered->accessors.count; i++) {
        const Accessor *accessor = &rewriter->lowered->accessors.items[i];
        if (accessor->variable->owner->unit == unit)
            attempt(rewriter, add_accessor, accessor);
    }
    if (rewriter->options->openmp && unit->kind == UNIT_MODULE)
        attempt(rewriter, export_declared, unit);
    if (!rewriter->state->procedures.count)
        return;
    rewriter->code = &patch_first(&rewriter->patch, unit->end.span)->before;
    if (is_empty(unit->contains_mark.span))
        emit(rewriter, "contains");
    emit_all(rewriter, &rewriter->state->procedures);
}

static void rewrite_unit(Rewriter *rewriter, const Unit *unit)
{
    UnitState *outer_state = rewriter->state;
    Nest *outer_nest = rewriter->nest;
    UnitState state = {.unit = unit, .may_save_views = !rewriter->options->saves_locals && may_save_views(unit)};
    rewriter->state = &state;
    rewriter->nest = NULL;

    mend_specification(rewriter);
    rewrite_stmts(rewriter, &unit->specification);
    rewrite_stmts(rewriter, &unit->body);
    finish_branches(rewriter);
    if (state.uses_module)
        add_use(rewriter, unit);
    if (state.prologue.count || state.declared.code.count)
        attempt(rewriter, add_prologue, &state);
    if (state.declared.is_region)
        end_declare_region(rewriter, end_of_execution(unit), unit->end);
    if (unit->kind == UNIT_MODULE || unit->kind == UNIT_SUBMODULE)
        add_module_procedures(rewriter, unit);
    for (size_t i = 0; i < unit->contains.count; i++)
        rewrite_unit(rewriter, unit->contains.items[i]);

    rewriter->state = outer_state;
    rewriter->nest = outer_nest;
}

// Files -------------------------------------------------------------------------------------------------------------

static void rewrite_stray_directive(Rewriter *rewriter, const Stmt *stmt)
{
    const Directive *directive = stmt->directive;
    if (!is_ours(rewriter, directive))
        return;
    drop_directive(rewriter, stmt);
    if (directive->leaves != ACC_ROUTINE)
        diag_error(rewriter->diagnostics, directive->where, "'%s' must stand inside a program unit", directive->name);
    else if (directive_find(directive, CLAUSE_BIND))
        diag_error(rewriter->diagnostics, directive->where, "'routine bind' must stand inside a program unit");
}

static void add_flags(Rewriter *rewriter)
{
    StringVec *flags = &rewriter->result->flags;
    if (rewriter->result->patched && rewriter->source->form == FORM_FREE)
        VEC_PUSH(rewriter->arena, flags, "-ffree-line-length-none");
    if (rewriter->tree->has_structures)
        VEC_PUSH(rewriter->arena, flags, "-fdec-structure");
    if (rewriter->options->keeps_shapes)
        VEC_PUSH(rewriter->arena, flags, "-frealloc-lhs");
    if (rewriter->needs_default_widths)
        VEC_PUSH(rewriter->arena, flags, "-fdec-format-defaults");
    // A wait may store data that a callee asked for, in an array that gfortran thinks no call can reach.
    if (rewriter->waits)
        VEC_PUSH(rewriter->arena, flags, "-fno-tree-pta");
    // gfortran finds renamed intrinsics surprising, the added `use` has no list, and added tests call impure functions.
    if (rewriter->uses_module) {
        VEC_PUSH(rewriter->arena, flags, "-Wno-surprising");
        VEC_PUSH(rewriter->arena, flags, "-Wno-use-without-only");
        VEC_PUSH(rewriter->arena, flags, "-Wno-function-elimination");
    }
}

bool host_rewrite(Arena *arena, Diagnostics *diagnostics, Resolver *resolver, const SyntaxTree *tree,
                  const LoweredFile *lowered, const HostOptions *options, HostFile *result)
{
    *result = (HostFile){0};
    Rewriter rewriter = {.arena = arena,
                         .diagnostics = diagnostics,
                         .resolver = resolver,
                         .tree = tree,
                         .source = tree->source,
                         .options = options,
                         .lowered = lowered,
                         .result = result,
                         .patch = {.arena = arena, .source = tree->source}};
    int earlier_errors = diagnostics->error_count;
    for (size_t i = 0; lowered && i < lowered->regions.count; i++)
        map_put(arena, &rewriter.regions, lowered->regions.items[i].construct, &lowered->regions.items[i]);
    for (size_t i = 0; i < tree->units.count; i++)
        rewrite_unit(&rewriter, tree->units.items[i]);
    for (size_t i = 0; i < tree->stray_directives.count; i++)
        rewrite_stray_directive(&rewriter, tree->stray_directives.items[i]);
    if (diagnostics->error_count > earlier_errors)
        return false;
    if (rewriter.externals.count) {
        rewriter.code = &patch_last(&rewriter.patch, VEC_LAST(&tree->units)->end.span)->after;
        emit_all(&rewriter, &rewriter.externals);
    }
    result->patched = rewriter.patch.edits != NULL;
    add_flags(&rewriter);
    patch_print(&rewriter.patch, &result->text);
    return true;
}
