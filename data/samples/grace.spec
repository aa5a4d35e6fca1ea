# Two Grace CPUs and four GPUs whose memory is NUMA nodes. Firmware sets eight nodes aside for each GPU.
host arch=arm soc=jep106:036b:0241 sockets=2 cores=72 threads=1 memory=480 l1d=64 l2=1024 l3=116736 huge-page=536870912
gpu at=0008:01:00.0 node=0 port=00 memory-node=2 device=0x2342 name="NVIDIA GH200" memory=95 c2c=10 nvlinks=0009:01:00.0*6,0018:01:00.0*6,0019:01:00.0*6
gpu at=0009:01:00.0 node=0 port=00 memory-node=10 device=0x2342 name="NVIDIA GH200" memory=95 c2c=10 nvlinks=0008:01:00.0*6,0018:01:00.0*6,0019:01:00.0*6
gpu at=0018:01:00.0 node=1 port=00 memory-node=18 device=0x2342 name="NVIDIA GH200" memory=95 c2c=10 nvlinks=0008:01:00.0*6,0009:01:00.0*6,0019:01:00.0*6
gpu at=0019:01:00.0 node=1 port=00 memory-node=26 device=0x2342 name="NVIDIA GH200" memory=95 c2c=10 nvlinks=0008:01:00.0*6,0009:01:00.0*6,0018:01:00.0*6
nic name=mlx5_0 at=0000:03:00.0 node=0 port=00
nic name=mlx5_1 at=0002:03:00.0 node=0 port=00
nic name=mlx5_2 at=0010:03:00.0 node=1 port=00
nic name=mlx5_3 at=0012:03:00.0 node=1 port=00
node id=2 memory=95
node id=3
node id=4
node id=5
node id=6
node id=7
node id=8
node id=9
node id=10 memory=95
node id=11
node id=12
node id=13
node id=14
node id=15
node id=16
node id=17
node id=18 memory=95
node id=19
node id=20
node id=21
node id=22
node id=23
node id=24
node id=25
node id=26 memory=95
node id=27
node id=28
node id=29
node id=30
node id=31
node id=32
node id=33
node id=34
node id=35
