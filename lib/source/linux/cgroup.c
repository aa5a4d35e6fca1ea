/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

/* The directories of a process's cgroup, its own first and the mount point last. */
struct cgroup {
	struct list directories;
	bool is_v2;
};

static const struct set_files v2_cpus = { { "cpuset.cpus.effective" }, NULL };
static const struct set_files v2_nodes = { { "cpuset.mems.effective" }, NULL };
static const struct set_files v1_cpus = {
	{ "cpuset.effective_cpus", "cpuset.cpus", "effective_cpus", "cpus" }, NULL
};
static const struct set_files v1_nodes = {
	{ "cpuset.effective_mems", "cpuset.mems", "effective_mems", "mems" }, NULL
};

static bool lists_word(struct arena *arena, const char *words, const char *word)
{
	return strstr(gputopo__format(arena, ",%s,", words), gputopo__format(arena, ",%s,", word));
}

/* Lines read "ID:CONTROLLERS:PATH". Version 2 has no controllers there, and loses to version 1. */
static const char *cgroup_path(struct load *load, const char *controller, bool *is_v2)
{
	struct list lines = gputopo__split(
		load->arena, gputopo__read(load->reader, OPTIONAL, "/proc/self/cgroup"), "\n");
	const char *unified = NULL;

	list_for_each(char *, line, &lines) {
		strsep(&line, ":");

		const char *controllers = strsep(&line, ":");
		if (line && lists_word(load->arena, controllers, controller))
			return line;
		if (line && !*controllers)
			unified = line;
	}
	*is_v2 = unified;
	return unified;
}

/* Walks the mount table, which is long on compute nodes, so only where the usual place fails. */
static const char *find_mount(struct load *load, const char *controller, bool *is_v2)
{
	struct list lines = gputopo__split(
		load->arena, gputopo__read(load->reader, QUIET, "/proc/mounts"), "\n");
	const char *mount = NULL, *found = "";

	list_for_each(const char *, line, &lines) {
		struct list words = gputopo__split(load->arena, line, " ");

		if (words.count < 4)
			continue;

		const char *type = words.items[2];
		bool is_v1 = strcmp(type, controller) == 0 ||
			     (strcmp(type, "cgroup") == 0 &&
			      lists_word(load->arena, words.items[3], controller));
		if (is_v1 || (!mount && strcmp(type, "cgroup2") == 0)) {
			mount = words.items[1];
			found = line;
			*is_v2 = !is_v1;
		}
	}

	/* The other mounts are nobody's business who reads a capture. */
	if (lines.count)
		gputopo__root_record_instead(&load->reader->root, "/proc/mounts",
					     gputopo__format(load->arena, "%s\n", found));
	return mount;
}

/* Ancestors count too: limits are inherited, and a container mounts one of them as its top. */
static struct cgroup find_cgroup(struct load *load, const char *controller)
{
	struct cgroup cgroup = { 0 };
	const char *path = cgroup_path(load, controller, &cgroup.is_v2);
	const char *mount = cgroup.is_v2
				    ? "/sys/fs/cgroup"
				    : gputopo__format(load->arena, "/sys/fs/cgroup/%s", controller);

	if (!path && strcmp(controller, "cpuset") == 0)
		path = gputopo__printable(
			load->arena, gputopo__read(load->reader, OPTIONAL, "/proc/self/cpuset"));
	if (!path || *path != '/')
		return cgroup;
	if (!gputopo__can_access(load->reader, 0, "%s", mount))
		mount = find_mount(load, controller, &cgroup.is_v2);
	if (!mount)
		return cgroup;
	for (size_t length = strlen(path); length > 1 && length < PATH_MAX; length--)
		if (path[length] == '/' || path[length] == '\0')
			gputopo__list_add(
				load->arena, &cgroup.directories,
				gputopo__format(load->arena, "%s%.*s", mount, (int)length, path));
	gputopo__list_add(load->arena, &cgroup.directories, mount);
	return cgroup;
}

static const struct gputopo_set *read_inherited(struct load *load, const struct cgroup *cgroup,
						const struct set_files *files)
{
	list_for_each(const char *, directory, &cgroup->directories) {
		const struct gputopo_set *set =
			gputopo__read_set(load->reader, OPTIONAL, files, "%s", directory);

		if (!gputopo__set_is_empty(set))
			return set;
	}
	return NULL;
}

static const struct gputopo_set *status_list(struct load *load, const char *status, const char *key)
{
	const char *text = gputopo__field(load->arena, status, key);
	const struct gputopo_set *set = gputopo__set_in(load->arena, text);

	if (text && !set)
		gputopo__reader_garbled(load->reader);
	return set;
}

/* The rest of the file is nobody's business who reads a capture. */
static void record_masks(struct load *load)
{
	const struct gputopo_topology *topology = load->topology;
	const char *kept = "\n";

	if (topology->allowed_nodes)
		kept = gputopo__format(load->arena, "Mems_allowed_list:\t%s\n",
				       gputopo_set_text(topology->allowed_nodes));
	if (topology->allowed_cpus)
		kept = gputopo__format(load->arena, "Cpus_allowed_list:\t%s\n%s",
				       gputopo_set_text(topology->allowed_cpus), kept);
	gputopo__root_record_instead(&load->reader->root, "/proc/self/status", kept);
}

/* It asks about the main thread, which is also the one that /proc/self describes. */
static bool ask_kernel_for_cpus(struct load *load)
{
	return load->is_real &&
	       gputopo__affinity_get(load->arena, getpid(), &load->topology->allowed_cpus) == 0;
}

/* Returns false if no source gave anything. */
static bool read_masks(struct load *load)
{
	struct gputopo_topology *topology = load->topology;

	topology->sources[GPUTOPO_HOST_ALLOWED_CPUS] = GPUTOPO_SOURCE_PROCFS;

	/* An only node is always allowed, and the status file is the slowest that a rank reads. */
	if (topology->nodes.count == 1 && ask_kernel_for_cpus(load)) {
		topology->allowed_nodes = gputopo__set_single(
			load->arena, gputopo_node_id(gputopo_node_at(topology, 0)));
		return true;
	}

	const char *status = gputopo__read(load->reader, OPTIONAL, "/proc/self/status");
	topology->allowed_cpus = status_list(load, status, "Cpus_allowed_list");
	topology->allowed_nodes = status_list(load, status, "Mems_allowed_list");

	/* Sandboxes may leave the mask out of procfs. */
	if (!topology->allowed_cpus)
		ask_kernel_for_cpus(load);
	return status || topology->allowed_cpus;
}

static const struct gputopo_set *online_part(struct load *load, const struct gputopo_set *cpus)
{
	if (!cpus || !load->topology->cpus)
		return cpus;
	return gputopo__set_and(load->arena, cpus, load->topology->cpus);
}

void gputopo__read_allowed(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	enum gputopo_source cpuset_source = GPUTOPO_SOURCE_SYSFS;

	/* A file that gave nothing stays recorded as it failed, so that a replay warns too. */
	if (read_masks(load) && load->options->capture)
		record_masks(load);
	if (load->is_real)
		topology->allowed_cpus =
			gputopo__cpus_before_openmp(load->arena, topology->allowed_cpus);
	topology->allowed_cpus = online_part(load, topology->allowed_cpus);

	/* A mask never exceeds the cpuset, so a mask of every CPU says all. */
	if (!gputopo_set_includes(topology->allowed_cpus, topology->cpus)) {
		struct cgroup cgroup = find_cgroup(load, "cpuset");

		topology->cpuset = online_part(
			load, read_inherited(load, &cgroup, cgroup.is_v2 ? &v2_cpus : &v1_cpus));
		if (!topology->allowed_nodes)
			topology->allowed_nodes =
				read_inherited(load, &cgroup, cgroup.is_v2 ? &v2_nodes : &v1_nodes);
		topology->isolated_cpus =
			gputopo__read_list(load->reader, QUIET, CPU_DIR "/isolated");
	}
	if (gputopo__set_is_empty(topology->cpuset)) {
		topology->cpuset = topology->cpus;
		cpuset_source = GPUTOPO_SOURCE_ASSUMED;
	}
	if (gputopo__set_is_empty(topology->allowed_cpus)) {
		topology->allowed_cpus = topology->cpuset;
		topology->sources[GPUTOPO_HOST_ALLOWED_CPUS] = cpuset_source;
	}
}

/* Thousandths of a CPU, or UNKNOWN where there is no quota. */
static int64_t quota_of(int64_t microseconds, int64_t period)
{
	if (microseconds <= 0 || microseconds >= INT64_MAX / 1000 || period <= 0)
		return UNKNOWN;
	return microseconds * 1000 / period;
}

/* The file reads "max PERIOD" or "QUOTA PERIOD". */
static int64_t read_v2_quota(struct load *load, const char *directory)
{
	const char *text = gputopo__read(load->reader, OPTIONAL, "%s/cpu.max", directory);
	struct list words = gputopo__split(load->arena, text, " ");

	if (words.count == 0)
		return UNKNOWN;

	int64_t quota = gputopo__parse_number(words.items[0], 10, INT64_MAX);
	int64_t period = gputopo__parse_number(gputopo__list_at(&words, 1), 10, INT64_MAX);
	bool is_unlimited = strcmp(words.items[0], "max") == 0;
	if (period <= 0 || (quota < 0 && !is_unlimited))
		gputopo__reader_garbled(load->reader);
	return quota_of(quota, period);
}

static int64_t read_v1_quota(struct load *load, const char *directory)
{
	int64_t quota =
		gputopo__read_number(load->reader, OPTIONAL, "%s/cpu.cfs_quota_us", directory);

	if (quota < 0)
		return UNKNOWN;
	return quota_of(quota, gputopo__read_number(load->reader, NEEDED, "%s/cpu.cfs_period_us",
						    directory));
}

void gputopo__read_cpu_quota(struct load *load)
{
	int64_t *least = &load->topology->cpu_quota;

	if (!WANTS(load, GPUTOPO_LOAD_CORES) && !load->topology->lacks_cores)
		return;

	struct cgroup cgroup = find_cgroup(load, "cpu");
	list_for_each(const char *, directory, &cgroup.directories) {
		int64_t quota = cgroup.is_v2 ? read_v2_quota(load, directory)
					     : read_v1_quota(load, directory);

		if (quota >= 0 && (*least < 0 || quota < *least))
			*least = quota;
	}
}
