#!/bin/bash
# The examples that place themselves, under real Open MPI.
# shellcheck source=tests/system/jobs.sh
. "$(dirname "$0")/jobs.sh"

# install_example NAME OPTION...
install_example() {
	need mpicc.openmpi
	[[ -e $(mpicc.openmpi --showme:incdirs | cut -d ' ' -f 1)/mpi.h ]] || not_installed "Open MPI's header"
	need_gpus
	mpicc.openmpi "${@:2}" -I"$srcdir/include" -o "$1" "$srcdir/examples/$1.c" \
		-L"$builddir/lib/.libs" -Wl,-rpath,/usr/local/lib -lgputopo
	copy_to_guest /usr/local/bin "$1"
}

# ranks_print COMMAND LINE...: with no warning. Open MPI is slow to try all its transports.
ranks_print() {
	exits 0 as_user "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,sm $1"
	is "$(sort <<<"$out")" "$(printf '%s\n' "${@:2}")"
	is_empty "$err"
}

test_example_places_itself() {
	install_example mpi-place
	ranks_print "mpirun -n 2 mpi-place" "rank 0: GPU 0000:21:00.0, CPUs 0-3" "rank 1: GPU 0000:41:00.0, CPUs 4-7"
}

threaded=("rank 0: GPU 0, CPUs 0-3" "rank 1: GPU 1, CPUs 4-7")

test_threaded_example_places_itself() {
	install_example mpi-threads -fopenmp
	ranks_print "mpirun -n 2 mpi-threads" "${threaded[@]}"
}

# GNU OpenMP binds the main thread to one CPU before main() starts.
test_threaded_example_keeps_its_cpus_where_openmp_binds() {
	install_example mpi-threads -fopenmp
	ranks_print "OMP_PROC_BIND=true mpirun -n 2 --bind-to none gputopo run -- mpi-threads" "${threaded[@]}"
}

run_on_machine K
