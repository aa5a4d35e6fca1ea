/* SPDX-License-Identifier: Apache-2.0 */
/* Removing the comments of hints. */
#include "capture/comments.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *before = as_text(data, size);
	char *after = as_text(data, size);

	remove_xml_comments(after);
	REQUIRE(strlen(after) <= strlen(before));
	if (!strstr(before, "<!") && !strstr(before, "<?"))
		REQUIRE(strcmp(after, before) == 0);
	free(before);
	free(after);
	return 0;
}
