/* SPDX-License-Identifier: Apache-2.0 */
#include "picture/picture.h"

#define MOST_NAMES_WIDTH 52

/* The order of a part that has no reason to be drawn, until something below it gives one. */
#define NOT_DRAWN SIZE_MAX

/* Nodes are drawn by id, and GPUs before NICs before disks, as their kinds are numbered. */
static size_t order_of(const struct part *part)
{
	return (size_t)part->kind << 24 | gputopo_object_index(part->object);
}

static bool are_alike(const struct part *a, const struct part *b)
{
	if (!a->name || !b->name || a->kind != b->kind || a->is_spare != b->is_spare)
		return false;
	return is_same(a->detail, b->detail) && is_same(a->link, b->link) &&
	       is_same(gputopo_set_text(a->ranks), gputopo_set_text(b->ranks));
}

/* How many children from `first` on go into one box. A GPU's pair of NICs is worth two boxes. */
static size_t run_length(const struct list *children, size_t first)
{
	const struct part *part = children->items[first];
	size_t length = 1;

	while (first + length < children->count && are_alike(part, children->items[first + length]))
		length++;
	return length == 2 && !part->is_spare ? 1 : length;
}

static struct part *one_for_all(struct part *const *run, size_t length)
{
	struct part *box = fold(run[0]);
	const char *noun = box->kind == GPUTOPO_OBJECT_DISK ? "disk" : "NIC";
	struct list names = { 0 };

	for (size_t i = 0; i < length; i++)
		push(&names, run[i]->name);
	box->title = PHRASE(": ", count_text((int64_t)length, noun), box->detail);
	box->detail = join(names, ", ");
	if (text_width(box->detail) > MOST_NAMES_WIDTH)
		box->detail = format("from %s to %s", run[0]->name, run[length - 1]->name);
	box->pci = NULL;
	return box;
}

struct part *fold(const struct part *part)
{
	struct part *const *children = (struct part *const *)part->children.items;
	struct part *copy = copy_of(part, sizeof(*part));

	copy->children = (struct list){ 0 };
	for (size_t first = 0; first < part->children.count;) {
		size_t length = run_length(&part->children, first);

		if (length > 1)
			push(&copy->children, one_for_all(children + first, length));
		else
			push(&copy->children, fold(children[first]));
		first += length;
	}
	return copy;
}

struct outliner {
	const struct gputopo_topology *topology;
	const struct gputopo_plan *plan;
};

static bool uses(const struct gputopo_rank *rank, const void *device)
{
	for (size_t i = 0; i < rank->gpu_count; i++)
		if (rank->gpus[i] == device)
			return true;
	for (size_t i = 0; i < rank->nic_count; i++)
		if (rank->nics[i] == device)
			return true;
	return false;
}

static const struct gputopo_set *ranks_of(const struct gputopo_plan *plan, const void *device)
{
	if (!plan)
		return NULL;

	int *ids = allocate(gputopo_plan_rank_count(plan), sizeof(*ids));
	size_t count = 0;
	for (size_t i = 0; i < gputopo_plan_rank_count(plan); i++) {
		const struct gputopo_rank *rank = gputopo_plan_rank_at(plan, i);

		if (uses(rank, device))
			ids[count++] = rank->rank;
	}
	return count ? make_set(ids, count) : NULL;
}

const char *ranks_text(const struct gputopo_set *ranks)
{
	return labelled(gputopo_set_count(ranks) > 1 ? "ranks" : "rank", gputopo_set_text(ranks));
}

static void label_socket(const struct outliner *outliner, struct part *part)
{
	const struct gputopo_group *socket = gputopo_object_group(part->object);
	const struct gputopo_set *cpus = gputopo_group_cpus(socket);
	int cores = gputopo_core_count(outliner->topology, cpus);
	const char *size =
		cores < 0 ? count_text(gputopo_set_count(cpus), "CPU") : count_text(cores, "core");

	part->title = PHRASE(" ", "Socket", number_text(gputopo_group_id(socket)));
	part->detail = PHRASE(", ", size, labelled("L3", l3_text(outliner->topology, cpus)));
}

static void label_node(struct part *part)
{
	const struct gputopo_node *node = gputopo_object_node(part->object);
	enum gputopo_node_kind kind = gputopo_node_get_kind(node);
	const char *cpus = NULL;

	if (kind == GPUTOPO_NODE_CPU)
		cpus = labelled("CPUs", cpus_text(gputopo_node_cpus(node)));
	part->title = format("Node %d", gputopo_node_id(node));
	part->detail = PHRASE(", ", cpus, size_text(gputopo_node_memory(node)));
	if (kind != GPUTOPO_NODE_EMPTY && kind != GPUTOPO_NODE_GPU_MEMORY)
		part->order = order_of(part);
}

static const char *cpu_links_text(const struct gputopo_gpu *gpu)
{
	const struct gputopo_nvlink *links = links_to_cpu(gpu);

	if (!links)
		return NULL;
	return links->kind == GPUTOPO_NVLINK_C2C ? "C2C" : format("NV%d to CPU", links->count);
}

static void label_gpu(const struct outliner *outliner, struct part *part)
{
	const struct gputopo_gpu *gpu = gputopo_object_gpu(part->object);
	const char *memory_node = number_text(gputopo_gpu_memory_node(gpu));
	const char *partitions = NULL;

	if (gputopo_gpu_partition_count(gpu) > 1)
		partitions = count_text((int64_t)gputopo_gpu_partition_count(gpu), "partition");
	part->is_idle = gputopo_gpu_get_state(gpu) != GPUTOPO_GPU_OK;
	if (part->is_idle)
		part->title = format("GPU (%s)", ordinal_text(gpu));
	else
		part->title = PHRASE(" ", "GPU", ordinal_text(gpu));
	part->detail = PHRASE(", ", gputopo_gpu_name(gpu), gputopo_gpu_gfx(gpu), partitions,
			      cpu_links_text(gpu), labelled("memory node", memory_node));
	part->ranks = ranks_of(outliner->plan, gpu);
}

static const char *fabric_text(const struct gputopo_nic *nic)
{
	static const char *const names[] = { [GPUTOPO_FABRIC_INFINIBAND] = "InfiniBand",
					     [GPUTOPO_FABRIC_ROCE] = "RoCE",
					     [GPUTOPO_FABRIC_EFA] = "EFA",
					     [GPUTOPO_FABRIC_SLINGSHOT] = "Slingshot" };
	enum gputopo_fabric fabric = gputopo_nic_get_fabric(nic);

	if (fabric < ARRAY_SIZE(names) && names[fabric])
		return names[fabric];
	return gputopo_nic_is_rdma(nic) ? "RDMA" : "Ethernet";
}

/* Why a job cannot use a NIC, or NULL. */
static const char *hindrance_of(const struct gputopo_nic *nic)
{
	struct gputopo_nic_status status = gputopo_nic_get_status(nic);

	if (status.usable == 0)
		return "down";
	if (status.can_open == 0)
		return "inaccessible";
	return status.standing == GPUTOPO_NIC_RULED_OUT ? "ruled out" : NULL;
}

static void label_nic(const struct outliner *outliner, struct part *part)
{
	const struct gputopo_nic *nic = gputopo_object_nic(part->object);
	struct gputopo_nic_status status = gputopo_nic_get_status(nic);
	const char *hindrance = hindrance_of(nic);
	const char *card = gputopo_pci_get_identity(part->pci).physical_function;

	part->is_idle = hindrance;
	part->is_spare = !serves_a_gpu(outliner->topology, nic);
	part->name = nic_label(nic);
	part->title = PHRASE(" ", "NIC", gputopo_nic_name(nic));
	part->detail =
		PHRASE(", ", fabric_text(nic), hindrance ? hindrance : rate_text(status.rate),
		       labelled("in", status.bond), labelled("VF of", card));
	if (!part->is_spare)
		part->ranks = ranks_of(outliner->plan, nic);
}

static void label_disk(struct part *part)
{
	part->is_spare = true;
	part->name = disk_label(gputopo_object_disk(part->object));
	part->title = PHRASE(" ", "Disk", gputopo_disk_name(gputopo_object_disk(part->object)));
	part->detail = "NVMe";
}

/* Ports would double the depth and tell nothing, and cores are too many, so they get no title. */
static void label(const struct outliner *outliner, struct part *part)
{
	if (part->kind == GPUTOPO_OBJECT_SOCKET)
		label_socket(outliner, part);
	else if (part->kind == GPUTOPO_OBJECT_NODE)
		label_node(part);
	else if (part->kind == GPUTOPO_OBJECT_HOST_BRIDGE)
		part->title = "Host bridge";
	else if (part->kind == GPUTOPO_OBJECT_SWITCH)
		part->title = "Switch";
	else if (part->kind == GPUTOPO_OBJECT_GPU)
		label_gpu(outliner, part);
	else if (part->kind == GPUTOPO_OBJECT_NIC)
		label_nic(outliner, part);
	else if (part->kind == GPUTOPO_OBJECT_DISK)
		label_disk(part);
	part->is_device = part->name || part->kind == GPUTOPO_OBJECT_GPU;
	if (part->is_device || part->kind == GPUTOPO_OBJECT_SWITCH)
		part->link = link_text(part->pci);
	if (part->is_device)
		part->order = order_of(part);
}

static int by_order(const void *a, const void *b)
{
	return ascending(((const struct part *)a)->order, ((const struct part *)b)->order);
}

static void adopt(struct part *parent, struct part *child)
{
	if (child->order == NOT_DRAWN)
		return;
	gputopo__list_sort(&child->children, by_order);
	parent->order = MIN(parent->order, child->order);
	push(&parent->children, child);
}

static void add_parts(const struct outliner *outliner, struct part *parent,
		      const struct gputopo_object *object)
{
	struct part part = { gputopo_object_get_kind(object), object, gputopo_object_pci(object),
			     .order = NOT_DRAWN };

	label(outliner, &part);
	for_each_child(child, object)
		add_parts(outliner, part.title ? &part : parent, child);
	if (part.title)
		adopt(parent, copy_of(&part, sizeof(part)));
}

const struct part *outline_machine(const struct gputopo_topology *topology,
				   const struct gputopo_plan *plan)
{
	const struct outliner outliner = { topology, plan };
	struct part *machine = NEW(struct part, GPUTOPO_OBJECT_MACHINE, .title = "Machine",
				   .detail = gputopo_host_cpu_model(topology));
	struct part *nowhere =
		NEW(struct part, GPUTOPO_OBJECT_NODE, .title = "Unknown node", .order = NOT_DRAWN);

	machine->object = gputopo_tree_root(tree_of(topology));
	for_each_child(child, machine->object)
		add_parts(&outliner, gputopo_object_pci(child) ? nowhere : machine, child);
	adopt(machine, nowhere);
	gputopo__list_sort(&machine->children, by_order);
	return machine;
}
