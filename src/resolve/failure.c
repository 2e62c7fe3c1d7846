#include "resolve/state.h"

#include <assert.h>
#include <setjmp.h>

struct Handler {
    jmp_buf jump;
    Handler *outer;
    int definition_depth, expression_depth;
};

bool resolve_try(Resolver *resolver, void (*work)(void *context), void *context, Failure *failure)
{
    Handler handler = {.outer = resolver->handler,
                       .definition_depth = resolver->definition_depth,
                       .expression_depth = resolver->expression_depth};
    resolver->handler = &handler;
    if (!setjmp(handler.jump)) {
        work(context);
        resolver->handler = handler.outer;
        return true;
    }
    resolver->handler = handler.outer;
    resolver->definition_depth = handler.definition_depth;
    resolver->expression_depth = handler.expression_depth;
    if (failure) {
        *failure = resolver->failure;
        if (!failure->where.file)
            failure->where = resolver->where;
    }
    return false;
}

void resolve_fail_again(Resolver *resolver)
{
    assert(resolver->handler);
    longjmp(resolver->handler->jump, 1);
}

static _Noreturn void fail_with(Resolver *resolver, Failure failure, bool is_circumstantial)
{
    resolver->failure = failure;
    resolver->failure_is_circumstantial = is_circumstantial;
    resolve_fail_again(resolver);
}

void resolve_fail(Resolver *resolver, Location where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_vformat(resolver->arena, format, arguments);
    va_end(arguments);
    fail_with(resolver, (Failure){where, reason}, false);
}

void once_run(Resolver *resolver, Once *once, Name subject, Location where, void (*work)(void *), void *context)
{
    if (once->state == ONCE_DONE)
        return;
    if (once->state == ONCE_FAILED)
        fail_with(resolver, *once->failure, false);
    if (once->state == ONCE_RUNNING) {
        const char *reason = arena_format(resolver->arena, "the definition of '%s' depends on itself", subject);
        fail_with(resolver, (Failure){where, reason}, true);
    }
    if (resolver->definition_depth >= MAX_DEFINITION_DEPTH)
        resolve_fail(resolver, where, "'%s' is in a chain of more than %d definitions that each need the next", subject,
                     MAX_DEFINITION_DEPTH);

    once->state = ONCE_RUNNING;
    resolver->definition_depth++;
    const bool is_done = resolve_try(resolver, work, context, NULL);
    resolver->definition_depth--;
    if (is_done) {
        once->state = ONCE_DONE;
        return;
    }
    once->state = resolver->failure_is_circumstantial ? ONCE_FRESH : ONCE_FAILED;
    once->failure = arena_copy(resolver->arena, &resolver->failure, sizeof(Failure));
    resolve_fail_again(resolver);
}

void resolver_descend(Resolver *resolver, Location where)
{
    if (++resolver->expression_depth > MAX_EXPRESSION_DEPTH + MAX_DEFINITION_DEPTH)
        resolve_fail(resolver, where, "this expression, with the definitions that it needs, is nested too deeply");
}

void resolver_ascend(Resolver *resolver)
{
    resolver->expression_depth--;
}
