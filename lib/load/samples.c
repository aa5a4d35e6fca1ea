/* SPDX-License-Identifier: Apache-2.0 */
/* The made-up machines that are installed with the library, for trying it without a GPU. */
#include "load/load.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SUFFIX ".tar.gz"

/* The shared library, or the program that it is linked into. Free it with free(). */
static char *own_file(void)
{
	Dl_info object;
	bool is_shared = dladdr(SUFFIX, &object) && strstr(object.dli_fname, ".so");

	return realpath(is_shared ? object.dli_fname : "/proc/self/exe", NULL);
}

/* Above our own file first, so that a build tree, a wheel and a moved installation find theirs. */
static const char *find_folder(struct arena *arena)
{
	static const char *const places[] = { "share/gputopo/samples", "data/samples" };
	const char *found = NULL;
	char *above = own_file();

	while (above && strrchr(above, '/') && !found) {
		*strrchr(above, '/') = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
			const char *folder = gputopo__format(arena, "%s/%s", above, places[i]);

			if (access(gputopo__format(arena, "%s/server" SUFFIX, folder), R_OK) == 0)
				found = folder;
		}
	}
	free(above);
	return found ? found : SAMPLE_DIRECTORY;
}

static int refuse(struct load *load, const char *folder, const char *name)
{
	struct list names = { 0 };
	glob_t files;

	if (glob(gputopo__format(load->arena, "%s/*" SUFFIX, folder), 0, NULL, &files) != 0)
		return FAIL(load->error, -ENOENT,
			    "there is no sample:%s: no sample is installed in %s", name, folder);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *file = strrchr(files.gl_pathv[i], '/') + 1;

		gputopo__list_add(load->arena, &names,
				  gputopo__copy(load->arena, file, strlen(file) - strlen(SUFFIX)));
	}
	globfree(&files);
	return FAIL(load->error, -ENOENT, "there is no sample:%s; the samples are %s", name,
		    gputopo__join(load->arena, &names, ", "));
}

int gputopo__find_sample(struct load *load, const char *name, const char **path)
{
	const char *folder = find_folder(load->arena);

	*path = gputopo__format(load->arena, "%s/%s" SUFFIX, folder, name);
	if (strchr(name, '/') || access(*path, R_OK) < 0)
		return refuse(load, folder, name);
	return 0;
}
