# SPDX-License-Identifier: Apache-2.0
"""The part of the C headers that the package uses. A test compiles all of it against them."""

from __future__ import annotations

from ctypes import CFUNCTYPE, POINTER, Structure
from ctypes import c_bool, c_char, c_char_p, c_int, c_int64, c_size_t, c_uint, c_void_p

SONAME = "libgputopo.so.2"

GPUTOPO_BIND_BEST_EFFORT = 1 << 3
GPUTOPO_BIND_DRY = 1 << 2
GPUTOPO_BIND_SPARE_PINNED = 1 << 1
GPUTOPO_BIND_THREAD = 1 << 0
GPUTOPO_CUDA_AFFINITY_SM_COUNT = 0
GPUTOPO_CUDA_DESCRIPTION_SIZE = 1100
GPUTOPO_CUDA_PEER_NATIVE_ATOMIC_SUPPORTED = 3
GPUTOPO_CUDA_PEER_PERFORMANCE_RANK = 1
GPUTOPO_GROUP_L1D = 2
GPUTOPO_GROUP_L2 = 3
GPUTOPO_GROUP_L3 = 4
GPUTOPO_GROUP_SOCKET = 0
GPUTOPO_HOST_GPUS = 7
GPUTOPO_LOAD_CORES = 1 << 4
GPUTOPO_LOAD_CUDA = 1 << 15
GPUTOPO_LOAD_DEFAULT = 0x30075F
GPUTOPO_LOAD_DRIVERS_IF_NEEDED = 1 << 16 | 1 << 19
GPUTOPO_LOAD_LINKS = 1 << 11
GPUTOPO_LOAD_NVML = 1 << 18
GPUTOPO_LOAD_NVML_IF_NEEDED = 1 << 19
GPUTOPO_OPTION_PLACEMENT = 1
GPUTOPO_STAGING_STRICT = 1 << 1
GPUTOPO_STAGING_TOUCH = 1 << 0
GPUTOPO_VARIABLE_ALWAYS = 1
GPUTOPO_VARIABLE_ASKED = 0
GPUTOPO_VARIABLE_RECORD = 2

#: The words for enum gputopo_memory_policy and enum gputopo_node_kind.
MEMORY_POLICIES = ("preferred", "bind", "interleave", "host", "none")
NODE_KINDS = {1: "cpu", 2: "gpu-memory", 3: "memory", 4: "empty"}


# Each class stands for the struct of the same name: CudaDevice is struct gputopo_cuda_device.


class Error(Structure):
    _fields_ = (("code", c_int), ("message", c_char * 508))


class Warning(Structure):
    _fields_ = (("code", c_char_p), ("message", c_char_p), ("blames_default", c_bool))


class Mig(Structure):
    _fields_ = (("uuid", c_char_p), ("sm_count", c_int), ("memory", c_int64))


class Path(Structure):
    _fields_ = (
        ("pcie_class", c_int),
        ("nvlinks", c_int),
        ("hops", c_int),
        ("bandwidth", c_int64),
        ("name", c_char * 16),
    )


class GpuHealth(Structure):
    _fields_ = (
        ("vbios", c_char_p),
        ("mig_mode", c_int),
        ("nvlink_health", c_int),
        ("nvlink_domain", c_char_p),
    )


class NicStatus(Structure):
    _fields_ = (
        ("netdev", c_char_p),
        ("bond", c_char_p),
        ("port_count", c_size_t),
        ("usable", c_int),
        ("can_open", c_int),
        ("rate", c_int64),
        ("times_down", c_int64),
        ("standing", c_int),
        ("standing_name", c_char_p),
    )


class Question(Structure):
    _fields_ = (
        ("driver", c_char_p),
        ("text", c_char_p),
        ("environment", POINTER(c_char_p)),
        ("loads_library", c_bool),
    )


class Option(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("argument", c_char_p),
        ("group", c_int),
        ("help", c_char_p),
        ("details", c_char_p),
    )


class Value(Structure):
    _fields_ = (("text", c_char_p), ("number", c_int), ("origin", c_char_p))


class Variable(Structure):
    _fields_ = (("name", c_char_p), ("value", c_char_p), ("kind", c_int))


class Rank(Structure):
    _fields_ = (
        ("rank", c_int),
        ("gpus", POINTER(c_void_p)),
        ("ordinals", POINTER(c_int)),
        ("gpu_count", c_size_t),
        ("cpus", c_void_p),
        ("exclusive", c_bool),
        ("threads", c_int),
        ("nodes", c_void_p),
        ("memory_policy", c_int),
        ("memory_nodes", c_void_p),
        ("nics", POINTER(c_void_p)),
        ("nic_count", c_size_t),
        ("variables", POINTER(c_void_p)),
        ("variable_count", c_size_t),
    )


class Binding(Structure):
    _fields_ = (
        ("cpu_status", c_int),
        ("memory_status", c_int),
        ("cpus", c_void_p),
        ("memory_policy", c_int),
        ("memory_nodes", c_void_p),
        ("is_near", c_int),
        ("topology", c_void_p),
        ("rank", c_void_p),
        ("plan", c_void_p),
    )


class Place(Structure):
    _fields_ = (
        ("host", c_char_p),
        ("rank", c_int),
        ("is_first", c_bool),
        ("gpus", POINTER(c_void_p)),
        ("ordinals", POINTER(c_int)),
        ("gpu_count", c_size_t),
        ("cpus", c_void_p),
        ("memory_policy", c_int),
        ("memory_nodes", c_void_p),
        ("verdict", c_int),
        ("planned", c_void_p),
        ("topology", c_void_p),
    )


class Arch(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("capability", c_int),
        ("cores_per_sm", c_int),
        ("warp_size", c_int),
        ("max_threads_per_block", c_int),
        ("max_threads_per_sm", c_int),
        ("max_warps_per_sm", c_int),
        ("max_blocks_per_sm", c_int),
        ("max_registers_per_thread", c_int),
        ("max_registers_per_block", c_int),
        ("max_registers_per_sm", c_int),
        ("max_shared_per_block", c_int),
        ("max_shared_per_block_optin", c_int),
        ("max_shared_per_sm", c_int),
        ("reserved_shared_per_block", c_int),
        ("cluster_supported", c_bool),
        ("async_copy_supported", c_bool),
        ("bulk_copy_supported", c_bool),
        ("redux_supported", c_bool),
    )


class CudaDevice(Structure):
    _fields_ = (("ordinal", c_int), ("handle", c_int))


class CudaError(Structure):
    _fields_ = (("code", c_int), ("driver_code", c_int), ("message", c_char_p))


class CudaAttributeInfo(Structure):
    _fields_ = (("number", c_int), ("type", c_int), ("name", c_char_p))


DRIVER_CALLBACK = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_void_p)
LOG = CFUNCTYPE(None, c_void_p, c_void_p)

#: The types below that are neither pointers nor enumerations.
TYPES: dict[str, type | None] = {
    "void": None,
    "bool": c_bool,
    "int": c_int,
    "unsigned int": c_uint,
    "int64_t": c_int64,
    "size_t": c_size_t,
    "struct gputopo_cuda_device": CudaDevice,
    "struct gputopo_gpu_health": GpuHealth,
    "struct gputopo_nic_status": NicStatus,
    "struct gputopo_path": Path,
}

#: The getters that only a property needs are declared there, with fact().
PROTOTYPES = """
const struct gputopo_arch *gputopo_arch_at(size_t);
const struct gputopo_arch *gputopo_arch_find(int);
int gputopo_arch_parse(const char *);

const char *gputopo_version(void);
int gputopo_set_parse(const char *, struct gputopo_set **);
void gputopo_set_free(struct gputopo_set *);
const char *gputopo_set_text(const struct gputopo_set *);

int gputopo_bind(const struct gputopo_topology *, const struct gputopo_rank *, unsigned int,
    struct gputopo_binding **, struct gputopo_error *);
const struct gputopo_warning *gputopo_binding_warning_at(const struct gputopo_binding *, size_t);
int gputopo_binding_restore(const struct gputopo_binding *);
void gputopo_binding_free(struct gputopo_binding *);
int gputopo_gpu_nearest(const struct gputopo_topology *, const struct gputopo_set *,
    const struct gputopo_gpu **);
int gputopo_cpus_part(const struct gputopo_topology *, const struct gputopo_set *, int, int,
    struct gputopo_set **);

const struct gputopo_cuda_error *gputopo_cuda_last_error(void);
int gputopo_cuda_driver_version(int *);
int gputopo_cuda_device_count(int *);
int gputopo_cuda_device_get(int, struct gputopo_cuda_device *);
int gputopo_cuda_device_gpu(struct gputopo_cuda_device, const struct gputopo_topology *,
    const struct gputopo_gpu **);
int gputopo_cuda_device_name(struct gputopo_cuda_device, char *, size_t);
int gputopo_cuda_device_describe(struct gputopo_cuda_device, char *, size_t);
int gputopo_cuda_device_address(struct gputopo_cuda_device, char *, size_t);
int gputopo_cuda_device_uuid_text(struct gputopo_cuda_device, char *, size_t);
int gputopo_cuda_device_is_mig(struct gputopo_cuda_device, bool *);
int gputopo_cuda_device_memory(struct gputopo_cuda_device, uint64_t *);
int gputopo_cuda_device_sm_count(struct gputopo_cuda_device, int *);
int gputopo_cuda_device_capability(struct gputopo_cuda_device, int *);
const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_at(size_t);
const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_find(const char *);
int gputopo_cuda_device_attribute(struct gputopo_cuda_device, int, int *);
int gputopo_cuda_device_can_access(struct gputopo_cuda_device, struct gputopo_cuda_device, bool *);
int gputopo_cuda_device_peer_attribute(struct gputopo_cuda_device, struct gputopo_cuda_device,
    enum gputopo_cuda_peer_attribute, int *);
int gputopo_cuda_device_supports_affinity(struct gputopo_cuda_device, int, bool *);

const struct gputopo_disk *gputopo_disk_at(const struct gputopo_topology *, size_t);
const char *gputopo_disk_block_at(const struct gputopo_disk *, size_t);
const struct gputopo_disk *gputopo_gpu_disk_at(const struct gputopo_gpu *, size_t);

const char *gputopo_gpu_state_name(enum gputopo_gpu_state);
const struct gputopo_gpu *gputopo_gpu_at(const struct gputopo_topology *, size_t);
const struct gputopo_gpu *gputopo_visible_at(const struct gputopo_topology *, size_t);
int gputopo_gpu_find(const struct gputopo_topology *, const char *, const struct gputopo_gpu **,
    struct gputopo_error *);
enum gputopo_gpu_state gputopo_gpu_get_state(const struct gputopo_gpu *);
int gputopo_gpu_ordinal(const struct gputopo_gpu *);
int gputopo_gpu_memory_node(const struct gputopo_gpu *);
int gputopo_gpu_memory_node_online(const struct gputopo_gpu *);
int64_t gputopo_gpu_memory_node_size(const struct gputopo_gpu *);
int gputopo_gpu_capability(const struct gputopo_gpu *);
const struct gputopo_mig *gputopo_gpu_mig_at(const struct gputopo_gpu *, size_t);

enum gputopo_source gputopo_host_source(const struct gputopo_topology *, enum gputopo_host_fact);
struct gputopo_gpu_health gputopo_gpu_get_health(const struct gputopo_gpu *);

const struct gputopo_group *gputopo_group_at(const struct gputopo_topology *,
    enum gputopo_group_kind, size_t);
int gputopo_core_count(const struct gputopo_topology *, const struct gputopo_set *);
int64_t gputopo_cache_size(const struct gputopo_topology *, const struct gputopo_set *,
    enum gputopo_group_kind);
const struct gputopo_node *gputopo_node_at(const struct gputopo_topology *, size_t);
enum gputopo_node_kind gputopo_node_get_kind(const struct gputopo_node *);
int gputopo_node_distance(const struct gputopo_node *, const struct gputopo_node *);

const char *gputopo_pci_address(const struct gputopo_pci *);
int gputopo_pci_numa_node(const struct gputopo_pci *);
const struct gputopo_nic *gputopo_nic_at(const struct gputopo_topology *, size_t);
const struct gputopo_nic *gputopo_gpu_nic_at(const struct gputopo_gpu *, size_t);
const char *gputopo_path_class_name(enum gputopo_path_class);
struct gputopo_path gputopo_path_between(const struct gputopo_pci *, const struct gputopo_pci *);
int gputopo_pick_named(const struct gputopo_topology *, const char *, const char *,
    const struct gputopo_gpu **, size_t, struct gputopo_error *);

int gputopo_memory_staging(const struct gputopo_gpu *, size_t, unsigned int, void **);
void gputopo_memory_free(void *, size_t);
int gputopo_memory_move_near(const struct gputopo_gpu *, void *, size_t);
int gputopo_memory_nodes(const void *, size_t, struct gputopo_set **);
int64_t gputopo_memory_bytes_on(const void *, size_t, int);
int64_t gputopo_node_free_memory(const struct gputopo_topology *, int);

const char *gputopo_fabric_name(enum gputopo_fabric);
enum gputopo_fabric gputopo_nic_get_fabric(const struct gputopo_nic *);
struct gputopo_nic_status gputopo_nic_get_status(const struct gputopo_nic *);

int gputopo_plan_options_new(struct gputopo_plan_options **);
void gputopo_plan_options_free(struct gputopo_plan_options *);
int gputopo_plan_options_set(struct gputopo_plan_options *, const char *, const char *,
    struct gputopo_error *);
int gputopo_plan_options_set_environment(struct gputopo_plan_options *, char *const *);
int gputopo_plan_options_read_defaults(struct gputopo_plan_options *, const char *);
int gputopo_plan_options_get(const struct gputopo_plan_options *, const char *,
    struct gputopo_value *);
const struct gputopo_option *gputopo_option_after(const char *, const struct gputopo_option *);
int gputopo_load_with(const struct gputopo_options *, const struct gputopo_plan_options *,
    struct gputopo_topology **, struct gputopo_error *);
int gputopo_place_self(const struct gputopo_options *, const struct gputopo_plan_options *,
    unsigned int, struct gputopo_binding **, struct gputopo_error *);
int gputopo_where_with(const struct gputopo_options *, const struct gputopo_plan_options *,
    struct gputopo_place **, struct gputopo_error *);
void gputopo_place_free(struct gputopo_place *);
const char *gputopo_verdict_name(enum gputopo_verdict);
int gputopo_plan_new(const struct gputopo_topology *, const struct gputopo_plan_options *,
    struct gputopo_plan **, struct gputopo_error *);
int gputopo_plan_self(const struct gputopo_topology *, const struct gputopo_plan_options *,
    struct gputopo_plan **, struct gputopo_error *);
void gputopo_plan_free(struct gputopo_plan *);
const struct gputopo_rank *gputopo_plan_rank_at(const struct gputopo_plan *, size_t);
const struct gputopo_warning *gputopo_plan_warning_at(const struct gputopo_plan *, size_t);
const struct gputopo_warning *gputopo_plan_note_at(const struct gputopo_plan *, size_t);

bool gputopo_settings_disabled(char *const *);

int gputopo_options_new(struct gputopo_options **);
void gputopo_options_free(struct gputopo_options *);
int gputopo_options_set_flags(struct gputopo_options *, unsigned int);
int gputopo_options_set_environment(struct gputopo_options *, char *const *);
int gputopo_options_set_source(struct gputopo_options *, const char *);
void gputopo_options_set_driver_callback(struct gputopo_options *, gputopo_driver_callback *,
    void *);
void gputopo_options_set_log(struct gputopo_options *, gputopo_logger *, void *);
void gputopo_free(struct gputopo_topology *);
const struct gputopo_warning *gputopo_warning_at(const struct gputopo_topology *, size_t);

const char *gputopo_vendor_name(enum gputopo_vendor);
enum gputopo_vendor gputopo_gpu_get_vendor(const struct gputopo_gpu *);
size_t gputopo_gpu_partition_count(const struct gputopo_gpu *);
"""


def split_head(head: str) -> tuple[str, str]:
    """The name and the result type in a text such as "int gputopo_gpu_minor"."""
    start = head.rindex("gputopo_")
    return head[start:], head[:start].strip()


def prototypes() -> dict[str, tuple[str, str]]:
    """Each function's result type and list of parameters, by its name."""
    found = {}
    for prototype in PROTOTYPES.split(");")[:-1]:
        head, _, parameters = prototype.partition("(")
        name, result_type = split_head(head)
        found[name] = result_type, parameters
    return found
