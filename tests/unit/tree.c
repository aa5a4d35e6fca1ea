/* SPDX-License-Identifier: Apache-2.0 */
/* The tree, through the public API. */
#include "unit.h"

#include <gputopo/tree.h>

#define WHOLE (GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_ALL_CACHES | GPUTOPO_LOAD_NVML)

static const struct gputopo_topology *topology;
static struct gputopo_tree *tree;

static const struct gputopo_object *grow(unsigned int flags)
{
	topology = load(flags);
	ck_assert_int_eq(gputopo_tree_new(topology, &tree), 0);
	return gputopo_tree_root(tree);
}

static const char *kind_of(const struct gputopo_object *object)
{
	return gputopo_object_kind_name(gputopo_object_get_kind(object));
}

/* "machine socket node" */
static const char *path_to(const struct gputopo_object *object)
{
	if (!gputopo_object_parent(object))
		return kind_of(object);
	return text("%s %s", path_to(gputopo_object_parent(object)), kind_of(object));
}

static const char *children_of(const struct gputopo_object *object)
{
	const char *list = "";

	for (size_t i = 0; i < gputopo_object_child_count(object); i++)
		list = text("%s%s%s", list, i ? " " : "",
			    kind_of(gputopo_object_child_at(object, i)));
	return list;
}

static const char *gpus_below(const struct gputopo_object *object)
{
	const char *list = "";

	for (size_t i = 0; i < gputopo_object_gpu_count(object); i++)
		list = text("%s%s%.2s", list, i ? " " : "",
			    gputopo_gpu_address(gputopo_object_gpu_at(object, i)) + 5);
	return list;
}

static const struct gputopo_object *first_leaf(const struct gputopo_object *object)
{
	while (gputopo_object_child_count(object))
		object = gputopo_object_child_at(object, 0);
	return object;
}

static const struct gputopo_object *node_object(int id)
{
	return gputopo_tree_find_node(tree, gputopo_node_find(topology, id));
}

static const struct gputopo_object *gpu_object(size_t index)
{
	const struct gputopo_pci *pci = gputopo_gpu_pci(gputopo_gpu_at(topology, index));

	return gputopo_object_child_at(gputopo_tree_find_pci(tree, pci), 0);
}

/* Counts the objects of a kind, and checks that each child knows its parent. */
static size_t count_kind(const struct gputopo_object *object, enum gputopo_object_kind kind)
{
	size_t count = gputopo_object_get_kind(object) == kind;
	size_t children = gputopo_object_child_count(object);

	for (size_t i = 0; i < children; i++) {
		const struct gputopo_object *child = gputopo_object_child_at(object, i);

		ck_assert_ptr_eq(gputopo_object_parent(child), object);
		count += count_kind(child, kind);
	}
	ck_assert_ptr_null(gputopo_object_child_at(object, children));
	return count;
}

TEST(everything_has_one_place)
{
	use_machine(small_machine);

	const struct gputopo_object *root = grow(WHOLE);
	ck_assert_str_eq(children_of(root), "socket socket node nvswitches");
	ck_assert_str_eq(children_of(node_object(0)), "l3 host-bridge host-bridge");
	ck_assert_str_eq(path_to(first_leaf(root)), "machine socket node l3 l2 l1d core cpu");
	ck_assert_str_eq(path_to(gpu_object(0)),
			 "machine socket node host-bridge port switch port function gpu");
	ck_assert_uint_eq(count_kind(root, GPUTOPO_OBJECT_CPU), 16);
	ck_assert_uint_eq(count_kind(root, GPUTOPO_OBJECT_CORE), 8);
	ck_assert_uint_eq(count_kind(root, GPUTOPO_OBJECT_NODE), 3);
	ck_assert_uint_eq(count_kind(root, GPUTOPO_OBJECT_GPU), 4);
	ck_assert_uint_eq(count_kind(root, GPUTOPO_OBJECT_NIC), 2);
}

TEST(objects_lead_to_what_they_stand_for)
{
	use_machine(small_machine);

	const struct gputopo_object *root = grow(WHOLE);
	const struct gputopo_object *socket = gputopo_object_child_at(root, 1);
	const struct gputopo_nic *nic = gputopo_nic_at(topology, 1);
	const struct gputopo_object *function = gputopo_tree_find_pci(tree, gputopo_nic_pci(nic));

	ck_assert_ptr_eq(gputopo_object_nic(gputopo_object_child_at(function, 0)), nic);
	ck_assert_ptr_eq(gputopo_pci_at(topology, gputopo_object_index(function)),
			 gputopo_nic_pci(nic));
	ck_assert_ptr_eq(gputopo_object_gpu(gpu_object(2)), gputopo_gpu_at(topology, 2));
	ck_assert_uint_eq(gputopo_object_index(gpu_object(2)), 2);
	ck_assert_int_eq(gputopo_group_id(gputopo_object_group(socket)), 1);
	assert_set(gputopo_object_cpus(socket), "4-7,12-15");
	ck_assert_uint_eq(gputopo_object_index(first_leaf(socket)), 4);

	ck_assert_ptr_null(gputopo_object_nic(gpu_object(2)));
	ck_assert_ptr_null(gputopo_object_node(socket));
	ck_assert_ptr_null(gputopo_object_group(node_object(0)));
	ck_assert_ptr_null(gputopo_tree_find_node(tree, NULL));
	ck_assert_ptr_null(gputopo_tree_find_node(tree, gputopo_node_at(load(WHOLE), 0)));
	ck_assert_ptr_null(gputopo_tree_find_pci(tree, gputopo_pci_at(load(WHOLE), 0)));
	ck_assert_ptr_null(gputopo_object_kind_name((enum gputopo_object_kind)99));
}

TEST(a_disk_is_below_its_function)
{
	use_machine("host cores=1\ndisk at=1a node=1 port=16");
	grow(GPUTOPO_LOAD_DEFAULT);

	const struct gputopo_disk *disk = gputopo_disk_at(topology, 0);
	const struct gputopo_object *object =
		first_leaf(gputopo_tree_find_pci(tree, gputopo_disk_pci(disk)));
	ck_assert_ptr_eq(gputopo_object_disk(object), disk);
	ck_assert_str_eq(path_to(object), "machine socket node host-bridge port function disk");
}

TEST(a_node_knows_its_gpus)
{
	use_machine(small_machine);
	ck_assert_str_eq(gpus_below(grow(WHOLE)), "1a 3b 9a db");
	ck_assert_str_eq(gpus_below(node_object(1)), "9a db");
	ck_assert_uint_eq(gputopo_object_gpu_count(node_object(2)), 0);
}

TEST(nvlinks_are_edges)
{
	use_machine(small_machine);

	const struct gputopo_object *root = grow(WHOLE);
	const struct gputopo_object *switches = gputopo_object_child_at(root, 3);
	const struct gputopo_edge *to_peer = gputopo_object_edge_at(gpu_object(0), 0);
	const struct gputopo_edge *to_cpu = gputopo_object_edge_at(gpu_object(3), 0);

	ck_assert_uint_eq(gputopo_object_edge_count(gpu_object(0)), 2);
	ck_assert_ptr_eq(to_peer->to, gpu_object(1));
	ck_assert_int_eq(to_peer->links->count, 4);
	ck_assert_ptr_eq(gputopo_object_edge_at(gpu_object(0), 1)->to, switches);
	ck_assert_uint_eq(gputopo_object_edge_count(switches), 2);
	ck_assert_ptr_eq(gputopo_object_edge_at(switches, 1)->to, gpu_object(2));
	ck_assert_int_eq(to_cpu->links->kind, GPUTOPO_NVLINK_C2C);
	ck_assert_ptr_eq(to_cpu->to, gputopo_object_child_at(root, 1));
}

TEST(a_cache_of_two_nodes_is_above_them)
{
	use_machine("host sockets=1 nodes=2 cores=4 l3-cores=4");
	ck_assert_str_eq(path_to(first_leaf(grow(WHOLE))),
			 "machine socket l3 node l2 l1d core cpu");
}

TEST(a_cache_that_cuts_a_node_is_left_out)
{
	use_machine("host sockets=1 nodes=2 cores=6 l3-cores=2");

	const struct gputopo_object *root = grow(WHOLE);
	ck_assert_uint_eq(gputopo_group_count(topology, GPUTOPO_GROUP_L3), 3);
	ck_assert_uint_eq(count_kind(root, GPUTOPO_OBJECT_L3), 2);
	ck_assert_uint_eq(count_kind(root, GPUTOPO_OBJECT_CPU), 12);
}

TEST(one_bus_for_two_nodes_is_repeated)
{
	use_machine("host cores=1\ngpu at=1a node=0 switch=16\ngpu at=1b node=1 switch=16");

	const struct gputopo_object *root = grow(WHOLE);
	ck_assert_uint_eq(count_kind(root, GPUTOPO_OBJECT_SWITCH), 2);
	ck_assert_str_eq(gpus_below(node_object(0)), "1a");
	ck_assert_str_eq(gpus_below(node_object(1)), "1b");
}

TEST(a_device_of_no_known_node_hangs_off_the_machine)
{
	use_machine("host cores=1\ngpu at=1a port=16");
	grow(GPUTOPO_LOAD_DEFAULT);
	ck_assert_str_eq(path_to(gpu_object(0)), "machine host-bridge port function gpu");
}

TEST(the_least_load_has_a_tree)
{
	use_machine(small_machine);
	grow(0);
	ck_assert_str_eq(path_to(gpu_object(0)), "machine node function gpu");
}

TEST(a_link_is_as_good_as_its_lesser_end)
{
	use_machine("host cores=1\ngpu at=1a node=0 port=16 speed=32 slot-speed=16 width=4 "
		    "slot-width=8 nvlinks=switch*18");
	topology = load(WHOLE | GPUTOPO_LOAD_LINKS);

	const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, 0);
	const struct gputopo_pci *pci = gputopo_gpu_pci(gpu);
	ck_assert_int_eq(gputopo_pci_get_link(pci).slot_speed, 16000);
	ck_assert_int_eq(gputopo_pci_get_link(pci).slot_width, 8);
	ck_assert_int_eq(gputopo_pci_get_link(pci).usable_speed, 16000);
	ck_assert_int_eq(gputopo_pci_get_link(pci).usable_width, 4);
	ck_assert_int_eq(gputopo_pci_get_link(gputopo_pci_at(topology, 0)).slot_width, -ENODATA);
	ck_assert_int_eq(gputopo_gpu_nvlink_at(gpu, 0)->count, 18);
	ck_assert_int_eq(gputopo_gpu_nvlink_rate(gpu), 25000000000);
}
