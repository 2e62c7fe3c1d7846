// The launcher: the C function that the host calls for a region. See abi/launch.h and abi/launcher.h.
#include "print/print.h"

#include "abi/launch.h"

#include <inttypes.h>
#include <string.h>

static const char *range_of(Printer *printer, const Root *root)
{
    const char *base = printer_name(printer, root->base);
    if (root->kind == ROOT_CELL)
        return printer_format(printer, "{%s, %s + %" PRId64 "}", base, base, ir_type_bytes(root->var->type));
    return printer_format(printer, root->kind == ROOT_RESERVED ? "array_%s.range" : "range_%s", base);
}

static const char *view_of(const Printer *printer, const IrCapture *capture)
{
    return printer_format(printer, "call->captures[%td]", capture - printer->schedule->region->captures.items);
}

static const char *label_of(const Printer *printer, Name name)
{
    return printer_string(printer, name ? name : "a temporary");
}

// Uses
// -----------------------------------------------------------------------------------------------------------------

// Prints the tables of a reach's children, and returns the two fields that refer to them.
static const char *print_reaches(Printer *printer, const Reach *parent)
{
    if (!parent->children.count)
        return "0, 0";
    const char *rows = "";
    VEC_EACH (each, &parent->children) {
        const Reach *reach = *each;
        rows =
            printer_format(printer, "%s{%s, %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %s, %s}, ",
                           rows, label_of(printer, reach->descriptor->name), reach->offset, reach->repeat, reach->step,
                           reach->descriptor->integer, reach->descriptor->bytes,
                           reach->writes ? "WF_READS | WF_WRITES" : "WF_READS", print_reaches(printer, reach));
    }
    const unsigned number = ++printer->name_count;
    printer_line(printer, "static const WfReach reaches%u[] = {%s};", number, rows);
    return printer_format(printer, "%zu, reaches%u", parent->children.count, number);
}

static const char *access_flags(const Printer *printer, const Use *use)
{
    const Root *root = use->root;
    const char *extra = "";
    if (root->kind == ROOT_CELL && !root->is_contended)
        extra = " | WF_SPARSE";
    else if (root->kind == ROOT_RESERVED)
        extra = " | WF_TEMPORARY";
    else if (root->kind == ROOT_STATIC && root->var->kind == IR_SAVED)
        extra = " | WF_PERMANENT";
    else if (root->capture && root->capture->must_be_present)
        extra = " | WF_MUST_BE_PRESENT";
    return printer_format(printer, "WF_READS%s%s", use->writes ? " | WF_WRITES" : "", extra);
}

static const char *element_bytes_of(const Printer *printer, const Use *use)
{
    const Root *root = use->root;
    if (!use->element_bytes && root->capture)
        return printer_format(printer, "%s.element_bytes", view_of(printer, root->capture));
    const int64_t own = root->descriptor ? root->descriptor->bytes : root->var ? root->var->bytes : 0;
    return printer_format(printer, "%" PRId64, use->element_bytes ? use->element_bytes : own);
}

static void print_uses(Printer *printer, const char *array, const UseVec *uses)
{
    if (!uses->count)
        return;
    const char **reaches = ARENA_ARRAY(&printer->schedule->ir->scratch, const char *, uses->count);
    for (size_t i = 0; i < uses->count; i++)
        reaches[i] = print_reaches(printer, &uses->items[i].reach);
    printer_line(printer, "WfUse %s[] = {", array);
    for (size_t i = 0; i < uses->count; i++) {
        const Use *use = &uses->items[i];
        const char *base = printer_name(printer, use->root->base), *range = range_of(printer, use->root);
        const char *touched = use->first_byte ? printer_format(printer, "wf_touched(%s, %s, %s, %s)", range, base,
                                                               printer_expr(printer, use->first_byte),
                                                               printer_expr(printer, use->end_byte))
                                              : range;
        printer_line(printer, "{%s, %s, %s, %s, %s, %s, %s, 0, 0},", label_of(printer, use->root->name), base, range,
                     touched, access_flags(printer, use), element_bytes_of(printer, use), reaches[i]);
    }
    printer_line(printer, "};");
    printer_line(printer, "wf_use(call, %s, %zu);", array, uses->count);
}

static void print_release(Printer *printer, const char *array, const UseVec *uses)
{
    if (uses->count)
        printer_line(printer, "wf_release(call, %s, %zu);", array, uses->count);
}

static Use *find_use(const UseVec *uses, const Root *root)
{
    VEC_EACH (use, uses)
        if (use->root == root)
            return use;
    return NULL;
}

// What several launches need is copied once for the whole region, if it is not present.
static UseVec uses_of_region(const Schedule *schedule)
{
    UseVec uses = {0};
    VEC_EACH (launch, &schedule->launches)
        VEC_EACH (use, &(*launch)->uses) {
            const Root *root = use->root;
            if (!schedule->launches_repeatedly || root->kind == ROOT_CELL || root->kind == ROOT_RESERVED ||
                (root->capture && root->capture->is_assumed_size))
                continue;
            if (!find_use(&uses, root))
                VEC_PUSH(&schedule->ir->scratch, &uses, (Use){.root = root});
            find_use(&uses, root)->writes |= use->writes;
        }
    const IrBlock statements = ir_statements(schedule->ir, &schedule->host);
    VEC_EACH (statement, &statements) {
        Use *stored = (*statement)->kind == IR_STORE
                          ? find_use(&uses, roots_find(&schedule->roots, address_base((*statement)->address)))
                          : NULL;
        if (stored)
            stored->writes = true;
    }
    return uses;
}

// Launches
// -------------------------------------------------------------------------------------------------------------

static void print_geometry(Printer *printer, const Launch *launch)
{
    const Kernel *kernel = launch->kernel;
    const char *limit = printer_format(printer, "%" PRId64, launch->max_blocks), *sizes = "", *names = NULL;
    VEC_EACH (part, &launch->scratch) {
        sizes = printer_format(printer, "%s%s, ", sizes, printer_expr(printer, part->bytes));
        names = names ? printer_format(printer, "%s, %s", names, part->name) : part->name;
    }
    printer_line(printer, "const int64_t sizes[] = {%s0};", sizes);
    if (launch->is_for_cpu || launch->has_private_scratch)
        limit = printer_format(printer, "wf_limit_blocks(call, &%s_kernel, %d, %s, sizes, %zu)", kernel->name,
                               kernel->threads, limit, launch->scratch.count);
    if (kernel->shape == KERNEL_FLAT && !launch->is_for_cpu)
        printer_line(printer, "const WfGeometry geometry = wf_fit_points(extents, %d, %d, %s);", kernel->threads,
                     launch->row_threads, limit);
    else
        printer_line(printer, "const WfGeometry geometry = wf_fit_blocks(extents[0], %d, %s);", kernel->threads,
                     launch->max_blocks ? limit : "1");
    if (!launch->scratch.count)
        return;
    const char *blocks = printer_name(printer, launch->blocks);
    printer_line(printer, "const int64_t %s = wf_block_count(&geometry);", blocks);
    printer_line(printer, "char *scratch[%zu];", launch->scratch.count);
    printer_line(printer, "wf_share_scratch(call, scratch, sizes, %zu, %s, %s);", launch->scratch.count, blocks,
                 printer_string(printer, names));
}

static void print_kernel_call(Printer *printer, const Launch *launch, const Kernel *kernel, const char *geometry)
{
    // In a kernel's arguments, a root is its address on the device.
    Arena *scratch = &printer->schedule->ir->scratch;
    Printer inside = *printer;
    inside.spellings = map_copy(scratch, &printer->spellings);
    for (size_t i = 0; i < launch->uses.count; i++)
        map_put(scratch, &inside.spellings, launch->uses.items[i].root->base,
                printer_format(printer, "uses[%zu].device", i));
    for (size_t i = 0; i < launch->scratch.count; i++)
        map_put(scratch, &inside.spellings, launch->scratch.items[i].start, printer_format(printer, "scratch[%zu]", i));

    printer_line(&inside, "wf_launch(call, &%s_kernel, %s, &(%s_arguments){", kernel->name, geometry, kernel->name);
    printer_line(&inside, "%s,",
                 print_kernel_flags(printer->schedule, launch, kernel) & WF_KERNEL_LOGS ? "wf_log(call)" : "0");
    VEC_EACH (argument, &kernel->arguments)
        printer_line(&inside, "%s,", printer_expr(&inside, argument->value));
    printer_line(&inside, "}, sizeof(%s_arguments));", kernel->name);
}

static void print_launch(Printer *printer, const Launch *launch)
{
    printer_line(printer, "{");
    printer_line(printer, "const int64_t extents[] = {%s, %s, %s};", printer_expr(printer, launch->extents[0]),
                 printer_expr(printer, launch->extents[1]), printer_expr(printer, launch->extents[2]));
    printer_line(printer, "if (extents[0] > 0 && extents[1] > 0 && extents[2] > 0) {");
    print_uses(printer, "uses", &launch->uses);
    print_geometry(printer, launch);
    print_kernel_call(printer, launch, launch->kernel, "&geometry");
    if (launch->combine)
        print_kernel_call(printer, launch, launch->combine,
                          printer_format(printer, "&(WfGeometry){{1, 1, 1}, {%d, 1, 1}}", launch->combine->threads));
    print_release(printer, "uses", &launch->uses);
    printer_line(printer, "}");
    printer_line(printer, "}");
}

static void print_separation_check(Printer *printer, const IrVar *result, const UseVec *uses)
{
    const char *ranges[2] = {"", ""};
    size_t written = 0;
    VEC_EACH (use, uses) {
        ranges[use->writes] = printer_format(printer, "%s%s, ", ranges[use->writes], range_of(printer, use->root));
        written += use->writes;
    }
    printer_line(printer, "%s = wf_are_separate((WfRange[]){%s%s}, %zu, %zu);", printer_name(printer, result),
                 ranges[1], ranges[0], written, uses->count);
}

static bool print_host_statement(Printer *printer, const IrStmt *statement)
{
    const Schedule *schedule = printer->schedule;
    const HostAction *action = map_get(&schedule->actions, statement);
    if (action && action->launch)
        print_launch(printer, action->launch);
    else if (action)
        print_separation_check(printer, statement->var, &action->must_be_separate);
    if (statement->kind == IR_STORE)
        printer_line(printer, "wf_poke(call, %s, (%s[]){%s}, %" PRId64 ");", printer_expr(printer, statement->address),
                     printer_type(printer, statement->value->type), printer_expr(printer, statement->value),
                     ir_type_bytes(statement->value->type));
    if (statement->kind == IR_DECLARE && statement->var->kind == IR_OBJECT)
        VEC_EACH (root, &schedule->roots.list)
            if ((*root)->var == statement->var)
                printer_line(printer, "%s = wf_renew_array(call, &array_%s, %s, %s);",
                             printer_name(printer, (*root)->base), printer_name(printer, (*root)->base),
                             printer_expr(printer, statement->value), label_of(printer, statement->var->name));
    return action || statement->kind == IR_STORE;
}

// The launcher's start and end
// -----------------------------------------------------------------------------------------

static void define(Printer *printer, IrVarSet *defined, IrVar *var, const char *value)
{
    if (var && ir_set_add(printer->schedule->ir, defined, var))
        printer_line(printer, "%s%s = %s;", printer_type(printer, var->type), printer_name(printer, var), value);
}

static void print_capture(Printer *printer, IrVarSet *defined, const IrCapture *capture)
{
    const char *view = view_of(printer, capture);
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
    printer_line(printer, "%s(call, &%s, &%s, %" PRId64 ", %d);", function, printer_name(printer, var),
                 view_of(printer, scalar->capture), ir_type_bytes(var->type), scalar->is_on_device);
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
        define(printer, defined, root->base, printer_format(printer, "%s.base", view_of(printer, root->capture)));
        printer_line(printer, "const WfRange range_%s = wf_view_range(&%s);", base, view_of(printer, root->capture));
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

static void print_hoisted(Printer *printer, IrVarSet *defined, const Hoisted *hoisted, Map *descriptors)
{
    const Schedule *schedule = printer->schedule;
    IrExpr *address = hoisted->load->operands[0];
    const IrExpr *descriptor = address_find_step(address, IR_DESCRIPTOR);
    const char *type = printer_type(printer, hoisted->var->type);
    const char *within = range_of(printer, roots_find(&schedule->roots, address_base(address)));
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
    if (hoisted->var->type == IR_PTR)
        printer_line(printer, "const WfRange range_%s = range_%s;", printer_name(printer, hoisted->var), copy);
}

static void print_start(Printer *printer, const Map *statics)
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
    VEC_EACH (capture, &region->captures)
        print_capture(printer, &defined, capture);
    VEC_EACH (scalar, &schedule->scalars)
        print_scalar_transfer(printer, "wf_get_scalar", scalar);
    VEC_EACH (root, &schedule->roots.list)
        print_root(printer, &defined, *root, statics);
    Map descriptors = {0};
    VEC_EACH (hoisted, &schedule->hoisted)
        print_hoisted(printer, &defined, hoisted, &descriptors);
    // A kernel may take a scalar that only other kernels declare, and that has no value yet.
    VEC_EACH (launch, &schedule->launches)
        VEC_EACH (argument, &(*launch)->kernel->arguments)
            if (argument->value->var == argument->var)
                define(printer, &defined, argument->var,
                       printer_expr(printer, ir_zero(schedule->ir, argument->var->type)));
    printer_declare_locals(printer, &schedule->host, &defined);
}

void print_host_code(const Schedule *schedule, Text *out)
{
    print_kernels_for_host(schedule, out);
    Printer printer = {schedule, out, DIALECT_LAUNCHER, .print_special = print_host_statement};
    Map statics = {0};
    VEC_EACH (root, &schedule->roots.list)
        if ((*root)->kind == ROOT_STATIC)
            map_put(&schedule->ir->scratch, &statics, *root, declare_static(&printer, (*root)->var));

    printer_line(&printer, "void %s(WfCall *call) {", schedule->region->symbol);
    print_start(&printer, &statics);
    const UseVec uses = uses_of_region(schedule);
    print_uses(&printer, "region_uses", &uses);
    printer_block(&printer, &schedule->host);
    VEC_EACH (root, &schedule->roots.list)
        if ((*root)->kind == ROOT_RESERVED)
            printer_line(&printer, "wf_drop_array(call, &array_%s);", printer_name(&printer, (*root)->base));
    print_release(&printer, "region_uses", &uses);
    VEC_EACH (scalar, &schedule->scalars)
        if (ir_set_has(&schedule->returned, scalar->capture->scalar))
            print_scalar_transfer(&printer, "wf_put_scalar", scalar);
    printer_line(&printer, "}\n");
}
