/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include "source/hwloc/hwloc.h"
#include "source/matrix/matrix.h"
#include "source/nccl/nccl.h"

/* The load has ended, since the text is no XML of ours. That stands unless it holds a table. */
static void try_table(struct load *load, struct arena *scratch)
{
	struct gputopo_topology *topology = load->topology;
	const char *text = gputopo__clean_paste(scratch, &load->input.text);
	const char *header = text ? gputopo__find_matrix(scratch, text) : NULL;

	/* Broken XML stays an error, even if a comment in it shows the table. */
	if (!header || strstr(text, "<topology") || strstr(text, "<system"))
		return;
	load->status = 0;

	struct matrix matrix = gputopo__parse_matrix(load, scratch, text, header);
	if (load->status < 0 || scratch->failed)
		return;
	if (matrix.vendor != GPUTOPO_VENDOR_AUTO)
		topology->vendor = gputopo__vendor_of(matrix.vendor);
	if (load->options->vendor != GPUTOPO_VENDOR_AUTO &&
	    load->options->vendor != topology->vendor->id)
		END_LOAD(load, -EINVAL, "%s: the table is of %s's GPUs; give --vendor %s",
			 load->name, topology->vendor->name,
			 gputopo_vendor_name(topology->vendor->id));
	else
		gputopo__add_matrix(load, &matrix);
}

void gputopo__read_text_source(struct load *load)
{
	const struct xml_element *top = NULL;
	SCRATCH struct arena scratch = { 0 };

	if (gputopo__starts_like_xml(load->input.text.data))
		top = gputopo__parse_xml(load, &scratch, load->name, &load->input.text);
	else
		END_LOAD(load, -EINVAL,
			 "%s: no topology here: it is neither XML nor an archive, nor the table "
			 "of nvidia-smi topo -m with its header",
			 load->name);
	if (top && gputopo__xml_is(top, "topology")) {
		gputopo__read_hwloc_xml(load, top);
	} else if (top && gputopo__xml_is(top, "system")) {
		gputopo__read_nccl_xml(load, top);
	} else if (load->status != -ENOMEM) {
		if (top)
			gputopo__refuse(load, top->line, -EINVAL,
					"no topology here: <%.40s> is neither hwloc's <topology> "
					"nor NCCL's <system>",
					top->name);

		/* A table that is pasted from a web page may start with a tag too. */
		try_table(load, &scratch);
	}
	load->arena->failed |= scratch.failed;
}
