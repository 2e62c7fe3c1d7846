// Resolving a text, for the tests of the resolver.
#pragma once
#include "parse/parse.h"
#include "resolve/resolve.h"
#include "tests/check.h"

static Arena arena;
static ResolveOptions options;

// The scope of the last program unit, with a resolver of its own.
static Scope *scope_of_text(const char *text)
{
    Diagnostics diagnostics = {.stream = stderr};
    const PrescanOptions form = {.openmp = true, .openacc = true};
    const Source *source = prescan_text(&arena, &diagnostics, &form, "t.f90", text, strlen(text));
    const SyntaxTree *tree = source ? parse_source(&arena, &diagnostics, source) : NULL;
    CHECK(tree);
    return scope_of_unit(resolver_new(&arena, tree, &options), VEC_LAST(&tree->units));
}

static Symbol *symbol_named(Scope *scope, const char *name)
{
    return resolve_name(scope, name_of(name), (Location){0});
}

// Runs `test(scope)`, in which nothing may fail.
static void run_on(Scope *scope, void (*test)(void *scope))
{
    Failure failure;
    CHECK_OR_FAIL(resolve_try(scope->resolver, test, scope, &failure), "line %u: %s", failure.where.line,
                  failure.reason);
}
