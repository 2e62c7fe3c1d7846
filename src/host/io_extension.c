// Mends input and output statements that use nvfortran's extensions.
#include "host/rewriter.h"

#include <ctype.h>
#include <string.h>

// As in (a, i) or (3f). Quoted text does not count.
static bool lacks_a_width(const char *format)
{
    char quote = 0;
    for (const char *at = format; *at; at++) {
        if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = quote ? 0 : *at;
        if (quote || at == format || !strchr("IFGifg", *at) || isalpha((unsigned char)at[-1]))
            continue;
        const char next = at[1 + strspn(at + 1, " ")];
        if (next == ',' || next == ')')
            return true;
    }
    return false;
}

// The flag that allows them also refuses E0.d, and accepts bad input, so only a file that needs it gets it.
static void note_formats(Rewriter *rewriter, const Stmt *stmt)
{
    if (stmt->kind == STMT_FORMAT)
        rewriter->needs_default_widths |= lacks_a_width(text_of(rewriter, stmt->span));
    for (size_t i = 0; stmt->kind == STMT_IO && i < stmt->controls.count; i++) {
        const Expr *control = stmt->controls.items[i];
        if (control->kind == EXPR_STRING && control->keyword == name_of("fmt"))
            rewriter->needs_default_widths |= lacks_a_width(control->name);
    }
}

// The layout of list-directed output is the compiler's choice, so any format that takes every item will do.
static void mend_list_without_advance(Rewriter *rewriter, const Stmt *write)
{
    const Expr *layout = expr_find_keyword(&write->controls, "fmt");
    if (layout && layout->kind == EXPR_STAR && expr_find_keyword(&write->controls, "advance"))
        patch_substitute(&rewriter->patch, layout->span, "'" FORMAT_LIKE_A_LIST "'");
}

static bool says(const Expr *control, const char *word)
{
    return control && control->kind == EXPR_STRING && !strcasecmp(control->name, word);
}

// A binary file is unformatted, with no marks between its records.
static void mend_binary_form(Rewriter *rewriter, const Stmt *open)
{
    const Expr *form = expr_find_keyword(&open->controls, "form");
    const Expr *access = expr_find_keyword(&open->controls, "access");
    if (!says(form, "binary") ||
        (access && !says(access, "sequential") && !says(access, "direct") && !says(access, "stream")))
        return;
    patch_substitute(&rewriter->patch, form->span, access ? "'unformatted'" : "'unformatted', access='stream'");
    if (says(access, "sequential"))
        patch_substitute(&rewriter->patch, access->span, "'stream'");
}

void mend_io(Rewriter *rewriter, const Stmt *stmt)
{
    note_formats(rewriter, stmt);
    if (stmt->kind == STMT_IO && stmt->name == name_of("write"))
        mend_list_without_advance(rewriter, stmt);
    if (stmt->kind == STMT_IO && stmt->name == name_of("open"))
        mend_binary_form(rewriter, stmt);
}
