// Finds the compilers, the CUDA toolkit and cufc's own installation.
#include "driver/tools/toolchain.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/files.h"
#include "driver/tools/process.h"
#include "driver/tools/words.h"

#include <stdlib.h>
#include <string.h>

static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = g_getenv(name);
    return value && *value ? value : otherwise;
}

// The folder above the one that really holds `program`.
static const char *installation_of(const char *program)
{
    char *real = realpath(program, NULL);
    return path_folder(path_folder(real ? arena_adopt(real, free) : program));
}

// Where nvcc says that its toolkit is. Conda, NVIDIA's HPC SDK and wrappers keep the two apart.
static const char *reported_root(const char *nvcc)
{
    static const char BEFORE[] = "#$ TOP=";
    const char *output;
    process_wait(process_start(WORDS(nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null")), &output);
    const char *line = strstr(output, BEFORE);
    if (!line)
        return installation_of(nvcc);
    line += strlen(BEFORE);
    return installation_of(
        path_join(text_copy(line, strcspn(line, "\n")), "include/cuda_runtime.h"));
}

static void add_toolkit_part(Toolchain *tools, const char *root)
{
    const char *libraries = path_join(root, "lib64");
    if (!g_file_test(libraries, G_FILE_TEST_IS_DIR))
        libraries = path_join(root, "lib");
    if (text_equal(root, "/usr") || !g_file_test(libraries, G_FILE_TEST_IS_DIR))
        return;
    words_add(&tools->cuda_includes, path_join(root, "include"));
    words_add(&tools->cuda_libs, libraries);
}

static void find_toolkit(Toolchain *tools)
{
    const char *home = variable_or("CUDA_HOME", NULL);
    const char *in_home = home ? path_join(home, "bin/nvcc") : NULL;
    const char *name = variable_or("CUFC_NVCC", in_home && file_exists(in_home) ? in_home : "nvcc");
    tools->nvcc = arena_adopt(g_find_program_in_path(name), g_free);
    if (!tools->nvcc)
        return;
    const char *root = installation_of(tools->nvcc);
    if (!file_exists(path_join(root, "include/cuda_runtime.h")))
        root = reported_root(tools->nvcc);
    add_toolkit_part(tools, root);
    // The HPC SDK has cuda/VERSION/targets/PROCESSOR, and cuBLAS and the rest under math_libs.
    GString *mathematics = g_string_append(text_buffer(), root);
    if (g_string_replace(mathematics, "/cuda/", "/math_libs/", 1))
        add_toolkit_part(tools, mathematics->str);
}

static void choose_backend(Toolchain *tools, const Options *options)
{
    const char *obstacle = NULL;
    bool needs_runtime = !options->building_runtime && !options->emit_folder;
    if (!tools->nvcc)
        obstacle = "nvcc was not found through CUFC_NVCC, CUDA_HOME or PATH";
    else if (needs_runtime && !file_exists(runtime_path(tools, "cuda", "libcufc.a")))
        obstacle = "this cufc was built without its CUDA runtime";
    tools->backend = options->backend;
    if (!tools->backend || !*tools->backend) {
        tools->backend = obstacle ? "cpu" : "cuda";
        tools->fallback = obstacle;
    }
    tools->on_gpu = text_equal(tools->backend, "cuda");
    if (!tools->on_gpu && !text_equal(tools->backend, "cpu"))
        error_at((Location){0}, "unknown back end '%s': choose cuda or cpu", tools->backend);
    if (tools->on_gpu && obstacle && !options->emit_folder && !options->doctor)
        error_at((Location){0}, "%s; --backend=cpu builds without it", obstacle);
}

const char *toolchain_fortran(void)
{
    const char *name = variable_or("CUFC_FC", "gfortran");
    return strchr(name, '/') ? path_absolute(name) : name; // it runs in another folder
}

const Toolchain *toolchain_find(const Options *options)
{
    Toolchain *tools = NEW(Toolchain);
    tools->fortran = toolchain_fortran();
    tools->c = variable_or("CUFC_CC", "gcc");
    tools->cxx = variable_or("CUFC_CXX", "g++");
    tools->linker = variable_or("CUFC_LD", "ld");
    tools->objcopy = variable_or("CUFC_OBJCOPY", "objcopy");
    tools->prefix = installation_of("/proc/self/exe");
    find_toolkit(tools);
    choose_backend(tools, options);
    return tools;
}

const char *runtime_path(const Toolchain *tools, const char *backend, const char *name)
{
    return path_join(tools->prefix, text_format("lib/cufc/%s/%s", backend, name));
}

StringList toolchain_header_folders(const Toolchain *tools)
{
    const char *own = path_join(tools->prefix, "include");
    StringList folders = {0};
    words_add_all(&folders, tools->on_gpu ? tools->cuda_includes
                                          : WORDS(runtime_path(tools, "cpu", "include")));
    if (!text_equal(own, "/usr/include")) // naming it would upset the order of the system's folders
        words_add(&folders, own);
    return folders;
}

const char *toolchain_library(const Toolchain *tools, const char *file)
{
    VEC_EACH (folder, tools->cuda_libs)
        if (file_exists(path_join(*folder, file)))
            return path_join(*folder, file);
    // The compiler answers with the bare name when it has no such file.
    const char *path =
        process_query_line(WORDS(tools->c, text_format("-print-file-name=%s", file)));
    return path && g_path_is_absolute(path) ? path : NULL;
}

const char *toolchain_backend_macro(const Toolchain *tools)
{
    return tools->on_gpu ? "CUFC_BACKEND_CUDA" : "CUFC_BACKEND_CPU";
}

StringList nvcc_with_host_compiler(const Toolchain *tools)
{
    return g_getenv("CUFC_CXX") ? WORDS(tools->nvcc, "-ccbin", tools->cxx) : WORDS(tools->nvcc);
}

const char *compiler_version(const char *program)
{
    return process_query_line(WORDS(program, "-dumpfullversion"));
}

const char *toolkit_version(const Toolchain *tools)
{
    static const char BEFORE[] = "release ";
    const char *answer = process_query(WORDS(tools->nvcc, "--version"));
    const char *version = answer ? strstr(answer, BEFORE) : NULL;
    if (!version)
        return NULL;
    version += strlen(BEFORE);
    return text_copy(version, strspn(version, G_CSET_DIGITS "."));
}
