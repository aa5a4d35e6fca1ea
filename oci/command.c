/* SPDX-License-Identifier: Apache-2.0 */
/* The command line that runc and crun share. */
#include "oci.h"

#include <getopt.h>

/* What getopt gives for a word that is no option, and for options that do not matter here. */
#define OPERAND 1
#define IGNORED 0

static const struct option options[] = {
	{ "bundle", required_argument, NULL, 'b' },
	{ "process", required_argument, NULL, 'p' },
	{ "root", required_argument, NULL, 'R' },
	{ "cgroup-manager", required_argument, NULL, 'M' },
	{ "systemd-cgroup", no_argument, NULL, 'S' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'v' },

	{ "additional-gids", required_argument, NULL, IGNORED },
	{ "apparmor", required_argument, NULL, IGNORED },
	{ "cap", required_argument, NULL, IGNORED },
	{ "cgroup", required_argument, NULL, IGNORED },
	{ "console-socket", required_argument, NULL, IGNORED },
	{ "criu", required_argument, NULL, IGNORED },
	{ "cwd", required_argument, NULL, IGNORED },
	{ "env", required_argument, NULL, IGNORED },
	{ "log", required_argument, NULL, IGNORED },
	{ "log-format", required_argument, NULL, IGNORED },
	{ "log-level", required_argument, NULL, IGNORED },
	{ "pid-file", required_argument, NULL, IGNORED },
	{ "pidfd-socket", required_argument, NULL, IGNORED },
	{ "preserve-fds", required_argument, NULL, IGNORED },
	{ "process-label", required_argument, NULL, IGNORED },
	{ "rootless", required_argument, NULL, IGNORED },
	{ "user", required_argument, NULL, IGNORED },

	{ "debug", no_argument, NULL, IGNORED },
	{ "detach", no_argument, NULL, IGNORED },
	{ "ignore-paused", no_argument, NULL, IGNORED },
	{ "keep", no_argument, NULL, IGNORED },
	{ "no-new-keyring", no_argument, NULL, IGNORED },
	{ "no-new-privs", no_argument, NULL, IGNORED },
	{ "no-pivot", no_argument, NULL, IGNORED },
	{ "no-subreaper", no_argument, NULL, IGNORED },
	{ "tty", no_argument, NULL, IGNORED },
	{ 0 },
};

struct command read_command(int argc, char **argv)
{
	struct command command = { .bundle = "." };
	bool has_verb = false;
	int option;

	/* The first dash keeps the words in their order. */
	opterr = 0;
	while ((option = getopt_long_only(argc, argv, "-b:c:de:g:hp:tu:v", options, NULL)) != -1) {
		if (option == OPERAND && !has_verb) {
			has_verb = true;
			command.is_exec = strcmp(optarg, "exec") == 0;
			if (!command.is_exec && strcmp(optarg, "create") != 0 &&
			    strcmp(optarg, "run") != 0)
				break;
		} else if (option == OPERAND) {
			command.id = optarg;

			/* The rest is the command of the exec. */
			if (command.is_exec)
				break;
		} else if (option == 'b') {
			command.bundle = optarg;
		} else if (option == 'p') {
			command.process = optarg;
		} else if (option == 'R') {
			command.root = optarg;
		} else if (option == 'M' || option == 'S') {
			command.uses_systemd = option == 'S' || strcmp(optarg, "systemd") == 0;
		} else if (option == 'h' || option == 'v') {
			return (struct command){ 0 };
		} else if (option == '?') {
			/* It may take a value, or name another file than config.json. */
			log_line(LOG_WARNING, "left alone: cannot read the option %s",
				 argv[optind - 1]);
			return (struct command){ 0 };
		}
	}
	return command;
}
