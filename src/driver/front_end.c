// Runs warpfort's own stages on one source file.
#include "base/file.h"
#include "driver/driver.h"
#include "driver/identity.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "link/settings.h"
#include "parse/parse.h"

#include <string.h>

// In gfortran's order.
static StringVec search_folders(Compilation *compilation, bool is_for_modules)
{
    Driver *driver = compilation->driver;
    Arena *arena = &compilation->arena;
    StringVec folders = {0};
    if (is_for_modules)
        strings_add(arena, &folders, ".", path_folder(arena, compilation->source->text), NULL);
    strings_add_all(arena, &folders, driver->options.include_folders);
    strings_add(arena, &folders, driver->options.module_folder, NULL);
    if (compilation->lowers)
        strings_add_all(arena, &folders, gfortran_own_folders(driver));
    strings_add(arena, &folders, gfortran_finclude(driver), NULL);
    return folders;
}

static PrescanOptions prescan_options(Compilation *compilation)
{
    Driver *driver = compilation->driver;
    const Options *options = &driver->options;
    StringVec macros = {0};
    if (source_is_preprocessed(compilation)) {
        strings_add_all(&compilation->arena, &macros, gfortran_macros(driver));
        strings_add_all(&compilation->arena, &macros, options->macros);
    }
    return (PrescanOptions){
        .form = source_is_free_form(compilation) ? FORM_FREE : FORM_FIXED,
        .fixed_line_length = options->fixed_line_length,
        .preprocess = source_is_preprocessed(compilation),
        .openmp = options->has_host_openmp,
        .openacc = options->openacc,
        .cuda = options->cuda,
        .backslash_escapes = options->backslash_escapes,
        .include_directories = search_folders(compilation, false),
        .macros = macros,
    };
}

// Without gfortran's own macros, the source would mean something else.
static bool has_predefined_macros(Compilation *compilation)
{
    if (!source_is_preprocessed(compilation) || gfortran_macros(compilation->driver).count)
        return true;
    diag_error(compilation->diagnostics, (Location){0}, "gfortran could not list its predefined macros");
    return false;
}

static void drop_markers(Text *text)
{
    Text kept = {0};
    char *rest = text->data;
    for (const char *line; (line = next_line(&rest));)
        if (!starts_with(line, "# "))
            text_format(&kept, "%s\n", line);
    text_free(text);
    *text = kept;
}

bool front_preprocess(Compilation *compilation)
{
    if (!has_predefined_macros(compilation))
        return false;
    const PrescanOptions options = prescan_options(compilation);
    Text *text = &compilation->host.text;
    if (!preprocess_file(&compilation->arena, compilation->diagnostics, &options, compilation->source->text, text,
                         NULL))
        return false;
    if (compilation->options->omits_markers)
        drop_markers(text);
    return toolchain_write(&compilation->driver->tools, compilation->output, text->data, text->length);
}

bool front_parse(Compilation *compilation)
{
    if (!has_predefined_macros(compilation))
        return false;
    const PrescanOptions options = prescan_options(compilation);
    Arena *arena = &compilation->arena;
    compilation->scanned = prescan_file(arena, compilation->diagnostics, &options, compilation->source->text);
    compilation->tree =
        compilation->scanned ? parse_source(arena, compilation->diagnostics, compilation->scanned) : NULL;
    return compilation->tree;
}

bool front_may_offload(const Compilation *compilation)
{
    const Options *options = compilation->options;
    const Source *source = compilation->scanned;
    for (size_t i = 0; source && i < source->statements.count; i++) {
        const SourceStatement *statement = &source->statements.items[i];
        const char *text = source->clean + statement->span.begin;
        if (statement->sentinel == SENTINEL_ACC ||
            (options->openmp && statement->sentinel == SENTINEL_OMP && strcasestr(text, "target")) ||
            (options->stdpar && strcasestr(text, "concurrent")))
            return true;
    }
    return !source || options->cuda;
}

bool front_has_target(const Compilation *compilation)
{
    const Source *source = compilation->scanned;
    for (size_t i = 0; source && i < source->statements.count; i++) {
        const SourceStatement *statement = &source->statements.items[i];
        if (statement->sentinel == SENTINEL_OMP && strcasestr(source->clean + statement->span.begin, "target"))
            return true;
    }
    return false;
}

static bool check_lowered(Compilation *compilation)
{
    const PlanOptions *plan = &compilation->driver->plan;
    const IrUnit *unit = compilation->lowered->unit;
    if (plan->dump) {
        Text text = {0};
        ir_print_unit(&text, unit, NULL);
        fputs(text.data, plan->dump);
        text_free(&text);
    }
    const char *fault = plan->verifies ? ir_verify_unit(&compilation->ir, unit) : NULL;
    if (fault)
        diag_error(compilation->diagnostics, (Location){unit->file, 0, 0}, "internal: faulty IR %s", fault);
    return !fault;
}

static bool lower(Compilation *compilation, Resolver *resolver)
{
    const Options *options = compilation->options;
    const LowerOptions lower_options = {
        .openmp = options->openmp,
        .stdpar = options->stdpar,
        .forms_fma = options->contraction ? options->contraction == CONTRACTION_ON : !options->is_unoptimised,
        .spreads_auto = !options->no_autopar,
        .checks = options->checks,
    };
    compilation->lowered =
        lower_file(&compilation->ir, resolver, compilation->tree, &lower_options, compilation->diagnostics);
    StringVec *words = &compilation->lowered->unit->options;
    strings_add_all(&compilation->arena, words, options->words);
    if (options->openmp && compilation->tree->requires_shared_memory)
        strings_add(&compilation->arena, words, "unified=1", NULL);
    if (!options_offload(options))
        strings_add(&compilation->arena, words, "passive=1", NULL);
    if (options->is_unoptimised)
        strings_add(&compilation->arena, words, "unoptimised=1", NULL);
    if (options->locals_flag)
        locals_check(compilation, resolver, &compilation->tree->units);
    return check_lowered(compilation);
}

// Plans the regions that no other file can change, so that their errors and remarks come with the compile.
static bool plan_closed_regions(Compilation *compilation)
{
    const Settings settings = settings_from_words(&compilation->arena, compilation->options->words);
    PlanOptions options = compilation->driver->plan;
    options.info = (unsigned)settings.info;
    options.negative_info = (unsigned)settings.negative_info;
    options.has_one_memory = settings_have_one_memory(&settings);
    options.spares_host = true; // the code is not kept
    IrUnit *unit = compilation->lowered->unit;
    Program program = {.ir = &compilation->ir};
    program_add_unit(&program, unit);
    bool succeeded = true;
    VEC_EACH (region, &unit->regions)
        if (!program_region_is_open(&program, *region)) {
            succeeded &= plan_region(&program, *region, &options, compilation->diagnostics) != NULL;
            (*region)->remarks_given = options.info || options.negative_info;
        }
    return succeeded;
}

bool front_translate(Compilation *compilation)
{
    const Options *options = compilation->options;
    if (!dialect_apply(compilation))
        return false;
    const ResolveOptions resolve_options = {
        .integer_kind = options->integer_8 ? 8 : 4,
        .real_kind = options->real_8 ? 8 : 4,
        .double_kind = options->real_8 && !options->double_8 ? 16 : 8,
        .wraps_literals = options->no_range_check,
        .module_paths = search_folders(compilation, true),
    };
    Resolver *resolver = resolver_new(&compilation->arena, compilation->tree, &resolve_options);
    if (compilation->lowers && !lower(compilation, resolver))
        return false;
    if (compilation->lowered && compilation->lowered->has_failed) {
        plan_closed_regions(compilation); // the other regions' errors come in the same run
        return false;
    }
    const HostOptions host_options = {.offloads = options_offload(options),
                                      .openmp = options->openmp,
                                      .checks = options->checks,
                                      .copies_deeply = options->deep_copy,
                                      .saves_locals = options->saves_locals,
                                      .keeps_shapes = options->keeps_shapes,
                                      .typed_flags = options->typed_flags,
                                      .version = identity_version(options)};
    if (!host_rewrite(&compilation->arena, compilation->diagnostics, resolver, compilation->tree, compilation->lowered,
                      &host_options, &compilation->host))
        return false;
    // A command that links plans every region then.
    return !compilation->lowered || options->stage == STAGE_LINK || options->stage == STAGE_DEPENDENCIES ||
           plan_closed_regions(compilation);
}
