/* SPDX-License-Identifier: Apache-2.0 */
#include "load/format.h"

#include "files/input.h"
#include "source/hwloc/xml.h"
#include "source/nccl/xml.h"

#include <string.h>
#include <sys/stat.h>

/* Gives an enum gputopo_format, or a negative errno. */
static int parse_source(struct arena *arena, const struct input *input,
			const struct xml_element **top, struct gputopo_error *error)
{
	const struct bytes *text = &input->text;

	if (!gputopo__starts_like_xml(text->data))
		return FAIL(error, -EINVAL,
			    "%s: no topology here: it is neither XML nor an archive", input->name);

	int status = gputopo__xml_parse(arena, input->name, text->data, text->size, top, error);
	if (status < 0)
		return status;
	if (gputopo__xml_is(*top, "topology"))
		return GPUTOPO_FORMAT_HWLOC_XML;
	if (gputopo__xml_is(*top, "system"))
		return GPUTOPO_FORMAT_NCCL_XML;
	return FAIL(error, -EINVAL,
		    "%s:%lu: no topology here: <%.40s> is neither hwloc's <topology> nor NCCL's "
		    "<system>",
		    input->name, (*top)->line, (*top)->name);
}

void gputopo__read_xml_source(struct load *load)
{
	const char *name = load->input.name;
	struct arena scratch = { 0 };
	const struct xml_element *top;
	int format = parse_source(&scratch, &load->input, &top, load->error);

	if (format < 0)
		load->status = format;
	else if (format == GPUTOPO_FORMAT_HWLOC_XML)
		load->status = gputopo__read_hwloc_xml(load, name, top, false);
	else
		load->status = gputopo__read_nccl_xml(load->topology, name, top, load->error);
	gputopo__arena_free(&scratch);
}

bool gputopo__is_folder(const char *path)
{
	struct stat file;

	return strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

static int format_of(const char *path, struct gputopo_error *error)
{
	struct arena scratch = { 0 };
	const struct xml_element *top;
	struct input input;

	if (gputopo__is_folder(path))
		return GPUTOPO_FORMAT_FOLDER;

	int result = gputopo__input_read(path, &input, error);
	if (result == 0 && input.files)
		result = GPUTOPO_FORMAT_ARCHIVE;
	else if (result == 0)
		result = parse_source(&scratch, &input, &top, error);
	gputopo__arena_free(&scratch);
	gputopo__input_free(&input);
	return result;
}

int gputopo_source_format(const char *path, enum gputopo_format *format,
			  struct gputopo_error *error)
{
	int found = format_of(path, error);

	if (found < 0)
		return found;
	*format = (enum gputopo_format)found;
	return 0;
}
