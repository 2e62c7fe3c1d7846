// tests/runtime/arguments.h: the one parameter of every test kernel, which the mock driver has to copy.
#pragma once

typedef struct Arguments {
    char *to, *from;
    long long first, count;
    void *log;
} Arguments;
