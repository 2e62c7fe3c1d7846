#include "runtime/thread.h"

#include "runtime/directive.h"

#include <stdlib.h>
#include <sys/mman.h>

static _Thread_local ThreadState state;
static pthread_key_t cleanup_key;

static void unmap(WfRange range)
{
    if (!range_is_empty(range))
        munmap(range.begin, range_bytes(range));
}

static void clean_up(void *unused)
{
    (void)unused;
    wf_directives_free(state.spare_directives);
    for (int index = 0; index < KEPT_RESERVATIONS; index++)
        unmap(state.reservations[index]);
    unmap(state.scratch);
    free(state.log);
    state = (ThreadState){0};
}

static void create_key(void)
{
    pthread_key_create(&cleanup_key, clean_up);
}

ThreadState *wf_thread_state(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic int32_t thread_count;
    if (!state.number) {
        state.number = ++thread_count;
        pthread_once(&once, create_key);
        pthread_setspecific(cleanup_key, &state);
    }
    return &state;
}
