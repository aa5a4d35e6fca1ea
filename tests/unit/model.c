/* SPDX-License-Identifier: Apache-2.0 */
/* The graph, through the public API. */
#include "unit.h"

#include <gputopo/arch.h>
#include <gputopo/snapshot.h>
#include <pthread.h>
#include <stdlib.h>

_Static_assert(GPUTOPO_ARCH_TRAIT(90, CORES_PER_SM) == 128, "");
_Static_assert(GPUTOPO_ARCH_TRAIT(86, MAX_WARPS_PER_SM) == 48, "");
_Static_assert(GPUTOPO_ARCH_TRAIT(89, CLUSTER_SUPPORTED) == 0, "");
_Static_assert(GPUTOPO_ARCH_HAS(90, CLUSTER_SUPPORTED), "");
_Static_assert(!GPUTOPO_ARCH_HAS(89, CLUSTER_SUPPORTED), "");
_Static_assert(!GPUTOPO_ARCH_HAS(91, CLUSTER_SUPPORTED), "an unknown capability has no flag");
_Static_assert(GPUTOPO_ARCH_TRAIT_OR(80, CORES_PER_SM, 32) == 64, "");
_Static_assert(GPUTOPO_ARCH_TRAIT_OR(107, MAX_SHARED_PER_SM, 32) == 32, "");
_Static_assert(GPUTOPO_ARCH_TRAIT_OR(91, CORES_PER_SM, 32) == 32, "");
_Static_assert(GPUTOPO_ARCH_TRAIT(91, CORES_PER_SM) == -1 &&
		       !GPUTOPO_ARCH_IS_KNOWN(GPUTOPO_ARCH_COMPILED),
	       "");

TEST(architectures)
{
	ck_assert_int_eq(gputopo_arch_find(21)->cores_per_sm, 48);
	ck_assert_int_eq(gputopo_arch_find(37)->max_registers_per_sm, 131072);
	ck_assert_str_eq(gputopo_arch_find(121)->name, "Blackwell");
	ck_assert(!gputopo_arch_find(91) && !gputopo_arch_find(130) &&
		  !gputopo_arch_find(-ENODATA) && !gputopo_arch_at(gputopo_arch_count()));
	for (size_t i = 0; i < gputopo_arch_count(); i++)
		ck_assert_int_eq(
			gputopo_arch_at(i)->max_shared_per_sm,
			GPUTOPO_ARCH_TRAIT(gputopo_arch_at(i)->capability, MAX_SHARED_PER_SM));
	ck_assert(gputopo_arch_parse("12.1") == 121 && gputopo_arch_parse("sm_100f") == 100 &&
		  gputopo_arch_parse("compute_75") == 75);
	ck_assert(gputopo_arch_parse("9") < 0 && gputopo_arch_parse("9.00") < 0 &&
		  gputopo_arch_parse("sm_9.0") < 0 && gputopo_arch_parse("") < 0);
}

TEST(the_headers_and_the_library_have_one_version)
{
	ck_assert_str_eq(gputopo_version(), text("%d.%d.%d", GPUTOPO_VERSION_MAJOR,
						 GPUTOPO_VERSION_MINOR, GPUTOPO_VERSION_PATCH));
}

TEST(what_is_not_asked_for_is_unknown)
{
	use_machine(small_machine);

	const struct gputopo_topology *topology = load(0);
	const struct gputopo_gpu *gpu = gputopo_visible_at(topology, 2);
	assert_set(gputopo_gpu_cpus(gpu), "4-7,12-15");
	ck_assert_int_eq(gputopo_gpu_cuda_cores(gpu), 16896);
	ck_assert_int_eq(gputopo_gpu_socket(gpu), -ENODATA);
	ck_assert_int_eq(gputopo_core_count(topology, gputopo_gpu_cpus(gpu)), -ENODATA);
	ck_assert_int_eq(gputopo_gpu_source(gpu, GPUTOPO_FACT_SOCKET), GPUTOPO_SOURCE_NONE);
	ck_assert_int_eq(gputopo_path_between(gputopo_gpu_pci(gpu),
					      gputopo_gpu_pci(gputopo_gpu_at(topology, 3)))
				 .pcie_class,
			 GPUTOPO_PATH_UNKNOWN);
	ck_assert_ptr_null(gputopo_host_cpu_model(topology));
}

TEST(the_host_describes_itself)
{
	const char *root = use_machine("host cores=1 model=Thing");
	char summary[256], part[8];

	put_file(root, "sys/kernel/mm/transparent_hugepage/hpage_pmd_size", "x");

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_DEFAULT);
	int length = gputopo_host_describe(topology, summary, sizeof(summary));
	ck_assert_ptr_nonnull(
		strstr(summary, "CPU model: Thing\nL1d cache: 48 KiB\nL2 cache:  1280 KiB\n"));
	ck_assert_ptr_nonnull(strstr(summary, "Huge page: unknown\n"));
	ck_assert_int_eq(gputopo_host_describe(topology, part, sizeof(part)), length);
	ck_assert_str_eq(part, "CPU mod");
}

TEST(the_interconnect)
{
	use_machine(small_machine);

	const struct gputopo_topology *topology =
		load(GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_NVML);
	const struct gputopo_pci *pci = gputopo_gpu_pci(gputopo_gpu_at(topology, 0)),
				 *bridge = gputopo_pci_parent(gputopo_pci_parent(pci));
	ck_assert(gputopo_pci_get_link(pci).speed == 2500 &&
		  gputopo_pci_get_link(pci).max_speed == 32000 &&
		  gputopo_pci_get_link(pci).width == 16);
	ck_assert_int_eq(gputopo_pci_get_kind(bridge), GPUTOPO_PCI_SWITCH);
	ck_assert_str_eq(gputopo_pci_address(gputopo_pci_parent(gputopo_pci_parent(bridge))),
			 "0000:16");

	struct gputopo_path path = gputopo_path_between(
		pci, gputopo_nic_pci(gputopo_gpu_nic_at(gputopo_gpu_at(topology, 0), 0)));
	ck_assert(path.pcie_class == GPUTOPO_PATH_PIX && path.hops == 2 && path.nvlinks == 0 &&
		  path.bandwidth / 1000000 == 63015);
	ck_assert_int_eq(gputopo_path_between(pci, pci).pcie_class, GPUTOPO_PATH_SELF);

	const struct gputopo_nvlink *links = gputopo_gpu_nvlink_at(gputopo_gpu_at(topology, 3), 0);
	ck_assert(links->kind == GPUTOPO_NVLINK_C2C && links->count == 2 &&
		  links->bandwidth == 2 * INT64_C(44712000000));
	ck_assert_int_eq(gputopo_nic_port_at(gputopo_nic_at(topology, 0), 0)->rate, 50000000000);
}

TEST(past_the_end_is_null)
{
	use_machine(small_machine);

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_DEFAULT);
	ck_assert(!gputopo_gpu_at(topology, 4) && !gputopo_visible_at(topology, 4) &&
		  !gputopo_node_at(topology, 3) && !gputopo_node_find(topology, -ENODATA));
	ck_assert(!gputopo_group_at(topology, (enum gputopo_group_kind)99, 0) &&
		  !gputopo_group_of(topology, GPUTOPO_GROUP_CORE, 16) &&
		  !gputopo_warning_at(topology, 0));
	ck_assert(!gputopo_source_name((enum gputopo_source)99) &&
		  !gputopo_gpu_state_name((enum gputopo_gpu_state)99) &&
		  !gputopo_path_class_name((enum gputopo_path_class)99));
}

static void count_warning(const struct gputopo_warning *warning, void *count)
{
	*(int *)count += strcmp(warning->code, "numa-unknown") == 0;
}

TEST(options_errors_and_the_log)
{
	struct gputopo_topology *topology = NULL;
	struct gputopo_options *options;
	struct gputopo_error error;
	int count = 0;

	ck_assert_int_eq(gputopo_options_new(&options), 0);
	ck_assert_int_eq(gputopo_options_set_flags(options, 1U << 30), -EINVAL);
	ck_assert_int_eq(gputopo_options_set_only_gpu(options, "0"), -EINVAL);
	ck_assert_int_eq(gputopo_options_set_source(options, "/absent"), 0);
	ck_assert_int_eq(gputopo_load(options, &topology, &error), -ENOENT);
	ck_assert(!topology && error.code == -ENOENT && strstr(error.message, "/absent"));

	gputopo_options_set_source(options, use_machine("host cores=1\ngpu at=01"));
	gputopo_options_set_log(options, count_warning, &count);
	ck_assert_int_eq(gputopo_load(options, &topology, NULL), 0);
	ck_assert(count == 1 && !gputopo_is_this_machine(topology));
	gputopo_free(topology);
	gputopo_options_free(options);
}

static void *load_and_read(void *shared)
{
	struct gputopo_topology *own;
	const struct gputopo_gpu *gpu;

	if (gputopo_load(NULL, &own, NULL) < 0 || gputopo_gpu_find(shared, "GPU-3", &gpu, NULL) < 0)
		return NULL;

	bool agrees = strcmp(gputopo_set_text(gputopo_gpu_cpus(gpu)),
			     gputopo_set_text(gputopo_gpu_cpus(gputopo_gpu_at(own, 2)))) == 0;
	gputopo_free(own);
	return agrees ? shared : NULL;
}

TEST(threads_load_and_read_at_once)
{
	pthread_t threads[8];
	void *result;

	use_machine(small_machine);

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_DEFAULT);
	for (size_t i = 0; i < 8; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, load_and_read, (void *)topology),
				 0);
	for (size_t i = 0; i < 8; i++)
		ck_assert(pthread_join(threads[i], &result) == 0 && result == topology);
}

/* The real /sys and /proc, and real hwloc. */
TEST(this_machine_replays_from_its_recording)
{
	struct gputopo_topology *live, *replayed;
	struct gputopo_snapshot *capture;
	struct gputopo_options *options;
	char first[512], second[512];

	unsetenv("GPUTOPO_SYSROOT");
	ck_assert(gputopo_options_new(&options) == 0 && gputopo_snapshot_new(&capture) == 0);
	gputopo_options_set_flags(options, GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_LINKS);
	gputopo_options_set_capture(options, capture);
	ck_assert_int_eq(gputopo_load(options, &live, NULL), 0);
	gputopo_options_set_capture(options, NULL);
	gputopo_options_set_snapshot(options, capture, "capture");
	ck_assert_int_eq(gputopo_load(options, &replayed, NULL), 0);

	gputopo_host_describe(live, first, sizeof(first));
	gputopo_host_describe(replayed, second, sizeof(second));
	ck_assert_str_eq(first, second);
	assert_set(gputopo_host_allowed_cpus(replayed),
		   gputopo_set_text(gputopo_host_allowed_cpus(load(GPUTOPO_LOAD_ALLOWED))));
	ck_assert(gputopo_gpu_count(live) == gputopo_gpu_count(replayed) &&
		  gputopo_nic_count(live) == gputopo_nic_count(replayed));
	ck_assert(gputopo_is_this_machine(live) && !gputopo_is_this_machine(replayed));
	gputopo_free(live);
	gputopo_free(replayed);
	gputopo_options_free(options);
	gputopo_snapshot_free(capture);
}
