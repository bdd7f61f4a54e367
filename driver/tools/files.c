// Paths, and outputs that appear whole or not at all.
#include "driver/tools/files.h"

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

const char *path_folder(const char *path)
{
    return arena_adopt(g_path_get_dirname(path), g_free);
}

const char *path_name(const char *path)
{
    return arena_adopt(g_path_get_basename(path), g_free);
}

const char *path_absolute(const char *path)
{
    if (g_path_is_absolute(path))
        return path;
    const char *current = arena_adopt(g_get_current_dir(), g_free);
    return text_equal(path, ".") ? current : path_join(current, path);
}

const char *path_join(const char *folder, const char *name)
{
    if (text_equal(folder, "."))
        return name;
    return arena_adopt(g_build_filename(folder, name, NULL), g_free);
}

const char *path_with_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    size_t kept = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    return text_format("%.*s%s", (int)kept, path, suffix);
}

bool path_is_shared_library(const char *path)
{
    return g_regex_match_simple("\\.so[.0-9]*$", path, G_REGEX_RAW, 0);
}

bool file_exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool file_is_same(const char *left, const char *right)
{
    struct stat one, other;
    return stat(left, &one) == 0 && stat(right, &other) == 0 && S_ISREG(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

const char *file_read(const char *path, size_t *length)
{
    char *contents = NULL;
    return g_file_get_contents(path, &contents, length, NULL) ? arena_adopt(contents, g_free)
                                                              : NULL;
}

// Such as /dev/null, which must be written to and never replaced.
static bool is_special(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !file_exists(path);
}

static bool fail_to_write(const char *path, const char *cause)
{
    error_at((Location){0}, "cannot write '%s': %s", path, cause);
    return false;
}

// GLib writes a neighbour and renames it; signals wait meanwhile, so that it is never left behind.
static bool write_bytes(const char *path, const char *bytes, size_t length, int mode)
{
    if (is_special(path)) {
        FILE *file = fopen(path, "wb");
        bool written = file && fwrite(bytes, 1, length, file) == length;
        return (file && fclose(file) == 0 && written) || fail_to_write(path, g_strerror(errno));
    }
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    g_autoptr(GError) failure = NULL;
    bool written = g_file_set_contents_full(
        path, bytes, (gssize)length,
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode, &failure);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return written || fail_to_write(path, failure->message);
}

StringList file_lines_after(const char *path, const char *opening)
{
    StringList lines = {0};
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file || !g_mapped_file_get_length(file))
        return lines;
    const char *start = g_mapped_file_get_contents(file);
    const char *end = start + g_mapped_file_get_length(file), *line_end;
    while ((start = memmem(start, (size_t)(end - start), opening, strlen(opening))) &&
           (line_end = memchr(start, '\n', (size_t)(end - start)))) {
        start += strlen(opening);
        VEC_PUSH(lines, text_copy(start, (size_t)(line_end - start)));
    }
    return lines;
}

bool file_write_bytes(const char *path, const char *bytes, size_t length)
{
    return write_bytes(path, bytes, length, 0666);
}

bool file_write(const char *path, const char *text)
{
    return file_write_bytes(path, text, strlen(text));
}

bool file_write_if_changed(const char *path, const char *text)
{
    size_t length = 0;
    const char *present = file_read(path, &length);
    return (present && length == strlen(text) && text_equal(present, text)) ||
           file_write(path, text);
}

bool file_publish(const char *finished, const char *path)
{
    if (!is_special(path) && rename(finished, path) == 0)
        return true;
    if (!is_special(path) && errno != EXDEV)
        return fail_to_write(path, g_strerror(errno));
    size_t length = 0;
    const char *bytes = file_read(finished, &length);
    if (!bytes)
        return fail_to_write(path, "the compiler left no output");
    file_discard(path); // or its permissions would be kept
    return write_bytes(path, bytes, length,
                       g_file_test(finished, G_FILE_TEST_IS_EXECUTABLE) ? 0777 : 0666);
}

void file_discard(const char *path)
{
    if (file_exists(path))
        remove(path);
}

StringList folder_contents(const char *path)
{
    StringList paths = {0};
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        VEC_PUSH(paths, text_format("%s/%s", path, name));
    return paths;
}

bool folder_make(const char *path)
{
    if (g_mkdir_with_parents(path, 0777) == 0)
        return true;
    error_at((Location){0}, "cannot make the folder '%s': %s", path, g_strerror(errno));
    return false;
}
