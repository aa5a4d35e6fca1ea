/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

struct scan {
	struct load *load;
	struct reader *reader;
	struct arena scratch; /* the reader's, so that a process leaves nothing behind */
	struct list pids;
	bool list_is_whole; /* every pid that the driver gave is one of ours */
};

static struct gputopo_gpu *gpu_of_file(const struct scan *scan, const char *path)
{
	int minor = gputopo__parse_int(
		gputopo__after(path, scan->load->topology->vendor->device_prefix));

	for_each_gpu(gpu, scan->load->topology)
		if (gputopo__gpu_has_minor(gpu, minor))
			return gpu;
	return NULL;
}

/* The GPUs that a process has open. reader->status is negative if we may not look. */
static struct list open_gpus(struct scan *scan, const char *pid)
{
	struct list files = gputopo__read_directory(scan->reader, "/proc/%s/fd", pid);
	struct list opened = { 0 }, gpus = { 0 };
	int status = scan->reader->status;

	list_for_each(const char *, file, &files) {
		const char *path = gputopo__read_link(scan->reader, "/proc/%s/fd/%s", pid, file);

		gputopo__list_add(&scan->scratch, &opened, gpu_of_file(scan, path));
		if (scan->reader->status == -EACCES)
			status = -EACCES;
	}
	for_each_gpu(gpu, scan->load->topology)
		if (gputopo__list_has(&opened, gpu))
			gputopo__list_add(scan->load->arena, &gpus, gpu);
	scan->reader->status = status;
	return gpus;
}

static struct list listed_gpus(struct scan *scan, const char *pid)
{
	struct list gpus = { 0 };

	for_each_gpu(gpu, scan->load->topology)
		list_for_each(const char *, listed, &gpu->pids)
			if (strcmp(listed, pid) == 0 && !gputopo__list_has(&gpus, gpu))
				gputopo__list_add(scan->load->arena, &gpus, gpu);
	return gpus;
}

/* In a container, the driver gives the host's pids, which mean other processes here, or none. */
static bool is_our_pid(struct scan *scan, const char *pid)
{
	return gputopo__parse_int(pid) > 0 &&
	       (open_gpus(scan, pid).count || scan->reader->status == -EACCES);
}

static bool list_is_whole(struct scan *scan)
{
	size_t count = 0;

	for_each_gpu(gpu, scan->load->topology) {
		count += gpu->pids.count;
		list_for_each(const char *, pid, &gpu->pids)
			if (!is_our_pid(scan, pid))
				return false;
	}

	/* Some drivers leave a container's processes out altogether, so "none" proves nothing. */
	return scan->load->driver_lists_processes && count;
}

static void add_mask(struct scan *scan, struct list *masks, const char *status)
{
	const char *list = gputopo__field(&scan->scratch, status, "Cpus_allowed_list");

	gputopo__list_add(&scan->scratch, masks, gputopo__set_in(&scan->scratch, list));
}

static const struct gputopo_set *thread_cpus(struct scan *scan, const char *pid)
{
	const struct gputopo_topology *topology = scan->load->topology;
	struct reader *reader = scan->reader;
	struct list threads = gputopo__read_directory(reader, "/proc/%s/task", pid);
	struct list masks = { 0 };

	list_for_each(const char *, thread, &threads)
		add_mask(scan, &masks,
			 gputopo__read(reader, QUIET, "/proc/%s/task/%s/status", pid, thread));
	add_mask(scan, &masks, gputopo__read(reader, QUIET, "/proc/%s/status", pid));
	if (masks.count == 0)
		return NULL;

	const struct gputopo_set *cpus = gputopo__set_union(scan->load->arena, &masks);
	return topology->cpus ? gputopo__set_and(scan->load->arena, cpus, topology->cpus) : cpus;
}

/* A library's pages lie wherever its first user put them, so they say nothing of this process. */
static bool is_shared_file(const char *line)
{
	static const char *const plain_memory[] = { "/dev/zero", "/dev/shm/", "/SYSV", "/memfd:" };
	const char *path = gputopo__after(strstr(line, " file="), " file=");

	if (!path || strstr(line, " huge"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(plain_memory); i++)
		if (gputopo__after(path, plain_memory[i]))
			return false;

	/* A private mapping whose pages have all been written to is the process's own. */
	return !strstr(line, " anon=") || strstr(line, " mapped=");
}

/* A line ends like "N0=12 N1=3 kernelpagesize_kB=4". */
static void add_mapping(struct scan *scan, const char *line, int64_t *memory)
{
	struct list words = gputopo__split(&scan->scratch, line, " ");
	int64_t page_size = 0;

	for (size_t i = words.count; i--;) {
		char *value = words.items[i];
		const char *key = strsep(&value, "=");
		int64_t number = gputopo__parse_number(value, 10, INT64_C(1) << 36);
		const struct gputopo_node *node = gputopo__node_find(
			scan->load->topology, gputopo__parse_int(gputopo__after(key, "N")));

		if (number > 0 && number <= 1 << 24 && strcmp(key, "kernelpagesize_kB") == 0)
			page_size = number * 1024;
		else if (number > 0 && node && page_size &&
			 number < (INT64_MAX / GPUTOPO_MAX_NODES - memory[node->index]) / page_size)
			memory[node->index] += number * page_size;
	}
}

static const int64_t *memory_by_node(struct scan *scan, const char *pid)
{
	struct gputopo_topology *topology = scan->load->topology;
	const char *maps = gputopo__read(scan->reader, QUIET, "/proc/%s/numa_maps", pid);
	struct list lines = gputopo__split(&scan->scratch, maps, "\n");

	if (lines.count == 0)
		return NULL;

	int64_t *memory = gputopo__alloc(&topology->arena, topology->nodes.count, sizeof(*memory));
	if (!memory)
		return NULL;
	list_for_each(const char *, line, &lines)
		if (!is_shared_file(line))
			add_mapping(scan, line, memory);
	return memory;
}

static void audit(struct scan *scan, const char *pid, struct list gpus)
{
	struct gputopo_topology *topology = scan->load->topology;
	const struct gputopo_set *cpus = thread_cpus(scan, pid);

	if (!cpus) {
		topology->unreadable_processes++;
		return;
	}

	struct gpu_process *process =
		gputopo__list_new(&topology->arena, &topology->processes, sizeof(*process));
	if (!process)
		return;

	const char *command = gputopo__read(scan->reader, QUIET, "/proc/%s/comm", pid);
	process->public = (struct gputopo_process){
		.pid = gputopo__parse_int(pid),
		.command = gputopo__printable(&topology->arena, command),
		.gpus = (const struct gputopo_gpu *const *)gpus.items,
		.gpu_count = gpus.count,
		.cpus = cpus,
	};
	process->memory = memory_by_node(scan, pid);
}

static struct list gpus_of(struct scan *scan, const char *pid)
{
	struct list gpus = listed_gpus(scan, pid);

	if (scan->list_is_whole || (gpus.count && is_our_pid(scan, pid)))
		return gpus;
	gpus = open_gpus(scan, pid);
	scan->load->topology->unreadable_processes += scan->reader->status < 0;
	return gpus;
}

static void end_process(struct scan *scan)
{
	scan->load->arena->failed |= scan->scratch.failed;
	gputopo__arena_free(&scan->scratch);
}

/* Where one process is asked about, the others matter only to whether it is crowded. */
static void scan_all(struct scan *scan)
{
	struct load *load = scan->load;
	int self = load->is_live ? getpid() : 0;

	list_for_each(const char *, pid, &scan->pids) {
		int number = gputopo__parse_int(pid);

		if (number <= 0 || number == self || number == load->options->pid)
			continue;

		struct list gpus = gpus_of(scan, pid);
		if (gpus.count && load->options->pid)
			gputopo__list_add(load->arena, &load->topology->other_process_cpus,
					  thread_cpus(scan, pid));
		else if (gpus.count)
			audit(scan, pid, gpus);
		end_process(scan);
	}
}

static void audit_one(struct scan *scan)
{
	struct load *load = scan->load;
	const char *pid = gputopo__format(load->arena, "%d", load->options->pid);
	const char *name = load->options->process_gpu;
	const struct gputopo_gpu *gpu;
	struct list gpus = { 0 };

	load->topology->unreadable_processes = 0;
	if (!gputopo__can_access(scan->reader, F_OK, "/proc/%s", pid)) {
		END_LOAD(load, -ESRCH, "there is no process %s", pid);
		return;
	}
	if (!name) {
		audit(scan, pid, gpus_of(scan, pid));
		return;
	}
	load->status = gputopo_gpu_find(load->topology, name, &gpu, load->error);
	if (load->status == -EINVAL)
		load->status = FAIL(load->error, -ENODEV, "\"%s\" names no GPU", name);
	if (load->status == 0 && gputopo__list_add(load->arena, &gpus, gpu))
		audit(scan, pid, gpus);
}

void gputopo__read_processes(struct load *load)
{
	struct reader *reader = load->reader;
	struct scan scan = { .load = load, .reader = reader };

	if (load->topology->gpus.count)
		scan.pids = gputopo__read_directory(reader, "/proc");

	/* This is the last phase that reads. Processes come and go, and belong in no capture. */
	reader->warnings = NULL;
	reader->root.capture = NULL;
	reader->root.arena = &scan.scratch;
	scan.list_is_whole = list_is_whole(&scan);
	scan_all(&scan);
	if (load->options->pid)
		audit_one(&scan);
	end_process(&scan);
	reader->root.arena = load->arena;
}
