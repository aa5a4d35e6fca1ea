/* SPDX-License-Identifier: Apache-2.0 */
/* The list and the map of NICs, the names of NICs and disks, and NCCL's file of settings. */
#include "base/base.h"
#include "fuzz.h"

#include <string.h>

typedef int setter(struct gputopo_options *options, const char *text, struct gputopo_error *error);

static void load_with(setter *set, const char *text)
{
	struct gputopo_error error = { 0 };
	struct gputopo_options *options;

	REQUIRE(gputopo_options_new(&options) == 0);
	REQUIRE(gputopo_options_set_snapshot(options, recorded_machine(), NULL) == 0);
	if (set(options, text, &error) == 0) {
		exercise(options);
		return;
	}
	REQUIRE(error.code == -EINVAL && *error.message);
	gputopo_options_free(options);
}

static const struct gputopo_topology *loaded_machine(void)
{
	static struct gputopo_topology *topology;
	struct gputopo_options *options;

	if (topology)
		return topology;
	REQUIRE(gputopo_options_new(&options) == 0);
	REQUIRE(gputopo_options_set_snapshot(options, recorded_machine(), NULL) == 0);
	REQUIRE(gputopo_load(options, &topology, NULL) == 0);
	REQUIRE(gputopo_disk_count(topology) > 0);
	gputopo_options_free(options);
	return topology;
}

static void find_devices(const char *name)
{
	const struct gputopo_nic *nic = gputopo_nic_find(loaded_machine(), name);
	const struct gputopo_disk *disk = NULL;
	int status = gputopo_disk_find(loaded_machine(), name, &disk, NULL);

	REQUIRE(!nic || gputopo_nic_pci(nic));
	REQUIRE(status == (disk ? 0 : -ENODEV));
}

static void read_settings(const char *text)
{
	struct arena arena = { 0 };
	const char *value = gputopo__nccl_conf_value(&arena, text, "NCCL_TOPO_FILE");

	REQUIRE(!value || (strstr(text, value) && !strchr(value, '\n')));
	gputopo__arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = as_text(data, size);

	load_with(gputopo_options_set_nics, text);
	load_with(gputopo_options_set_nic_map, text);
	find_devices(text);
	read_settings(text);
	free(text);
	return 0;
}
