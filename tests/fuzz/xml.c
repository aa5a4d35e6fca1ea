/* SPDX-License-Identifier: Apache-2.0 */
/* hwloc and NCCL XML, as a source and as hints. */
#include "fuzz.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gputopo_options *options;
	char path[FILE_PATH_SIZE];
	int file = file_of(data, size, path);

	REQUIRE(gputopo_options_new(&options) == 0 &&
		gputopo_options_set_source(options, path) == 0);
	exercise(options);

	if (size > 1 && data[1] == 's') {
		REQUIRE(gputopo_options_new(&options) == 0 &&
			gputopo_options_set_snapshot(options, recorded_machine(), NULL) == 0 &&
			gputopo_options_set_hints(options, path) == 0);
		exercise(options);
	}
	close(file);
	return 0;
}
