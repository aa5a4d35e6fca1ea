/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The runtime opens the device file of every GPU, even of those that a variable hides. A process
 * has queues only on the GPUs that it uses.
 */
#include "source/amd/amd.h"

#include <stdlib.h>
#include <string.h>

#define KFD_PROCESSES KFD_DIR "/proc"
#define MOST_ID_BYTES 32

/* The kernel writes this file without a newline, which the reader would take for damage. */
static int64_t read_queue_gpu(struct load *load, const char *pid, const char *queue)
{
	const char *path =
		gputopo__format(load->arena, KFD_PROCESSES "/%s/queues/%s/gpuid", pid, queue);
	struct bytes content = { 0 };
	int64_t id = UNKNOWN;

	if (gputopo__root_read(&load->reader->root, path, MOST_ID_BYTES, &content) == 0) {
		content.data[strcspn(content.data, "\n")] = '\0';
		id = gputopo__parse_int(content.data);
	}
	free(content.data);
	return id;
}

/* `ids` has the gpu_id of each of KFD's nodes. */
static void add_process(struct load *load, const struct kfd *kfd, const int64_t *ids,
			const char *pid)
{
	struct list queues = gputopo__read_directory(load->reader, KFD_PROCESSES "/%s/queues", pid);
	const char *queue;

	list_for_each(queue, &queues) {
		int64_t id = read_queue_gpu(load, pid, queue);

		for (size_t i = 0; id > 0 && i < kfd->nodes.count; i++) {
			const struct kfd_node *node = kfd->nodes.items[i];

			if (!node->partition || ids[i] != id)
				continue;

			struct list *pids = &node->partition->gpu->pids;
			if (!gputopo__list_has(pids, pid))
				gputopo__list_add(load->arena, pids, pid);
		}
	}
}

void gputopo__amd_list_processes(struct load *load, const struct kfd *kfd)
{
	struct list pids = gputopo__read_directory(load->reader, KFD_PROCESSES);
	int64_t *ids = gputopo__alloc(load->arena, kfd->nodes.count, sizeof(*ids));
	const char *pid;

	if (!ids || pids.count == 0)
		return;
	for (size_t i = 0; i < kfd->nodes.count; i++) {
		const struct kfd_node *node = kfd->nodes.items[i];

		if (node->partition)
			ids[i] = gputopo__read_number(load->reader, OPTIONAL,
						      KFD_NODES "/%d/gpu_id", node->number);
	}
	list_for_each(pid, &pids)
		add_process(load, kfd, ids, pid);
	load->driver_lists_processes = true;
}
