#include "runtime/cuda/driver.h"

#include <dlfcn.h>

CudaDriver wf_cuda;

const char *wf_cuda_error_text(CudaResult result)
{
    const char *text = NULL;
    return wf_cuda.error_text(result, &text) == CUDA_OK && text ? text : "an unknown error of the CUDA driver";
}

const char *wf_cuda_load(void)
{
    static const struct {
        const char *symbol;
        void **place;
    } functions[] = {
#define CUDA_ROW(name, symbol, parameters) {#symbol, (void **)&wf_cuda.name},
        CUDA_FUNCTIONS(CUDA_ROW)
#undef CUDA_ROW
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return "no NVIDIA driver";
    for (size_t index = 0; index < sizeof functions / sizeof *functions; index++) {
        *functions[index].place = dlsym(library, functions[index].symbol);
        if (!*functions[index].place)
            return "the NVIDIA driver is too old";
    }
    CudaResult result = wf_cuda.initialise(0);
    return result == CUDA_OK ? NULL : wf_cuda_error_text(result);
}
