// The runs of gfortran that compile one source file.
#include "base/file.h"
#include "driver/driver.h"
#include "link/staging.h"

#include <string.h>

static const char *const stage_flags[] = {
    [STAGE_LINK] = "-c",       [STAGE_OBJECT] = "-c",      [STAGE_ASSEMBLY] = "-S", [STAGE_SYNTAX] = "-fsyntax-only",
    [STAGE_PREPROCESS] = "-E", [STAGE_DEPENDENCIES] = NULL};

bool source_is_fortran(const Argument *source)
{
    return starts_with(source->language, "f77") || starts_with(source->language, "f95");
}

bool source_is_preprocessed(const Compilation *compilation)
{
    const Options *options = compilation->options;
    if (options->stage == STAGE_PREPROCESS)
        return true;
    if (options->is_preprocessed)
        return false;
    if (options->preprocess)
        return options->preprocess == SWITCH_ON;
    return strstr(compilation->source->language, "cpp");
}

bool source_is_free_form(const Compilation *compilation)
{
    const int free_form = compilation->options->free_form;
    return free_form ? free_form == SWITCH_ON : starts_with(compilation->source->language, "f95");
}

const char *gfortran_finclude(Driver *driver)
{
    Toolchain *tools = &driver->tools;
    if (!driver->finclude) {
        char *output =
            command_output(tools, toolchain_command(tools, tools->gfortran, "-print-file-name=finclude", NULL));
        driver->finclude = next_line(&output);
    }
    return driver->finclude;
}

static Command command_with(Driver *driver, unsigned roles)
{
    Command command = toolchain_command(&driver->tools, driver->tools.gfortran, NULL);
    command_add_all(&driver->tools, &command, options_arguments(&driver->arena, &driver->options, roles));
    return command;
}

StringVec gfortran_macros(Driver *driver)
{
    if (driver->predefined.count)
        return driver->predefined;
    Command command = command_with(driver, ROLE_FLAG);
    command_add(&driver->tools, &command, "-w", "-E", "-dM", "-x", "f95-cpp-input", "/dev/null", NULL);
    command.errors = toolchain_scratch(&driver->tools, "errors"); // shown only if it fails
    char *output = command_output(&driver->tools, command);
    const char *errors = output ? NULL : file_read(&driver->arena, command.errors, NULL);
    fputs(errors ? errors : "", stderr);
    for (char *line; (line = next_line(&output));)
        if (starts_with(line, "#define ")) {
            char *definition = line + strlen("#define "), *blank = strchr(definition, ' ');
            if (blank)
                *blank = '=';
            VEC_PUSH(&driver->arena, &driver->predefined, definition);
        }
    return driver->predefined;
}

StringVec gfortran_own_folders(Driver *driver)
{
    StringVec folders = {0};
    if (options_are_for_cuda(&driver->options))
        VEC_PUSH(&driver->arena, &folders, path_join(&driver->arena, driver->tools.modules, "cuda"));
    VEC_PUSH(&driver->arena, &folders, driver->tools.modules);
    return folders;
}

// gfortran would search -J last, but a program's own module nvtx must win over ours.
static void add_own_modules(Driver *driver, Command *command)
{
    if (driver->options.module_folder)
        command_add(&driver->tools, command, "-I", driver->options.module_folder, NULL);
    const StringVec folders = gfortran_own_folders(driver);
    VEC_EACH (folder, &folders)
        command_add(&driver->tools, command, "-I", *folder, "-fintrinsic-modules-path", *folder, NULL);
}

static bool run(Compilation *compilation, Command *command, const char *messages)
{
    Toolchain *tools = &compilation->driver->tools;
    if (messages && compilation->driver->diagnostics.has_colour)
        command_add(tools, command, "-fdiagnostics-color=always", NULL);
    if (tools->is_verbose)
        command_add(tools, command, "-v", NULL);
    command->errors = messages;
    return process_run(command) == 0;
}

// Files such as those of --coverage are named after gfortran's output, which may be one of our scratch files.
static void name_side_files(Compilation *compilation, Command *command)
{
    Driver *driver = compilation->driver;
    const char *stem = path_stem(&compilation->arena, compilation->source->text), *prefix = NULL;
    if (driver->options.stage == STAGE_LINK) {
        const char *program = driver->options.output ? driver->options.output : "a";
        const bool is_namesake = !strcmp(path_base(program), stem);
        prefix = is_namesake ? program : arena_format(&compilation->arena, "%s-%s", program, stem);
    } else if (compilation->output && file_can_be_replaced(compilation->output)) {
        prefix = arena_string(&compilation->arena, compilation->output,
                              (size_t)(path_suffix(compilation->output) - compilation->output));
    }
    const char *suffix = path_suffix(compilation->source->text);
    if (prefix)
        command_add(&driver->tools, command, "-dumpdir", "", "-dumpbase",
                    arena_format(&compilation->arena, "%s%s", prefix, suffix), "-dumpbase-ext", suffix, NULL);
}

static bool run_for_output(Compilation *compilation, Command *command, const char *messages)
{
    Toolchain *tools = &compilation->driver->tools;
    name_side_files(compilation, command);
    const Staged staged = staging_begin(tools, command, compilation->output);
    return run(compilation, command, messages) && staging_finish(tools, staged);
}

bool gfortran_compile_original(Compilation *compilation, const char *messages)
{
    Driver *driver = compilation->driver;
    Toolchain *tools = &driver->tools;
    const Options *options = &driver->options;
    const bool is_fortran = source_is_fortran(compilation->source);
    Command command = command_with(driver, ROLE_FLAG | ROLE_MACRO | ROLE_CONFORMANCE | ROLE_DEPENDENCIES |
                                               ROLE_TARGETS | (is_fortran ? ROLE_IDENTITY : 0));
    if (is_fortran) {
        if (options->preprocess || options->stage == STAGE_PREPROCESS)
            command_add(tools, &command, source_is_preprocessed(compilation) ? "-cpp" : "-nocpp", NULL);
        if (options->free_form)
            command_add(tools, &command, source_is_free_form(compilation) ? "-ffree-form" : "-ffixed-form", NULL);
        if (options_have_modules(options))
            add_own_modules(driver, &command);
    }
    command_add(tools, &command, options->is_preprocessed ? "-fpreprocessed" : NULL, NULL);
    command_add(tools, &command, options->omits_markers ? "-P" : NULL, NULL);
    command_add(tools, &command, options->lists_macros ? "-dM" : NULL, NULL);
    command_add(tools, &command, "-x", compilation->source->language, compilation->source->text,
                stage_flags[options->stage], NULL);
    return (compilation->output ? run_for_output : run)(compilation, &command, messages);
}

Command gfortran_command_for_rewritten(Compilation *compilation)
{
    Driver *driver = compilation->driver;
    Toolchain *tools = &driver->tools;
    Command command = command_with(driver, ROLE_FLAG | (compilation->host.patched ? 0 : ROLE_CONFORMANCE));
    // These are what nvfortran allows.
    command_add(tools, &command, "-ffree-line-length-none", "-fallow-argument-mismatch", "-fallow-invalid-boz",
                "-fallow-leading-underscore", "-fcray-pointer", "-fdollar-ok",
                source_is_free_form(compilation) ? "-ffree-form" : "-ffixed-form", NULL);
    command_add_all(tools, &command, compilation->host.flags);
    if (compilation->lowered || options_have_modules(compilation->options))
        add_own_modules(driver, &command);
    return command;
}

// Under -fpreprocessed, gfortran takes the name and the folder of the source from the first line marker.
static const char *write_rewritten(Compilation *compilation)
{
    Toolchain *tools = &compilation->driver->tools;
    const char *path = toolchain_scratch(tools, "host.f90");
    Text text = {0};
    text_add(&text, "# 1 \"");
    for (const char *at = compilation->source->text; *at; at++)
        text_format(&text, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at == '\n' ? '?' : *at);
    text_add(&text, "\"\n");
    text_append(&text, compilation->host.text.data, compilation->host.text.length);
    const bool is_written = toolchain_write(tools, path, text.data, text.length);
    text_free(&text);
    return is_written ? path : NULL;
}

static bool assemble(Compilation *compilation, const char *assembly)
{
    Command command = command_with(compilation->driver, ROLE_FLAG);
    command_add(&compilation->driver->tools, &command, "-c", assembly, NULL);
    return run_for_output(compilation, &command, NULL);
}

bool gfortran_compile_rewritten(Compilation *compilation, const char *messages)
{
    Toolchain *tools = &compilation->driver->tools;
    const Stage stage = compilation->options->stage;
    const char *source = write_rewritten(compilation), *assembly = toolchain_scratch(tools, "host.s");
    if (!source)
        return false;
    Command command = gfortran_command_for_rewritten(compilation);
    command_add(tools, &command, "-fpreprocessed", source, NULL);
    if (stage == STAGE_SYNTAX) {
        command_add(tools, &command, "-fsyntax-only", NULL);
        return run(compilation, &command, messages);
    }
    command_add(tools, &command, "-S", "-o", assembly, NULL);
    name_side_files(compilation, &command);
    const bool is_watched = compilation->lowered && compilation->options->checks;
    if (is_watched)
        watch_add_flags(tools, &command);
    if (!run(compilation, &command, messages) || (is_watched && !watch_host_accesses(compilation, assembly)) ||
        (compilation->lowered && !stow_device_code(compilation, assembly)))
        return false;
    if (stage != STAGE_ASSEMBLY)
        return assemble(compilation, assembly);
    size_t length = 0;
    const char *contents = toolchain_read(tools, assembly, &length);
    return contents && toolchain_write(tools, compilation->output, contents, length);
}
