/* SPDX-License-Identifier: Apache-2.0 */
/* What to install when a library that is loaded on first use is missing, as in a slim image. */
#ifndef INTERNAL_PACKAGES_H
#define INTERNAL_PACKAGES_H

#include <string.h>

#define INSTALL_(debian, red_hat) \
	"; install the package " debian " (Debian, Ubuntu) or " red_hat " (RHEL, Fedora)"

/* Words to put after the loader's message. There are none for a GPU driver. */
static inline const char *install_advice(const char *soname)
{
	static const struct {
		const char *soname;
		const char *advice;
	} packages[] = {
		{ ARCHIVE_SONAME, INSTALL_("libarchive13", "libarchive") },
		{ EXPAT_SONAME, INSTALL_("libexpat1", "expat") },
		{ HWLOC_SONAME, INSTALL_("libhwloc15", "hwloc-libs") },
		{ JANSSON_SONAME, INSTALL_("libjansson4", "jansson") },
		{ NUMA_SONAME, INSTALL_("libnuma1", "numactl-libs") },
		{ SMARTCOLS_SONAME, INSTALL_("libsmartcols1", "libsmartcols") },
		{ ZLIB_SONAME, INSTALL_("zlib1g", "zlib") },
	};

	for (size_t i = 0; i < sizeof(packages) / sizeof(packages[0]); i++)
		if (strcmp(packages[i].soname, soname) == 0)
			return packages[i].advice;
	return "";
}

#endif
