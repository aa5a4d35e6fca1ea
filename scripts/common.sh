# shellcheck shell=sh
# What the scripts share: installing packages, and building into build/.

build_packages="gcc g++ make autoconf automake libtool pkg-config libhwloc-dev libnuma-dev libexpat1-dev libjansson-dev libarchive-dev zlib1g-dev"
log=$PWD/build/build.log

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

# logged COMMAND...: ends the script if the command fails, and only then shows its output.
logged() {
	"$@" >>"$log" 2>&1 && return
	tail -n 30 "$log"
	echo "The build failed. All of its output is in build/build.log."
	exit 1
}

# prepare [PACKAGE...]: installs what the build needs and those packages, and configures in build/.
prepare() {
	# shellcheck disable=SC2086 # a list of words
	install_packages $build_packages "$@"
	echo "Building in build/"
	mkdir -p build
	: >"$log"
	if [ -e config.status ]; then
		echo "Cleaning the build in the source tree first, since Autoconf cannot have both."
		make -s distclean >/dev/null
	fi
	[ -e configure ] || logged autoreconf -i
	logged env -C build ../configure
}

# build [PACKAGE...]: the same, and builds.
build() {
	prepare "$@"
	logged make -C build -j"$(nproc)"
}

# make_tarball FOLDER [PACKAGE...]: empties the folder and puts a source tarball there. Sets $version.
make_tarball() {
	folder=$1
	shift
	prepare "$@"
	logged make -C build dist
	version=$(sed -n 's/^PACKAGE_VERSION = //p' build/Makefile)
	rm -rf "$folder"
	mkdir -p "$folder"
	cp "build/gputopo-$version.tar.gz" "$folder"
}

# Sites often install Slurm themselves, so this asks the compiler and not the package manager.
has_slurm_header() {
	echo '#include <slurm/spank.h>' | cc -E - >/dev/null 2>&1
}
