/* SPDX-License-Identifier: Apache-2.0 */
/*
 * bind-self [NAME=VALUE]... [-- COMMAND...]: places itself through the library, with those options.
 * Then it executes the command, or else prints its GPUs' nodes, its CPUs and its NICs.
 */
#include <err.h>
#include <gputopo/place.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_rank(const struct gputopo_rank *rank)
{
	printf("%s %s", rank->nodes ? gputopo_set_text(rank->nodes) : "none",
	       gputopo_set_text(rank->cpus));
	for (size_t i = 0; i < rank->nic_count; i++)
		printf(" %s", gputopo_nic_name(rank->nics[i]));
	putchar('\n');
}

/* Returns the command, or NULL. */
static char **set_options(struct gputopo_plan_options *options, char **words)
{
	struct gputopo_error error;

	for (; *words && strcmp(*words, "--") != 0; words++) {
		char *value = *words;
		const char *name = strsep(&value, "=");

		if (gputopo_plan_options_set(options, name, value, &error) < 0)
			errx(1, "%s", error.message);
	}
	return *words ? words + 1 : NULL;
}

int main(int argc, char **argv)
{
	struct gputopo_plan_options *options;
	struct gputopo_binding *binding;
	struct gputopo_error error;

	if (argc < 1 || gputopo_plan_options_new(&options) < 0)
		errx(1, "cannot start");

	char **command = set_options(options, argv + 1);
	int status = gputopo_bind_self(options, 0, &binding, &error);
	gputopo_plan_options_free(options);
	if (status < 0)
		errx(1, "%s", error.message);
	if (command) {
		for (size_t i = 0; i < gputopo_binding_warning_count(binding); i++)
			warnx("warning: %s", gputopo_binding_warning_at(binding, i)->message);
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	print_rank(binding->rank);
	gputopo_binding_free(binding);
	return 0;
}
