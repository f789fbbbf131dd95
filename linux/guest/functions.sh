# Shell functions for the checks of aakit live. Each check's script starts by reading this file.
set -e

DISK=0000:00:04.0
NIC=0000:00:05.0
PCI=/sys/bus/pci

fail() {
	echo "$*" >&2
	exit 1
}

# await WHAT COMMAND... repeats a command until it succeeds, for a minute or more.
await() {
	local what=$1 try
	shift
	for try in $(seq 600); do
		"$@" && return
		usleep 100000
	done
	fail "$what never came"
}

# logged PATTERN succeeds if the kernel has printed such a line.
logged() { dmesg | grep -q "$1"; }

# unbind DEVICE takes a PCI function from its driver, if it has one.
unbind() { [ ! -e $PCI/devices/$1/driver ] || echo $1 >$PCI/devices/$1/driver/unbind; }

# start_disk waits for the NVMe driver to find the disk.
start_disk() {
	[ -e $PCI/devices/$DISK/driver ] || echo $DISK >$PCI/drivers/nvme/bind
	await "the disk /dev/nvme0n1" test -b /dev/nvme0n1
}

# as_user COMMAND... runs a command with no privilege but the use of /dev/aa0.
as_user() {
	mkdir -p /etc
	echo user:x:1000:1000::/:/bin/sh >/etc/passwd
	chown 1000 /dev/aa0
	su user -c "$*"
}

# peek ADDRESS and poke ADDRESS VALUE access 32 bits of a device's registers.
peek() { echo $(($(devmem $(($1)) 32))); }
poke() { devmem $(($1)) 32 $(($2)); }

# peek_unit OFFSET reads one of the unit's registers, whose address depends on its parameters.
peek_unit() { peek 0x$(cat /sys/class/iommu/dmar0/intel-iommu/address)+$1; }

# ask_remote IOVA turns the NIC on, without a driver, sends its remote side an address, and waits for the answer.
ask_remote() {
	local bar=$(head -c 18 $PCI/devices/$NIC/resource)
	printf '\006' | dd of=$PCI/devices/$NIC/config bs=1 seek=4 conv=notrunc 2>/dev/null
	poke $bar+0x48 $1
	poke $bar+0x08 1
	await "the remote side's answer" is_set $bar+0x10
	poke $bar+0x18 1
}
is_set() { [ $(peek $1) != 0 ]; }

# provoke IOVA PATTERN asks the remote side until Linux, which prints only so many faults a second, has printed this one.
provoke() {
	local try
	for try in $(seq 15); do
		ask_remote $1
		usleep $((try * 100000))
		logged "$2" && return
	done
	fail "Linux printed no fault like: $2"
}

# set_domain DEVICE TYPE gives a device a domain of this type, as sysfs names it. That may take it from its driver.
set_domain() {
	[ "$(cat $PCI/devices/$1/iommu_group/type)" != $2 ] || return 0
	unbind $1
	echo $2 >$PCI/devices/$1/iommu_group/type
}

# translate_nic takes the NIC out of the identity domain that iommu=pt puts it in.
translate_nic() { grep -q DMA $PCI/devices/$NIC/iommu_group/type || set_domain $NIC DMA; }
