/* Arrays that grow as a file is read, and last until exit. */
#ifndef CLI_READER_BUFFER_H
#define CLI_READER_BUFFER_H

#include <stddef.h>

typedef struct cli_buffer {
    void *start; /* moves as the buffer grows */
    size_t size, capacity;
    struct cli_buffer *older;
} cli_buffer;

cli_buffer *cli_buffer_new(void);

/* Makes room for `bytes` more, and returns the end of what the buffer holds. */
void *cli_buffer_reserve(cli_buffer *buffer, size_t bytes);

/* Adds `bytes`, which are not cleared, and returns them. */
static inline void *cli_buffer_extend(cli_buffer *buffer, size_t bytes) {
    if (bytes > buffer->capacity - buffer->size) cli_buffer_reserve(buffer, bytes);
    buffer->size += bytes;
    return (char *)buffer->start + (buffer->size - bytes);
}

/* Gives the memory back, and leaves the buffer empty. */
void cli_buffer_release(cli_buffer *buffer);

/* Frees every buffer. It runs at exit. */
void cli_buffers_free(void);

#endif
