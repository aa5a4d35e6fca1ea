/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The made-up machines that are installed with the library, for trying it without a GPU. */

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
	struct dirent **files = NULL;
	int count = scandir(folder, &files, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		const char *file = files[i]->d_name;
		const char *suffix = strstr(file, SUFFIX);

		if (suffix)
			gputopo__list_add(
				load->arena, &names,
				gputopo__copy(load->arena, file, (size_t)(suffix - file)));
		free(files[i]);
	}
	free(files);
	if (names.count == 0)
		return FAIL(load->error, -ENOENT,
			    "there is no sample:%s: no sample is installed in %s", name, folder);
	return FAIL(load->error, -ENOENT, "there is no sample:%s; the samples are %s", name,
		    gputopo__join(load->arena, &names, ", "));
}

/* Finds the file of "sample:NAME". */
static int find_sample(struct load *load, const char *name, const char **path)
{
	const char *folder = find_folder(load->arena);

	*path = gputopo__format(load->arena, "%s/%s" SUFFIX, folder, name);
	if (strchr(name, '/') || access(*path, R_OK) < 0)
		return refuse(load, folder, name);
	return 0;
}

#define MANIFEST CAPTURE_DIR "/format"
#define CAPTURE_FORMAT 1

static bool holds_machine(struct load *load, const char *top)
{
	const char *const signs[] = { CPU_DIR, NODE_DIR, PCI_DIR,
				      load->topology->vendor->module_folder, (MANIFEST) };

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (gputopo__can_access(load->reader, F_OK, "%s%s", top, signs[i]))
			return true;
	return false;
}

/* Archives, and the folders that they unpack to, often have one folder around everything. */
static const char *find_top(struct load *load)
{
	const char *name, *top = NULL;

	if (holds_machine(load, ""))
		return "";

	struct list names = gputopo__read_directory(load->reader, "/");
	list_for_each(name, &names) {
		const char *candidate = gputopo__format(load->arena, "/%s", name);

		if (!holds_machine(load, candidate))
			continue;
		if (top)
			return NULL;
		top = candidate;
	}
	return top;
}

static int enter_top(struct load *load, const char *name)
{
	struct root *root = &load->reader->root;
	const char *top = find_top(load);

	if (top && root->snapshot) {
		root->top = top;
		return 0;
	}
	if (top && (!*top || gputopo__root_open(root, top + 1) == 0)) {
		load->topology->sysroot = gputopo__format(load->arena, "%s%s", name, top);
		return 0;
	}
	return FAIL(load->error, -EINVAL,
		    "%s: no topology here: it does not hold one machine's sys/ and proc/", name);
}

static int open_folder(struct load *load, const char *path)
{
	int status = gputopo__root_open(&load->reader->root, path);

	if (status < 0)
		return FAIL(load->error, status, "%s: %s", path, gputopo__error_text(status));
	return 0;
}

static const char *source_name(const struct load *load)
{
	return load->input.name ? load->input.name : load->options->source;
}

static int read_manifest(struct load *load)
{
	int64_t format = gputopo__read_number(load->reader, OPTIONAL, MANIFEST);

	if (format > CAPTURE_FORMAT)
		return FAIL(load->error, -EINVAL,
			    "%s: a newer gputopo wrote this capture, in format %lld; this one "
			    "reads up to %d",
			    source_name(load), (long long)format, CAPTURE_FORMAT);
	load->is_complete = format > 0;

	/* An unpacked capture keeps failures as links, which the kernel would not understand. */
	if (format > 0)
		load->reader->root.resolves_links = true;
	return 0;
}

static int open_this_machine(struct load *load)
{
	const char *sysroot = gputopo__path_variable(load->environment, "GPUTOPO_SYSROOT");
	struct root *root = &load->reader->root;

	if (sysroot && (open_folder(load, sysroot) < 0 || enter_top(load, sysroot) < 0))
		return load->error->code;
	load->source_kind = FROM_FILES;
	load->is_live = true;
	load->is_real = !sysroot;
	load->is_complete = true;
	load->topology->is_this_machine = true;
	root->capture = load->options->capture;
	gputopo__root_record(root, MANIFEST, gputopo__format(load->arena, "%d\n", CAPTURE_FORMAT));
	return 0;
}

/* The root is a folder or a snapshot already. */
static int open_other_machine(struct load *load)
{
	int status = enter_top(load, source_name(load));

	if (status < 0)
		return status;
	load->source_kind = FROM_FILES;
	load->reader->root.capture = load->options->capture;
	return read_manifest(load);
}

static int open_description(struct load *load, enum source_kind source_kind)
{
	if (load->options->capture)
		return FAIL(load->error, -EINVAL,
			    "only a machine's own files can be recorded, not XML or a table");
	load->source_kind = source_kind;
	return 0;
}

static int open_file(struct load *load, const char *path)
{
	int status = gputopo__input_read(path, &load->input, load->error);

	if (status < 0)
		return status;
	if (!load->input.files)
		return open_description(load, FROM_XML);
	load->reader->root.snapshot = load->input.files;
	return open_other_machine(load);
}

static int open_path(struct load *load, const char *path)
{
	const char *sample = gputopo__after(path, "sample:");
	int status = sample ? find_sample(load, sample, &path) : 0;
	struct stat file;

	if (status < 0)
		return status;
	if (strcmp(path, "-") == 0 || stat(path, &file) < 0 || !S_ISDIR(file.st_mode))
		return open_file(load, path);
	status = open_folder(load, path);
	if (status < 0)
		return status;
	return open_other_machine(load);
}

int gputopo__open_source(struct load *load)
{
	const struct gputopo_options *options = load->options;

	if (options->snapshot) {
		load->reader->root.snapshot = options->snapshot;
		return open_other_machine(load);
	}
	if (options->source)
		return open_path(load, options->source);
	if (options->hwloc && !options->hwloc_is_this_machine)
		return open_description(load, FROM_HWLOC);
	return open_this_machine(load);
}
