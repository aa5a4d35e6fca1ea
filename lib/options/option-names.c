/* SPDX-License-Identifier: Apache-2.0 */
#include "options/option-names.h"

#include "base/text.h"

#include <string.h>

/* A test compares these with the help of every command. Arrays of characters need no relocation. */
static const char options[][16] = {
	"no-anonymize",	  "assign",    "attributes", "cpus",	"cuda",		 "deep",
	"driver-timeout", "dry-run",   "expect",     "explain", "fail-on",	 "fill",
	"force",	  "from",      "from-gpus",  "gpu",	"gpus-per-rank", "help",
	"hints",	  "host",      "hwloc",	     "ignore",	"json",		 "mem",
	"mems",		  "min-cores", "nic-map",    "nics",	"no-defaults",	 "no-driver",
	"no-smt",	  "nvml",      "peers",	     "pid",	"rank",		 "ranks",
	"rebind",	  "reserve",   "scope",	     "set-env", "strict",	 "svg",
	"time",		  "top-up",    "vendor",     "verbose", "view",		 "visible",
	"visible-as",	  "with",
};

static const char *without_negation(const char *name)
{
	const char *rest = gputopo__after(name, "no-");

	return rest ? rest : name;
}

bool gputopo__is_option_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (strcmp(without_negation(name), without_negation(options[i])) == 0)
			return true;
	return false;
}
