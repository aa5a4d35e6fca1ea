/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#include "source/nvidia/nvml-abi.h"

#include <string.h>

/* The fabric manager starts at boot. This leaves ample time for a rack whose switches are slow. */
#define SECONDS_TO_JOIN INT64_C(900)

bool gputopo__fabric_is_due(struct load *load)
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

void gputopo__merge_nvlink_fabric(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	gpu->nvlink_health = health_of(load, record);
	if (gpu->nvlink_health == GPUTOPO_NVLINK_JOINING && gputopo__fabric_is_due(load))
		gpu->nvlink_health = GPUTOPO_NVLINK_NOT_JOINED;
	gpu->nvlink_domain = domain_of(load, record);
}
