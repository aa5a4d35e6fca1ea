/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

#include <gputopo/arch.h>
#include <gputopo/health.h>

static struct value architecture(const struct gputopo_gpu *gpu)
{
	const struct gputopo_arch *arch = gputopo_arch_find(gputopo_gpu_capability(gpu));

	return text(arch ? arch->name : NULL);
}

static struct value cuda_ordinal(const struct gputopo_gpu *gpu)
{
	bool has_cuda = gputopo_gpu_get_vendor(gpu) == GPUTOPO_VENDOR_NVIDIA;

	return number(has_cuda ? gputopo_gpu_ordinal(gpu) : -ENODATA);
}

static struct value count_gpus(const struct gputopo_topology *topology)
{
	if (!gputopo_host_source(topology, GPUTOPO_HOST_GPUS))
		return number(-ENODATA);
	return number((int64_t)gputopo_gpu_count(topology));
}

static struct value nics(const struct gputopo_topology *topology, const struct gputopo_gpu *gpu)
{
	struct value value = { .type = VALUE_LIST };

	if (!gputopo_host_source(topology, GPUTOPO_HOST_NICS))
		return text(NULL);
	for (size_t i = 0; i < gputopo_gpu_nic_count(gpu); i++)
		push(&value.list, nic_label(gputopo_gpu_nic_at(gpu, i)));
	return value;
}

static struct value disks(const struct gputopo_topology *topology, const struct gputopo_gpu *gpu)
{
	struct value value = { .type = VALUE_LIST };

	if (!gputopo_host_source(topology, GPUTOPO_HOST_DISKS))
		return text(NULL);
	for (size_t i = 0; i < gputopo_gpu_disk_count(gpu); i++) {
		const struct gputopo_disk *disk = gputopo_gpu_disk_at(gpu, i);
		const char *name = gputopo_disk_name(disk);

		push(&value.list, name ? name : gputopo_pci_address(gputopo_disk_pci(disk)));
	}
	return value;
}

#define CACHE(cpus, level) number(cache_size_of(topology, (cpus), GPUTOPO_GROUP_##level))
#define MAKE (GPUTOPO_LOAD_CUDA_FOR_CORES | GPUTOPO_LOAD_CUDA_FOR_ORDER)
/* Only its name tells a vGPU from the GPU that it is a part of. */
#define SMS (MAKE | GPUTOPO_LOAD_IDENTITY)
#define MEMORY_NODE (GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_NODES)

/* Identifier, name, what the load needs, whose source it has, and the value. */
#define HOST_FIELDS(X)                                                                            \
	X(host_name, "name", GPUTOPO_LOAD_HOST, GPUTOPO_HOST_NAME,                                \
	  text(gputopo_host_name(topology)))                                                      \
	X(cpu_model, "cpu_model", GPUTOPO_LOAD_HOST, GPUTOPO_HOST_CPU_MODEL,                      \
	  text(gputopo_host_cpu_model(topology)))                                                 \
	X(online, "cpus", 0, GPUTOPO_HOST_CPUS,                                                   \
	  text(gputopo_set_text(gputopo_host_cpus(topology))))                                    \
	X(allowed, "allowed_cpus", GPUTOPO_LOAD_ALLOWED, GPUTOPO_HOST_ALLOWED_CPUS,               \
	  text(gputopo_set_text(gputopo_host_allowed_cpus(topology))))                            \
	X(page, "page_size", GPUTOPO_LOAD_HOST, GPUTOPO_HOST_PAGE_SIZE,                           \
	  number(gputopo_host_page_size(topology)))                                               \
	X(huge_page, "huge_page_size", GPUTOPO_LOAD_HOST, GPUTOPO_HOST_HUGE_PAGE_SIZE,            \
	  number(gputopo_host_huge_page_size(topology)))                                          \
	X(host_l1d, "caches.l1d", GPUTOPO_LOAD_CACHES, GPUTOPO_HOST_CPUS,                         \
	  CACHE(gputopo_host_cpus(topology), L1D))                                                \
	X(host_l2, "caches.l2", GPUTOPO_LOAD_CACHES, GPUTOPO_HOST_CPUS,                           \
	  CACHE(gputopo_host_cpus(topology), L2))                                                 \
	X(host_l3, "caches.l3", GPUTOPO_LOAD_CACHES, GPUTOPO_HOST_CPUS,                           \
	  CACHE(gputopo_host_cpus(topology), L3))                                                 \
	X(gpu_count, "gpu_count", GPUTOPO_LOAD_ALL_GPUS, GPUTOPO_HOST_GPUS, count_gpus(topology)) \
	X(driver, "driver_version", GPUTOPO_LOAD_IDENTITY, GPUTOPO_HOST_DRIVER_VERSION,           \
	  text(gputopo_host_driver_version(topology)))

#define GPU_FIELDS(X)                                                                             \
	X(pci, "pci", 0, GPUTOPO_FACT_ADDRESS, text(known_address(gputopo_gpu_pci(gpu))))         \
	X(vendor, "vendor", 0, GPUTOPO_FACT_ADDRESS,                                              \
	  text(gputopo_vendor_name(gputopo_gpu_get_vendor(gpu))))                                 \
	X(ordinal, "ordinal", GPUTOPO_LOAD_CUDA_FOR_ORDER, GPUTOPO_FACT_ORDINAL,                  \
	  number(gputopo_gpu_ordinal(gpu)))                                                       \
	X(cuda_ordinal, "cuda_ordinal", GPUTOPO_LOAD_CUDA_FOR_ORDER, GPUTOPO_FACT_ORDINAL,        \
	  cuda_ordinal(gpu))                                                                      \
	X(minor, "minor", GPUTOPO_LOAD_IDENTITY, GPUTOPO_FACT_MINOR,                              \
	  number(gputopo_gpu_minor(gpu)))                                                         \
	X(uuid, "uuid", GPUTOPO_LOAD_IDENTITY, GPUTOPO_FACT_UUID, text(gputopo_gpu_uuid(gpu)))    \
	X(name, "name", GPUTOPO_LOAD_IDENTITY, GPUTOPO_FACT_NAME, text(gputopo_gpu_name(gpu)))    \
	X(state, "state", GPUTOPO_LOAD_CUDA_FOR_ORDER, GPUTOPO_FACT_STATE,                        \
	  text(gputopo_gpu_state_name(gputopo_gpu_get_state(gpu))))                               \
	X(node, "numa_node", 0, GPUTOPO_FACT_NUMA_NODE, number(gputopo_gpu_numa_node(gpu)))       \
	X(socket, "socket", GPUTOPO_LOAD_SOCKETS, GPUTOPO_FACT_SOCKET,                            \
	  number(gputopo_gpu_socket(gpu)))                                                        \
	X(cpus, "cpus", 0, GPUTOPO_FACT_NUMA_NODE, text(gputopo_set_text(gputopo_gpu_cpus(gpu)))) \
	X(cores, "cpu_cores", GPUTOPO_LOAD_CORES, GPUTOPO_FACT_CPU_CORES,                         \
	  number(gputopo_core_count(topology, gputopo_gpu_cpus(gpu))))                            \
	X(l1d, "caches.l1d", GPUTOPO_LOAD_CACHES, GPUTOPO_FACT_CACHES,                            \
	  CACHE(gputopo_gpu_cpus(gpu), L1D))                                                      \
	X(l2, "caches.l2", GPUTOPO_LOAD_CACHES, GPUTOPO_FACT_CACHES,                              \
	  CACHE(gputopo_gpu_cpus(gpu), L2))                                                       \
	X(l3, "caches.l3", GPUTOPO_LOAD_CACHES, GPUTOPO_FACT_CACHES,                              \
	  CACHE(gputopo_gpu_cpus(gpu), L3))                                                       \
	X(capability, "compute_capability", MAKE, GPUTOPO_FACT_CAPABILITY,                        \
	  text(capability_text(gputopo_gpu_capability(gpu))))                                     \
	X(architecture, "architecture", MAKE, GPUTOPO_FACT_CORES_PER_SM, architecture(gpu))       \
	X(sms, "sm_count", SMS, GPUTOPO_FACT_SM_COUNT, number(gputopo_gpu_sm_count(gpu)))         \
	X(sm_cores, "cores_per_sm", MAKE, GPUTOPO_FACT_CORES_PER_SM,                              \
	  number(gputopo_gpu_cores_per_sm(gpu)))                                                  \
	X(cuda_cores, "cuda_cores", SMS, GPUTOPO_FACT_SM_COUNT,                                   \
	  number(gputopo_gpu_cuda_cores(gpu)))                                                    \
	X(units, "compute_units", 0, GPUTOPO_FACT_COMPUTE_UNITS,                                  \
	  number(gputopo_gpu_compute_units(gpu)))                                                 \
	X(processors, "stream_processors", 0, GPUTOPO_FACT_COMPUTE_UNITS,                         \
	  number(gputopo_gpu_stream_processors(gpu)))                                             \
	X(gfx, "gfx", 0, GPUTOPO_FACT_GFX, text(gputopo_gpu_gfx(gpu)))                            \
	X(partitions, "partitions", 0, GPUTOPO_FACT_PARTITIONS, number(known_partitions(gpu)))    \
	X(memory, "memory", MAKE | GPUTOPO_LOAD_CUDA, GPUTOPO_FACT_MEMORY,                        \
	  number(gputopo_gpu_memory(gpu)))                                                        \
	X(clock, "clock_mhz", MAKE | GPUTOPO_LOAD_CUDA, GPUTOPO_FACT_CLOCK,                       \
	  number(gputopo_gpu_clock_mhz(gpu)))                                                     \
	X(memory_clock, "memory_clock_mhz", MAKE | GPUTOPO_LOAD_CUDA, GPUTOPO_FACT_MEMORY_CLOCK,  \
	  number(gputopo_gpu_memory_clock_mhz(gpu)))                                              \
	X(managed, "concurrent_managed_access", MAKE | GPUTOPO_LOAD_CUDA,                         \
	  GPUTOPO_FACT_CONCURRENT_MANAGED_ACCESS,                                                 \
	  yes_or_no(gputopo_gpu_concurrent_managed_access(gpu)))                                  \
	X(own_node, "memory_node.id", MEMORY_NODE, GPUTOPO_FACT_MEMORY_NODE,                      \
	  number(gputopo_gpu_memory_node(gpu)))                                                   \
	X(own_online, "memory_node.online", MEMORY_NODE, GPUTOPO_FACT_MEMORY_NODE_ONLINE,         \
	  yes_or_no(gputopo_gpu_memory_node_online(gpu)))                                         \
	X(own_size, "memory_node.size", MEMORY_NODE, GPUTOPO_FACT_MEMORY_NODE_SIZE,               \
	  number(gputopo_gpu_memory_node_size(gpu)))                                              \
	X(domain, "nvlink_domain", GPUTOPO_LOAD_NVML, GPUTOPO_FACT_NVLINKS,                       \
	  text(gputopo_gpu_get_health(gpu).nvlink_domain))                                        \
	X(nics, "nics", GPUTOPO_LOAD_NICS | GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_CUDA_FOR_ORDER,     \
	  GPUTOPO_FACT_NICS, nics(topology, gpu))                                                 \
	X(disks, "disks", GPUTOPO_LOAD_DISKS | GPUTOPO_LOAD_NODES, GPUTOPO_FACT_NICS,             \
	  disks(topology, gpu))

#define GETTER(identifier, name, needs, fact, expression)                             \
	static struct value get_##identifier(const struct gputopo_topology *topology, \
					     const struct gputopo_gpu *gpu)           \
	{                                                                             \
		(void)topology, (void)gpu;                                            \
		return expression;                                                    \
	}
HOST_FIELDS(GETTER)
GPU_FIELDS(GETTER)

#define ENTRY(identifier, name, needs, fact, expression) \
	{ (name), (needs), (fact), get_##identifier },
const struct field host_fields[] = { HOST_FIELDS(ENTRY){ 0 } };
const struct field gpu_fields[] = { GPU_FIELDS(ENTRY){ 0 } };

const char *value_text(struct value value)
{
	switch (value.type) {
	case VALUE_NUMBER:
		return number_text(value.number);
	case VALUE_FLAG:
		if (value.number < 0)
			return NULL;
		return value.number ? "true" : "false";
	case VALUE_LIST:
		return value.list.count ? join(&value.list, ",") : "";
	default:
		return value.text;
	}
}

void doc_value(struct json_t *parent, const char *key, struct value value)
{
	if (value.type == VALUE_NUMBER) {
		doc_number(parent, key, value.number);
	} else if (value.type == VALUE_FLAG) {
		doc_flag(parent, key, (int)value.number);
	} else if (value.type == VALUE_TEXT) {
		doc_text(parent, key, value.text);
	} else {
		struct json_t *list = doc_array(parent, key);

		for (size_t i = 0; i < value.list.count; i++)
			doc_text(list, NULL, value.list.items[i]);
	}
}

const char *field_source(const struct field *field, const struct gputopo_topology *topology,
			 const struct gputopo_gpu *gpu)
{
	if (!value_text(field->get(topology, gpu)))
		return NULL;
	return gputopo_source_name(
		gpu ? gputopo_gpu_source(gpu, (enum gputopo_gpu_fact)field->fact)
		    : gputopo_host_source(topology, (enum gputopo_host_fact)field->fact));
}
