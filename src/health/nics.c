/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

/* A few losses come from restarts of a switch, and from work on the cables. */
#define USUAL_TIMES_DOWN 10

static enum gputopo_path_class class_between(const struct gputopo_gpu *gpu,
					     const struct gputopo_nic *nic)
{
	return gputopo_path_between(gputopo_gpu_pci(gpu), gputopo_nic_pci(nic)).pcie_class;
}

/* Whether a GPU would use this NIC if it were up, in place of a farther one or none. */
static bool would_prefer(const struct gputopo_gpu *gpu, const struct gputopo_nic *nic)
{
	const struct gputopo_nic *used = gputopo_gpu_nic_at(gpu, 0);

	if (class_between(gpu, nic) == GPUTOPO_PATH_UNKNOWN)
		return false;
	if (!used || gputopo_nic_is_rdma(used) != gputopo_nic_is_rdma(nic))
		return gputopo_nic_is_rdma(nic);
	return class_between(gpu, nic) < class_between(gpu, used);
}

static bool has_infiniband_up(const struct gputopo_topology *topology)
{
	for_each_nic(nic, topology)
		if (gputopo_nic_get_fabric(nic) == GPUTOPO_FABRIC_INFINIBAND &&
		    gputopo_nic_get_status(nic).usable != 0)
			return true;
	return false;
}

static void report_down(struct checkup *checkup, const struct gputopo_nic *nic, bool has_infiniband)
{
	/* A spare port is usual, but nobody fits InfiniBand cards to leave them all unused. */
	if (gputopo_nic_get_fabric(nic) == GPUTOPO_FABRIC_INFINIBAND && !has_infiniband) {
		find(checkup, NIC_DOWN, nic_label(nic), "no InfiniBand port of this machine is up");
		return;
	}
	for_each_gpu(gpu, checkup->topology)
		if (would_prefer(gpu, nic)) {
			find(checkup, NIC_DOWN, nic_label(nic),
			     "no port is up, and GPU %s has no other NIC as good",
			     gputopo_gpu_address(gpu));
			return;
		}
	if (gputopo_nic_is_rdma(nic))
		find(checkup, NIC_UNUSED, nic_label(nic), "no port is up");
}

/*
 * A text that NICs share if they should run alike, or NULL. One chip also serves on narrow cards
 * that manage NVSwitches, and those are slower by design.
 */
static const char *kind_of(const struct gputopo_nic *nic)
{
	const struct gputopo_pci *pci = gputopo_nic_pci(nic);
	const char *model = model_of(pci);

	if (!model)
		return NULL;
	return format("%s %d x%d", model, (int)gputopo_nic_get_fabric(nic),
		      gputopo_pci_get_link(pci).max_width);
}

struct list nics_without_bonds(const struct gputopo_topology *topology)
{
	struct index bonds = { 0 };
	struct list nics = { 0 };

	for_each_nic(nic, topology)
		if (gputopo_nic_get_status(nic).bond)
			++*index_entry(&bonds, gputopo_nic_get_status(nic).bond);
	for_each_nic(nic, topology)
		if (!gputopo_nic_name(nic) || *index_entry(&bonds, gputopo_nic_name(nic)) == 0)
			push(&nics, nic);
	return nics;
}

/* A bond has the rate of all its members together, so it does not count. */
static struct index best_rates(const struct gputopo_topology *topology)
{
	struct list nics = nics_without_bonds(topology);
	struct index best = { 0 };

	list_for_each(const struct gputopo_nic *, nic, &nics) {
		const char *kind = kind_of(nic);

		if (kind && gputopo_nic_get_status(nic).rate > *index_entry(&best, kind))
			*index_entry(&best, kind) = gputopo_nic_get_status(nic).rate;
	}
	return best;
}

static void check_rate(struct checkup *checkup, const struct gputopo_nic *nic, struct index *rates)
{
	const char *kind = kind_of(nic);
	int64_t rate = gputopo_nic_get_status(nic).rate;

	if (!kind || rate <= 0)
		return;

	int64_t best = *index_entry(rates, kind);
	if (rate < best)
		find(checkup, NIC_SLOW, nic_label(nic),
		     "this NIC runs at %s, and others of its model and fabric at %s",
		     rate_text(rate), rate_text(best));
}

/* What the whole network went through shows on the other ports too. */
static void check_times_down(struct checkup *checkup, const struct gputopo_nic *nic)
{
	int64_t count = gputopo_nic_get_status(nic).times_down;
	int64_t usual = -ENODATA;

	if (count <= USUAL_TIMES_DOWN)
		return;
	for_each_nic(other, checkup->topology) {
		int64_t its_count = gputopo_nic_get_status(other).times_down;

		if (other == nic || its_count < 0 || gputopo_nic_get_status(other).usable == 0)
			continue;
		if (gputopo_nic_get_fabric(other) != gputopo_nic_get_fabric(nic))
			continue;
		if (usual < 0 || its_count < usual)
			usual = its_count;
	}
	if (count / 2 > usual)
		find(checkup, NIC_FLAPPING, nic_label(nic), "its link has gone down %s",
		     count_text(count, "time"));
}

static void check_gpu_nics(struct checkup *checkup, const struct gputopo_gpu *gpu)
{
	const struct gputopo_nic *best = gputopo_gpu_nic_at(gpu, 0);

	if (!best || class_between(gpu, best) != GPUTOPO_PATH_SYS)
		return;
	find(checkup, gputopo_nic_is_rdma(best) ? NIC_FAR : ETHERNET_FAR, gputopo_gpu_address(gpu),
	     "this GPU's best NIC, %s, is on another node", nic_label(best));
}

void check_nics(struct checkup *checkup)
{
	const struct gputopo_topology *topology = checkup->topology;
	bool has_infiniband = has_infiniband_up(topology);
	struct index rates = best_rates(topology);

	for_each_gpu(gpu, topology)
		check_gpu_nics(checkup, gpu);
	for_each_nic(nic, topology) {
		check_times_down(checkup, nic);
		if (gputopo_nic_get_status(nic).usable == 0)
			report_down(checkup, nic, has_infiniband);
		else
			check_rate(checkup, nic, &rates);
	}
}
