/* SPDX-License-Identifier: Apache-2.0 */
#include "picture/picture.h"

#define MOST_NAMES_WIDTH 52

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

static const char *names_text(struct part *const *run, size_t length)
{
	struct list names = { 0 };

	for (size_t i = 0; i < length; i++)
		push(&names, run[i]->name);

	const char *all = join(names, ", ");
	if (text_width(all) <= MOST_NAMES_WIDTH)
		return all;
	return format("from %s to %s", run[0]->name, run[length - 1]->name);
}

static struct part *one_for_all(struct part *const *run, size_t length)
{
	struct part *box = fold(run[0]);
	const char *noun = box->kind == GPUTOPO_OBJECT_DISK ? "disk" : "NIC";

	box->title = PHRASE(": ", count_text((int64_t)length, noun), box->detail);
	box->detail = names_text(run, length);
	box->pci = NULL;
	return box;
}

struct part *fold(const struct part *part)
{
	struct part *const *children = (struct part *const *)part->children.items;
	struct part *copy = allocate(1, sizeof(*copy));

	*copy = *part;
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
		part->order = gputopo_object_index(part->object);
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
	switch (gputopo_nic_get_fabric(nic)) {
	case GPUTOPO_FABRIC_INFINIBAND:
		return "InfiniBand";
	case GPUTOPO_FABRIC_ROCE:
		return "RoCE";
	case GPUTOPO_FABRIC_EFA:
		return "EFA";
	case GPUTOPO_FABRIC_SLINGSHOT:
		return "Slingshot";
	default:
		return gputopo_nic_is_rdma(nic) ? "RDMA" : "Ethernet";
	}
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
	const char *name = gputopo_disk_name(gputopo_object_disk(part->object));

	part->is_spare = true;
	part->name = name ? name : gputopo_pci_address(part->pci);
	part->title = PHRASE(" ", "Disk", name);
	part->detail = "NVMe";
}

/* Nodes are drawn by id. Otherwise GPUs come first, then NICs and then disks. */
static void make_device(const struct outliner *outliner, struct part *part)
{
	part->is_device = true;
	part->link = link_text(part->pci);
	part->order = gputopo_node_count(outliner->topology) + gputopo_object_index(part->object);
	if (part->kind != GPUTOPO_OBJECT_GPU)
		part->order += gputopo_gpu_count(outliner->topology);
	if (part->kind == GPUTOPO_OBJECT_DISK)
		part->order += gputopo_nic_count(outliner->topology);
}

static void label(const struct outliner *outliner, struct part *part)
{
	switch (part->kind) {
	case GPUTOPO_OBJECT_SOCKET:
		label_socket(outliner, part);
		break;
	case GPUTOPO_OBJECT_NODE:
		label_node(part);
		break;
	case GPUTOPO_OBJECT_HOST_BRIDGE:
		part->title = "Host bridge";
		break;
	case GPUTOPO_OBJECT_SWITCH:
		part->title = "Switch";
		part->link = link_text(part->pci);
		break;
	case GPUTOPO_OBJECT_GPU:
		make_device(outliner, part);
		label_gpu(outliner, part);
		break;
	case GPUTOPO_OBJECT_NIC:
		make_device(outliner, part);
		label_nic(outliner, part);
		break;
	case GPUTOPO_OBJECT_DISK:
		make_device(outliner, part);
		label_disk(part);
		break;
	default:
		/* Ports would double the depth and tell nothing, and cores are too many. */
		break;
	}
}

/* The order of a part that has no reason to be drawn, until something below it gives one. */
#define NOT_DRAWN SIZE_MAX

static int by_order(const void *a, const void *b)
{
	const struct part *first = *(const struct part *const *)a;
	const struct part *second = *(const struct part *const *)b;

	return (first->order > second->order) - (first->order < second->order);
}

static void sort_children(struct part *part)
{
	if (part->children.count)
		qsort(part->children.items, part->children.count, sizeof(void *), by_order);
}

static void adopt(struct part *parent, struct part *child)
{
	if (child->order == NOT_DRAWN)
		return;
	sort_children(child);
	if (child->order < parent->order)
		parent->order = child->order;
	push(&parent->children, child);
}

static void add_parts(const struct outliner *outliner, struct part *parent,
		      const struct gputopo_object *object)
{
	struct part labelled_part = {
		.kind = gputopo_object_get_kind(object),
		.object = object,
		.pci = gputopo_object_pci(object),
		.order = NOT_DRAWN,
	};

	label(outliner, &labelled_part);
	if (!labelled_part.title) {
		for_each_child(child, object)
			add_parts(outliner, parent, child);
		return;
	}

	struct part *part = allocate(1, sizeof(*part));
	*part = labelled_part;
	for_each_child(child, object)
		add_parts(outliner, part, child);
	adopt(parent, part);
}

const struct part *outline_machine(const struct gputopo_topology *topology,
				   const struct gputopo_plan *plan)
{
	const struct gputopo_tree *tree = tree_of(topology);
	const struct outliner outliner = { topology, plan };
	struct part *machine = allocate(1, sizeof(*machine));
	struct part *nowhere = allocate(1, sizeof(*nowhere));

	machine->kind = GPUTOPO_OBJECT_MACHINE;
	machine->object = gputopo_tree_root(tree);
	machine->title = "Machine";
	machine->detail = gputopo_host_cpu_model(topology);
	nowhere->kind = GPUTOPO_OBJECT_NODE;
	nowhere->title = "Unknown node";
	nowhere->order = NOT_DRAWN;

	for_each_child(child, machine->object)
		add_parts(&outliner, gputopo_object_pci(child) ? nowhere : machine, child);
	adopt(machine, nowhere);
	sort_children(machine);
	return machine;
}
