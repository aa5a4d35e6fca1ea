#!/bin/bash
# The library inside other programs: across fork, from constructors, and within a shared object.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

archive=$builddir/lib/.libs/libgputopo.a

compile() {
	local command
	read -ra command <<<"${CC:-cc} ${CFLAGS:-} -O0"
	"${command[@]}" -D_GNU_SOURCE -I"$srcdir/include" "$@" -pthread -ldl
}

need_archive() {
	[[ -e $archive ]] || skip "the static library is not built"
}

# host ARGUMENT...: what the two callers in embedding/host.c got, sorted.
host() {
	local sources=$srcdir/tests/package/embedding
	compile -shared -fPIC "$sources/slow-driver.c" -o driver.so
	compile -shared -fPIC "$sources/plugin.c" -o plugin.so
	compile -rdynamic "$sources/host.c" "$archive" -o host

	# The forked child cannot join its parent's thread, which is no leak.
	export TSAN_OPTIONS+=:report_thread_leaks=0
	GPUTOPO_CUDA_LIBRARY=./driver.so ./host "$@" >answers || fail "the host ended with $?"
	answers=$(sort answers | xargs)
}

test_a_child_forked_while_a_library_loads_can_use_it() {
	need_archive
	host load
	is "$answers" "13000 13000"
}

test_a_child_forked_while_cuda_starts_is_told_so() {
	need_archive
	host start
	is "$answers" "1 after-fork"
}

test_a_constructor_may_call_while_another_thread_loads_a_library() {
	need_archive
	host load ./plugin.so
	is "$answers" "13000 13000"
}

test_a_constructor_may_call_while_another_thread_starts_cuda() {
	need_archive
	host start ./plugin.so
	is "$answers" "1 1"
}

exported() {
	nm -D --defined-only "$1" | awk '$3 ~ /^(gputopo|example_main)/ { print $3 }' | xargs
}

test_the_static_library_works_inside_a_shared_object_that_hides_it() {
	need_archive
	machine_a
	compile -shared -fPIC -Dmain=example_main -w "$srcdir/examples/list-devices.c" -o example.so \
		-Wl,--whole-archive "$archive" -Wl,--no-whole-archive -Wl,--exclude-libs,libgputopo.a
	is "$(exported example.so)" example_main
	echo 'int example_main(void); int main(void) { return example_main(); }' >main.c
	compile main.c ./example.so -o main
	has "$(./main)" "Device 3: NVIDIA H100"
}

# One folder stands for the library, which takes too long to build again.
test_the_library_can_be_built_to_export_nothing() {
	local arguments=(-shared -fPIC -fvisibility=hidden -include "$builddir/config.h" -I"$srcdir"/{common,lib} "$srcdir"/{lib/base/set,common/{arena,list}}.c)
	compile "${arguments[@]}" -o open.so
	has "$(exported open.so)" gputopo_set_count
	compile -DGPUTOPO_HIDE_API "${arguments[@]}" -o hidden.so
	is_empty "$(exported hidden.so)"
}

# noted FILE: the libraries in its dlopen notes. An older readelf does not print their text.
noted() {
	local header size
	objcopy -O binary --only-section=.note.dlopen "$1" notes
	for ((offset = 0; offset < $(wc -c <notes); offset += 16 + (size + 3) / 4 * 4)); do
		read -ra header <<<"$(od -An -tu4 -j "$offset" -N 12 notes)"
		size=${header[1]}
		is "${header[0]} ${header[2]}" "4 $((0x407c0c0a))"
		dd if=notes bs=1 skip=$((offset + 16)) count=$((size - 1)) status=none
	done >notes.json
	jq -r '.[] | select(.feature and .description and .priority) | .soname[]' notes.json | sort -u
}

# named FILE: the libraries that its code can open.
named() {
	objcopy -O binary --only-section=.rodata "$1" constants
	strings constants | grep -xE 'lib[-a-z0-9_]+\.so\.[0-9]+' | sort -u
}

test_the_library_notes_every_library_that_it_loads() {
	local library=$builddir/lib/.libs/libgputopo.so
	[[ -e $library ]] || skip "the shared library is not built"
	noted "$library" >list
	# The table of packages to install names the program's own library as well.
	is "$(<list)" "$(named "$library" | grep -v jansson)"
	has "$(<list)" libexpat.so.1
	has "$(<list)" libcuda.so.1
}

test_the_program_notes_every_library_that_it_loads() {
	noted "$dynamic_program" >list
	has "$(<list)" libjansson.so.4
	has "$(<list)" libarchive.so.13
	is_empty "$(named "$dynamic_program" | grep -vxFf list | grep -v 'san\.so' || true)"
}

run_tests
