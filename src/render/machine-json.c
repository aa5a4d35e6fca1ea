/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

/* "caches.l2" goes into an object "caches". */
static void add_fields(struct json_t *object, const struct field *fields, struct thing of)
{
	struct json_t *nested = NULL;
	const char *nested_key = "";

	for (const struct field *field = fields; field->name; field++) {
		const char *dot = strchr(field->name, '.');
		struct value value = field->get(of);

		if (!dot) {
			doc_value(object, field->name, value);
			continue;
		}

		const char *key = format("%.*s", (int)(dot - field->name), field->name);
		if (!is_same(key, nested_key)) {
			/* A memory node without an id is null as a whole. */
			nested = is_same(dot, ".id") && !value_text(value)
					 ? NULL
					 : doc_object(object, key);
			if (!nested)
				doc_text(object, key, NULL);
		}
		nested_key = key;
		if (nested)
			doc_value(nested, dot + 1, value);
	}
}

static void add_sources(struct json_t *object, const struct field *fields, struct thing of)
{
	struct json_t *sources = doc_object(object, "sources");

	for (const struct field *field = fields; field->name; field++)
		doc_text(sources, field->name, field_source(field, of));
}

static void add_groups(struct json_t *list, const struct gputopo_topology *topology,
		       enum gputopo_group_kind kind)
{
	for (size_t i = 0; i < gputopo_group_count(topology, kind); i++) {
		const struct gputopo_group *group = gputopo_group_at(topology, kind, i);
		const struct gputopo_set *cpus = gputopo_group_cpus(group);
		struct json_t *object = doc_object(list, NULL);

		doc_number(object, "id", gputopo_group_id(group));
		doc_set(object, "cpus", cpus);
		doc_number(object, "cores", gputopo_core_count(topology, cpus));

		struct json_t *caches = doc_object(object, "caches");
		doc_number(caches, "l1d", gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L1D));
		doc_number(caches, "l2", gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L2));
		doc_number(caches, "l3", gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L3));
	}
}

static void add_nodes(struct json_t *list, const struct gputopo_topology *topology)
{
	for_each_node(node, topology) {
		struct json_t *object = doc_object(list, NULL);

		doc_number(object, "id", gputopo_node_id(node));
		doc_text(object, "kind", node_kind_name(node));
		doc_set(object, "cpus", gputopo_node_cpus(node));
		doc_number(object, "memory", gputopo_node_memory(node));
		if (gputopo_node_distance(node, node) < 0) {
			doc_text(object, "distances", NULL);
			continue;
		}

		struct json_t *distances = doc_object(object, "distances");
		for_each_node(to, topology)
			doc_number(distances, number_text(gputopo_node_id(to)),
				   gputopo_node_distance(node, to));
	}
}

static void add_mig_instances(struct json_t *object, const struct gputopo_gpu *gpu)
{
	struct json_t *list =
		gputopo_gpu_mig_count(gpu) ? doc_array(object, "mig_instances") : NULL;

	for (size_t i = 0; i < gputopo_gpu_mig_count(gpu); i++) {
		const struct gputopo_mig *mig = gputopo_gpu_mig_at(gpu, i);
		struct json_t *instance = doc_object(list, NULL);

		doc_text(instance, "uuid", mig->uuid);
		doc_number(instance, "sm_count", mig->sm_count);
		doc_number(instance, "memory", mig->memory);
	}
}

void doc_machine(struct json_t *doc, const struct gputopo_topology *topology, bool with_sources)
{
	struct json_t *host = doc_object(doc, "host");
	struct thing machine = { .topology = topology };

	add_fields(host, host_fields, machine);
	if (gputopo_group_count(topology, GPUTOPO_GROUP_CPU_KIND))
		add_groups(doc_array(host, "cpu_kinds"), topology, GPUTOPO_GROUP_CPU_KIND);
	if (with_sources)
		add_sources(host, host_fields, machine);
	add_groups(doc_array(doc, "sockets"), topology, GPUTOPO_GROUP_SOCKET);
	add_nodes(doc_array(doc, "nodes"), topology);

	struct json_t *gpus = doc_array(doc, "gpus");
	for_each_gpu(gpu, topology) {
		struct json_t *object = doc_object(gpus, NULL);

		add_fields(object, gpu_fields, (struct thing){ topology, .gpu = gpu });
		add_mig_instances(object, gpu);
		if (with_sources)
			add_sources(object, gpu_fields, (struct thing){ topology, .gpu = gpu });
	}

	struct json_t *nics = doc_array(doc, "nics");
	for_each_nic(nic, topology)
		add_fields(doc_object(nics, NULL), nic_fields, (struct thing){ .nic = nic });

	struct json_t *disks = doc_array(doc, "disks");
	for (size_t i = 0; i < gputopo_disk_count(topology); i++)
		add_fields(doc_object(disks, NULL), disk_fields,
			   (struct thing){ .disk = gputopo_disk_at(topology, i) });
}
