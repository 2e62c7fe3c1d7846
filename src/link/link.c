#include "link/link.h"

#include "base/file.h"
#include "ir/reader.h"
#include "link/architectures.h"
#include "link/binary.h"
#include "link/final.h"
#include "link/section.h"
#include "link/sharing.h"

#include <string.h>

typedef struct Link {
    Toolchain *tools;
    const LinkJob *job;
    IrContext ir;
    IrReader reader;
    const char *probe;
    Binary probed;
    Sharing *sharing;
    Section own_ir; // rather than that of shared libraries
    LibraryVec libraries;
    Settings own, settings; // those of this command, and those with the objects' merged in
    bool is_checked;
    bool offloads;   // by the command, or by an object of its own
    Remarks remarks; // for the report
    DeviceCode code;
} Link;

static const char *const target_names[] = {[LINK_GPU] = "gpu", [LINK_EMULATOR] = "emulator", [LINK_CPU] = "cpu"};

// Finding the IR ----------------------------------------------------------------------------------------------------

static bool check_reading(Link *link, const char *fault)
{
    if (fault) {
        diag_error(link->tools->diagnostics, (Location){0}, "%s", fault);
        diag_help(link->tools->diagnostics, "compile it again with this warpfort");
    }
    return !fault;
}

// The regions of a shared library were usually finished by its own link, but ours may call its procedures.
static bool read_libraries(Link *link)
{
    VEC_EACH (library, &link->libraries) {
        const bool wants_regions = link->offloads && sharing_supersedes(link->sharing, library->path);
        if (!check_reading(link, ir_read_units(&link->reader, library->ir.data, library->ir.length, wants_regions)))
            return false;
    }
    return true;
}

static bool read_ir(Link *link, char *trace)
{
    Toolchain *tools = link->tools;
    const Section own = link->own_ir = section_read(tools, link->probe);
    if (own.data && !check_reading(link, ir_read_units(&link->reader, own.data, own.length, true)))
        return false;
    VEC_EACH (unit, &link->reader.units)
        link->offloads |= !settings_from_words(tools->arena, (*unit)->options).is_passive;
    link->libraries = libraries_find(tools, trace, link->job->arguments);
    VEC_EACH (library, &link->libraries)
        link->offloads |= sharing_is_unfinished(tools->arena, library->path);
    if (!own.data && !link->offloads)
        return true;
    link->sharing = sharing_open(tools);
    return link->sharing && read_libraries(link) && check_reading(link, ir_read_callees(&link->reader));
}

// What is wrong with the command is left for the real link to say, if that will see the inputs.
static bool gather_ir(Link *link)
{
    Toolchain *tools = link->tools;
    const char *probe = link->probe = toolchain_scratch(tools, "probe");
    Command command = toolchain_command(tools, tools->gfortran, NULL);
    // A device link cannot see which members of an archive the real link will want.
    const bool takes_all = link->job->is_device_link;
    command_add(tools, &command, takes_all ? "-Wl,--allow-multiple-definition,--whole-archive" : NULL, NULL);
    command_add(tools, &command, "-Wl,--export-dynamic", NULL); // keeps the names of what is undefined
    command_add_all(tools, &command, link->job->arguments);
    command_add(tools, &command, takes_all ? "-Wl,--no-whole-archive" : NULL, NULL);
    command_add(tools, &command, "-Wl,--unresolved-symbols=ignore-all,--noinhibit-exec,--no-gc-sections",
                "-Wl,--trace,--strip-debug,--build-id=none", "-o", probe, NULL);
    command.output = toolchain_scratch(tools, "trace");
    command.errors = toolchain_scratch(tools, "errors");
    process_run(&command);
    if (takes_all && !file_is_regular(probe)) {
        const char *errors = toolchain_read(tools, command.errors, NULL);
        fputs(errors ? errors : "", stderr);
        return false;
    }
    link->probed = binary_read(tools->arena, probe);
    return read_ir(link, file_read(tools->arena, command.output, NULL));
}

// Settings ----------------------------------------------------------------------------------------------------------

// Those of the objects that have regions (or of all, if none has), overridden by the link's own.
static void merge_settings(Link *link, bool has_regions)
{
    Arena *arena = link->tools->arena;
    StringVec words = {0};
    VEC_EACH (unit, &link->reader.units)
        if ((*unit)->regions.count || !has_regions)
            strings_add_all(arena, &words, (*unit)->options);
    strings_add_all(arena, &words, link->job->words);
    link->settings = settings_from_words(arena, words);
    VEC_EACH (unit, &link->reader.units) { // what any file can ask of the whole program
        const Settings at_compile = settings_from_words(arena, (*unit)->options);
        link->settings.managed |= at_compile.unified;
        link->settings.zero_init |= at_compile.zero_init;
        link->settings.flushes_operands |= at_compile.flushes_operands;
        link->settings.flushes_results |= at_compile.flushes_results;
    }
    if (link->own.architectures.count) {
        link->settings.architectures = link->own.architectures;
        link->settings.emulate = link->own.emulate;
    }
}

// On the CPU there is one memory, so code built for it may lack the data directives that a GPU needs.
static bool check_one_target(Link *link)
{
    const IrUnit *first_for[2] = {0};
    VEC_EACH (unit, &link->reader.units)
        if ((*unit)->regions.count)
            first_for[settings_from_words(link->tools->arena, (*unit)->options).cpu != 0] = *unit;
    if (!first_for[0] || !first_for[1] || link->own.cpu)
        return true;
    diag_error(link->tools->diagnostics, (Location){0}, "%s was compiled for the GPU, but %s for the CPU",
               first_for[0]->file, first_for[1]->file);
    diag_help(link->tools->diagnostics, "a program has one target: compile both with the same offload flags");
    return false;
}

static bool check_dynamic(Link *link)
{
    const char *flag = final_static_flag(link->job);
    if (flag) {
        diag_error(link->tools->diagnostics, (Location){0}, "a program linked with %s cannot load the GPU's driver",
                   flag);
        diag_help(link->tools->diagnostics, "-static-libgfortran works");
    }
    return !flag;
}

static bool choose_target(Link *link, bool has_kernels)
{
    DeviceCode *code = &link->code;
    const Settings *settings = &link->settings;
    code->target = settings->cpu ? LINK_CPU : settings->emulate || link->is_checked ? LINK_EMULATOR : LINK_GPU;
    if (!has_kernels || link->is_checked || (code->target != LINK_GPU && !link->job->report && !settings->ptx_info))
        return true;
    code->nvrtc = nvrtc_load(link->tools);
    if (code->nvrtc) {
        code->architectures = architectures_choose(link->tools, code->nvrtc, settings->architectures);
        return code->architectures.count;
    }
    diag_warning(link->tools->diagnostics, (Location){0}, "found no NVRTC 12 or 13 (set CUDA_HOME), so %s",
                 code->target == LINK_GPU ? "this program will run on the CPU only" : "kernels cannot be measured");
    if (code->target == LINK_GPU)
        code->target = LINK_CPU;
    return true;
}

// Device code -------------------------------------------------------------------------------------------------------

// The checker must see every kernel, so one object that asks for it is enough.
static bool wants_checks(Link *link)
{
    bool checks = link->own.check, is_for_cpu = link->own.cpu;
    VEC_EACH (unit, &link->reader.units) {
        const Settings at_compile = settings_from_words(link->tools->arena, (*unit)->options);
        checks |= at_compile.check != 0;
        is_for_cpu |= at_compile.cpu && (*unit)->regions.count;
    }
    return checks && !is_for_cpu;
}

static void plan_unit(Link *link, const Program *program, const IrUnit *unit, PlanVec *plans)
{
    const Settings at_compile = settings_from_words(link->tools->arena, unit->options);
    for (size_t i = 0; i < unit->regions.count; i++) {
        const IrRegion *region = unit->regions.items[i];
        PlanOptions options = link->job->plan;
        options.has_lines = at_compile.line_info || link->own.line_info;
        options.kept_remarks = link->job->report ? &link->remarks : NULL;
        options.checks = link->is_checked;
        options.spares_host = at_compile.is_unoptimised && !at_compile.cpu && !link->own.cpu;
        options.compares = !link->is_checked && (at_compile.compare || link->own.compare);
        options.has_one_memory = settings_have_one_memory(&at_compile) || settings_have_one_memory(&link->own);
        if (!region->remarks_given) {
            options.info = (unsigned)(at_compile.info | link->own.info);
            options.negative_info = (unsigned)(at_compile.negative_info | link->own.negative_info);
        }
        VEC_PUSH(link->tools->arena, plans, plan_region(program, region, &options, link->tools->diagnostics));
    }
}

// GCC's regions start through libgomp, which knows none of our devices.
static void warn_of_foreign_regions(Link *link)
{
    if (!binary_find(&link->probed, "GOMP_target_ext") && !binary_find(&link->probed, "GOACC_parallel_keyed"))
        return;
    diag_warning(link->tools->diagnostics, (Location){0},
                 "an object has offload regions that GCC compiled: they will not see the data on warpfort's device");
    diag_help(link->tools->diagnostics, "write them in Fortran, and compile them with an offload flag");
}

static bool finish_device_code(Link *link)
{
    Program program = {.ir = &link->ir};
    PlanVec plans = {0};
    link->is_checked = wants_checks(link);
    VEC_EACH (unit, &link->reader.units)
        program_add_unit(&program, *unit);
    VEC_EACH (unit, &link->reader.units)
        plan_unit(link, &program, *unit, &plans);
    merge_settings(link, plans.count);
    link->code = (DeviceCode){.tools = link->tools, .settings = &link->settings, .keep_stem = link->job->output};
    if (link->tools->diagnostics->error_count || !check_one_target(link) || (plans.count && !check_dynamic(link)) ||
        !choose_target(link, plans.count) || !device_code_build(&link->code, plans))
        return false;
    if (plans.count && link->code.target != LINK_CPU)
        warn_of_foreign_regions(link);
    if (link->settings.ptx_info)
        report_show_figures(stderr, link->code.kernels);
    return true;
}

// The whole link ----------------------------------------------------------------------------------------------------

static bool write_report(Link *link)
{
    Text text = {0};
    report_print(&text, target_names[link->code.target], link->code.kernels, &link->remarks.list);
    const bool is_written = toolchain_write(link->tools, link->job->report, text.data, text.length);
    text_free(&text);
    return is_written;
}

bool link_run(Toolchain *tools, const LinkJob *job)
{
    Link link = {
        .tools = tools, .job = job, .own = settings_from_words(tools->arena, job->words), .code.target = LINK_CPU};
    link.remarks.arena = tools->arena;
    link.offloads = job->offloads || job->is_device_link;
    link.reader = (IrReader){.ir = &link.ir, .sources = tools->diagnostics};
    if (!gather_ir(&link))
        return false;
    if (!link.offloads)
        merge_settings(&link, false);
    else if (!finish_device_code(&link))
        return false;
    const FinalLink final = {.tools = tools,
                             .job = job,
                             .settings = &link.settings,
                             .code = link.offloads ? &link.code : NULL,
                             .probe = link.probe,
                             .probed = link.probed,
                             .sharing = link.sharing,
                             .libraries = link.libraries,
                             .ir = link.own_ir,
                             .is_checked = link.is_checked};
    return final_link(&final) && (!job->report || write_report(&link));
}
