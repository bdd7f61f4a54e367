# Writes one part of a library's Fortran module from its table:
#
#   awk -v part=PART -f table.awk -f fortran.awk TABLE
#
#   interfaces   types, constants, and the interfaces of the C routines
#   wrappers     module procedures, for routines whose arguments must be converted
#   classic      cuBLAS without handles, and the BLAS names for host and device arrays
#   renames      cuBLAS with handles, without the suffix _v2

BEGIN {
    split("r4 real(4) r8 real(8) c4 complex(4) c8 complex(8) int integer(4) i64 integer(8) " \
          "long integer(8) size integer(c_size_t) stream integer(c_intptr_t) " \
          "letter character(kind=c_char) address type(c_devptr) any integer(1) code integer(4)", pairs, " ")
    for (pair = 1; pair in pairs; pair += 2)
        fortran_types[pairs[pair]] = pairs[pair + 1]
    print "! Generated from the tables of bindings."
}

function on_type(type, member) {
    if (part == "interfaces")
        print "type, bind(c) :: " type "\n  type(c_ptr) :: " member "\nend type"
}

function write_comparison(type, operator, routine) {
    if (part == "interfaces") {
        print "private :: " routine
        print "interface operator(" operator ")\n  module procedure " routine "\nend interface"
    } else if (part == "wrappers") {
        print "  elemental logical function " routine "(a, b)\n    type(" type "), intent(in) :: a, b"
        print "    " routine " = a%member " operator " b%member\n  end function"
    }
}

function on_enumeration(type) {
    if (part == "interfaces")
        print "type, bind(c) :: " type "\n  integer(4) :: member\nend type"
    write_comparison(type, "==", "same_" type)
    write_comparison(type, "/=", "different_" type)
}

function result_type() {
    return status_type == "" ? "integer(4)" : "type(" status_type ")"
}

function on_status_names(routine) {
    if (part != "wrappers")
        return
    print "  character(128) function " routine "(status) result(text)"
    print "    integer(4), intent(in) :: status\n    text = 'unknown status'" statuses "\n  end function"
}

function on_constant(constant, value, is_retired, type) {
    if (constant ~ /_STATUS_/)
        statuses = statuses "\n    if (status == " constant ") text = '" constant "'"
    if (part == "interfaces" && type != "")
        print "type(" type "), parameter :: " constant " = " type "(" value ")"
    else if (part == "interfaces")
        print "integer(4), parameter :: " constant " = " value
}

function on_routine() {
    if (part == "interfaces" && !("classic" in option))
        write_interface()
    else if (part == "wrappers" && needs_wrapper())
        write_wrapper()
    else if (part == "classic" && has_classic_names())
        write_classic()
    else if (part == "renames" && name ~ /_v2$/ && !is_alias)
        write_rename()
}

function type_of(i) {
    if (is_letter_choice(types[i]))
        return "integer(4)"
    return types[i] in fortran_types ? fortran_types[types[i]] : "type(" types[i] ")"
}

function takes_any_integer(i) {
    return types[i] ~ /^(long|stream)$/ && modes[i] == ""
}

function takes_any_rank(i) {
    return modes[i] == "{}" || modes[i] == "<>"
}

function needs_wrapper(    i) {
    for (i = 1; i <= count; i++)
        if (takes_any_integer(i) || takes_any_rank(i) || types[i] == "code")
            return 1
    return 0
}

function dummies(first, last,    i, list) {
    for (i = first; i <= last; i++)
        list = join(list, names[i])
    return "(" list ")"
}

function ignore(letters, i) {
    print "    !dir$ ignore_tkr(" letters ") " names[i]
}

function declare(i, type, attributes, shape) {
    print "    " type attributes " :: " names[i] shape
}

# Programs keep a routine's `info`, or cuFFT's `workSize`, in a scalar or in an array, as they please.
function is_scalar_or_array(i) {
    return types[i] == "int" && tolower(names[i]) ~ /info/ || names[i] == "workSize"
}

# A parameter as C takes it.
function declare_plain(i,    mode) {
    mode = modes[i]
    if (takes_any_rank(i)) {
        declare(i, "type(c_ptr)", ", value")
    } else if (mode == "") {
        declare(i, type_of(i), ", value")
    } else if (types[i] == "any") {
        declare(i, type_of(i), mode == "[]" ? ", device, optional" : mode == "*" ? ", optional" : "", "(*)")
        ignore(mode == "()" || mode == "&" ? "tkrd" : "tkr", i)
    } else if (mode == "[]") {
        declare(i, type_of(i), ", device", "(*)")
        if (is_scalar_or_array(i))
            ignore("r", i)
    } else {
        declare(i, type_of(i), "", mode == "()" ? "(*)" : "")
        if (mode != "*" || is_scalar_or_array(i))
            ignore((is_scalar_or_array(i) ? "r" : "") (mode != "*" ? "d" : ""), i)
    }
}

function write_interface(    local, i, generics) {
    local = needs_wrapper() ? "cufc_c_" symbol : name
    if (!(local in declared)) {
        declared[local]
        print "interface"
        print "  " result_type() " function " local dummies(1, count) \
              " bind(c, name='" ("glue" in option || has_glue() ? "cufc_" : "") symbol "')"
        print "    import"
        for (i = 1; i <= count; i++)
            declare_plain(i)
        print "  end function\nend interface"
    }
    if (needs_wrapper() && "gpu" in option)
        write_missing_wrapper()
    if (name ~ /^cufc_/)
        print "private :: " name
    for (i = "generic" in option ? split(option["generic"], generics, ",") : 0; i > 0; i--)
        print "interface " generics[i] "\n  procedure " name "\nend interface"
}

# Declares a wrapper's dummy, and returns what the wrapper passes on.
function declare_converted(i) {
    if (takes_any_integer(i)) {
        declare(i, "class(*)", ", intent(in)")
        return "cufc_wide(" names[i] ")"
    }
    if (types[i] == "code") {
        declare(i, type_of(i), ", intent(in)")
        ignore("tk", i)
        return names[i]
    }
    if (!takes_any_rank(i)) {
        declare_plain(i)
        return names[i]
    }
    declare(i, types[i] == "any" ? "type(*)" : type_of(i), modes[i] == "{}" ? ", device" : "", "(..)")
    if (modes[i] == "<>")
        ignore("d", i)
    return "cufc_start_of(" names[i] ", '" symbol "')"
}

function open_wrapper(    i, actuals) {
    print "  " result_type() " function " name dummies(1, count) " result(status)"
    if (part == "interfaces")
        print "    import"
    for (i = 1; i <= count; i++)
        actuals = join(actuals, declare_converted(i))
    return actuals
}

function write_wrapper(    actuals) {
    if ("gpu" in option)
        print "#ifdef CUFC_BACKEND_CUDA"
    actuals = open_wrapper()
    print "    status = cufc_c_" symbol "(" actuals ")\n  end function"
    if ("gpu" in option)
        print "#endif"
}

# On the CPU only a program that calls the routine must fail to link, so the module leaves it out.
function write_missing_wrapper() {
    print "#ifndef CUFC_BACKEND_CUDA\ninterface"
    open_wrapper()
    print "  end function\nend interface\n#endif"
}

# Any array or element starts a vector or matrix, although the name is generic.
function write_blas_interface(routine, attributes,    kind, i) {
    kind = last_classic() < count ? type_of(count) " function" : "subroutine"
    print "  " kind " " routine dummies(first_classic(), last_classic())
    for (i = first_classic(); i <= last_classic(); i++) {
        if (modes[i] == "[]") {
            declare(i, type_of(i), attributes, "(*)")
            ignore("r", i)
        } else if (modes[i] == "()" || modes[i] == "!") {
            declare(i, type_of(i), "", modes[i] == "()" ? "(*)" : "")
        } else {
            declare(i, is_letter_choice(types[i]) ? "character" : type_of(i), ", intent(in)")
        }
        if (attributes != "" && modes[i] ~ /^(&|!|\(\))$/)
            ignore("d", i)
    }
    print "  end " (kind == "subroutine" ? kind : "function")
}

function write_rename() {
    print "use cublas, cufc_classic_" classic_name() " => " classic_name()
    print "use cublas, only: " name ", " classic_name() " => " name
}

# Without an array, nothing would tell the host's routine from cuBLAS's.
function write_classic(    i, has_array) {
    for (i = 1; i <= count; i++)
        has_array = has_array || modes[i] == "[]"
    print "interface " (has_array ? blas_name() : "")
    if (has_array)
        write_blas_interface(blas_name(), "")
    write_blas_interface(classic_name(), ", device")
    print "end interface"
}
