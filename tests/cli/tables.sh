#!/bin/bash
# The text of `nvidia-smi topo -m`, and of our own `matrix`, as a source.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

table() {
	printf '%b\n' '\tGPU0\tGPU1\tGPU2\tNIC0\tNIC1\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID' \
		'GPU0\t X \tSYS\tSYS\tPIX\tSYS\t0-3,16-19\t0\t\tN/A' \
		'GPU1\tSYS\t X \tNV4\tSYS\tPXB\t8-11,24-27\t2\t\t5' \
		'GPU2\tSYS\tNV4\t X \tSYS\tNODE\t8-11,24-27\t2\t\tN/A' \
		'NIC0\tPIX\tSYS\tSYS\t X \tSYS\t\t\t\t' \
		'NIC1\tSYS\tPXB\tNODE\tSYS\t X \t\t\t\t' \
		'' 'Legend:' '' '  X    = Self' '  NV#  = Some links' '' 'NIC Legend:' '' '  NIC0: ib3' '  NIC1: ib10'
}

# What the table on standard input is taken to say.
reading() {
	cat >pasted
	json '.gpus[] | .numa_node, .cpus, .memory_node.id, .nics[]' show --from pasted
	json '.paths[].class' matrix --from pasted
}

test_gpus_with_the_same_cpus_divide_them_where_the_table_has_no_nodes() {
	printf '%b\n' '\tGPU0\tGPU1\tGPU2\tCPU Affinity' 'GPU0\t X \tPIX\tSYS\t0-7' 'GPU1\tPIX\t X \tSYS\t0-7' \
		'GPU2\tSYS\tSYS\t X \t8-15' '' Legend: >pasted
	is "$(json '.ranks[] | .cpus, .mem_policy' plan --from pasted)" "0-3 none 4-7 none 8-15 none"
}

test_a_rank_may_have_one_gpu_with_a_node_and_one_with_only_cpus() {
	printf '%b\n' '\tGPU0\tGPU1\tCPU Affinity\tNUMA Affinity' 'GPU0\t X \tSYS\t0-3\t0' 'GPU1\tSYS\t X \t4-7\tN/A' >pasted
	is "$(json '.ranks[].cpus' run --dry-run --from pasted 2>/dev/null)" 0-7
}

test_every_command_gives_what_the_table_says() {
	is "$(table | reading | xargs)" \
		"0 0-3,16-19 null ib3 2 8-11,24-27 5 ib10 2 8-11,24-27 null ib10 SYS SYS PIX SYS NV4 SYS PXB SYS NODE SYS"
	same <(table | sed 6q) <(gputopo matrix --from pasted | sed -n 1,6p)
	is "$(gputopo pick 2 --from pasted) $(gputopo pick 2 --with GPU0 --from pasted | cut -c1)" "1,2 0"
	is "$(json '.ranks[].cpus' plan --from pasted)" "0-3,16-19 8-11 24-27"
	is "$(json '.nics[].numa_node' show --from pasted)" "0 2"
	for command in tree "tree --svg picture.svg" doctor "export prometheus" "diff pasted"; do
		read -ra words <<<"$command"
		exits 0 gputopo "${words[@]}" --from pasted
	done
}

test_what_the_table_does_not_say_stays_unknown() {
	table >pasted
	is "$(json '[.gpus[] | .pci, .uuid, .name, .socket, .cpu_cores, .sm_count] | unique[]' show --from pasted)" null
	is "$(json '[.nics[] | .pci, .usable, .fabric] | unique[]' show --from pasted)" null
	is "$(json '.paths[4] | .a, .b, .pcie_class, .hops, .bandwidth' matrix --from pasted)" "GPU1 GPU2 null null null"
	lacks "$(gputopo export prometheus --from pasted)" gpu_nvlinks
	refuses 3 "no PCI addresses" gputopo export nccl --from pasted
	is "$(table | sed 6q | json '.nics[].name' show --from -)" "null null"
}

test_the_json_fits_the_schema() {
	/usr/bin/python3 -c 'import jsonschema' 2>/dev/null || not_installed python3-jsonschema
	table >pasted
	for command in "show --explain" matrix plan "pick 1" tree; do
		read -ra words <<<"$command"
		gputopo "${words[@]}" --json --from pasted 2>/dev/null |
			/usr/bin/python3 "$srcdir/tests/package/validate.py" "$srcdir/data/schema.json" "${words[0]}"
	done
}

test_however_it_was_pasted_or_saved() {
	local expected change
	expected=$(table | reading)
	while read -r change; do
		is "$change: $(table | eval "$change" | reading)" "$change: $expected"
	done <<-'END'
		expand
		tr -s '\t ' ' '
		sed 's/^/> /'
		sed 's/^/>>/'
		sed 's/^/# /'
		sed 's/^/12:00:01 [node7] /'
		sed 's/$/\r/'
		sed 's/$/\r\r/'
		tr '\n' '\r'
		sed G
		sed '1s/^/\xef\xbb\xbf/'
		sed 's/$/\r/' | iconv -t UTF-16
		expand | sed 's/ /\xc2\xa0/g'
		sed '1s/GPU0.*/\x1b[4m&\x1b[0m/'
		sed '1s/GPU0.*/[4m&[0m/'
		sed 's/SYS/SOC/g'
		sed '3s/$/\x00/'
		sed '1i<details><summary>My GPU0 is slow</summary>'
		sed '1i\\tGPU0\tGPU1\nGPU0\tX\tOK\nGPU1\tOK\tX\n'
		sed -E '1,6{s/\t\t/\t/; s/\t/ | /g; s/.*/| & |/}; 1a|---|:-:|'
		sed -E '1,4s/^(([^\t]*\t){6})(.*)/\3\t\1/'
		gzip
	END
}

# places TITLES FIRST SECOND: the nodes and CPUs of two GPUs whose rows end so.
places() {
	printf '%s\n' "GPU0 GPU1 $1" "GPU0 X PHB $2" "GPU1 PHB X $3" | json '.gpus[] | .numa_node, .cpus' show --from -
}

test_affinities_that_are_blank_or_absent() {
	local all="CPU Affinity NUMA Affinity GPU NUMA ID"
	is "$(places "$all" N/A N/A)" "null null null null"
	is "$(places "$all" "0-7 0 N/A" "8-15 N/A")" "0 0-7 null 8-15"
	is "$(places "$all" "0-7 0-1 N/A" "3 N/A")" "null 0-7 null null"
	is "$(places "CPU Affinity" 0-3 4-7)" "null 0-3 null 4-7"
	is "$(places "" "" "")" "null null null null"
}

test_older_tables_name_their_nics_in_the_header() {
	is "$(printf '%s\n' "GPU0 ib1 ib0 CPU Affinity" "GPU0 X PHB PIX 0-3" "ib1 PHB X PHB" "ib0 PIX PHB X" | reading | xargs)" \
		"null 0-3 null ib0 PIX PHB PHB"
}

test_a_table_that_is_cut_is_refused() {
	local size
	table | sed 6q >whole
	refuses 1 ":4: the table is cut: the row of GPU2" gputopo show --from - < <(head -n 3 whole)
	refuses 1 "the row of GPU1" gputopo show --from - < <(sed 3d whole)
	refuses 1 "with its header" gputopo show --from - < <(sed 1d whole)
	refuses 1 "more rows" gputopo show --from - < <(cut -f 1-3 whole)
	refuses 1 "may be cut" gputopo show --from - < <(sed 's/NV4/NV/' whole)
	printf 'GPU0 GPU1 CPU Affinity\nGPU0 X PIX 0-3,16-19\nGPU1 PIX X 0-3,1' >short
	refuses 1 "ends early" gputopo show --from short

	printf '\tGPU0\tGPU1\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\nGPU0\t X \tNV12\t0-15,32-47\t0\t\tN/A\nGPU1\tNV12\t X \t16-31,48-63\t1\t\tN/A' >whole
	for ((size = 1; size < $(wc -c <whole); size++)); do
		head -c $size whole >part
		exits 1 gputopo show --from part
	done
}

test_a_second_table_is_not_mixed_in() {
	{ table | sed 6q && table; } >two
	is "$(json '.nics[].name, .warnings[].code' show --from two)" "null null source-partial"
}

test_broken_xml_is_not_taken_for_the_table_in_its_comment() {
	{ echo '<system><!--' && table && echo '--><cpu'; } >broken.xml
	exits 1 gputopo show --from broken.xml
}

test_our_own_matrix_reads_back() {
	machine_a gpus='nvlinks=switch*18'
	gputopo matrix >printed
	same printed <(gputopo matrix --from printed)
	is "$(json '.gpus[] | .numa_node, .cpus, .nics' show --from printed)" "$(json '.gpus[] | .numa_node, .cpus, .nics' show)"
	is "$(gputopo matrix --no-driver 2>/dev/null | json .nvlink_known matrix --from -)" false

	machine "host cores=2" "amd at=83 node=1 xgmi=03*2" "amd at=03 node=0 xgmi=83*2"
	gputopo matrix >printed
	same printed <(gputopo matrix --from printed)
	is "$(ROCR_VISIBLE_DEVICES=1 gputopo get numa_node --from printed)" 0
	refuses 1 "--vendor amd" gputopo show --vendor nvidia --from printed
}

test_real_tables() {
	local folder=${GPUTOPO_CORPUS:-}/pasted name gpus nics nodes cpus path count=0
	[[ -e $folder/TRUTH.tsv ]] || skip "the corpus has no pasted tables"
	while IFS=$'\t' read -r name gpus nics nodes cpus path _; do
		is "$name $(json '(.gpus, .nics | length), (.gpus[].numa_node, .gpus[].cpus | . // "-")' show --from "$folder/$name.txt")" \
			"$name $gpus $nics $nodes $cpus"
		[[ $path == - ]] || is "$(json '.paths[0].class' matrix --from "$folder/$name.txt")" "$path"
		[[ $cpus == -* ]] || exits 0 gputopo plan --from "$folder/$name.txt"
		count=$((count + 1))
	done < <(sed 1d "$folder/TRUTH.tsv")
	((count > 0))
}

run_tests
