#!/bin/bash
# Real AMD machines' files, from the folder named by GPUTOPO_CORPUS. corpus.sh has its layout.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

corpus=${GPUTOPO_CORPUS:-}
export GPUTOPO_OPTIONS='--vendor amd'

need_corpus() {
	[[ -d $corpus/more ]] || skip "GPUTOPO_CORPUS is not set, or has no folder more/"
}

# by_ordinal FILTER ARGUMENT...: the filter's values for each GPU.
by_ordinal() {
	json ".gpus | sort_by(.ordinal)[] | $1" show "${@:2}"
}

# kfd_machine ARCHIVE KEYS BUS...: a made-up machine around a real KFD folder.
kfd_machine() {
	local lines=(host) bus nodes=m/sys/class/kfd/kfd/topology/nodes
	for bus in "${@:3}"; do
		lines+=("amd at=$bus node=$((0x$bus >= 0x80)) $2")
	done
	machine "${lines[@]}"
	mkdir real
	tar xf "$corpus/more/$1" -C real
	rm -r $nodes
	mv "$(find real -name nodes)" $nodes
}

test_tioga_gets_the_masks_of_lumi_and_the_nics_of_frontier() {
	need_corpus
	local from=(--from "$corpus/hwloc/amd-tioga.xml") allowed=1-7,9-15,17-23,25-31,33-39,41-47,49-55,57-63
	is "$(gputopo export slurm-mask "${from[@]}" --cpus $allowed)" \
		0xfe000000000000,0xfe00000000000000,0xfe0000,0xfe000000,0xfe,0xfe00,0xfe00000000,0xfe0000000000
	is "$(json '.ranks[].nics[]' plan "${from[@]}" --cpus $allowed)" "hsi0 hsi0 hsi1 hsi1 hsi2 hsi2 hsi3 hsi3"
}

test_tioga_has_links_whose_number_hwloc_does_not_know() {
	need_corpus
	local from=(--from "$corpus/hwloc/amd-tioga.xml")
	is "$(json '.gpus[4] | .ordinal, .uuid, .gfx, .compute_units, .memory' show "${from[@]}")" \
		"4 GPU-e850aef0615db971 gfx90a 110 $((67092480 << 10))"
	is "$(json '[.paths[] | select((.a_nic or .b_nic) | not) | .class, .bandwidth] | unique[]' matrix "${from[@]}")" "null XGMI"
}

# mpibind_gpus N: the GPUs of each task in mpibind's test of that number.
mpibind_gpus() {
	grep -A5 "^# $1:" "$corpus/more/expected.amd-corona-4gpu" | tail -1 | tr -d '"'
}

test_corona_gets_the_gpus_that_mpibind_expects() {
	need_corpus
	local plan=(plan --from "$corpus/more/amd-corona-4gpu.xml" --assign block)
	local gpus='[.ranks[].exports.GPUTOPO_GPU] | join(";")'
	is "$(json "$gpus" "${plan[@]}" --ranks 48)" "$(mpibind_gpus 1)"
	is "$(json "$gpus" "${plan[@]}" --ranks 1)" "$(mpibind_gpus 2)"
	is "$(json "$gpus" "${plan[@]}" --ranks 2 --gpus-per-rank 2)" "$(mpibind_gpus 3)"
	is "$(json "$gpus" "${plan[@]}" --ranks 8)" "$(mpibind_gpus 11)"
	is "$(json '.ranks[].cpus' "${plan[@]}" --ranks 8 --no-smt --no-fill)" "6-8 9-11 12-14 15-17 30-32 33-35 42-44 45-47"
}

test_corona_has_its_order_and_no_display_chip() {
	need_corpus
	is "$(by_ordinal '.pci[5:7]' --from "$corpus/more/amd-corona-8gpu.xml")" "63 43 03 27 e3 c3 83 a3"
	is "$(by_ordinal '.compute_units' --from "$corpus/more/amd-corona-8gpu.xml")" "60 60 60 60 60 60 60 60"
	is "$(by_ordinal '.minor, .numa_node' --from "$corpus/hwloc/amd-corona-hwloc1.xml")" "128 1 129 2 130 5 131 7"
}

test_rccl_files() {
	need_corpus
	is "$(by_ordinal '.name[13:], .numa_node' --from "$corpus/more/rccl-mi300a.xml")" "MI300A 2 MI300A 3 MI300A 0 MI300A 1"
	is "$(json '.gpus | length, (map(.name, .gfx, .compute_units) | unique[])' show --from "$corpus/more/rccl-mi300x.xml")" \
		"8 304 AMD Instinct MI300X gfx942"
	is "$(json '[.paths[] | select(.class == "XGMI")] | length' matrix --from "$corpus/more/rccl-mi300x.xml")" 28
}

test_every_file_names_the_option_and_loads_with_auto() {
	need_corpus
	for file in "$corpus"/hwloc/amd-* "$corpus"/more/{amd,rccl}-*; do
		is "$(json '(.gpus | length), .warnings[].code' show --vendor nvidia --from "$file")" "0 other-vendor"
		is "$(gputopo show --json --vendor auto --from - <"$file")" "$(gputopo show --json --from "$file")"
		(($(gputopo show --from "$file" | wc -L) <= 100))
	done
}

test_kfd_of_eight_mi210_in_two_hives() {
	need_corpus
	kfd_machine kfd-mi210.tar.gz device=0x740f 03 26 43 63 83 a3 c3 e3
	is "$(by_ordinal '.pci[5:7]')" "63 43 03 26 e3 c3 83 a3"
	is "$(json '(.gpus | map(.compute_units, .gfx) | unique[]), (.warnings | length)' show)" "104 gfx90a 0"
	is "$(gputopo get uuid)" "$(printf GPU-%016x 1801979520617338022)"
	is "$(json '[.paths[] | select(.class == "XGMI") | .bandwidth] | length, unique[]' matrix)" "12 50000000000"
	is "$(json '.gpus[][5:7]' pick 4 --with 4)" "83 a3 c3 e3"
}

test_kfd_of_eight_mi300x_with_63_partitions() {
	need_corpus
	kfd_machine kfd-mi300x-cpx.tar.gz partitions=8 05 27 47 65 85 a7 c7 e5
	is "$(by_ordinal '.ordinal, .partitions')" "0 8 8 8 16 8 24 8 32 8 40 8 48 8 56 7"
	is "$(json '(.gpus | map(.compute_units, .gfx) | unique[]), (.warnings | length)' show)" "304 gfx942 0"
	is "$(json '[.paths[] | select(.class == "XGMI")] | length' matrix)" 28
	is "$(json '.ranks | length, .[62].env.ROCR_VISIBLE_DEVICES' plan --visible only)" "63 62"
}

run_tests
