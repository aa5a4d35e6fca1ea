/* SPDX-License-Identifier: Apache-2.0 */
/* The variables that tell UCX and NCCL which NICs to use. */
#include "plan/plan.h"

#define UCX_VARIABLE "UCX_NET_DEVICES"

/* NCCL reads no more than this many. */
#define MOST_NCCL_DEVICES 32

/* A job without NICs loses nothing. Where the machine has some, the user expects to get them. */
static void explain(const struct row *row, const char *variable, const char *obstacle)
{
	const struct planner *planner = row->planner;
	const struct gputopo_rank *rank = &row->public;
	const char *reason = "every NIC is down, closed to this process, in a bond or ruled out";
	struct list *list = &planner->plan->warnings;

	if (obstacle) {
		reason = obstacle;
	} else if (rank->gpu_count && !gputopo_gpu_source(rank->gpus[0], GPUTOPO_FACT_NICS)) {
		reason = "the machine's NICs are unknown";
	} else if (rank->gpu_count == 0 || planner->topology->nics.count == 0) {
		reason = rank->gpu_count ? "the machine has no NIC"
					 : "a rank without a GPU has no NIC of its own";
		list = &planner->plan->notes;
	}
	gputopo__warn(planner->arena, list, "env-not-set", "%s is not set: %s", variable, reason);
}

/* Adds "NAME:PORT" for each port of the NIC's fabric that may be up. */
static void add_ports(struct arena *arena, struct list *devices, const struct gputopo_nic *nic)
{
	list_for_each(const struct gputopo_port *, port, &nic->ports)
		if (port->up != 0 && !gputopo__list_has(&nic->foreign_ports, port))
			gputopo__list_add(arena, devices,
					  gputopo__format(arena, "%s:%d", nic->name, port->number));
}

static const char *nameless(struct arena *arena, const struct gputopo_nic *nic)
{
	return gputopo__format(arena, "the name of NIC %s is unknown", nic->pci->text);
}

/* Why UCX cannot be given this NIC, or NULL. */
static const char *ucx_obstacle(struct arena *arena, const struct job *job,
				const struct gputopo_nic *nic)
{
	if (!nic->name)
		return nameless(arena, nic);
	if (nic->is_rdma && nic->ports.count == 0)
		return gputopo__format(arena, "the ports of %s are unknown", nic->name);
	if (nic->is_rdma)
		return NULL;
	if (!nic->netdev)
		return gputopo__format(arena, "the interface of %s is unknown", nic->name);
	if (gputopo__list_has(&job->unreachable_nics, nic))
		return gputopo__format(
			arena, "%s has no IP address, so UCX cannot use it; --nics can rule it out",
			nic->netdev);
	return NULL;
}

static void suggest_to_ucx(struct row *row)
{
	const struct planner *planner = row->planner;
	struct list devices = { 0 };
	const char *obstacle = NULL;

	for (size_t i = 0; i < row->public.nic_count; i++) {
		const struct gputopo_nic *nic = row->public.nics[i];
		const char *its_obstacle = ucx_obstacle(planner->arena, planner->job, nic);

		if (its_obstacle)
			obstacle = its_obstacle;
		else if (nic->is_rdma)
			add_ports(planner->arena, &devices, nic);
		else
			gputopo__list_add(planner->arena, &devices, nic->netdev);
	}
	if (devices.count)
		gputopo__export(row, UCX_VARIABLE, gputopo__join(planner->arena, &devices, ","));
	else
		explain(row, UCX_VARIABLE, obstacle);
}

/* GPUs without a driver are not always loaded, so their NICs would make ranks disagree. */
static bool belongs_to_a_gpu(const struct gputopo_topology *topology, const struct gputopo_nic *nic)
{
	for_each_gpu(gpu, topology)
		if (gpu->state != GPUTOPO_GPU_NO_DRIVER && gputopo__list_has(&gpu->nics, nic))
			return true;
	return false;
}

/* Why NCCL cannot be given these NICs, or NULL. */
static const char *nccl_obstacle(const struct planner *planner, const struct list *nics)
{
	const struct gputopo_nic *first = nics->items[0];
	struct arena *arena = planner->arena;

	if (planner->topology->nic_map_is_relative && planner->job->view != GPUTOPO_VIEW_WHOLE)
		return "ranks that see other GPUs would get another list; name the GPUs of "
		       "--nic-map by their PCI addresses";
	list_for_each(const struct gputopo_nic *, nic, nics) {
		if (!nic->is_rdma || nic->fabric == GPUTOPO_FABRIC_EFA)
			return gputopo__format(
				arena, "it selects InfiniBand and RoCE devices, and %s is %s",
				gputopo__nic_label(nic), gputopo_fabric_name(nic->fabric));
		if (!nic->name)
			return nameless(arena, nic);
		if (nic->fabric != first->fabric)
			return gputopo__format(
				arena, "%s and %s are on different fabrics, which NCCL cannot join",
				first->name, nic->name);
	}
	if (nics->count > MOST_NCCL_DEVICES)
		return gputopo__format(arena, "the GPUs have %zu NICs, and NCCL takes at most %d",
				       nics->count, MOST_NCCL_DEVICES);
	return NULL;
}

/* NCCL tells NICs apart by their index, so every rank of a machine must be given the same ones. */
static void suggest_to_nccl(struct row *row)
{
	const struct planner *planner = row->planner;
	struct arena *arena = planner->arena;
	struct list devices = { 0 };
	struct list nics = { 0 };

	for_each_nic(nic, planner->topology)
		if (belongs_to_a_gpu(planner->topology, nic))
			gputopo__list_add(arena, &nics, nic);

	const char *obstacle = nics.count ? nccl_obstacle(planner, &nics) : NULL;
	if (obstacle || nics.count == 0) {
		explain(row, NCCL_NICS_VARIABLE, obstacle);
		return;
	}
	list_for_each(const struct gputopo_nic *, nic, &nics) {
		if (nic->foreign_ports.count)
			add_ports(arena, &devices, nic);
		else
			gputopo__list_add(arena, &devices, nic->name);
	}

	/* Without "=", mlx5_1 would match mlx5_10 too. */
	gputopo__export(row, NCCL_NICS_VARIABLE,
			gputopo__format(arena, "=%s", gputopo__join(arena, &devices, ",")));
}

void gputopo__export_nics(struct row *row)
{
	const struct planner *planner = row->planner;
	unsigned int asked = planner->request->set_env;

	for (size_t i = 0; i < row->public.gpu_count; i++) {
		const struct gputopo_gpu *gpu = row->public.gpus[i];
		const struct gputopo_nic *used = gputopo_gpu_nic_at(gpu, 0);

		if (gpu->pairing_note)
			PLAN_NOTE(planner, "pairing-unknown", "%s", gpu->pairing_note);
		if (gpu->missed_nic)
			PLAN_WARN(planner, "nic-far", "NIC %s is down, so GPU %s gets %s",
				  gputopo__nic_label(gpu->missed_nic), gpu->pci->text,
				  used ? gputopo__nic_label(used) : "no NIC");
	}
	if ((asked & SET_ENV_UCX) && !gputopo__is_users(row, UCX_VARIABLE))
		suggest_to_ucx(row);
	if (!(asked & SET_ENV_NCCL) || gputopo__is_users(row, NCCL_NICS_VARIABLE))
		return;

	/* The environment wins over NCCL's files, so our value would replace the user's own. */
	if (planner->job->nccl_file_chooses_nics)
		PLAN_NOTE(planner, "env-not-set",
			  "%s is not set: one of NCCL's own files gives it a value",
			  NCCL_NICS_VARIABLE);
	else
		suggest_to_nccl(row);
}
