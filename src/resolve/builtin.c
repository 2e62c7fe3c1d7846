// iso_c_binding and iso_fortran_env, for which gfortran has no module files. Values are those of 64-bit Linux.
#include "resolve/names.h"

#include <string.h>

#ifdef __x86_64__
enum { LONG_DOUBLE_KIND = 10 };
#else
enum { LONG_DOUBLE_KIND = 16 };
#endif

typedef enum BuiltinKind { INTEGER, CHARACTER, KIND_LIST, ADDRESS_TYPE, NULL_ADDRESS, FUNCTION } BuiltinKind;

typedef struct Builtin {
    const char *names; // between blanks
    BuiltinKind kind;
    int value;
} Builtin;

static const Builtin c_binding[] = {
    {" c_signed_char c_int8_t c_int_least8_t c_int_fast8_t c_bool c_char ", INTEGER, 1},
    {" c_short c_int16_t c_int_least16_t ", INTEGER, 2},
    {" c_int c_int32_t c_int_least32_t c_float c_float_complex ", INTEGER, 4},
    {" c_long c_long_long c_size_t c_int64_t c_int_least64_t c_int_fast16_t c_int_fast32_t c_int_fast64_t"
     " c_intmax_t c_intptr_t c_ptrdiff_t c_double c_double_complex ",
     INTEGER, 8},
    {" c_int128_t c_int_least128_t c_int_fast128_t c_float128 c_float128_complex ", INTEGER, 16},
    {" c_long_double c_long_double_complex ", INTEGER, LONG_DOUBLE_KIND},
    {" c_null_char ", CHARACTER, '\0'},
    {" c_alert ", CHARACTER, '\a'},
    {" c_backspace ", CHARACTER, '\b'},
    {" c_form_feed ", CHARACTER, '\f'},
    {" c_new_line ", CHARACTER, '\n'},
    {" c_carriage_return ", CHARACTER, '\r'},
    {" c_horizontal_tab ", CHARACTER, '\t'},
    {" c_vertical_tab ", CHARACTER, '\v'},
    {" c_ptr c_funptr ", ADDRESS_TYPE, 0},
    {" c_null_ptr c_null_funptr ", NULL_ADDRESS, 0},
    {" c_loc c_funloc c_associated c_f_pointer c_f_procpointer c_sizeof ", FUNCTION, 0},
    {0},
};

static const Builtin fortran_env[] = {
    {" error_unit stat_unlocked ", INTEGER, 0},
    {" int8 logical8 stat_locked ", INTEGER, 1},
    {" int16 logical16 stat_locked_other_image ", INTEGER, 2},
    {" int32 logical32 real32 atomic_int_kind atomic_logical_kind ", INTEGER, 4},
    {" int64 logical64 real64 character_storage_size file_storage_size ", INTEGER, 8},
    {" real128 ", INTEGER, 16},
    {" numeric_storage_size ", INTEGER, 32},
    {" input_unit ", INTEGER, 5},
    {" output_unit ", INTEGER, 6},
    {" iostat_end ", INTEGER, -1},
    {" iostat_eor ", INTEGER, -2},
    {" iostat_inquire_internal_unit ", INTEGER, 5018},
    {" stat_stopped_image ", INTEGER, 6000},
    {" stat_failed_image ", INTEGER, 6001},
    // A bit for each kind.
    {" integer_kinds logical_kinds ", KIND_LIST, 1 << 1 | 1 << 2 | 1 << 4 | 1 << 8 | 1 << 16},
    {" real_kinds ", KIND_LIST, 1 << 4 | 1 << 8 | 1 << LONG_DOUBLE_KIND | 1 << 16},
    {" character_kinds ", KIND_LIST, 1 << 1 | 1 << 4},
    {" compiler_version compiler_options ", FUNCTION, 0},
    {0},
};

bool builtin_module_exists(Name module)
{
    return !strcmp(module, "iso_c_binding") || !strcmp(module, "iso_fortran_env");
}

Symbol *builtin_intrinsic(Resolver *resolver, Name name)
{
    return symbol_new(resolver, name, SYMBOL_INTRINSIC, (Location){0});
}

static void define_address(Derived *derived)
{
    Symbol *address = symbol_new(derived->source->resolver, name_of("c_address"), SYMBOL_VARIABLE, (Location){0});
    address->type = type_of(TYPE_INTEGER, 8);
    derived->is_bind_c = true;
    VEC_PUSH(derived->source->resolver->arena, &derived->components, address);
}

static const Term *kind_list(Resolver *resolver, int kinds)
{
    TermVec items = {0};
    for (int kind = 1; kind <= 16; kind++)
        if (kinds >> kind & 1)
            VEC_PUSH(resolver->arena, &items, constant_of_default_integer(resolver, kind, (Location){0}));
    return term_array(resolver, NULL, &items, (Location){0});
}

static const Term *builtin_value(Resolver *resolver, const Builtin *builtin, Name name)
{
    if (builtin->kind == INTEGER)
        return constant_of_default_integer(resolver, builtin->value, (Location){0});
    if (builtin->kind == CHARACTER)
        return constant_of_string(resolver, 1, &(char){(char)builtin->value}, 1, (Location){0});
    if (builtin->kind == KIND_LIST)
        return kind_list(resolver, builtin->value);
    const Symbol *type =
        builtin_symbol(resolver, name_of("iso_c_binding"), name_of(strstr(name, "fun") ? "c_funptr" : "c_ptr"));
    unsigned char *bytes;
    return constant_new(resolver, type->type, 0, NULL, (Location){0}, &bytes);
}

static Symbol *make_builtin(Resolver *resolver, const Builtin *builtin, Name name)
{
    if (builtin->kind == FUNCTION)
        return builtin_intrinsic(resolver, name);
    if (builtin->kind != ADDRESS_TYPE) {
        Symbol *constant = designator_of_constant(resolver, builtin_value(resolver, builtin, name))->designator.symbol;
        constant->name = name;
        return constant;
    }
    Symbol *symbol = symbol_new(resolver, name, SYMBOL_TYPE, (Location){0});
    symbol->type = type_of_derived(derived_new(resolver, name, name_of("__iso_c_binding"), define_address));
    return symbol;
}

Symbol *builtin_symbol(Resolver *resolver, Name module, Name name)
{
    if (!strcmp(module, "__iso_c_binding"))
        module = name_of("iso_c_binding");
    if (!builtin_module_exists(module))
        return NULL;
    const Name key = name_of(arena_format(resolver->arena, " %s ", name));
    const Builtin *builtin = strcmp(module, "iso_c_binding") ? fortran_env : c_binding;
    while (builtin->names && !strstr(builtin->names, key))
        builtin++;
    Symbol *symbol = builtin->names ? map_get(&resolver->shared_symbols, key) : NULL;
    if (builtin->names && !symbol) {
        symbol = make_builtin(resolver, builtin, name);
        symbol->module = module;
        map_put(resolver->arena, &resolver->shared_symbols, key, symbol);
    }
    return symbol;
}
