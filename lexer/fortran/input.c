// Opens source files and included files, and cuts them into lines.
#include "lexer/fortran/input.h"

#include "base/arena.h"
#include "base/text.h"
#include "lexer/fortran/characters.h"
#include "lexer/fortran/limits.h"
#include "lexer/fortran/line.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
static const char *const LAST_INCLUDE_FOLDERS[] = {".", "/usr/local/include", "/usr/include"};

bool input_account(Input *input, size_t bytes, Location at)
{
    input->bytes += bytes;
    if (input->bytes <= MOST_SOURCE_BYTES)
        return true;
    error_at(at, "the source exceeds the limit of %d MB", MOST_SOURCE_BYTES / MEGABYTE);
    input->file = NULL;
    return false;
}

void input_open_text(Input *input, const char *path, const char *text, size_t length,
                     Location included_at)
{
    InputFile *file = NEW(InputFile);
    *file =
        (InputFile){.path = intern(path), .at = {intern(path), 1, 1, 0}, .includer = input->file};
    if (input->file) {
        file->at.origin = origin_number((Origin){.at = included_at});
        file->depth = input->file->depth + 1;
    }
    if (!input_account(input, length, file->at))
        return;
    if (memchr(text, '\0', length)) {
        for (; *text; text++)
            file->at.line += *text == '\n';
        error_at(file->at,
                 "the file contains a zero byte: it is binary or UTF-16, not ASCII or UTF-8 text");
        input->file = NULL;
        return;
    }
    file->next = text_copy(text, length);
    if (g_str_has_prefix(file->next, BYTE_ORDER_MARK))
        file->next += strlen(BYTE_ORDER_MARK);
    if (!strchr(file->next, '\n')) // lines that end in a carriage return alone
        g_strdelimit(file->next, "\r", '\n');
    input->file = file;
}

void input_open_file(Input *input, const char *path, Location included_at)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    struct stat status;
    const char *problem = NULL;
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        problem = "it is not a regular file";
    else if (!stat(path, &status) && status.st_size > MOST_SOURCE_BYTES)
        input_account(input, (size_t)status.st_size, (Location){intern(path), 1, 1, 0});
    else if (g_file_get_contents(path, &text, &length, NULL))
        input_open_text(input, path, text, length, included_at);
    else
        problem = g_strerror(errno);
    if (problem) {
        error_at(included_at, "cannot read '%s': %s", path, problem);
        input->file = NULL;
    }
}

// The path of `name` in a folder, if there is such a file.
static const char *file_in(const char *folder, const char *name)
{
    bool plain = g_path_is_absolute(name) || text_equal(folder, ".");
    g_autofree char *path = plain ? g_strdup(name) : g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? intern(path) : NULL;
}

static const char *find_include(const Input *input, const char *name)
{
    g_autofree char *own_folder = g_path_get_dirname(input->file->path);
    g_autofree char *source_folder = g_path_get_dirname(input->source->path);
    const char *path = file_in(own_folder, name);
    VEC_EACH (folder, input->options->include_folders)
        path = path ? path : file_in(*folder, name);
    path = path ? path : file_in(source_folder, name);
    for (size_t i = 0; i < G_N_ELEMENTS(LAST_INCLUDE_FOLDERS) && !path; i++)
        path = file_in(LAST_INCLUDE_FOLDERS[i], name);
    return path;
}

static void *identity(const char *path)
{
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    return (void *)intern(canonical);
}

void input_include_once(Input *input)
{
    g_hash_table_insert(input->seen, identity(input->file->path), input);
}

void input_include(Input *input, const char *name, Location at)
{
    const char *path = find_include(input, name), *problem = NULL;
    if (!path)
        problem = text_format("cannot find the included file '%s'; name its folder with -I", name);
    else if (input->file->depth >= DEEPEST_INCLUSION)
        problem = text_format("'%s' includes itself in a cycle, or includes are nested beyond the "
                              "limit of %d levels",
                              name, DEEPEST_INCLUSION);
    else if (++input->inclusions > MOST_INCLUSIONS)
        problem = text_format("the source exceeds the limit of %d inclusions", MOST_INCLUSIONS);
    if (problem) {
        error_at(at, "%s", problem);
        input->file = NULL;
        return;
    }
    void *key = identity(path);
    if (g_hash_table_lookup(input->seen, key))
        return;
    if (g_hash_table_insert(input->seen, key, NULL))
        VEC_PUSH(input->source->included, path);
    input_open_file(input, path, at);
}

char *input_raw_line(Input *input, Location *at)
{
    InputFile *file = input->file;
    char *line = file->next;
    if (!*line)
        return NULL;
    char *end = strchrnul(line, '\n');
    file->next = *end ? end + 1 : end;
    while (end > line && end[-1] == '\r')
        end--;
    *end = '\0';
    *at = file->at;
    file->at.line++;
    return line;
}

char *input_next_line(Input *input, Location *at)
{
    while (input->file) {
        char *line = input_raw_line(input, at);
        if (!line) {
            if (input->file->conditionals.count)
                error_at(VEC_LAST(input->file->conditionals).at, "this conditional has no #endif");
            input->file = input->file->includer;
            continue;
        }
        int indent = (int)(skip_blanks(line) - line);
        bool continuation = input->options->fixed_form && indent == FIXED_FORM_CODE_OFFSET - 1;
        if (line[indent] == '#' && !continuation) {
            at->column += indent;
            input_directive(input, line + indent + 1, *at);
        } else if (input_is_active(input)) {
            return line;
        }
    }
    return NULL;
}
