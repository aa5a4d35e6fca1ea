/* SPDX-License-Identifier: Apache-2.0 */
/* What the libFuzzer targets share. tests/fuzz/run builds and runs them. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <gputopo.h>
#include <gputopo/snapshot.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* The input with a NUL after it. The caller frees it. */
char *as_text(const uint8_t *data, size_t size);

/* Every file that a load reads of the machine under GPUTOPO_SYSROOT, and its drivers' answers. */
struct gputopo_snapshot *recorded_machine(void);

/* The same for one vendor's GPUs, as a copy that the caller frees. */
struct gputopo_snapshot *copy_of_recorded(enum gputopo_vendor vendor);

/* Loads with every flag and frees the options. If that works, it plans, picks and follows paths. */
void exercise(struct gputopo_options *options);

/* The same for the recorded machine. */
void exercise_recorded(void);

#define FILE_PATH_SIZE 64

/* Puts the data into a file in memory, which the caller closes. */
int file_of(const uint8_t *data, size_t size, char path[FILE_PATH_SIZE]);

#endif
