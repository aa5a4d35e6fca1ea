# Two sockets and eight GPUs on NVSwitches, each sharing a PCIe switch with an InfiniBand NIC.
host model="Illustrative 32-core x86 CPU" sockets=2 cores=32 threads=2 memory=512 l2=2048 l3=61440
gpu at=19 node=0 switch=16 nvlinks=switch*18
gpu at=3b node=0 switch=38 nvlinks=switch*18
gpu at=4c node=0 switch=49 nvlinks=switch*18
gpu at=5d node=0 switch=5a nvlinks=switch*18
gpu at=9b node=1 switch=98 nvlinks=switch*18
gpu at=bb node=1 switch=b8 nvlinks=switch*18
gpu at=cb node=1 switch=c8 nvlinks=switch*18
gpu at=db node=1 switch=d8 nvlinks=switch*18
nic name=mlx5_0 at=1a node=0 switch=16
nic name=mlx5_1 at=3c node=0 switch=38
nic name=mlx5_2 at=4d node=0 switch=49
nic name=mlx5_3 at=5e node=0 switch=5a
nic name=mlx5_4 at=9c node=1 switch=98
nic name=mlx5_5 at=bc node=1 switch=b8
nic name=mlx5_6 at=cc node=1 switch=c8
nic name=mlx5_7 at=dc node=1 switch=d8
