// The table of intrinsic procedures, and their other names.
#include "sema/fortran/intrinsics/intrinsic_table.h"

#include <string.h>

static const Intrinsic rows[] = {
#define INTRINSIC(ID, name, class, result, form, dummies)                                          \
    [INTRINSIC_##ID] = {name, CLASS_##class, GIVES_##result, FORM_##form, dummies},
#include "sema/fortran/intrinsics/intrinsics.def"
#undef INTRINSIC
};

// Specific names, and those that other compilers have made common.
static const struct {
    IntrinsicId id;
    Retype retype;
    const char *names;
} other_names[] = {
    {INTRINSIC_ABS, RETYPE_NONE, "iabs iiabs jiabs kiabs dabs cabs cdabs zabs"},
    {INTRINSIC_ACHAR, RETYPE_NONE, "char"},
    {INTRINSIC_ACOS, RETYPE_NONE, "dacos"},
    {INTRINSIC_ACOSD, RETYPE_NONE, "dacosd"},
    {INTRINSIC_ACOSH, RETYPE_NONE, "dacosh"},
    {INTRINSIC_AIMAG, RETYPE_NONE, "dimag imag imagpart"},
    {INTRINSIC_AINT, RETYPE_NONE, "dint"},
    {INTRINSIC_ANINT, RETYPE_NONE, "dnint"},
    {INTRINSIC_ASIN, RETYPE_NONE, "dasin"},
    {INTRINSIC_ASIND, RETYPE_NONE, "dasind"},
    {INTRINSIC_ASINH, RETYPE_NONE, "dasinh"},
    {INTRINSIC_ATAN, RETYPE_NONE, "datan"},
    {INTRINSIC_ATAN2, RETYPE_NONE, "datan2"},
    {INTRINSIC_ATAN2D, RETYPE_NONE, "datan2d"},
    {INTRINSIC_ATAND, RETYPE_NONE, "datand"},
    {INTRINSIC_ATANH, RETYPE_NONE, "datanh"},
    {INTRINSIC_BESSEL_J0, RETYPE_NONE, "besj0 dbesj0"},
    {INTRINSIC_BESSEL_J1, RETYPE_NONE, "besj1 dbesj1"},
    {INTRINSIC_BESSEL_JN, RETYPE_NONE, "besjn dbesjn"},
    {INTRINSIC_BESSEL_Y0, RETYPE_NONE, "besy0 dbesy0"},
    {INTRINSIC_BESSEL_Y1, RETYPE_NONE, "besy1 dbesy1"},
    {INTRINSIC_BESSEL_YN, RETYPE_NONE, "besyn dbesyn"},
    {INTRINSIC_BTEST, RETYPE_NONE, "bitest bjtest bktest"},
    {INTRINSIC_CMPLX, RETYPE_DOUBLE, "dcmplx"},
    {INTRINSIC_COMMAND_ARGUMENT_COUNT, RETYPE_NONE, "iargc"},
    {INTRINSIC_CONJG, RETYPE_NONE, "dconjg"},
    {INTRINSIC_COS, RETYPE_NONE, "dcos ccos cdcos zcos"},
    {INTRINSIC_COSD, RETYPE_NONE, "dcosd"},
    {INTRINSIC_COSH, RETYPE_NONE, "dcosh"},
    {INTRINSIC_COTAN, RETYPE_NONE, "dcotan"},
    {INTRINSIC_DIM, RETYPE_NONE, "idim iidim jidim kidim ddim"},
    {INTRINSIC_ERF, RETYPE_NONE, "derf"},
    {INTRINSIC_ERFC, RETYPE_NONE, "derfc"},
    {INTRINSIC_EXP, RETYPE_NONE, "dexp cexp cdexp zexp"},
    {INTRINSIC_GAMMA, RETYPE_NONE, "dgamma"},
    {INTRINSIC_IACHAR, RETYPE_NONE, "ichar"},
    {INTRINSIC_IAND, RETYPE_NONE, "and iiand jiand kiand"},
    {INTRINSIC_IBCLR, RETYPE_NONE, "iibclr jibclr kibclr"},
    {INTRINSIC_IBITS, RETYPE_NONE, "iibits jibits kibits"},
    {INTRINSIC_IBSET, RETYPE_NONE, "iibset jibset kibset"},
    {INTRINSIC_IEEE_SUPPORT, RETYPE_NONE,
     "ieee_support_divide ieee_support_inf ieee_support_nan ieee_support_sqrt"},
    {INTRINSIC_IEOR, RETYPE_NONE, "xor iieor jieor kieor"},
    {INTRINSIC_INT, RETYPE_NONE, "ifix idint jint jifix jidint"},
    {INTRINSIC_INT, RETYPE_INTEGER1, "int1"},
    {INTRINSIC_INT, RETYPE_INTEGER2, "int2 iint iifix iidint"},
    {INTRINSIC_INT, RETYPE_INTEGER4, "int4"},
    {INTRINSIC_INT, RETYPE_INTEGER8, "int8 kint kifix kidint"},
    {INTRINSIC_IOR, RETYPE_NONE, "or iior jior kior"},
    {INTRINSIC_ISHFT, RETYPE_NONE, "iishft jishft kishft shift"},
    {INTRINSIC_ISHFTC, RETYPE_NONE, "iishftc jishftc kishftc"},
    {INTRINSIC_ISNAN, RETYPE_NONE, "isnanf isnand"},
    {INTRINSIC_LEN_TRIM, RETYPE_NONE, "lnblnk"},
    {INTRINSIC_LOG, RETYPE_NONE, "alog dlog clog cdlog zlog"},
    {INTRINSIC_LOG10, RETYPE_NONE, "alog10 dlog10"},
    {INTRINSIC_LOG_GAMMA, RETYPE_NONE, "algama dlgama lgamma"},
    {INTRINSIC_MAX, RETYPE_NONE, "max0 imax0 jmax0 kmax0 amax1 dmax1"},
    {INTRINSIC_MAX, RETYPE_REAL, "amax0"},
    {INTRINSIC_MAX, RETYPE_INTEGER, "max1"},
    {INTRINSIC_MIN, RETYPE_NONE, "min0 imin0 jmin0 kmin0 amin1 dmin1"},
    {INTRINSIC_MIN, RETYPE_REAL, "amin0"},
    {INTRINSIC_MIN, RETYPE_INTEGER, "min1"},
    {INTRINSIC_MOD, RETYPE_NONE, "imod jmod kmod amod dmod"},
    {INTRINSIC_NINT, RETYPE_NONE, "idnint jnint jidnnt"},
    {INTRINSIC_NINT, RETYPE_INTEGER8, "knint kidnnt"},
    {INTRINSIC_NOT, RETYPE_NONE, "inot jnot knot compl"},
    {INTRINSIC_REAL, RETYPE_NONE, "float floati floatj floatk sngl realpart"},
    {INTRINSIC_REAL, RETYPE_DOUBLE, "dble dfloat dflotj dflotk dreal"},
    {INTRINSIC_SELECTED_REAL_KIND, RETYPE_NONE, "ieee_selected_real_kind"},
    {INTRINSIC_SHIFTA, RETYPE_NONE, "rshift"},
    {INTRINSIC_SHIFTL, RETYPE_NONE, "lshift"},
    {INTRINSIC_SIGN, RETYPE_NONE, "isign iisign jisign kisign dsign"},
    {INTRINSIC_SIN, RETYPE_NONE, "dsin csin cdsin zsin"},
    {INTRINSIC_SIND, RETYPE_NONE, "dsind"},
    {INTRINSIC_SINH, RETYPE_NONE, "dsinh"},
    {INTRINSIC_SQRT, RETYPE_NONE, "dsqrt csqrt cdsqrt zsqrt"},
    {INTRINSIC_TAN, RETYPE_NONE, "dtan"},
    {INTRINSIC_TAND, RETYPE_NONE, "dtand"},
    {INTRINSIC_TANH, RETYPE_NONE, "dtanh"},
};

static const char *const other_host_intrinsics[] = {
    "abort",  "access", "alarm",  "backtrace",  "chdir",  "chmod",  "complex",
    "ctime",  "dtime",  "etime",  "fdate",      "fgetc",  "flush",  "fnum",
    "fputc",  "free",   "fstat",  "ftell",      "getarg", "getcwd", "getenv",
    "getgid", "getpid", "getuid", "hostnm",     "idate",  "ierrno", "image_index",
    "irand",  "isatty", "itime",  "kill",       "link",   "long",   "lstat",
    "ltime",  "malloc", "mclock", "num_images", "ran",    "rand",   "random_init",
    "rename", "secnds", "second", "short",      "signal", "sleep",  "srand",
    "stat",   "symlnk", "system", "this_image", "time",   "time8",  "ttynam",
    "umask",  "unlink", NULL,
};

const Intrinsic *intrinsic_row(IntrinsicId id)
{
    return &rows[id];
}

bool intrinsic_needs_module(IntrinsicId id)
{
    return id >= INTRINSIC_C_ASSOCIATED;
}

bool is_other_host_intrinsic(const char *name)
{
    return g_strv_contains(other_host_intrinsics, name);
}

// The tables below depend on no input, so they last as long as the process.

static void add_name(GHashTable *names, const char *name, IntrinsicId id, Retype retype)
{
    if (g_hash_table_contains(names, name))
        return;
    IntrinsicName *entry = g_new(IntrinsicName, 1);
    *entry = (IntrinsicName){g_intern_string(name), id, retype};
    g_hash_table_insert(names, (void *)entry->name, entry);
}

const IntrinsicName *intrinsic_named(const char *name)
{
    static GHashTable *names;
    if (!names) {
        names = g_hash_table_new(g_str_hash, g_str_equal);
        for (IntrinsicId id = INTRINSIC_NONE + 1; id < INTRINSIC_COUNT_OF; id++)
            add_name(names, rows[id].name, id, RETYPE_NONE);
        for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++) {
            g_auto(GStrv) words = g_strsplit(other_names[i].names, " ", -1);
            for (char **word = words; *word; word++)
                add_name(names, *word, other_names[i].id, other_names[i].retype);
        }
    }
    return g_hash_table_lookup(names, name);
}

static IntrinsicDummy parse_dummy(char *word)
{
    static const char class_letters[] = "irzlc"; // in the order of TypeClass
    char *letters = strchr(word, ':');
    *letters++ = '\0';
    IntrinsicDummy dummy = {.keyword = g_intern_string(word),
                            .classes = strchr(letters, '*') ? ~0U : 0,
                            .wants_scalar = strchr(letters, '.'),
                            .wants_array = strchr(letters, '['),
                            .is_optional = strchr(letters, '?'),
                            .repeats = strchr(letters, '+')};
    for (int i = 0; class_letters[i]; i++)
        if (strchr(letters, class_letters[i]))
            dummy.classes |= 1U << (TYPE_INTEGER + i);
    return dummy;
}

const IntrinsicDummyList *intrinsic_dummies(IntrinsicId id)
{
    static IntrinsicDummyList lists[INTRINSIC_COUNT_OF];
    IntrinsicDummyList *list = &lists[id];
    if (!list->items && id != INTRINSIC_NONE) {
        g_auto(GStrv) words = g_strsplit(rows[id].dummies, " ", -1);
        list->items = g_new0(IntrinsicDummy, g_strv_length(words) + 1);
        for (char **word = words; *word; word++)
            list->items[list->count++] = parse_dummy(*word);
    }
    return list;
}

int intrinsic_dummy_index(IntrinsicId id, const char *keyword)
{
    const IntrinsicDummyList *dummies = intrinsic_dummies(id);
    for (int i = 0; i < dummies->count; i++)
        if (g_strcmp0(dummies->items[i].keyword, keyword) == 0)
            return i;
    return -1;
}
