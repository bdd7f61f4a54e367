# Writes one piece of C or C++ from the tables:
#
#   awk -v part=PART -f table.awk -f c.awk TABLE...
#
#   header    constants and prototypes, in plain C types
#   classic   cuBLAS's classic names for Fortran, on top of the handle forms
#   glue      the routines that set the pointer mode and align the arrays for a Fortran caller
#   cpu       the CPU back end's routines that only pass their arguments on
#   check     assertions that the table agrees with the toolkit's headers

BEGIN {
    split("r4 float r8 double c4 cufc_c4 c8 cufc_c8 int int i64 int64_t long int64_t size size_t " \
          "stream cudaStream_t letter char any void cudaDataType int code int ncclUniqueId ncclUniqueId", pairs, " ")
    for (pair = 1; pair in pairs; pair += 2)
        c_types[pairs[pair]] = pairs[pair + 1]
    print "// Generated from the tables of bindings."
}

function on_constant(constant, value, is_retired, type) {
    if (part == "header")
        print "enum { " constant " = " value " };"
    else if (part == "check" && !is_retired)
        print "static_assert(" constant " == " value ");"
}

function on_type(type, member) {
}

function on_enumeration(type) {
    c_types[type] = "int"
}

function on_status_names(routine) {
}

function on_routine() {
    if (part == "classic" && has_classic_names())
        write_classic_for_fortran()
    if (part == "cpu" && has_classic_names())
        write_classic_for_c()
    if ("classic" in option || symbol in written)
        return
    written[symbol]
    if (part == "header")
        print prototype("") ";"
    else if (part == "check")
        write_check()
    else if (part == "glue" && has_glue())
        write_glue()
    else if (part == "cpu" && !("gpu" in option || "own" in option))
        write_for_cpu()
}

# The C preprocessor's condition for the routine to exist.
function availability() {
    return ("gpu" in option ? "defined CUFC_BACKEND_CUDA" : 1) \
           ("since" in option ? " && CUDART_VERSION >= " option["since"] : "")
}

function write_check() {
    print "#if " availability()
    print ("own" in option ? "OWN(" : "CHECK(") symbol ", " parameters(1, count, "") ");\n#endif"
}

function base_type(i) {
    if (is_letter_choice(types[i]))
        return "int"
    return types[i] in c_types ? c_types[types[i]] : "void *"
}

function c_type(i) {
    return base_type(i) (modes[i] == "" ? "" : " *")
}

function parameters(first, last, named,    i, list) {
    for (i = first; i <= last; i++)
        list = join(list, c_type(i) (named ? " " names[i] : ""))
    return list
}

function prototype(prefix) {
    return "int " prefix symbol "(" parameters(1, count, "named") ")"
}

function arguments(    i, list) {
    for (i = 1; i <= count; i++)
        list = join(list, names[i])
    return list
}

# Fortran callers leave the pointer mode to follow from where their scalars live, and align less.
function write_glue(    version, set_mode, i, scalars, moded, arrays, aligned) {
    for (i = 1; i <= count; i++) {
        if (is_moded(i) && ++moded)
            scalars = scalars "        {.argument = (void **)&" names[i] ", .bytes = " scalar_bytes(i) \
                      ", .is_complex = " (alignment(i) == "" ? 0 : alignment(i) " > 0") \
                      ", .is_changed = " (modes[i] != "&" || names[i] ~ /^res/) "},\n"
        if (is_aligned_array(i) && ++aligned)
            arrays = arrays "        {.argument = (void **)&" names[i] ", .name = \"" names[i] \
                     "\", .alignment = " alignment(i) ", .is_kept = " (symbol ~ /Create/) "},\n"
    }
    print "#if " availability() "\n" prototype("cufc_") "\n{"
    if (aligned)
        print "    cufc_array arrays[] = {\n" arrays "    };\n" \
              "    cufc_begin_arrays(\"" symbol "\", arrays, " aligned ");"
    if (moded) {
        version = library_name() == "cublas" ? "_v2" : ""
        set_mode = "    " library_name() "SetPointerMode" version "(handle, %s);\n"
        print "    cufc_scalar scalars[] = {\n" scalars "    };"
        print "    int chosen_mode = 0;\n    cudaStream_t its_stream = 0;"
        print "    " library_name() "GetPointerMode" version "(handle, &chosen_mode);"
        print "    " library_name() "GetStream" version "(handle, &its_stream);"
        printf set_mode, "cufc_begin_scalars(scalars, " moded ", chosen_mode, its_stream)"
    }
    print "    int outcome = " symbol "(" arguments() ");"
    if (moded)
        printf set_mode "    cufc_end_scalars(scalars, " moded ", its_stream);\n", "chosen_mode"
    if (aligned)
        print "    cufc_end_arrays(\"" symbol "\", arrays, " aligned ");"
    print "    return outcome;\n}\n#endif"
}

# The only array among them holds the five parameters of a modified rotation.
function scalar_bytes(i) {
    return types[i] == "any" ? alignment(i) : (modes[i] == "()" ? "5 * " : "") "sizeof *" names[i]
}

function library_name() {
    return substr(types[1], 1, length(types[1]) - length("Handle"))
}

# The body of a classic routine, whose scalars are passed by reference or by value.
function write_classic_body(by_reference,    i, list, argument) {
    list = "cufc_cublas_handle()"
    for (i = first_classic(); i <= last_classic(); i++) {
        argument = names[i]
        if (by_reference && modes[i] == "")
            argument = "*" argument
        else if (!by_reference && modes[i] == "&")
            argument = "&" argument
        if (is_letter_choice(types[i]))
            argument = "cufc_cublas_choice(CUFC_LETTERS_" types[i] ", " argument ")"
        list = join(list, argument)
        passed[names[i]] = argument
    }
    if ("also" in option)
        for (i = 1; i <= split(option["also"], repeated, ","); i++)
            list = join(list, passed[repeated[i]])
    print "{"
    if (last_classic() < count) {
        print "    " base_type(count) " res = 0;"
        list = join(list, "&res")
    }
    print "    cufc_cublas_check(" \
          (by_reference && has_glue() ? "cufc_" : "") classic_name() "_v2(" list "), \"" classic_name() "\");"
    print (last_classic() < count ? "    return res;\n" : "") "}"
}

function write_classic(routine, by_reference,    i, list, type) {
    for (i = first_classic(); i <= last_classic(); i++) {
        type = is_letter_choice(types[i]) ? "char" : base_type(i)
        list = join(list, type (by_reference || modes[i] !~ /^&?$/ ? " *" : " ") names[i])
    }
    print (last_classic() < count ? base_type(count) : "void") " " routine "(" list ")"
    write_classic_body(by_reference)
}

function write_classic_for_fortran() {
    write_classic(tolower(classic_name()) "_", 1)
}

function write_classic_for_c() {
    write_classic(classic_name(), 0)
}

# Fortran takes everything by reference, and then the lengths of the strings.
function write_blas_call(    i, list, lengths, result) {
    for (i = 2; i <= last_classic(); i++) {
        if (is_letter_choice(types[i])) {
            list = join(list, "cufc_cpu_letter(CUFC_LETTERS_" types[i] ", " names[i] ")")
            lengths = lengths ", LETTER"
        } else {
            list = join(list, (modes[i] == "" ? "&" : "") names[i])
        }
    }
    result = last_classic() < count
    print "    ENTER_BLAS(handle);"
    print "    " (result ? "*res = " : "") "HOST_BLAS(" (result ? base_type(count) : "void") ", " blas_name() "_)(" \
          list lengths ");"
    print "    return cufc_cpu_leave_blas();"
}

# On the CPU, routines find their own workspace, and need no preparation or tuning.
function write_size_query(    i) {
    for (i = 1; i <= count; i++)
        print "    " (modes[i] == "*" && names[i] != "meig" ? "*" names[i] " = 1;" : "(void)" names[i] ";")
    print "    return 0;"
}

function write_stop(    i) {
    for (i = 1; i <= count; i++)
        print "    (void)" names[i] ";"
    print "    cufc_stop(NULL, \"the CPU back end has no '" symbol "'; it needs --backend=cuda\");"
}

function write_for_cpu() {
    if (!("blas" in option || "forward" in option || "idle" in option || "stops" in option || name ~ /_bufferSize(Ext)?$/))
        return
    print prototype("") "\n{"
    if ("blas" in option)
        write_blas_call()
    else if ("forward" in option)
        print "    FORWARD(" symbol ", " arguments() ");"
    else if ("stops" in option)
        write_stop()
    else
        write_size_query()
    print "}"
}
