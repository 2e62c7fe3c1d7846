// The IR's text form: what is written reads back the same, and no damage gets past the reader or crashes it.
#include "ir/build.h"
#include "ir/reader.h"
#include "ir/text.h"
#include "tests/check.h"

#include <inttypes.h>

// Every statement, every kind of field and every form of expression.
static const char statics[] = "unit file=\"dir/a b.f90\" options=[\"arch=90\"] declared=[__m_MOD_g]\n"
                              "static kind=constant symbol=\"table.1\" bytes=4 data=00ff10a5\n"
                              "static kind=global symbol=__m_MOD_g name=g bytes=8 has_accessor is_aliasable\n";

static const char procedure[] =
    "{name=f location=3:1 is_linkable parameters=[%x.1:ptr %2:f64] result=%f.3:f64 body={\n"
    "  declare var=%w.4:object value=16:i64 location=4:0\n"
    "  copy address=&%w.4 source=&@\"table.1\" value=4:i64\n"
    "  block label=1 body={\n"
    "    if value=(lt %2 -0:f64) body={\n"
    "      exit label=1\n"
    "    } otherwise={\n"
    "      assign var=%f.3 value=(fma %2 0.1:f64 x7ff8000000000000:f64)\n"
    "    }\n"
    "  }\n"
    "  label label=2\n"
    "  repeat body={\n"
    "    goto label=2\n"
    "  }\n"
    "  declare var=%5:ptr value=(load:ptr (descriptor:2:8*:p (field:16:88:p %x.1)))\n"
    "  allocate var=%5 value=-9223372036854775808:i64 text=q location=\"inc.h\":7:2\n"
    "  free address=%5\n"
    "  atomic var=%f.3 address=&@__m_MOD_g value=(math:f64:pow %f.3 1e-300:f64)\n"
    "  print text=\"(a,\\042x\\042)\" items=[{value=%5 length=3:i64} {value=(inquiry:team_count)}]\n"
    "  stop value=(convert:i32 %2) is_error\n"
    "}}\n";

static const char unreached[] = "{name=g refusal=\"it reads a file\" refusal_location=9:3:\"  read (1) x\"}\n";

static const char region[] =
    "{procedure=main location=20:3:\"  !$acc parallel\" kind=league spreads_auto captures=[{name=a base=%a.1:ptr "
    "rank=2 dimensions=[{extent=%2:i64} {stride=%3:i64}] is_assumed_size} {name=s scalar=%s.4:f64 sharing=shared "
    "is_reduced reduction={op=max type=f64 var=%s.4}}] body={\n"
    "  loop var=%i.5:i64 lower=0:i64 upper=%2 mode=parallel levels=5 reductions=[{op=add type=f64 var=%s.4}] body={\n"
    "    call var=%s.4 callee=f_ arguments=[(index %a.1 %i.5 %3) %s.4] text=f location=22:5:\"    s = f(a)\"\n"
    "    store address=%a.1 value=%s.4\n"
    "  }\n"
    "}}\n";

static Text with_header(int version, const char *contents, size_t length)
{
    Text text = {0};
    text_format(&text, "warpfort-ir %d %zu %016" PRIx64 "\n", version, length, hash_bytes(contents, length));
    text_append(&text, contents, length);
    return text;
}

static Text sample_contents(void)
{
    Text text = {0};
    text_format(&text, "%sprocedure f_ %zu %sprocedure g_ %zu %sregion main_20 %zu %s", statics, strlen(procedure),
                procedure, strlen(unreached), unreached, strlen(region), region);
    return text;
}

// Valid until the next call.
static const char *fault_of(const char *text, size_t length)
{
    static IrContext ir;
    arena_free(&ir.arena);
    ir = (IrContext){0};
    IrReader reader = {.ir = &ir};
    const char *fault = ir_read_units(&reader, text, length, true);
    return fault ? fault : ir_read_callees(&reader);
}

static const char *fault_of_region(const char *fields)
{
    Text contents = {0};
    const char *start = "{procedure=p location=1:1 ";
    text_format(&contents, "unit file=a\nregion r %zu %s%s}\n", strlen(start) + strlen(fields) + 2, start, fields);
    const Text text = with_header(1, contents.data, contents.length);
    return fault_of(text.data, text.length);
}

static void test_round_trip_is_exact_and_lazy(void)
{
    const Text contents = sample_contents(), stored = with_header(1, contents.data, contents.length);
    IrContext ir = {0};
    Diagnostics sources = {0};
    IrReader reader = {.ir = &ir, .sources = &sources};
    CHECK(!ir_read_units(&reader, stored.data, stored.length, true) && !ir_read_callees(&reader));
    const IrUnit *unit = reader.units.items[0];
    CHECK_EQUAL(unit->procedures.count, 1);
    CHECK(!ir_read_procedure(&reader, name_of("g_")));
    CHECK_STRING(diag_source_line(&sources, (Location){unit->file, 22, 1}), "    s = f(a)");
    Text again = {0};
    ir_print_unit(&again, unit, &sources);
    CHECK_STRING(again.data, stored.data);
}

static void test_shared_expressions_stay_small(void)
{
    IrContext ir = {0};
    IrProcedure squares = {.symbol = name_of("f"), .name = name_of("f"), .result = ir_scalar(&ir, IR_F64, NULL)};
    IrExpr *value = ir_read(&ir, squares.result);
    for (int i = 0; i < 100; i++)
        value = ir_binary(&ir, IR_MULTIPLY, value, value);
    ir_assign(&(IrBuilder){.ir = &ir, .block = &squares.body}, squares.result, value);
    IrUnit unit = {0};
    VEC_PUSH(&ir.arena, &unit.procedures, &squares);
    Text text = {0}, again = {0};
    ir_print_unit(&text, &unit, NULL);
    CHECK(text.length < 3000);
    IrReader reader = {.ir = &ir};
    CHECK(!ir_read_units(&reader, text.data, text.length, true) && !ir_read_procedure(&reader, squares.symbol));
    ir_print_unit(&again, reader.units.items[0], NULL);
    CHECK_STRING(again.data, text.data);
}

static void test_later_formats(void)
{
    const Text newer = with_header(IR_FORMAT_VERSION + 1, "", 0);
    CHECK_CONTAINS(fault_of(newer.data, newer.length), "from a newer warpfort");
    CHECK_CONTAINS(fault_of_region("is_tiled"), "uses 'is_tiled', which needs a newer warpfort");
    CHECK(!fault_of_region("?weight=\"3 4\" ?is_hot is_openmp"));
}

static void test_verifier(void)
{
    static const char *const faults[][2] = {
        {"assign var=%1:i32 value=1:i32", "is not declared"},
        {"declare var=%1:i32 value=1:i64", "the value is i64, not i32"},
        {"declare var=%1:i32\ndeclare var=%1", "declared twice"},
        {"block body={\ndeclare var=%1:ptr\n}\nfree address=%1", "is not declared"},
        {"declare var=%1:object", "no size"},
        {"block label=1\nexit label=1", "cannot be reached"},
        {"block body={\nlabel label=1\n}\ngoto label=1", "cannot be reached"},
        {"label label=1\nlabel label=1", "defined twice"},
        {"loop var=%1:i32 lower=1:i32 upper=2:i32 body={\nassign var=%1 value=0:i32\n}", "index is assigned"},
        {"loop var=%1:i32 lower=1:i32 upper=2:i32 reductions=[{op=xor type=f32}]", "does not reduce f32"},
        {"stop value=(add 1:i32 1:i64)", "operands of the right types"},
        {"if value=1:i32", "the condition is i32"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Text body = {0};
        text_format(&body, "body={\n%s\n}", faults[i][0]);
        CHECK_CONTAINS(fault_of_region(body.data), faults[i][1]);
    }
}

static void test_damage_is_noticed(void)
{
    const Text contents = sample_contents(), stored = with_header(1, contents.data, contents.length);
    for (size_t i = 1; i < stored.length; i++) {
        CHECK(fault_of(stored.data, i));
        stored.data[i] ^= 2;
        CHECK(fault_of(stored.data, stored.length));
        stored.data[i] ^= 2;
    }
}

// With a checksum that fits, only the grammar and the verifier stand in the way.
static void test_damage_behind_the_checksum_does_not_crash(void)
{
    static const char replacements[] = "09-%@&#(){}[]\":. \n\\x";
    const Text contents = sample_contents();
    size_t refused = 0;
    for (size_t i = 0; i < contents.length; i++) {
        const char original = contents.data[i];
        for (size_t k = 0; k < sizeof replacements; k++) {
            contents.data[i] = replacements[k];
            Text text = with_header(1, contents.data, contents.length);
            refused += fault_of(text.data, text.length) != NULL;
            text_free(&text);
        }
        contents.data[i] = original;
    }
    CHECK(refused > contents.length * sizeof replacements / 2);
}

static void test_nesting_is_limited(void)
{
    Text body = {0};
    text_add(&body, "body={\nstop value=");
    for (int i = 0; i < 10 * IR_MAX_NESTING; i++)
        text_add(&body, "(neg ");
    CHECK_CONTAINS(fault_of_region(body.data), "nested more than");
}

int main(void)
{
    test_round_trip_is_exact_and_lazy();
    test_shared_expressions_stay_small();
    test_later_formats();
    test_verifier();
    test_damage_is_noticed();
    test_damage_behind_the_checksum_does_not_crash();
    test_nesting_is_limited();
    return 0;
}
