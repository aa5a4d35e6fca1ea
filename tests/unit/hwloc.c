/* SPDX-License-Identifier: Apache-2.0 */
/* The hwloc bridge, against real hwloc. */
#include "hwloc-peer.h"
#include "unit.h"

#include <stdlib.h>

static const char *const hosts[] = {
	"host cores=4",
	"host cores=3 threads=4 numbering=adjacent node-ids=0,8",
	"host cores=4 numbering=interleaved l3-cores=2 nodes=4",
	"host cores=4 offline=0,9",
	"host sockets=1 cores=40 threads=1",
	"host cores=2 nodes=1",
};

TEST_LOOP(sysfs_and_hwloc_give_one_table, 6)
{
	ck_assert_pstr_eq(difference_from_hwloc(use_machine(hosts[_i])), NULL);
}

TEST(a_callers_topology_and_its_objects)
{
	const char *root = use_machine(small_machine);
	hwloc_topology_t hwloc = hwloc_of_tree(root);
	hwloc_cpuset_t cpuset = hwloc_bitmap_alloc_full();
	struct gputopo_topology *topology;
	struct gputopo_options *options;

	ck_assert(gputopo_options_new(&options) == 0 &&
		  gputopo_options_set_source(options, root) == 0);
	gputopo_options_set_hwloc(options, hwloc);
	ck_assert_int_eq(gputopo_load(options, &topology, NULL), 0);

	const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, 2);
	ck_assert(gputopo_gpu_source(gpu, GPUTOPO_FACT_CACHES) == GPUTOPO_SOURCE_HWLOC &&
		  gputopo_gpu_source(gpu, GPUTOPO_FACT_UUID) == GPUTOPO_SOURCE_PROCFS);
	ck_assert_int_eq(gputopo_cache_size(topology, gputopo_gpu_cpus(gpu), GPUTOPO_GROUP_L2),
			 1310720);
	ck_assert_uint_eq(gputopo_gpu_hwloc_node(gpu, hwloc)->os_index, 1);
	ck_assert_uint_eq(gputopo_gpu_hwloc_pci(gpu, hwloc)->attr->pcidev.bus, 0x9a);
	ck_assert(gputopo_gpu_hwloc_cpuset(gpu, cpuset) == 0 &&
		  hwloc_bitmap_isequal(cpuset, gputopo_gpu_hwloc_node(gpu, hwloc)->cpuset));
	hwloc_bitmap_free(cpuset);
	gputopo_free(topology);
	gputopo_options_free(options);
	hwloc_topology_destroy(hwloc);
}

TEST(sets_convert_both_ways)
{
	hwloc_bitmap_t bitmap = hwloc_bitmap_alloc_full();
	struct gputopo_set *set;

	ck_assert_int_eq(gputopo_set_from_hwloc(bitmap, &set), -E2BIG);
	ck_assert_int_eq(gputopo_set_to_hwloc(NULL, bitmap), -ENODATA);
	ck_assert_int_eq(gputopo_set_to_hwloc(set_of("1,63-64,4000"), bitmap), 0);
	ck_assert(hwloc_bitmap_weight(bitmap) == 4 && hwloc_bitmap_last(bitmap) == 4000);
	ck_assert_int_eq(gputopo_set_from_hwloc(bitmap, &set), 0);
	assert_set(set, "1,63-64,4000");
	gputopo_set_free(set);
	hwloc_bitmap_free(bitmap);
}

/* Loads with a topology that has hwloc's default filters, and so no devices. */
static struct gputopo_topology *load_without_io(unsigned long flags)
{
	struct gputopo_topology *topology;
	struct gputopo_options *options;
	hwloc_topology_t hwloc;

	use_machine(small_machine);
	ck_assert_int_eq(hwloc_topology_init(&hwloc), 0);
	ck_assert_int_eq(hwloc_topology_set_synthetic(hwloc, "package:2 core:8 pu:1"), 0);
	ck_assert_int_eq(hwloc_topology_set_flags(hwloc, flags), 0);
	ck_assert_int_eq(hwloc_topology_load(hwloc), 0);
	ck_assert_int_eq(gputopo_options_new(&options), 0);
	gputopo_options_set_hwloc(options, hwloc);
	ck_assert_int_eq(gputopo_load(options, &topology, NULL), 0);
	gputopo_options_free(options);
	hwloc_topology_destroy(hwloc);
	return topology;
}

TEST(a_topology_without_io_gets_this_machines_gpus)
{
	struct gputopo_topology *topology = load_without_io(HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM);

	ck_assert_uint_eq(gputopo_gpu_count(topology), 4);
	gputopo_free(topology);
}

TEST(another_machines_topology_without_io_is_warned_of)
{
	struct gputopo_topology *topology = load_without_io(0);

	ck_assert_uint_eq(gputopo_warning_count(topology), 1);
	ck_assert_str_eq(gputopo_warning_at(topology, 0)->code, "devices-unknown");
	gputopo_free(topology);
}

TEST(cpu_kinds_of_a_hybrid_processor)
{
	const char *root = use_machine("host sockets=1 cores=4 threads=1");
	struct gputopo_topology *topology;
	struct gputopo_options *options;

	for (int cpu = 0; cpu < 4; cpu++)
		put_file(root, text("sys/devices/system/cpu/cpu%d/cpu_capacity", cpu), "%d",
			 cpu < 1 ? 1024 : 400);

	hwloc_topology_t hwloc = hwloc_of_tree(root);
	ck_assert_int_eq(gputopo_options_new(&options), 0);
	gputopo_options_set_hwloc(options, hwloc);
	ck_assert_int_eq(gputopo_load(options, &topology, NULL), 0);
	assert_set(gputopo_group_cpus(gputopo_group_of(topology, GPUTOPO_GROUP_CPU_KIND, 2)),
		   "1-3");
	ck_assert_int_eq(gputopo_group_id(gputopo_group_of(topology, GPUTOPO_GROUP_CPU_KIND, 0)),
			 1);
	ck_assert(!gputopo_is_this_machine(topology));
	gputopo_free(topology);
	gputopo_options_free(options);
	hwloc_topology_destroy(hwloc);
}

TEST(discovery_on_this_machine_and_only_this_one)
{
	unsetenv("GPUTOPO_SYSROOT");

	const struct gputopo_topology *by_hwloc = load(GPUTOPO_LOAD_HWLOC),
				      *by_sysfs = load(GPUTOPO_LOAD_CORES);
	ck_assert_int_gt(gputopo_core_count(by_hwloc, gputopo_host_cpus(by_hwloc)), 0);
	ck_assert_int_eq(gputopo_core_count(by_hwloc, gputopo_host_cpus(by_hwloc)),
			 gputopo_core_count(by_sysfs, gputopo_host_cpus(by_sysfs)));

	setenv("HWLOC_SYNTHETIC", "package:3 core:5 pu:1", 1);
	by_hwloc = load(GPUTOPO_LOAD_HWLOC);
	ck_assert_uint_eq(gputopo_group_count(by_hwloc, GPUTOPO_GROUP_CORE), 0);
	ck_assert_str_eq(gputopo_warning_at(by_hwloc, gputopo_warning_count(by_hwloc) - 1)->code,
			 "hwloc-unavailable");
}
