/* SPDX-License-Identifier: Apache-2.0 */
/* CPU lists and masks: whatever parses must print as a list that parses to the same. */
#include "base/base.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int (*const parsers[])(struct arena *, const char *,
			       const struct gputopo_set **) = { gputopo__set_parse_list,
								gputopo__set_parse_mask };
	const struct gputopo_set *set, *again;
	struct arena arena = { 0 };
	char *text = as_text(data, size);

	for (size_t i = 0; i < ARRAY_SIZE(parsers); i++)
		if (parsers[i](&arena, text, &set) == 0)
			REQUIRE(gputopo__set_parse_list(&arena, gputopo_set_text(set), &again) ==
					0 &&
				gputopo__set_equal(set, again) &&
				gputopo__set_last(set) < GPUTOPO_MAX_CPUS);
	gputopo__arena_free(&arena);
	free(text);
	return 0;
}
