/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Every container of a machine may start through this program. So a child does the work, and the
 * real runtime is executed whether that child succeeds, fails, crashes or hangs.
 */
#include "oci.h"

#include <err.h>
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define DEFAULT_MILLISECONDS 5000
#define EXIT_CANNOT_EXECUTE 126
#define NODE_BITS ((long)GPUTOPO_MAX_NODES)

/* A memory policy passes to the container through fork and exec, and needs no capability there. */
struct policy {
	int mode;
	unsigned long nodes[GPUTOPO_MAX_NODES / LONG_BIT];
};

static struct policy own_policy(void)
{
	struct policy policy = { .mode = MPOL_DEFAULT };

	syscall(SYS_get_mempolicy, &policy.mode, policy.nodes, NODE_BITS, NULL, 0L);
	return policy;
}

static void *allocate(size_t size)
{
	void *memory = malloc(size);

	if (!memory)
		LEAVE_ALONE(LOG_WARNING, "out of memory");
	return memory;
}

static _Noreturn void be_child(const struct command *command, const char *runtime,
			       struct gputopo_plan_options *options, int answer)
{
	/* A child that is stuck in the kernel must not hold the container's pipes. */
	dup2(answer, STDOUT_FILENO);
	dup2(open("/dev/null", O_RDWR), STDIN_FILENO);
	dup2(STDIN_FILENO, STDERR_FILENO);
#ifdef SYS_close_range
	syscall(SYS_close_range, STDERR_FILENO + 1L, (long)INT_MAX, 0L);
#endif

	/* Under a limit on the size of files, a write should fail and be cleaned up. */
	signal(SIGXFSZ, SIG_IGN);
	json_set_alloc_funcs(allocate, free);
	if (gputopo_settings_disabled(NULL))
		LEAVE_ALONE(LOG_INFO, "the engine has GPUTOPO_DISABLE");
	if (own_policy().mode != MPOL_DEFAULT)
		LEAVE_ALONE(LOG_INFO, "it inherits a memory policy from its engine");
	place(command, runtime, options);

	struct policy policy = own_policy();
	_exit(write(STDOUT_FILENO, &policy, sizeof(policy)) < 0);
}

static void await_child(pid_t child, int answer, const struct gputopo_plan_options *options)
{
	struct gputopo_value timeout = { .number = DEFAULT_MILLISECONDS };
	struct pollfd request = { .fd = answer, .events = POLLIN };
	struct policy policy;
	int status = 0;

	gputopo_plan_options_get(options, "driver-timeout", &timeout);
	if (poll(&request, 1, timeout.number) != 1) {
		kill(child, SIGKILL);
		log_line(LOG_WARNING, "left alone: placing it took more than %d ms",
			 timeout.number);
		return;
	}
	if (read(answer, &policy, sizeof(policy)) == sizeof(policy) &&
	    policy.mode != MPOL_DEFAULT &&
	    syscall(SYS_set_mempolicy, (long)policy.mode, policy.nodes, NODE_BITS) < 0)
		log_line(LOG_WARNING, "cannot set the memory policy: %s", strerror(errno));
	waitpid(child, &status, 0);
	if (WIFSIGNALED(status))
		log_line(LOG_WARNING, "left alone: placing it ended with signal %d",
			 WTERMSIG(status));
}

static void place_in_child(const struct command *command, const char *runtime,
			   struct gputopo_plan_options *options)
{
	int ends[2];

	logged_container = command->id;
	if (pipe(ends) < 0) {
		log_line(LOG_WARNING, "left alone: cannot make a pipe: %s", strerror(errno));
		return;
	}

	pid_t child = fork();
	if (child == 0)
		be_child(command, runtime, options, ends[1]);
	if (child < 0)
		log_line(LOG_WARNING, "left alone: cannot start a process: %s", strerror(errno));
	close(ends[1]);
	if (child > 0)
		await_child(child, ends[0], options);
	close(ends[0]);
}

int main(int argc, char **argv)
{
	struct gputopo_plan_options *options;
	struct gputopo_value setting = { 0 };
	char runtime[PATH_MAX];

	/* Without the settings, it is unknown which runtime is meant. */
	if (gputopo_plan_options_new(&options) < 0 ||
	    gputopo_plan_options_read_defaults(options, "runc") < 0)
		errx(EXIT_CANNOT_EXECUTE, "out of memory");
	gputopo_plan_options_get(options, "runtime", &setting);
	find_runtime(setting.text, runtime);

	struct command command = read_command(argc, argv);
	if (command.id)
		place_in_child(&command, runtime, options);
	argv[0] = runtime;
	execv(runtime, argv);
	err(EXIT_CANNOT_EXECUTE, "cannot execute %s", runtime);
}
