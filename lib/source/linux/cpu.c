/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Each array goes from the form that every current kernel has to those of old ones. */
static const struct set_file socket_files[] = { { "core_siblings_list", false },
						{ "package_cpus_list", false },
						{ "core_siblings", true },
						{ 0 } };
static const struct set_file core_files[] = { { "thread_siblings_list", false },
					      { "core_cpus_list", false },
					      { "thread_siblings", true },
					      { 0 } };
static const struct set_file cache_files[] = { { "shared_cpu_list", false },
					       { "shared_cpu_map", true },
					       { 0 } };

#define MOST_CACHES_A_CPU 8

static void refuse_cpus(struct load *load)
{
	END_LOAD(load, -E2BIG, CPU_DIR ": a CPU number exceeds the limit of %d CPUs",
		 GPUTOPO_MAX_CPUS);
}

/* A CPU that cannot be taken offline has no "online" file. */
static bool is_online(struct load *load, int cpu)
{
	if (gputopo__read_number(load->reader, OPTIONAL, CPU_DIR "/cpu%d/online", cpu) == 0)
		return false;
	return gputopo__can_access(load->reader, F_OK, CPU_DIR "/cpu%d/topology", cpu);
}

static void list_online_cpus(struct load *load)
{
	struct list names = gputopo__read_directory(load->reader, CPU_DIR);
	int *ids = gputopo__alloc(load->arena, names.count, sizeof(*ids));
	size_t count = 0;
	const char *name;

	if (!ids)
		return;
	list_for_each(name, &names) {
		int cpu = gputopo__parse_int(gputopo__after(name, "cpu"));

		if (cpu >= GPUTOPO_MAX_CPUS) {
			refuse_cpus(load);
			return;
		}
		if (cpu >= 0 && is_online(load, cpu))
			ids[count++] = cpu;
	}
	if (count)
		load->topology->cpus = gputopo__set_of(load->arena, ids, count);
}

void gputopo__read_online_cpus(struct load *load)
{
	const struct gputopo_set *online =
		gputopo__read_list(load->reader, OPTIONAL, CPU_DIR "/online");

	load->topology->sources[GPUTOPO_HOST_CPUS] = GPUTOPO_SOURCE_SYSFS;
	if (!gputopo__set_is_empty(online)) {
		load->topology->cpus = online;
		return;
	}
	if (load->reader->status == -E2BIG) {
		refuse_cpus(load);
		return;
	}
	if (online)
		gputopo__reader_garbled(load->reader);

	list_online_cpus(load);
	if (!load->topology->cpus)
		WARN(load->topology, "bad-file", CPU_DIR "/online: the machine's CPUs are unknown");
}

void gputopo__add_online_cpus(struct load *load, const struct gputopo_set *listed)
{
	struct gputopo_topology *topology = load->topology;

	/* The groups have room only for the CPUs that were online when they were made. */
	for (size_t kind = 0; kind < GROUP_KINDS; kind++)
		if (topology->groupings[kind].of_cpu)
			return;
	if (gputopo_set_includes(topology->cpus, listed))
		return;

	struct set_builder builder = { .arena = load->arena };
	gputopo_set_for_each(cpu, listed)
		if (!gputopo_set_contains(topology->cpus, cpu) && is_online(load, cpu))
			gputopo__set_add_range(&builder, cpu, cpu);
	topology->cpus =
		gputopo__set_or(load->arena, topology->cpus, gputopo__set_finish(&builder));
}

/* Adds the group that a CPU's file gave, if it holds that CPU and none of another group. */
static struct gputopo_group *add_group(struct load *load, enum gputopo_group_kind kind, int cpu,
				       const struct gputopo_set *cpus)
{
	if (!cpus)
		return NULL;
	if (!gputopo_set_contains(cpus, cpu)) {
		gputopo__reader_garbled(load->reader);
		return NULL;
	}
	return gputopo__group_add(load->topology, kind, cpus, GPUTOPO_SOURCE_SYSFS);
}

static int package_id(struct load *load, enum need need, int cpu)
{
	int64_t id = gputopo__read_number(load->reader, need,
					  CPU_DIR "/cpu%d/topology/physical_package_id", cpu);

	return id <= INT_MAX ? (int)id : UNKNOWN;
}

/* For trees that have no list of a socket's CPUs at all. */
static void group_by_package_id(struct load *load)
{
	const struct gputopo_set *online = load->topology->cpus;
	int *ids = gputopo__alloc(load->arena, (size_t)gputopo__set_last(online) + 1, sizeof(*ids));
	int *members =
		gputopo__alloc(load->arena, (size_t)gputopo_set_count(online), sizeof(*members));

	if (!ids || !members)
		return;
	gputopo_set_for_each(cpu, online)
		ids[cpu] = package_id(load, NEEDED, cpu);
	gputopo_set_for_each(cpu, online) {
		size_t count = 0;

		if (ids[cpu] < 0 || gputopo_group_of(load->topology, GPUTOPO_GROUP_SOCKET, cpu))
			continue;
		gputopo_set_for_each(other, online)
			if (ids[other] == ids[cpu])
				members[count++] = other;

		struct gputopo_group *socket =
			add_group(load, GPUTOPO_GROUP_SOCKET, cpu,
				  gputopo__set_of(load->arena, members, count));
		if (socket)
			socket->id = ids[cpu];
	}
}

void gputopo__read_sockets_of(struct load *load, const struct gputopo_set *wanted)
{
	gputopo_set_for_each(cpu, wanted) {
		if (gputopo_group_of(load->topology, GPUTOPO_GROUP_SOCKET, cpu))
			continue;

		const struct gputopo_set *cpus = gputopo__read_set(
			load->reader, OPTIONAL, socket_files, CPU_DIR "/cpu%d/topology", cpu);
		struct gputopo_group *socket = add_group(load, GPUTOPO_GROUP_SOCKET, cpu, cpus);
		if (socket)
			socket->id = package_id(load, NEEDED, cpu);
	}
	if (gputopo_group_count(load->topology, GPUTOPO_GROUP_SOCKET) == 0)
		group_by_package_id(load);
}

void gputopo__read_sockets(struct load *load)
{
	if (load->topology->cpus)
		gputopo__read_sockets_of(load, load->topology->cpus);
}

static int64_t read_cache_size(struct load *load, const char *cache)
{
	const char *text = gputopo__read(load->reader, OPTIONAL, "%s/size", cache);
	char *unit;

	if (!text)
		return UNKNOWN;

	long long size = strtoll(text, &unit, 10);
	bool is_number = unit != text && size >= 0 && size <= INT_MAX;
	bool has_unit = strcmp(unit, "K") == 0 || strcmp(unit, "M") == 0;
	if (!is_number || !has_unit) {
		gputopo__reader_garbled(load->reader);
		return UNKNOWN;
	}
	if (size == 0)
		return UNKNOWN;
	return size << (*unit == 'K' ? 10 : 20);
}

static bool holds_data(struct load *load, const char *cache)
{
	const char *type = gputopo__read(load->reader, NEEDED, "%s/type", cache);

	if (type && (strcmp(type, "Data") == 0 || strcmp(type, "Unified") == 0))
		return true;
	if (type && strcmp(type, "Instruction") != 0)
		gputopo__reader_garbled(load->reader);
	return false;
}

static void read_line_size(struct load *load, const char *cache)
{
	int64_t size =
		gputopo__read_number(load->reader, OPTIONAL, "%s/coherency_line_size", cache);

	gputopo__note_line_size(load->topology, size);
}

/* Reads a CPU's caches from level `lowest` up. Returns the index of its L3 cache, or UNKNOWN. */
static int read_cpu_caches(struct load *load, int cpu, int lowest)
{
	/* The third level is never listed before index 2, nor the second before index 1. */
	for (int index = lowest - 1, gaps = 0; index < MOST_CACHES_A_CPU && gaps < 2; index++) {
		const char *cache =
			gputopo__format(load->arena, CPU_DIR "/cpu%d/cache/index%d", cpu, index);
		int64_t level = gputopo__read_number(load->reader, OPTIONAL, "%s/level", cache);

		gaps += load->reader->status == -ENOENT;
		if (level < lowest || level > 3)
			continue;

		enum gputopo_group_kind kind =
			(enum gputopo_group_kind)(GPUTOPO_GROUP_L1D + level - 1);
		if (!gputopo_group_of(load->topology, kind, cpu) &&
		    (level == 3 || holds_data(load, cache))) {
			struct gputopo_group *group = add_group(
				load, kind, cpu,
				gputopo__read_set(load->reader, NEEDED, cache_files, "%s", cache));

			if (group && WANTS(load, GPUTOPO_LOAD_CACHES))
				group->size = read_cache_size(load, cache);
			if (group && level == 1)
				read_line_size(load, cache);
		}
		if (level == 3)
			return index;
	}
	return UNKNOWN;
}

static void read_core(struct load *load, int cpu)
{
	const struct gputopo_set *siblings =
		gputopo__read_set(load->reader, NEEDED, core_files, CPU_DIR "/cpu%d/topology", cpu);

	add_group(load, GPUTOPO_GROUP_CORE, cpu, siblings);
}

static bool has_l3(const struct load *load, int cpu)
{
	return gputopo_group_of(load->topology, GPUTOPO_GROUP_L3, cpu);
}

/* One CPU without an L3 cache may be a damaged file, and two are a machine without one. */
#define MOST_MISSES 2

void gputopo__read_cores(struct load *load)
{
	int misses = 0;

	gputopo_set_for_each(cpu, load->topology->cpus) {
		if (gputopo_group_of(load->topology, GPUTOPO_GROUP_CORE, cpu))
			continue;
		read_core(load, cpu);
		if (misses >= MOST_MISSES || has_l3(load, cpu))
			continue;
		read_cpu_caches(load, cpu, 3);
		misses += !has_l3(load, cpu);
	}
}

/* The CPUs of a machine nearly always list their L3 cache at the same index. */
static void read_l3_at(struct load *load, int cpu, int index)
{
	const struct gputopo_set *cpus = gputopo__read_set(
		load->reader, QUIET, cache_files, CPU_DIR "/cpu%d/cache/index%d", cpu, index);

	if (gputopo_set_contains(cpus, cpu))
		add_group(load, GPUTOPO_GROUP_L3, cpu, cpus);
}

void gputopo__read_cores_quickly(struct load *load, const struct gputopo_set *wanted)
{
	bool has_smt = gputopo__read_number(load->reader, QUIET, CPU_DIR "/smt/active") != 0;
	int l3_index = UNKNOWN;
	int misses = 0;

	gputopo_set_for_each(cpu, wanted) {
		if (gputopo_group_of(load->topology, GPUTOPO_GROUP_CORE, cpu))
			continue;
		if (has_smt)
			read_core(load, cpu);
		else
			add_group(load, GPUTOPO_GROUP_CORE, cpu,
				  gputopo__set_single(load->arena, cpu));
		if (l3_index != UNKNOWN && !has_l3(load, cpu))
			read_l3_at(load, cpu, l3_index);
		if (misses >= MOST_MISSES || has_l3(load, cpu))
			continue;
		l3_index = read_cpu_caches(load, cpu, 3);
		misses += !has_l3(load, cpu);
	}
}

static int64_t read_capacity(struct load *load, int cpu)
{
	return gputopo__read_number(load->reader, QUIET, CPU_DIR "/cpu%d/cpu_capacity", cpu);
}

static bool has_one_node(const struct gputopo_topology *topology)
{
	const struct gputopo_node *node;

	for_each_node(node, topology)
		if (!gputopo__set_is_empty(node->cpus) &&
		    !gputopo_set_includes(node->cpus, topology->cpus))
			return false;
	return true;
}

/* Hybrid processors have one node, and number their cores in clusters of one kind. */
static bool may_be_hybrid(struct load *load)
{
	const struct gputopo_set *cpus = load->topology->cpus;
	int last = gputopo__set_last(cpus);

	if (!has_one_node(load->topology))
		return false;

	int64_t capacity = read_capacity(load, gputopo__set_first(cpus));
	if (capacity <= 0)
		return false;
	return read_capacity(load, last) != capacity || read_capacity(load, last / 3) != capacity;
}

static void add_kind(struct load *load, const struct gputopo_set *cpus, int id)
{
	struct gputopo_group *kind = gputopo__group_add(load->topology, GPUTOPO_GROUP_CPU_KIND,
							cpus, GPUTOPO_SOURCE_SYSFS);

	if (kind)
		kind->id = id;
}

/* Cores of one design differ by a few percent, as their top clocks do. */
#define LITTLE_PERCENT 85

void gputopo__read_cpu_kinds(struct load *load)
{
	const struct gputopo_set *cpus = load->topology->cpus;
	struct set_builder builder = { .arena = load->arena };
	int64_t most = 0;

	if (!cpus || gputopo_group_count(load->topology, GPUTOPO_GROUP_CPU_KIND) ||
	    !may_be_hybrid(load))
		return;

	int64_t *capacities = gputopo__alloc(load->arena, (size_t)gputopo__set_last(cpus) + 1,
					     sizeof(*capacities));
	if (!capacities)
		return;
	gputopo_set_for_each(cpu, cpus) {
		capacities[cpu] = read_capacity(load, cpu);
		if (capacities[cpu] <= 0 || capacities[cpu] > INT_MAX)
			return;
		most = MAX(most, capacities[cpu]);
	}
	gputopo_set_for_each(cpu, cpus)
		if (100 * capacities[cpu] < LITTLE_PERCENT * most)
			gputopo__set_add_range(&builder, cpu, cpu);

	const struct gputopo_set *little = gputopo__set_finish(&builder);
	if (gputopo__set_is_empty(little))
		return;
	add_kind(load, little, 0);
	add_kind(load, gputopo__set_minus(load->arena, cpus, little), 1);
}

static void read_caches_once(struct load *load, int cpu)
{
	if (!gputopo_group_of(load->topology, GPUTOPO_GROUP_L1D, cpu))
		read_cpu_caches(load, cpu, 1);
}

/* The first of some CPUs stands for them all. */
static void sample_caches(struct load *load, const struct gputopo_set *cpus, int *samples)
{
	int first = gputopo__set_first(cpus);

	if (first < 0)
		return;
	read_caches_once(load, first);
	gputopo_set_for_each(cpu, cpus)
		if (gputopo_set_contains(load->topology->cpus, cpu))
			samples[cpu] = first;
}

static bool have_like_caches(const struct gputopo_topology *topology, int cpu, int other)
{
	for (enum gputopo_group_kind kind = GPUTOPO_GROUP_L1D; kind <= GPUTOPO_GROUP_L3; kind++) {
		const struct gputopo_group *a = gputopo_group_of(topology, kind, cpu);
		const struct gputopo_group *b = gputopo_group_of(topology, kind, other);

		if (a && b ? a->size != b->size : a != b)
			return false;
	}
	return true;
}

/* Many kernels give no capacities for x86, whose little cores come last. */
static bool may_have_unlike_caches(struct load *load)
{
	const struct gputopo_set *cpus = load->topology->cpus;

	if (!has_one_node(load->topology))
		return false;
	read_caches_once(load, gputopo__set_last(cpus));
	if (!have_like_caches(load->topology, gputopo__set_first(cpus), gputopo__set_last(cpus)))
		return true;
	return may_be_hybrid(load);
}

void gputopo__read_caches(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	const struct gputopo_group *socket;
	const struct gputopo_node *node;

	if (!topology->cpus)
		return;

	int *samples = gputopo__alloc(load->arena, (size_t)gputopo__set_last(topology->cpus) + 1,
				      sizeof(*samples));
	if (!samples)
		return;
	sample_caches(load, topology->cpus, samples);
	list_for_each(socket, &topology->groupings[GPUTOPO_GROUP_SOCKET].groups)
		sample_caches(load, socket->cpus, samples);
	for_each_node(node, topology)
		sample_caches(load, node->cpus, samples);
	if (!may_have_unlike_caches(load) && !WANTS(load, GPUTOPO_LOAD_ALL_CACHES)) {
		topology->cache_samples = samples;
		return;
	}
	gputopo_set_for_each(cpu, topology->cpus)
		read_caches_once(load, cpu);
}
