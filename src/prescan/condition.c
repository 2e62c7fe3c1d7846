// The integer expressions of `#if`, with C's operators and 64-bit signed values that wrap.
#include "prescan/characters.h"
#include "prescan/macro.h"

#include <stdlib.h>
#include <string.h>

typedef struct Evaluator {
    const char *at;
    const char *error;
    int depth;
    int unevaluated; // within the operand that &&, || or ?: skips
} Evaluator;

typedef enum Operation {
    LOGICAL_OR,
    LOGICAL_AND,
    EQUAL,
    UNEQUAL,
    AT_MOST,
    AT_LEAST,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    LESS,
    GREATER,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    OPERATION_COUNT
} Operation;

// Longer spellings come first.
static const struct {
    const char *spelling;
    int precedence;
} operations[OPERATION_COUNT] = {
    [LOGICAL_OR] = {"||", 1}, [LOGICAL_AND] = {"&&", 2}, [EQUAL] = {"==", 6},      [UNEQUAL] = {"!=", 6},
    [AT_MOST] = {"<=", 7},    [AT_LEAST] = {">=", 7},    [SHIFT_LEFT] = {"<<", 8}, [SHIFT_RIGHT] = {">>", 8},
    [BIT_OR] = {"|", 3},      [BIT_XOR] = {"^", 4},      [BIT_AND] = {"&", 5},     [LESS] = {"<", 7},
    [GREATER] = {">", 7},     [ADD] = {"+", 9},          [SUBTRACT] = {"-", 9},    [MULTIPLY] = {"*", 10},
    [DIVIDE] = {"/", 10},     [REMAINDER] = {"%", 10},
};

static int64_t conditional(Evaluator *evaluator);

static int64_t fail(Evaluator *evaluator, const char *error)
{
    if (!evaluator->error)
        evaluator->error = error;
    evaluator->at = "";
    return 0;
}

static bool accept(Evaluator *evaluator, char c)
{
    evaluator->at = skip_blanks(evaluator->at);
    if (*evaluator->at != c)
        return false;
    evaluator->at++;
    return true;
}

static int64_t nested(Evaluator *evaluator, int64_t (*rule)(Evaluator *), bool is_skipped)
{
    if (evaluator->depth >= MAX_MACRO_DEPTH)
        return fail(evaluator, "the condition is nested too deeply");
    evaluator->depth++;
    evaluator->unevaluated += is_skipped;
    const int64_t value = rule(evaluator);
    evaluator->unevaluated -= is_skipped;
    evaluator->depth--;
    return value;
}

static int64_t operand(Evaluator *evaluator)
{
    if (accept(evaluator, '!'))
        return !nested(evaluator, operand, false);
    if (accept(evaluator, '~'))
        return ~nested(evaluator, operand, false);
    if (accept(evaluator, '+'))
        return nested(evaluator, operand, false);
    if (accept(evaluator, '-'))
        return (int64_t)(0 - (uint64_t)nested(evaluator, operand, false));
    if (accept(evaluator, '(')) {
        const int64_t value = nested(evaluator, conditional, false);
        return accept(evaluator, ')') ? value : fail(evaluator, "expected ')' in the condition");
    }
    const char *start = evaluator->at;
    if (start[0] == '\'' && start[1] && start[2] == '\'') {
        evaluator->at += 3;
        return start[1];
    }
    evaluator->at = skip_word(start);
    if (evaluator->at == start)
        return fail(evaluator, "expected a value in the condition");
    if (!is_digit(*start))
        return 0; // a name that is no macro
    char *end;
    const uint64_t value = strtoull(start, &end, 0);
    return end + strspn(end, "uUlL") == evaluator->at ? (int64_t)value
                                                      : fail(evaluator, "malformed integer in the condition");
}

static int64_t divide(Evaluator *evaluator, Operation operation, int64_t left, int64_t right)
{
    if (right == 0)
        return evaluator->unevaluated ? 0 : fail(evaluator, "division by zero in the condition");
    if (right == -1)
        return operation == DIVIDE ? (int64_t)(0 - (uint64_t)left) : 0;
    return operation == DIVIDE ? left / right : left % right;
}

static int64_t apply(Evaluator *evaluator, Operation operation, int64_t left, int64_t right)
{
    const uint64_t a = (uint64_t)left, b = (uint64_t)right;
    switch (operation) {
    case LOGICAL_OR:
        return left || right;
    case LOGICAL_AND:
        return left && right;
    case EQUAL:
        return left == right;
    case UNEQUAL:
        return left != right;
    case AT_MOST:
        return left <= right;
    case AT_LEAST:
        return left >= right;
    case LESS:
        return left < right;
    case GREATER:
        return left > right;
    case SHIFT_LEFT:
        return b < 64 ? (int64_t)(a << b) : 0;
    case SHIFT_RIGHT:
        return left >> (b < 64 ? b : 63);
    case BIT_OR:
        return left | right;
    case BIT_XOR:
        return left ^ right;
    case BIT_AND:
        return left & right;
    case ADD:
        return (int64_t)(a + b);
    case SUBTRACT:
        return (int64_t)(a - b);
    case MULTIPLY:
        return (int64_t)(a * b);
    default:
        return divide(evaluator, operation, left, right);
    }
}

static int64_t binary(Evaluator *evaluator, int lowest_precedence)
{
    int64_t left = operand(evaluator);
    for (;;) {
        Operation operation = 0;
        const char *after = NULL;
        while (operation < OPERATION_COUNT &&
               !(after = skip_prefix(skip_blanks(evaluator->at), operations[operation].spelling)))
            operation++;
        if (!after || operations[operation].precedence < lowest_precedence)
            return left;
        evaluator->at = after;
        const bool is_skipped = (operation == LOGICAL_OR && left) || (operation == LOGICAL_AND && !left);
        evaluator->unevaluated += is_skipped;
        const int64_t right = binary(evaluator, operations[operation].precedence + 1);
        evaluator->unevaluated -= is_skipped;
        left = apply(evaluator, operation, left, right);
    }
}

static int64_t conditional(Evaluator *evaluator)
{
    const int64_t test = binary(evaluator, 1);
    if (!accept(evaluator, '?'))
        return test;
    const int64_t if_true = nested(evaluator, conditional, !test);
    if (!accept(evaluator, ':'))
        return fail(evaluator, "expected ':' in the condition");
    const int64_t if_false = nested(evaluator, conditional, test);
    return test ? if_true : if_false;
}

const char *condition_evaluate(const char *text, bool *holds)
{
    Evaluator evaluator = {.at = text};
    *holds = conditional(&evaluator) != 0;
    if (*skip_blanks(evaluator.at))
        fail(&evaluator, "expected an operator in the condition");
    return evaluator.error;
}
