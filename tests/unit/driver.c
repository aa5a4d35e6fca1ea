/* SPDX-License-Identifier: Apache-2.0 */
/* <gputopo/cuda.h> on the stand-in driver. tests/gpu has it on the real one. */
#include "unit.h"

#include <gputopo/cuda.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct gputopo_cuda_device device_at(int ordinal)
{
	struct gputopo_cuda_device device;

	ck_assert_int_eq(gputopo_cuda_device_get(ordinal, &device), 0);
	return device;
}

TEST(devices_of_mixed_models)
{
	char buffer[GPUTOPO_CUDA_DESCRIPTION_SIZE];
	const struct gputopo_arch *arch;
	int count = 0, version, value;
	uint64_t memory;
	uint8_t uuid[16];

	use_machine("host cores=1\ngpu at=1a name=T4 capability=75 sms=40 memory=15\ngpu at=1b "
		    "capability=130");
	gputopo_cuda_for_each_device(device)
		ck_assert_int_eq(device.ordinal, count++);
	ck_assert(count == 2 && gputopo_cuda_driver_version(&version) == 0 && version == 13000);
	ck_assert(gputopo_cuda_device_compare(device_at(0), device_at(1)) < 0 &&
		  gputopo_cuda_device_compare(device_at(1), device_at(1)) == 0);

	struct gputopo_cuda_device slow = device_at(1);
	ck_assert_int_eq(gputopo_cuda_device_describe(slow, buffer, sizeof(buffer)), 0);
	ck_assert_str_eq(buffer, "Device 1: T4, compute capability 7.5, VMM: yes");
	ck_assert(gputopo_cuda_device_address(slow, buffer, GPUTOPO_CUDA_ADDRESS_SIZE) == 0 &&
		  strcmp(buffer, "0000:1a:00.0") == 0);
	ck_assert(gputopo_cuda_device_uuid_text(slow, buffer, GPUTOPO_CUDA_UUID_TEXT_SIZE) == 0 &&
		  strcmp(buffer, "GPU-10000000-aaaa-4bbb-8ccc-000000000000") == 0);
	ck_assert(gputopo_cuda_device_uuid(slow, uuid) == 0 && uuid[0] == 0x10 && uuid[4] == 0xaa);
	ck_assert(gputopo_cuda_device_memory(slow, &memory) == 0 && memory == UINT64_C(15) << 30);
	ck_assert(gputopo_cuda_device_sm_count(slow, &value) == 0 && value == 40);
	ck_assert(gputopo_cuda_device_arch(slow, &arch) == 0 && strcmp(arch->name, "Turing") == 0);
	ck_assert_int_eq(gputopo_cuda_device_arch(device_at(0), &arch), -ENODATA);
	ck_assert(gputopo_cuda_device_cores(slow, &value) == 0 && value == 40 * 64);
	ck_assert_int_eq(gputopo_cuda_device_cores(device_at(0), &value), -ENODATA);
}

TEST(an_attribute_has_its_older_name_too)
{
	bool is_supported = false;

	use_machine("host cores=1\ngpu at=1a");
	ck_assert_int_eq(
		gputopo_cuda_device_boolean(device_at(0),
					    GPUTOPO_CUDA_ATTR_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED,
					    &is_supported),
		0);
	ck_assert(is_supported);
}

TEST(a_long_name_is_whole_or_refused)
{
	char name[201] = "", buffer[256] = "untouched";

	memset(name, 'n', 200);
	use_machine(text("host cores=1\ngpu at=01 name=%s\ngpu at=02 name=%01100d", name, 0));
	ck_assert_int_eq(gputopo_cuda_device_name(device_at(0), buffer, 200),
			 GPUTOPO_CUDA_TOO_SMALL);
	ck_assert_str_eq(buffer, "untouched");
	ck_assert_int_eq(gputopo_cuda_device_name(device_at(0), buffer, 201), 0);
	ck_assert_str_eq(buffer, name);
	ck_assert_int_eq(gputopo_cuda_device_name(device_at(1), buffer, SIZE_MAX),
			 GPUTOPO_CUDA_TOO_SMALL);
}

TEST(typed_attributes)
{
	struct gputopo_cuda_properties properties;
	const char *name;
	uint64_t bytes;
	int value = 7;
	bool flag;

	use_machine("host cores=1\ngpu at=01 node=1\ncuda attributes=134");

	struct gputopo_cuda_device device = device_at(0);
	ck_assert_int_eq(gputopo_cuda_device_attribute(
				 device, GPUTOPO_CUDA_ATTR_HOST_MEMORY_POOLS_SUPPORTED, &value),
			 GPUTOPO_CUDA_UNSUPPORTED);
	ck_assert_int_eq(gputopo_cuda_device_node(device, GPUTOPO_CUDA_ATTR_NUMA_ID, &value),
			 -ENODATA);
	ck_assert_int_eq(gputopo_cuda_device_kilohertz(device, GPUTOPO_CUDA_ATTR_WARP_SIZE, &value),
			 GPUTOPO_CUDA_BAD_ARGUMENT);
	ck_assert_int_eq(value, 7);
	ck_assert(gputopo_cuda_device_node(device, GPUTOPO_CUDA_ATTR_HOST_NUMA_ID, &value) == 0 &&
		  value == 1);
	ck_assert(gputopo_cuda_device_kilohertz(device, GPUTOPO_CUDA_ATTR_CLOCK_RATE, &value) ==
			  0 &&
		  value == 1980000);
	ck_assert(gputopo_cuda_device_warp_size(device, &value) == 0 && value == 1010);
	ck_assert(gputopo_cuda_device_bytes(device, GPUTOPO_CUDA_ATTR_L2_CACHE_SIZE, &bytes) == 0 &&
		  bytes == 1038);
	ck_assert(gputopo_cuda_device_boolean(device, GPUTOPO_CUDA_ATTR_CONCURRENT_MANAGED_ACCESS,
					      &flag) == 0 &&
		  flag);
	ck_assert(gputopo_cuda_device_enumerator(device, GPUTOPO_CUDA_ATTR_COMPUTE_MODE, &name) ==
			  0 &&
		  strcmp(name, "exclusive-process") == 0);
	ck_assert_int_eq(
		gputopo_cuda_device_enumerator(device, GPUTOPO_CUDA_ATTR_NUMA_CONFIG, &name),
		-ENODATA);
	ck_assert(gputopo_cuda_device_properties(device, &properties) == 0 &&
		  properties.max_grid_dim[2] == 1007 && properties.texture_alignment == 1014);

	ck_assert_int_eq(gputopo_cuda_attribute_find("multiprocessor_count")->number, 16);
	ck_assert_int_eq(gputopo_cuda_attribute_find("CU_DEVICE_ATTRIBUTE_NUMA_ID")->type,
			 GPUTOPO_CUDA_TYPE_NODE);
	ck_assert(!gputopo_cuda_attribute_find("absent") &&
		  !gputopo_cuda_attribute_at(gputopo_cuda_attribute_count()));
}

TEST(peer_access)
{
	struct gputopo_cuda_device peers[2];
	size_t count;
	int value;
	bool can;

	use_machine("host cores=1\ngpu at=01 node=0\ngpu at=02 node=1\ngpu at=03 node=0\ngpu at=04 "
		    "node=0");
	ck_assert(gputopo_cuda_device_peers(device_at(0), peers, 2, &count) == 0 && count == 2 &&
		  peers[0].ordinal == 2 && peers[1].ordinal == 3);
	ck_assert_int_eq(gputopo_cuda_device_peers(device_at(0), peers, 1, &count),
			 GPUTOPO_CUDA_TOO_SMALL);
	ck_assert(gputopo_cuda_device_can_access(device_at(0), device_at(1), &can) == 0 && !can);
	ck_assert(gputopo_cuda_device_peer_attribute(device_at(0), device_at(2),
						     GPUTOPO_CUDA_PEER_ACCESS_SUPPORTED,
						     &value) == 0 &&
		  value == 1);
	ck_assert_int_eq(gputopo_cuda_device_peer_attribute(
				 device_at(0), device_at(2),
				 GPUTOPO_CUDA_PEER_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED, &value),
			 GPUTOPO_CUDA_UNSUPPORTED);
	ck_assert(gputopo_cuda_device_supports_sm_affinity(device_at(0), &can) == 0 && can);
	ck_assert(gputopo_cuda_device_supports_affinity(device_at(0), 1, &can) == 0 && !can);
}

TEST(the_primary_context)
{
	char memory[4096] = "kept";
	int64_t to_device, to_host;
	unsigned int flags;
	bool is_active;

	use_machine(small_machine);

	struct gputopo_cuda_device device = device_at(1);
	ck_assert_int_eq(gputopo_cuda_context_set_flags(device, GPUTOPO_CUDA_CTX_SCHED_YIELD), 0);
	ck_assert_int_eq(gputopo_cuda_context_retain(device, NULL), 0);
	ck_assert(gputopo_cuda_context_state(device, &flags, &is_active) == 0 &&
		  flags == GPUTOPO_CUDA_CTX_SCHED_YIELD && is_active);
	ck_assert(gputopo_cuda_measure_copies(device, memory, sizeof(memory), 0.001, &to_device,
					      &to_host) == 0 &&
		  to_device > 0 && to_host > 0);
	ck_assert_int_eq(
		gputopo_cuda_measure_copies(device, memory, 1, 0.001, &to_device, &to_host),
		GPUTOPO_CUDA_BAD_ARGUMENT);
	ck_assert_str_eq(memory, "kept");
	ck_assert_int_eq(gputopo_cuda_context_release(device), 0);
	ck_assert(gputopo_cuda_context_state(device, &flags, &is_active) == 0 && !is_active);
	ck_assert(gputopo_cuda_context_release(device) == GPUTOPO_CUDA_FAILED &&
		  gputopo_cuda_last_error()->driver_code == 201);
}

TEST_LOOP(a_luid_where_there_is_one, 2)
{
	uint8_t luid[8] = { 0 };
	unsigned int mask = 0;

	use_machine(text("host cores=1\ngpu at=01\ncuda luid=%d", _i));
	ck_assert_int_eq(gputopo_cuda_device_luid(device_at(0), luid, &mask),
			 _i ? 0 : GPUTOPO_CUDA_UNSUPPORTED);
	ck_assert(luid[7] == _i && mask == (unsigned int)_i);
}

TEST(between_devices_and_gpus)
{
	struct gputopo_cuda_device device;
	const struct gputopo_gpu *gpu;
	char uuid[GPUTOPO_CUDA_UUID_TEXT_SIZE];
	bool is_slice;

	use_machine(small_machine);

	const char *instance = spec_uuid(2, 1, (char[UUID_SIZE]){ 0 });
	setenv("CUDA_VISIBLE_DEVICES", instance, 1);

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_NVML_IF_NEEDED);
	ck_assert(gputopo_cuda_device_is_mig(device_at(0), &is_slice) == 0 && is_slice);
	ck_assert(gputopo_cuda_device_uuid_text(device_at(0), uuid, sizeof(uuid)) == 0 &&
		  strcmp(uuid, instance) == 0);
	ck_assert(gputopo_cuda_device_gpu(device_at(0), topology, &gpu) == 0 &&
		  gpu == gputopo_gpu_at(topology, 2));
	ck_assert(gputopo_cuda_device_of_gpu(gpu, &device) == 0 && device.ordinal == 0);
	ck_assert_int_eq(gputopo_cuda_device_of_gpu(gputopo_gpu_at(topology, 0), &device),
			 GPUTOPO_CUDA_NO_DEVICE);
}

static const struct {
	int driver_code;
	int status;
	const char *words;
} start_failures[] = {
	{ 34, GPUTOPO_CUDA_STUB_LIBRARY, "stub" },
	{ 36, GPUTOPO_CUDA_DRIVER_TOO_OLD, "cuInit" },
	{ 100, GPUTOPO_CUDA_NO_DEVICE, "no CUDA-capable device" },
	{ 803, GPUTOPO_CUDA_DRIVER_MISMATCH, "803" },
	{ 999, GPUTOPO_CUDA_FAILED, "the stand-in refuses" },
};

TEST_LOOP(a_failed_start_keeps_the_drivers_code_and_words, 5)
{
	int count = -1;

	use_machine(text("host cores=1\ncuda init=%d", start_failures[_i].driver_code));
	for (int call = 0; call < 2; call++)
		ck_assert_int_eq(gputopo_cuda_device_count(&count), start_failures[_i].status);
	ck_assert(count == -1 &&
		  gputopo_cuda_last_error()->driver_code == start_failures[_i].driver_code);
	ck_assert_ptr_nonnull(strstr(gputopo_cuda_last_error()->message, start_failures[_i].words));
}

TEST(no_driver_and_a_library_that_is_none)
{
	int count;

	setenv("GPUTOPO_CUDA_LIBRARY", "/absent", 1);
	ck_assert(gputopo_cuda_device_count(&count) == GPUTOPO_CUDA_NO_DRIVER &&
		  gputopo_cuda_driver_version(&count) == GPUTOPO_CUDA_NO_DRIVER);
	setenv("GPUTOPO_CUDA_LIBRARY", standin("nvml"), 1);
	ck_assert_int_eq(gputopo_cuda_device_count(&count), GPUTOPO_CUDA_DRIVER_TOO_OLD);
}

TEST(an_old_driver_loses_only_what_it_lacks)
{
	char description[GPUTOPO_CUDA_DESCRIPTION_SIZE];
	struct gputopo_cuda_device device;
	uint8_t uuid[16];
	bool supported;

	use_machine("host cores=1\ngpu at=01\ncuda attributes=100");
	setenv("GPUTOPO_CUDA_LIBRARY", standin("cuda-old"), 1);
	ck_assert_int_eq(gputopo_cuda_device_supports_sm_affinity(device_at(0), &supported),
			 GPUTOPO_CUDA_DRIVER_TOO_OLD);
	ck_assert_ptr_nonnull(
		strstr(gputopo_cuda_last_error()->message, "cuDeviceGetExecAffinitySupport"));
	ck_assert(gputopo_cuda_device_uuid(device_at(0), uuid) == 0 && uuid[0] == 0x10);
	ck_assert(gputopo_cuda_device_describe(device_at(0), description, sizeof(description)) ==
			  0 &&
		  strstr(description, "VMM: unsupported"));
	ck_assert(gputopo_cuda_device_get(1, &device) == GPUTOPO_CUDA_BAD_ORDINAL &&
		  gputopo_cuda_device_get(-1, &device) == GPUTOPO_CUDA_BAD_ORDINAL);
}

static int count_in_child(void)
{
	int status, count;

	if (fork() == 0)
		_exit(-gputopo_cuda_device_count(&count));
	ck_assert(wait(&status) > 0 && WIFEXITED(status));
	return -WEXITSTATUS(status);
}

TEST(discovery_leaves_cuda_to_a_child_and_cuda_does_not)
{
	use_machine(small_machine);
	load(GPUTOPO_LOAD_DEFAULT);
	ck_assert_int_eq(count_in_child(), 0);
	load(GPUTOPO_LOAD_CUDA);
	ck_assert_int_eq(count_in_child(), GPUTOPO_CUDA_AFTER_FORK);
}

static void *first_use(void *barrier)
{
	struct gputopo_cuda_device device;
	int count;

	pthread_barrier_wait(barrier);
	return gputopo_cuda_device_count(&count) == 0 && count == 4 &&
			       gputopo_cuda_device_get(4, &device) ==
				       gputopo_cuda_last_error()->code
		       ? barrier
		       : NULL;
}

TEST(first_use_from_16_threads_starts_the_driver_once)
{
	const char *root = use_machine(small_machine);
	pthread_barrier_t barrier;
	pthread_t threads[16];
	void *result;

	pthread_barrier_init(&barrier, NULL, 16);
	for (size_t i = 0; i < 16; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, first_use, &barrier), 0);
	for (size_t i = 0; i < 16; i++)
		ck_assert(pthread_join(threads[i], &result) == 0 && result);

	char *log = read_whole(text("%s/drivers.log", root));
	ck_assert_str_eq(log, "cuda\n");
	free(log);
}
