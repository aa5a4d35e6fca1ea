#!/bin/bash
# hwloc XML and NCCL XML as sources.
# shellcheck source=tests/support/machines.sh
. "$(dirname "$0")/../support/machines.sh"

small_machine() {
	machine "host cores=2" "gpu at=1a node=1 switch=16 $*" "gpu at=1b node=1 switch=16" "nic at=1c node=1 switch=16"
}

test_xml_as_people_save_it() {
	small_machine 'nvlinks=1b*2'
	for format in nccl hwloc; do
		gputopo export $format >clean.xml
		{ gputopo --json --from clean.xml && gputopo matrix --json --from clean.xml; } >expected
		{ printf '\xef\xbb\xbf' && sed 's/$/\r/' clean.xml; } >bom.xml
		sed -e "s/\"/'/g" -e 's/^ */\t/' -e '3s/$/ <!-- a note -->/' clean.xml >quotes.xml
		sed -E 's/[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]/\U&/g' clean.xml >upper.xml
		sed 's/UTF-8/UTF-16/' clean.xml | iconv -t UTF-16 >wide.xml
		{ echo && tr -d '\n' <clean.xml; } >line.xml
		for variant in bom quotes upper wide line; do
			same expected <(gputopo --json --from $variant.xml && gputopo matrix --json --from $variant.xml)
		done
	done
}

# broken WORDS XML
broken() {
	printf '%b\n' "$2" >bad.xml
	refuses 1 "bad.xml:$1" gputopo --from bad.xml
}

test_broken_xml_gets_its_line_and_cause() {
	local machine='<topology version="2.0"><object type="Machine" cpuset="0x3">\n' end='</object></topology>'
	broken "2: mismatched tag" '<system>\n<cpu></system>'
	broken "3: the file ends" '<system>\n<cpu numaid="0">'
	broken '2: busid="zz"' '<system><cpu numaid="0">\n<pci busid="zz"/></cpu></system>'
	broken '1: 01:00.0 is listed twice' '<system><cpu numaid="0"><pci busid="01:00.0"/><pci busid="01:00.0"/></cpu></system>'
	broken '1: numaid="x"' '<system><cpu numaid="x"/></system>'
	broken '1: affinity="0-3"' '<system><cpu numaid="0" affinity="0-3"/></system>'
	broken '1: affinity="0xf...f"' '<system><cpu numaid="0" affinity="0xf...f"/></system>'
	broken "1: NCCL XML is" '<system/>'
	broken '1: hwloc XML of version "4.0"' '<topology version="4.0"><object/></topology>'
	broken "1: the topology holds no object" '<topology/>'
	broken "1: the top object has no CPUs" '<topology><object type="Machine"/></topology>'
	broken '2: cpuset="q"' "$machine<object type='Core' cpuset='q'/>$end"
	broken "2: a NUMANode needs" "$machine<object type='NUMANode'/>$end"
	broken "2: pci_type" "$machine<object type='PCIDev' pci_busid='0000:01:00.0'/>$end"
	broken "2: the matrix" "$machine</object><distances2 type='NUMANode' kind='5' nbobjs='2'/></topology>"
}

test_hwloc_xml_of_versions_1_and_3() {
	cat >v1.xml <<-END
		<topology><object type="Machine" cpuset="0x3" online_cpuset="0x3" allowed_cpuset="0x1">
		<distances nbobjs="2" relative_depth="1" latency_base="10.0">
		<latency value="1.0"/><latency value="2.1"/><latency value="2.1"/><latency value="1.0"/></distances>
		<object type="NUMANode" os_index="4" cpuset="0x1"/>
		<object type="NUMANode" os_index="2" cpuset="0x2" local_memory="4096">
		<object type="Socket" os_index="7" cpuset="0x2"><info name="CPUImplementer" value="0x41"/><info name="CPUPart" value="0xd4f"/>
		<object type="Cache" depth="1" cache_type="2" cache_size="1" cpuset="0x2"/><object type="Cache" depth="1" cache_type="1" cache_size="64" cpuset="0x2"/>
		</object><object type="Bridge" bridge_pci="10000:[00-01]">
		<object type="PCIDev" pci_busid="10000:01:00.0" pci_type="0302 [10de:1db1] [0:0] a1"/>
		</object></object></object></topology>
	END
	is "$(json '(.gpus[0] | .pci, .numa_node, .socket, .caches.l1d, .cuda_cores), .host.allowed_cpus, .nodes[0].distances["4"], .host.cpu_model' show --from v1.xml)" \
		"10000:01:00.0 2 7 64 5120 0 21 Arm Neoverse V2"
	small_machine
	gputopo export hwloc | sed -e 's/version="2.0"/version="3.0"/' -e 's/osdev_type="3"/osdev_type="48"/' -e 's/osdev_type="1"/osdev_type="12"/' >v3.xml
	is "$(json '.gpus[1] | .uuid, .nics[]' show --from v3.xml)" "$(uuid 1) mlx5_0"
}

# hwloc_gpu BUS [CHILDREN]: an H100 below a host bridge.
hwloc_gpu() {
	echo "<object type='Bridge' bridge_pci='0000:[$1-$1]'>"
	echo "<object type='PCIDev' pci_busid='0000:$1:00.0' pci_type='0302 [10de:2330]'>${2:-}</object></object>"
}

test_hwloc_xml_of_a_job_that_has_the_cpus_of_one_node() {
	cat >job.xml <<-END
		<topology version="2.0"><object type="Machine" cpuset="0x3" nodeset="0x7">
		<object type="Package" os_index="0" cpuset="0x3" nodeset="0x3">
		<object type="Group" cpuset="0x3" nodeset="0x1">
		<object type="NUMANode" os_index="0" cpuset="0x3" local_memory="4096"/>$(hwloc_gpu 10)</object>
		<object type="Group" cpuset="0x0" nodeset="0x2">
		<object type="NUMANode" os_index="1" cpuset="0x0" local_memory="4096"/>$(hwloc_gpu 20)</object>
		$(hwloc_gpu 30)</object>
		<object type="Package" os_index="1" cpuset="0x0" nodeset="0x4">
		<object type="NUMANode" os_index="2" cpuset="0x0" local_memory="4096"/>$(hwloc_gpu 40)</object>
		</object></topology>
	END
	is "$(json '(.gpus[] | .numa_node, .cpus), .nodes[1].kind, .warnings[0].code' show --from job.xml)" \
		"0 0-1 1 null null null 2 null null source-partial"
	lacks "$(gputopo plan --from job.xml 2>&1)" "no host memory"
}

test_hwloc_xml_of_a_job_that_has_the_memory_of_one_node() {
	cat >job.xml <<-END
		<topology version="2.0"><object type="Machine" cpuset="0x3" nodeset="0x1" complete_nodeset="0x3">
		<object type="Package" os_index="0" cpuset="0x1" nodeset="0x1"><object type="NUMANode" os_index="0" cpuset="0x1"/></object>
		<object type="Package" os_index="1" cpuset="0x2" nodeset="0x0" complete_nodeset="0x2">$(hwloc_gpu 40)</object>
		</object></topology>
	END
	is "$(json '.gpus[0].numa_node, .warnings[].code' show --from job.xml)" "1 source-partial"
}

test_hwloc_xml_of_version_1_with_one_node() {
	echo "<topology><object type='Machine' cpuset='0xf' local_memory='8192'>$(hwloc_gpu 10)</object></topology>" >one.xml
	is "$(json '(.gpus[0] | .numa_node, .cpus), .nodes[].memory, .warnings[]' show --from one.xml)" "0 0-3 8192"
}

test_hwloc_xml_with_units() {
	cat >units.xml <<-END
		<topology version="3.0"><object type="Machine" cpuset="0x1">
		<object type="NUMANode" os_index="0" cpuset="0x1" local_memory="2GiB"/>
		<object type="NUMANode" os_index="1" cpuset="0x1" local_memory="2 furlongs"/>
		<object type="L3Cache" cpuset="0x1" cache_size="32MB"/>
		$(hwloc_gpu 10 '<object type="OSDev" name="cuda0"><info name="CUDAGlobalMemorySize" value="16671616KiB"/></object>')
		</object></topology>
	END
	is "$(json '.gpus[0].memory, .nodes[].memory, .host.caches.l3' show --from units.xml)" "17071734784 2147483648 null 32000000"
}

test_rccl_xml_has_no_nvidia_gpu() {
	cat >rccl.xml <<-END
		<system version="2"><cpu numaid="0">
		<pci busid="0000:0c:00.0" class="0x120000" vendor="0x1002"><gpu sm="304"/></pci>
		<pci busid="0000:0d:00.0" class="0x030000"><gpu sm="60" gcn="906"/></pci>
		<pci busid="0000:0e:00.0" class="0x030200"><gpu sm="90"/></pci>
		</cpu></system>
	END
	is "$(json '.gpus[].pci' show --from rccl.xml)" 0000:0e:00.0
}

test_an_nccl_dump_of_several_hosts_gives_the_first() {
	local gpu='<pci busid="0000:01:00.0" class="0x030200"/>'
	cat >dump.xml <<-END
		<system version="1"><cpu host_hash="0xa" numaid="0" affinity="1">$gpu</cpu>
		<cpu host_hash="0xb" numaid="0" affinity="f">$gpu</cpu>
		<cpu host_hash="0xa" numaid="1" affinity="2">${gpu/01/02}</cpu></system>
	END
	is "$(json '.gpus[].cpus, .warnings[].code' show --from dump.xml)" "0 1 source-partial"
	machine "host cores=1" "gpu at=02"
	is "$(json '.gpus[].numa_node, .warnings[].code' show --hints dump.xml)" "1 source-partial"
}

test_products_that_need_no_driver() {
	local id bus=10
	{
		echo '<system><cpu numaid="0">'
		for id in 2322 2324 20f3 20f5 26ba 2230 2204 2684 2b85 2e12; do
			echo "<pci busid='$((bus++)):00.0' class='0x030200' vendor='0x10de' device='0x$id'/>"
		done
		echo '</cpu></system>'
	} >products.xml
	is "$(json '.gpus[].cuda_cores' show --from products.xml)" "14592 16896 6912 6912 11776 10752 10496 16384 21760 6144"
}

test_a_gpu_whose_cpus_are_unknown_is_not_exported_to_another_node() {
	cat >job.xml <<-END
		<topology version="2.0"><object type="Machine" cpuset="0x3" complete_cpuset="0xf" nodeset="0x3">
		<object type="Package" cpuset="0x3" nodeset="0x1"><object type="NUMANode" os_index="0" cpuset="0x3"/></object>
		<object type="Package" cpuset="0x0" nodeset="0x2"><object type="NUMANode" os_index="1" cpuset="0x0"/>
		<object type="PCIDev" pci_busid="0000:9a:00.0" pci_type="0302 [10de:2330] [0000:0000] 00"/>
		</object></object></topology>
	END
	is "$(json '.gpus[].numa_node' show --from job.xml)" 1
	refuses 3 "CPUs of node 1" gputopo export hwloc --from job.xml
}

test_hwloc_xml_that_is_restricted_to_one_node() {
	need lstopo-no-graphics
	machine_a
	gputopo export hwloc >whole.xml
	lstopo-no-graphics -i whole.xml --restrict nodeset=0x1 part.xml
	is "$(json '.gpus[].numa_node, .warnings[0].code' show --from part.xml)" "0 0 null null source-partial"
}

test_hwloc_3_writes_the_unit_of_an_amd_gpus_memory() {
	machine "host cores=1" "amd at=03 node=0 memory=64"
	gputopo export hwloc | sed -E 's/("RSMIVRAMSize" value="[0-9]+)/\1KiB/' >three.xml
	has "$(<three.xml)" KiB
	is "$(gputopo get memory --from three.xml)" "$(gputopo get memory)"
}

test_nodes_that_claim_the_same_cpus() {
	cat >same.xml <<-'END'
		<system>
		<cpu numaid="0" affinity="0f"><pci busid="0000:01:00.0" class="0x030200"/></cpu>
		<cpu numaid="1" affinity="1e"><pci busid="0000:02:00.0" class="0x030200"/></cpu>
		</system>
	END
	is "$(json '(.gpus[] | .numa_node, .cpus), .host.cpus, .warnings[].code' show --from same.xml)" \
		"0 null 1 null null topology-inconsistent"

	# Hints give only the nodes of devices, which are still good.
	machine "host cores=1" "gpu at=01" "gpu at=02"
	is "$(json '.gpus[].numa_node, .warnings[].code' show --hints same.xml)" "0 1"
}

run_tests
