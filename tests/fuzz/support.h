/* Runs the command's code on fuzzed input, in place of cli/report.c, which would exit. */
#ifndef TESTS_FUZZ_SUPPORT_H
#define TESTS_FUZZ_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

/* Calls `job` with the bytes as standard input, and frees what it allocated. It may refuse them;
 * a failure to converge aborts. */
void fuzz_run(void (*job)(void), const uint8_t *bytes, size_t count);

#endif
