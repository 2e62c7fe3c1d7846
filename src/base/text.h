// base/text.h: a growing string on the heap. A zeroed Text is empty.
#pragma once
#include <stdarg.h>
#include <stddef.h>

typedef struct Text {
    char *data; // NUL-terminated, or NULL while empty
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_add_char(Text *text, char character);
void text_format(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vformat(Text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
// Appends any bytes as a quoted C string literal in plain ASCII.
void text_add_c_string(Text *text, const char *bytes, size_t length);
// Never NULL.
const char *text_string(const Text *text);
void text_free(Text *text);
