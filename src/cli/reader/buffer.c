#include "cli/reader/buffer.h"
#include "cli/report.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE_BYTES = 1 << 22 };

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

/* Faults on small pages would cost more than reading the file does. */
static void ask_for_huge_pages(char *start, size_t bytes) {
    size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    madvise(start - offset, bytes + offset, MADV_HUGEPAGE);
}

/* realloc moves a large block by remapping it, and spare pages cost nothing until they are used. */
void *cli_buffer_reserve(cli_buffer *buffer, size_t bytes) {
    if (!buffer->start || bytes > buffer->capacity - buffer->size) {
        size_t capacity = buffer->size + buffer->size / 2 + bytes + 64;
        if (capacity > LARGE_BYTES) cli_require(dtp_memory_check((double)capacity, "the input"));
        void *start = realloc(buffer->start, capacity);
        if (!start) cli_fail(CLI_SYSTEM_FAILED, "out of memory");
        if (capacity > LARGE_BYTES) ask_for_huge_pages(start, capacity);
        buffer->start = start;
        buffer->capacity = capacity;
    }
    return (char *)buffer->start + buffer->size;
}

void cli_buffer_release(cli_buffer *buffer) {
    free(buffer->start);
    *buffer = (cli_buffer){.older = buffer->older};
}
