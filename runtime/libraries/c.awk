# Writes one piece of C or C++ from bindings.txt:
#
#   awk [-v library=NAME] -v part=PART -f table.awk -f c.awk bindings.txt
#
#   header    constants and prototypes, in plain C types
#   classic   cuBLAS's classic names for Fortran, on top of the handle forms, and the handle forms
#             that set the pointer mode
#   cpu       the CPU back end's routines that only pass their arguments on
#   check     assertions that the table agrees with the toolkit's headers

BEGIN {
    split("r4 float r8 double c4 cufc_c4 c8 cufc_c8 int int i64 int64_t long int64_t size size_t " \
          "stream cudaStream_t letter char any void cudaDataType int", pairs, " ")
    for (pair = 1; pair in pairs; pair += 2)
        c_types[pairs[pair]] = pairs[pair + 1]
    print "// Generated from bindings.txt."
}

function on_constant(constant, value) {
    if (part == "header")
        print "enum { " constant " = " value " };"
    else if (part == "check")
        print "static_assert(" constant " == " value ");"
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
        print prototype() ";"
    else if (part == "check")
        print "CHECK(" symbol ", " parameters(1, count, "") ");"
    else if (part == "classic" && moded_scalar())
        write_mode_switch()
    else if (part == "cpu")
        write_for_cpu()
}

function on_end() {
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

function prototype() {
    return "int " symbol "(" parameters(1, count, "named") ")"
}

function arguments(    i, list) {
    for (i = 1; i <= count; i++)
        list = join(list, names[i])
    return list
}

# Fortran callers leave the pointer mode to follow from where their scalars live.
function write_mode_switch() {
    print "int cufc_" symbol "(" parameters(1, count, "named") ")\n{"
    print "    int chosen_mode = follow_scalar(" names[1] ", " names[moded_scalar()] ");"
    print "    int outcome = " symbol "(" arguments() ");"
    print "    cublasSetPointerMode_v2(" names[1] ", chosen_mode);\n    return outcome;\n}"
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
    print "    cufc_cublas_check(" classic_name() "_v2(" list "), \"" classic_name() "\");"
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
    print "    extern " (result ? base_type(count) : "void") " " blas_name() "_(const void *, ...);"
    print "    ENTER_BLAS(handle);"
    print "    " (result ? "*res = " : "") blas_name() "_(" list lengths ");"
    print "    return cufc_cpu_leave_blas();"
}

# On the CPU, routines find their own workspace.
function write_size_query(    i) {
    for (i = 1; i <= count; i++)
        print "    " (modes[i] == "*" && names[i] != "meig" ? "*" names[i] " = 1;" : "(void)" names[i] ";")
    print "    return CUSOLVER_STATUS_SUCCESS;"
}

function write_for_cpu() {
    if (!("blas" in option || "forward" in option || name ~ /_bufferSize$/))
        return
    print prototype() "\n{"
    if ("blas" in option)
        write_blas_call()
    else if ("forward" in option)
        print "    FORWARD(" symbol ", " arguments() ");"
    else
        write_size_query()
    print "}"
}
