/* SPDX-License-Identifier: Apache-2.0 */
/* host OBJECT ARGUMENT...: loads an object privately, as Python would, and calls its main(). */
#include <dlfcn.h>
#include <err.h>
#include <string.h>

int main(int argc, char **argv)
{
	void *object = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
	void *symbol = object ? dlsym(object, "main") : NULL;
	int (*its_main)(int argc, char **argv);

	if (!symbol)
		errx(1, "%s", dlerror());
	memcpy(&its_main, &symbol, sizeof(symbol));
	return its_main(argc - 1, argv + 1);
}
