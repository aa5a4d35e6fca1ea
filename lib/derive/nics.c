/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

#include <string.h>

struct pairing {
	struct gputopo_topology *topology;
	struct arena *arena;
	struct nic_candidates candidates;
	struct list *ties; /* for each GPU, the NICs that are best for it; none if it is mapped */
};

static void take_mapped_nics(struct pairing *pairing, struct gputopo_gpu *gpu)
{
	const struct gputopo_nic *nic;

	list_for_each(nic, &gpu->mapped_nics) {
		if (gputopo__nic_works(nic))
			gputopo__list_add(pairing->arena, &gpu->nics, nic);
		else if (gputopo__nic_usable(nic) == 0)
			gpu->missed_nic = nic;
	}
}

/* NICs that the site's map gave to other GPUs count only if no other NIC is as good. */
static struct list ties_of(struct pairing *pairing, const struct gputopo_gpu *gpu)
{
	struct list best = gputopo__best_nics(pairing->arena, gpu, &pairing->candidates);
	struct list unmapped = { 0 };
	const struct gputopo_nic *nic;

	list_for_each(nic, &best)
		if (!nic->is_mapped)
			gputopo__list_add(pairing->arena, &unmapped, nic);
	return unmapped.count ? unmapped : best;
}

/* In a real machine, a root port lies between a GPU and its host bridge. */
static bool hypervisor_hides_pairing(const struct gputopo_gpu *gpu, const struct gputopo_nic *nic)
{
	const struct gputopo_pci *above = gpu->pci->parent;

	if (above && above->kind != GPUTOPO_PCI_HOST_BRIDGE)
		return false;
	if (gpu->pci->node < 0 || nic->pci->node < 0)
		return true;
	if (gpu->topology->is_hyper_v)
		return true;
	return above && nic->pci->parent == above;
}

/* Why it is unknown which of the NICs that tie is the GPU's own. NULL if they are really alike. */
static const char *why_hidden(const struct gputopo_gpu *gpu, const struct list *ties)
{
	if (ties->count < 2)
		return NULL;

	const struct gputopo_nic *nic = ties->items[0];
	bool shares_switch = gputopo__nic_distance(gpu, nic).path < GPUTOPO_PATH_PHB;
	if (shares_switch)
		return NULL;
	if (gpu->topology->has_data_direct && nic->is_rdma)
		return "the NICs reach the GPUs through data-direct functions";
	if (hypervisor_hides_pairing(gpu, nic))
		return "the locality of this machine's devices is hidden";
	return NULL;
}

/* GPUs without a driver are not always loaded, so they must not move the others' shares. */
static bool are_rivals(const struct pairing *pairing, size_t a, size_t b)
{
	bool a_is_driven = gputopo_gpu_at(pairing->topology, a)->state != GPUTOPO_GPU_NO_DRIVER;
	bool b_is_driven = gputopo_gpu_at(pairing->topology, b)->state != GPUTOPO_GPU_NO_DRIVER;
	size_t count = pairing->ties[a].count;

	if (a_is_driven != b_is_driven || pairing->ties[b].count != count)
		return false;
	return memcmp(pairing->ties[a].items, pairing->ties[b].items, count * sizeof(void *)) == 0;
}

/* Whether the NIC at `index` is a virtual function of the same card as the one before it. */
static bool continues_card(const struct list *nics, size_t index)
{
	if (index == 0)
		return false;

	const char *card = gputopo_nic_pci(nics->items[index])->physical_function;
	const char *previous = gputopo_nic_pci(nics->items[index - 1])->physical_function;
	return card && previous && strcmp(card, previous) == 0;
}

static size_t count_cards(const struct list *nics)
{
	size_t cards = 0;

	for (size_t i = 0; i < nics->count; i++)
		if (!continues_card(nics, i))
			cards++;
	return cards;
}

/* Gives the GPU part `place` of `parts`: whole cards if there are enough, and never nothing. */
static void give_part(struct pairing *pairing, struct gputopo_gpu *gpu, const struct list *ties,
		      size_t place, size_t parts)
{
	size_t cards = count_cards(ties);
	bool by_card = cards >= parts;
	size_t units = by_card ? cards : ties->count;
	size_t first = place * units / parts;
	size_t end = (place + 1) * units / parts;
	size_t unit = 0;

	if (end == first)
		end++;
	for (size_t i = 0; i < ties->count; i++) {
		bool stays_in_unit = i == 0 || (by_card && continues_card(ties, i));

		if (!stays_in_unit)
			unit++;
		if (unit >= first && unit < end)
			gputopo__list_add(pairing->arena, &gpu->nics, ties->items[i]);
	}
}

static void assign_to_gpu(struct pairing *pairing, size_t index)
{
	struct gputopo_gpu *gpu = pairing->topology->gpus.items[index];
	const struct list *ties = &pairing->ties[index];
	const char *reason = why_hidden(gpu, ties);
	size_t rivals = 1;
	size_t place = 0;

	if (ties->count == 0)
		return;
	if (reason) {
		gpu->nics = *ties;
		gpu->pairing_note = gputopo__format(
			pairing->arena,
			"%s, so each GPU gets all the NICs that may be its own; give the pairs "
			"with --nic-map, or an NCCL topology file with --hints",
			reason);
		return;
	}
	for (size_t other = 0; other < pairing->topology->gpus.count; other++) {
		if (other == index || !are_rivals(pairing, index, other))
			continue;
		rivals++;
		if (other < index)
			place++;
	}
	give_part(pairing, gpu, ties, place, rivals);
}

/* Whether the NIC would be assigned if it were up. Most machines have spare Ethernet ports. */
static bool is_missed(const struct gputopo_topology *topology, const struct gputopo_nic *nic)
{
	if (nic->standing != GPUTOPO_NIC_DOWN || nic->can_open == 0)
		return false;
	if (nic->fabric == GPUTOPO_FABRIC_ETHERNET)
		return false;
	if (topology->fabric == GPUTOPO_FABRIC_ETHERNET ||
	    topology->fabric == GPUTOPO_FABRIC_UNKNOWN)
		return true;
	return nic->fabric == topology->fabric;
}

static void find_missed_nic(struct gputopo_gpu *gpu)
{
	struct distance nearest = { .path = NO_KNOWN_PATH };
	const struct gputopo_nic *nic;

	if (gpu->nics.count)
		nearest = gputopo__nic_distance(gpu, gpu->nics.items[0]);
	for_each_nic(nic, gpu->topology) {
		if (!is_missed(gpu->topology, nic))
			continue;

		struct distance distance = gputopo__nic_distance(gpu, nic);
		if (gputopo__compare_distances(distance, nearest) < 0) {
			gpu->missed_nic = nic;
			nearest = distance;
		}
	}
}

void gputopo__assign_nics(struct gputopo_topology *topology)
{
	struct pairing pairing = {
		.topology = topology,
		.arena = &topology->arena,
		.candidates = gputopo__choose_nic_candidates(topology),
		.ties = gputopo__alloc(&topology->arena, topology->gpus.count, sizeof(struct list)),
	};
	struct gputopo_nic *nic;
	struct gputopo_gpu *gpu;

	if (!pairing.ties)
		return;
	for_each_nic(nic, topology)
		nic->cpus = gputopo__cpus_near(topology, nic->pci);
	for (size_t i = 0; i < topology->gpus.count; i++) {
		gpu = topology->gpus.items[i];
		take_mapped_nics(&pairing, gpu);
		if (gpu->nics.count == 0)
			pairing.ties[i] = ties_of(&pairing, gpu);
	}
	for (size_t i = 0; i < topology->gpus.count; i++)
		assign_to_gpu(&pairing, i);
	for_each_gpu(gpu, topology)
		if (gpu->state != GPUTOPO_GPU_LOST && gpu->mapped_nics.count == 0)
			find_missed_nic(gpu);
}
