/* SPDX-License-Identifier: Apache-2.0 */
#include "fuzz.h"

#include <gputopo/place.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FLAGS                                                                                      \
	(GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_ALL_CACHES | GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_CUDA | \
	 GPUTOPO_LOAD_NVML | GPUTOPO_LOAD_PROCESSES)
#define MOST_GPUS 8

char *as_text(const uint8_t *data, size_t size)
{
	char *text = calloc(size + 1, 1);

	REQUIRE(text);
	return memcpy(text, data, size);
}

static struct gputopo_snapshot *record(enum gputopo_vendor vendor)
{
	static struct gputopo_snapshot *snapshots[GPUTOPO_VENDOR_AMD + 1];
	struct gputopo_topology *topology;
	struct gputopo_options *options;

	if (snapshots[vendor])
		return snapshots[vendor];
	REQUIRE(gputopo_snapshot_new(&snapshots[vendor]) == 0);
	REQUIRE(gputopo_options_new(&options) == 0);
	REQUIRE(gputopo_options_set_flags(options, FLAGS) == 0);
	gputopo_options_set_vendor(options, vendor);
	gputopo_options_set_capture(options, snapshots[vendor]);
	REQUIRE(gputopo_load(options, &topology, NULL) == 0 && gputopo_gpu_count(topology) > 0);
	gputopo_free(topology);
	gputopo_options_free(options);
	return snapshots[vendor];
}

struct gputopo_snapshot *recorded_machine(void)
{
	return record(GPUTOPO_VENDOR_NVIDIA);
}

struct gputopo_snapshot *copy_of_recorded(enum gputopo_vendor vendor)
{
	const struct gputopo_snapshot *machine = record(vendor);
	struct gputopo_snapshot *copy;

	REQUIRE(gputopo_snapshot_new(&copy) == 0);
	for (size_t i = 0; gputopo_snapshot_at(machine, i); i++) {
		const struct gputopo_entry *entry = gputopo_snapshot_at(machine, i);

		gputopo_snapshot_add(copy, entry->path, entry->kind, entry->data, entry->size);
	}
	return copy;
}

static void check_plan(const struct gputopo_topology *topology, int status,
		       struct gputopo_plan *const *plan)
{
	for (size_t i = 0; status == 0 && i < gputopo_plan_rank_count(*plan); i++) {
		const struct gputopo_set *cpus = gputopo_plan_rank_at(*plan, i)->cpus;

		REQUIRE(!cpus || (gputopo_set_count(cpus) > 0 &&
				  (!gputopo_host_cpus(topology) ||
				   gputopo_set_includes(gputopo_host_cpus(topology), cpus))));
	}
	if (status == 0)
		gputopo_plan_free(*plan);
}

static void use(const struct gputopo_topology *topology)
{
	const struct gputopo_gpu *gpus[MOST_GPUS], *picked[MOST_GPUS];
	size_t count =
		gputopo_gpu_count(topology) < MOST_GPUS ? gputopo_gpu_count(topology) : MOST_GPUS;
	struct gputopo_plan_options *options;
	struct gputopo_plan *plan;

	for (size_t i = 0; i < count; i++)
		gpus[i] = gputopo_gpu_at(topology, i);
	REQUIRE(count == 0 || gputopo_pick(gpus, count, NULL, picked, (count + 1) / 2) == 0);

	check_plan(topology, gputopo_plan_self(topology, NULL, &plan, NULL), &plan);
	REQUIRE(gputopo_plan_options_new(&options) == 0);
	for (int turn = 0; turn < 4; turn++) {
		static const char *const scopes[] = { "exclusive", "l3", "node", "socket" };
		static const char *const assignments[] = { "round-robin", "block", "spread",
							   "nearest" };

		gputopo_plan_options_set_ranks(options, 5 - turn);
		gputopo_plan_options_set(options, "scope", scopes[turn], NULL);
		gputopo_plan_options_set(options, "assign", assignments[turn], NULL);
		gputopo_plan_options_set(options, "no-smt", turn % 2 ? "no" : "yes", NULL);
		gputopo_plan_options_set(options, "reserve", turn % 2 ? "1" : "0", NULL);
		check_plan(topology, gputopo_plan_new(topology, options, &plan, NULL), &plan);
	}
	gputopo_plan_options_free(options);
}

void exercise(struct gputopo_options *options)
{
	struct gputopo_topology *topology;
	struct gputopo_error error = { 0 };

	gputopo_options_set_flags(options, FLAGS);
	if (gputopo_load(options, &topology, &error) == 0) {
		use(topology);
		gputopo_free(topology);
	} else {
		REQUIRE(error.code < 0 && *error.message);
	}
	gputopo_options_free(options);
}

void exercise_recorded(void)
{
	struct gputopo_options *options;

	REQUIRE(gputopo_options_new(&options) == 0 &&
		gputopo_options_set_snapshot(options, recorded_machine(), NULL) == 0);
	exercise(options);
}

int file_of(const uint8_t *data, size_t size, char path[FILE_PATH_SIZE])
{
	int file = memfd_create("input", 0);

	REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
	snprintf(path, FILE_PATH_SIZE, "/proc/self/fd/%d", file);
	return file;
}
