/* SPDX-License-Identifier: Apache-2.0 */
/* The command line that runc and crun share. */
#include "oci.h"

#include <getopt.h>
#include <string.h>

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

static enum verb verb_named(const char *name)
{
	if (strcmp(name, "create") == 0 || strcmp(name, "run") == 0)
		return VERB_CREATE;
	return strcmp(name, "exec") == 0 ? VERB_EXEC : VERB_OTHER;
}

/* Returns false once the rest of the line is of no concern, such as the command of an exec. */
static bool take_operand(struct command *command, const char *word)
{
	if (command->verb == VERB_OTHER) {
		command->verb = verb_named(word);
		return command->verb != VERB_OTHER;
	}
	command->id = word;
	return command->verb == VERB_CREATE;
}

struct command read_command(int argc, char **argv)
{
	const struct command other = { .verb = VERB_OTHER };
	struct command command = { .verb = VERB_OTHER, .bundle = "." };
	bool goes_on = true;

	opterr = 0;
	while (goes_on) {
		/* The first dash keeps the words in their order. */
		switch (getopt_long_only(argc, argv, "-b:c:de:g:hp:tu:v", options, NULL)) {
		case -1:
			goes_on = false;
			break;
		case OPERAND:
			goes_on = take_operand(&command, optarg);
			break;
		case 'b':
			command.bundle = optarg;
			break;
		case 'p':
			command.process = optarg;
			break;
		case 'R':
			command.root = optarg;
			break;
		case 'M':
			command.uses_systemd = strcmp(optarg, "systemd") == 0;
			break;
		case 'S':
			command.uses_systemd = true;
			break;
		case 'h':
		case 'v':
			return other;
		case '?':
			/* It may take a value, or name another file than config.json. */
			log_line(LOG_WARNING, "left alone: cannot read the option %s",
				 argv[optind - 1]);
			return other;
		}
	}
	return command.id ? command : other;
}
