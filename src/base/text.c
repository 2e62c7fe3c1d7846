#include "base/text.h"

#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Lengthens the text and returns the new part.
static char *extend(Text *text, size_t length)
{
    if (text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 64;
        text->data = checked_realloc(text->data, text->capacity);
    }
    char *added = text->data + text->length;
    text->length += length;
    added[length] = '\0';
    return added;
}

void text_append(Text *text, const char *bytes, size_t length)
{
    if (length)
        memcpy(extend(text, length), bytes, length);
}

void text_add(Text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_add_char(Text *text, char character)
{
    *extend(text, 1) = character;
}

void text_vformat(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char usual[512]; // so that most text is formatted only once
    const size_t length = (size_t)vsnprintf(usual, sizeof usual, format, again);
    va_end(again);
    if (length < sizeof usual)
        memcpy(extend(text, length), usual, length);
    else
        vsnprintf(extend(text, length), length + 1, format, arguments);
}

void text_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_add_c_string(Text *text, const char *bytes, size_t length)
{
    static const char octal[] = "01234567";
    text_add_char(text, '"');
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        // '?' could start a trigraph.
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\' || byte == '?')
            text_append(text, (char[]){'\\', octal[byte >> 6], octal[byte >> 3 & 7], octal[byte & 7]}, 4);
        else
            text_add_char(text, (char)byte);
    }
    text_add_char(text, '"');
}

const char *text_string(const Text *text)
{
    return text->data ? text->data : "";
}

void text_free(Text *text)
{
    free(text->data);
    *text = (Text){0};
}
