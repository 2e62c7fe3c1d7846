// tests/runtime/prelude_kernels.h: uses all of abi/device.h, as printed kernels do, in each of its three forms.
#pragma once
#include "abi/device.h"
#include "tests/runtime/arguments.h"

WF_CONSTANT wf_i32 primes[] = {2, 3, 5, 7};

WF_OUTLINED wf_i64 fibonacci(wf_i64 n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

// Each of these uses 8 zeroed bytes at `cell`, leaves them so, and counts what goes wrong.
#define CHECK_REPLACE(T)                                                                      \
    {                                                                                         \
        wf_##T expected = 1;                                                                  \
        wrong += wf_atomic_replace_##T(cell, &expected, 2) || expected != 0;                  \
        wrong += !wf_atomic_replace_##T(cell, &expected, 2) || wf_atomic_load_##T(cell) != 2; \
        *(wf_##T *)cell = 0;                                                                  \
    }
#define CHECK_ADD(T) wrong += wf_atomic_add_##T(cell, 3) != 0 || wf_atomic_add_##T(cell, -3) != 3;
#define CHECK_INTEGER(T)                                                                                             \
    wrong += wf_atomic_min_##T(cell, -4) != 0 || wf_atomic_max_##T(cell, 6) != -4 || wf_atomic_or_##T(cell, 1) != 6; \
    wrong += wf_atomic_and_##T(cell, 5) != 7 || wf_atomic_xor_##T(cell, 5) != 5;

WF_FUNCTION wf_i32 wrong_atomics(char *cell)
{
    wf_i32 wrong = 0;
    CHECK_REPLACE(i8) CHECK_REPLACE(i16) CHECK_REPLACE(i32) CHECK_REPLACE(i64) CHECK_REPLACE(f32) CHECK_REPLACE(f64);
    CHECK_ADD(i32) CHECK_ADD(i64) CHECK_ADD(f32) CHECK_ADD(f64) CHECK_INTEGER(i32) CHECK_INTEGER(i64);
    wf_c32 expected = wf_atomic_load_c32(cell);
    return wrong + !wf_atomic_replace_c32(cell, &expected, expected);
}

// `from` is 16 bytes of zeros, and `to` is 16 more, which get the count.
WF_FUNCTION void check_everything(Arguments args)
{
    WF_ALIGNED char local[16] = {0};
    char *heap = wf_allocate(16);
    wf_copy(heap, args.from, 16);
    wf_i32 wrong = wrong_atomics(local) + wrong_atomics(heap) + wrong_atomics(args.to) + (fibonacci(args.count) != 55);
    wf_free(heap);
    WF_UNROLL(2)
    for (wf_i32 index = 0; index < 4; index++)
        wrong += primes[index] < 2 || WF_READ_ONLY(wf_i8, args.from + index) != 0;
    wrong += WF_READ_ONLY(wf_bool, args.from) || WF_READ_ONLY(char *, args.from) || WF_READ_ONLY(wf_i64, args.from);
    wrong += WF_READ_ONLY(wf_c32, args.from).im != 0 || WF_READ_ONLY(wf_c64, args.from).im != 0;
    *(wf_i32 *)args.to += wrong;
    if (wrong) {
        wf_record record = wf_print_begin(args.log, 2, 5, 0, 0);
        wf_print_text(&record, "wrong", 5);
        wf_print_i32(&record, wrong);
        wf_print_end(&record);
        wf_stop(args.log, 1, 1, wrong, 0, 0, "prelude", 1);
    }
}

#if WF_ON_DEVICE
WF_KERNEL(prelude_kernel, Arguments, 32, 1)
{
    WF_SHARED(cell, 8);
    wf_c32 small = {(wf_f32)wf_thread(x), 0};
    wf_c64 large = {0, (wf_f64)wf_thread(x)};
    wf_f64 sum = wf_shuffle_down_c32(small, 1).re;
    sum += wf_shuffle_down_c64(large, 2).im;
    sum += wf_shuffle_down_i8((wf_i8)wf_thread(x), 3);
    sum += wf_shuffle_down_i16((wf_i16)wf_thread(x), 4);
    sum += wf_shuffle_down_i32(wf_thread(x), 5);
    sum += (wf_f64)wf_shuffle_down_i64(wf_thread(x), 6);
    if (wf_thread(x) == 1)
        *(wf_i64 *)cell = 0;
    wf_barrier();
    if (wf_thread(x) == 0 && wf_block(x) == wf_grid_size(x) - 1) {
        check_everything(args);
        *(wf_i32 *)args.to += wrong_atomics(cell) + (sum != 21) + (wf_block_size(x) != 32);
    }
}
#endif

#ifndef __CUDACC_RTC__
WF_CPU_KERNEL(prelude_cpu, Arguments)
{
    check_everything(args);
}
#endif
