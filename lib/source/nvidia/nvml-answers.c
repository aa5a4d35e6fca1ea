/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#include "source/nvidia/nvml-abi.h"

/* The newest nvml.h allows 36 links, and MIG 7 instances. */
#define MOST_LINKS 36U
#define MOST_INSTANCES 64U

/* All GPUs together may take this long to join their fabric. */
#define FABRIC_PAUSES 30
#define PAUSE_MICROSECONDS 100000

#define POINTER(function, ...) nvml_result (*(function))(__VA_ARGS__);
static struct nvml {
	nvml_error_string *nvmlErrorString;
	NV_FUNCTIONS(POINTER)
} nvml;

#define SONAME "libnvidia-ml.so.1"
DLOPEN_NOTE(library, SONAME, "nvml", "suggested",
	    "Asks the NVIDIA driver about NVLinks, MIG and processes");

#define NAME(function, ...) #function,
static const char *const names[] = { "nvmlErrorString", NV_FUNCTIONS(NAME) };

static struct library library = {
	.soname = SONAME,
	.variable = "GPUTOPO_NVML_LIBRARY",
	.names = names,
	.name_count = ARRAY_SIZE(names),
	.names_are_optional = true,
	.table = &nvml,
};

/* A driver that lacks a function is older than its feature. */
#define CALL(function, ...) (nvml.function ? nvml.function(__VA_ARGS__) : NV_NOT_SUPPORTED)
#define ANSWERS(function, ...) (CALL(function, __VA_ARGS__) == 0)

static long long field_value(nvml_device device, unsigned int id, unsigned int link)
{
	struct nvml_field field = { .id = id, .scope = link };

	if (!ANSWERS(nvmlDeviceGetFieldValues, device, 1, &field) || field.result != 0)
		return -ENODATA;
	if (field.type == NV_TYPE_UNSIGNED_LONG || field.type == NV_TYPE_UNSIGNED_LONG_LONG)
		return (long long)field.value.as_long;
	return field.type == NV_TYPE_UNSIGNED_INT ? (long long)field.value.as_int : -ENODATA;
}

static void put_link(FILE *out, const char *gpu, const char *to, long long megabytes)
{
	fprintf(out, "\nlink: %s\nto: %s\n", gpu, to);
	if (megabytes > 0)
		fprintf(out, "mb-per-second: %lld\n", megabytes);
}

/* A GPU's address, "switch" or "cpu". A virtual machine hides its switches' addresses. */
static const char *far_end(nvml_device device, unsigned int link, char text[ADDRESS_TEXT_SIZE])
{
	struct nvml_pci_info info = { 0 };
	nvml_device_type type = NV_REMOTE_GPU;
	pci_address address;

	if (ANSWERS(nvmlDeviceGetNvLinkRemoteDeviceType, device, link, &type)) {
		if (type == NV_REMOTE_SWITCH)
			return "switch";
		if (type == NV_REMOTE_IBM_NPU)
			return "cpu";
	}
	if (!ANSWERS(nvmlDeviceGetNvLinkRemotePciInfo_v2, device, link, &info))
		return NULL;
	info.bus_id[sizeof(info.bus_id) - 1] = '\0';
	if (!gputopo__address_parse(info.bus_id, &address))
		return "switch";
	gputopo__address_format(address, text);
	return text;
}

/* The first two mean that there is no such link. */
static bool is_an_answer(nvml_result result)
{
	return result == NV_INVALID_ARGUMENT || result == NV_NOT_SUPPORTED || result == 0;
}

/* Whether an error says something of the GPU, and not of the driver's age or this user's rights. */
static bool is_trouble(nvml_result result)
{
	return !is_an_answer(result) && result != NV_FUNCTION_NOT_FOUND &&
	       result != NV_NO_PERMISSION && result != NV_BLOCKED_BY_SYSTEM;
}

static void put_trouble(FILE *out, const char *gpu, nvml_result result)
{
	if (result == NV_GPU_IS_LOST)
		fprintf(out, "\nlost: %s\n", gpu);
	else if (is_trouble(result))
		fprintf(out, "\nunreachable: %s\nerror: %u\nmessage: %s (NVML error %u)\n", gpu,
			result, nvml.nvmlErrorString(result), result);
}

static void put_nvlinks(FILE *out, const char *gpu, nvml_device device)
{
	long long count = field_value(device, NV_FIELD_NVLINK_COUNT, 0);
	long long speed = 0;
	nvml_result error = 0;
	bool is_whole = true;

	if (count < 0 || count > MOST_LINKS)
		count = MOST_LINKS;
	for (unsigned int link = 0; link < count; link++) {
		char text[ADDRESS_TEXT_SIZE];
		nvml_enable_state state;
		nvml_result result = nvml.nvmlDeviceGetNvLinkState(device, link, &state);

		if (!is_an_answer(result)) {
			is_whole = false;
			error = result;
		}
		if (result != 0 || state != NV_ENABLED)
			continue;

		/* A GPU's links all run at one speed, and each question calls the firmware. */
		if (speed <= 0)
			speed = field_value(device, NV_FIELD_NVLINK_SPEED, link);
		if (speed < 0)
			speed = field_value(device, NV_FIELD_NVLINK_COMMON_SPEED, 0);

		const char *to = far_end(device, link, text);
		if (to)
			put_link(out, gpu, to, speed);
		else
			is_whole = false;
	}

	/* Otherwise a link that could not be asked about would count as one that is down. */
	if (!is_whole)
		fprintf(out, "\nlinks-unknown: %s\n", gpu);
	put_trouble(out, gpu, error);
}

/* A driver refuses the versions that are newer than itself. */
static bool ask_fabric(nvml_device device, struct nvml_fabric *fabric)
{
	static const unsigned int versions[] = { NV_FABRIC_V3, NV_FABRIC_V2 };
	struct nvml_first_fabric first = { 0 };

	for (size_t i = 0; nvml.nvmlDeviceGetGpuFabricInfoV && i < ARRAY_SIZE(versions); i++) {
		*fabric = (struct nvml_fabric){ .version = versions[i] };

		nvml_result result = nvml.nvmlDeviceGetGpuFabricInfoV(device, fabric);
		if (result != NV_WRONG_STRUCT_VERSION)
			return result == 0;
	}
	if (!ANSWERS(nvmlDeviceGetGpuFabricInfo, device, &first))
		return false;
	*fabric = (struct nvml_fabric){ .status = first.status,
					.clique = first.clique,
					.state = first.state };
	memcpy(fabric->cluster, first.cluster, sizeof(fabric->cluster));
	return true;
}

/* Without persistence mode our own question starts the GPU, which only then begins to join. */
static bool await_fabric(nvml_device device, struct nvml_fabric *fabric, int *pauses_left)
{
	while (ask_fabric(device, fabric) && fabric->state != 0) {
		if (fabric->state == NV_FABRIC_COMPLETED || *pauses_left == 0)
			return true;
		usleep(PAUSE_MICROSECONDS);
		--*pauses_left;
	}
	return false;
}

static void put_fabric(FILE *out, const char *gpu, nvml_device device, int *pauses_left)
{
	struct nvml_fabric fabric;

	if (!await_fabric(device, &fabric, pauses_left))
		return;
	fprintf(out, "\nfabric: %s\ncluster: ", gpu);
	for (size_t i = 0; i < sizeof(fabric.cluster); i++) {
		if (i == 4 || i == 6 || i == 8 || i == 10)
			fputc('-', out);
		fprintf(out, "%02x", fabric.cluster[i]);
	}
	fprintf(out, "\nclique: %u\nstate: %u\nstatus: %u\n", fabric.clique, fabric.state,
		fabric.status);
	fprintf(out, "health-mask: %u\nhealth-summary: %u\n", fabric.health_mask,
		fabric.health_summary);
}

static void put_c2c_links(FILE *out, const char *gpu, nvml_device device)
{
	long long count = field_value(device, NV_FIELD_C2C_COUNT, 0);

	for (unsigned int link = 0; link < MOST_LINKS && link < count; link++)
		if (field_value(device, NV_FIELD_C2C_STATUS, link) == 1)
			put_link(out, gpu, "c2c", field_value(device, NV_FIELD_C2C_SPEED, link));
}

static void put_mig_instances(FILE *out, const char *gpu, nvml_device device)
{
	unsigned int count;

	if (!ANSWERS(nvmlDeviceGetMaxMigDeviceCount, device, &count))
		return;
	for (unsigned int i = 0; i < count && i < MOST_INSTANCES; i++) {
		char uuid[NV_UUID_SIZE + 1] = "";
		struct nvml_attributes attributes;
		nvml_device instance;

		if (!ANSWERS(nvmlDeviceGetMigDeviceHandleByIndex, device, i, &instance))
			continue;
		fprintf(out, "\nmig: %s\n", gpu);
		if (ANSWERS(nvmlDeviceGetUUID, instance, uuid, NV_UUID_SIZE))
			fprintf(out, "uuid: %s\n", uuid);
		if (ANSWERS(nvmlDeviceGetAttributes_v2, instance, &attributes))
			fprintf(out, "sms: %u\nmemory: %llu\n", attributes.sm_count,
				attributes.memory_mib << 20);
	}
}

static void put_host_nodes(struct arena *scratch, FILE *out, nvml_device device)
{
	unsigned long bits[GPUTOPO_MAX_NODES / BITS_PER_WORD] = { 0 };

	if (!ANSWERS(nvmlDeviceGetMemoryAffinity, device, ARRAY_SIZE(bits), bits, NV_SCOPE_NODE))
		return;

	const struct gputopo_set *nodes = gputopo__set_from_bits(scratch, bits, ARRAY_SIZE(bits));
	if (!gputopo__set_is_empty(nodes))
		fprintf(out, "host-nodes: %s\n", gputopo_set_text(nodes));
}

static void put_processes(struct arena *scratch, FILE *out, nvml_device device)
{
	/* Several times the number of contexts that a GPU's memory can hold. */
	unsigned int count = 4096;
	struct nvml_process *processes = gputopo__alloc(scratch, count, sizeof(*processes));

	if (!processes ||
	    !ANSWERS(nvmlDeviceGetComputeRunningProcesses_v3, device, &count, processes))
		return;
	fputs("pids:", out);
	for (unsigned int i = 0; i < count; i++)
		fprintf(out, " %u", processes[i].pid);
	fputc('\n', out);
}

/* Returns false if the GPU does not answer. */
static bool put_identity(FILE *out, const char *gpu, nvml_device *device)
{
	char uuid[NV_UUID_SIZE + 1] = "";
	nvml_result result = nvml.nvmlDeviceGetHandleByPciBusId_v2(gpu, device);
	bool has_handle = result == 0;

	/* A GPU that falls off the bus may keep its handle, and fail at the first question. */
	if (has_handle)
		result = CALL(nvmlDeviceGetUUID, *device, uuid, NV_UUID_SIZE);
	if (!has_handle || is_trouble(result)) {
		put_trouble(out, gpu, result);
		return false;
	}
	fprintf(out, "\ngpu: %s\n", gpu);
	if (result == 0)
		fprintf(out, "uuid: %s\n", uuid);
	return true;
}

static void put_gpu(struct arena *scratch, FILE *out, const char *gpu, bool with_processes,
		    int *pauses_left)
{
	nvml_device device;
	unsigned int mode = 0, pending;

	if (!put_identity(out, gpu, &device))
		return;

	nvml_result result = CALL(nvmlDeviceGetMigMode, device, &mode, &pending);
	bool has_mig = result == 0 && mode == NV_MIG_ENABLED;
	if (result == 0 || result == NV_NOT_SUPPORTED)
		fprintf(out, "mig-mode: %d\n", has_mig);
	put_host_nodes(scratch, out, device);
	if (with_processes)
		put_processes(scratch, out, device);
	put_trouble(out, gpu, result);
	put_nvlinks(out, gpu, device);
	put_c2c_links(out, gpu, device);
	put_fabric(out, gpu, device, pauses_left);
	if (has_mig)
		put_mig_instances(out, gpu, device);
}

/* Without one of these, "no NVLinks" would be a false answer. */
static const char *missing_essential(void)
{
#define NEED(function)      \
	if (!nvml.function) \
	return #function
	NEED(nvmlInit_v2);
	NEED(nvmlShutdown);
	NEED(nvmlErrorString);
	NEED(nvmlDeviceGetHandleByPciBusId_v2);
	NEED(nvmlDeviceGetNvLinkState);
	NEED(nvmlDeviceGetNvLinkRemotePciInfo_v2);
#undef NEED
	return NULL;
}

static void answer(struct arena *scratch, const char *question, FILE *out)
{
	struct list addresses =
		gputopo__split(scratch, gputopo__field(scratch, question, "gpus"), " ");
	bool with_processes =
		gputopo__parse_int(gputopo__field(scratch, question, "processes")) == 1;
	bool awaits_fabric =
		gputopo__parse_int(gputopo__field(scratch, question, "await-fabric")) == 1;
	int pauses_left = awaits_fabric ? FABRIC_PAUSES : 0;
	struct gputopo_error error;

	fprintf(out, "gpus-asked: %zu\n", addresses.count);
	if (gputopo__library_load(&library, &error) < 0) {
		fprintf(out, "\nfailure: unavailable\nmessage: %s\n", error.message);
		return;
	}
	if (missing_essential()) {
		fprintf(out, "\nfailure: unavailable\nmessage: the library lacks %s\n",
			missing_essential());
		return;
	}

	nvml_result result = nvml.nvmlInit_v2();
	if (result != 0) {
		fprintf(out, "\nfailure: %s\nmessage: %s (NVML error %u)\n",
			result == NV_VERSION_MISMATCH ? "mismatch" : "unavailable",
			nvml.nvmlErrorString(result), result);
		fprintf(out, "error: %u\n", result);
		return;
	}
	list_for_each(const char *, gpu, &addresses)
		put_gpu(scratch, out, gpu, with_processes, &pauses_left);

	/* A child is about to end, which frees the driver sooner. */
	if (gputopo__parse_int(gputopo__field(scratch, question, "in-child")) != 1)
		nvml.nvmlShutdown();
}

const struct driver gputopo__nvml_driver = {
	.name = "NVML",
	.file = CAPTURE_DIR "/nvml",
	.unavailable_code = "nvml-unavailable",
	.answer = answer,
};
