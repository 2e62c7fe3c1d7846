#include "driver/options.h"

#include "base/file.h"
#include "base/text.h"
#include "driver/identity.h"
#include "driver/option_table.h"
#include "link/settings.h"

#include <ctype.h>
#include <string.h>

enum { MAX_RESPONSE_FILES = 2000 }; // in one command, which stops one that names itself

static const struct {
    const char *language, *suffixes;
} languages[] = {
    {"f77", " .f .for .ftn "},
    {"f77-cpp-input", " .F .FOR .FTN .fpp .FPP "},
    {"f95", " .f90 .f95 .f03 .f08 "},
    {"f95-cpp-input", " .F90 .F95 .F03 .F08 "},
    {"c", " .c "},
    {"c++", " .cc .cpp .cxx .C "},
    {"assembler", " .s "},
    {"assembler-with-cpp", " .S "},
};

// Splits at blanks, and honours quotes and backslashes, as GCC does.
static StringVec split_response(Arena *arena, const char *at)
{
    StringVec arguments = {0};
    while (*(at += strspn(at, " \t\r\n"))) {
        Text argument = {0};
        for (char quote = '\0'; *at && (quote || !isspace((unsigned char)*at) || !argument.length); at++)
            if (*at == '\\' && at[1])
                text_add_char(&argument, *++at);
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? '\0' : *at;
            else
                text_add_char(&argument, *at);
        VEC_PUSH(arena, &arguments, arena_string(arena, argument.data, argument.length));
        text_free(&argument);
    }
    return arguments;
}

// Replaces each @FILE by the arguments in it. One that cannot be read stays, and is then a missing input.
static void expand_responses(Arena *arena, StringVec arguments, StringVec *expanded, int *file_count)
{
    VEC_EACH (argument, &arguments) {
        const bool is_response = (*argument)[0] == '@' && ++*file_count <= MAX_RESPONSE_FILES;
        const char *contents = is_response ? file_read(arena, *argument + 1, NULL) : NULL;
        if (contents)
            expand_responses(arena, split_response(arena, contents), expanded, file_count);
        else
            VEC_PUSH(arena, expanded, *argument);
    }
}

static void take_input(OptionReader *reader, const char *path)
{
    const char *language = reader->language;
    const char *suffix = arena_format(reader->arena, " %s ", path_suffix(path));
    for (size_t i = 0; i < COUNT_OF(languages) && !language; i++)
        if (strstr(languages[i].suffixes, suffix))
            language = languages[i].language;
    if (!language && !strcmp(path, "-"))
        language = "f95-cpp-input";
    if (!strcasecmp(suffix, " .cuf "))
        diag_error(reader->diagnostics, (Location){name_of(path), 0, 0},
                   "a .cuf file is CUDA Fortran, which is not supported");
    VEC_PUSH(reader->arena, &reader->options->arguments,
             (Argument){path, language ? ROLE_SOURCE : ROLE_OBJECT, language});
}

// MODEL_GPU, MODEL_CPU, or 0 for a model that is off.
static int placement(const Options *options, int model, int usual)
{
    const int named = model & (MODEL_GPU | MODEL_CPU);
    const int wanted = named ? named : options->default_target ? options->default_target : usual;
    if (!model)
        return 0;
    return wanted & MODEL_GPU && !options->no_gpu ? MODEL_GPU : MODEL_CPU;
}

static void place_models(OptionReader *reader)
{
    Options *options = reader->options;
    options->has_host_openmp = options->openmp;
    options->openacc = placement(options, options->openacc, MODEL_GPU);
    options->stdpar = placement(options, options->stdpar, MODEL_GPU);
    const bool follows_to_gpu = options->openmp & MODEL_FOLLOWS && !((options->openacc | options->stdpar) & MODEL_CPU);
    options->openmp = placement(options, options->openmp, follows_to_gpu ? MODEL_GPU : MODEL_CPU) & MODEL_GPU;
    const int places = options->openmp | options->openacc | options->stdpar;
    if (places == (MODEL_GPU | MODEL_CPU))
        diag_error(reader->diagnostics, (Location){0},
                   "the flags put one model on the GPU and another on the CPU, but a program has one target");
    options->runs_on_cpu = places == MODEL_CPU;
    if (options->runs_on_cpu)
        VEC_PUSH(reader->arena, &options->words, "cpu=1");
    if (options->memory)
        VEC_PUSH(reader->arena, &options->words, options->memory == MEMORY_SHARED ? "managed=1" : "separate=1");
    else if (options->stdpar)
        VEC_PUSH(reader->arena, &options->words, "stdpar=1");
    options->checks = !options->runs_on_cpu && settings_from_words(reader->arena, options->words).check;
}

// gfortran's flags for what the table only noted.
static void pass_settled_flags(OptionReader *reader)
{
    const Options *options = reader->options;
    const struct {
        bool applies;
        Role role;
        const char *flag;
    } flags[] = {
        {true, ROLE_FLAG, "-foffload=disable"},
        {options->has_host_openmp, ROLE_FLAG, "-fopenmp"},
        // Or it would answer these itself, for a machine with no device.
        {GFORTRAN_MAJOR >= 16, ROLE_FLAG, "-fno-builtin-omp_get_num_devices"},
        {GFORTRAN_MAJOR >= 16, ROLE_FLAG, "-fno-builtin-omp_get_initial_device"},
        {options->real_8, ROLE_FLAG, "-fdefault-real-8"},
        {options->real_8 && options->double_8, ROLE_FLAG, "-fdefault-double-8"},
        {options->integer_8, ROLE_FLAG, "-fdefault-integer-8"},
        {options->backslash_escapes, ROLE_FLAG, "-fbackslash"},
        {options->saves_locals, ROLE_FLAG, "-fno-automatic"},
        {options->keeps_shapes, ROLE_FLAG, "-fno-realloc-lhs"},
        {options->no_range_check, ROLE_FLAG, "-fno-range-check"},
        {options->is_nvfortran, ROLE_FLAG, "-Wno-error"}, // a build that is clean there was not written for gfortran's
        {options->is_shared && !options->is_device_link, ROLE_LINK, "-shared"},
        {options->is_partial, ROLE_LINK, "-r"},
        {options->links_cxx, ROLE_LIBRARY, "-lstdc++"},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].applies)
            option_pass(reader, flags[i].role, flags[i].flag);
    if (options->module_folder)
        option_pass(reader, ROLE_FLAG, arena_format(reader->arena, "-J%s", options->module_folder));
}

static void settle_denormals(OptionReader *reader)
{
    Options *options = reader->options;
    const bool flushes = options->flushes_operands || options->flushes_results;
    const int on_gpu = options->gpu_flushes ? options->gpu_flushes : flushes ? SWITCH_ON : SWITCH_DEFAULT;
    strings_add(reader->arena, &options->words, options->flushes_operands ? "daz=1" : NULL, NULL);
    strings_add(reader->arena, &options->words, options->flushes_results ? "ftz=1" : NULL, NULL);
    if (on_gpu)
        VEC_PUSH(reader->arena, &options->words, on_gpu == SWITCH_ON ? "flushz=1" : "flushz=0");
}

// The compiler's own go first, so that the user's can override them.
static void settle_macros(OptionReader *reader)
{
    Options *options = reader->options;
    StringVec macros = identity_macros(reader->arena, options);
    const size_t own_count = macros.count;
    strings_add_all(reader->arena, &macros, options->macros);
    options->macros = macros;
    VEC_EACH (macro, &macros)
        option_pass(reader, macro < macros.items + own_count ? ROLE_IDENTITY : ROLE_MACRO,
                    arena_format(reader->arena, **macro == '-' ? "-U%s" : "-D%s", *macro + (**macro == '-')));
}

static void take_arguments(OptionReader *reader, StringVec all)
{
    VEC_EACH (argument, &all)
        reader->options->tolerates_unknown |= !strcmp(*argument, "-noswitcherror");
    for (size_t i = 0; i < all.count; i++) {
        const char *argument = all.items[i], *next = i + 1 < all.count ? all.items[i + 1] : NULL;
        if (argument[0] != '-' || !argument[1]) {
            take_input(reader, argument);
            continue;
        }
        const char *output = reader->options->output;
        const bool takes_next = option_take(reader, argument, next);
        if (reader->options->output == output)
            strings_add(reader->arena, &reader->options->typed_flags, argument, takes_next ? next : NULL, NULL);
        i += takes_next;
        if (next && !strcmp(argument, "-Werror") && !strcmp(next, "all-warnings")) // CMake's spelling for nvfortran
            i++;
    }
}

bool options_parse(Arena *arena, Diagnostics *diagnostics, StringVec arguments, Options *options)
{
    *options = (Options){.is_nvfortran = identity_is_nvfortran(arguments.items[0])};
    OptionReader reader = {.arena = arena, .diagnostics = diagnostics, .options = options};
    StringVec all = {0};
    int response_count = 0;
    expand_responses(arena, (StringVec){.items = arguments.items + 1, .count = arguments.count - 1}, &all,
                     &response_count);
    take_arguments(&reader, all);
    place_models(&reader);
    settle_denormals(&reader);
    settle_macros(&reader);
    pass_settled_flags(&reader);
    if (options->saves_locals)
        options->locals_flag = "-Msave";
    return !diagnostics->error_count;
}

bool options_are_for_cuda(const Options *options)
{
    return options->is_nvfortran || options->cuda || options->cuda_libraries.count;
}

bool options_have_modules(const Options *options)
{
    return options_offload(options) || options_are_for_cuda(options);
}

bool options_offload(const Options *options)
{
    return options->openacc || options->openmp || options->stdpar;
}

StringVec options_arguments(Arena *arena, const Options *options, unsigned roles)
{
    StringVec texts = {0};
    for (size_t i = 0; i < options->arguments.count; i++)
        if (options->arguments.items[i].role & roles)
            VEC_PUSH(arena, &texts, options->arguments.items[i].text);
    return texts;
}
