// tests/check.h: assertions for the C tests. A failed check prints its place and its values, and ends the test.
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK_OR_FAIL(holds, ...)                                         \
    do {                                                                  \
        if (!(holds)) {                                                   \
            fprintf(stderr, "%s:%d: check failed: ", __FILE__, __LINE__); \
            fprintf(stderr, __VA_ARGS__);                                 \
            fputc('\n', stderr);                                          \
            exit(1);                                                      \
        }                                                                 \
    } while (0)

#define CHECK(condition) CHECK_OR_FAIL(condition, "%s", #condition)

// For integers.
#define CHECK_EQUAL(actual, expected)                                                             \
    do {                                                                                          \
        const long long actual_ = (long long)(actual), expected_ = (long long)(expected);         \
        CHECK_OR_FAIL(actual_ == expected_, "%s is %lld, not %lld", #actual, actual_, expected_); \
    } while (0)

#define CHECK_STRING(actual, expected)                                                             \
    do {                                                                                           \
        const char *actual_ = (actual), *expected_ = (expected);                                   \
        CHECK_OR_FAIL(actual_ && !strcmp(actual_, expected_), "%s is \"%s\", not \"%s\"", #actual, \
                      actual_ ? actual_ : "(null)", expected_);                                    \
    } while (0)

#define CHECK_CONTAINS(text, part)                                                               \
    do {                                                                                         \
        const char *text_ = (text), *part_ = (part);                                             \
        CHECK_OR_FAIL(text_ &&strstr(text_, part_), "\"%s\" is not in %s: \"%s\"", part_, #text, \
                      text_ ? text_ : "(null)");                                                 \
    } while (0)
