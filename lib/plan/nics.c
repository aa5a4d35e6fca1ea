/* SPDX-License-Identifier: Apache-2.0 */
/* The variables that tell UCX and NCCL which NICs to use. */
#include "plan/plan.h"

#define UCX_VARIABLE "UCX_NET_DEVICES"

/* NCCL reads no more than this many. */
#define MOST_NCCL_DEVICES 32

static void explain(const struct planner *planner, const char *variable, const char *reason)
{
	PLAN_WARN(planner, "env-not-set", "%s is not set: %s", variable, reason);
}

/* A job without NICs loses nothing. Where the machine has some, the user expects to get them. */
static void explain_no_nic(struct exports *exports, const char *variable)
{
	const struct planner *planner = exports->planner;

	if (exports->row->public.gpu_count == 0)
		PLAN_NOTE(planner, "env-not-set",
			  "%s is not set: a rank without a GPU has no NIC of its own", variable);
	else if (!gputopo_gpu_source(exports->row->public.gpus[0], GPUTOPO_FACT_NICS))
		explain(planner, variable, "the machine's NICs are unknown");
	else if (planner->topology->nics.count == 0)
		PLAN_NOTE(planner, "env-not-set", "%s is not set: the machine has no NIC",
			  variable);
	else
		explain(planner, variable,
			"every NIC is down, closed to this process, in a bond or ruled out");
}

/* Adds "NAME:PORT" for each port of the NIC's fabric that may be up. */
static void add_ports(struct arena *arena, struct list *devices, const struct gputopo_nic *nic)
{
	const struct gputopo_port *port;

	list_for_each(port, &nic->ports) {
		if (port->up == 0 || gputopo__list_has(&nic->foreign_ports, port))
			continue;
		gputopo__list_add(arena, devices,
				  gputopo__format(arena, "%s:%d", nic->name, port->number));
	}
}

static const char *nameless(const struct planner *planner, const struct gputopo_nic *nic)
{
	return gputopo__format(planner->arena, "the name of NIC %s is unknown", nic->pci->text);
}

/* Why UCX cannot be given this NIC, or NULL. */
static const char *ucx_obstacle(const struct planner *planner, const struct gputopo_nic *nic)
{
	if (!nic->name)
		return nameless(planner, nic);
	if (nic->is_rdma && nic->ports.count == 0)
		return gputopo__format(planner->arena, "the ports of %s are unknown", nic->name);
	if (nic->is_rdma)
		return NULL;
	if (!nic->netdev)
		return gputopo__format(planner->arena, "the interface of %s is unknown", nic->name);
	if (gputopo__list_has(&planner->job->unreachable_nics, nic))
		return gputopo__format(
			planner->arena,
			"%s has no IP address, so UCX cannot use it; --nics can rule it out",
			nic->netdev);
	return NULL;
}

static void suggest_to_ucx(struct exports *exports)
{
	const struct planner *planner = exports->planner;
	struct list devices = { 0 };
	const char *obstacle = NULL;

	if (gputopo__is_users(exports, UCX_VARIABLE))
		return;
	for (size_t i = 0; i < exports->row->public.nic_count; i++) {
		const struct gputopo_nic *nic = exports->row->public.nics[i];
		const char *its_obstacle = ucx_obstacle(planner, nic);

		if (its_obstacle)
			obstacle = its_obstacle;
		else if (nic->is_rdma)
			add_ports(planner->arena, &devices, nic);
		else
			gputopo__list_add(planner->arena, &devices, nic->netdev);
	}
	if (devices.count)
		gputopo__export(exports, UCX_VARIABLE,
				gputopo__join(planner->arena, &devices, ","));
	else if (obstacle)
		explain(planner, UCX_VARIABLE, obstacle);
	else
		explain_no_nic(exports, UCX_VARIABLE);
}

/* GPUs without a driver are not always loaded, so their NICs would make ranks disagree. */
static bool belongs_to_a_gpu(const struct gputopo_topology *topology, const struct gputopo_nic *nic)
{
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, topology)
		if (gpu->state != GPUTOPO_GPU_NO_DRIVER && gputopo__list_has(&gpu->nics, nic))
			return true;
	return false;
}

/* NCCL tells NICs apart by their index, so every rank of a machine must be given the same ones. */
static struct list nics_of_all_gpus(const struct planner *planner)
{
	struct list nics = { 0 };
	const struct gputopo_nic *nic;

	for_each_nic(nic, planner->topology)
		if (belongs_to_a_gpu(planner->topology, nic))
			gputopo__list_add(planner->arena, &nics, nic);
	return nics;
}

/* Why NCCL cannot be given these NICs, or NULL. */
static const char *nccl_obstacle(const struct planner *planner, const struct list *nics)
{
	const struct gputopo_nic *first = nics->items[0];
	const struct gputopo_nic *nic;

	if (planner->topology->nic_map_is_relative && planner->job->view != GPUTOPO_VIEW_WHOLE)
		return "ranks that see other GPUs would get another list; name the GPUs of "
		       "--nic-map by their PCI addresses";
	list_for_each(nic, nics) {
		if (!nic->is_rdma || nic->fabric == GPUTOPO_FABRIC_EFA)
			return gputopo__format(
				planner->arena,
				"it selects InfiniBand and RoCE devices, and %s is %s",
				gputopo__nic_label(nic), gputopo_fabric_name(nic->fabric));
		if (!nic->name)
			return nameless(planner, nic);
		if (nic->fabric != first->fabric)
			return gputopo__format(
				planner->arena,
				"%s and %s are on different fabrics, which NCCL cannot join",
				first->name, nic->name);
	}
	if (nics->count > MOST_NCCL_DEVICES)
		return gputopo__format(planner->arena,
				       "the GPUs have %zu NICs, and NCCL takes at most %d",
				       nics->count, MOST_NCCL_DEVICES);
	return NULL;
}

static const char *nccl_value(struct arena *arena, const struct list *nics)
{
	struct list devices = { 0 };
	const struct gputopo_nic *nic;

	list_for_each(nic, nics) {
		if (nic->foreign_ports.count)
			add_ports(arena, &devices, nic);
		else
			gputopo__list_add(arena, &devices, nic->name);
	}

	/* Without "=", mlx5_1 would match mlx5_10 too. */
	return gputopo__format(arena, "=%s", gputopo__join(arena, &devices, ","));
}

static void suggest_to_nccl(struct exports *exports)
{
	const struct planner *planner = exports->planner;

	if (gputopo__is_users(exports, NCCL_NICS_VARIABLE))
		return;

	/* The environment wins over NCCL's files, so our value would replace the user's own. */
	if (planner->job->nccl_file_chooses_nics) {
		PLAN_NOTE(planner, "env-not-set",
			  "%s is not set: one of NCCL's own files gives it a value",
			  NCCL_NICS_VARIABLE);
		return;
	}

	struct list nics = nics_of_all_gpus(planner);
	if (nics.count == 0) {
		explain_no_nic(exports, NCCL_NICS_VARIABLE);
		return;
	}

	const char *obstacle = nccl_obstacle(planner, &nics);
	if (obstacle)
		explain(planner, NCCL_NICS_VARIABLE, obstacle);
	else
		gputopo__export(exports, NCCL_NICS_VARIABLE, nccl_value(planner->arena, &nics));
}

static void report_on_nics(const struct planner *planner, const struct gputopo_gpu *gpu)
{
	const struct gputopo_nic *used = gputopo_gpu_nic_at(gpu, 0);

	if (gpu->pairing_note)
		PLAN_NOTE(planner, "pairing-unknown", "%s", gpu->pairing_note);
	if (gpu->missed_nic)
		PLAN_WARN(planner, "nic-far", "NIC %s is down, so GPU %s gets %s",
			  gputopo__nic_label(gpu->missed_nic), gpu->pci->text,
			  used ? gputopo__nic_label(used) : "no NIC");
}

void gputopo__export_nics(struct exports *exports)
{
	unsigned int asked = exports->planner->request->set_env;

	for (size_t i = 0; i < exports->row->public.gpu_count; i++)
		report_on_nics(exports->planner, exports->row->public.gpus[i]);
	if (asked & SET_ENV_UCX)
		suggest_to_ucx(exports);
	if (asked & SET_ENV_NCCL)
		suggest_to_nccl(exports);
}
