/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

/* Far above any real count, and keeps sums of made-up ones from overflowing. */
#define MOST_LINKS 1024

/* Every family of AMD's has as many. */
#define STREAM_PROCESSORS_PER_UNIT 64

struct gputopo_gpu *gputopo__gpu_add(struct gputopo_topology *topology, struct gputopo_pci *pci,
				     enum gputopo_source source)
{
	struct gputopo_gpu added = {
		.topology = topology,
		.pci = pci,
		.facts[GPUTOPO_FACT_ADDRESS].source = source,
		.facts[GPUTOPO_FACT_STATE].source = source,
	};

	if (pci && !pci->gpu)
		pci->gpu = gputopo__list_copy(&topology->arena, &topology->gpus, &added,
					      sizeof(added));
	return pci ? pci->gpu : NULL;
}

struct gputopo_gpu *gputopo__gpu_by_address(const struct gputopo_topology *topology,
					    const char *address)
{
	pci_address parsed;

	if (!gputopo__address_parse(address, &parsed))
		return NULL;

	const struct gputopo_pci *pci = gputopo__pci_find(topology, parsed);
	return pci ? pci->gpu : NULL;
}

static int compare_gpus(const void *a, const void *b)
{
	pci_address first = gputopo_gpu_pci(a)->address;
	pci_address second = gputopo_gpu_pci(b)->address;

	return (first > second) - (first < second);
}

void gputopo__gpus_sort(struct gputopo_topology *topology)
{
	gputopo__list_sort(&topology->gpus, compare_gpus);
}

/* Makes `source` the source of a fact, unless a better one has told it already. */
static bool take_source(struct gputopo_gpu *gpu, enum gputopo_gpu_fact fact,
			enum gputopo_source source)
{
	bool is_node = fact == GPUTOPO_FACT_NUMA_NODE || fact == GPUTOPO_FACT_MEMORY_NODE;

	if (!gputopo__outranks(is_node ? TOPIC_NODE : TOPIC_DEVICE, source,
			       gpu->facts[fact].source))
		return false;
	gpu->facts[fact].source = source;
	return true;
}

void gputopo__gpu_learn(struct gputopo_gpu *gpu, enum gputopo_gpu_fact fact, int64_t value,
			enum gputopo_source source)
{
	if (value >= 0 && take_source(gpu, fact, source))
		gpu->facts[fact].value = value;
}

void gputopo__gpu_learn_name(struct gputopo_gpu *gpu, const char *name, enum gputopo_source source)
{
	if (name && take_source(gpu, GPUTOPO_FACT_NAME, source))
		gpu->name = name;
}

void gputopo__gpu_learn_uuid(struct gputopo_gpu *gpu, const char *uuid, enum gputopo_source source)
{
	if (uuid && take_source(gpu, GPUTOPO_FACT_UUID, source))
		gpu->uuid = uuid;
}

void gputopo__gpu_learn_gfx(struct gputopo_gpu *gpu, const char *gfx, enum gputopo_source source)
{
	if (gfx && take_source(gpu, GPUTOPO_FACT_GFX, source))
		gpu->gfx = gfx;
}

void gputopo__gpu_set_state(struct gputopo_gpu *gpu, enum gputopo_gpu_state state,
			    enum gputopo_source source)
{
	gpu->state = state;
	gpu->facts[GPUTOPO_FACT_STATE].source = source;
}

void gputopo__gpu_add_nvlinks(struct gputopo_topology *topology, struct gputopo_gpu *gpu,
			      struct gputopo_nvlink links)
{
	if (links.count <= 0 || links.count > MOST_LINKS)
		return;
	list_for_each(struct gputopo_nvlink *, known, &gpu->nvlinks) {
		if (known->kind != links.kind || known->peer != links.peer)
			continue;
		if (known->count + links.count <= MOST_LINKS) {
			known->count += links.count;
			known->bandwidth = known->bandwidth < 0 || links.bandwidth < 0
						   ? UNKNOWN
						   : known->bandwidth + links.bandwidth;
		}
		return;
	}
	gputopo__list_copy(&topology->arena, &gpu->nvlinks, &links, sizeof(links));
}

const char *gputopo_gpu_state_name(enum gputopo_gpu_state state)
{
	static const char *const names[] = { "ok",	  "hidden",   "inaccessible",
					     "no-driver", "excluded", "lost" };

	return (size_t)state < ARRAY_SIZE(names) ? names[state] : NULL;
}

enum gputopo_source gputopo_gpu_source(const struct gputopo_gpu *gpu, enum gputopo_gpu_fact fact)
{
	return (size_t)fact < GPU_FACTS ? gpu->facts[fact].source : GPUTOPO_SOURCE_NONE;
}

static int64_t value_of(const struct gputopo_gpu *gpu, enum gputopo_gpu_fact fact)
{
	return gpu->facts[fact].source ? gpu->facts[fact].value : UNKNOWN;
}

size_t gputopo_gpu_count(const struct gputopo_topology *topology)
{
	return topology->gpus.count;
}

const struct gputopo_gpu *gputopo_gpu_at(const struct gputopo_topology *topology, size_t index)
{
	return gputopo__list_at(&topology->gpus, index);
}

const struct gputopo_pci *gputopo_gpu_pci(const struct gputopo_gpu *gpu)
{
	return gpu->pci;
}

const char *gputopo_gpu_address(const struct gputopo_gpu *gpu)
{
	return gpu->pci->text;
}

enum gputopo_gpu_state gputopo_gpu_get_state(const struct gputopo_gpu *gpu)
{
	return gpu->state;
}

int gputopo_gpu_ordinal(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_ORDINAL);
}

int gputopo_gpu_minor(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_MINOR);
}

const char *gputopo_gpu_uuid(const struct gputopo_gpu *gpu)
{
	return gpu->uuid;
}

const char *gputopo_gpu_name(const struct gputopo_gpu *gpu)
{
	return gpu->name;
}

int gputopo_gpu_numa_node(const struct gputopo_gpu *gpu)
{
	return gpu->pci->node;
}

int gputopo_gpu_socket(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_SOCKET);
}

const struct gputopo_set *gputopo_gpu_cpus(const struct gputopo_gpu *gpu)
{
	return gpu->cpus;
}

int gputopo_gpu_memory_node(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_MEMORY_NODE);
}

int gputopo_gpu_memory_node_online(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_MEMORY_NODE_ONLINE);
}

int64_t gputopo_gpu_memory_node_size(const struct gputopo_gpu *gpu)
{
	return value_of(gpu, GPUTOPO_FACT_MEMORY_NODE_SIZE);
}

int gputopo_gpu_capability(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_CAPABILITY);
}

int gputopo_gpu_sm_count(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_SM_COUNT);
}

int gputopo_gpu_cores_per_sm(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_CORES_PER_SM);
}

int gputopo_gpu_cuda_cores(const struct gputopo_gpu *gpu)
{
	int sms = gputopo_gpu_sm_count(gpu);
	int each = gputopo_gpu_cores_per_sm(gpu);
	int cores;

	if (sms < 0 || each < 0 || __builtin_mul_overflow(sms, each, &cores))
		return UNKNOWN;
	return cores;
}

int gputopo_gpu_compute_units(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_COMPUTE_UNITS);
}

int gputopo_gpu_stream_processors(const struct gputopo_gpu *gpu)
{
	int units = gputopo_gpu_compute_units(gpu);

	return units < 0 ? UNKNOWN : units * STREAM_PROCESSORS_PER_UNIT;
}

const char *gputopo_gpu_gfx(const struct gputopo_gpu *gpu)
{
	return gpu->gfx;
}

int64_t gputopo_gpu_memory(const struct gputopo_gpu *gpu)
{
	return value_of(gpu, GPUTOPO_FACT_MEMORY);
}

int gputopo_gpu_clock_mhz(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_CLOCK);
}

int gputopo_gpu_memory_clock_mhz(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_MEMORY_CLOCK);
}

int gputopo_gpu_concurrent_managed_access(const struct gputopo_gpu *gpu)
{
	return (int)value_of(gpu, GPUTOPO_FACT_CONCURRENT_MANAGED_ACCESS);
}

struct gputopo_gpu_health gputopo_gpu_get_health(const struct gputopo_gpu *gpu)
{
	int mig_mode = gpu->mig_mode.source ? (int)gpu->mig_mode.value : UNKNOWN;

	return (struct gputopo_gpu_health){
		.vbios = gpu->vbios,
		.mig_mode = gpu->migs.count ? 1 : mig_mode,
		.nvlink_health = gpu->nvlink_health,
		.nvlink_domain = gpu->nvlink_domain,
	};
}

size_t gputopo_gpu_mig_count(const struct gputopo_gpu *gpu)
{
	return gpu->migs.count;
}

const struct gputopo_mig *gputopo_gpu_mig_at(const struct gputopo_gpu *gpu, size_t index)
{
	return gputopo__list_at(&gpu->migs, index);
}

size_t gputopo_gpu_nvlink_count(const struct gputopo_gpu *gpu)
{
	return gpu->nvlinks.count;
}

const struct gputopo_nvlink *gputopo_gpu_nvlink_at(const struct gputopo_gpu *gpu, size_t index)
{
	return gputopo__list_at(&gpu->nvlinks, index);
}

int64_t gputopo_gpu_nvlink_rate(const struct gputopo_gpu *gpu)
{
	if (gputopo_gpu_capability(gpu) < 0)
		return UNKNOWN;
	return gpu->topology->vendor->link_rate(gpu);
}
