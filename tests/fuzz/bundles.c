/* SPDX-License-Identifier: Apache-2.0 */
/* A container's config.json. Changing its text must have the effect of changing its values. */
#include "fuzz.h"

#include "oci.h"

#include <string.h>

/* The same change in the parsed document. It fails where the path leads through no object. */
static bool set_in_tree(json_t *object, const char *path, json_t *value)
{
	char *rest = format("%s", path);
	const char *key = strsep(&rest, ".");

	for (; rest; key = strsep(&rest, ".")) {
		if (!value_at(object, key))
			json_object_set_new(object, key, json_object());
		object = json_object_get(object, key);
	}
	return json_object_set(object, key, value) == 0;
}

static void check_change(const char *text, const char *path)
{
	json_t *expected = json_loads(text, JSON_READING, NULL);
	json_t *value = json_string("0-7");
	const char *changed = with_value(text, path, "\"0-7\"");

	REQUIRE((changed != NULL) == set_in_tree(expected, path, value));
	if (changed) {
		json_t *result = json_loads(changed, JSON_READING, NULL);

		REQUIRE(json_equal(result, expected));
		json_decref(result);
	}
	json_decref(value);
	json_decref(expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = as_text(data, size);
	json_t *config = json_loads(text, JSON_READING, NULL);

	if (config) {
		struct container container = read_container(config);

		REQUIRE(container.exemption || container.gpus.count > 0);
		for (size_t i = 0; i < container.gpus.count; i++)
			REQUIRE(*(const char *)container.gpus.items[i]);
		check_change(text, "linux.resources.cpu.cpus");
		check_change(text, "process.env");
	}
	json_decref(config);
	gputopo__arena_free(&child_arena);
	free(text);
	return 0;
}
