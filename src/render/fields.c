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

static struct value list(struct list texts)
{
	return (struct value){ .type = VALUE_LIST, .list = texts };
}

static struct value nics(struct thing of)
{
	return gputopo_host_source(of.topology, GPUTOPO_HOST_NICS) ? list(nic_labels(of.gpu))
								   : text(NULL);
}

static struct value disks(struct thing of)
{
	struct list labels = { 0 };

	for (size_t i = 0; i < gputopo_gpu_disk_count(of.gpu); i++)
		push(&labels, disk_label(gputopo_gpu_disk_at(of.gpu, i)));
	return gputopo_host_source(of.topology, GPUTOPO_HOST_DISKS) ? list(labels) : text(NULL);
}

static struct value block_devices(const struct gputopo_disk *disk)
{
	struct list names = { 0 };

	for (size_t i = 0; i < gputopo_disk_block_count(disk); i++)
		push(&names, gputopo_disk_block_at(disk, i));
	return list(names);
}

#define CACHE(cpus, level) number(cache_size_of(of.topology, (cpus), GPUTOPO_GROUP_##level))
#define MAKE (GPUTOPO_LOAD_CUDA_FOR_CORES | GPUTOPO_LOAD_CUDA_FOR_ORDER)
/* Only its name tells a vGPU from the GPU that it is a part of. */
#define SMS (MAKE | GPUTOPO_LOAD_IDENTITY)
#define MEMORY_NODE (GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_NODES)

/* Identifier, name, what the load needs, whose source it has, and the value. */
#define HOST_FIELDS(X)                                                                  \
	X(host_name, "name", GPUTOPO_LOAD_HOST, GPUTOPO_HOST_NAME,                      \
	  text(gputopo_host_name(of.topology)))                                         \
	X(cpu_model, "cpu_model", GPUTOPO_LOAD_HOST, GPUTOPO_HOST_CPU_MODEL,            \
	  text(gputopo_host_cpu_model(of.topology)))                                    \
	X(online, "cpus", 0, GPUTOPO_HOST_CPUS,                                         \
	  text(gputopo_set_text(gputopo_host_cpus(of.topology))))                       \
	X(allowed, "allowed_cpus", GPUTOPO_LOAD_ALLOWED, GPUTOPO_HOST_ALLOWED_CPUS,     \
	  text(gputopo_set_text(gputopo_host_allowed_cpus(of.topology))))               \
	X(page, "page_size", GPUTOPO_LOAD_HOST, GPUTOPO_HOST_PAGE_SIZE,                 \
	  number(gputopo_host_page_size(of.topology)))                                  \
	X(huge_page, "huge_page_size", GPUTOPO_LOAD_HOST, GPUTOPO_HOST_HUGE_PAGE_SIZE,  \
	  number(gputopo_host_huge_page_size(of.topology)))                             \
	X(host_l1d, "caches.l1d", GPUTOPO_LOAD_CACHES, GPUTOPO_HOST_CPUS,               \
	  CACHE(gputopo_host_cpus(of.topology), L1D))                                   \
	X(host_l2, "caches.l2", GPUTOPO_LOAD_CACHES, GPUTOPO_HOST_CPUS,                 \
	  CACHE(gputopo_host_cpus(of.topology), L2))                                    \
	X(host_l3, "caches.l3", GPUTOPO_LOAD_CACHES, GPUTOPO_HOST_CPUS,                 \
	  CACHE(gputopo_host_cpus(of.topology), L3))                                    \
	X(gpu_count, "gpu_count", GPUTOPO_LOAD_ALL_GPUS, GPUTOPO_HOST_GPUS,             \
	  count_gpus(of.topology))                                                      \
	X(driver, "driver_version", GPUTOPO_LOAD_IDENTITY, GPUTOPO_HOST_DRIVER_VERSION, \
	  text(gputopo_host_driver_version(of.topology)))

#define GPU_FIELDS(X)                                                                             \
	X(pci, "pci", 0, GPUTOPO_FACT_ADDRESS, text(known_address(gputopo_gpu_pci(of.gpu))))      \
	X(vendor, "vendor", 0, GPUTOPO_FACT_ADDRESS,                                              \
	  text(gputopo_vendor_name(gputopo_gpu_get_vendor(of.gpu))))                              \
	X(ordinal, "ordinal", GPUTOPO_LOAD_CUDA_FOR_ORDER, GPUTOPO_FACT_ORDINAL,                  \
	  number(gputopo_gpu_ordinal(of.gpu)))                                                    \
	X(cuda_ordinal, "cuda_ordinal", GPUTOPO_LOAD_CUDA_FOR_ORDER, GPUTOPO_FACT_ORDINAL,        \
	  cuda_ordinal(of.gpu))                                                                   \
	X(minor, "minor", GPUTOPO_LOAD_IDENTITY, GPUTOPO_FACT_MINOR,                              \
	  number(gputopo_gpu_minor(of.gpu)))                                                      \
	X(uuid, "uuid", GPUTOPO_LOAD_IDENTITY, GPUTOPO_FACT_UUID, text(gputopo_gpu_uuid(of.gpu))) \
	X(name, "name", GPUTOPO_LOAD_IDENTITY, GPUTOPO_FACT_NAME, text(gputopo_gpu_name(of.gpu))) \
	X(state, "state", GPUTOPO_LOAD_CUDA_FOR_ORDER, GPUTOPO_FACT_STATE,                        \
	  text(gputopo_gpu_state_name(gputopo_gpu_get_state(of.gpu))))                            \
	X(node, "numa_node", 0, GPUTOPO_FACT_NUMA_NODE, number(gputopo_gpu_numa_node(of.gpu)))    \
	X(socket, "socket", GPUTOPO_LOAD_SOCKETS, GPUTOPO_FACT_SOCKET,                            \
	  number(gputopo_gpu_socket(of.gpu)))                                                     \
	X(cpus, "cpus", 0, GPUTOPO_FACT_NUMA_NODE,                                                \
	  text(gputopo_set_text(gputopo_gpu_cpus(of.gpu))))                                       \
	X(cores, "cpu_cores", GPUTOPO_LOAD_CORES, GPUTOPO_FACT_CPU_CORES,                         \
	  number(gputopo_core_count(of.topology, gputopo_gpu_cpus(of.gpu))))                      \
	X(l1d, "caches.l1d", GPUTOPO_LOAD_CACHES, GPUTOPO_FACT_CACHES,                            \
	  CACHE(gputopo_gpu_cpus(of.gpu), L1D))                                                   \
	X(l2, "caches.l2", GPUTOPO_LOAD_CACHES, GPUTOPO_FACT_CACHES,                              \
	  CACHE(gputopo_gpu_cpus(of.gpu), L2))                                                    \
	X(l3, "caches.l3", GPUTOPO_LOAD_CACHES, GPUTOPO_FACT_CACHES,                              \
	  CACHE(gputopo_gpu_cpus(of.gpu), L3))                                                    \
	X(capability, "compute_capability", MAKE, GPUTOPO_FACT_CAPABILITY,                        \
	  text(capability_text(gputopo_gpu_capability(of.gpu))))                                  \
	X(architecture, "architecture", MAKE, GPUTOPO_FACT_CORES_PER_SM, architecture(of.gpu))    \
	X(sms, "sm_count", SMS, GPUTOPO_FACT_SM_COUNT, number(gputopo_gpu_sm_count(of.gpu)))      \
	X(sm_cores, "cores_per_sm", MAKE, GPUTOPO_FACT_CORES_PER_SM,                              \
	  number(gputopo_gpu_cores_per_sm(of.gpu)))                                               \
	X(cuda_cores, "cuda_cores", SMS, GPUTOPO_FACT_SM_COUNT,                                   \
	  number(gputopo_gpu_cuda_cores(of.gpu)))                                                 \
	X(units, "compute_units", 0, GPUTOPO_FACT_COMPUTE_UNITS,                                  \
	  number(gputopo_gpu_compute_units(of.gpu)))                                              \
	X(processors, "stream_processors", 0, GPUTOPO_FACT_COMPUTE_UNITS,                         \
	  number(gputopo_gpu_stream_processors(of.gpu)))                                          \
	X(gfx, "gfx", 0, GPUTOPO_FACT_GFX, text(gputopo_gpu_gfx(of.gpu)))                         \
	X(partitions, "partitions", 0, GPUTOPO_FACT_PARTITIONS, number(known_partitions(of.gpu))) \
	X(memory, "memory", MAKE | GPUTOPO_LOAD_CUDA, GPUTOPO_FACT_MEMORY,                        \
	  number(gputopo_gpu_memory(of.gpu)))                                                     \
	X(clock, "clock_mhz", MAKE | GPUTOPO_LOAD_CUDA, GPUTOPO_FACT_CLOCK,                       \
	  number(gputopo_gpu_clock_mhz(of.gpu)))                                                  \
	X(memory_clock, "memory_clock_mhz", MAKE | GPUTOPO_LOAD_CUDA, GPUTOPO_FACT_MEMORY_CLOCK,  \
	  number(gputopo_gpu_memory_clock_mhz(of.gpu)))                                           \
	X(managed, "concurrent_managed_access", MAKE | GPUTOPO_LOAD_CUDA,                         \
	  GPUTOPO_FACT_CONCURRENT_MANAGED_ACCESS,                                                 \
	  yes_or_no(gputopo_gpu_concurrent_managed_access(of.gpu)))                               \
	X(own_node, "memory_node.id", MEMORY_NODE, GPUTOPO_FACT_MEMORY_NODE,                      \
	  number(gputopo_gpu_memory_node(of.gpu)))                                                \
	X(own_online, "memory_node.online", MEMORY_NODE, GPUTOPO_FACT_MEMORY_NODE_ONLINE,         \
	  yes_or_no(gputopo_gpu_memory_node_online(of.gpu)))                                      \
	X(own_size, "memory_node.size", MEMORY_NODE, GPUTOPO_FACT_MEMORY_NODE_SIZE,               \
	  number(gputopo_gpu_memory_node_size(of.gpu)))                                           \
	X(domain, "nvlink_domain", GPUTOPO_LOAD_NVML, GPUTOPO_FACT_NVLINKS,                       \
	  text(gputopo_gpu_get_health(of.gpu).nvlink_domain))                                     \
	X(nics, "nics", GPUTOPO_LOAD_NICS | GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_CUDA_FOR_ORDER,     \
	  GPUTOPO_FACT_NICS, nics(of))                                                            \
	X(disks, "disks", GPUTOPO_LOAD_DISKS | GPUTOPO_LOAD_NODES, GPUTOPO_FACT_NICS, disks(of))

#define NIC_FIELDS(X)                                                                          \
	X(nic_name, "name", 0, 0, text(gputopo_nic_name(of.nic)))                              \
	X(nic_pci, "pci", 0, 0, text(known_address(gputopo_nic_pci(of.nic))))                  \
	X(nic_node, "numa_node", 0, 0, number(gputopo_pci_numa_node(gputopo_nic_pci(of.nic)))) \
	X(usable, "usable", 0, 0, yes_or_no(gputopo_nic_get_status(of.nic).usable))            \
	X(rdma, "rdma", 0, 0, yes_or_no(gputopo_nic_is_rdma(of.nic)))                          \
	X(fabric, "fabric", 0, 0, text(gputopo_fabric_name(gputopo_nic_get_fabric(of.nic))))   \
	X(rate, "rate", 0, 0, number(gputopo_nic_get_status(of.nic).rate))                     \
	X(netdev, "netdev", 0, 0, text(gputopo_nic_get_status(of.nic).netdev))                 \
	X(bond, "bond", 0, 0, text(gputopo_nic_get_status(of.nic).bond))                       \
	X(can_open, "can_open", 0, 0, yes_or_no(gputopo_nic_get_status(of.nic).can_open))      \
	X(standing, "standing", 0, 0, text(gputopo_nic_get_status(of.nic).standing_name))      \
	X(nic_cpus, "cpus", 0, 0, text(gputopo_set_text(gputopo_nic_cpus(of.nic))))

#define DISK_FIELDS(X)                                                                            \
	X(disk_name, "name", 0, 0, text(gputopo_disk_name(of.disk)))                              \
	X(disk_pci, "pci", 0, 0, text(known_address(gputopo_disk_pci(of.disk))))                  \
	X(disk_node, "numa_node", 0, 0, number(gputopo_pci_numa_node(gputopo_disk_pci(of.disk)))) \
	X(disk_cpus, "cpus", 0, 0, text(gputopo_set_text(gputopo_disk_cpus(of.disk))))            \
	X(blocks, "block_devices", 0, 0, block_devices(of.disk))

#define GETTER(identifier, name, needs, fact, expression)     \
	static struct value get_##identifier(struct thing of) \
	{                                                     \
		return expression;                            \
	}
HOST_FIELDS(GETTER)
GPU_FIELDS(GETTER)
NIC_FIELDS(GETTER)
DISK_FIELDS(GETTER)

#define ENTRY(identifier, name, needs, fact, expression) \
	{ (name), (needs), (fact), get_##identifier },
const struct field host_fields[] = { HOST_FIELDS(ENTRY){ 0 } };
const struct field gpu_fields[] = { GPU_FIELDS(ENTRY){ 0 } };
const struct field nic_fields[] = { NIC_FIELDS(ENTRY){ 0 } };
const struct field disk_fields[] = { DISK_FIELDS(ENTRY){ 0 } };

const char *value_text(struct value value)
{
	switch (value.type) {
	case VALUE_NUMBER:
		return number_text(value.number);
	case VALUE_FLAG:
		return flag_text(value.number, "true", "false");
	case VALUE_LIST:
		return value.list.count ? join(value.list, ",") : "";
	default:
		return value.text;
	}
}

void doc_value(struct json_t *parent, const char *key, struct value value)
{
	if (value.type == VALUE_NUMBER)
		doc_number(parent, key, value.number);
	else if (value.type == VALUE_FLAG)
		doc_flag(parent, key, (int)value.number);
	else if (value.type == VALUE_TEXT)
		doc_text(parent, key, value.text);
	else
		doc_texts(parent, key, value.list);
}

const char *field_source(const struct field *field, struct thing of)
{
	if (!value_text(field->get(of)))
		return NULL;
	return gputopo_source_name(
		of.gpu ? gputopo_gpu_source(of.gpu, (enum gputopo_gpu_fact)field->fact)
		       : gputopo_host_source(of.topology, (enum gputopo_host_fact)field->fact));
}
