/* SPDX-License-Identifier: Apache-2.0 */
/*
 * An OpenMP runtime remembers the CPUs of its start, and puts new threads and forked children back
 * there. No call changes them: omp_pause_resource_all() leaves GNU's as they are, and LLVM's
 * runtime crashes in a critical section after it. So we point the runtime's own references to
 * libc's affinity calls at the functions here, which correct a mask that is out of date.
 */
#include "bind/bind.h"

#include <dlfcn.h>
#include <pthread.h>

/* The mask to pass on in place of the one that a runtime asks for. It has the same size. */
static const void *corrected(struct arena *arena, const void *mask, size_t size)
{
	const struct gputopo_set *bound = gputopo__bound_cpus();
	size_t words = size / sizeof(long);
	const struct gputopo_set *callers;

	if (!mask || size % sizeof(long) || gputopo__affinity_get(arena, 0, &callers) < 0)
		return mask;

	/* A thread that lies elsewhere has been moved by somebody else since. */
	if (!gputopo_set_includes(bound, callers) ||
	    gputopo__set_last(bound) >= (int)(words * BITS_PER_WORD))
		return mask;

	const struct gputopo_set *asked = gputopo__set_from_bits(arena, mask, words);
	if (gputopo_set_includes(bound, asked) && !gputopo__was_bound_to(asked))
		return mask;

	const unsigned long *bits = gputopo__set_to_bits(arena, bound, words);
	return bits ? bits : mask;
}

/* LLVM's and Intel's runtimes make the system call by its number. */
static long syscall_for_openmp(long number, ...)
{
	struct arena scratch = { 0 };
	void *words[6];
	va_list arguments;

	va_start(arguments, number);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = va_arg(arguments, void *);
	va_end(arguments);
	if (number != SYS_sched_setaffinity)
		return syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);

	long result = syscall(number, words[0], words[1],
			      corrected(&scratch, words[2], (size_t)words[1]));
	int cause = errno;
	gputopo__arena_free(&scratch);
	errno = cause;
	return result;
}

/* GNU's runtime pins a thread that starts a team, and gives the team's threads an attribute. */
static int set_thread_for_openmp(pthread_t thread, size_t size, const cpu_set_t *mask)
{
	SCRATCH struct arena scratch = { 0 };

	return pthread_setaffinity_np(thread, size, corrected(&scratch, mask, size));
}

#ifdef __GLIBC__
static int set_attribute_for_openmp(pthread_attr_t *attribute, size_t size, const cpu_set_t *mask)
{
	SCRATCH struct arena scratch = { 0 };

	return pthread_attr_setaffinity_np(attribute, size, corrected(&scratch, mask, size));
}
#endif

static uintptr_t replacement_for(const char *name)
{
#ifdef __GLIBC__
	if (strcmp(name, "pthread_attr_setaffinity_np") == 0)
		return (uintptr_t)set_attribute_for_openmp;
#endif
	if (strcmp(name, "pthread_setaffinity_np") == 0)
		return (uintptr_t)set_thread_for_openmp;
	return strcmp(name, "syscall") == 0 ? (uintptr_t)syscall_for_openmp : 0;
}

/* glibc has added the base to some of a loaded object's addresses already. */
static void *address_in(const struct openmp *runtime, uintptr_t address)
{
	if (address < runtime->base)
		address += runtime->base;
	return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static const ElfW(Phdr) * segment_of(const struct openmp *runtime, unsigned int type)
{
	for (size_t i = 0; i < runtime->segment_count; i++)
		if (runtime->segments[i].p_type == type)
			return &runtime->segments[i];
	return NULL;
}

static uintptr_t dynamic_value(const struct openmp *runtime, int tag)
{
	const ElfW(Dyn) *entry = address_in(runtime, segment_of(runtime, PT_DYNAMIC)->p_vaddr);

	while (entry->d_tag != DT_NULL && entry->d_tag != tag)
		entry++;
	return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static int write_reference(const struct openmp *runtime, uintptr_t offset, uintptr_t function)
{
	_Atomic uintptr_t *reference = address_in(runtime, offset);
	void *page = address_in(runtime, offset - offset % gputopo__page_size());
	const ElfW(Phdr) *relro = segment_of(runtime, PT_GNU_RELRO);
	uintptr_t end = relro ? relro->p_vaddr + relro->p_memsz : 0;

	/* The loader protects the pages of that segment, except one that it does not fill. */
	bool is_protected =
		relro && offset >= relro->p_vaddr && offset < end - end % gputopo__page_size();

	if (*reference == function)
		return 0;
	if (is_protected && mprotect(page, 1, PROT_READ | PROT_WRITE) < 0)
		return -errno;
	*reference = function;
	if (is_protected)
		mprotect(page, 1, PROT_READ);
	return 0;
}

static void redirect_table(const struct openmp *runtime, int table_tag, int size_tag, int *status)
{
	const ElfW(Sym) *symbols = address_in(runtime, dynamic_value(runtime, DT_SYMTAB));
	const char *names = address_in(runtime, dynamic_value(runtime, DT_STRTAB));
	const ElfW(Rela) *table = address_in(runtime, dynamic_value(runtime, table_tag));
	size_t count = dynamic_value(runtime, size_tag) / sizeof(*table);

	for (size_t i = 0; i < count && *status == 0; i++) {
		const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM((uint64_t)table[i].r_info)];
		uintptr_t function = replacement_for(names + symbol->st_name);

		if (function)
			*status = write_reference(runtime, table[i].r_offset, function);
	}
}

static void redirect(const struct openmp *runtime, void *status)
{
	static pthread_mutex_t protection_lock = PTHREAD_MUTEX_INITIALIZER;
	Dl_info own;

	/* The runtime will call us while the process lives, so dlclose() must not unload us. */
	if (dladdr(&protection_lock, &own))
		dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	pthread_mutex_lock(&protection_lock);
	redirect_table(runtime, DT_JMPREL, DT_PLTRELSZ, status);
	redirect_table(runtime, DT_RELA, DT_RELASZ, status);
	pthread_mutex_unlock(&protection_lock);
}

int gputopo__openmp_confine(struct arena *arena, const struct gputopo_set *cpus)
{
	int status = gputopo__note_bound_cpus(cpus);

	if (status < 0)
		arena->failed = true;
	else
		gputopo__visit_openmp(arena, redirect, &status);
	return status;
}
