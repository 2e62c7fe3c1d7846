#include "link/sharing.h"

#include "abi/reminder.h"
#include "base/file.h"
#include "link/binary.h"

#include <elf.h>
#include <string.h>

struct Sharing {
    Arena *arena;
    const char *list;     // the linker's dynamic list of the runtime's symbols
    Map names;            // the same, interned
    Name interface;       // the first, which no other release defines
    StringVec superseded; // the runtime's symbols in the libraries that the output stands in for
};

static const char core_symbol[] = "wf_device_count"; // every copy of the runtime has it

Sharing *sharing_open(Toolchain *tools)
{
    Sharing *sharing = ARENA_NEW(tools->arena, Sharing);
    *sharing = (Sharing){.arena = tools->arena, .list = path_join(tools->arena, tools->home, "runtime.symbols")};
    char *text = toolchain_read(tools, sharing->list, NULL);
    for (const char *line; (line = next_line(&text));)
        if (line[0] == '"') {
            const Name name = name_intern(line + 1, strcspn(line + 1, "\""));
            map_put(tools->arena, &sharing->names, name, name);
            sharing->interface = sharing->interface ? sharing->interface : name;
        }
    if (sharing->interface)
        return sharing;
    diag_error(tools->diagnostics, (Location){0}, "warpfort's files in '%s' are incomplete", tools->home);
    return NULL;
}

static bool is_of_runtime(const Sharing *sharing, const BinarySymbol *symbol)
{
    return map_get(&sharing->names, name_of(symbol->name)) || !strcmp(symbol->name, WF_LINK_REMINDER);
}

static bool is_wanted(const BinarySymbol *symbol)
{
    return !symbol->is_defined && !symbol->is_weak;
}

bool sharing_is_unfinished(Arena *arena, const char *library)
{
    const Binary binary = binary_read(arena, library);
    const BinarySymbol *reminder = binary_find(&binary, WF_LINK_REMINDER);
    return reminder && is_wanted(reminder);
}

bool sharing_supersedes(Sharing *sharing, const char *library)
{
    const Binary binary = binary_read(sharing->arena, library);
    const bool is_foreign = binary_defines(&binary, core_symbol) && !binary_defines(&binary, sharing->interface);
    if (!is_foreign && !sharing_is_unfinished(sharing->arena, library))
        return false;
    VEC_EACH (symbol, &binary.symbols)
        if ((is_wanted(symbol) || (symbol->is_defined && symbol->type == STT_FUNC)) && is_of_runtime(sharing, symbol))
            VEC_PUSH(sharing->arena, &sharing->superseded, symbol->name);
    return true;
}

static bool binds_symbols_itself(const LinkJob *job)
{
    VEC_EACH (argument, &job->arguments)
        if (strstr(*argument, "-Bsymbolic"))
            return true;
    return false;
}

// The output takes its own copy of all that its inputs use, or it would rely on the one in a shared library. A device
// object takes the modules too, since the other driver's link has no archive of them.
static void ask_for_runtime(const FinalLink *link, Command *command)
{
    VEC_EACH (symbol, &link->probed.symbols)
        if (is_wanted(symbol) && (link->job->is_device_link || is_of_runtime(link->sharing, symbol)))
            final_ask_for(link->tools, command, symbol->name);
    VEC_EACH (name, &link->sharing->superseded)
        final_ask_for(link->tools, command, *name);
    final_ask_for(link->tools, command, "wf_openmp_routines");
}

void sharing_add_flags(const FinalLink *link, Command *command)
{
    Toolchain *tools = link->tools;
    const LinkJob *job = link->job;
    ask_for_runtime(link, command);
    if (job->is_shared)
        final_ask_for(tools, command, "wf_check_interface");
    if (job->is_shared && !job->is_device_link) // the runtime's threads and handlers outlive a dlclose
        command_add(tools, command, "-Wl,-z,nodelete", NULL);
    // In a library the list also binds all other symbols at the link, which only -Bsymbolic asks for.
    if (!job->is_device_link && (!job->is_shared || binds_symbols_itself(job)))
        command_add(tools, command, "-Xlinker", arena_format(tools->arena, "--dynamic-list=%s", link->sharing->list),
                    NULL);
}

// Other libraries keep no data on a device, and must not pass their settings on to those that do.
static bool has_data_environment(const FinalLink *link)
{
    return link->code->target != LINK_CPU && !settings_have_one_memory(link->settings) && !link->is_checked;
}

// By a version script, or by --exclude-libs.
static void warn_of_hiding(const FinalLink *link)
{
    Toolchain *tools = link->tools;
    if (!binary_find(&link->probed, WF_LINK_REMINDER)) // it has no directive
        return;
    diag_warning(tools->diagnostics, (Location){0},
                 "'%s' hides warpfort's runtime, so it shares no data on the device with other code",
                 link->job->output);
    diag_help(tools->diagnostics, "to share it, export the symbols in %s", link->sharing->list);
}

bool sharing_finish(const FinalLink *link, const char *path)
{
    Toolchain *tools = link->tools;
    const LinkJob *job = link->job;
    if (!file_is_regular(path) || !(job->is_shared ? has_data_environment(link) : job->is_device_link))
        return true;
    const Binary output = binary_read(tools->arena, path);
    if (!binary_defines(&output, core_symbol))
        warn_of_hiding(link);
    BinarySymbolVec chosen = {0};
    VEC_EACH (symbol, &output.symbols)
        if (symbol->is_defined && (!job->is_shared || is_of_runtime(link->sharing, symbol)))
            VEC_PUSH(tools->arena, &chosen, *symbol);
    // A program may take several device objects, and each has a runtime.
    return binary_rebind(tools, path, chosen, job->is_shared ? STB_GNU_UNIQUE : STB_WEAK);
}
