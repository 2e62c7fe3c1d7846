// Expressions, statements and program units.
#include "base/file.h"
#include "tests/unit/parse_support.h"

// With parentheses around every operation.
static const char *grouped(const Expr *expr)
{
    const char *op = expr->op == OP_DEFINED ? expr->name : operator_spelling(expr->op);
    if (expr->kind == EXPR_UNARY)
        return arena_format(&arena, "(%s%s)", op, grouped(expr->left));
    if (expr->kind == EXPR_BINARY)
        return arena_format(&arena, "(%s%s%s)", grouped(expr->left), op, grouped(expr->right));
    return text_of(expr->span);
}

static const Expr *expression(const char *text)
{
    return parse_body(arena_format(&arena, "x = %s", text))->items[0]->value;
}

static void test_precedence(void)
{
    CHECK_STRING(grouped(expression("a - b - c * d / e")), "((a-b)-((c*d)/e))");
    CHECK_STRING(grouped(expression("-a ** b ** c * d + e")), "((-((a**(b**c))*d))+e)");
    CHECK_STRING(grouped(expression("a ** -b * c")), "((a**(-b))*c)");
    CHECK_STRING(grouped(expression("a * -b / c")), "((a*(-b))/c)");
    CHECK_STRING(grouped(expression(".not. a == b .and. c .or. d .xor. e")), "((((.not.(a==b)).and.c).or.d).neqv.e)");
    CHECK_STRING(grouped(expression("1.eq.2.AND.1.e2.gt..5")), "((1==2).and.(1.e2>.5))");
    CHECK_STRING(grouped(expression(".Inv. a * b .cross. c // d")), "(((.inv.a)*b).cross.(c//d))");
}

static void test_primaries(void)
{
    const Expr *real = expression("1.5D-3_Wp");
    CHECK_STRING(real->name, "1.5d-3");
    CHECK_STRING(real->left->name, "wp");
    CHECK_STRING(expression("ck_'It''s'")->name, "It's");
    CHECK_EQUAL(expression("Z'Ff'")->radix, 16);
    CHECK_EQUAL(expression("(1.0, -2.0)")->kind, EXPR_COMPLEX);
    CHECK(expression(".TRUE._4")->truth);

    const Expr *array = expression("(/ real(8) :: 1/2, (i, 2*i, i = 1, n, 2) /)");
    CHECK_EQUAL(array->type->keyword, SPEC_REAL);
    CHECK_EQUAL(array->items.items[1]->kind, EXPR_IMPLIED_DO);
    CHECK_EQUAL(array->items.items[1]->items.count, 2);

    const Expr *call = expression("a%b(::2, i:, dim=n == 1)");
    CHECK_STRING(expr_root(call)->name, "a");
    CHECK(!call->items.items[0]->left && !call->items.items[0]->right && call->items.items[0]->step);
    CHECK_STRING(text_of(expr_find_keyword(&call->items, "dim")->span), "n == 1");
}

static void test_no_reserved_words(void)
{
    const StmtVec *body =
        parse_body("if = 1\nend(1) = 2\nif (if) then = 3\ndo: do do = 1, 2\nelse%if => real\nend do do");
    CHECK_EQUAL(body->count, 4);
    CHECK_EQUAL(body->items[2]->arms.items[0].body.items[0]->kind, STMT_ASSIGN);
    CHECK_STRING(body->items[3]->name, "do");
    CHECK_EQUAL(body->items[3]->body.items[0]->kind, STMT_POINTER_ASSIGN);
}

static void test_fixed_form(void)
{
    const Unit *unit =
        parse_unit(FORM_FIXED, "      REAL*8 FUNCTION F(X)\n      REAL FUNCTION A(10)\n      DO 10 I = 1.5\n"
                               "      DO 10 E1 = 1,5\n      DO 10 J = 1,5\n      IF (X) 10, 10, 20\n"
                               "   10 CALL G(4HA)(', *20)\n   20 END\n");
    CHECK_EQUAL(unit->type->star_bytes, 8);
    CHECK_STRING(unit->specification.items[0]->declaration->entities.items[0].name, "functiona");
    CHECK_STRING(unit->body.items[0]->target->name, "do10i");
    const Stmt *outer = unit->body.items[1], *inner = outer->body.items[0];
    CHECK(inner->loop->shares_end && !outer->loop->shares_end);
    CHECK_EQUAL(inner->body.items[0]->kind, STMT_ARITHMETIC_IF);
    CHECK_STRING(inner->body.items[1]->items.items[0]->name, "A)('");
    CHECK_EQUAL(outer->end.span.begin, inner->body.items[1]->span.begin);
    CHECK_EQUAL(unit->body.items[2]->label, 20);
}

static void test_declarations(void)
{
    const Unit *module = parse_unit(
        FORM_FREE,
        "module m\nuse, intrinsic :: c, only: a => b, operator(.eq.)\n"
        "implicit real(8) (a-c), integer (z)\ncharacter(4, 1), dimension(2), save :: s*3, t(0:*)\ncommon /x/ p, q(2) "
        "// r\n"
        "data p, (q(i), i=1,2) /-1, 2*0./\ntype, extends(base) :: t\nreal, pointer :: v(:) => null()\ncontains\n"
        "procedure, pass(me) :: f => g\ngeneric :: assignment(=) => f\nend type\n"
        "interface swap\nmodule procedure a, b\npure subroutine c(x, *) bind(c)\nend\nend interface swap\nend");
    Stmt *const *stmts = module->specification.items;
    CHECK_STRING(stmts[0]->declaration->entities.items[0].target, "b");
    CHECK_STRING(stmts[0]->declaration->entities.items[1].name, "operator(==)");
    CHECK_EQUAL(stmts[1]->declaration->groups.items[0].letters, 7);
    CHECK(!stmts[1]->declaration->groups.items[1].type->kind);
    CHECK_STRING(stmts[2]->declaration->type->length->name, "4");
    CHECK_STRING(stmts[2]->declaration->entities.items[0].shape.items[0]->name, "2");
    CHECK_EQUAL(stmts[2]->declaration->entities.items[1].shape.items[0]->right->kind, EXPR_STAR);
    CHECK(stmts[3]->declaration->groups.count == 2 && !stmts[3]->declaration->groups.items[1].name);
    CHECK_EQUAL(stmts[4]->declaration->groups.items[0].values.items[1]->kind, EXPR_REPEAT);
    CHECK_STRING(stmts[5]->declaration->parent, "base");
    CHECK(stmts[5]->body.items[0]->declaration->entities.items[0].points);
    CHECK_EQUAL(stmts[5]->bindings.items[0]->kind, STMT_BINDING);
    CHECK_STRING(stmts[5]->bindings.items[1]->name, "assignment(=)");
    CHECK_EQUAL(stmts[6]->declaration->entities.count, 2);
    const Unit *body = stmts[6]->declaration->units.items[0];
    CHECK(body->is_interface && body->is_bind_c && body->host == module && body->prefixes == PREFIX_PURE);
}

static void test_statement_functions(void)
{
    const Unit *unit = parse_unit(FORM_FREE, "f(x) = x\nreal y\ng(x) = x\n!$acc routine\na(1) = 0\nh(x) = x\nend");
    CHECK_EQUAL(unit->specification.count, 3);
    CHECK_EQUAL(unit->specification.items[0]->kind, STMT_STATEMENT_FUNCTION);
    CHECK_EQUAL(unit->body.count, 3);
    CHECK(unit->body.items[0]->may_define_function && !unit->body.items[2]->may_define_function);
}

static bool count_name(void *context, const Expr *expr)
{
    *(int *)context += expr->kind == EXPR_NAME;
    return true;
}

static void test_constructs(void)
{
    const StmtVec *body = parse_body(
        "if (a) then\nelse if (b) then\ngoto 1\nelse\n1 end if\n"
        "do concurrent (integer :: i = 1:n, j = 1:n:2, i > j) local(t) reduce(max: s)\nend do\n"
        "select type (p => q)\nclass is (t)\nclass default\nend select\nwrite (6, *, err=1) (v(i), i = 1, n)");
    CHECK_EQUAL(body->items[0]->arms.count, 3);
    CHECK(body->items[1]->kind == STMT_CONTINUE && body->items[1]->label == 1);
    const LoopHeader *loop = body->items[2]->loop;
    CHECK(loop->type && loop->controls.count == 2 && loop->mask);
    CHECK_STRING(loop->localities.items[1].operation, "max");
    CHECK_STRING(body->items[3]->value->keyword, "p");
    CHECK(body->items[3]->arms.items[0].is_class && body->items[3]->arms.items[1].is_default);
    CHECK_EQUAL(expr_find_keyword(&body->items[4]->controls, "fmt")->kind, EXPR_STAR);

    int names = 0;
    ast_walk_stmts(&(Visitor){.expr = count_name, .context = &names}, body);
    CHECK_EQUAL(names, 14);
}

static bool record_kind(void *context, const Stmt *stmt)
{
    Text *kinds = context;
    text_format(kinds, "%d ", stmt->kind);
    return true;
}

static void record_units(Text *kinds, const UnitVec *units)
{
    const Visitor visitor = {.stmt = record_kind, .context = kinds};
    for (size_t i = 0; i < units->count; i++) {
        const Unit *unit = units->items[i];
        text_format(kinds, "\n%s: ", unit->name ? unit->name : "");
        ast_walk_stmts(&visitor, &unit->specification);
        ast_walk_stmts(&visitor, &unit->body);
        record_units(kinds, &unit->contains);
    }
}

// The statements of the last source in fixed form, cut wherever column 72 falls.
static char *as_fixed_form(void)
{
    Text fixed = {0};
    VEC_EACH (statement, &source->statements) {
        text_format(&fixed, "%5.0u ", statement->label);
        for (uint32_t at = statement->span.begin; at < statement->span.end; at += 66)
            text_format(&fixed, "%s%.66s\n", at > statement->span.begin ? "     &" : "", source->clean + at);
    }
    return fixed.data;
}

static void test_every_statement_in_both_forms(void)
{
    const char *sample = file_read(&arena, "tests/unit/syntax_sample.f90", NULL);
    CHECK(sample);
    const SyntaxTree *tree = try_parse(FORM_FREE, sample);
    CHECK_OR_FAIL(tree, "%s", messages);
    CHECK_EQUAL(tree->units.count, 5);
    Text free_kinds = {0}, fixed_kinds = {0};
    record_units(&free_kinds, &tree->units);

    char *fixed = as_fixed_form();
    tree = try_parse(FORM_FIXED, fixed);
    CHECK_OR_FAIL(tree, "%s", messages);
    record_units(&fixed_kinds, &tree->units);
    CHECK_STRING(fixed_kinds.data, free_kinds.data);
    free(fixed);
    text_free(&free_kinds);
    text_free(&fixed_kinds);
}

static void test_cuda_fortran_is_marked(void)
{
    CHECK(!try_parse(FORM_FREE, "real device\nend")->cuda_fortran.file);
    CHECK_EQUAL(try_parse(FORM_FREE, "\nreal, device :: a\ncall k<<<1, 2>>>(a)\nend")->cuda_fortran.line, 2);
}

static void test_errors(void)
{
    const char *errors = errors_of("if (a +) then\nx = (1\nend if\ncal f(x)");
    CHECK_CONTAINS(errors, "t.f90:1:8: error: expected an expression, but found ')'");
    CHECK_CONTAINS(errors, "t.f90:2:7: error: expected ')'");
    CHECK(!strstr(errors, "t.f90:3"));
    CHECK_CONTAINS(errors, "t.f90:4:1: error: this is not a Fortran statement; did you mean 'call'?");
    CHECK_CONTAINS(errors_of("x = 1\ndo i = 1, 2"), "t.f90:2:1: error: this has no 'end do'");
    CHECK_CONTAINS(errors_of("a: do\nend do b"), "expected the name 'a'");
    CHECK_CONTAINS(errors_of("x = 1\nreal y"), "a declaration cannot follow");
    CHECK_CONTAINS(errors_of("x = 'abc"), "no closing quote");
    CHECK_CONTAINS(errors_of("if (a) do i = 1, 2"), "a construct cannot follow");
}

static void test_limits(void)
{
    enum { MANY = 100000 };
    CHECK_EQUAL(expression(arena_format(&arena, "a%s", repeated("+a", MAX_EXPRESSION_DEPTH - 1)))->height,
                MAX_EXPRESSION_DEPTH);
    const char *const too_deep[] = {"a+", "(", "a**", "-", ".not.", "f(", "[", "a%", "[character*("};
    for (size_t i = 0; i < COUNT_OF(too_deep); i++)
        CHECK_CONTAINS(errors_of(arena_format(&arena, "x = %sa", repeated(too_deep[i], MANY))),
                       i + 1 < COUNT_OF(too_deep) ? "more than" : "error");
    CHECK_CONTAINS(errors_of(repeated("do\n", MANY)), "nested more than");
    CHECK_CONTAINS(errors_of(repeated("if (a) ", MANY)), "nested more than");
    const char *chain = arena_format(&arena, "if (a) then\n%send if", repeated("else if (a) then\n", MANY));
    CHECK_EQUAL(parse_body(chain)->items[0]->arms.count, MANY + 1);
}

int main(void)
{
    test_precedence();
    test_primaries();
    test_no_reserved_words();
    test_fixed_form();
    test_declarations();
    test_statement_functions();
    test_constructs();
    test_every_statement_in_both_forms();
    test_cuda_fortran_is_marked();
    test_errors();
    test_limits();
    return 0;
}
