// base/name.h: interned strings. Two Names are equal exactly when their pointers are, and they live until exit.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef const char *Name;

Name name_intern(const char *text, size_t length);
Name name_of(const char *text);

// FNV-1a. The value is the same on every machine and in every release.
uint64_t hash_bytes(const void *bytes, size_t length);
