#include "link/cuda_libraries.h"

#include "base/file.h"

#include <string.h>

static const struct {
    const char *name;
    const char *files[2]; // none where warpfort's runtime has the functions
} libraries[] = {
    {"cublas", {"cublas", "cublasLt"}},
    {"cufft", {"cufft"}},
    {"cufftw", {"cufftw", "cufft"}},
    {"curand", {"curand"}},
    {"cusolver", {"cusolver", "cublas"}},
    {"cusparse", {"cusparse"}},
    {"cutensor", {"cutensor"}},
    {"cupti", {"cupti"}},
    {"nccl", {"nccl"}},
    {"nvtx", {0}},
    {"nvtx3", {0}},
};

bool cuda_library_is_known(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (!name[0] || !strcmp(name, libraries[i].name))
            return true;
    return false;
}

// One that is needed but in no toolkit is left for the linker to find, or to miss.
static void add_file(Toolchain *tools, Command *command, const char *file, bool is_needed)
{
    StringVec folders = toolchain_cuda_folders(tools);
    VEC_EACH (folder, &folders) {
        const char *path = arena_format(tools->arena, "%slib%s.so", *folder, file);
        if (file_is_regular(path)) {
            command_add(tools, command, "-L", *folder, path, "-Xlinker", "-rpath", "-Xlinker", *folder, NULL);
            return;
        }
    }
    command_add(tools, command, is_needed ? arena_format(tools->arena, "-l%s", file) : NULL, NULL);
}

void cuda_libraries_add(Toolchain *tools, Command *command, StringVec names)
{
    command_add(tools, command, "-Wl,--push-state,--as-needed", NULL);
    VEC_EACH (name, &names)
        for (size_t i = 0; i < COUNT_OF(libraries); i++) {
            const bool is_named = !strcmp(*name, libraries[i].name);
            for (size_t k = 0; (is_named || !**name) && k < COUNT_OF(libraries[i].files) && libraries[i].files[k]; k++)
                add_file(tools, command, libraries[i].files[k], is_named);
        }
    // As under nvfortran, using a library's module is enough.
    static const char *const with_modules[] = {"cufft", "curand", "cudart"};
    for (size_t i = 0; i < COUNT_OF(with_modules); i++)
        add_file(tools, command, with_modules[i], false);
    command_add(tools, command, "-Wl,--pop-state", NULL);
}
