/* SPDX-License-Identifier: Apache-2.0 */
/* What every command uses. */
#ifndef SRC_SUPPORT_SUPPORT_H
#define SRC_SUPPORT_SUPPORT_H

#include "common.h"

#include <gputopo.h>
#include <gputopo/driver.h>
#include <gputopo/options.h>
#include <sys/stat.h>

/*
 * Exit codes, and the ways to end the program that need no memory.
 */

enum exit_code {
	EXIT_DONE = 0,
	EXIT_FAILED = 1, /* or a check found a fault */
	EXIT_USAGE = 2,	 /* or no such GPU */
	EXIT_UNKNOWN = 3,
	/* run's own, as env(1) has them */
	EXIT_RUN_FAILED = 125,
	EXIT_CANNOT_EXECUTE = 126,
	EXIT_NOT_FOUND = 127,
};

/* From now on, exit_failed() and so every failure ends the process through this. */
void override_exit(void (*function)(int code));
_Noreturn void exit_failed(enum exit_code code);

/* From now on, a lack of memory executes this command, where the process is. NULL undoes that. */
void on_lack_of_memory(char **command);

_Noreturn void fail_for_memory(void);

/* Ends the program if a call whose only failure is -ENOMEM had it. */
void check_memory(int status);

/*
 * The program is short-lived: what it allocates stays until it exits, and running out ends it.
 */

/* Keeps an object reachable until the end, and returns it. NULL means that memory ran out. */
void *hold(void *object);

/* Zeroed memory. */
void *allocate(size_t count, size_t size);

char *format(const char *pattern, ...) PRINTF_LIKE(1, 2);
char *vformat(const char *pattern, va_list arguments) PRINTF_LIKE(1, 0);

void push(struct list *list, const void *item);

/* A new object, with the initial values of its members. */
void *copy_of(const void *object, size_t size);
#define NEW(type, ...) ((type *)copy_of(&(type){ __VA_ARGS__ }, sizeof(type)))

/* Joins a list of strings; NULL if it is empty. */
const char *join(struct list texts, const char *separator);

/* The parts of `text` between separators, empty ones too. */
struct list split(const char *text, const char *separators);

/* The place of a text in a list of strings, from 1; 0 if it is not there. */
size_t place_in(const struct list *texts, const char *text);

/* For the comparisons of a sort. */
static inline int ascending(size_t a, size_t b)
{
	return (a > b) - (a < b);
}

/* Either text may be NULL, which is the same only as NULL. */
bool is_same(const char *a, const char *b);
char *lower_case(const char *text);

const struct gputopo_set *make_set(const int *ids, size_t count);

/*
 * The static program, and the dynamic one beside it.
 */

void remember_command_line(char **argv);

/*
 * Starts afresh as the dynamic program, so nothing may have been printed or read from a pipe. It
 * returns if this is that program, or if there is none.
 */
void hand_over(void);

/*
 * Errors and warnings on standard error.
 */

/* From now on, the message of a failure ends with this. */
void add_to_failures(const char *text);

_Noreturn void fail(enum exit_code code, const char *pattern, ...) PRINTF_LIKE(2, 3);

/* Ends the program on failure. */
void load_library(struct library *library);

/* Exits with the code that fits an error of gputopo_gpu_find() or of planning. */
_Noreturn void fail_with(const struct gputopo_error *error);

/* A copy with "?" for control characters, which a terminal would take as commands. */
char *printable(const char *text);

/* Prints a line to standard error. */
void inform(const char *pattern, ...) PRINTF_LIKE(1, 2);

/* Prints a warning, unless it has been printed before, and keeps it for the JSON. */
void report_warning(const char *code, const char *pattern, ...) PRINTF_LIKE(2, 3);
gputopo_logger log_warning;

/* The warnings so far, as struct gputopo_warning. */
const struct list *warnings(void);

/* Whether standard output takes colour. */
bool use_colour(void);

/* Fails unless all that was printed has been written. */
void flush_output(void);

/*
 * Commands and their command lines. The library's table of options drives the parser and the help.
 */

/* A command line, parsed. */
struct arguments {
	const struct command *command;
	struct gputopo_plan_options *options;
	char **operands; /* NULL follows the last */
	size_t operand_count;
	const char *from;
	struct json_t *json; /* under --json, the object that is printed at the end */
};

struct command {
	const char *name;
	const char *operands; /* for the usage line */
	size_t least_operands;
	size_t most_operands;
	const char *summary;
	bool starts_command;  /* its first operand ends the options */
	bool needs_only_libc; /* on most machines, so the static program runs it */
	bool calls_cuda;      /* so all of it runs in a child */
	bool prints_one_line; /* as JSON, since ranks share their output */
	void (*print_more_help)(void);
	int (*run)(const struct arguments *arguments);
};

/*
 * Exits on wrong usage, and after --help. Options match whole, since a prefix would break when the
 * next option is added. An option's last value counts. `words` begins with the command's name.
 */
struct arguments parse_arguments(const struct command *command, char **words);

/* Prints the mistakes in the defaults and, under --verbose, the defaults themselves. */
void tell_of_defaults(const struct arguments *arguments);

/* An option's value, or false, NULL or `otherwise` if it has none. */
bool flag(const struct arguments *arguments, const char *name);
const char *option_text(const struct arguments *arguments, const char *name);
int option_number(const struct arguments *arguments, const char *name, int otherwise);

/* Where the default came from that gives an option its value. NULL if none does. */
const char *default_origin(const struct arguments *arguments, const char *name);

/* Whether the command line gives an option a value, or turns it on. */
bool is_given(const struct arguments *arguments, const char *name);

/* Whether a flag is on, unless it is only a default and the command line has its rival. */
bool holds_against(const struct arguments *arguments, const char *name, const char *rival);

/* The name of the first placement option on the command line, or NULL. */
const char *first_placement_option(const struct arguments *arguments);

_Noreturn void fail_usage(const struct arguments *arguments, const char *pattern, ...)
	PRINTF_LIKE(2, 3);

/* An operand as a whole number from `least` to `most`. `what` names it in the error. */
int parse_count(const struct arguments *arguments, const char *what, const char *text, int least,
		int most);

/*
 * Work that may hang or crash, done in a child process with a deadline. Afterwards the program has
 * no new child, descriptor or signal disposition, even if the worker cannot be killed.
 */

struct task {
	void (*work)(const void *data); /* it ends by calling finish_child() */
	const void *data;
	int milliseconds;
	bool prints; /* its standard output is part of its text, and is not discarded */
};

/*
 * Returns the code and the text that the child gave to finish_child(). Otherwise the code is
 * -ETIMEDOUT, -ECONNRESET if it died or -EIO if it could not start, and the text is the cause. Its
 * standard error is passed on at once.
 */
int run_in_child(const struct task *task, const char **text);

/* In the child: hands the result over, and runs no exit handler, since a driver's may hang. */
_Noreturn void finish_child(int code, const char *text);

/* In the child: starts the time afresh, with this much more. */
void renew_deadline(int extra_milliseconds);

/*
 * Asking a GPU driver in a child process, so that a hang or a crash costs only its answer.
 */

/* Its data is the struct arguments. The child has the environment that the load is about. */
gputopo_driver_callback ask_in_child;

/*
 * Runs a whole command that calls CUDA itself in a child, and returns its exit code. It prints
 * nothing of the child's output, and ends the program, if the driver hangs or crashes.
 */
int run_with_cuda(int (*run)(const struct arguments *arguments), const struct arguments *arguments);

/* For such a command, whose own standard error is a pipe. */
extern bool errors_go_to_terminal;

/*
 * Output that is whole or absent.
 */

/* A text that is being written in memory. */
struct buffer {
	FILE *out;
	struct bytes bytes;
};

struct buffer *buffer_begin(void);

/* Returns all that was written, which `bytes` holds too. */
const char *buffer_end(struct buffer *buffer);

/* What is at the path that a user gave for output. */
struct destination {
	const char *path;
	int fd; /* for "-", /dev/stdout and the like; otherwise -1 */
	bool exists;
	struct stat file;
};

/* These end the program on failure. */
struct destination find_destination(const char *path);

/* Whether writing would destroy what is there. It does not for a descriptor, pipe or terminal. */
bool would_replace(const struct destination *destination);

/* A regular file appears whole or not at all, and keeps the mode of one that it replaces. */
void write_file(const struct destination *destination, const struct buffer *content);

/*
 * Looking things up by a text, where a list would take too long.
 */

struct index {
	void *tree;
};

/* The number that is kept under a key, which starts at 0. The key must stay valid. */
int64_t *index_entry(struct index *index, const char *key);

/* Adds one to that number, and tells whether this was the first time. */
bool is_new(struct index *index, const char *key);

/*
 * Pipes that a command must read more than once.
 */

/*
 * The path itself, or for a pipe or "-" the path of a copy in memory. Calling it again with the
 * same argument gives the same copy. NULL stays NULL.
 */
const char *rereadable(const char *path);

/*
 * Writing to standard error without dying of it. A message must never cost a job its start.
 */

/* What cannot be written is lost. No signal comes of it, and no disposition stays changed. */
void write_to_standard_error(const char *bytes, size_t size);

/* From now on, messages are dropped if nobody reads them within half a second. */
void never_wait_for_standard_error(void);

#endif
