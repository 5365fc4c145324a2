#include "cli/reader/buffer.h"
#include "cli/report.h"

#include <stdlib.h>

enum { CHECKED_BYTES = 1 << 24 };

static cli_buffer *newest;

__attribute__((destructor)) void cli_buffers_free(void) {
    while (newest) {
        cli_buffer *older = newest->older;
        free(newest->start);
        free(newest);
        newest = older;
    }
}

cli_buffer *cli_buffer_new(void) {
    cli_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer) cli_fail(CLI_SYSTEM_FAILED, "out of memory");
    buffer->older = newest;
    newest = buffer;
    return buffer;
}

/* realloc moves a large block by remapping it, and spare pages cost nothing until they are used. */
void *cli_buffer_reserve(cli_buffer *buffer, size_t bytes) {
    if (!buffer->start || bytes > buffer->capacity - buffer->size) {
        size_t capacity = buffer->size + buffer->size / 4 + bytes + 64;
        if (capacity > CHECKED_BYTES) cli_require(dtp_memory_check((double)capacity, "the input"));
        void *start = realloc(buffer->start, capacity);
        if (!start) cli_fail(CLI_SYSTEM_FAILED, "out of memory");
        buffer->start = start;
        buffer->capacity = capacity;
    }
    return (char *)buffer->start + buffer->size;
}

void cli_buffer_release(cli_buffer *buffer) {
    free(buffer->start);
    *buffer = (cli_buffer){.older = buffer->older};
}
