// The intrinsic modules, with gfortran's values, and the names that CUDA Fortran predefines.
#include "parser/fortran/parse.h"
#include "sema/fortran/analysis.h"

#include <string.h>

static const char iso_c_binding[] =
    "module iso_c_binding\n"
    "integer(4), parameter :: c_signed_char = 1, c_short = 2, c_int = 4, c_long = 8\n"
    "integer(4), parameter :: c_long_long = 8, c_size_t = 8, c_intmax_t = 8, c_intptr_t = 8\n"
    "integer(4), parameter :: c_ptrdiff_t = 8, c_bool = 1, c_char = 1\n"
    "integer(4), parameter :: c_int8_t = 1, c_int16_t = 2, c_int32_t = 4, c_int64_t = 8\n"
    "integer(4), parameter :: c_int_least8_t = 1, c_int_least16_t = 2, c_int_least32_t = 4\n"
    "integer(4), parameter :: c_int_least64_t = 8, c_int_fast8_t = 1, c_int_fast16_t = 8\n"
    "integer(4), parameter :: c_int_fast32_t = 8, c_int_fast64_t = 8, c_int128_t = 16\n"
    "integer(4), parameter :: c_int_least128_t = 16, c_int_fast128_t = 16\n"
    "integer(4), parameter :: c_float = 4, c_double = 8, c_long_double = 10, c_float128 = 16\n"
    "integer(4), parameter :: c_float_complex = 4, c_double_complex = 8\n"
    "integer(4), parameter :: c_long_double_complex = 10, c_float128_complex = 16\n"
    "character, parameter :: c_null_char = achar(0), c_alert = achar(7), c_backspace = achar(8)\n"
    "character, parameter :: c_horizontal_tab = achar(9), c_new_line = achar(10)\n"
    "character, parameter :: c_vertical_tab = achar(11), c_form_feed = achar(12)\n"
    "character, parameter :: c_carriage_return = achar(13)\n"
    "type, bind(c) :: c_ptr\n integer(8) :: address\n end type\n"
    "type, bind(c) :: c_funptr\n integer(8) :: address\n end type\n"
    "type(c_ptr), parameter :: c_null_ptr = c_ptr(0)\n"
    "type(c_funptr), parameter :: c_null_funptr = c_funptr(0)\n"
    "intrinsic :: c_associated, c_f_pointer, c_f_procpointer, c_funloc, c_loc, c_sizeof\n"
    "end module\n";

static const char iso_fortran_env[] =
    "module iso_fortran_env\n"
    "integer(4), parameter :: int8 = 1, int16 = 2, int32 = 4, int64 = 8\n"
    "integer(4), parameter :: real32 = 4, real64 = 8, real128 = 16\n"
    "integer(4), parameter :: input_unit = 5, output_unit = 6, error_unit = 0\n"
    "integer(4), parameter :: iostat_end = -1, iostat_eor = -2\n"
    "integer(4), parameter :: iostat_inquire_internal_unit = 5018\n"
    "integer(4), parameter :: character_storage_size = 8, file_storage_size = 8\n"
    "integer(4), parameter :: numeric_storage_size = storage_size(0)\n"
    "integer(4), parameter :: atomic_int_kind = 4, atomic_logical_kind = 4\n"
    "integer(4), parameter :: stat_locked = 1, stat_locked_other_image = 2, stat_unlocked = 0\n"
    "integer(4), parameter :: stat_stopped_image = 6000, stat_failed_image = 6001\n"
    "integer(4), parameter :: integer_kinds(*) = [1, 2, 4, 8, 16], real_kinds(*) = [4, 8, 10, 16]\n"
    "integer(4), parameter :: logical_kinds(*) = [1, 2, 4, 8, 16], character_kinds(*) = [1, 4]\n"
    "end module\n";

static const char ieee_arithmetic[] =
    "module ieee_arithmetic\n"
    "type ieee_class_type\n integer(4) :: hidden\n end type\n"
    "type(ieee_class_type), parameter :: ieee_other_value = ieee_class_type(0), &\n"
    "ieee_signaling_nan = ieee_class_type(1), ieee_quiet_nan = ieee_class_type(2), &\n"
    "ieee_negative_inf = ieee_class_type(3), ieee_negative_normal = ieee_class_type(4), &\n"
    "ieee_negative_denormal = ieee_class_type(5), ieee_negative_zero = ieee_class_type(6), &\n"
    "ieee_positive_zero = ieee_class_type(7), ieee_positive_denormal = ieee_class_type(8), &\n"
    "ieee_positive_normal = ieee_class_type(9), ieee_positive_inf = ieee_class_type(10)\n"
    "intrinsic :: ieee_copy_sign, ieee_is_finite, ieee_is_nan, ieee_is_negative, ieee_is_normal\n"
    "intrinsic :: ieee_unordered, ieee_value, ieee_selected_real_kind\n"
    "intrinsic :: ieee_support_datatype, ieee_support_divide, ieee_support_inf\n"
    "intrinsic :: ieee_support_nan, ieee_support_sqrt\n"
    "end module\n";

// Listed below under a name that no program can use.
static const char cuda_builtins[] = "module cuda_builtins\n"
                                    "type, bind(c) :: dim3\n integer(4) :: x, y, z\n end type\n"
                                    "type(dim3) :: threadidx, blockidx, blockdim, griddim\n"
                                    "integer(4), parameter :: warpsize = 32\n"
                                    "end module\n";

// The names that an incomplete module lacks are treated like those of one without a summary.
static const struct {
    const char *name, *text;
    bool is_incomplete;
} modules[] = {
    {"iso_c_binding", iso_c_binding, false},
    {"iso_fortran_env", iso_fortran_env, true},
    {"ieee_arithmetic", ieee_arithmetic, true},
    {"ieee_exceptions", "module ieee_exceptions\nend module\n", true},
    {"ieee_features", "module ieee_features\nend module\n", true},
    {"<cuda>", cuda_builtins, false},
};

Scope *builtin_module(Analysis *analysis, const char *name)
{
    name = intern(name);
    Scope *module = table_get(analysis->builtins, name);
    for (size_t i = 0; !module && i < G_N_ELEMENTS(modules); i++) {
        if (!text_equal(modules[i].name, name))
            continue;
        Scope *file = scope_new_file(analysis, analysis->options);
        file->is_imported = true;
        Source *source = source_read(name, modules[i].text, strlen(modules[i].text),
                                     &(SourceOptions){.cuda = true});
        module = unit_scope(parse_source(source)->units.items[0], file);
        module->is_intrinsic = true;
        if (modules[i].is_incomplete)
            VEC_PUSH(module->names->opaque, name);
        table_put(&analysis->builtins, name, module);
    }
    return module;
}

Type builtin_type(Analysis *analysis, const char *module, const char *name)
{
    return complete(scope_own(builtin_module(analysis, module), intern(name)))->type;
}

Symbol *find_cuda_builtin(Analysis *analysis, const char *name)
{
    // Indexed by BuiltinVariable, as far as that goes.
    static const char *const names[] = {"",        "threadidx", "blockidx", "blockdim",
                                        "griddim", "warpsize",  "dim3"};
    for (size_t i = 1; i < G_N_ELEMENTS(names); i++) {
        if (!text_equal(names[i], name))
            continue;
        Symbol *symbol = complete(scope_own(builtin_module(analysis, "<cuda>"), name));
        if (i <= BUILTIN_GRID_SIZE) {
            symbol->builtin = (BuiltinVariable)i;
            symbol->space = SPACE_THREAD;
        }
        return symbol;
    }
    return NULL;
}

Symbol *find_device_library(Analysis *analysis, const char *name)
{
    const char *module = g_str_has_prefix(name, "cuda") ? "cufc_device_runtime"
                         : g_str_has_prefix(name, "omp_") || g_str_has_prefix(name, "acc_")
                             ? "cufc_device_queries"
                             : "cudadevice";
    Scope *library = find_module(analysis, intern(module), NATURE_ANY, (Location){0});
    return library ? complete(module_export(library, name)) : NULL;
}
