/* SPDX-License-Identifier: Apache-2.0 */
/* What one device can do with another. */
#include "cuda/driver.h"

int gputopo_cuda_device_can_access(struct gputopo_cuda_device device,
				   struct gputopo_cuda_device peer, bool *can_access)
{
	int answer = 0;
	int status = CUDA_CALL(cuDeviceCanAccessPeer, &answer, device.handle, peer.handle);

	if (status == 0)
		*can_access = answer != 0;
	return status;
}

int gputopo_cuda_device_peers(struct gputopo_cuda_device device, struct gputopo_cuda_device *peers,
			      size_t capacity, size_t *count)
{
	size_t found = 0;
	int devices = 0;
	int status = gputopo_cuda_device_count(&devices);

	if (status < 0)
		return status;

	struct gputopo_cuda_device *gathered = calloc((size_t)devices + 1, sizeof(*gathered));
	if (!gathered)
		return CUDA_FAIL(GPUTOPO_CUDA_NO_MEMORY, "out of memory");
	for (int ordinal = 0; ordinal < devices && status == 0; ordinal++) {
		bool can_access = false;

		status = gputopo_cuda_device_get(ordinal, &gathered[found]);
		if (status == 0)
			status = gputopo_cuda_device_can_access(device, gathered[found],
								&can_access);
		found += can_access;
	}
	if (status == 0 && peers && found > capacity)
		status = CUDA_FAIL(GPUTOPO_CUDA_TOO_SMALL,
				   "the device has %zu peers, and there is room for %zu", found,
				   capacity);
	if (status == 0 && peers)
		memcpy(peers, gathered, found * sizeof(*peers));
	if (status == 0)
		*count = found;
	free(gathered);
	return status;
}

int gputopo_cuda_device_peer_attribute(struct gputopo_cuda_device device,
				       struct gputopo_cuda_device peer,
				       enum gputopo_cuda_peer_attribute attribute, int *value)
{
	int answer = 0;
	int status = CUDA_CALL(cuDeviceGetP2PAttribute, &answer, (cu_peer_attribute)attribute,
			       device.handle, peer.handle);

	if (status == 0)
		*value = answer;
	return gputopo__cuda_attribute_status(status);
}
