/* SPDX-License-Identifier: Apache-2.0 */
/* The value of --gputopo: "off", "on", or options, as in "visible=only,set-env=threads,ucx". */
#ifndef SLURM_REQUEST_H
#define SLURM_REQUEST_H

#include <gputopo/options.h>

bool request_is_off(const char *request);

/* Sets the request's options, and cuts its text into pieces. Returns 0 or a negative errno. */
int read_request(char *request, struct gputopo_plan_options *options, struct gputopo_error *error);

/* Returns 0, or a negative errno if the value is wrong on any machine. */
int check_request(const char *request, struct gputopo_error *error);

#endif
