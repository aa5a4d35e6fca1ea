#!/bin/bash
# The stated limits, output that cannot be written, and set-uid programs.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

# Gives the rest of this shell 256 MiB.
limit_memory() {
	# Sanitizers reserve terabytes of address space.
	grep -qE '__[at]san_init' "$program" || ulimit -v 262144
}

# past LIMIT SOURCE: the refusal names the limit, within that memory.
past() {
	(limit_memory && refuses 1 "$1" gputopo --from "$2")
}

test_the_export_of_16000_cpus_fits_in_memory() {
	local mask
	mask=$(printf '0xffffffff,%.0s' {2..500})0xffffffff
	cat >large.xml <<-END
		<topology version="2.0"><object type="Machine" cpuset="$mask">
		<object type="NUMANode" os_index="0" cpuset="$mask"/></object></topology>
	END
	limit_memory
	is "$(gputopo export hwloc --from large.xml | grep -c 'type="PU"')" 16000
}

test_xml_limits() {
	echo '<system>' >large.xml
	truncate -s 65M large.xml
	past "64 MiB" large.xml
	printf '<a>%.0s' {1..129} >deep.xml
	past "128 levels" deep.xml
	echo '<!DOCTYPE a [<!ENTITY b SYSTEM "text">]><a>&b;</a>' >entity.xml
	past "entity declarations" entity.xml
	{ echo '<a>' && yes '<b/>' | head -1000001; } >wide.xml
	past "1,000,000 elements" wide.xml
}

test_pipes_and_compressed_files_have_the_same_limits() {
	past "64 MiB" <(echo '<system>' && yes '')
	past "64 MiB" <(cat /dev/zero)
	{ echo '<system>' && head -c 65M /dev/zero; } | gzip -1 >large.xml.gz
	past "64 MiB" large.xml.gz
	truncate -s 513M large
	refuses 1 "512 MiB" gputopo --from <(tar cf - large 2>/dev/null)
}

test_machine_limits() {
	machine "host cores=1"
	echo 0-4096 >"$node/online"
	past "4096 nodes" m
	echo 0-65536 >"$cpu/online"
	past "65536 CPUs" m
	machine "host cores=1"
	seq -f "$driver/gpus/%04g:00:00.0" 1025 | xargs mkdir -p
	past "limit of 1024" m
	rmdir "$driver/gpus/1025:00:00.0"
	is "$(json '.gpus | length' show --from m)" 1024
}

test_machine_limits_in_xml() {
	echo '<system><cpu numaid="4096"/></system>' >nodes.xml
	past "4096 nodes" nodes.xml
	echo "<system><cpu numaid='0' affinity='1$(printf ',%.0s' {1..2048})0'/></system>" >cpus.xml
	past "65536 CPUs" cpus.xml
	{ echo '<system><cpu numaid="0">' && seq -f '<pci busid="%04g:00:00.0" class="0x030200"/>' 1025 && echo '</cpu></system>'; } >gpus.xml
	past "limit of 1024" gpus.xml
	{ echo '<system><cpu numaid="0">' && seq -f '<pci busid="%g:00:00.0"/>' 40000 -1 1 && echo '</cpu></system>'; } >functions.xml
	past "limit of 32768" functions.xml
}

test_archive_limits() {
	truncate -s 513M large
	tar cSf large.tar large
	past "512 MiB" large.tar

	# One header, over and over: gzip streams may follow each other.
	: >member
	tar cf - member | head -c 512 >headers
	for _ in {1..10}; do
		cat headers headers >twice
		mv twice headers
	done
	gzip headers
	yes headers.gz | head -489 | xargs cat >many.tar.gz
	refuses 1 "500,000 members" gputopo --from many.tar.gz
}

test_a_full_disk_is_a_failure() {
	machine_a
	for command in show "show --json" "get cpus" plan matrix "export nccl" "tree --svg -" "capture -" --help; do
		read -ra words <<<"$command"
		exits 1 sh -c 'exec "$@" >/dev/full' - gputopo "${words[@]}"
		has "$err" "No space left"
	done
	refuses 1 "No space left" gputopo tree --svg /dev/full
	[[ -c /dev/full ]]
}

test_a_closed_pipe_is_a_failure() {
	machine_a
	exits 141 bash -o pipefail -c 'env --default-signal=PIPE gputopo plan --ranks 20000 | true'
	refuses 1 "Broken pipe" bash -o pipefail -c 'env --ignore-signal=PIPE gputopo plan --ranks 20000 | true'
}

test_set_uid_programs_ignore_redirections() {
	machine "host cores=1 model=Redirected" "gpu at=01 node=0"
	make_set_uid_copy
	chmod -R a+rwX "$scratch"
	has "$(gputopo get host.cpu_model)" Redirected
	lacks "$(may_exit 3 watched ./gputopo get host.cpu_model 2>&1)" Redirected
	has "$(GPUTOPO_CUDA_LIBRARY=/redirected may_exit 1 gputopo cuda 2>&1)" /redirected
	lacks "$(GPUTOPO_CUDA_LIBRARY=/redirected may_exit 1 watched ./gputopo cuda 2>&1)" /redirected
}

test_a_pipe_that_is_read_twice_names_its_limit() {
	truncate -s 65M large
	refuses 1 "limit of 64 MiB" gputopo capture --from <(tar cf - large 2>/dev/null) c.tar.gz
}

run_tests
