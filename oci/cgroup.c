/* SPDX-License-Identifier: Apache-2.0 */
/* The cpuset that a container will lie in. One that the kernel refused would stop the container. */
#include "oci.h"

#include <fnmatch.h>

/* NULL if the file is missing or empty. */
static const char *first_line(const char *folder, const char *name)
{
	char *text = read_file(format("%s/%s", folder, name));

	return text ? strtok(text, "\n") : NULL;
}

static bool can_pass_cpuset_on(const char *folder)
{
	/* In version 2, only the true root may have processes too, and it alone has no type. */
	if (first_line(folder, "cgroup.type") && first_line(folder, "cgroup.procs"))
		return false;

	/* A user has the controller only where it reaches a folder of the user's own. */
	return access(folder, W_OK) == 0;
}

/* The runtime makes the folders that are missing, and they inherit from the nearest one above. */
static struct cpuset cpuset_above(const char *cgroup)
{
	bool is_version_2 =
		access(format("%s/sys/fs/cgroup/cgroup.controllers", sysroot()), F_OK) == 0;
	const char *mount = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpuset";
	const char *cpus_file = is_version_2 ? "cpuset.cpus.effective" : "cpuset.effective_cpus";
	const char *nodes_file = is_version_2 ? "cpuset.mems.effective" : "cpuset.effective_mems";
	char *path = format("%s", cgroup);
	struct cpuset cpuset = { 0 };

	while (!cpuset.cpus && strchr(path, '/')) {
		*strrchr(path, '/') = '\0';

		const char *folder = format("%s%s%s", sysroot(), mount, path);
		cpuset.cpus = first_line(folder, cpus_file);
		cpuset.nodes = first_line(folder, nodes_file);
		cpuset.can_be_narrowed = cpuset.cpus && can_pass_cpuset_on(folder);
	}
	return cpuset;
}

/* For systemd, "a-b.slice:PREFIX:NAME" is a unit in /a.slice/a-b.slice. */
static const char *path_of_unit(const char *unit)
{
	int length = (int)(strstr(unit, ".slice:") - unit);
	const char *path = "";

	for (int end = 1; end <= length; end++)
		if (end == length || unit[end] == '-')
			path = format("%s/%.*s.slice", path, end, unit);
	return format("%s/unit", path);
}

/* The cgroup of the user's own systemd if this process lies below it, or else NULL. */
static const char *users_manager(void)
{
	const char *own = read_file(format("%s/proc/self/cgroup", sysroot()));

	if (!own || fnmatch("0::/user.slice/*/user@*.service/*", own, 0) != 0)
		return NULL;

	char *path = strchr(own, '/');
	*strchr(strstr(path, "/user@") + 1, '/') = '\0';
	return path;
}

struct cpuset cpuset_around(const char *cgroup, bool uses_systemd)
{
	const struct cpuset unknown = { 0 };

	if (strstr(cgroup, "..") || strlen(cgroup) >= PATH_MAX)
		return unknown;
	if (*cgroup == '/')
		return cpuset_above(cgroup);

	/* Where any other path leads depends on the runtime. */
	if (!uses_systemd || fnmatch("?*.slice:*:*", cgroup, FNM_PATHNAME) != 0)
		return unknown;

	const char *path = path_of_unit(cgroup);
	const char *manager = users_manager();
	struct cpuset cpuset = cpuset_above(path);
	if (cpuset.can_be_narrowed || !manager)
		return cpuset;
	return cpuset_above(format("%s%s", manager, path));
}
