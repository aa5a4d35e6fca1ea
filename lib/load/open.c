/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include <dlfcn.h>
#include <sys/stat.h>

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

static void refuse_sample(struct load *load, const char *folder, const char *name)
{
	struct list files = gputopo__read_directory(load->reader, "%s", folder);
	struct list names = { 0 };

	list_for_each(char *, file, &files) {
		char *suffix = strstr(file, SUFFIX);

		if (suffix && gputopo__list_add(load->arena, &names, file))
			*suffix = '\0';
	}
	if (names.count == 0)
		END_LOAD(load, -ENOENT, "there is no sample:%s: no sample is installed in %s", name,
			 folder);
	else
		END_LOAD(load, -ENOENT, "there is no sample:%s; the samples are %s", name,
			 gputopo__join(load->arena, &names, ", "));
}

/* The file of "sample:NAME". */
static const char *find_sample(struct load *load, const char *name)
{
	const char *folder = find_folder(load->arena);
	const char *path = gputopo__format(load->arena, "%s/%s" SUFFIX, folder, name);

	if (strchr(name, '/') || access(path, R_OK) < 0)
		refuse_sample(load, folder, name);
	return path;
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
	const char *top = NULL;

	if (holds_machine(load, ""))
		return "";

	struct list names = gputopo__read_directory(load->reader, "/");
	list_for_each(const char *, name, &names) {
		const char *candidate = gputopo__format(load->arena, "/%s", name);

		if (!holds_machine(load, candidate))
			continue;
		if (top)
			return NULL;
		top = candidate;
	}
	return top;
}

static void enter_top(struct load *load)
{
	struct root *root = &load->reader->root;
	const char *top = find_top(load);

	if (top && root->snapshot)
		root->top = top;
	else if (top && (!*top || gputopo__root_open(root, top + 1) == 0))
		load->topology->sysroot = gputopo__format(load->arena, "%s%s", load->name, top);
	else
		END_LOAD(load, -EINVAL,
			 "%s: no topology here: it does not hold one machine's sys/ and proc/",
			 load->name);
}

static void open_folder(struct load *load)
{
	int status = gputopo__root_open(&load->reader->root, load->name);

	if (status < 0)
		END_LOAD(load, status, "%s: %s", load->name, gputopo__error_text(status));
	else
		enter_top(load);
}

static void open_this_machine(struct load *load)
{
	struct root *root = &load->reader->root;

	load->name = gputopo__path_variable(load->environment, "GPUTOPO_SYSROOT");
	if (load->name)
		open_folder(load);
	if (load->status < 0)
		return;
	load->is_live = true;
	load->is_real = !load->name;
	load->is_complete = true;
	load->topology->is_this_machine = true;
	root->capture = load->options->capture;
	gputopo__root_record(root, MANIFEST, gputopo__format(load->arena, "%d\n", CAPTURE_FORMAT));
}

static void read_manifest(struct load *load)
{
	load->reader->root.capture = load->options->capture;

	int64_t format = gputopo__read_number(load->reader, OPTIONAL, MANIFEST);
	if (format > CAPTURE_FORMAT)
		END_LOAD(load, -EINVAL,
			 "%s: a newer gputopo wrote this capture, in format %lld; this one reads "
			 "up to %d",
			 load->name, (long long)format, CAPTURE_FORMAT);
	load->is_complete = format > 0;

	/* An unpacked capture keeps failures as links, which the kernel would not understand. */
	if (format > 0)
		load->reader->root.resolves_links = true;
}

static void open_path(struct load *load)
{
	struct stat file;

	if (gputopo__after(load->name, "sample:"))
		load->name = find_sample(load, gputopo__after(load->name, "sample:"));
	if (load->status < 0)
		return;
	if (strcmp(load->name, "-") != 0 && stat(load->name, &file) == 0 && S_ISDIR(file.st_mode)) {
		open_folder(load);
		return;
	}
	load->status = gputopo__input_read(load->name, true, &load->input, load->error);
	load->name = load->input.name;
	load->reader->root.snapshot = load->input.files;
	if (!load->input.files)
		load->source_kind = FROM_XML;
}

void gputopo__open_source(struct load *load)
{
	const struct gputopo_options *options = load->options;
	struct root *root = &load->reader->root;

	load->source_kind = FROM_FILES;
	load->name = options->source;
	if (options->snapshot)
		root->snapshot = options->snapshot;
	else if (options->source)
		open_path(load);
	else if (options->hwloc && !options->hwloc_is_this_machine)
		load->source_kind = FROM_HWLOC;
	else
		open_this_machine(load);

	if (load->status == 0 && root->snapshot)
		enter_top(load);
	if (load->status < 0 || load->is_live)
		return;
	if (load->source_kind == FROM_FILES)
		read_manifest(load);
	else if (options->capture)
		END_LOAD(load, -EINVAL,
			 "only a machine's own files can be recorded, not XML or a table");
}
