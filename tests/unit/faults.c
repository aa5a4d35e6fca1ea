/* SPDX-License-Identifier: Apache-2.0 */
/* Each allocation fails in turn, and each file is damaged in turn. Sanitizers watch for leaks. */
#include "unit.h"

#include <gputopo/place.h>
#include <gputopo/process.h>
#include <gputopo/snapshot.h>
#include <gputopo/tree.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define EVERYTHING                                                                                 \
	(GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_ALL_CACHES | GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_CUDA | \
	 GPUTOPO_LOAD_NVML)
#define MOST_FACTS 512

/* The linker's --wrap sends the library's allocations here. */
static long allocations_left = -1;

#define FAILING(type, name, parameters, arguments)                               \
	type __real_##name parameters;                                           \
	type __wrap_##name parameters;                                           \
	type __wrap_##name parameters                                            \
	{                                                                        \
		return allocations_left-- == 0 ? NULL : __real_##name arguments; \
	}
FAILING(void *, malloc, (size_t size), (size))
FAILING(void *, calloc, (size_t count, size_t size), (count, size))
FAILING(void *, realloc, (void *old, size_t size), (old, size))
FAILING(char *, strdup, (const char *old), (old))
FAILING(FILE *, open_memstream, (char **data, size_t *size), (data, size))

static void fail_each_allocation(int (*attempt)(const void *data), const void *data)
{
	for (long turn = 0;; turn++) {
		allocations_left = turn;

		int status = attempt(data);
		bool has_failed = allocations_left < 0;
		allocations_left = -1;
		if (status != (has_failed ? -ENOMEM : 0))
			ck_abort_msg("allocation %ld: status %d", turn, status);
		if (!has_failed) {
			ck_assert_int_gt(turn, 3);
			return;
		}
	}
}

static const char tiny_machine[] =
	"host cores=1\nprocess cpus=0-2 cpuset=0-2 quota=2\nnode id=2 memory=8\n"
	"gpu at=1a node=0 switch=16 nvlinks=9a*2 memory-node=2\ngpu at=9a node=1 port=96 "
	"nvlinks=1a*2 migs=1\n"
	"nic at=1b node=0 switch=16\nnic name=eth0 kind=ethernet at=9b node=1 port=96\n"
	"disk at=1c node=0 switch=16\n";

static const char amd_machine[] =
	"host cores=1\namd at=9a node=1 port=96 xgmi=cpu*1,1a*2 name=\"AMD Instinct MI300X\"\n"
	"amd at=1a node=0 switch=16 partitions=4 xgmi=all\nnic at=1b node=0 switch=16\n";

static const char rccl_xml[] =
	"<system><cpu numaid='0' affinity='5'><pci busid='1a:00.0' class='0x038000'><gpu dev='1' "
	"sm='110' gcn='gfx90a'><xgmi target='9a:00.0' count='2'/></gpu></pci><pci busid='9a:00.0' "
	"class='0x038000'><gpu dev='0' gcn='910'/></pci></cpu></system>";

static const char nccl_xml[] =
	"<system><cpu numaid='0' affinity='5'><pci busid='ffff:ff:01.0'><pci busid='1a:00.0'><gpu "
	"sm='90'><nvlink target='9a:00.0' count='2'/></gpu></pci>"
	"<pci busid='1b:00.0'><nic><net name='a'/></nic></pci></pci><pci busid='9a:00.0' "
	"class='0x030200' host_bridge='0000:90' root_port='90:01.0'/></cpu></system>";

static const char hwloc_xml[] =
	"<topology version='2.0'><object type='Machine' cpuset='0x3'><object type='NUMANode' "
	"os_index='0' cpuset='0x3' local_memory='1'/>"
	"<object type='Package' os_index='0' cpuset='0x3' gp_index='1'><object type='Core' "
	"cpuset='0x3'/></object><object type='Bridge' bridge_pci='0:[0-1]'>"
	"<object type='PCIDev' pci_busid='1:0.0' pci_type='0302 [10de:2330]'><object type='OSDev' "
	"name='cuda0' gp_index='2'><info name='GPUModel' value='G'/></object></object>"
	"<object type='PCIDev' pci_busid='1:1.0' pci_type='0207 [15b3:1]'><object type='OSDev' "
	"name='n' osdev_type='3'><info name='Port1State' value='4'/></object></object>"
	"</object></object><distances2hetero name='NVLinkBandwidth' nbobjs='2'><indexes>1 "
	"2</indexes><u64values>0 25000 25000 0</u64values></distances2hetero></topology>";

struct request {
	const char *source;
	const char *hints;
	unsigned int flags;
	bool records;
	enum gputopo_vendor vendor;
};

static int attempt_load(const void *data)
{
	const struct request *request = data;
	struct gputopo_snapshot *capture = NULL;
	struct gputopo_topology *topology = NULL;
	struct gputopo_options *options = NULL;
	int status = gputopo_options_new(&options);

	if (status == 0 && request->records)
		status = gputopo_snapshot_new(&capture);
	if (status == 0)
		status = gputopo_options_set_source(options, request->source);
	if (status == 0)
		status = gputopo_options_set_hints(options, request->hints);
	if (status == 0) {
		gputopo_options_set_flags(options, request->flags);
		gputopo_options_set_vendor(options, request->vendor);
		gputopo_options_set_capture(options, capture);
		status = gputopo_load(options, &topology, NULL);
	}
	gputopo_free(topology);
	gputopo_options_free(options);
	gputopo_snapshot_free(capture);
	return status;
}

TEST_LOOP(allocations_in_a_load, 5)
{
	const char *root = use_machine(tiny_machine);
	char *nccl = strdup(text("%s/nccl.xml", root)), *hwloc = strdup(text("%s/hwloc.xml", root));
	const struct request requests[] = { { .flags = EVERYTHING | GPUTOPO_LOAD_ACS },
					    { root, nccl, GPUTOPO_LOAD_DEFAULT, .records = true },
					    { .source = nccl },
					    { .source = hwloc },
					    { root, .flags = GPUTOPO_LOAD_PROCESSES } };

	put_file(root, "nccl.xml", "%s", nccl_xml);
	put_file(root, "hwloc.xml", "%s", hwloc_xml);
	put_link(root, "proc/9000000/fd/3", "/dev/nvidia0");
	put_file(root, "proc/9000000/status", "Cpus_allowed_list: 0");
	put_file(root, "proc/9000000/numa_maps", "7f00 default anon=1 N1=1 kernelpagesize_kB=4");
	setenv("CUDA_VISIBLE_DEVICES", "1,0", 1);
	fail_each_allocation(attempt_load, &requests[_i]);
	free(nccl);
	free(hwloc);
}

TEST_LOOP(allocations_in_a_load_of_amd_gpus, 4)
{
	const char *root =
		use_machine(text("%samd at=db node=1 partitions=2 refused=0", amd_machine));
	char *rccl = strdup(text("%s/rccl.xml", root));
	const struct request requests[] = {
		{ .flags = EVERYTHING, .vendor = GPUTOPO_VENDOR_AUTO },
		{ .flags = GPUTOPO_LOAD_PROCESSES, .vendor = GPUTOPO_VENDOR_AMD },
		{ .source = rccl, .vendor = GPUTOPO_VENDOR_AUTO },
		{ .vendor = GPUTOPO_VENDOR_NVIDIA },
	};

	put_file(root, "rccl.xml", "%s", rccl_xml);
	put_file(root, "sys/class/kfd/kfd/proc/9000000/queues/0/gpuid", "1002");
	put_link(root, "proc/9000000/fd/3", "/dev/dri/renderD128");
	put_file(root, "proc/9000000/status", "Cpus_allowed_list: 0");
	setenv("ROCR_VISIBLE_DEVICES", "1,0,9", 1);
	setenv("HIP_VISIBLE_DEVICES", "1", 1);
	fail_each_allocation(attempt_load, &requests[_i]);
	unsetenv("ROCR_VISIBLE_DEVICES");
	unsetenv("HIP_VISIBLE_DEVICES");
	free(rccl);
}

/* `settings` has names and values in turn, and then NULL. */
static int attempt_plan(const struct gputopo_topology *topology, const char *const *settings)
{
	struct gputopo_plan_options *options = NULL;
	struct gputopo_plan *whole = NULL;
	struct gputopo_plan *own = NULL;
	int status = gputopo_plan_options_new(&options);

	for (; *settings && status == 0; settings += 2)
		status = gputopo_plan_options_set(options, settings[0], settings[1], NULL);
	if (status == 0)
		status = gputopo_plan_new(topology, options, &whole, NULL);
	if (status == 0)
		status = gputopo_plan_options_set_rank(options, 0);
	if (status == 0)
		status = gputopo_plan_self(topology, options, &own, NULL);
	gputopo_plan_free(own);
	gputopo_plan_free(whole);
	gputopo_plan_options_free(options);
	return status;
}

static int attempt_plans(const void *topology)
{
	static const char *const settings[][9] = {
		{ "cpus", "0-2,5-7,9", "gpu", "0,1,3", "ranks", "5" },
		{ "scope", "l3", "mem", "interleave", "assign", "spread", "ranks", "2" },
		{ "assign", "nearest", "reserve", "1", "visible", "first", "ranks", "2" },
		{ "gpu", "none", "no-smt", "yes", "ranks", "9" },
	};
	const struct gputopo_gpu *gpus[] = { gputopo_gpu_at(topology, 0),
					     gputopo_gpu_at(topology, 1) };
	const struct gputopo_gpu *picked[1];
	int status = 0;

	for (size_t i = 0; i < sizeof(settings) / sizeof(settings[0]) && status == 0; i++)
		status = attempt_plan(topology, settings[i]);
	return status < 0 ? status : gputopo_pick(gpus, 2, NULL, picked, 1);
}

static int attempt_own_plan(const void *option)
{
	struct gputopo_plan_options *options = NULL;
	int status = gputopo_plan_options_new(&options);

	if (status == 0)
		status = gputopo_plan_options_set(options, option, NULL, NULL);
	if (status == 0)
		status = gputopo_bind_self(options, GPUTOPO_BIND_DRY, NULL, NULL);
	gputopo_plan_options_free(options);
	return status;
}

TEST_LOOP(allocations_in_a_slurm_task, 3)
{
	static const char *const bindings[] = { "gpu:closest", "gpu:map_gpu:1,0",
						"gpu:per_task:1" };

	use_machine("host cores=2\nprocess cpus=0,4\ngpu at=01 node=0\ngpu at=02 node=1");
	setenv("SLURM_STEP_ID", "0", 1);
	setenv("SLURM_LOCALID", "0", 1);
	setenv("SLURM_STEP_TASKS_PER_NODE", "2", 1);
	setenv("SLURM_GPUS_ON_NODE", "2", 1);
	setenv("SLURM_CPU_BIND_LIST", "0x11,0x44", 1);
	setenv("SLURMD_TRES_BIND", bindings[_i], 1);
	setenv("CUDA_VISIBLE_DEVICES", "1", 1);
	fail_each_allocation(attempt_own_plan, _i == 0 ? "unasked" : "for-command");
}

TEST(allocations_in_a_plan)
{
	use_machine("host cores=4 nodes=4\ngpu at=01 node=0\ngpu at=02 node=2\ngpu at=03 "
		    "node=2\ngpu at=04 node=0\nnic at=05 node=0");
	fail_each_allocation(attempt_plans, load(GPUTOPO_LOAD_DEFAULT));
}

static int attempt_tree(const void *topology)
{
	struct gputopo_tree *tree = NULL;
	int status = gputopo_tree_new(topology, &tree);

	gputopo_tree_free(tree);
	return status;
}

TEST(allocations_in_a_tree)
{
	use_machine(text("%sgpu at=db node=1 nvlinks=switch*2 c2c=10", tiny_machine));
	fail_each_allocation(attempt_tree, load(EVERYTHING));
}

/* A failed bind must leave the mask as it was. */
static int attempt_bind(const void *topology)
{
	struct gputopo_binding *binding = NULL;
	cpu_set_t before, after;

	sched_getaffinity(0, sizeof(before), &before);

	int status = gputopo_bind_near(gputopo_gpu_at(topology, 0), 0, &binding, NULL);
	sched_getaffinity(0, sizeof(after), &after);
	if (status == 0)
		status = gputopo_binding_restore(binding);
	else if (!CPU_EQUAL(&before, &after))
		status = -EIO;
	sched_setaffinity(0, sizeof(before), &before);
	gputopo_binding_free(binding);
	return status;
}

static int attempt_parts(const void *topology)
{
	const struct gputopo_set *cpus = gputopo_host_cpus(topology);
	struct gputopo_set *sets[5] = { 0 };
	int status = gputopo_cpus_take(topology, cpus, 1, NULL, &sets[0]);

	if (status == 0)
		status = gputopo_set_minus(cpus, sets[0], &sets[1]);
	if (status == 0)
		status = gputopo_cpus_split(topology, sets[1], 3, &sets[2]);
	for (size_t i = 0; i < 5; i++)
		gputopo_set_free(sets[i]);
	return status;
}

TEST(allocations_in_a_split)
{
	use_machine(small_machine);
	fail_each_allocation(attempt_parts, load(GPUTOPO_LOAD_DEFAULT));
}

static int attempt_bind_self(const void *unused)
{
	struct gputopo_binding *binding = NULL;
	int status = gputopo_bind_self(NULL, 0, &binding, NULL);

	(void)unused;
	gputopo_binding_free(binding);
	return status;
}

TEST(allocations_in_a_bind)
{
	const char *root = use_machine("host sockets=1 cores=1\ngpu at=01");
	int cpu = sched_getcpu();

	put_file(root, "sys/devices/system/cpu/online", "%d", cpu);
	put_file(root, "sys/devices/system/node/node0/cpulist", "%d", cpu);
	put_file(root, "proc/self/status", "Cpus_allowed_list: %d", cpu);
	fail_each_allocation(attempt_bind, load(GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_ALLOWED));
	fail_each_allocation(attempt_bind_self, NULL);
}

/* Facts in a fixed order, as text. An unknown one is empty. */
struct facts {
	char values[MOST_FACTS][64];
	size_t count;
};

static void add_text(struct facts *facts, const char *value)
{
	snprintf(facts->values[facts->count++], sizeof(facts->values[0]), "%s", value ? value : "");
}

static void add_number(struct facts *facts, int64_t value)
{
	add_text(facts, value < 0 ? NULL : text("%lld", (long long)value));
}

static int64_t cache_near(const struct gputopo_topology *topology, const struct gputopo_gpu *gpu,
			  enum gputopo_group_kind level)
{
	const struct gputopo_set *cpus = gputopo_gpu_cpus(gpu);

	return cpus ? gputopo_cache_size(topology, cpus, level) : -ENODATA;
}

static int64_t count_partitions(const struct gputopo_gpu *gpu)
{
	if (!gputopo_gpu_source(gpu, GPUTOPO_FACT_PARTITIONS))
		return -ENODATA;
	return (int64_t)gputopo_gpu_partition_count(gpu);
}

static int64_t count_links(const struct gputopo_gpu *gpu)
{
	int64_t count = 0;

	if (!gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS))
		return -ENODATA;
	for (size_t i = 0; i < gputopo_gpu_nvlink_count(gpu); i++)
		count += gputopo_gpu_nvlink_at(gpu, i)->count;
	return count;
}

/* A name may fall back to the table's, which is the same here. */
static void add_gpu(struct facts *facts, const struct gputopo_topology *topology,
		    const struct gputopo_gpu *gpu)
{
	const struct gputopo_pci *pci = gputopo_gpu_pci(gpu);
	const int64_t numbers[] = {
		gputopo_gpu_ordinal(gpu),
		gputopo_gpu_minor(gpu),
		gputopo_gpu_numa_node(gpu),
		gputopo_gpu_socket(gpu),
		gputopo_core_count(topology, gputopo_gpu_cpus(gpu)),
		cache_near(topology, gpu, GPUTOPO_GROUP_L1D),
		cache_near(topology, gpu, GPUTOPO_GROUP_L2),
		cache_near(topology, gpu, GPUTOPO_GROUP_L3),
		gputopo_gpu_cuda_cores(gpu),
		gputopo_gpu_compute_units(gpu),
		gputopo_gpu_memory(gpu),
		gputopo_gpu_clock_mhz(gpu),
		count_partitions(gpu),
		count_links(gpu),
		gputopo_gpu_memory_node(gpu),
		gputopo_gpu_memory_node_online(gpu),
		gputopo_gpu_memory_node_size(gpu),
		gputopo_pci_get_identity(pci).device,
		gputopo_pci_get_link(pci).speed,
		gputopo_pci_get_link(pci).width,
		gputopo_pci_get_link(pci).max_width,
	};

	for (size_t i = 0; i < sizeof(numbers) / sizeof(numbers[0]); i++)
		add_number(facts, numbers[i]);
	add_text(facts, gputopo_gpu_name(gpu));
	add_text(facts, gputopo_gpu_uuid(gpu));
	add_text(facts, gputopo_gpu_gfx(gpu));
	add_text(facts, gputopo_set_text(gputopo_gpu_cpus(gpu)));
}

static void gather(struct facts *facts, const struct gputopo_topology *topology)
{
	memset(facts, 0, sizeof(*facts));
	add_text(facts, gputopo_set_text(gputopo_host_cpus(topology)));
	add_text(facts, gputopo_host_cpu_model(topology));
	add_text(facts, gputopo_host_driver_version(topology));
	add_text(facts,
		 gputopo_host_source(topology, GPUTOPO_HOST_ALLOWED_CPUS) == GPUTOPO_SOURCE_ASSUMED
			 ? NULL
			 : gputopo_set_text(gputopo_host_allowed_cpus(topology)));
	add_number(facts, gputopo_host_huge_page_size(topology));
	add_number(facts, gputopo_host_get_limits(topology).cpu_quota);
	for (size_t i = 0; i < gputopo_node_count(topology); i++) {
		add_text(facts, gputopo_set_text(gputopo_node_cpus(gputopo_node_at(topology, i))));
		add_number(facts, gputopo_node_memory(gputopo_node_at(topology, i)));
		add_number(facts, gputopo_node_distance(gputopo_node_at(topology, i),
							gputopo_node_at(topology, 1)));
	}
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++)
		add_gpu(facts, topology, gputopo_gpu_at(topology, i));
	for (size_t i = 0; i < gputopo_nic_count(topology); i++) {
		add_number(facts, gputopo_nic_get_status(gputopo_nic_at(topology, i)).usable);
		add_number(facts, gputopo_nic_get_status(gputopo_nic_at(topology, i)).rate);
		add_number(facts,
			   gputopo_pci_numa_node(gputopo_nic_pci(gputopo_nic_at(topology, i))));
	}
}

/* Loads the folder `root` into the capture, if there is one. Without a folder, it replays. */
static struct gputopo_topology *load_damaged(const char *root, struct gputopo_snapshot *capture,
					     unsigned int flags)
{
	struct gputopo_topology *topology = NULL;
	struct gputopo_options *options;

	if (gputopo_options_new(&options) < 0)
		return NULL;
	gputopo_options_set_flags(options, flags);
	gputopo_options_set_vendor(options, GPUTOPO_VENDOR_AUTO);
	if (root) {
		gputopo_options_set_source(options, root);
		gputopo_options_set_capture(options, capture);
	} else {
		gputopo_options_set_snapshot(options, capture, "the capture");
	}
	gputopo_load(options, &topology, NULL);
	gputopo_options_free(options);
	return topology;
}

struct damage {
	const char *root;
	unsigned int flags;
	struct facts healthy;
	char path[512];
};

static bool have_same_warnings(const struct gputopo_topology *a, const struct gputopo_topology *b)
{
	if (gputopo_warning_count(a) != gputopo_warning_count(b))
		return false;
	for (size_t i = 0; i < gputopo_warning_count(a); i++)
		if (strcmp(gputopo_warning_at(a, i)->message, gputopo_warning_at(b, i)->message) !=
		    0)
			return false;
	return true;
}

static void check_replay(const struct damage *damage, const char *how)
{
	static struct facts facts;
	static struct facts replayed_facts;
	struct gputopo_snapshot *capture;

	ck_assert_int_eq(gputopo_snapshot_new(&capture), 0);

	struct gputopo_topology *plain = load_damaged(damage->root, NULL, damage->flags);
	gputopo_free(load_damaged(damage->root, capture, damage->flags));
	struct gputopo_topology *replayed = load_damaged(NULL, capture, damage->flags);
	if (!plain || !replayed)
		ck_abort_msg("%s %s: the load or the replay fails", how, damage->path);

	gather(&facts, plain);
	gather(&replayed_facts, replayed);
	if (memcmp(&facts, &replayed_facts, sizeof(facts)) != 0)
		ck_abort_msg("%s %s: the replay has other facts", how, damage->path);
	if (!have_same_warnings(plain, replayed))
		ck_abort_msg("%s %s: the replay has other warnings", how, damage->path);
	gputopo_free(plain);
	gputopo_free(replayed);
	gputopo_snapshot_free(capture);
}

static void check_damaged(const struct damage *damage, const char *how)
{
	const struct facts *healthy = &damage->healthy;
	struct gputopo_topology *topology = load_damaged(damage->root, NULL, damage->flags);
	static struct facts facts;
	struct gputopo_plan *plan;

	if (!topology || gputopo_plan_new(topology, NULL, &plan, NULL) < 0)
		ck_abort_msg("%s %s: the load or the plan fails", how, damage->path);
	gather(&facts, topology);
	for (size_t i = 0; i < healthy->count; i++)
		if (facts.count != healthy->count ||
		    (*facts.values[i] && strcmp(facts.values[i], healthy->values[i]) != 0))
			ck_abort_msg("%s %s: fact %zu is \"%s\", not \"%s\"", how, damage->path, i,
				     facts.values[i], healthy->values[i]);
	gputopo_plan_free(plan);
	gputopo_free(topology);
}

static void write_bytes(const char *path, const char *data, size_t size)
{
	FILE *file = fopen(path, "we");

	if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
		ck_abort_msg("cannot write %s", path);
}

static void damage_content(const struct damage *damage, const struct gputopo_entry *entry)
{
	static const char garbage[] = "\xff\x01 -7q,,:\n%n\n";
	const char *path = damage->path;
	char *content = entry->kind == GPUTOPO_ENTRY_FILE ? read_whole(path) : NULL;

	if (!content)
		return;

	/* A device file's absence is a fact of its own. */
	if (strncmp(entry->path, "dev/", strlen("dev/")) != 0) {
		unlink(path);
		check_damaged(damage, "removed");
	}
	for (size_t size = 0; size < strlen(content); size += size < 12 ? 1 : 7) {
		write_bytes(path, content, size);
		check_damaged(damage, "truncated");
	}
	write_bytes(path, garbage, sizeof(garbage));
	check_damaged(damage, "garbled");
	write_bytes(path, content, strlen(content));
	free(content);
}

/* Puts nothing, an empty file, an empty folder and a loop in the place of a file or a folder. */
static void damage_kind(const struct damage *damage, const struct gputopo_entry *entry)
{
	const char *path = damage->path;
	char aside[sizeof(damage->path)];

	snprintf(aside, sizeof(aside), "%s/aside", damage->root);
	if (!strchr(entry->path, '/') || rename(path, aside) < 0)
		return;
	check_replay(damage, "removed");
	write_bytes(path, "", 0);
	check_replay(damage, "a file for");
	ck_assert(unlink(path) == 0 && mkdir(path, 0755) == 0);
	check_replay(damage, "a folder for");
	ck_assert(rmdir(path) == 0 && symlink(strrchr(path, '/') + 1, path) == 0);
	check_replay(damage, "a loop for");
	ck_assert(unlink(path) == 0 && rename(aside, path) == 0);
}

static void damage_each_file(bool is_amd, void (*apply)(const struct damage *damage,
							const struct gputopo_entry *entry))
{
	static struct damage damage;
	struct gputopo_snapshot *files;

	damage.root = use_machine(is_amd ? amd_machine : tiny_machine);
	damage.flags = GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_ALL_CACHES | GPUTOPO_LOAD_LINKS;
	if (is_amd)
		damage.flags |= GPUTOPO_LOAD_NVML;

	/* The capture lists every file that a load reads. */
	ck_assert_int_eq(gputopo_snapshot_new(&files), 0);
	struct gputopo_topology *topology = load_damaged(damage.root, files, damage.flags);
	ck_assert(topology && gputopo_warning_count(topology) == 0);
	ck_assert_uint_eq(gputopo_gpu_count(topology), 2);
	ck_assert_ptr_nonnull(gputopo_snapshot_at(files, 150));
	gather(&damage.healthy, topology);
	gputopo_free(topology);

	for (size_t i = 0; gputopo_snapshot_at(files, i); i++) {
		const struct gputopo_entry *entry = gputopo_snapshot_at(files, i);

		snprintf(damage.path, sizeof(damage.path), "%s/%s", damage.root, entry->path);
		apply(&damage, entry);
	}
	gputopo_snapshot_free(files);
}

TEST_LOOP(a_damaged_file_never_gives_a_wrong_fact, 2)
{
	damage_each_file(_i == 1, damage_content);
}

TEST_LOOP(a_recording_of_a_damaged_machine_gives_its_facts_and_warnings, 2)
{
	damage_each_file(_i == 1, damage_kind);
}
