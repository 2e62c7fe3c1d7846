// The launcher, the C function that the host calls for a region: its start and its end.
#include "print/launcher.h"

#include "abi/launch.h"
#include "ir/descriptor.h"
#include "print/preamble.h"

#include <inttypes.h>
#include <string.h>

static void define(Printer *printer, IrVarSet *defined, IrVar *var, const char *value)
{
    if (var && ir_set_add(printer->schedule->ir, defined, var))
        printer_line(printer, "%s%s = %s;", printer_type(printer, var->type), printer_name(printer, var), value);
}

static void print_capture(Printer *printer, IrVarSet *defined, const IrCapture *capture)
{
    const char *view = launcher_view(printer, capture);
    define(printer, defined, capture->base, printer_format(printer, "%s.base", view));
    define(printer, defined, capture->element_bytes, printer_format(printer, "%s.element_bytes", view));
    for (int i = 0; i < capture->rank; i++) {
        const IrCapturedDimension *dimension = &capture->dimensions[i];
        define(printer, defined, dimension->lower, printer_format(printer, "%s.dimensions[%d].lower", view, i));
        define(printer, defined, dimension->extent, printer_format(printer, "%s.dimensions[%d].extent", view, i));
        define(printer, defined, dimension->stride, printer_format(printer, "%s.dimensions[%d].stride", view, i));
    }
    if (capture->scalar)
        define(printer, defined, capture->scalar,
               printer_expr(printer, ir_zero(printer->schedule->ir, capture->scalar->type)));
}

static void print_scalar_transfer(Printer *printer, const char *function, const CapturedScalar *scalar)
{
    const IrVar *var = scalar->capture->scalar;
    const char *view = launcher_view(printer, scalar->capture), *is_on_device = scalar->is_on_device ? "1" : "0";
    if (scalar->is_on_device && scalar->capture->bounds_loop && !ir_set_has(&printer->schedule->returned, var))
        is_on_device = printer_format(printer, "wf_was_written(call, %s.base)", view);
    printer_line(printer, "%s(call, &%s, &%s, %" PRId64 ", %s);", function, printer_name(printer, var), view,
                 ir_type_bytes(var->type), is_on_device);
}

// Gives a static variable a C name at file scope. Regions of one module share it, and so do all modules.
static const char *declare_static(Printer *printer, const IrVar *var)
{
    const char *name = printer_format(printer, "wf_static_%016" PRIx64, hash_bytes(var->symbol, strlen(var->symbol)));
    const char *symbol = printer_string(printer, var->symbol);
    printer_line(printer, "#ifndef %s\n#define %s %s", name, name, name);
    if (var->kind == IR_SAVED) {
        printer_line(printer, "__attribute__((weak, aligned(16))) unsigned char %s[%" PRId64 "] =", name,
                     var->bytes ? var->bytes : 1);
        print_bytes(printer, var->data, var->data ? var->bytes : 0);
    } else {
        printer_line(printer, var->has_accessor ? "void *%s(void) __asm__(%s);" : "extern char %s[] __asm__(%s);", name,
                     symbol);
    }
    printer_line(printer, "#endif");
    return printer_format(printer, var->has_accessor ? "%s()" : "(char *)%s", name);
}

static void print_root(Printer *printer, IrVarSet *defined, const Root *root, const Map *statics)
{
    const char *base = printer_name(printer, root->base);
    switch (root->kind) {
    case ROOT_CAPTURE:
        define(printer, defined, root->base, printer_format(printer, "%s.base", launcher_view(printer, root->capture)));
        printer_line(printer, "const WfRange range_%s = wf_view_range(&%s);", base,
                     launcher_view(printer, root->capture));
        break;
    case ROOT_STATIC:
        define(printer, defined, root->base, map_get(statics, root));
        printer_line(printer, "const WfRange range_%s = {%s, %s + %" PRId64 "};", base, base, base, root->var->bytes);
        break;
    case ROOT_RESERVED:
        define(printer, defined, root->base, "0");
        printer_line(printer, "WfUse array_%s = {0};", base);
        break;
    case ROOT_CELL:
        define(printer, defined, root->var, printer_expr(printer, ir_zero(printer->schedule->ir, root->var->type)));
        define(printer, defined, root->base, printer_format(printer, "(char *)&%s", printer_name(printer, root->var)));
        break;
    case ROOT_FOLLOWED: // with the load that it comes from
        break;
    }
}

// Where the launcher may read: nowhere, for a component that the object's dynamic type lacks.
static const char *readable_range(Printer *printer, IrExpr *address)
{
    const Root *root = roots_find(&printer->schedule->roots, address_base(address));
    const char *range = launcher_range(printer, root), *type = launcher_type(printer, root);
    if (!type || !address_owner(address))
        return range;
    return printer_format(printer, "(wf_type_extends(%s, %" PRId32 ") ? %s : (WfRange){0})", type,
                          address_owner(address), range);
}

static void print_hoisted(Printer *printer, IrVarSet *defined, const Hoisted *hoisted, Map *descriptors)
{
    const Schedule *schedule = printer->schedule;
    IrExpr *address = hoisted->load->operands[0];
    const IrExpr *descriptor = address_find_step(address, IR_DESCRIPTOR);
    const char *type = printer_type(printer, hoisted->var->type);
    const char *within = readable_range(printer, address);
    if (!descriptor) {
        define(printer, defined, hoisted->var,
               printer_format(printer, "WF_PEEK(%s, %s, %s)", type, printer_expr(printer, address), within));
        return;
    }
    const char *copy = map_get(descriptors, descriptor);
    if (!copy) {
        copy = printer_format(printer, "descriptor%u", ++printer->name_count);
        map_put(&schedule->ir->scratch, descriptors, descriptor, copy);
        printer_line(printer, "WfDescriptor %s;", copy);
        printer_line(printer,
                     "const WfRange range_%s = wf_peek_descriptor(call, &%s, %s, %" PRId64 ", %" PRId64 ", %s);", copy,
                     copy, printer_expr(printer, descriptor), descriptor->integer, descriptor->bytes, within);
    }
    define(printer, defined, hoisted->var,
           printer_format(printer, "*(%s*)((char *)&%s + %" PRId64 ")", type, copy,
                          address == descriptor ? 0 : address->integer));
    if (hoisted->var->type != IR_PTR)
        return;
    printer_line(printer, "const WfRange range_%s = range_%s;", printer_name(printer, hoisted->var), copy);
    if (descriptor->bytes == WF_DYNAMIC_BYTES)
        printer_line(printer, "const WfType *type_%s = wf_peeked_type(&%s, %s, %" PRId64 ");",
                     printer_name(printer, hoisted->var), copy, printer_expr(printer, descriptor),
                     ir_descriptor_bytes((int)descriptor->integer));
}

// Returns the variables that it gives a value.
static IrVarSet print_start(Printer *printer, const Map *statics)
{
    const Schedule *schedule = printer->schedule;
    const IrRegion *region = schedule->region;
    printer_line(printer, "static const WfSite site = {%s, %s, %u, %d};",
                 printer_string(printer, region->location.file), printer_string(printer, region->procedure),
                 region->location.line, region->is_openmp);
    printer_line(printer, "wf_begin(call, &site);");
    IrVarSet defined = {0};
    define(printer, &defined, schedule->asked_gangs, "call->gangs");
    define(printer, &defined, schedule->asked_threads, "call->vector_length");
    define(printer, &defined, schedule->device_number, "call->device_number");
    VEC_EACH (capture, &region->captures)
        print_capture(printer, &defined, capture);
    VEC_EACH (scalar, &schedule->scalars)
        print_scalar_transfer(printer, "wf_get_scalar", scalar);
    VEC_EACH (root, &schedule->roots.list)
        print_root(printer, &defined, *root, statics);
    Map descriptors = {0};
    VEC_EACH (hoisted, &schedule->hoisted)
        print_hoisted(printer, &defined, hoisted, &descriptors);
    return defined;
}

static void print_locals(Printer *printer, IrVarSet *defined)
{
    const Schedule *schedule = printer->schedule;
    // A kernel may take a scalar that only other kernels declare, and that has no value yet.
    VEC_EACH (launch, &schedule->launches)
        VEC_EACH (argument, &(*launch)->kernel->arguments)
            if (argument->value->var == argument->var)
                define(printer, defined, argument->var,
                       printer_expr(printer, ir_zero(schedule->ir, argument->var->type)));
    printer_declare_locals(printer, &schedule->host, defined);
}

static void print_program(Printer *printer, Preamble *preamble)
{
    Text program = {0}, *out = printer->out;
    printer->out = &program;
    printer->preamble = preamble;
    printer_block(printer, &printer->schedule->host);
    printer->out = out;
    printer->preamble = NULL;
    text_format(out, "%s%s", text_string(&preamble->text), text_string(&program));
    text_free(&preamble->text);
    text_free(&program);
}

void print_host_code(const Schedule *schedule, Text *out)
{
    print_kernels_for_host(schedule, out);
    Printer printer = {schedule, out, DIALECT_LAUNCHER, .print_special = launcher_print_statement};
    Map statics = {0};
    VEC_EACH (root, &schedule->roots.list)
        if ((*root)->kind == ROOT_STATIC)
            map_put(&schedule->ir->scratch, &statics, *root, declare_static(&printer, (*root)->var));

    printer_line(&printer, "WF_LAUNCHER(%s) void %s(WfCall *call) {", schedule->spares_host ? "O0" : "Og",
                 schedule->region->symbol);
    IrVarSet defined = print_start(&printer, &statics);
    Preamble preamble = preamble_start(schedule, &defined);
    print_locals(&printer, &defined);
    const UseVec uses = launcher_region_uses(schedule);
    launcher_print_uses(&printer, "region_uses", &uses);
    print_program(&printer, &preamble);
    VEC_EACH (root, &schedule->roots.list)
        if ((*root)->kind == ROOT_RESERVED)
            printer_line(&printer, "wf_drop_array(call, &array_%s);", printer_name(&printer, (*root)->base));
    launcher_print_release(&printer, "region_uses", &uses);
    VEC_EACH (scalar, &schedule->scalars)
        if (ir_set_has(&schedule->returned, scalar->capture->scalar))
            print_scalar_transfer(&printer, "wf_put_scalar", scalar);
    printer_line(&printer, "}\n");
}
