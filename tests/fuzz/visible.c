/* SPDX-License-Identifier: Apache-2.0 */
/* CUDA_VISIBLE_DEVICES. */
#include "fuzz.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* setenv() would keep every value for ever. */
	static char variable[1024];

	recorded_machine();
	snprintf(variable, sizeof(variable), "CUDA_VISIBLE_DEVICES=%.*s", (int)size,
		 (const char *)data);
	putenv(variable);
	exercise_recorded();
	return 0;
}
