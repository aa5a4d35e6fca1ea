# Filters that add to config.json what an engine adds for a container's options.
def variable($text): .process.env += [$text];
def device($path; $major; $minor):
	.linux.devices += [{path: $path, type: "c", major: $major, minor: $minor}]
	| .linux.resources.devices += [{allow: true, type: "c", major: $major, minor: $minor, access: "rwm"}];
def nvidia($minor): device("/dev/nvidiactl"; 195; 255) | device("/dev/nvidia\($minor)"; 195; $minor);
def render($minor): device("/dev/dri/renderD\($minor)"; 226; $minor);
def kfd: device("/dev/kfd"; 237; 0);
def mount($source; $destination): .mounts += [{source: $source, destination: $destination, type: "bind"}];
def hook($list):
	.hooks.prestart += [{path: "/usr/bin/nvidia-container-runtime-hook", args: ["hook", "prestart"]}]
	| variable("NVIDIA_VISIBLE_DEVICES=\($list)");
