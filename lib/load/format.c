/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include "source/hwloc/hwloc.h"
#include "source/matrix/matrix.h"
#include "source/nccl/nccl.h"

#include <string.h>

/* A text, parsed as the one or the other. */
struct parsed {
	const struct xml_element *top;
	struct matrix matrix;
};

enum format {
	FORMAT_HWLOC_XML,
	FORMAT_NCCL_XML,
	FORMAT_MATRIX, /* the text of "nvidia-smi topo -m" */
};

/* These give an enum format, or a negative errno. */
static int parse_xml(struct arena *arena, const struct input *input, struct parsed *parsed,
		     struct gputopo_error *error)
{
	const struct bytes *text = &input->text;
	int status =
		gputopo__xml_parse(arena, input->name, text->data, text->size, &parsed->top, error);

	if (status < 0)
		return status;
	if (gputopo__xml_is(parsed->top, "topology"))
		return FORMAT_HWLOC_XML;
	if (gputopo__xml_is(parsed->top, "system"))
		return FORMAT_NCCL_XML;
	return FAIL(error, -EINVAL,
		    "%s:%lu: no topology here: <%.40s> is neither hwloc's <topology> nor NCCL's "
		    "<system>",
		    input->name, parsed->top->line, parsed->top->name);
}

static int parse_source(struct arena *arena, const struct input *input, struct parsed *parsed,
			struct gputopo_error *error)
{
	int result;

	/* A table that is pasted from a web page may start with a tag too. */
	if (gputopo__starts_like_xml(input->text.data))
		result = parse_xml(arena, input, parsed, error);
	else
		result = FAIL(
			error, -EINVAL,
			"%s: no topology here: it is neither XML nor an archive, nor the table "
			"of nvidia-smi topo -m with its header",
			input->name);
	if (result >= 0 || result == -ENOMEM)
		return result;

	const char *text = gputopo__clean_paste(arena, &input->text);
	const char *header = text ? gputopo__find_matrix(arena, text) : NULL;
	if (arena->failed)
		return FAIL_NO_MEMORY(error);

	/* Broken XML stays an error, even if a comment in it shows the table. */
	if (!header || strstr(text, "<topology") || strstr(text, "<system"))
		return result;
	result = gputopo__parse_matrix(arena, input->name, text, header, &parsed->matrix, error);
	return result < 0 ? result : FORMAT_MATRIX;
}

static void read_matrix(struct load *load, const struct matrix *matrix)
{
	struct gputopo_topology *topology = load->topology;

	if (matrix->vendor != GPUTOPO_VENDOR_AUTO)
		topology->vendor = gputopo__vendor_of(matrix->vendor);
	if (load->options->vendor != GPUTOPO_VENDOR_AUTO &&
	    load->options->vendor != topology->vendor->id)
		END_LOAD(load, -EINVAL, "%s: the table is of %s's GPUs; give --vendor %s",
			 load->input.name, topology->vendor->name,
			 gputopo_vendor_name(topology->vendor->id));
	else
		gputopo__add_matrix(topology, load->input.name, matrix);
}

void gputopo__read_text_source(struct load *load)
{
	const char *name = load->input.name;
	struct arena scratch = { 0 };
	struct parsed parsed;
	int format = parse_source(&scratch, &load->input, &parsed, load->error);

	if (format < 0)
		load->status = format;
	else if (format == FORMAT_MATRIX)
		read_matrix(load, &parsed.matrix);
	else if (format == FORMAT_HWLOC_XML)
		load->status = gputopo__read_hwloc_xml(load, name, parsed.top, false);
	else
		load->status =
			gputopo__read_nccl_xml(load->topology, name, parsed.top, load->error);
	gputopo__arena_free(&scratch);
}
