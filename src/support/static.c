/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A static program starts much sooner, and runs in any container, but it cannot load a library. So
 * the same objects are linked twice, and the static program hands such work to the dynamic one.
 */
#include "support/support.h"

#include <dlfcn.h>
#include <sys/auxv.h>

static char **command_line;

void remember_command_line(char **argv)
{
	command_line = argv;
}

void hand_over(void)
{
	bool has_loader = getauxval(AT_BASE) != 0;

	/* Anybody can put another file beside a link to a set-uid program. */
	if (has_loader || getauxval(AT_SECURE))
		return;

	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	char *own_path = realpath((const char *)getauxval(AT_EXECFN), NULL);
	if (own_path)
		execv(format("%s-dynamic", own_path), command_line);
	free(own_path);
}

/* The linker puts these in place of libc's. NOLINTBEGIN(*-reserved-identifier, cert-dcl*) */
void *__wrap_dlopen(const char *file, int flags);
const char *__wrap_dlerror(void);

void *__wrap_dlopen(const char *file, int flags)
{
	(void)file;
	if (!(flags & RTLD_NOLOAD))
		hand_over();
	return NULL;
}

const char *__wrap_dlerror(void)
{
	return "this gputopo is static, and cannot start gputopo-dynamic, which belongs beside it";
}
/* NOLINTEND(*-reserved-identifier, cert-dcl*) */
