/* SPDX-License-Identifier: Apache-2.0 */
/* Finding the real runtime, and asking it about a container. */
#include "oci.h"

#include <err.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* Podman gives some of its calls no PATH. */
#define USUAL_FOLDERS "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

#define VISIT_VARIABLE "GPUTOPO_RUNC_PID"
#define EXIT_NO_RUNTIME 127

/* The wrapper may be installed under the real runtime's name. */
static bool is_other_program(const char *path)
{
	struct stat file, self;

	if (stat(path, &file) < 0 || !S_ISREG(file.st_mode) || access(path, X_OK) < 0)
		return false;
	if (stat("/proc/self/exe", &self) < 0)
		return true;
	return file.st_dev != self.st_dev || file.st_ino != self.st_ino;
}

/* A relative folder would lie in the bundle, which is the working folder of some engines. */
static bool find_in(const char *folders, const char *name, char path[PATH_MAX])
{
	while (folders && *folders) {
		size_t length = strcspn(folders, ":");
		int size = snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folders, name);

		if (*folders == '/' && size < PATH_MAX && is_other_program(path))
			return true;
		folders += length + strspn(folders + length, ":");
	}
	return false;
}

static bool find_program(const char *name, char path[PATH_MAX])
{
	if (*name == '/')
		return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_other_program(path);
	if (strchr(name, '/'))
		return false;
	return find_in(getenv("PATH"), name, path) || find_in(USUAL_FOLDERS, name, path);
}

void find_runtime(const char *setting, char path[PATH_MAX])
{
	const char *visitor = getenv(VISIT_VARIABLE);
	char pid[sizeof("-2147483648")];

	/* Two wrappers that execute each other would keep one process ID, and never end. */
	snprintf(pid, sizeof(pid), "%d", getpid());
	if (visitor && strcmp(visitor, pid) == 0)
		errx(EXIT_NO_RUNTIME,
		     "the runtime leads back to this program: set \"runtime\" in %s to runc or "
		     "crun",
		     SETTINGS_PATH);
	setenv(VISIT_VARIABLE, pid, true);

	/* No other runtime may stand in: it would not know the running containers. */
	if (setting && !find_program(setting, path))
		errx(EXIT_NO_RUNTIME,
		     "the setting \"runtime\" names no other program: give a full path, or a name "
		     "in PATH, in place of \"%s\"",
		     setting);
	if (!setting && !find_program("runc", path) && !find_program("crun", path))
		errx(EXIT_NO_RUNTIME, "neither runc nor crun was found: set \"runtime\" in %s",
		     SETTINGS_PATH);
}

const char *find_bundle(const char *runtime, const struct command *command)
{
	const char *with_root[] = { runtime, "--root", command->root, "state", command->id, NULL };
	const char *without_root[] = { runtime, "state", command->id, NULL };
	int ends[2];

	if (pipe(ends) < 0)
		LEAVE_ALONE(LOG_WARNING, "cannot make a pipe: %s", strerror(errno));
	if (fork() == 0) {
		dup2(ends[1], STDOUT_FILENO);
		execv(runtime, (char **)(command->root ? with_root : without_root));
		_exit(EXIT_NO_RUNTIME);
	}
	close(ends[1]);

	FILE *answer = fdopen(ends[0], "r");
	json_t *state = answer ? json_loadf(answer, JSON_READING, NULL) : NULL;
	const char *bundle = json_string_value(value_at(state, "bundle"));
	if (answer)
		fclose(answer);
	wait(NULL);
	if (!bundle)
		LEAVE_ALONE(LOG_WARNING, "\"%s state\" does not name its bundle", runtime);
	return bundle;
}
