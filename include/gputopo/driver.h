/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Asking the GPU drivers somewhere else than in the loading thread. A driver can hang or crash, and
 * a process that has started CUDA cannot hand it to a child. The library never forks, so it offers
 * two halves: a load gives you its question, and you get the answer in a process of your choice.
 */
#ifndef GPUTOPO_DRIVER_H
#define GPUTOPO_DRIVER_H

#include <gputopo/topology.h>

/* The library allocates this. It is valid until the driver callback returns. */
struct gputopo_question {
	const char *driver; /* its name for messages, such as "CUDA" */
	const char *text;   /* to pass to gputopo_driver_answer() of the same library version */
	char *const *environment; /* the variables that the answering process must have */
	bool loads_library;	  /* otherwise the answer only reads the kernel module's files */
};

/*
 * Gets a question answered. It returns 0 and sets `answer` to text from malloc(), which the library
 * frees. Otherwise it writes the cause into `error->message` and returns a negative errno:
 * -ETIMEDOUT if the driver did not answer in time, and -ECONNRESET if it crashed. Only -ENOMEM
 * ends the load; any other failure becomes a warning.
 */
typedef int gputopo_driver_callback(const struct gputopo_question *question, char **answer,
				    struct gputopo_error *error, void *data);

/*
 * Makes the load call `ask`, on the loading thread, wherever it would start a driver. NULL restores
 * the default, which is to start the driver in this process.
 */
GPUTOPO_API void gputopo_options_set_driver_callback(struct gputopo_options *options,
						     gputopo_driver_callback *ask, void *data);

/*
 * Starts a driver in this process and puts its answer to the question's text into `answer`, which
 * the caller frees with free(). A driver that is missing or fails gives an answer too, which says
 * so. The driver stays started until the process ends.
 * Returns 0, -EINVAL if the text is no question, or -ENOMEM.
 */
GPUTOPO_API int gputopo_driver_answer(const char *question, char **answer);

#endif
