// Writes the timeline as JSON, one event at a time: a process for each device, a thread for each
// stream.
#include "profile/rows.h"

#include <inttypes.h>

enum { MOST_TRACKS = 256 };

static void write_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *each = (const unsigned char *)text; *each; each++)
        fprintf(out,
                *each < ' '                     ? "\\u%04x"
                : *each == '"' || *each == '\\' ? "\\%c"
                                                : "%c",
                *each);
    fputc('"', out);
}

FILE *cufc_open_timeline(const char *path)
{
    FILE *timeline = fopen(path, "we");
    if (timeline)
        fputs("{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{"
              "\"name\":\"host\"}}",
              timeline);
    return timeline;
}

// Streams are numbered as they appear, and named then. Those past the last track share it.
static int track_of(FILE *timeline, int device, uintptr_t stream)
{
    static struct {
        int device;
        uintptr_t stream;
    } tracks[MOST_TRACKS];
    static int count;
    int track = 0;
    while (track < count && (tracks[track].device != device || tracks[track].stream != stream))
        track++;
    if (track < count || track == MOST_TRACKS)
        return track;
    tracks[count].device = device;
    tracks[count++].stream = stream;
    if (device < 0)
        return track;
    fprintf(timeline,
            ",\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"device "
            "%d\"}},\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,\"args\":{"
            "\"name\":\"%s\"}}",
            device + 2, device, device + 2, 100 + track, stream ? "stream" : "default stream");
    return track;
}

void cufc_write_event(FILE *timeline, const cufc_row *row, int device, uintptr_t stream,
                      double start, double seconds, int64_t bytes)
{
    static const char *const KINDS[] = {"copy to device", "copy to host", "copy", "kernel",
                                        "compile"};
    const char *kind = KINDS[row->key.kind];
    int track = track_of(timeline, device, stream);
    fputs(",\n{\"ph\":\"X\",\"name\":", timeline);
    write_string(timeline, row->key.kind == CUFC_RUN ? row->key.name : kind);
    fprintf(timeline, ",\"cat\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f,", kind,
            device + 2, 100 + track, 1e6 * start, 1e6 * seconds);
    fputs("\"args\":{\"line\":", timeline);
    write_string(timeline, cufc_row_site(row));
    if (row->key.kind != CUFC_RUN && *row->key.name) {
        fputs(",\"of\":", timeline);
        write_string(timeline, row->key.name);
    }
    if (bytes)
        fprintf(timeline, ",\"bytes\":%" PRId64, bytes);
    fputs("}}", timeline);
}

bool cufc_close_timeline(FILE *timeline)
{
    fputs("\n]}\n", timeline);
    bool is_whole = !ferror(timeline);
    return fclose(timeline) == 0 && is_whole;
}
