/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#include <gputopo/cuda.h>
#include <inttypes.h>

static void put_attribute(FILE *out, const char *key, struct gputopo_cuda_device device,
			  int attribute)
{
	int value;

	if (gputopo_cuda_device_attribute(device, attribute, &value) == 0 && value >= 0)
		fprintf(out, "%s: %d\n", key, value);
}

static void put_text(FILE *out, const char *key, struct gputopo_cuda_device device,
		     int (*get)(struct gputopo_cuda_device, char *, size_t))
{
	char text[GPUTOPO_CUDA_NAME_SIZE];

	if (get(device, text, sizeof(text)) == 0)
		fprintf(out, "%s: %s\n", key, text);
}

static void put_device(FILE *out, struct gputopo_cuda_device device)
{
	uint64_t memory;
	int capability;
	bool is_slice;

	fprintf(out, "\ndevice: %d\n", device.ordinal);
	put_text(out, "pci", device, gputopo_cuda_device_address);
	put_text(out, "uuid", device, gputopo_cuda_device_uuid_text);
	put_text(out, "name", device, gputopo_cuda_device_name);
	if (gputopo_cuda_device_is_mig(device, &is_slice) == 0)
		fprintf(out, "slice: %d\n", is_slice);
	if (gputopo_cuda_device_capability(device, &capability) == 0)
		fprintf(out, "capability: %d\n", capability);
	if (gputopo_cuda_device_memory(device, &memory) == 0)
		fprintf(out, "memory: %" PRIu64 "\n", memory);
	put_attribute(out, "sms", device, GPUTOPO_CUDA_ATTR_MULTIPROCESSOR_COUNT);
	put_attribute(out, "clock-khz", device, GPUTOPO_CUDA_ATTR_CLOCK_RATE);
	put_attribute(out, "memory-clock-khz", device, GPUTOPO_CUDA_ATTR_MEMORY_CLOCK_RATE);
	put_attribute(out, "concurrent-managed-access", device,
		      GPUTOPO_CUDA_ATTR_CONCURRENT_MANAGED_ACCESS);
	put_attribute(out, "memory-node", device, GPUTOPO_CUDA_ATTR_NUMA_ID);
}

static void answer(struct arena *scratch, const char *question, FILE *out)
{
	/* The driver obeys the variables of its own process, whatever the options hold. */
	struct cuda_environment environment = gputopo__cuda_environment(NULL);
	int count = 0;

	(void)scratch;
	(void)question;
	fprintf(out, "default-environment: %d\n", gputopo__is_default_environment(environment));

	int status = gputopo_cuda_device_count(&count);
	if (status < 0) {
		fprintf(out, "\nfailure: %s\nmessage: %s\n",
			status == GPUTOPO_CUDA_DRIVER_MISMATCH ? "mismatch" : "unavailable",
			gputopo_cuda_last_error()->message);
		return;
	}
	gputopo_cuda_for_each_device(device)
		put_device(out, device);
}

const struct driver gputopo__cuda_driver = {
	.name = "CUDA",
	.file = CAPTURE_DIR "/cuda",
	.unavailable_code = "cuda-unavailable",
	.answer = answer,
};
