// The flags of nvfortran and of the PGI compilers before it, mostly in terms of gfortran's.
#include "driver/flags/flags.h"

#include "base/diagnostics.h"
#include "base/text.h"
#include "driver/tools/words.h"

static const Flag TRAPS[] = {
    {"fp", EXACT, .means = "-ffpe-trap=invalid,zero,overflow"},
    {"inv", EXACT, .means = "-ffpe-trap=invalid"},
    {"divz", EXACT, .means = "-ffpe-trap=zero"},
    {"ovf", EXACT, .means = "-ffpe-trap=overflow"},
    {"unf", EXACT, .means = "-ffpe-trap=underflow"},
    {"denorm", EXACT, .means = "-ffpe-trap=denormal"},
    {"inexact", EXACT, .means = "-ffpe-trap=inexact"},
    {"align", EXACT, NO_EFFECT},
    {"none", EXACT, NO_EFFECT},
    {0},
};

static const Flag PROCESSORS[] = {
    {"px", PREFIX, NO_EFFECT},
    {"x64", EXACT, NO_EFFECT},
    {"host", EXACT, .means = "-march=native"},
    {"native", EXACT, .means = "-march=native"},
    {"x86-64", EXACT, NO_EFFECT},
    {"x86-64-v2", EXACT, .means = "-march=x86-64-v2"},
    {"x86-64-v3", EXACT, .means = "-march=x86-64-v3"},
    {"x86-64-v4", EXACT, .means = "-march=x86-64-v4"},
    {"nehalem", PREFIX, .means = "-march=nehalem"},
    {"sandybridge", PREFIX, .means = "-march=sandybridge"},
    {"ivybridge", PREFIX, .means = "-march=ivybridge"},
    {"haswell", PREFIX, .means = "-march=haswell"},
    {"broadwell", PREFIX, .means = "-march=broadwell"},
    {"skylake", PREFIX, .means = "-march=skylake-avx512"},
    {"cascadelake", EXACT, .means = "-march=cascadelake"},
    {"icelake", PREFIX, .means = "-march=icelake-server"},
    {"knl", EXACT, .means = "-march=knl"},
    {"sapphirerapids", EXACT, .means = "-march=sapphirerapids"},
    {"zen", EXACT, .means = "-march=znver1"},
    {"zen2", EXACT, .means = "-march=znver2"},
    {"zen", PREFIX, .means = "-march=znver3"},
    {"neoverse-n1", EXACT, .means = "-mcpu=neoverse-n1"},
    {"neoverse-v", PREFIX, .means = "-mcpu=neoverse-v1"},
    {"grace", EXACT, .means = "-mcpu=neoverse-v1"},
    {"", PREFIX, .warning = "this processor is unknown, so the code will be portable"},
    {0},
};

static void set_gpu(Options *options, const char *list)
{
    flags_apply_list(options, GPU_FLAGS, "-gpu", list);
}

static void set_traps(Options *options, const char *list)
{
    flags_apply_list(options, TRAPS, "-Ktrap", list);
}

static void set_processor(Options *options, const char *list)
{
    flags_apply_list(options, PROCESSORS, "-tp", list);
}

// The targets `host` and `multicore` alone leave the directives to run serially on the host.
static void set_openacc(Options *options, const char *list)
{
    StringList items = words_split(list, ",");
    bool on_host = words_contain(items, "host") || words_contain(items, "multicore");
    options->openacc = !on_host || words_contain(items, "gpu");
    options->host_versions |= on_host && options->openacc;
}

// As with nvfortran, do concurrent on the device implies OpenACC and managed allocations.
static void set_stdpar(Options *options, const char *list)
{
    options->stdpar = !words_contain(words_split(list, ","), "multicore");
    options->openacc |= options->stdpar;
    options->managed |= options->stdpar;
}

// -ta=tesla:cc60,managed is the old form of -acc -gpu=cc60,managed.
static void set_old_openacc(Options *options, const char *list)
{
    static const Flag TARGETS[] = {
        {"tesla", OPTIONAL, .means = "-acc", .handle = set_gpu},
        {"nvidia", OPTIONAL, .means = "-acc", .handle = set_gpu},
        {"host", EXACT, NO_EFFECT},
        {"multicore", EXACT, NO_EFFECT},
        {"", PREFIX, .handle = set_gpu},
        {0},
    };
    flags_apply_list(options, TARGETS, "-ta", list);
}

static void set_openmp(Options *options, const char *list)
{
    options->openmp = true;
    StringList items = words_split(list, ",");
    options->openmp_on_gpu |= words_contain(items, "gpu");
    options->host_versions |= options->openmp_on_gpu && words_contain(items, "multicore");
}

static void add_libraries(Options *options, const char *list)
{
    words_add_all(&options->cuda_libraries, words_split(*list ? list : "all", ","));
}

static void add_run_path(Options *options, const char *folder)
{
    WORDS_ADD(&options->link_flags, "-Xlinker", "-rpath", "-Xlinker", folder);
}

const Flag VENDOR_FLAGS[] = {
    // CUDA, OpenACC and OpenMP.
    {"-cuda", OPTIONAL, .sets = OPTION(cuda)},
    {"-nocuda", EXACT, .clears = OPTION(cuda)},
    {"-Mcuda", OPTIONAL, .sets = OPTION(cuda), .handle = set_gpu},
    {"-gpu", OPTIONAL, .handle = set_gpu},
    {"-cudalib", OPTIONAL, .handle = add_libraries},
    {"-Mcudalib", OPTIONAL, .handle = add_libraries},
    {"-acc", OPTIONAL, .handle = set_openacc},
    {"-noacc", EXACT, .clears = OPTION(openacc)},
    {"-ta", EQUALS, .handle = set_old_openacc},
    {"-mp", OPTIONAL, .handle = set_openmp},
    {"-nomp", EXACT, .clears = OPTION(openmp)},
    {"-Mnoopenmp", EXACT, .means = "-nomp"},
    {"-target", EQUALS, NO_EFFECT},
    {"-stdpar", OPTIONAL, .handle = set_stdpar},
    {"-nostdpar", EXACT, .clears = OPTION(stdpar)},

    // Source rules and default kinds.
    {"-Mpreprocess", EXACT, .means = "-cpp"},
    {"-Mcpp", OPTIONAL, .means = "-cpp -E"},
    {"-F", EXACT, .means = "-cpp -E", .sets = OPTION(saves_preprocessed)},
    {"-Mfree", EXACT, .means = "-ffree-form"},
    {"-Mfreeform", EXACT, .means = "-ffree-form"},
    {"-Mnofixed", EXACT, .means = "-ffree-form"},
    {"-Mfixed", EXACT, .means = "-ffixed-form"},
    {"-Mnofree", EXACT, .means = "-ffixed-form"},
    {"-Mnofreeform", EXACT, .means = "-ffixed-form"},
    {"-Mextend", EXACT, .means = "-ffixed-line-length-132"},
    {"-Mnoextend", EXACT, .means = "-ffixed-line-length-72"},
    {"-Mbackslash", EXACT, .means = "-fno-backslash"},
    {"-Mnobackslash", EXACT, .means = "-fbackslash"},
    {"-Mdollar", PREFIX, .means = "-fdollar-ok"},
    {"-c99", EXACT, .means = "-std=gnu99"},
    {"-c11", EXACT, .means = "-std=gnu11"},
    {"-Mdclchk", EXACT, .means = "-fimplicit-none"},
    {"-Mnodclchk", EXACT, .means = "-fno-implicit-none"},
    {"-Munixlogical", EXACT, .sets = OPTION(unix_logicals)},
    {"-Mallocatable=95", EXACT, .means = "-fno-realloc-lhs"},
    {"-Mallocatable=03", EXACT, .means = "-frealloc-lhs"},
    {"-r8", EXACT, .means = "-fdefault-real-8 -fdefault-double-8"},
    {"-Mr8", EXACT, .means = "-r8"},
    {"-r4", EXACT, .means = "-fno-default-real-8 -fno-default-double-8"},
    {"-Mnor8", EXACT, .means = "-r4"},
    {"-Mr8intrinsics", OPTIONAL, .sets = OPTION(real8_intrinsics)},
    {"-Mnor8intrinsics", EXACT, .clears = OPTION(real8_intrinsics)},
    {"-i8", EXACT, .means = "-fdefault-integer-8"},
    {"-i4", EXACT, .means = "-fno-default-integer-8"},
    {"-Mi4", EXACT, .means = "-i4"},
    {"-module", EQUALS, .stores = OPTION(module_folder)},
    {"-module-dir", EQUALS, .stores = OPTION(module_folder)},

    // Storage and input/output.
    {"-Mdlines", EXACT, .means = "-fd-lines-as-code"},
    {"-Mupcase", EXACT, .refusal = "names are the same in either case"},
    {"-Mlarge_arrays", EXACT, .sets = OPTION(large_arrays)},
    {"-Mnolarge_arrays", EXACT, .clears = OPTION(large_arrays)},
    {"-Mstack_arrays", EXACT, .means = "-fstack-arrays"},
    {"-Mnostack_arrays", EXACT, .means = "-fno-stack-arrays"},
    {"-Mrecursive", EXACT, .means = "-frecursive"},
    {"-Mreentrant", EXACT, .means = "-frecursive"},
    {"-Msave", EXACT, .means = "-fno-automatic"},
    {"-Mnosave", EXACT, .means = "-fautomatic"},
    {"-Mbyteswapio", EXACT, .means = "-fconvert=swap"},
    {"-Mnobyteswapio", EXACT, .means = "-fconvert=native"},
    {"-byteswapio", EXACT, .means = "-fconvert=swap"},
    {"-Msecond_underscore", EXACT, .means = "-fsecond-underscore"},
    {"-Mnosecond_underscore", EXACT, .means = "-fno-second-underscore"},

    // Optimisation and floating point.
    {"-O", EXACT, .means = "-O2"},
    {"-O4", EXACT, .means = "-O3"},
    {"-fast", EXACT, .means = "-O3"},
    {"-fastsse", EXACT, .means = "-O3"},
    {"-tp", EQUALS, .handle = set_processor},
    {"-Mvect", OPTIONAL, .means = "-ftree-vectorize"},
    {"-Mnovect", EXACT, .means = "-fno-tree-vectorize"},
    {"-Munroll", OPTIONAL, .means = "-funroll-loops"},
    {"-Mnounroll", EXACT, .means = "-fno-unroll-loops"},
    {"-Minline", OPTIONAL, .means = "-finline-functions"},
    {"-Mframe", EXACT, .means = "-fno-omit-frame-pointer"},
    {"-Mnoframe", EXACT, .means = "-fomit-frame-pointer"},
    {"-Kieee", EXACT, .off = OPTION(fast_math)},
    {"-Ktrap", EQUALS, .handle = set_traps},
    {"-Mfma", EXACT, .on = OPTION(fused_multiply_add)},
    {"-Mnofma", EXACT, .means = "-ffp-contract=off"},
    {"-pc", EQUALS, NO_EFFECT},

    // Checks, debugging and messages.
    {"-C", EXACT, .means = "-fcheck=bounds"},
    {"-Mbounds", EXACT, .means = "-fcheck=bounds"},
    {"-Mnobounds", EXACT, .means = "-fcheck=no-bounds"},
    {"-Mchkptr", EXACT, .means = "-fcheck=pointer"},
    {"-Minit-real", EQUALS, .means = "-finit-real="},
    {"-Minit-integer", EQUALS, .means = "-finit-integer="},
    {"-Minit-logical", EQUALS, .means = "-finit-logical="},
    {"-gopt", EXACT, .means = "-g"},
    {"-traceback", EXACT, .means = "-fbacktrace"},
    {"-Mtraceback", EXACT, .means = "-fbacktrace"},
    {"-notraceback", EXACT, .means = "-fno-backtrace"},
    {"-Mdwarf", PREFIX, NO_EFFECT},
    {"-Minfo", OPTIONAL, .sets = OPTION(info)},
    {"-Mnoinfo", EXACT, .clears = OPTION(info)},
    {"-Minform=severe", EXACT, .means = "-w"},
    {"-Minform=fatal", EXACT, .means = "-w"},
    {"-Minform", EQUALS, NO_EFFECT},
    {"-silent", EXACT, .means = "-w"},
    {"-noswitcherror", EXACT, .sets = OPTION(forgive_unknown_flags)},
    {"--diag_suppress", EQUALS, NO_EFFECT},
    {"-V", EXACT, .sets = OPTION(announce)},
    {"-V", PREFIX, NO_EFFECT}, // chooses a release
    {"-#", EXACT, .means = "-v"},
    {"-help", EXACT, .sets = OPTION(help)},

    // Linking. The Fortran and C++ libraries are always linked.
    {"-KPIC", EXACT, .means = "-fPIC"},
    {"-Kpic", EXACT, .means = "-fpic"},
    {"-Bstatic", EXACT, .means = "-static"},
    {"-R", VALUE, .handle = add_run_path},
    {"-rpath", EQUALS, .handle = add_run_path},
    {"-soname", EQUALS, .means = "-Wl,-soname="},
    {"-Mmpi", OPTIONAL, .refusal = "build with mpif90, and set OMPI_FC or MPICH_FC to cufc"},
    {"-Bsymbolic", EXACT, .means = "-Wl,-Bsymbolic"},

    // These ask for what gfortran does anyway, or tune what it does not have.
    {"-Manno -Masmkeyword -Massume -Mautoinline -Mbuiltin -Mcache_align -Mchkfpstk -Mchkptr "
     "-Mchkstk -Mconcur -Mcontiguous -Mcray -Mdalign -Mdaz -Mdefaultunit -Mdepchk -Mdse "
     "-Meh_frame -Melf -Mextract -Mflushz -Mfpapprox -Mfpmisalign -Mfprelaxed -Mfunc32 -Midiom "
     "-Minline -Minstrument -Mint128 -Miomutex -Mipa -Mkeepasm -Mlfs -Mlist -Mllvm -Mloop32 -Mlre "
     "-Mm128 -Mmain -Mmovnt -Mneginfo -Mnontemporal -Mnodlines -Mnoonetrip -Mnoupcase -Mnodwarf "
     "-Mpfi -Mpfo -Mpgicoff -Mpre -Mprefetch -Mprof -Mpropcond -Mrecursive -Mreentrant -Mrpath "
     "-Msafe_lastval -Msafeptr -Mscalarsse -Msignextend -Msmart -Msmartalloc -Mstandard -Mstride0 "
     "-Muniform -Munsafe_par_align -Mvarargs -Mwritable-constants -Mzerotrip -Knoieee -acclibs "
     "-alias -Bdynamic -Bstatic_pgi -c++libs -cudaforlibs -dynamic -fortranlibs -g77libs "
     "-nvmalloc -pgc++libs -pgcpplibs -pgf77libs -pgf90libs -static-nvidia -time "
     "--display_error_number --gcc-toolchain",
     LIST, NO_EFFECT},
    {"-Mx,", PREFIX, NO_EFFECT},
    {"-Hx,", PREFIX, NO_EFFECT},
    {"-Mq,", PREFIX, NO_EFFECT},
    {"-Wc,", PREFIX, NO_EFFECT},
    {0},
};
