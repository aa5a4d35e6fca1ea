#!/bin/bash
# Real machines' files, from the folder named by GPUTOPO_CORPUS.
# Its MANIFEST.tsv gives each file's counts, and truth.tsv each GPU's place. The files lie in sysfs/,
# hwloc/, nccl/, smi/, mpibind/, more/, pasted/ and h200/.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

corpus=${GPUTOPO_CORPUS:-}

need_corpus() {
	[[ -n $corpus ]] || skip "GPUTOPO_CORPUS is not set"
}

test_every_gpu_is_where_the_truth_has_it() {
	need_corpus
	for file in $(sed 1d "$corpus/truth.tsv" | cut -f1 | uniq); do
		same <(awk -F'\t' -v file="$file" '$1 == file { if ($3 == "0-1") $3 = $4 = $5 = "-"; print $2, $3, $4, $5, $8 }' "$corpus/truth.tsv") \
			<(gputopo --json --from "$corpus/$file" 2>/dev/null | jq -r '.gpus[] | [.pci, .numa_node, .socket, .cpus, .memory_node.id] | map(. // "-") | join(" ")')
	done
}

test_nics_are_among_the_nearest_unless_those_are_down() {
	need_corpus
	while IFS=$'\t' read -r file address _ _ _ nearest _; do
		[[ $nearest != - ]] || continue
		gputopo --json --from "$corpus/$file" 2>/dev/null | jq -en --arg address "$address" --arg nearest "$nearest" 'input | ($nearest | split(",")) as $names |
			(.gpus[] | select(.pci == $address) | .nics | length > 0 and inside($names)) or
			all(.nics[] | select(.name | IN($names[])); .usable == false)' >/dev/null || fail "$file $address"
	done < <(sed 1d "$corpus/truth.tsv")
}

test_every_file_loads_with_its_gpus_cpus_and_nodes() {
	need_corpus
	local count=0
	while IFS=$'\t' read -r file _ _ _ _ _ gpus nodes cpus _; do
		[[ $file =~ ^(sysfs|hwloc|nccl)/ ]] || continue
		is "$file $(json '(.gpus, .nodes | length), (.host.cpus // "" | [splits(",") | select(. != "") | split("-") | map(tonumber) | .[-1] - .[0] + 1] | add // "-")' show --vendor nvidia --from "$corpus/$file")" \
			"$file ${gpus%% *} $nodes $cpus"
		[[ $gpus != 0* ]] || has "$(gputopo --vendor nvidia --from "$corpus/$file" 2>&1)" "No NVIDIA GPU"
		(($(gputopo --from "$corpus/$file" 2>/dev/null | wc -L) <= 100))
		exits 0 gputopo doctor --from "$corpus/$file"
		for command in plan matrix tree "tree --svg picture.svg"; do
			read -ra words <<<"$command"
			exits 0 gputopo "${words[@]}" --from "$corpus/$file"
		done
		count=$((count + 1))
	done <"$corpus/MANIFEST.tsv"
	((count > 0))
}

test_files_of_jobs_and_of_other_vendors() {
	need_corpus
	[[ -d $corpus/more ]] || skip "the corpus has no folder more/"
	is "$(json '.gpus[].numa_node' show --from "$corpus/more/inside-a-job.xml")" "1 2 6 7"
	is "$(json '.gpus | length' show --from "$corpus/more/rccl-mi300x.xml")" 8
}

test_exports_keep_every_node_and_path_class() {
	need_corpus
	for file in "$corpus"/{hwloc,nccl}/*; do
		gputopo export nccl --from "$file" >exported.xml 2>/dev/null
		is "$file $(json '.gpus[] | .pci, .numa_node, .cpus' show --from exported.xml)" "$file $(json '.gpus[] | .pci, .numa_node, .cpus' show --from "$file")"
		is "$file $(json '.paths[] | .class, .pcie_class' matrix --from exported.xml)" "$file $(json '.paths[] | .class, .pcie_class' matrix --from "$file")"
	done
}

test_lstopo_loads_every_export() {
	need_corpus
	need lstopo-no-graphics
	for file in "$corpus"/{sysfs,hwloc}/* "$corpus"/nccl/{oci-h100,aws-p4d,azure-ndv5}.xml; do
		gputopo export hwloc --from "$file" >exported.xml 2>/dev/null
		exits 0 lstopo-no-graphics -i exported.xml --of console --whole-system
		is "$file $err" "$file "
		is "$file $(json '.paths[].class' matrix --from exported.xml)" "$file $(json '.paths[].class' matrix --from "$file")"
		is "$file $(json '.gpus[] | .pci, .numa_node, .cpus' show --from exported.xml)" "$file $(json '.gpus[] | .pci, .numa_node, .cpus' show --from "$file")"
	done
}

test_turin_matrix_equals_nvidia_smi() {
	need_corpus
	same <(awk '/^GPU/ { print $1, $2, $3, $4, $5, $6, $7 }' "$corpus/smi/turin-4xh200.topo.txt") \
		<(gputopo matrix --from "$corpus/hwloc/turin-4xh200-nvml.xml" | awk '/^GPU/ { print $1, $2, $3, $4, $5, $(NF - 2), $(NF - 1) }')
}

test_nvlinks() {
	need_corpus
	for version in 2 3; do
		is "$(json '.paths | length, (map(.class) | unique[])' matrix --from "$corpus/hwloc/dgx2-v$version.xml")" "120 NV6"
	done
	is "$(json '.paths[0, 1].class' matrix --from "$corpus/hwloc/power8-gpudistances.xml")" "NV2 SYS"
	is "$(json '.paths[0].class' matrix --from "$corpus/nccl/oci-h100.xml")" NV18
	is "$(json '.paths[0].class' matrix --from "$corpus/nccl/azure-ncv4.xml")" SYS
}

test_hints_place_the_gpus_of_a_flat_machine() {
	need_corpus
	is "$(json '.gpus[].numa_node' show --from "$corpus/hwloc/aws-g5-48xl.xml" --hints "$corpus/nccl/aws-g5-48xl.xml")" "0 0 0 0 1 1 1 1"
	is "$(json '.paths[0].pcie_class' matrix --from "$corpus/hwloc/aws-p4d.xml" --hints "$corpus/nccl/aws-p4d.xml")" PIX
}

# like_mpibind CASE ARGUMENTS...
like_mpibind() {
	same <(grep -A5 "^# $1:" "$corpus/mpibind/expected.coral-lassen" | tail -2 | tr -d '" ') \
		<(gputopo plan --json --from "$corpus/hwloc/coral-lassen.xml" "${@:2}" | jq -r '.ranks | map(.cpus), map(.exports.GPUTOPO_GPU) | join(";")')
}

test_lassen_as_mpibind_places_it() {
	need_corpus
	like_mpibind 1 --ranks 40 --assign block --no-smt
	like_mpibind 2 --ranks 1
	like_mpibind 6 --ranks 2 --gpus-per-rank 2 --no-smt
	like_mpibind 7 --ranks 2 --gpus-per-rank 2
}

test_visible_devices_as_the_real_driver_reads_them() {
	need_corpus
	local uuid=1111abcd-2222-3333-4444-555555555555 variable
	tar xf "$corpus/h200/root.tar.gz"
	sed -i "s/GPU-1.*/GPU-$uuid/" proc/driver/nvidia/gpus/*/information
	while IFS=$'\t' read -r value _ devices; do
		variable=CUDA_VISIBLE_DEVICES
		[[ $value != ORDER=* ]] || variable=CUDA_DEVICE_ORDER
		value=$(sed -e 's/.*\[\(.*\)\]/\1/' -e "s/<uuid>/$uuid/g" -e "s/<first digit>/1/" -e "s/<first 8 digits>/${uuid:0:8}/" \
			-e "s/<UUID IN UPPER CASE>/${uuid^^}/" -e "s/<uuid without dashes>/${uuid//-/}/" <<<"$value")
		is "$value: $(export "$variable=$value" && json '.gpus | map(select(.cuda_ordinal)) | length' show --from .)" "$value: $devices"
	done < <(sed 1d "$corpus/h200/visible-devices.tsv")
}

test_h200_matrix_has_the_bytes_of_nvidia_smi() {
	need_corpus
	same <(gputopo matrix --from "$corpus/h200/root.tar.gz" | sed '/^Legend/q') <(sed -e 's/\x1b\[[0-9]*m//g' -e '/^Legend/q' "$corpus/h200/topo-m.txt")
}

run_tests
