/* SPDX-License-Identifier: Apache-2.0 */
/*
 * One process drives all GPUs, with a pool of threads and a buffer for each.
 *
 *	cc -pthread pools.c $(pkg-config --cflags --libs gputopo)
 */
#include <err.h>
#include <gputopo.h>
#include <gputopo/place.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUFFER_SIZE ((size_t)16 << 20)

static struct gputopo_topology *topology;

static void check(int status, const char *what)
{
	if (status < 0)
		errx(1, "cannot %s: %s", what, strerror(-status));
}

static void *work(void *cpus)
{
	check(gputopo_bind_thread(0, (const struct gputopo_set *)cpus), "pin a worker");
	return NULL;
}

static void *run_pool(void *data)
{
	const struct gputopo_gpu *gpu = (const struct gputopo_gpu *)data;
	struct gputopo_set *share;
	void *buffer;

	check(gputopo_gpu_share(gpu, &share), "find a GPU's cores");
	check(gputopo_bind_thread(0, share), "bind a pool");
	check(gputopo_memory_staging(gpu, BUFFER_SIZE, GPUTOPO_STAGING_TOUCH, &buffer),
	      "map a buffer");

	int count = gputopo_core_count(topology, share);
	pthread_t *workers = (pthread_t *)calloc((size_t)count, sizeof(pthread_t));
	struct gputopo_set **parts = (struct gputopo_set **)calloc((size_t)count, sizeof(void *));
	if (!workers || !parts)
		errx(1, "out of memory");
	check(gputopo_cpus_split(topology, share, count, parts), "split the cores");
	for (int i = 0; i < count; i++)
		check(-pthread_create(&workers[i], NULL, work, parts[i]), "start a worker");
	for (int i = 0; i < count; i++) {
		pthread_join(workers[i], NULL);
		printf("GPU %s: worker on %s\n", gputopo_gpu_address(gpu),
		       gputopo_set_text(parts[i]));
		gputopo_set_free(parts[i]);
	}
	free(parts);
	free(workers);
	gputopo_memory_free(buffer, BUFFER_SIZE);
	gputopo_set_free(share);
	return NULL;
}

int main(void)
{
	static pthread_t pools[GPUTOPO_MAX_GPUS];
	struct gputopo_error error;
	size_t count = 0;

	if (gputopo_load(NULL, &topology, &error) < 0)
		errx(1, "%s", error.message);
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++) {
		const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, i);

		if (gputopo_gpu_ordinal(gpu) >= 0)
			check(-pthread_create(&pools[count++], NULL, run_pool, (void *)gpu),
			      "start a pool");
	}
	if (count == 0)
		errx(1, "no GPU has a known ordinal");
	for (size_t i = 0; i < count; i++)
		pthread_join(pools[i], NULL);
	gputopo_free(topology);
	return 0;
}
