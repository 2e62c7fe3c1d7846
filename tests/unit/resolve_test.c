// Which entity a name means, which procedure a call reaches, and what fails.
#include "base/text.h"
#include "tests/unit/resolve_support.h"

static const Stmt *stmt_at(Scope *scope, size_t index)
{
    return scope->unit->body.items[index];
}

// What the statement calls, or assigns.
static const Term *term_at(Scope *scope, size_t index)
{
    const Stmt *stmt = stmt_at(scope, index);
    if (stmt->kind == STMT_CALL)
        return resolve_call(scope, stmt);
    const Assignment assignment = resolve_assignment(scope, stmt);
    return assignment.call ? assignment.call : assignment.value;
}

static Name callee_at(Scope *scope, size_t index)
{
    const Term *term = term_at(scope, index);
    return term->kind == TERM_CALL ? term->call.procedure->name : intrinsic_name(term->intrinsic);
}

static const char generics_text[] =
    "module m\n"
    "  type t; real :: v; contains\n"
    "    procedure :: add; procedure, pass(b) :: after; generic :: operator(+) => add, after; generic :: g => after\n"
    "  end type\n"
    "  type, extends(t) :: u; contains; procedure :: add => add_u; end type\n"
    "  interface f; module procedure each, vector, wide; end interface\n"
    "  interface sin; module procedure of_t; end interface\n"
    "  interface t; module procedure from_logical; end interface\n"
    "  interface assignment(=); module procedure set; end interface\n"
    "contains\n"
    "  elemental real function each(x); real, intent(in) :: x; end\n"
    "  real function vector(x); real :: x(:); end\n"
    "  real function wide(x, n); real(8) :: x; integer, optional :: n; end\n"
    "  real function of_t(x); class(t) :: x; end\n"
    "  type(t) function from_logical(l); logical :: l; end\n"
    "  real function add(a, b); class(t), intent(in) :: a; real, intent(in) :: b; end\n"
    "  real function add_u(a, b); class(u), intent(in) :: a; real, intent(in) :: b; end\n"
    "  real function after(a, b); real, intent(in) :: a; class(t), intent(in) :: b; end\n"
    "  subroutine set(a, b); type(t), intent(out) :: a; real, intent(in) :: b; end\n"
    "end\n"
    "use m, h => f\n"
    "real :: a(3), b(2, 2); type(t) :: p; type(u) :: q; class(t), pointer :: c\n"
    "x = h(a); b = h(b); x = h(n=1, x=1d0); x = sin(q); x = sin(x); x = f(x)\n"
    "p = t(.true.); p = t(x); p = 1.0; x = q + 1.0; x = 1.0 + c; x = q%g(2.0); x = q%v\n"
    "end\n";

static void test_generics(void *scope)
{
    CHECK_STRING(callee_at(scope, 0), "vector");
    CHECK(term_at(scope, 1)->call.is_elemental && term_at(scope, 1)->extents[1] == 2);
    CHECK_STRING(callee_at(scope, 2), "wide");
    CHECK_EQUAL(term_at(scope, 2)->call.arguments.items[0]->type.kind, 8);
    CHECK_STRING(callee_at(scope, 3), "of_t");
    CHECK_EQUAL(term_at(scope, 4)->intrinsic, INTRINSIC_SIN);
    CHECK_STRING(symbol_linker_name(term_at(scope, 5)->call.procedure), "f_"); // renamed away, so external
    CHECK_STRING(callee_at(scope, 6), "from_logical");
    CHECK_EQUAL(term_at(scope, 7)->kind, TERM_STRUCTURE);
    CHECK_STRING(callee_at(scope, 8), "set");
    CHECK_STRING(callee_at(scope, 9), "add_u");
    CHECK_EQUAL(term_at(scope, 9)->call.kind, CALL_DIRECT);
    CHECK(term_at(scope, 10)->call.kind == CALL_DISPATCH && term_at(scope, 10)->call.binding == name_of("after"));
    CHECK_STRING(term_at(scope, 11)->call.arguments.items[1]->designator.spelling, "q");
    CHECK_EQUAL(term_at(scope, 12)->designator.refs.count, 2);
}

static const char scopes_text[] = "module m; private; public :: shown; real :: shown, hidden; end\n"
                                  "subroutine host(callback)\n"
                                  "  use m\n"
                                  "  implicit real(8) (a-c)\n"
                                  "  real :: table(3), dabs\n"
                                  "  data table(2:3) /2*1.5/\n"
                                  "  twice(b) = 2*b\n"
                                  "  table(i) = twice(alpha)\n"
                                  "  do concurrent (i = 1:3); table(i) = 0; end do\n"
                                  "  block; integer :: alpha; late = 1; end block\n"
                                  "  call callback(dabs(1d0))\n"
                                  "contains\n"
                                  "  subroutine inner; end\n"
                                  "end\n";

static void test_scopes(void *context)
{
    Scope *host = context, *inner = scope_of_unit(host->resolver, host->unit->contains.items[0]);
    // The host's implicit variables are found even before any of its statements is resolved.
    CHECK(symbol_named(inner, "alpha")->owner == host && symbol_named(inner, "alpha")->type.kind == 8);
    CHECK(symbol_named(inner, "late")->owner == host);
    CHECK(symbol_named(inner, "beta")->owner == inner && symbol_named(inner, "beta")->type.kind == 8);
    CHECK_STRING(symbol_linker_name(symbol_named(inner, "shown")), "__m_MOD_shown");
    CHECK(!scope_find(host, name_of("hidden"), (Location){0}));
    CHECK_STRING(symbol_linker_name(scope_procedure(inner)), "host_.inner");
    CHECK(symbol_named(host, "callback")->procedure->kind == PROCEDURE_INDIRECT);

    CHECK(!term_at(host, 0));
    CHECK_EQUAL(term_at(host, 1)->call.procedure->procedure->kind, PROCEDURE_STATEMENT);
    CHECK(symbol_named(scope_of_stmt(host, stmt_at(host, 2)), "i") != symbol_named(host, "i"));
    CHECK_EQUAL(symbol_named(scope_of_stmt(host, stmt_at(host, 3)), "alpha")->type.category, TYPE_INTEGER);
    CHECK_EQUAL(term_at(host, 4)->call.arguments.items[0]->kind, TERM_CONSTANT);
    const Term *table = symbol_value(symbol_named(host, "table"));
    CHECK(symbol_named(host, "table")->is_saved && constant_real(table, 0) == 0 && constant_real(table, 2) == 1.5);
}

static const char submodule_text[] = "module m\n"
                                     "  integer, private :: count\n"
                                     "  !$omp declare target (count)\n"
                                     "  interface; module subroutine s(n); end; end interface\n"
                                     "end\n"
                                     "submodule (m) part\n"
                                     "  real :: own\n"
                                     "contains\n"
                                     "  module procedure s; end\n"
                                     "end\n";

static void test_submodule(void *context)
{
    Scope *part = context, *body = scope_of_unit(part->resolver, part->unit->contains.items[0]);
    CHECK(symbol_named(body, "count")->is_on_device && symbol_named(body, "count")->is_private);
    CHECK(symbol_named(body, "n")->is_dummy && symbol_named(body, "n")->owner == body);
    CHECK_STRING(symbol_linker_name(scope_procedure(body)), "__m_MOD_s");
    CHECK_STRING(symbol_linker_name(symbol_named(body, "own")), "__m.part_MOD_own");
}

static void test_default_kinds(void *scope)
{
    const Term *sum = term_at(scope, 0);
    CHECK(sum->type.kind == 8 && constant_real(sum->left, 0) == 0.1);
    CHECK(sum->right->kind == TERM_CONVERT && sum->right->left->type.kind == 8);
}

static void resolve_first(void *scope)
{
    term_at(scope, 0);
}

static void resolve_second(void *scope)
{
    term_at(scope, 1);
}

// The failure repeats, and leaves the rest of the scope usable.
static void check_failure(const char *declarations, const char *statement, const char *reason)
{
    Scope *scope = scope_of_text(arena_format(&arena, "%s\n%s\nk = 1\nend\n", declarations, statement));
    for (int round = 0; round < 2; round++) {
        Failure failure;
        CHECK(!resolve_try(scope->resolver, resolve_first, scope, &failure));
        CHECK_CONTAINS(failure.reason, reason);
        CHECK(failure.where.line > 0);
    }
    run_on(scope, resolve_second);
}

static void test_failures(void)
{
    check_failure("use absent, only: a", "x = a", "cannot find the module file 'absent.mod'");
    check_failure("implicit none; integer k", "k = x", "'x' is not declared");
    check_failure("type t(n); integer, len :: n; end type; type(t(2)) :: a", "x = a%n", "type parameters");
    check_failure("real :: a[*]", "x = a", "coarrays");
    check_failure("real(3) :: a", "x = a", "no real type of kind 3");
    check_failure("real :: a(size(b)), b(size(a))", "x = a(1)", "depends on itself");
    check_failure("real :: a(2, 2)", "x = a(1)", "has rank 2");
    check_failure("real :: a(2), b(3)", "a = a + b", "different shapes");
    check_failure("real, parameter :: a(100000, 100000) = 0", "x = a(1, 1)", "at most");
    check_failure("", "x = sqrt(2)", "cannot be integer(4)");
    check_failure("", "call date_and_time()", "not available in device code");
}

enum { CHAIN_LENGTH = 4 * MAX_DEFINITION_DEPTH };

static void test_long_chain(void *scope)
{
    CHECK_EQUAL(constant_integer(term_at(scope, 0), 0), CHAIN_LENGTH);
}

static Scope *long_chain(void)
{
    Text text = {0};
    text_add(&text, "integer, parameter :: n0 = 0\n");
    for (int i = 1; i <= CHAIN_LENGTH; i++)
        text_format(&text, "integer, parameter :: n%d = n%d + 1\n", i, i - 1);
    text_format(&text, "k = n%d\nend\n", CHAIN_LENGTH);
    Scope *scope = scope_of_text(text.data);
    text_free(&text);
    return scope;
}

int main(void)
{
    run_on(scope_of_text(generics_text), test_generics);
    run_on(scope_of_text(scopes_text), test_scopes);
    run_on(scope_of_text(submodule_text), test_submodule);
    run_on(long_chain(), test_long_chain);
    test_failures();
    options = (ResolveOptions){.integer_kind = 8, .real_kind = 8};
    run_on(scope_of_text("x = 0.1 + i\nend\n"), test_default_kinds);
    return 0;
}
