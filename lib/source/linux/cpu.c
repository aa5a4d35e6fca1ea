/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

/* Each goes from the form that every current kernel has to those of old ones. */
static const struct set_files socket_files = { { "core_siblings_list", "package_cpus_list" },
					       "core_siblings" };
static const struct set_files core_files = { { "thread_siblings_list", "core_cpus_list" },
					     "thread_siblings" };
static const struct set_files cache_files = { { "shared_cpu_list" }, "shared_cpu_map" };

#define CACHE_DIR CPU_DIR "/cpu%d/cache/index%d"
#define MOST_CACHES_A_CPU 8
#define USUAL_L3_INDEX 3

/* A CPU that cannot be taken offline has no "online" file. */
static bool is_online(struct load *load, int cpu)
{
	if (gputopo__read_number(load->reader, OPTIONAL, CPU_DIR "/cpu%d/online", cpu) == 0)
		return false;
	return gputopo__can_access(load->reader, F_OK, CPU_DIR "/cpu%d/topology", cpu);
}

/* -E2BIG if a CPU is beyond the limit. */
static int list_online_cpus(struct load *load)
{
	struct list names = gputopo__read_directory(load->reader, CPU_DIR);
	struct set_builder builder = { .arena = load->arena };
	int status = 0;

	list_for_each(const char *, name, &names) {
		int cpu = gputopo__parse_int(gputopo__after(name, "cpu"));

		if (cpu >= GPUTOPO_MAX_CPUS)
			status = -E2BIG;
		else if (cpu >= 0 && is_online(load, cpu))
			gputopo__set_add_range(&builder, cpu, cpu);
	}

	const struct gputopo_set *online = gputopo__set_finish(&builder);
	load->topology->cpus = gputopo__set_is_empty(online) ? NULL : online;
	return status;
}

void gputopo__read_online_cpus(struct load *load)
{
	struct gputopo_topology *topology = load->topology;

	topology->sources[GPUTOPO_HOST_CPUS] = GPUTOPO_SOURCE_SYSFS;
	topology->cpus = gputopo__read_list(load->reader, OPTIONAL, CPU_DIR "/online");
	if (!gputopo__set_is_empty(topology->cpus))
		return;
	if (topology->cpus)
		gputopo__reader_garbled(load->reader);
	if (load->reader->status == -E2BIG || list_online_cpus(load) < 0)
		END_LOAD(load, -E2BIG, CPU_DIR ": a CPU number exceeds the limit of %d CPUs",
			 GPUTOPO_MAX_CPUS);
	else if (!topology->cpus)
		WARN(topology, "bad-file", CPU_DIR "/online: the machine's CPUs are unknown");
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

static bool has_group(const struct load *load, enum gputopo_group_kind kind, int cpu)
{
	return gputopo_group_of(load->topology, kind, cpu);
}

/* Adds the group that a CPU's file gave, if it holds that CPU and none of another group. */
static struct gputopo_group *add_group(struct load *load, enum gputopo_group_kind kind, int cpu,
				       const struct gputopo_set *cpus)
{
	if (gputopo_set_contains(cpus, cpu))
		return gputopo__group_add(load->topology, kind, cpus, GPUTOPO_SOURCE_SYSFS);
	if (cpus)
		gputopo__reader_garbled(load->reader);
	return NULL;
}

static int package_id(struct load *load, int cpu)
{
	int64_t id = gputopo__read_number(load->reader, NEEDED,
					  CPU_DIR "/cpu%d/topology/physical_package_id", cpu);

	return id <= INT_MAX ? (int)id : UNKNOWN;
}

static void add_socket(struct load *load, int cpu, const struct gputopo_set *cpus)
{
	struct gputopo_group *socket = add_group(load, GPUTOPO_GROUP_SOCKET, cpu, cpus);

	if (socket)
		socket->id = package_id(load, cpu);
}

/* An array with a number for each CPU, or NULL. */
static int *cpu_array(struct load *load)
{
	if (!load->topology->cpus)
		return NULL;
	return gputopo__alloc(load->arena, (size_t)gputopo__set_last(load->topology->cpus) + 1,
			      sizeof(int));
}

/* The online CPUs whose numbers in such an array are from `least` to `most`. */
static const struct gputopo_set *cpus_with(struct load *load, const int *numbers, int least,
					   int most)
{
	struct set_builder builder = { .arena = load->arena };

	gputopo_set_for_each(cpu, load->topology->cpus)
		if (numbers[cpu] >= least && numbers[cpu] <= most)
			gputopo__set_add_range(&builder, cpu, cpu);
	return gputopo__set_finish(&builder);
}

/* For trees that have no list of a socket's CPUs at all. */
static void group_by_package_id(struct load *load)
{
	int *ids = cpu_array(load);

	if (!ids)
		return;
	gputopo_set_for_each(cpu, load->topology->cpus)
		ids[cpu] = package_id(load, cpu);
	gputopo_set_for_each(cpu, load->topology->cpus)
		if (ids[cpu] >= 0 && !has_group(load, GPUTOPO_GROUP_SOCKET, cpu))
			add_socket(load, cpu, cpus_with(load, ids, ids[cpu], ids[cpu]));
}

static void read_sockets(struct load *load, const struct gputopo_set *wanted)
{
	gputopo_set_for_each(cpu, wanted)
		if (!has_group(load, GPUTOPO_GROUP_SOCKET, cpu))
			add_socket(load, cpu,
				   gputopo__read_set(load->reader, OPTIONAL, &socket_files,
						     CPU_DIR "/cpu%d/topology", cpu));
	if (gputopo_group_count(load->topology, GPUTOPO_GROUP_SOCKET) == 0)
		group_by_package_id(load);
}

void gputopo__read_sockets(struct load *load)
{
	read_sockets(load, load->topology->cpus);
}

static int64_t read_cache_size(struct load *load, int cpu, int index)
{
	const char *text = gputopo__read(load->reader, OPTIONAL, CACHE_DIR "/size", cpu, index);
	char *unit;

	if (!text)
		return UNKNOWN;

	long long size = strtoll(text, &unit, 10);
	bool has_unit = strcmp(unit, "K") == 0 || strcmp(unit, "M") == 0;
	if (unit == text || size < 0 || size > INT_MAX || !has_unit)
		return gputopo__reader_garbled(load->reader);
	if (size == 0)
		return UNKNOWN;
	return size << (*unit == 'K' ? 10 : 20);
}

static bool holds_data(struct load *load, int cpu, int index)
{
	const char *type = gputopo__read(load->reader, NEEDED, CACHE_DIR "/type", cpu, index);

	if (type && (strcmp(type, "Data") == 0 || strcmp(type, "Unified") == 0))
		return true;
	if (type && strcmp(type, "Instruction") != 0)
		gputopo__reader_garbled(load->reader);
	return false;
}

static const struct gputopo_set *cache_list(struct load *load, enum need need, int cpu, int index)
{
	return gputopo__read_set(load->reader, need, &cache_files, CACHE_DIR, cpu, index);
}

/* A capture has a cache's files under just one of its CPUs: the first that its load asked. */
static int cpu_with_cache_files(struct load *load, enum gputopo_group_kind kind, int cpu, int index)
{
	if (load->is_live || load->lacks_cache_lists || cache_list(load, QUIET, cpu, index))
		return cpu;
	gputopo_set_for_each(other, load->topology->cpus)
		if (!has_group(load, kind, other) &&
		    gputopo_set_contains(cache_list(load, QUIET, other, index), cpu))
			return other;
	load->lacks_cache_lists = true;
	return cpu;
}

static void read_cache(struct load *load, enum need need, enum gputopo_group_kind kind, int cpu,
		       int index)
{
	struct gputopo_group *cache =
		add_group(load, kind, cpu, cache_list(load, need, cpu, index));

	if (cache && WANTS(load, GPUTOPO_LOAD_CACHES))
		cache->size = read_cache_size(load, cpu, index);
	if (!cache || kind != GPUTOPO_GROUP_L1D)
		return;

	int64_t line = gputopo__read_number(load->reader, OPTIONAL,
					    CACHE_DIR "/coherency_line_size", cpu, index);
	gputopo__note_line_size(load->topology, line);
}

/* Reads a CPU's caches from that index and level up. Gives the L3 cache's index, or UNKNOWN. */
static int read_cpu_caches(struct load *load, int cpu, int index, int lowest)
{
	for (int gaps = 0; index < MOST_CACHES_A_CPU && gaps < 2; index++) {
		int64_t level = gputopo__read_number(load->reader, OPTIONAL, CACHE_DIR "/level",
						     cpu, index);

		gaps += load->reader->status == -ENOENT;
		if (level < lowest || level > 3)
			continue;

		enum gputopo_group_kind kind =
			(enum gputopo_group_kind)(GPUTOPO_GROUP_L1D + level - 1);
		if (!has_group(load, kind, cpu) && (level == 3 || holds_data(load, cpu, index)))
			read_cache(load, NEEDED, kind, cpu_with_cache_files(load, kind, cpu, index),
				   index);
		if (level == 3)
			return index;
	}
	return UNKNOWN;
}

/* One CPU without an L3 cache may be a damaged file, and two are a machine without one. */
#define MOST_MISSES 2

static void read_cores(struct load *load, const struct gputopo_set *wanted, bool has_smt)
{
	int l3_index = UNKNOWN;
	int misses = 0;

	gputopo_set_for_each(cpu, wanted) {
		if (has_group(load, GPUTOPO_GROUP_CORE, cpu))
			continue;

		const struct gputopo_set *siblings =
			has_smt ? gputopo__read_set(load->reader, NEEDED, &core_files,
						    CPU_DIR "/cpu%d/topology", cpu)
				: gputopo__set_single(load->arena, cpu);
		add_group(load, GPUTOPO_GROUP_CORE, cpu, siblings);

		/* The CPUs of a machine nearly always list their L3 cache at the same index. */
		if (l3_index >= 0 && !has_group(load, GPUTOPO_GROUP_L3, cpu))
			read_cache(load, QUIET, GPUTOPO_GROUP_L3, cpu, l3_index);
		if (misses >= MOST_MISSES || has_group(load, GPUTOPO_GROUP_L3, cpu))
			continue;

		/* It comes one earlier, at most, where no instruction cache is listed. */
		l3_index = read_cpu_caches(load, cpu, USUAL_L3_INDEX, 3);
		if (l3_index < 0)
			l3_index = read_cpu_caches(load, cpu, USUAL_L3_INDEX - 1, 3);
		misses += !has_group(load, GPUTOPO_GROUP_L3, cpu);
	}
}

void gputopo__read_cores(struct load *load)
{
	read_cores(load, load->topology->cpus, true);
}

static int read_capacity(struct load *load, int cpu)
{
	int64_t capacity =
		gputopo__read_number(load->reader, QUIET, CPU_DIR "/cpu%d/cpu_capacity", cpu);

	return capacity <= INT_MAX ? (int)capacity : UNKNOWN;
}

static bool has_one_node(const struct gputopo_topology *topology)
{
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

	if (!cpus || !has_one_node(load->topology))
		return false;

	int capacity = read_capacity(load, gputopo__set_first(cpus));
	int last = gputopo__set_last(cpus);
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
	int64_t most = 0;

	if (gputopo_group_count(load->topology, GPUTOPO_GROUP_CPU_KIND) || !may_be_hybrid(load))
		return;

	int *capacities = cpu_array(load);
	if (!capacities)
		return;
	gputopo_set_for_each(cpu, cpus) {
		capacities[cpu] = read_capacity(load, cpu);
		if (capacities[cpu] <= 0)
			return;
		most = MAX(most, capacities[cpu]);
	}

	const struct gputopo_set *little =
		cpus_with(load, capacities, 0, (int)((LITTLE_PERCENT * most - 1) / 100));
	if (gputopo__set_is_empty(little))
		return;
	add_kind(load, little, 0);
	add_kind(load, gputopo__set_minus(load->arena, cpus, little), 1);
}

void gputopo__read_groups_of(struct load *load, const struct gputopo_set *cpus, bool wants_cores)
{
	/* Beside cores, sockets serve only to tell which nodes are near each other. */
	if (!wants_cores || load->topology->nodes.count > 1)
		read_sockets(load, cpus);
	if (!wants_cores)
		return;

	bool has_smt = gputopo__read_number(load->reader, QUIET, CPU_DIR "/smt/active") != 0;
	read_cores(load, cpus, has_smt);
	gputopo__read_cpu_kinds(load);
}

static void read_caches_once(struct load *load, int cpu)
{
	if (!has_group(load, GPUTOPO_GROUP_L1D, cpu))
		read_cpu_caches(load, cpu, 0, 1);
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
	int *samples = cpu_array(load);

	if (!samples)
		return;
	sample_caches(load, topology->cpus, samples);
	list_for_each(const struct gputopo_group *, socket,
		      &topology->groupings[GPUTOPO_GROUP_SOCKET].groups)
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
