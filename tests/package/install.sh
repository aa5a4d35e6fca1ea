#!/bin/bash
# Installing as a centre would, into a fresh prefix, and using that after it has moved and
# with the source gone.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

tarball=$builddir/gputopo-$("$program" --version | cut -d' ' -f2).tar.gz

test_from_the_tarball() {
	need cmake g++ pkg-config
	mkdir source
	tar xf "$tarball" -C source --strip-components 1
	(cd source && ./configure --prefix="$OLDPWD/first-place" && make -j"$(nproc)" install) >log 2>&1 || fail "$(tail log)"
	rm -rf source
	mv first-place prefix
	has_no_dead_link prefix/share/doc/gputopo
	cp -R prefix/share/doc/gputopo/examples .
	export PATH=$PWD/prefix/bin:/usr/bin:/bin PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
	hash -r
	machine_a

	is "$(gputopo get cpus 3)" 16-31,48-63
	is "$(gputopo get numa_node 7 --from sample:server)" 1
	is "$(GPUTOPO_OPTIONS=--runtime=echo gputopo-runc start id)" "start id"
	ls prefix/share/{man/man1/gputopo{,-runc}.1,man/man3/libgputopo.3,gputopo/schema.json,bash-completion/completions/gputopo,zsh/site-functions/_gputopo} >/dev/null

	local shared static
	read -ra shared <<<"$(pkg-config --cflags --libs gputopo) -Wl,-rpath,$PWD/prefix/lib"
	read -ra static <<<"$(pkg-config --static --cflags --libs gputopo | sed 's/-lgputopo/-l:libgputopo.a/')"
	for compiler in gcc g++; do
		for example in pools list-devices locality; do
			$compiler examples/$example.c -o $example-shared "${shared[@]}"
			$compiler examples/$example.c -o $example-static "${static[@]}"
		done
		for kind in shared static; do
			has "$(./locality-$kind)" "CUDA cores: 16896"
			has "$(./list-devices-$kind)" "Device 3: NVIDIA H100"
		done
		has "$(ldd locality-shared)" "$PWD/prefix/lib/libgputopo.so.2"
		lacks "$(ldd locality-static)" libgputopo
	done

	(cmake -S examples -B cmake -DCMAKE_PREFIX_PATH="$PWD/prefix" && cmake --build cmake) >log 2>&1 || fail "$(tail log)"
	has "$(cmake/locality)" "CUDA cores: 16896"

	taskset -c 0,1 true || skip "CPUs 0 and 1 are not both allowed"
	machine "host sockets=1 cores=2 threads=1" "gpu at=01 node=0" "gpu at=02 node=0"
	is "$(gputopo run --rank 1 --ranks 2 -- sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)" 1
}

test_a_cmake_project_builds_the_library_with_only_libc() {
	need cmake
	machine_a
	without_packages
	(cmake -S "$srcdir/examples/vendored" -B cmake -DGPUTOPO_TARBALL="$tarball" && cmake --build cmake -j"$(nproc)") >log 2>&1 || fail "$(tail -n 20 log)"
	has "$(cmake/locality)" "CUDA cores: 16896"
	[[ ! -e cmake/gputopo/bin ]]

	cc -Icmake/gputopo/include "$srcdir/tests/runtime/load.c" cmake/gputopo/lib/libgputopo.a -ldl -pthread -o load
	gputopo export hwloc >m.xml
	gputopo capture m.tar.gz >/dev/null 2>&1
	gzip -dk m.tar.gz
	is "$(./load m)" "4 GPUs"
	refuses 1 "built without expat" ./load m.xml
	refuses 1 "built without zlib" ./load m.tar.gz
	refuses 1 "built without libarchive" ./load m.tar
}

test_the_tarball_has_every_file_of_the_repository() {
	[[ -e $srcdir/.git ]] || skip "this is no git checkout"
	tar tf "$tarball" | cut -d/ -f2- >packed
	git -C "$srcdir" ls-files ':!.ci' ':!.gitignore' >tracked
	has "$(<tracked)" configure.ac
	is_empty "$(grep -vxFf packed tracked || true)"
}

run_tests
