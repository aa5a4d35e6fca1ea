/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"
#include "source/nvidia/nvml-abi.h"

#include "derive/derive.h"
#include "source/linux/linux.h"

#include <string.h>

/* The fabric manager starts at boot. This leaves ample time for a rack whose switches are slow. */
#define SECONDS_TO_JOIN INT64_C(900)

/* Whether the machine has been up so long that its GPUs should have joined their fabric. */
static bool fabric_is_due(struct load *load)
{
	if (!WANTS(load, GPUTOPO_LOAD_LINKS))
		return false;

	const char *uptime = gputopo__read(load->reader, QUIET, "/proc/uptime");
	struct list parts = gputopo__split(load->arena, uptime, ". ");
	return gputopo__parse_number(gputopo__list_at(&parts, 0), 10, INT64_MAX) > SECONDS_TO_JOIN;
}

static int64_t number_of(struct load *load, const char *record, const char *key)
{
	return gputopo__parse_number(gputopo__field(load->arena, record, key), 10, UINT32_MAX);
}

/* The mask has two bits for each question, since the answer may be "not supported". */
static bool says(int64_t mask, int shift)
{
	return mask >= 0 && (mask >> shift & NV_HEALTH_BITS) == NV_HEALTH_TRUE;
}

static enum gputopo_nvlink_health health_of(struct load *load, const char *record)
{
	int64_t state = number_of(load, record, "state");
	int64_t status = number_of(load, record, "status");
	int64_t mask = number_of(load, record, "health-mask");
	int64_t summary = number_of(load, record, "health-summary");

	if (summary == NV_SUMMARY_UNHEALTHY && state == NV_FABRIC_COMPLETED)
		return GPUTOPO_NVLINK_UNHEALTHY;
	if (state == NV_FABRIC_NOT_STARTED || state == NV_FABRIC_IN_PROGRESS)
		return GPUTOPO_NVLINK_JOINING;
	if (state != NV_FABRIC_COMPLETED || status < 0 || status == NV_NOT_SUPPORTED)
		return GPUTOPO_NVLINK_HEALTH_UNKNOWN;
	if (status != 0 || says(mask, NV_HEALTH_ROUTE_UNHEALTHY))
		return GPUTOPO_NVLINK_UNHEALTHY;
	if (summary == NV_SUMMARY_LIMITED || says(mask, NV_HEALTH_DEGRADED))
		return GPUTOPO_NVLINK_LIMITED;
	if (says(mask, NV_HEALTH_ROUTE_RECOVERY) || says(mask, NV_HEALTH_TIMEOUT_RECOVERY))
		return GPUTOPO_NVLINK_LIMITED;
	return GPUTOPO_NVLINK_HEALTHY;
}

static const char *domain_of(struct load *load, const char *record)
{
	const char *cluster = gputopo__parse_uuid(
		load->arena, gputopo__field(load->arena, record, "cluster"), "");
	int64_t clique = number_of(load, record, "clique");

	if (number_of(load, record, "state") != NV_FABRIC_COMPLETED ||
	    number_of(load, record, "status") != 0)
		return NULL;

	/* A machine whose switches serve only itself registers with a UUID of zeros. */
	if (!cluster || clique < 0 || cluster[strspn(cluster, "0-")] == '\0')
		return NULL;
	return gputopo__format(load->arena, "%s.%lld", cluster, (long long)clique);
}

/* Takes the NVLink domain and the fabric's health from a "fabric" record. */
static void merge_fabric(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	gpu->nvlink_health = health_of(load, record);
	if (gpu->nvlink_health == GPUTOPO_NVLINK_JOINING && fabric_is_due(load))
		gpu->nvlink_health = GPUTOPO_NVLINK_NOT_JOINED;
	gpu->nvlink_domain = domain_of(load, record);
}

#define IBM_VENDOR 0x1014

static const char *field(struct load *load, const char *record, const char *key)
{
	return gputopo__field(load->arena, record, key);
}

static void merge_host_node(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	const char *text = field(load, record, "host-nodes");
	const struct gputopo_set *nodes;

	if (text && gputopo__set_parse_list(load->arena, text, &nodes) == 0 &&
	    gputopo_set_count(nodes) == 1 &&
	    gputopo__node_find(load->topology, gputopo__set_first(nodes)))
		gputopo__pci_set_node(gpu->pci, gputopo__set_first(nodes), GPUTOPO_SOURCE_NVML);
}

static void merge_gpu(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	const char *pids = field(load, record, "pids");
	int mig_mode = gputopo__parse_int(field(load, record, "mig-mode"));

	gpu->contact = CONTACT_MADE;
	if (mig_mode >= 0)
		gpu->mig_mode = (struct fact){ mig_mode != 0, GPUTOPO_SOURCE_NVML };
	gpu->facts[GPUTOPO_FACT_NVLINKS].source = GPUTOPO_SOURCE_NVML;
	gputopo__gpu_learn_uuid(
		gpu, gputopo__parse_uuid(load->arena, field(load, record, "uuid"), "GPU-"),
		GPUTOPO_SOURCE_NVML);
	merge_host_node(load, record, gpu);
	gpu->pids = gputopo__split(load->arena, pids, " ");
	load->driver_lists_processes = load->driver_lists_processes || pids;
}

/* Old drivers give only the far end's address, and sysfs tells what is there. */
static bool find_far_end(struct load *load, const char *to, struct gputopo_nvlink *link)
{
	pci_address address;

	link->peer = gputopo__gpu_by_address(load->topology, to);
	if (link->peer)
		link->kind = GPUTOPO_NVLINK_TO_GPU;
	else if (strcmp(to, "c2c") == 0)
		link->kind = GPUTOPO_NVLINK_C2C;
	else if (!gputopo__address_parse(to, &address))
		link->kind =
			strcmp(to, "cpu") == 0 ? GPUTOPO_NVLINK_TO_CPU : GPUTOPO_NVLINK_TO_SWITCH;
	else if (gputopo__read_id(load, QUIET, to, "vendor") == IBM_VENDOR)
		link->kind = GPUTOPO_NVLINK_TO_CPU;
	else if (gputopo__read_id(load, QUIET, to, "class") == 0x068000)
		link->kind = GPUTOPO_NVLINK_TO_SWITCH;
	else
		return false;
	return true;
}

static void merge_link(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	const char *to = field(load, record, "to");
	int64_t megabytes = gputopo__parse_int(field(load, record, "mb-per-second"));
	struct gputopo_nvlink link = { .count = 1,
				       .bandwidth = megabytes > 0 ? megabytes * 1000000 : UNKNOWN };

	if (to && find_far_end(load, to, &link))
		gputopo__gpu_add_nvlinks(load->topology, gpu, link);
}

static void merge_mig(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	struct gputopo_mig *mig = gputopo__list_new(load->arena, &gpu->migs, sizeof(*mig));

	if (!mig)
		return;
	mig->uuid = gputopo__parse_uuid(load->arena, field(load, record, "uuid"), "MIG-");
	mig->sm_count = gputopo__parse_int(field(load, record, "sms"));
	mig->memory = gputopo__parse_number(field(load, record, "memory"), 10, INT64_MAX);

	/* Each instance's memory may be a node of its own, which no file names. */
	load->topology->gpu_memory_is_unclear = true;
}

static void merge_loss(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	(void)load, (void)record;
	gputopo__gpu_set_state(gpu, GPUTOPO_GPU_LOST, GPUTOPO_SOURCE_NVML);
}

/* The errors for which nvml.h blames the hardware: power cables, interrupts, or a reset is due. */
static bool is_broken(int error)
{
	return error == NV_INSUFFICIENT_POWER || error == NV_IRQ_ISSUE ||
	       error == NV_RESET_REQUIRED;
}

static void merge_unreachable(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	int error = gputopo__parse_int(field(load, record, "error"));
	const char *message = gputopo__printable(load->arena, field(load, record, "message"));

	if (is_broken(error)) {
		WARN(load->topology, "gpu-broken", "NVML says that GPU %s cannot be used: %s",
		     gpu->pci->text, message ? message : "it gives no cause");
		return;
	}

	/* Older captures have this record only for the unknown error, and without its number. */
	if (gpu->contact == CONTACT_NONE && (error < 0 || error == NV_UNKNOWN_ERROR))
		gpu->contact = CONTACT_FAILED;
	gpu->driver_error = message;
}

static void merge_unknown_links(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	(void)load, (void)record;
	gpu->facts[GPUTOPO_FACT_NVLINKS].source = GPUTOPO_SOURCE_NONE;
}

/* One GPU that is broken, or has fallen off the bus, can keep NVML from starting at all. */
static void blame_gpus(struct load *load, const char *record)
{
	int error = gputopo__parse_int(field(load, record, "error"));
	struct gputopo_gpu *gpu;

	if (is_broken(error))
		WARN(load->topology, "gpu-broken", "NVML cannot start because of a GPU: %s",
		     field(load, record, "message"));
	if (error != NV_UNKNOWN_ERROR && error != NV_GPU_IS_LOST)
		return;
	for_each_gpu(gpu, load->topology)
		if (gpu->pci->link_is_silent)
			gpu->contact = CONTACT_FAILED;
}

static bool any_gpu_is_usable(const struct gputopo_topology *topology)
{
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, topology)
		if (gpu->state == GPUTOPO_GPU_OK)
			return true;
	return false;
}

static enum urgency urgency_of_nvml(const struct load *load)
{
	const struct gputopo_topology *topology = load->topology;
	struct cuda_environment environment = gputopo__cuda_environment(load->environment);

	if (!any_gpu_is_usable(topology))
		return NOT_NEEDED;
	if (WANTS(load, GPUTOPO_LOAD_NVML))
		return DEMANDED;
	if (!WANTS(load, GPUTOPO_LOAD_NVML_IF_NEEDED))
		return NOT_NEEDED;
	if (gputopo__hides_mig_parent(environment.visible_devices))
		return NEEDED_FOR_A_FACT;
	if (topology->nodes.count > 1 && gputopo__lacks_locality(topology))
		return NEEDED_FOR_A_FACT;
	return NOT_NEEDED;
}

static const char *question_for_nvml(struct load *load)
{
	const struct gputopo_gpu *gpu;
	const char *addresses = "";

	for_each_gpu(gpu, load->topology)
		if (gpu->state == GPUTOPO_GPU_OK)
			addresses =
				gputopo__format(load->arena, "%s %s", addresses, gpu->pci->text);
	return gputopo__format(load->arena, "gpus:%s\nprocesses: %d\nawait-fabric: %d\n", addresses,
			       WANTS(load, GPUTOPO_LOAD_PROCESSES), fabric_is_due(load));
}

static void merge_record(struct load *load, const char *record)
{
	static const struct {
		const char *key;
		void (*merge)(struct load *load, const char *record, struct gputopo_gpu *gpu);
	} kinds[] = {
		{ "gpu", merge_gpu },
		{ "link", merge_link },
		{ "mig", merge_mig },
		{ "lost", merge_loss },
		{ "unreachable", merge_unreachable },
		{ "links-unknown", merge_unknown_links },
		{ "fabric", merge_fabric },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *address = field(load, record, kinds[i].key);
		struct gputopo_gpu *gpu = gputopo__gpu_by_address(load->topology, address);

		if (gpu)
			kinds[i].merge(load, record, gpu);
	}
}

void gputopo__read_nvml(struct load *load)
{
	enum urgency urgency = urgency_of_nvml(load);
	const char *loss = "NVLinks and MIG instances are unknown";
	const char *record;

	if (!gputopo__may_ask_driver(load, urgency))
		return;
	if (WANTS(load, GPUTOPO_LOAD_PROCESSES))
		loss = "processes are found by their open files";

	struct list records =
		gputopo__driver_records(load, &gputopo__nvml_driver, question_for_nvml(load));
	list_for_each(record, &records) {
		if (gputopo__driver_failed(load, &gputopo__nvml_driver, record, loss,
					   urgency != DEMANDED)) {
			blame_gpus(load, record);
			return;
		}
		merge_record(load, record);
	}
}
