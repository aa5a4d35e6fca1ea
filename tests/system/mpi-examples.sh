#!/bin/bash
# The examples that place themselves, built against the installed library, under real Open MPI.
# shellcheck source=tests/system/jobs.sh
. "$(dirname "$0")/jobs.sh"

# install_example COMPILER ARGUMENT...: as the program "example".
install_example() {
	need "$1"
	need_gpus
	"${MAKE:-make}" -C "$builddir" prefix="$PWD/prefix" install-{libLTLIBRARIES,{,pkg}includeHEADERS} >log 2>&1 || fail "$(tail log)"
	"$1" -Wall -Werror -pthread -Wl,--as-needed "${@:2}" -o example -Iprefix/include -Lprefix/lib -Wl,-rpath,/usr/local/lib -lgputopo
	copy_to_guest /usr/local/bin example
}

# ranks_print COMMAND LINE...: with no warning. Open MPI is slow to try all its transports.
ranks_print() {
	exits 0 as_user "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm $1"
	is "$(sort <<<"$out")" "$(printf '%s\n' "${@:2}")"
	is_empty "$err"
}

test_the_cxx_rank_has_a_worker_and_a_progress_thread() {
	local lines=("rank 0: device 0, CPUs 0-3" "rank 0: progress on 2-3" "rank 0: worker on 0-1, tiles of 2048 KiB"
		"rank 1: device 1, CPUs 4-7" "rank 1: progress on 6-7" "rank 1: worker on 4-5, tiles of 2048 KiB")
	install_example mpicxx.openmpi -std=c++17 -DOMPI_SKIP_MPICXX "$srcdir/examples/mpi-rank.cc"
	ranks_print "mpirun -n 2 example" "${lines[@]}"
	ranks_print "mpirun -n 2 --bind-to none gputopo run -- example" "${lines[@]}"
}

test_the_fortran_rank_places_itself() {
	install_example mpifort.openmpi prefix/include/gputopo.f90 "$srcdir/examples/mpi-rank.f90"
	ranks_print "mpirun -n 2 example" "rank 0: device 0 at 0000:21:00.0 on node 0, CPUs 0-3, 2 threads" \
		"rank 1: device 1 at 0000:41:00.0 on node 1, CPUs 4-7, 2 threads"
}

test_each_gpu_has_a_pool() {
	install_example cc "$srcdir/examples/pools.c"
	ranks_print example "GPU 0000:21:00.0: worker on "{0-1,2-3} "GPU 0000:41:00.0: worker on "{4-5,6-7}
}

run_on_machine K
