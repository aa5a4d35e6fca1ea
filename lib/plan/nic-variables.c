/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/nic-variables.h"

#include "base/join.h"
#include "base/nccl-conf.h"
#include "job/interface.h"
#include "model/gpu.h"
#include "model/nic.h"

#define UCX_VARIABLE "UCX_NET_DEVICES"
#define NCCL_VARIABLE "NCCL_IB_HCA"

/* NCCL reads no more than this many. */
#define MOST_NCCL_DEVICES 32

static void explain(struct job *job, const char *variable, const char *reason)
{
	PLAN_WARN(job, "env-not-set", "%s is not set: %s", variable, reason);
}

/* A job without NICs loses nothing. Where the machine has some, the user expects to get them. */
static void explain_no_nic(struct exports *exports, const char *variable)
{
	struct job *job = exports->job;

	if (exports->rank->gpu_count == 0)
		PLAN_NOTE(job, "env-not-set",
			  "%s is not set: a rank without a GPU has no NIC of its own", variable);
	else if (!gputopo_gpu_source(exports->rank->gpus[0], GPUTOPO_FACT_NICS))
		explain(job, variable, "the machine's NICs are unknown");
	else if (job->topology->nics.count == 0)
		PLAN_NOTE(job, "env-not-set", "%s is not set: the machine has no NIC", variable);
	else
		explain(job, variable,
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

static const char *nameless(struct job *job, const struct gputopo_nic *nic)
{
	return gputopo__format(job->arena, "the name of NIC %s is unknown", nic->pci->text);
}

/* Why UCX cannot be given this NIC, or NULL. */
static const char *ucx_obstacle(struct job *job, const struct gputopo_nic *nic)
{
	if (!nic->name)
		return nameless(job, nic);
	if (nic->is_rdma && nic->ports.count == 0)
		return gputopo__format(job->arena, "the ports of %s are unknown", nic->name);
	if (nic->is_rdma)
		return NULL;
	if (!nic->netdev)
		return gputopo__format(job->arena, "the interface of %s is unknown", nic->name);
	if (job->topology->is_this_machine && gputopo__lacks_ip_address(nic->netdev))
		return gputopo__format(
			job->arena,
			"%s has no IP address, so UCX cannot use it; --nics can rule it out",
			nic->netdev);
	return NULL;
}

static void suggest_to_ucx(struct exports *exports)
{
	struct job *job = exports->job;
	struct list devices = { 0 };
	const char *obstacle = NULL;

	if (gputopo__is_users(exports, UCX_VARIABLE))
		return;
	for (size_t i = 0; i < exports->rank->nic_count; i++) {
		const struct gputopo_nic *nic = exports->rank->nics[i];
		const char *its_obstacle = ucx_obstacle(job, nic);

		if (its_obstacle)
			obstacle = its_obstacle;
		else if (nic->is_rdma)
			add_ports(job->arena, &devices, nic);
		else
			gputopo__list_add(job->arena, &devices, nic->netdev);
	}
	if (devices.count)
		gputopo__export(exports, UCX_VARIABLE, gputopo__join(job->arena, &devices, ","));
	else if (obstacle)
		explain(job, UCX_VARIABLE, obstacle);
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
static struct list nics_of_all_gpus(struct job *job)
{
	struct list nics = { 0 };
	const struct gputopo_nic *nic;

	for_each_nic(nic, job->topology)
		if (belongs_to_a_gpu(job->topology, nic))
			gputopo__list_add(job->arena, &nics, nic);
	return nics;
}

/* Why NCCL cannot be given these NICs, or NULL. */
static const char *nccl_obstacle(struct job *job, const struct list *nics)
{
	const struct gputopo_nic *first = nics->items[0];
	const struct gputopo_nic *nic;

	if (job->topology->nic_map_is_relative && job->view != GPUTOPO_VIEW_WHOLE)
		return "ranks that see other GPUs would get another list; name the GPUs of "
		       "--nic-map by their PCI addresses";
	list_for_each(nic, nics) {
		if (!nic->is_rdma || nic->fabric == GPUTOPO_FABRIC_EFA)
			return gputopo__format(
				job->arena, "it selects InfiniBand and RoCE devices, and %s is %s",
				gputopo__nic_label(nic), gputopo_fabric_name(nic->fabric));
		if (!nic->name)
			return nameless(job, nic);
		if (nic->fabric != first->fabric)
			return gputopo__format(
				job->arena,
				"%s and %s are on different fabrics, which NCCL cannot join",
				first->name, nic->name);
	}
	if (nics->count > MOST_NCCL_DEVICES)
		return gputopo__format(job->arena,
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

/* The environment wins over NCCL's files, so our value would replace the user's own. */
static bool is_set_in_nccl_file(struct job *job)
{
	if (!job->topology->is_this_machine)
		return false;
	return gputopo__nccl_file_setting(job->arena, job->request.environment, NCCL_VARIABLE);
}

static void suggest_to_nccl(struct exports *exports)
{
	struct job *job = exports->job;

	if (gputopo__is_users(exports, NCCL_VARIABLE))
		return;
	if (is_set_in_nccl_file(job)) {
		PLAN_NOTE(job, "env-not-set",
			  "%s is not set: one of NCCL's own files gives it a value", NCCL_VARIABLE);
		return;
	}

	struct list nics = nics_of_all_gpus(job);
	if (nics.count == 0) {
		explain_no_nic(exports, NCCL_VARIABLE);
		return;
	}

	const char *obstacle = nccl_obstacle(job, &nics);
	if (obstacle)
		explain(job, NCCL_VARIABLE, obstacle);
	else
		gputopo__export(exports, NCCL_VARIABLE, nccl_value(job->arena, &nics));
}

static void report_on_nics(struct job *job, const struct gputopo_gpu *gpu)
{
	const struct gputopo_nic *used = gputopo_gpu_nic_at(gpu, 0);

	if (gpu->pairing_note)
		PLAN_NOTE(job, "pairing-unknown", "%s", gpu->pairing_note);
	if (gpu->missed_nic)
		PLAN_WARN(job, "nic-far", "NIC %s is down, so GPU %s gets %s",
			  gputopo__nic_label(gpu->missed_nic), gpu->pci->text,
			  used ? gputopo__nic_label(used) : "no NIC");
}

void gputopo__suggest_nics(struct exports *exports)
{
	unsigned int asked = exports->job->request.set_env;

	for (size_t i = 0; i < exports->rank->gpu_count; i++)
		report_on_nics(exports->job, exports->rank->gpus[i]);
	if (asked & SET_ENV_UCX)
		suggest_to_ucx(exports);
	if (asked & SET_ENV_NCCL)
		suggest_to_nccl(exports);
}

const char *gputopo__nic_names(struct exports *exports)
{
	struct arena *arena = exports->job->arena;
	struct list names = { 0 };

	if (exports->rank->gpu_count == 0)
		return NULL;
	for (size_t i = 0; i < exports->rank->nic_count; i++)
		gputopo__list_add(arena, &names, gputopo__nic_label(exports->rank->nics[i]));
	return gputopo__join(arena, &names, ",");
}
