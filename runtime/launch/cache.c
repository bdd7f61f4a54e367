// An entry is one file, named by its key and put in place by a rename, so any number of processes
// may share the folder without locks. Its header has the format's version and a checksum.
#include "launch/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FORMAT_VERSION = 1, DEFAULT_LIMIT_MB = 256, LARGEST_ENTRY = 1 << 30 };

static const char PREFIX[] = "kernel-";

typedef struct {
    char magic[8];
    uint64_t version, size, checksum;
    cufc_cache_key key;
} Header;

cufc_cache_key cufc_cache_mix(cufc_cache_key key, const char *text)
{
    XXH128_hash_t parts[] = {{key.low, key.high}, XXH3_128bits(text, strlen(text))};
    XXH128_hash_t mixed = XXH3_128bits(parts, sizeof parts);
    return (cufc_cache_key){mixed.high64, mixed.low64};
}

static Header header_of(cufc_cache_key key, cufc_cache_entry entry)
{
    return (Header){"cufcbin", FORMAT_VERSION, entry.size, XXH3_64bits(entry.bytes, entry.size),
                    key};
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool name_folder(char path[PATH_MAX])
{
    const char *chosen = setting("CUFC_CACHE"), *base = setting("XDG_CACHE_HOME"),
               *home = setting("HOME");
    int length = chosen ? snprintf(path, PATH_MAX, "%s", chosen)
                 : base ? snprintf(path, PATH_MAX, "%s/cufc", base)
                 : home ? snprintf(path, PATH_MAX, "%s/.cache/cufc", home)
                        : -1;
    return length > 0 && length < PATH_MAX;
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

// The cache holds code that this user will run, so a folder that others can write to is not used.
static int open_folder(bool create)
{
    char path[PATH_MAX];
    if (!name_folder(path))
        return -1;
    if (create)
        make_folders(path);
    struct stat status;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
                       !(status.st_mode & (S_IWGRP | S_IWOTH))))
        return folder;
    close(folder);
    return -1;
}

static void name_entry(cufc_cache_key key, char name[NAME_MAX])
{
    snprintf(name, NAME_MAX, "%s%016" PRIx64 "%016" PRIx64, PREFIX, key.high, key.low);
}

static cufc_cache_entry read_file(int file, cufc_cache_key key)
{
    Header stored;
    if (read(file, &stored, sizeof stored) != sizeof stored || stored.size > LARGEST_ENTRY)
        return (cufc_cache_entry){0};
    cufc_cache_entry entry = {malloc(stored.size), stored.size};
    if (entry.bytes && read(file, entry.bytes, entry.size) == (ssize_t)entry.size) {
        Header expected = header_of(key, entry);
        if (memcmp(&stored, &expected, sizeof stored) == 0)
            return entry;
    }
    free(entry.bytes);
    return (cufc_cache_entry){0};
}

cufc_cache_entry cufc_cache_read(cufc_cache_key key)
{
    char name[NAME_MAX];
    name_entry(key, name);
    int folder = open_folder(false);
    if (folder < 0)
        return (cufc_cache_entry){0};
    int file = openat(folder, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0)
        return (cufc_cache_entry){0};
    cufc_cache_entry entry = read_file(file, key);
    futimens(file, NULL); // the least recently used entries go first
    close(file);
    return entry;
}

typedef struct {
    const char *name;
    off_t size;
    struct timespec used;
} Listed;

static int is_entry(const struct dirent *file)
{
    return strncmp(file->d_name, PREFIX, strlen(PREFIX)) == 0;
}

static int newest_first(const void *left, const void *right)
{
    struct timespec a = ((const Listed *)left)->used, b = ((const Listed *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec ? 1 : -1)
                                : (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

static void remove_oldest(int folder, struct dirent **files, int count)
{
    const char *limit = setting("CUFC_CACHE_MB");
    double room = (limit ? strtod(limit, NULL) : DEFAULT_LIMIT_MB) * 1024 * 1024;
    Listed *listed = calloc((size_t)count, sizeof *listed);
    if (!listed)
        return;
    for (int k = 0; k < count; k++) {
        struct stat status = {0};
        fstatat(folder, files[k]->d_name, &status, AT_SYMLINK_NOFOLLOW);
        listed[k] = (Listed){files[k]->d_name, status.st_size, status.st_mtim};
    }
    qsort(listed, (size_t)count, sizeof *listed, newest_first);
    for (int k = 0; k < count; k++)
        if ((room -= (double)listed[k].size) < 0)
            unlinkat(folder, listed[k].name, 0);
    free(listed);
}

static void trim(int folder)
{
    struct dirent **files = NULL;
    int count = scandirat(folder, ".", &files, is_entry, NULL);
    if (count > 0)
        remove_oldest(folder, files, count);
    for (int k = 0; k < count; k++)
        free(files[k]);
    free(files);
}

void cufc_cache_write(cufc_cache_key key, cufc_cache_entry entry)
{
    int folder = open_folder(true);
    if (folder < 0)
        return;
    char name[NAME_MAX], partial[NAME_MAX + 32];
    name_entry(key, name);
    snprintf(partial, sizeof partial, "%s.%ld", name, (long)gettid());
    Header header = header_of(key, entry);
    int file = openat(folder, partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) {
        bool is_whole = write(file, &header, sizeof header) == sizeof header &&
                        write(file, entry.bytes, entry.size) == (ssize_t)entry.size;
        if (close(file) != 0 || !is_whole || renameat(folder, partial, folder, name) != 0)
            unlinkat(folder, partial, 0);
    }
    trim(folder);
    close(folder);
}
