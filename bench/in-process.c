/* SPDX-License-Identifier: Apache-2.0 */
/*
 * in-process [pick SOURCE K]
 *
 * What a runtime pays at its start to learn the CPUs of GPU 0: from us, and from NVML. Every sample
 * is taken in a new process, since a runtime asks only once. Or: the time of picking K GPUs.
 */
#include "samples.h"

#include <dlfcn.h>
#include <gputopo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 21

static bool look_up(unsigned int flags)
{
	struct gputopo_topology *topology = NULL;
	struct gputopo_options *options = NULL;
	bool is_found = gputopo_options_new(&options) == 0 &&
			gputopo_options_set_flags(options, flags) == 0 &&
			gputopo_load(options, &topology, NULL) == 0 &&
			gputopo_visible_at(topology, 0) &&
			gputopo_gpu_cpus(gputopo_visible_at(topology, 0));

	gputopo_free(topology);
	gputopo_options_free(options);
	return is_found;
}

static bool ask_us(void)
{
	return look_up(0);
}

static bool ask_us_everything(void)
{
	return look_up(GPUTOPO_LOAD_DEFAULT);
}

static bool ask_nvml(void)
{
	void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY), *device;
	int (*init)(void), (*get_handle)(unsigned int, void **),
		(*get_affinity)(void *, unsigned int, unsigned long *);
	unsigned long cpus[64];

	if (!library)
		return false;
	*(void **)&init = dlsym(library, "nvmlInit_v2");
	*(void **)&get_handle = dlsym(library, "nvmlDeviceGetHandleByIndex_v2");
	*(void **)&get_affinity = dlsym(library, "nvmlDeviceGetCpuAffinity");
	return init && get_handle && get_affinity && init() == 0 && get_handle(0, &device) == 0 &&
	       get_affinity(device, 64, cpus) == 0;
}

static int compare_with_nvml(void)
{
	static const char *const labels[] = { "gputopo, no flags", "gputopo, default flags",
					      "NVML init and CPU affinity" };
	bool (*const askers[])(void) = { ask_us, ask_us_everything, ask_nvml };
	double(*samples)[ROUNDS] = mmap(NULL, 3 * sizeof(*samples), PROT_READ | PROT_WRITE,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	double first = 0;
	int status;

	for (size_t turn = 0; turn < (size_t)3 * ROUNDS; turn++) {
		if (samples != MAP_FAILED && fork() == 0) {
			double start = milliseconds();
			bool has_answered = askers[turn % 3]();

			samples[turn % 3][turn / 3] = milliseconds() - start;
			_exit(!has_answered);
		}
		if (wait(&status) < 0 || status != 0) {
			fprintf(stderr, "in-process: %s gave no answer\n", labels[turn % 3]);
			return 1;
		}
	}
	for (size_t i = 0; i < 3; i++) {
		double median = print_samples(labels[i], samples[i], ROUNDS);

		first = i ? first : median;
		printf("  x%.2f\n", median / first);
	}
	return 0;
}

static int time_pick(const char *source, size_t count)
{
	static const struct gputopo_gpu *gpus[GPUTOPO_MAX_GPUS], *picked[GPUTOPO_MAX_GPUS];
	struct gputopo_topology *topology = NULL;
	struct gputopo_options *options = NULL;
	double samples[ROUNDS];
	char label[64];
	bool is_fine = gputopo_options_new(&options) == 0 &&
		       gputopo_options_set_source(options, source) == 0 &&
		       gputopo_load(options, &topology, NULL) == 0;

	for (size_t i = 0; is_fine && i < gputopo_gpu_count(topology); i++)
		gpus[i] = gputopo_gpu_at(topology, i);
	for (size_t round = 0; is_fine && round < ROUNDS; round++) {
		double start = milliseconds();

		is_fine = gputopo_pick(gpus, gputopo_gpu_count(topology), NULL, picked, count) == 0;
		samples[round] = milliseconds() - start;
	}
	if (is_fine) {
		snprintf(label, sizeof(label), "%zu of %zu", count, gputopo_gpu_count(topology));
		print_samples(label, samples, ROUNDS);
		putchar('\n');
	}
	gputopo_free(topology);
	gputopo_options_free(options);
	return !is_fine;
}

int main(int argc, char **argv)
{
	if (argc == 4 && strcmp(argv[1], "pick") == 0)
		return time_pick(argv[2], strtoul(argv[3], NULL, 10));
	return compare_with_nvml();
}
