# Reads the tables for fortran.awk and c.awk. It calls on_constant(name, value, is_retired, type),
# on_type(name, member), on_enumeration(type) and on_status_names(function). For each routine it
# sets the variables below and calls on_routine().
#
#   name, symbol, option[]            the Fortran and C names, and the options
#   status_type                       the type of its result, if that is not an integer
#   is_alias                          whether the routine has already come under another name
#   count, names[], types[], modes[]  the parameters; T, R and X have become r4, r8, c4 or c8

/^#/ || /^$/ { next }
/^ / { row = row $0; next }
{ read_row(); row = $0 }
END { read_row() }

function read_row(    words, total, i) {
    total = split(row, words, " ")
    if (words[1] == "enum" || words[1] == "retired")
        read_constants(words, 2, total, "")
    else if (words[1] == "members")
        read_members(words, total)
    else if (words[1] == "returns")
        status_type = words[2]
    else if (words[1] == "types")
        for (i = 3; i <= total; i++)
            on_type(words[i], words[2])
    else if (words[1] == "status_names")
        for (i = 2; i <= total; i++)
            on_status_names(words[i])
    else if (total > 0)
        read_routine(words[2])
}

function read_constants(words, first, total, type,    i, value, pair) {
    value = 0
    for (i = first; i <= total; i++) {
        if (split(words[i], pair, "=") == 2)
            value = pair[2]
        on_constant(pair[1], value++, words[1] == "retired", type)
    }
}

function read_members(words, total) {
    on_enumeration(words[2])
    read_constants(words, 3, total, words[2])
}

function stamp(text, letter,    choices) {
    gsub(/\?/, letter, text)
    gsub(/%/, tolower(letter), text)
    if (match(text, /[{][a-z]+,[a-z]+[}]/)) {
        split(substr(text, RSTART + 1, RLENGTH - 2), choices, ",")
        text = substr(text, 1, RSTART - 1) choices[letter ~ /[CZ]/ ? 2 : 1] substr(text, RSTART + RLENGTH)
    }
    return text
}

function read_routine(precisions,    i, halves, letter, base) {
    for (i = 1; i <= length(precisions); i++) {
        letter = substr(precisions, i, 1)
        split(stamp(row, letter), halves, "|")
        base = read_options(halves[1])
        read_family(base, halves[2], letter)
    }
}

# A routine, and the one that says how much memory it needs.
function read_family(base, list, letter,    rest, query, extra) {
    if ("then" in option && match(list, ", *[A-Za-z]+ " option["then"])) {
        rest = substr(list, RSTART)
        list = substr(list, 1, RSTART - 1)
    }
    if ("workspace" in option) {
        query = ", int* lwork"
        extra = ", T[] work, int lwork, int& devInfo"
    } else if ("workspaces" in option) {
        query = ", size* workspaceInBytesOnDevice workspaceInBytesOnHost"
        extra = ", any[] bufferOnDevice, long workspaceInBytesOnDevice"
        extra = extra ", any() bufferOnHost, long workspaceInBytesOnHost, int& devInfo"
    } else if ("buffer" in option) {
        query = ", size* bufferSize"
        extra = ", any[] buffer"
    }
    if (query == "") {
        announce(base, list, letter, "alias" in option ? option["alias"] : "")
    } else if ("buffer" in option && option["buffer"] == "Ext") {
        announce(base "_bufferSizeExt", list query, letter, base "_bufferSize")
        announce(base, list extra, letter)
    } else {
        announce(base "_bufferSize", list query rest, letter)
        announce(base, list extra rest, letter)
    }
}

function read_options(head,    words, total, i, pair) {
    split("", option)
    total = split(head, words, " ")
    for (i = 3; i <= total; i++) {
        split(words[i], pair, "=")
        option[pair[1]] = pair[2]
    }
    return words[1]
}

function announce(routine, list, letter, alias,    groups, total, i) {
    name = routine
    symbol = "symbol" in option ? option["symbol"] : name
    is_alias = count = 0
    total = split(list, groups, ",")
    for (i = 1; i <= total; i++)
        read_group(groups[i], letter)
    on_routine()
    name = alias
    is_alias = 1
    if (alias != "")
        on_routine()
}

function read_group(group, letter,    words, total, type, mode, kind, i) {
    total = split(group, words, " ")
    match(words[1], /^[A-Za-z0-9]+/)
    type = substr(words[1], 1, RLENGTH)
    mode = substr(words[1], RLENGTH + 1)
    kind = letter ~ /[SC]/ ? 4 : 8
    if (type == "X" || (type == "T" && letter ~ /[CZ]/))
        type = "c" kind
    else if (type == "T" || type == "R")
        type = "r" kind
    for (i = 2; i <= total; i++) {
        names[++count] = words[i]
        types[count] = type
        modes[count] = mode
    }
}

# Both generators use the functions below.

function join(list, item) {
    return list == "" ? item : list ", " item
}

function is_letter_choice(type) {
    return type ~ /^(op|uplo|side|diag)$/
}

function has_classic_names() {
    return "blas" in option || "classic" in option
}

# The classic names have no handle, and return what the handle form puts in `res`.
function first_classic() {
    return "blas" in option ? 2 : 1
}

function last_classic() {
    return names[count] == "res" ? count - 1 : count
}

function classic_name(    text) {
    text = name
    sub(/_v2$/, "", text)
    return text
}

function blas_name() {
    return tolower(substr(classic_name(), length("cublas") + 1))
}

# Whether the library reads or writes this parameter according to the handle's pointer mode.
function is_moded(i) {
    return (types[1] ~ /^(cublas|cusparse)Handle$/ || "classic" in option) && modes[i] ~ /^(&|!|\(\))$/
}

# The parameter that gives the data type of one of any type, or "".
function type_parameter(i,    k, wanted) {
    if (i > 1 && types[i - 1] == "cudaDataType" && names[i - 1] ~ /^dataType/)
        return names[i - 1]
    if (i < count && types[i + 1] == "code" && names[i + 1] ~ /type$/)
        return names[i + 1]
    wanted = is_moded(i) ? "^(Ctype|computeType)$" : names[i] ~ /[vV]al(ues)?$/ ? "^val(ue)?Type$" : "^$"
    for (k = 1; k <= count; k++)
        if (names[k] ~ wanted)
            return names[k]
    return ""
}

# A C expression for the alignment that the library needs beyond Fortran's, or "". That is the size of
# a complex number, which cuFFT asks of real data too.
function alignment(i) {
    if (symbol ~ /^cufftExec/)
        return modes[i] == "{}" ? (types[2] ~ /4/ ? 8 : 16) : ""
    if (types[i] ~ /^c[48]$/)
        return "sizeof *" names[i]
    if (types[i] == "any" && symbol == "cusparseAxpby")
        return "vector_alignment(vecY)"
    return types[i] == "any" && type_parameter(i) != "" ? "cufc_complex_bytes(" type_parameter(i) ")" : ""
}

function is_aligned_array(i) {
    return symbol ~ /^(cublas|cusparse|cusolver|cufftExec)/ && modes[i] ~ /^(\[\]|[{][}])$/ && alignment(i) != ""
}

# Whether Fortran calls the routine through cufc_NAME, which c.awk writes.
function has_glue(    i) {
    for (i = 1; i <= count; i++)
        if (is_moded(i) || is_aligned_array(i))
            return 1
    return 0
}
