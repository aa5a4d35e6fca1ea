# shellcheck shell=bash
# The steps of .ci/run. All but the first need that one to have run.

jobs=-j$(nproc)

# quietly LOG COMMAND...: shows the output only if the command fails.
quietly() {
	"${@:2}" >"$1" 2>&1 && return
	grep -v '^PASS' "$1" | tail -n 100
	return 1
}

# variant NAME TARGET CONFIGURE_ARGUMENT...: one more build, in build/NAME.
# If $only is set, "check" runs just those tests.
variant() {
	local top=$PWD folder=build/$1
	mkdir -p "$folder"
	(cd "$folder" && quietly configure.out "$top/configure" --without-cuda --without-slurm "${@:3}")
	if ! quietly "$folder/make.out" make -C "$folder" "$jobs" "$2" ${only:+"TESTS=$only"}; then
		grep -A20 '^not ok\|Sanitizer' "$folder/test-suite.log" | head -n 200
		return 1
	fi
	sed -En '/^# (PASS|SKIP)/p' "$folder/make.out" | xargs -r
}

# The README's command, in an optimised build that may have no warning.
step_tests() {
	# With these headers, configure finds that it can build the plugin.
	install_packages libslurm-dev
	CFLAGS='-g -O2 -Werror' scripts/test
}

# No test of the program passes if that does nothing, or if it answers and then crashes.
step_false() {
	tests/support/false-programs build
}

step_lint() {
	install_packages git clang clang-format clang-tidy shellcheck pyflakes3 pycodestyle mypy mandoc libopenmpi-dev libomp-dev
	local flags=(-std=c11 -include build/config.h -Iinclude -Icommon -Ilib -Isrc -Ioci -Itests/support '-DSAMPLE_DIRECTORY=""' -isystem "$(pkg-config --variable=includedir ompi-c)")

	git ls-files '*.[ch]' '*.cc' '*.cu' '*.hpp' | xargs clang-format --dry-run --Werror
	git grep -lE '^#!/bin/(ba)?sh|^# shellcheck shell=' -- ':!*.md' | xargs shellcheck -x
	git ls-files '*.py' | xargs pyflakes3
	git ls-files '*.py' | xargs pycodestyle --max-line-length=100
	mypy --strict
	mandoc -T lint -W warning docs/*.[1-7]

	# This runs the static analyzer too. tests/headers needs NVIDIA's headers: see step_checked.
	git ls-files '*.c' ':!tests/headers' | quietly build/tidy.out xargs -I{} -P"$(nproc)" clang-tidy --quiet {} -- "${flags[@]}"
	git ls-files '*.cc' ':!tests/headers' | quietly build/tidy.out xargs -I{} -P"$(nproc)" clang-tidy --quiet {} -- -std=c++17 -DOMPI_SKIP_MPICXX "${flags[@]:1}"
}

# All tests again, in one build that checks more: it has the sanitizers for addresses and undefined
# behaviour, counts the lines that run, and has the newest hwloc and NVIDIA's headers from conda-forge.
step_checked() {
	local prefix=$PWD/build/conda
	install_packages gcovr clang-tidy
	quietly build/conda.out micromamba create -y -p "$prefix" -c conda-forge libhwloc cuda-nvml-dev cuda-cudart-dev
	mkdir -p "$prefix/hwloc-only"
	sed '/^Requires.private/d' "$prefix/lib/pkgconfig/hwloc.pc" >"$prefix/hwloc-only/hwloc.pc"
	echo "hwloc $(pkg-config --modversion "$prefix/hwloc-only/hwloc.pc")"

	# Threads would lose counts without atomic updates.
	local checks='-O1 -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all --coverage -fprofile-update=atomic'
	variant checked check CC=gcc --with-cuda="$prefix" --with-nvml="$prefix" --disable-static-run \
		CFLAGS="$checks" CXXFLAGS="$checks" \
		PKG_CONFIG_PATH="$prefix/hwloc-only" HWLOC_LIBS="-L$prefix/lib -Wl,-rpath,$prefix/lib -lhwloc"

	# gcov can print a negative count for a branch, which gcovr cannot parse. Only lines count here.
	gcovr -r . build/checked/lib --filter lib/ --gcov-ignore-parse-errors --fail-under-line 90 --print-summary -o build/checked/lines.txt
	for file in tests/headers/*; do
		quietly build/tidy.out clang-tidy --quiet "$file" -- -Iinclude -Icommon -Ilib -Itests/support -isystem "$prefix"/targets/*/include
	done
}

step_thread() {
	install_packages clang libclang-rt-dev
	# Only these start threads.
	local only='tests/bin/bind tests/bin/driver tests/bin/load tests/bin/model tests/package/embed.sh'
	variant thread check CC=clang CFLAGS='-O0 -g -Werror -fsanitize=thread'
}

# cross DEBIAN_NAME TRIPLET QEMU_NAME: the target's libraries are unpacked beside the build, not installed.
cross() {
	local root=$PWD/build/$1-root
	local apt=(apt-get -qq "-oAPT::Architecture=$1" "-oAPT::Architectures=$1" "-oDir::State::Lists=$root/lists" -oDir::State::Status=/dev/null -oAPT::Sandbox::User=root)
	local libraries=$root/usr/lib/$2
	# Emulation makes the two that repeat the same work thousands of times too slow.
	# shellcheck disable=SC2016 # for make
	local only='$(filter-out tests/bin/faults tests/bin/ranks,$(unit_tests))'

	install_packages qemu-user "gcc-$2" "libc6-dev-$1-cross"
	mkdir -p "$root/lists/partial" "$root/partial"
	"${apt[@]}" update
	(cd "$root" && "${apt[@]}" download check libsubunit-dev libsubunit0 libhwloc-dev libhwloc15 libudev1 libnuma1 libexpat1 \
		libjansson-dev libjansson4)
	# libarchive needs many libraries in turn. The C library is the cross compiler's own.
	"${apt[@]}" "-oDir::Cache::Archives=$root" install -y --download-only --no-install-recommends libarchive13 >/dev/null
	rm "$root"/libc6_*.deb
	for package in "$root"/*.deb; do
		dpkg -x "$package" "$root"
	done
	EMULATOR="qemu-$3 -L /usr/$2 -E LD_LIBRARY_PATH=$libraries:$root/lib/$2" \
		variant "$1" check --host="$2" PKG_CONFIG=pkg-config CFLAGS='-O1 -Werror' \
		HWLOC_CFLAGS="-isystem $root/usr/include/$2" HWLOC_LIBS="-L$libraries -Wl,-rpath-link,$libraries -lhwloc" \
		JANSSON_LIBS="-L$libraries -ljansson" CHECK_LIBS="-L$libraries -lcheck_pic -lsubunit -lm"
}

step_cross() {
	cross arm64 aarch64-linux-gnu aarch64
	cross ppc64el powerpc64le-linux-gnu ppc64le
}

step_abi() {
	install_packages abigail-tools
	make -s -C build check-abi
}

step_fuzz() {
	install_packages clang libclang-rt-dev
	tests/fuzz/run build -seed=1 -runs=10000
}

step_system() {
	install_packages qemu-system-x86 xz-utils python3 openmpi-bin libopenmpi-dev gfortran libomp-dev iproute2 ucx-utils hwloc-nox \
		prometheus prometheus-node-exporter curl
	# The guests' packages come from the mirror that apt's lists name.
	apt-get update -qq
	if ! quietly build/system.out make -C build "$jobs" check-system; then
		grep -A20 '^not ok' build/test-suite.log | head -n 200
		return 1
	fi
	grep -E '^(SKIP|# (PASS|SKIP))' build/system.out
}

step_frameworks() {
	install_packages iproute2
	export FRAMEWORKS=$PWD/build/frameworks
	quietly build/conda.out micromamba create -y -p "$FRAMEWORKS" -c conda-forge \
		python=3.12 pytorch-cpu lightning accelerate ray-core dask-core distributed
	if ! quietly build/frameworks.out make -C build check-frameworks; then
		grep -A40 '^not ok' build/test-suite.log | head -n 200
		return 1
	fi
	grep -E '^(PASS|SKIP)' build/frameworks.out
}

step_wheel() {
	install_packages git python3-pip python3-wheel python3-venv
	quietly build/wheel.out make -C build check-wheel
	grep -E '^(PASS|SKIP)' build/wheel.out
}

step_package() {
	install_packages cmake git
	# install.sh shows that the tarball has every file, so one script of tests is enough here.
	quietly build/distcheck.out make -C build "$jobs" distcheck DISTCHECK_CONFIGURE_FLAGS=CFLAGS=-O0 TESTS=tests/package/manual.sh
	quietly build/install.out make -C build check-install CFLAGS=-O0
	grep -E '^(PASS|SKIP)' build/install.out
}

step_distributions() {
	install_packages lintian debootstrap
	scripts/debs
	scripts/rpms
	quietly build/packages.out make -C build check-TESTS TESTS=tests/package/packages.sh
	grep -E '^(PASS|SKIP)' build/packages.out
}
