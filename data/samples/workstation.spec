# One socket and two GPUs without NVLink. As on many desktops, firmware gives no node.
host model="Illustrative 16-core x86 CPU" sockets=1 cores=16 threads=2 l3-cores=8 l2=1024 l3=32768 memory=128
gpu at=01 port=00 device=0x26b9 name="NVIDIA L40S" capability=89 sms=142 memory=45 speed=16
gpu at=41 port=40 device=0x26b9 name="NVIDIA L40S" capability=89 sms=142 memory=45 speed=16
nic name=eth0 kind=ethernet at=05 port=00 rate=10 speed=8 max-width=4
