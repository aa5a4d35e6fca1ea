/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"
#include "source/nvidia/nvml-abi.h"

#include "derive/derive.h"

#define IBM_VENDOR 0x1014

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

/* The mask has two bits for each question, since the answer may be "not supported". */
static bool says(int64_t mask, int shift)
{
	return mask >= 0 && (mask >> shift & NV_HEALTH_BITS) == NV_HEALTH_TRUE;
}

static enum gputopo_nvlink_health health_of(struct load *load, const char *record)
{
	int64_t state = gputopo__number_in(load, record, "state", UINT32_MAX);
	int64_t status = gputopo__number_in(load, record, "status", UINT32_MAX);
	int64_t mask = gputopo__number_in(load, record, "health-mask", UINT32_MAX);
	int64_t summary = gputopo__number_in(load, record, "health-summary", UINT32_MAX);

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
	int64_t clique = gputopo__number_in(load, record, "clique", UINT32_MAX);

	if (gputopo__number_in(load, record, "state", UINT32_MAX) != NV_FABRIC_COMPLETED ||
	    gputopo__number_in(load, record, "status", UINT32_MAX) != 0)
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

static void merge_gpu(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	const char *pids = gputopo__field(load->arena, record, "pids");
	int mig_mode = (int)gputopo__number_in(load, record, "mig-mode", INT_MAX);

	gpu->contact = CONTACT_MADE;
	if (mig_mode >= 0)
		gpu->mig_mode = (struct fact){ mig_mode != 0, GPUTOPO_SOURCE_NVML };
	gpu->facts[GPUTOPO_FACT_NVLINKS].source = GPUTOPO_SOURCE_NVML;
	gputopo__gpu_learn_uuid(gpu,
				gputopo__parse_uuid(load->arena,
						    gputopo__field(load->arena, record, "uuid"),
						    "GPU-"),
				GPUTOPO_SOURCE_NVML);

	/* A list of several nodes tells nothing. */
	int node = (int)gputopo__number_in(load, record, "host-nodes", INT_MAX);
	if (gputopo__node_find(load->topology, node))
		gputopo__pci_set_node(gpu->pci, node, GPUTOPO_SOURCE_NVML);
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
	const char *to = gputopo__field(load->arena, record, "to");
	int64_t megabytes = gputopo__number_in(load, record, "mb-per-second", INT_MAX);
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
	mig->uuid = gputopo__parse_uuid(load->arena, gputopo__field(load->arena, record, "uuid"),
					"MIG-");
	mig->sm_count = (int)gputopo__number_in(load, record, "sms", INT_MAX);
	mig->memory = gputopo__number_in(load, record, "memory", INT64_MAX);

	/* Each instance's memory may be a node of its own, which no file names. */
	load->topology->gpu_memory_is_unclear = true;
}

/* The errors for which nvml.h blames the hardware: power cables, interrupts, or a reset is due. */
static bool is_broken(int error)
{
	return error == NV_INSUFFICIENT_POWER || error == NV_IRQ_ISSUE ||
	       error == NV_RESET_REQUIRED;
}

static void merge_unreachable(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	int error = (int)gputopo__number_in(load, record, "error", INT_MAX);
	const char *message =
		gputopo__printable(load->arena, gputopo__field(load->arena, record, "message"));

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

/* One GPU that is broken, or has fallen off the bus, can keep NVML from starting at all. */
static void blame_gpus(struct load *load, const char *record)
{
	int error = (int)gputopo__number_in(load, record, "error", INT_MAX);

	if (is_broken(error))
		WARN(load->topology, "gpu-broken", "NVML cannot start because of a GPU: %s",
		     gputopo__field(load->arena, record, "message"));
	if (error != NV_UNKNOWN_ERROR && error != NV_GPU_IS_LOST)
		return;
	for_each_gpu(gpu, load->topology)
		if (gpu->pci->link_is_silent)
			gpu->contact = CONTACT_FAILED;
}

/* The load has one of the two flags for NVML. */
static enum urgency urgency_of_nvml(const struct load *load)
{
	const struct gputopo_topology *topology = load->topology;

	if (WANTS(load, GPUTOPO_LOAD_NVML))
		return DEMANDED;
	if (gputopo__hides_mig_parent(gputopo__variable(load->environment, CUDA_VISIBLE_VARIABLE)))
		return NEEDED_FOR_A_FACT;
	if (topology->nodes.count > 1 && gputopo__lacks_locality(topology))
		return NEEDED_FOR_A_FACT;
	return NOT_NEEDED;
}

/* A record's first line tells its kind, and the address of its GPU. */
static void merge_record(struct load *load, const char *record)
{
	struct list words = gputopo__split(load->arena, record, " \t\r\n");
	struct gputopo_gpu *gpu =
		gputopo__gpu_by_address(load->topology, gputopo__list_at(&words, 1));

	if (!gpu)
		return;
	if (gputopo__after(words.items[0], "gpu:"))
		merge_gpu(load, record, gpu);
	else if (gputopo__after(words.items[0], "link:"))
		merge_link(load, record, gpu);
	else if (gputopo__after(words.items[0], "mig:"))
		merge_mig(load, record, gpu);
	else if (gputopo__after(words.items[0], "fabric:"))
		merge_fabric(load, record, gpu);
	else if (gputopo__after(words.items[0], "unreachable:"))
		merge_unreachable(load, record, gpu);
	else if (gputopo__after(words.items[0], "lost:"))
		gputopo__gpu_set_state(gpu, GPUTOPO_GPU_LOST, GPUTOPO_SOURCE_NVML);
	else if (gputopo__after(words.items[0], "links-unknown:"))
		gpu->facts[GPUTOPO_FACT_NVLINKS].source = GPUTOPO_SOURCE_NONE;
}

void gputopo__nvidia_find_links(struct load *load)
{
	enum urgency urgency = urgency_of_nvml(load);
	const char *loss = "NVLinks and MIG instances are unknown";
	struct list addresses = { 0 };

	for_each_gpu(gpu, load->topology)
		if (gpu->state == GPUTOPO_GPU_OK)
			gputopo__list_add(load->arena, &addresses, gpu->pci->text);
	if (addresses.count == 0 || !gputopo__may_ask_driver(load, urgency))
		return;
	if (WANTS(load, GPUTOPO_LOAD_PROCESSES))
		loss = "processes are found by their open files";

	const char *question =
		gputopo__format(load->arena, "gpus: %s\nprocesses: %d\nawait-fabric: %d\n",
				gputopo__join(load->arena, &addresses, " "),
				WANTS(load, GPUTOPO_LOAD_PROCESSES), fabric_is_due(load));
	struct list records = gputopo__driver_records(load, &gputopo__nvml_driver, question);
	list_for_each(const char *, record, &records) {
		if (gputopo__driver_failed(load, &gputopo__nvml_driver, record, loss,
					   urgency != DEMANDED)) {
			blame_gpus(load, record);
			return;
		}
		merge_record(load, record);
	}
}
