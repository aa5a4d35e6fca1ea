/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

static void take_mapped_nics(struct gputopo_gpu *gpu)
{
	list_for_each(const struct gputopo_nic *, nic, &gpu->mapped_nics) {
		if (gputopo__nic_usable(nic) != 0 && nic->can_open != 0)
			gputopo__list_add(&gpu->topology->arena, &gpu->nics, nic);
		else if (gputopo__nic_usable(nic) == 0)
			gpu->missed_nic = nic;
	}
}

/* NICs that the site's map gave to other GPUs count only if no other NIC is as good. */
static struct list ties_of(const struct gputopo_gpu *gpu, const struct nic_candidates *candidates)
{
	struct list best = gputopo__best_nics(gpu, candidates);
	struct list unmapped = { 0 };

	list_for_each(const struct gputopo_nic *, nic, &best)
		if (!nic->is_mapped)
			gputopo__list_add(&gpu->topology->arena, &unmapped, nic);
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
static bool are_rivals(const struct gputopo_gpu *a, const struct gputopo_gpu *b)
{
	size_t count = a->tied_nics.count;

	if ((a->state == GPUTOPO_GPU_NO_DRIVER) != (b->state == GPUTOPO_GPU_NO_DRIVER))
		return false;
	return b->tied_nics.count == count &&
	       memcmp(a->tied_nics.items, b->tied_nics.items, count * sizeof(void *)) == 0;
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

/* Gives the GPU part `place` of `parts`: whole cards if there are enough, and never nothing. */
static void give_part(struct gputopo_gpu *gpu, size_t place, size_t parts)
{
	const struct list *ties = &gpu->tied_nics;
	size_t cards = 0;

	for (size_t i = 0; i < ties->count; i++)
		cards += !continues_card(ties, i);

	bool by_card = cards >= parts;
	size_t units = by_card ? cards : ties->count;
	size_t first = place * units / parts;
	size_t end = (place + 1) * units / parts;
	size_t unit = 0;
	for (size_t i = 0; i < ties->count; i++) {
		if (i > 0 && !(by_card && continues_card(ties, i)))
			unit++;
		if (unit == first || (unit > first && unit < end))
			gputopo__list_add(&gpu->topology->arena, &gpu->nics, ties->items[i]);
	}
}

static void assign_to_gpu(struct gputopo_gpu *gpu)
{
	const char *reason = why_hidden(gpu, &gpu->tied_nics);
	size_t rivals = 1;
	size_t place = 0;

	if (reason) {
		gpu->nics = gpu->tied_nics;
		gpu->pairing_note = gputopo__format(
			&gpu->topology->arena,
			"%s, so each GPU gets all the NICs that may be its own; give the pairs "
			"with --nic-map, or an NCCL topology file with --hints",
			reason);
		return;
	}
	for_each_gpu(other, gpu->topology) {
		if (other == gpu)
			place = rivals - 1;
		else if (are_rivals(gpu, other))
			rivals++;
	}
	give_part(gpu, place, rivals);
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
	struct nic_candidates candidates = gputopo__choose_nic_candidates(topology);

	for_each_gpu(gpu, topology) {
		take_mapped_nics(gpu);
		if (gpu->nics.count == 0)
			gpu->tied_nics = ties_of(gpu, &candidates);
	}
	for_each_gpu(gpu, topology) {
		if (gpu->tied_nics.count)
			assign_to_gpu(gpu);
		if (gpu->state != GPUTOPO_GPU_LOST && gpu->mapped_nics.count == 0)
			find_missed_nic(gpu);
	}
}
