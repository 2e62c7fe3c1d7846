// Items of data clauses that stand for several: through an iterator, or through the mapper of their type.
//
// The added code gives the iterator, or the mapper's variable, its own name, so the user's subscripts stay as written.
#include "host/rewriter.h"

enum { MAX_MAPPER_DEPTH = 8 };

static void expand(Rewriter *rewriter, Mapping mapping, int depth);

// Makes `nest` the innermost, with a scope for names that the added code declares.
static Scope *enter_scope(Rewriter *rewriter, Nest *nest)
{
    static const Stmt block = {.kind = STMT_BLOCK};
    *nest = (Nest){.outer = rewriter->nest, .stmt = &block, .scope = scope_open(current_scope(rewriter))};
    rewriter->nest = nest;
    return nest->scope;
}

// Finding a mapper --------------------------------------------------------------------------------------------------

void declare_mapper(Rewriter *rewriter, const Directive *directive)
{
    const Unit *unit = rewriter->state->unit;
    if (rewriter->nest)
        diag_error(rewriter->diagnostics, directive->where, "'declare mapper' is not supported in a block construct");
    else if (unit->kind == UNIT_MODULE)
        diag_warning(rewriter->diagnostics, directive->where,
                     "a module file cannot hold a mapper, so this one applies in this source file only");
    VEC_PUSH(rewriter->arena, &rewriter->mappers, (Mapper){directive, unit});
}

static bool is_visible(const Rewriter *rewriter, const Mapper *mapper)
{
    const Unit *unit = rewriter->state->unit;
    while (unit && unit != mapper->unit)
        unit = unit->host;
    return unit || mapper->unit->kind == UNIT_MODULE;
}

static Name without_default(Name identifier)
{
    return identifier == name_of("default") ? NULL : identifier;
}

static const Directive *find_mapper(Rewriter *rewriter, Type type, Name identifier)
{
    for (size_t i = rewriter->mappers.count; type.category == TYPE_DERIVED && i-- > 0;) {
        const Mapper *mapper = &rewriter->mappers.items[i];
        const Directive *directive = mapper->directive;
        if (!is_visible(rewriter, mapper) || without_default(directive->identifier) != identifier)
            continue;
        Scope *scope = scope_of_unit(rewriter->resolver, mapper->unit);
        if (resolve_type(scope, directive->types.items[0], directive->where, NULL).derived == type.derived)
            return directive;
    }
    return NULL;
}

// Applying it -------------------------------------------------------------------------------------------------------

// A part moves only in a direction that both the mapper and its user allow.
static Mapping part_of(const Mapping *whole, const Clause *clause, const Expr *item)
{
    const unsigned barred = (clause->map & MAP_TO ? 0 : WF1_TO) | (clause->map & MAP_FROM ? 0 : WF1_FROM);
    const unsigned added = (clause->map & MAP_ALWAYS ? WF1_ALWAYS : 0) | (clause->map & MAP_PRESENT ? WF1_PRESENT : 0);
    return (Mapping){item, clause, whole->action, (whole->flags & ~barred) | added};
}

static bool has_effect(const Mapping *mapping)
{
    return mapping->action != WF1_UPDATE || mapping->flags & (WF1_TO | WF1_FROM);
}

static bool is_own_variable(const Directive *mapper, const Expr *item)
{
    return item->kind == EXPR_NAME && item->name == mapper->arguments.items[0]->name;
}

static void map_whole(Rewriter *rewriter, const Mapping *whole, const Directive *mapper)
{
    VEC_EACH (clause, &mapper->clauses)
        VEC_EACH (item, &clause->items) {
            const Mapping part = part_of(whole, clause, whole->item);
            if (is_own_variable(mapper, *item) && has_effect(&part))
                emit_item(rewriter, part.item, part.action, part.flags);
        }
}

// Opens loops over the elements of the array `name`, and returns the element.
static const char *open_elements(Rewriter *rewriter, const char *name, int rank)
{
    const char *index = fresh_name(rewriter, "index"), *subscripts = "";
    emit(rewriter, "block");
    for (int d = 1; d <= rank; d++)
        emit(rewriter, "integer(8) :: %s_%d", index, d);
    for (int d = rank; d >= 1; d--) {
        emit(rewriter, "do %s_%d = warpfort_lbound(%s, %d, 8), warpfort_ubound(%s, %d, 8)", index, d, name, d, name, d);
        subscripts = format(rewriter, "%s%s_%d%s", d > 1 ? "," : "(", index, d, d < rank ? subscripts : ")");
    }
    return format(rewriter, "%s%s", name, subscripts);
}

// Opens an `if` for each reason why the item may not exist, and returns how many.
static int open_guards(Rewriter *rewriter, const Term *term, const Expr *item)
{
    const Symbol *last = designator_last_symbol(term);
    const bool is_optional = term->designator.symbol->is_optional;
    const bool is_indirect = item->kind != EXPR_APPLY && (last->is_pointer || last->is_allocatable);
    if (is_optional)
        emit(rewriter, "if (warpfort_present(%s)) then", term->designator.spelling);
    if (is_indirect)
        emit(rewriter, "if (warpfort_%s(%s)) then", last->is_pointer ? "associated" : "allocated",
             text_of(rewriter, item->span));
    return is_optional + is_indirect;
}

static void map_parts(Rewriter *rewriter, const Mapping *whole, const Term *term, const Directive *mapper, int depth)
{
    const Name variable = mapper->arguments.items[0]->name;
    const char *object = fresh_name(rewriter, "mapped");
    const int guards = open_guards(rewriter, term, whole->item);
    emit(rewriter, "associate (%s => %s)", object, text_of(rewriter, whole->item->span));
    emit(rewriter, "associate (%s => %s)", variable, open_elements(rewriter, object, term->rank));
    Nest nest;
    scope_add_variable(enter_scope(rewriter, &nest), variable, term->type, mapper->where);
    VEC_EACH (clause, &mapper->clauses)
        VEC_EACH (item, &clause->items) {
            const Mapping part = part_of(whole, clause, *item);
            if (!is_own_variable(mapper, *item) && has_effect(&part))
                expand(rewriter, part, depth + 1);
        }
    rewriter->nest = nest.outer;
    emit(rewriter, "end associate");
    for (int d = 0; d < term->rank; d++)
        emit(rewriter, "end do");
    emit(rewriter, "end block");
    emit(rewriter, "end associate");
    for (int i = 0; i < guards; i++)
        emit(rewriter, "end if");
}

static void apply_mapper(Rewriter *rewriter, const Mapping *mapping, int depth)
{
    const Expr *modifier = mapping->clause ? clause_modifier(mapping->clause, "mapper") : NULL;
    const Name identifier = modifier && modifier->items.count ? without_default(modifier->items.items[0]->name) : NULL;
    const bool may_have_one = rewriter->mappers.count && mapping->item->kind != EXPR_COMMON;
    const Term *term = may_have_one ? resolve_item(rewriter, mapping->item) : NULL;
    const Directive *mapper = term ? find_mapper(rewriter, term->type, identifier) : NULL;
    if (!mapper && identifier)
        REFUSE(rewriter, modifier->where, "this file declares no mapper '%s' for the type of '%s'", identifier,
               text_of(rewriter, mapping->item->span));
    if (!mapper) {
        emit_item(rewriter, mapping->item, mapping->action, mapping->flags);
        return;
    }
    if (depth == MAX_MAPPER_DEPTH)
        REFUSE(rewriter, mapper->where, "a mapper that is recursive, or nested more than %d deep, is not supported",
               MAX_MAPPER_DEPTH);
    // Parents come first and leave last.
    if (mapping->action != WF1_EXIT)
        map_whole(rewriter, mapping, mapper);
    map_parts(rewriter, mapping, term, mapper, depth);
    if (mapping->action == WF1_EXIT)
        map_whole(rewriter, mapping, mapper);
}

// Iterators ---------------------------------------------------------------------------------------------------------

static void open_iterator(Rewriter *rewriter, Scope *scope, const Expr *range)
{
    if (!range->keyword || range->kind != EXPR_RANGE || !range->left || !range->right)
        REFUSE(rewriter, range->where, "an iterator must have the form 'name = first:last[:step]'");
    const Type type = resolver_default_type(rewriter->resolver, TYPE_INTEGER);
    scope_add_variable(scope, range->keyword, type, range->where);
    emit(rewriter, "block");
    emit(rewriter, "integer :: %s", range->keyword);
    emit(rewriter, "do %s = %s, %s, %s", range->keyword, text_of(rewriter, range->left->span),
         text_of(rewriter, range->right->span), range->step ? text_of(rewriter, range->step->span) : "1");
}

// An item is repeated only for the iterators that it names.
static void expand(Rewriter *rewriter, Mapping mapping, int depth)
{
    const Expr *iterators = mapping.clause ? clause_modifier(mapping.clause, "iterator") : NULL;
    Nest nest;
    Scope *scope = enter_scope(rewriter, &nest);
    int loops = 0;
    for (size_t i = 0; iterators && i < iterators->items.count; i++) {
        NameSearch search = {.name = iterators->items.items[i]->keyword};
        ast_walk_expr(&(Visitor){.expr = ast_find_name, .context = &search}, mapping.item);
        if (search.found || !search.name) {
            open_iterator(rewriter, scope, iterators->items.items[i]);
            loops++;
        }
    }
    apply_mapper(rewriter, &mapping, depth);
    rewriter->nest = nest.outer;
    for (; loops > 0; loops--) {
        emit(rewriter, "end do");
        emit(rewriter, "end block");
    }
}

void emit_mapping(Rewriter *rewriter, Mapping mapping)
{
    expand(rewriter, mapping, 0);
}

bool emit_default_mapper(Rewriter *rewriter, const Stmt *construct, Variable variable, unsigned flags)
{
    if (!find_mapper(rewriter, variable.symbol->type, NULL) || variable.symbol->shape == SHAPE_ASSUMED_SIZE)
        return false;
    NameSearch search = {.name = variable.spelling};
    ast_walk_stmts(&(Visitor){.expr = ast_find_name, .context = &search}, &construct->body);
    if (search.found)
        emit_mapping(rewriter, (Mapping){search.found, .action = WF1_HOLD, .flags = flags});
    return search.found != NULL;
}
