/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

static const struct rule rules[] = {
	[GPU_LOST] = { "gpu-lost", SEVERITY_FAULT,
		       "read the kernel's log (NVIDIA's driver writes Xid 79), then power-cycle "
		       "the machine and check the GPU's seating" },
	[GPU_NO_DRIVER] = { "gpu-no-driver", SEVERITY_FAULT,
			    "load its module, and see that no other driver, such as nouveau, "
			    "holds the GPU" },
	[GPU_EXCLUDED] = { "gpu-excluded", SEVERITY_NOTE,
			   "take it out of the module's NVreg_ExcludedGpus if that is not meant" },
	[GPU_SET_ASIDE] = { "gpu-excluded", SEVERITY_NOTE, "nothing, if that is meant" },
	[GPU_MEMORY_OFFLINE] = { "gpu-memory-offline", SEVERITY_FAULT,
				 "start nvidia-persistenced, and turn off udev's onlining of "
				 "memory, which gets in its way" },
	[NVLINKS_MISSING] = { "nvlink-degraded", SEVERITY_FAULT,
			      "look for Xid 74 and SXid errors in the kernel's log, then reset the "
			      "GPUs and the switches" },
	[NVLINKS_MAYBE_OFF] = { "nvlink-degraded", SEVERITY_WARNING,
				"run 'gputopo doctor' on the machine itself, where NVML tells the "
				"mode" },
	[FABRIC_UNHEALTHY] = { "nvlink-degraded", SEVERITY_FAULT,
			       "read the fabric manager's log, then reset the GPUs and the "
			       "switches" },
	[FABRIC_LIMITED] = { "nvlink-degraded", SEVERITY_WARNING,
			     "read the fabric manager's log, and check the switches and their "
			     "cables" },
	[FABRIC_JOINING] = { "nvlink-degraded", SEVERITY_WARNING,
			     "wait if the machine has just started, and otherwise see that the "
			     "fabric manager runs" },
	[FABRIC_NOT_JOINED] = { "nvlink-degraded", SEVERITY_FAULT,
				"start the fabric manager, and read its log" },
	[LINK_WIDTH] = { "link-width", SEVERITY_FAULT,
			 "reseat the card, its riser and its cables, and look for PCIe errors in "
			 "the kernel's log" },
	[LINK_WIDTH_IDLE] = { "link-width", SEVERITY_WARNING,
			      "check again while the GPU is busy, and reseat it if the link stays "
			      "narrow" },
	[LINK_WIDTH_RADEON] = { "link-width", SEVERITY_NOTE,
				"nothing, unless the link stays narrow while the GPU is busy" },
	[LINK_WIDTH_NO_PORT] = { "link-width", SEVERITY_NOTE,
				 "nothing, if other machines of this type show the same" },
	[LINK_SPEED] = { "link-speed", SEVERITY_WARNING,
			 "reseat the card, and look for a limit on the slot's speed in the "
			 "firmware's settings" },
	[SLOT_LIMITED] = { "slot-limited", SEVERITY_NOTE,
			   "a wider or newer slot would carry more" },
	[PCIE_ERRORS] = { "pcie-errors", SEVERITY_FAULT,
			  "read the AER lines in the kernel's log, then reseat or replace the "
			  "card; a reboot clears the count" },
	[NIC_DOWN] = { "nic-down", SEVERITY_WARNING,
		       "check its cable, its switch port and the subnet manager" },
	[NIC_UNUSED] = { "nic-down", SEVERITY_NOTE, "nothing, if the port is meant to be unused" },
	[NIC_SLOW] = { "nic-slow", SEVERITY_WARNING,
		       "check its cable and its switch port, unless it is on a slower network on "
		       "purpose" },
	[NIC_FLAPPING] = { "nic-flapping", SEVERITY_WARNING,
			   "clean or replace its cable, then clear its counters" },
	[NIC_FAR] = { "nic-far", SEVERITY_WARNING,
		      "give jobs that use the network the GPUs that have a NIC on their node" },
	[ETHERNET_FAR] = { "nic-far", SEVERITY_NOTE,
			   "nothing, unless jobs send much over Ethernet" },
	[CPUSET_REMOTE] = { "cpuset-remote", SEVERITY_WARNING,
			    "ask the scheduler for CPUs near the GPU (Slurm: "
			    "--gres-flags=enforce-binding), or try 'gputopo run --rebind'" },
	[MEMS_REMOTE] = { "mems-remote", SEVERITY_WARNING,
			  "add the node to the job's cpuset.mems" },
	[CPU_QUOTA] = { "cpu-quota", SEVERITY_WARNING,
			"start no more threads than that ('gputopo run' tells OpenMP so), or "
			"raise the quota" },
	[MEMLOCK_LOW] = { "memlock-low", SEVERITY_WARNING,
			  "raise it with 'ulimit -l unlimited', LimitMEMLOCK=infinity in the "
			  "scheduler's unit, or Docker's --ulimit memlock=-1" },
	[ACS_REDIRECT] = { "acs-redirect", SEVERITY_WARNING,
			   "turn ACS off in the firmware or with setpci, unless virtual machines "
			   "need it" },
	[ACS_LIKELY] = { "acs-redirect", SEVERITY_WARNING,
			 "unless virtual machines need the IOMMU, turn it off, or boot with "
			 "iommu=pt and turn ACS off; 'gputopo doctor --deep' as root tells "
			 "whether ACS is on" },
	[ACS_UNKNOWN] = { "acs-unknown", SEVERITY_NOTE, "run as root, on the machine itself" },
	[NODE_NO_MEMORY] = { "node-no-memory", SEVERITY_WARNING,
			     "look for failed or missing memory modules, or choose fewer nodes for "
			     "each socket in the firmware" },
	[NUMA_BALANCING] = { "numa-balancing", SEVERITY_NOTE,
			     "jobs that are placed do not need it: 'sysctl "
			     "kernel.numa_balancing=0' turns it off" },
	[MASK_NARROW] = { "mask-narrow", SEVERITY_WARNING,
			  "unset the variable in the parent process, or start this one with "
			  "'gputopo run --rebind'" },
	[PEERS_ISOLATED] = { "peers-isolated", SEVERITY_NOTE,
			     "if ranks should copy directly between their GPUs, let each open them "
			     "all (Slurm: --gpus-per-node)" },
	[UNEXPECTED] = { "unexpected", SEVERITY_FAULT,
			 "repair the machine, or take a new capture if the change is meant" },
	[NO_GPU] = { "no-gpu", SEVERITY_NOTE,
		     "if there should be one, see whether lspci lists it" },
};

/* The warnings of a load that are findings too. */
static const struct {
	struct rule rule;
	const char *subject;
} warning_rules[] = {
	{ { "driver-hung", SEVERITY_FAULT,
	    "look for Xid errors in the kernel's log, then reset the GPUs or reboot" },
	  "driver" },
	{ { "gpu-broken", SEVERITY_FAULT,
	    "check its power cables and the kernel's log, then reset the GPU or reboot" },
	  "driver" },
	{ { "gpu-unreachable", SEVERITY_WARNING,
	    "look for Xid errors in the kernel's log, and see what nvidia-smi says of it" },
	  "driver" },
	{ { "driver-mismatch", SEVERITY_FAULT,
	    "reload the kernel module, or reboot, so that it is the installed driver's" },
	  "driver" },
	{ { "device-denied", SEVERITY_WARNING,
	    "join the group that owns the file, usually render, or pass /dev/kfd and /dev/dri to "
	    "the container" },
	  "environment" },
	{ { "other-vendor", SEVERITY_WARNING,
	    "take the option --vendor, or the setting in gputopo.conf, away" },
	  "host" },
	{ { "numa-unknown", SEVERITY_WARNING,
	    "give the machine's NCCL topology file with --hints; on bare metal, update the "
	    "firmware" },
	  "host" },
	{ { "numa-doubtful", SEVERITY_WARNING,
	    "give the machine's NCCL topology file with --hints" },
	  "host" },
	{ { "topology-inconsistent", SEVERITY_WARNING,
	    "make the virtual machine's nodes follow its sockets, or update the firmware" },
	  "host" },
	{ { "hints-mismatch", SEVERITY_WARNING, "use the topology file of this very machine type" },
	  "hints" },
	{ { "visible-devices", SEVERITY_WARNING, "correct or unset the variable" }, "environment" },
	{ { "order-unknown", SEVERITY_WARNING,
	    "name GPUs by UUID, or for CUDA set CUDA_DEVICE_ORDER=PCI_BUS_ID" },
	  "environment" },
	{ { "bad-file", SEVERITY_NOTE,
	    "what the file would have told stays unknown; if this is a copy, take it again" },
	  "host" },
	{ { "nvml-unavailable", SEVERITY_NOTE,
	    "install the driver's libnvidia-ml.so.1, or mount it into the container" },
	  "driver" },
};

static void add_finding(struct checkup *checkup, const struct rule *rule, const char *subject,
			const char *message)
{
	if (is_new(&checkup->times_found, format("%s: %s", subject, message)) &&
	    !place_in(&checkup->ignored_codes, rule->code))
		push(&checkup->findings[rule->severity],
		     NEW(struct finding, rule, subject, message));
}

void find(struct checkup *checkup, enum rule_id id, const char *subject, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	add_finding(checkup, &rules[id], subject, vformat(pattern, arguments));
	va_end(arguments);
}

void find_in_warnings(struct checkup *checkup, const char *only_subject)
{
	const struct gputopo_warning *warning;

	for (size_t w = 0; (warning = gputopo_warning_at(checkup->topology, w)); w++) {
		for (size_t i = 0; i < ARRAY_SIZE(warning_rules); i++) {
			const struct rule *rule = &warning_rules[i].rule;
			const char *subject = warning_rules[i].subject;

			if (is_same(rule->code, warning->code) &&
			    (!only_subject || is_same(subject, only_subject)))
				add_finding(checkup, rule, subject, warning->message);
		}
	}
}

bool is_finding_code(const char *code)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (is_same(rules[i].code, code))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(warning_rules); i++)
		if (is_same(warning_rules[i].rule.code, code))
			return true;
	return false;
}

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "fault", "warning", "note" };

	return names[severity];
}
