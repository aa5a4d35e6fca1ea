/* SPDX-License-Identifier: Apache-2.0 */
/* The walk through the objects of hwloc XML, and its CPUs. */
#include "source/hwloc/hwloc.h"

#include "source/linux/linux.h"

#define INSTRUCTION_CACHE 2

/* GROUP_KINDS for an object that is no group of ours. */
static int group_kind(const struct xml_element *object)
{
	static const char *const caches[] = { "L1Cache", "L2Cache", "L3Cache" };

	if (gputopo__hwloc_is(object, "Package") || gputopo__hwloc_is(object, "Socket"))
		return GPUTOPO_GROUP_SOCKET;
	if (gputopo__hwloc_is(object, "Core"))
		return GPUTOPO_GROUP_CORE;
	if (gputopo__xml_int(object, "cache_type") == INSTRUCTION_CACHE)
		return GROUP_KINDS;

	/* Version 1 has one type for all levels. */
	int level = gputopo__hwloc_is(object, "Cache") ? gputopo__xml_int(object, "depth") : 0;
	for (int i = 0; i < (int)ARRAY_SIZE(caches); i++)
		if (level == i + 1 || gputopo__hwloc_is(object, caches[i]))
			return GPUTOPO_GROUP_L1D + i;
	return GROUP_KINDS;
}

static void read_group(struct hwloc_file *file, const struct xml_element *object,
		       const struct gputopo_set *cpus)
{
	int kind = group_kind(object);

	if (kind == GROUP_KINDS)
		return;

	/* A caller's topology may leave out the CPUs that it is not allowed; sysfs knows better. */
	if (file->cpus_only && gputopo__xml_get(object, "complete_cpuset"))
		cpus = gputopo__xml_mask(file->load, object, "complete_cpuset");

	struct gputopo_group *group = gputopo__group_add(
		file->topology, (enum gputopo_group_kind)kind, cpus, GPUTOPO_SOURCE_HWLOC);
	int64_t size = gputopo__parse_size(gputopo__xml_get(object, "cache_size"), 1);
	if (group && size > 0)
		group->size = size;
	if (kind == GPUTOPO_GROUP_L1D)
		gputopo__note_line_size(file->topology, gputopo__xml_int(object, "cache_linesize"));
	if (kind != GPUTOPO_GROUP_SOCKET)
		return;
	if (group)
		group->id = gputopo__xml_int(object, "os_index");
	gputopo__hwloc_add_link_end(file, object, GPUTOPO_NVLINK_TO_CPU, NULL);
}

/* AMD's processors fill their name with spaces, and hwloc keeps them. */
static const char *without_padding(struct arena *arena, const char *name)
{
	size_t length = name ? strlen(name) : 0;

	while (length > 0 && name[length - 1] == ' ')
		length--;
	return length ? gputopo__printable(arena, gputopo__copy(arena, name, length)) : NULL;
}

static void read_cpu_model(struct hwloc_file *file, const struct xml_element *object)
{
	struct gputopo_topology *topology = file->topology;

	if (topology->cpu_model)
		return;
	topology->cpu_model = without_padding(file->arena, gputopo__xml_info(object, "CPUModel"));
	if (!topology->cpu_model)
		topology->cpu_model = gputopo__arm_cpu_model(
			file->arena, gputopo__xml_info(object, "CPUImplementer"),
			gputopo__xml_info(object, "CPUPart"));
	topology->sources[GPUTOPO_HOST_CPU_MODEL] = GPUTOPO_SOURCE_HWLOC;
}

static void read_object(struct hwloc_file *file, const struct xml_element *object,
			struct neighbourhood near)
{
	if (!gputopo__xml_get(object, "type"))
		gputopo__refuse(file->load, object->line, -EINVAL, "an object has no type");
	if (file->load->status < 0)
		return;
	if (gputopo__hwloc_is_on_a_bus(object)) {
		if (!file->cpus_only)
			gputopo__hwloc_read_io(file, object, NULL, near);
		return;
	}

	const struct gputopo_set *cpus = gputopo__xml_mask(file->load, object, "cpuset");
	read_group(file, object, cpus);
	read_cpu_model(file, object);
	if (gputopo__hwloc_is(object, "Misc") && gputopo__xml_has(object, "subtype", "NVSwitch"))
		gputopo__hwloc_add_link_end(file, object, GPUTOPO_NVLINK_TO_SWITCH, NULL);
	if (gputopo__hwloc_is(object, "NUMANode") && !file->cpus_only)
		gputopo__hwloc_note_node(file, object, cpus);

	if (cpus)
		near.cpus = cpus;
	if (!file->cpus_only && gputopo__hwloc_has_a_bus(object))
		near.nodes = gputopo__hwloc_nodes_of(file, object);
	xml_for_each_child(child, object, "object")
		read_object(file, child, near);
}

static void read_machine(struct hwloc_file *file, const struct xml_element *root)
{
	struct gputopo_topology *topology = file->topology;
	const struct gputopo_set *cpus = gputopo__xml_mask(file->load, root, "cpuset");
	const struct gputopo_set *online = gputopo__xml_mask(file->load, root, "online_cpuset");
	const struct gputopo_set *allowed = gputopo__xml_mask(file->load, root, "allowed_cpuset");

	if (gputopo__set_is_empty(cpus)) {
		gputopo__refuse(file->load, root->line, -EINVAL, "the top object has no CPUs");
		return;
	}
	topology->cpus = online ? gputopo__set_and(file->arena, cpus, online) : cpus;
	topology->allowed_cpus =
		allowed ? gputopo__set_and(file->arena, topology->cpus, allowed) : topology->cpus;
	topology->cpuset = topology->allowed_cpus;
	topology->allowed_nodes = gputopo__xml_mask(file->load, root, "allowed_nodeset");

	/* Version 3 has moved what is known of the system out of the machine's object. */
	const char *name = gputopo__xml_info(root, "HostName");
	topology->host_name = gputopo__printable(
		file->arena, name ? name : gputopo__xml_info(root->parent, "HostName"));
	topology->sources[GPUTOPO_HOST_NAME] = GPUTOPO_SOURCE_HWLOC;
	topology->sources[GPUTOPO_HOST_CPUS] = GPUTOPO_SOURCE_HWLOC;
	topology->sources[GPUTOPO_HOST_PAGE_SIZE] = GPUTOPO_SOURCE_HWLOC;
	topology->sources[GPUTOPO_HOST_ALLOWED_CPUS] = GPUTOPO_SOURCE_HWLOC;
}

static void read_cpu_kinds(struct hwloc_file *file, const struct xml_element *top)
{
	int place = 0;

	xml_for_each_child(element, top, "cpukind") {
		struct gputopo_group *kind = gputopo__group_add(
			file->topology, GPUTOPO_GROUP_CPU_KIND,
			gputopo__xml_mask(file->load, element, "cpuset"), GPUTOPO_SOURCE_HWLOC);
		if (kind)
			kind->id = place++;
	}
}

void gputopo__read_hwloc_xml(struct load *load, const struct xml_element *top)
{
	const char *version = gputopo__xml_get(top, "version");
	const struct xml_element *root = gputopo__xml_find(top->first_child, "object");
	struct hwloc_file file = {
		.load = load,
		.topology = load->topology,
		.arena = load->arena,
		.version = version ? (int)(gputopo__parse_thousandths(version) / 1000) : 1,
		.cpus_only = load->source_kind == FROM_FILES,
	};

	if (file.version < 1 || file.version > 3)
		gputopo__refuse(load, top->line, -EINVAL,
				"hwloc XML of version \"%.20s\" is not known; versions 1 to 3 are",
				version);
	if (!root) {
		gputopo__refuse(load, top->line, -EINVAL, "the topology holds no object");
		return;
	}
	if (!file.cpus_only)
		read_machine(&file, root);
	read_object(&file, root, (struct neighbourhood){ .cpus = load->topology->cpus });
	read_cpu_kinds(&file, top);
	if (load->status < 0 || file.cpus_only)
		return;
	gputopo__hwloc_settle_nodes(&file, root);
	gputopo__hwloc_read_matrices(&file, top);
}
