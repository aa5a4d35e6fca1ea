/* SPDX-License-Identifier: Apache-2.0 */
/* Launchers' variables. The input is the environment, a line for each variable. */
#include "fuzz.h"

#include <gputopo/place.h>
#include <string.h>
#include <unistd.h>

#define MOST_VARIABLES 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *variables[MOST_VARIABLES + 1] = { 0 }, **own = environ, *text = as_text(data, size),
					 *rest = text;
	struct gputopo_launcher launcher;

	recorded_machine();
	for (size_t i = 0; rest && i < MOST_VARIABLES; i++)
		variables[i] = strsep(&rest, "\n");
	environ = variables;
	if (gputopo_launcher_detect(&launcher, NULL) == 0) {
		REQUIRE(launcher.rank >= 0 &&
			(launcher.size == -ENODATA || launcher.rank < launcher.size));
		exercise_recorded();
	}
	environ = own;
	free(text);
	return 0;
}
