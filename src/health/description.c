/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

#define GUID_DIGITS 16

static struct subject *begin(struct description *machine, const char *name)
{
	struct subject *subject = NEW(struct subject, .name = name);

	push(&machine->subjects, subject);
	return subject;
}

/* These add to the subject that was begun last. */
static void add_compared(struct description *machine, const char *name, const char *value,
			 enum comparison comparison, int64_t amount)
{
	struct subject *subject = machine->subjects.items[machine->subjects.count - 1];
	const char *copy = value ? format("%s", value) : NULL;

	push(&subject->properties, NEW(struct property, name, copy, comparison, amount));
	machine->known_count += value != NULL;
}

static void add(struct description *machine, const char *name, const char *value)
{
	add_compared(machine, name, value, COMPARE_TEXT, 0);
}

static void add_ranked(struct description *machine, const char *name, const char *value,
		       int64_t amount)
{
	add_compared(machine, name, value, COMPARE_RANKED, amount);
}

/* What an operator may change without touching the hardware. */
static void add_setting(struct description *machine, const char *name, const char *value)
{
	if (!machine->is_hardware_only)
		add(machine, name, value);
}

static const char *known_count(size_t count)
{
	return count ? number_text((int64_t)count) : NULL;
}

static const char *device_id(const struct gputopo_pci *pci)
{
	int device = gputopo_pci_get_identity(pci).device;

	return device < 0 ? NULL : format("0x%04x", (unsigned int)device);
}

/* A driver that was not asked, or is not installed, is in no known state. */
static const char *driver_state(const struct gputopo_topology *topology)
{
	static const char *const failures[] = { "driver-hung", "driver-mismatch", "gpu-broken",
						"gpu-unreachable" };

	for (size_t i = 0; i < ARRAY_SIZE(failures); i++)
		if (has_warning(topology, failures[i]))
			return failures[i];
	for_each_gpu(gpu, topology)
		if (gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS) == GPUTOPO_SOURCE_NVML)
			return "ok";
	return NULL;
}

static void describe_host(struct description *machine, const struct gputopo_topology *topology)
{
	const struct gputopo_set *cpus = gputopo_host_cpus(topology);
	int cores = gputopo_core_count(topology, cpus);

	begin(machine, "host");
	add(machine, "cpu_model", gputopo_host_cpu_model(topology));
	add(machine, "cpus", gputopo_set_text(cpus));
	add(machine, "sockets", known_count(gputopo_group_count(topology, GPUTOPO_GROUP_SOCKET)));
	add(machine, "cores", number_text(cores));
	add(machine, "threads_per_core",
	    cores > 0 ? number_text((gputopo_set_count(cpus) + cores - 1) / cores) : NULL);
	add(machine, "numa_nodes", known_count(gputopo_node_count(topology)));
	add(machine, "l3_cache", size_text(gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L3)));
	add_setting(machine, "page_size", size_text(gputopo_host_page_size(topology)));
	add_setting(machine, "driver_version", gputopo_host_driver_version(topology));
	add_setting(machine, "driver_state", driver_state(topology));
	add_setting(machine, "gpu_list",
		    machine->unknown_kinds & KIND_GPU ? "unreadable" : "readable");
	add_setting(machine, "nic_list",
		    machine->unknown_kinds & KIND_NIC ? "unreadable" : "readable");
}

static void describe_node(struct description *machine, const struct gputopo_node *node)
{
	int64_t memory = gputopo_node_memory(node);

	begin(machine, format("node %d", gputopo_node_id(node)));

	/* MIG instances fill and empty the nodes that hold a GPU's memory. */
	enum gputopo_node_kind kind = gputopo_node_get_kind(node);
	if (machine->is_hardware_only && kind == GPUTOPO_NODE_GPU_MEMORY)
		memory = -ENODATA;
	add_setting(machine, "kind", node_kind_name(node));
	add(machine, "cpus", gputopo_set_text(gputopo_node_cpus(node)));
	add_compared(machine, "memory", size_text(memory), COMPARE_MEMORY, memory);
}

static void describe_place(struct description *machine, const struct gputopo_pci *pci, int width,
			   int speed)
{
	add(machine, "numa_node", number_text(gputopo_pci_numa_node(pci)));
	add_ranked(machine, "link_width", width < 0 ? NULL : format("x%d", width), width);
	add(machine, "link_speed", generation_text(speed));
}

int count_all_nvlinks(const struct gputopo_gpu *gpu)
{
	enum gputopo_source source = gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS);
	int count = 0;

	/* A table has the links of each pair, which through a switch are all the same ones. */
	if (!source || source == GPUTOPO_SOURCE_MATRIX)
		return -ENODATA;
	for (size_t i = 0; i < gputopo_gpu_nvlink_count(gpu); i++) {
		const struct gputopo_nvlink *link = gputopo_gpu_nvlink_at(gpu, i);

		if (link->kind != GPUTOPO_NVLINK_C2C)
			count += link->count;
	}
	return count;
}

static void describe_nvlinks(struct description *machine, const struct gputopo_gpu *gpu)
{
	int nvlinks = count_all_nvlinks(gpu);
	int c2c_links = -ENODATA;
	int64_t instances = -ENODATA;

	if (gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS) == GPUTOPO_SOURCE_NVML) {
		c2c_links = nvlinks_to(gpu, GPUTOPO_NVLINK_C2C, NULL);
		instances = (int64_t)gputopo_gpu_mig_count(gpu);
	}
	if (machine->is_hardware_only && gputopo_gpu_get_health(gpu).mig_mode > 0)
		nvlinks = -ENODATA;
	add_ranked(machine, "nvlinks", number_text(nvlinks), nvlinks);
	add_ranked(machine, "c2c_links", number_text(c2c_links), c2c_links);
	add_setting(machine, "mig_instances", number_text(instances));
}

static void describe_gpu(struct description *machine, const struct gputopo_gpu *gpu)
{
	const struct gputopo_pci *pci = gputopo_gpu_pci(gpu);
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);
	enum gputopo_gpu_state state = gputopo_gpu_get_state(gpu);
	bool has_own_name = gputopo_gpu_source(gpu, GPUTOPO_FACT_NAME) != GPUTOPO_SOURCE_TABLE;
	int online = gputopo_gpu_memory_node_online(gpu);
	int width = link.usable_width;

	/* Which GPUs a process may see says nothing of the machine. */
	if (state == GPUTOPO_GPU_HIDDEN || state == GPUTOPO_GPU_INACCESSIBLE)
		state = GPUTOPO_GPU_OK;
	if (machine->is_hardware_only && may_be_saving_lanes(pci))
		width = -ENODATA;

	/* A GPU passes between the host and its guests, and the hardware stays the same. */
	const char *state_name = gputopo_gpu_state_name(state);
	if (machine->is_hardware_only && is_set_aside(gpu))
		state_name = NULL;

	begin(machine, labelled("GPU", gputopo_gpu_address(gpu)))->kind = KIND_GPU;
	add_ranked(machine, "state", state_name, state == GPUTOPO_GPU_OK);
	add_setting(machine, "name", has_own_name ? gputopo_gpu_name(gpu) : NULL);
	add(machine, "device_id", device_id(pci));
	add(machine, "gfx", gputopo_gpu_gfx(gpu));
	add(machine, "compute_units", number_text(gputopo_gpu_compute_units(gpu)));
	add_setting(machine, "partitions",
		    known_partitions(gpu) ? number_text(known_partitions(gpu)) : NULL);
	add_setting(machine, "vbios", gputopo_gpu_get_health(gpu).vbios);
	describe_place(machine, pci, width, link.usable_speed);
	describe_nvlinks(machine, gpu);
	add_ranked(machine, "memory_node", flag_text(online, "online", "offline"), online);
}

/* A NIC's name, unless it may hold the NIC's own address, as in "enx..." and "ibx...". */
static const char *shared_name(const struct gputopo_nic *nic)
{
	const char *name = gputopo_nic_name(nic);

	if (!name || !gputopo_nic_is_rdma(nic))
		return NULL;

	const char *x = strrchr(name, 'x');
	if (x && strspn(x + 1, "0123456789abcdef") == GUID_DIGITS)
		return NULL;
	return name;
}

/* `number` counts the NICs of one function, from 1. */
static void describe_nic(struct description *machine, const struct gputopo_nic *nic, size_t number)
{
	struct gputopo_nic_status status = gputopo_nic_get_status(nic);
	const struct gputopo_pci *pci = gputopo_nic_pci(nic);
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);
	const char *name = labelled("NIC", gputopo_pci_address(pci));
	int speed = link.usable_speed;

	/* A NIC that runs slower than it can is worth showing, but is no certain fault. */
	if (status.usable > 0 && !machine->is_hardware_only && link.speed > 0)
		speed = link.speed;

	/* Virtual functions come and go with the containers and guests that use them. */
	if (machine->is_hardware_only && gputopo_pci_get_identity(pci).physical_function)
		return;

	begin(machine, number > 1 ? format("%s #%zu", name, number) : name)->kind = KIND_NIC;
	add_setting(machine, "name", shared_name(nic));
	add(machine, "device_id", device_id(pci));
	add(machine, "fabric", gputopo_fabric_name(gputopo_nic_get_fabric(nic)));
	add_ranked(machine, "state", flag_text(status.usable, "up", "down"), status.usable);
	add_ranked(machine, "rate", rate_text(status.rate), status.rate);
	describe_place(machine, pci, link.usable_width, speed);
}

/* A bond's members tell as much as it does, and the captures of release 1.0 have only them. */
static void describe_nics(struct description *machine, const struct gputopo_topology *topology)
{
	struct list nics = nics_without_bonds(topology);
	const struct gputopo_pci *previous = NULL;
	size_t number = 0;

	list_for_each(const struct gputopo_nic *, nic, &nics) {
		number = gputopo_nic_pci(nic) == previous ? number + 1 : 1;
		previous = gputopo_nic_pci(nic);
		describe_nic(machine, nic, number);
	}
}

static void describe_switches(struct description *machine, const struct gputopo_topology *topology)
{
	for (size_t i = 0; i < gputopo_pci_count(topology); i++) {
		const struct gputopo_pci *pci = gputopo_pci_at(topology, i);

		if (gputopo_pci_get_kind(pci) != GPUTOPO_PCI_SWITCH)
			continue;

		int width = gputopo_pci_get_link(pci).usable_width;
		if (is_inside_gpu(pci) && may_be_saving_lanes(pci))
			width = -ENODATA;
		begin(machine, labelled("switch", gputopo_pci_address(pci)))->is_optional = true;
		describe_place(machine, pci, width, gputopo_pci_get_link(pci).usable_speed);
	}
}

struct description *describe(const struct gputopo_topology *topology, bool is_hardware_only)
{
	struct description *machine = NEW(struct description, .is_hardware_only = is_hardware_only);

	if (!gputopo_host_source(topology, GPUTOPO_HOST_GPUS))
		machine->unknown_kinds |= KIND_GPU;
	if (!gputopo_host_source(topology, GPUTOPO_HOST_NICS))
		machine->unknown_kinds |= KIND_NIC;
	describe_host(machine, topology);
	for_each_node(node, topology)
		describe_node(machine, node);
	for_each_gpu(gpu, topology)
		describe_gpu(machine, gpu);
	describe_nics(machine, topology);
	describe_switches(machine, topology);
	return machine;
}
