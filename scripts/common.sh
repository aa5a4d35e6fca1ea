# shellcheck shell=sh
# What the scripts share: installing packages, and building into build/.

build_packages="gcc g++ make autoconf automake libtool pkg-config libhwloc-dev libnuma-dev libexpat1-dev libjansson-dev libsmartcols-dev libarchive-dev"

# install_packages NAME...: on Debian and Ubuntu, installs those that are missing.
install_packages() {
	if ! command -v apt-get >/dev/null; then
		echo "This is not Debian or Ubuntu. If what follows fails, install your system's counterparts of: $*"
		return
	fi
	missing=
	for package; do
		dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
	done
	[ -n "$missing" ] || return 0

	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	echo "Installing${sudo:+, through sudo}:$missing"
	$sudo apt-get update -qq
	# shellcheck disable=SC2086 # a list of words
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >/dev/null
}

# build [PACKAGE...]: installs what the build needs and those packages, and builds.
build() {
	# shellcheck disable=SC2086 # a list of words
	install_packages $build_packages "$@"
	echo "Building in build/"
	mkdir -p build
	if [ -e config.status ]; then
		echo "Cleaning the build in the source tree first, since Autoconf cannot have both."
		make -s distclean >/dev/null
	fi
	if ! { { [ -e configure ] || autoreconf -i; } && (cd build && ../configure) && make -C build -j"$(nproc)"; } >build/build.log 2>&1; then
		tail -n 30 build/build.log
		echo "The build failed. All of its output is in build/build.log."
		exit 1
	fi
}
