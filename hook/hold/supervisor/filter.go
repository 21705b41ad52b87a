//go:build linux && (amd64 || arm64)

package supervisor

import (
	"errors"
	"os"
	"slices"
	"syscall"
	"unsafe"

	"gatekeeper/core/hold"
)

// Numbers that are the same on every architecture, and that package syscall lacks.
const (
	sysPidfdSendSignal = 424
	sysIOUringSetup    = 425
	sysIOUringEnter    = 426
	sysIOUringRegister = 427
	sysPidfdOpen       = 434
	sysPidfdGetfd      = 438
	firstX32Call       = 0x40000000

	setModeFilter = 1
	newListener   = 1 << 3
	// waitKillable keeps a handled signal from restarting a call that the supervisor is already making.
	waitKillable = 1 << 5
	// keepSpeculation spares held code the slowdown that older kernels give any filtered process.
	keepSpeculation = 1 << 2

	actionKill   = 0x80000000
	actionErrno  = 0x00050000
	actionNotify = 0x7fc00000
	actionAllow  = 0x7fff0000

	fioSetOwn = 0x8901
	tiocLinux = 0x541c
)

// program is a piece of classic BPF. Each piece either returns, or falls through to the next.
type program []syscall.SockFilter

func returns(action uint32) program { return program{{Code: syscall.BPF_RET, K: action}} }

func fails(errno syscall.Errno) program { return returns(actionErrno | uint32(errno)) }

// Offsets in struct seccomp_data. An argument's is that of its low half.
const (
	callNumber   = 0
	architecture = 4
)

func argument(n uint32) uint32 { return 16 + 8*n }

func load(offset uint32) program {
	return program{{Code: syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS, K: offset}}
}

// when runs the pieces if the loaded word passes a test. They must end by returning, or leave the word as it is.
func when(test uint16, value uint32, pieces ...program) program {
	body := slices.Concat(pieces...)
	return append(program{{Code: syscall.BPF_JMP | test, K: value, Jf: uint8(len(body))}}, body...)
}

func is(value uint32, pieces ...program) program { return when(syscall.BPF_JEQ, value, pieces...) }

func isNot(value uint32, body program) program {
	return append(program{{Code: syscall.BPF_JMP | syscall.BPF_JEQ, K: value, Jt: uint8(len(body))}}, body...)
}

// unlessNull notifies if a pointer argument is set, and otherwise allows.
func unlessNull(n uint32) program {
	notify := returns(actionNotify)
	return slices.Concat(load(argument(n)), isNot(0, notify), load(argument(n)+4), isNot(0, notify), returns(actionAllow))
}

// noFastOpen refuses the flag with which a send makes a connection. The error is that of a kernel without it.
func noFastOpen(flags uint32) program {
	return slices.Concat(load(argument(flags)), when(syscall.BPF_JSET, syscall.MSG_FASTOPEN, fails(syscall.EOPNOTSUPP)))
}

// sockets leaves only the kinds on which the supervisor can rule.
func sockets(network hold.Network) program {
	allow := returns(actionAllow)
	if network == hold.Open {
		return allow
	}
	const typeMask = 0xf
	internet := slices.Concat(
		load(argument(1)),
		program{{Code: syscall.BPF_ALU | syscall.BPF_AND, K: typeMask}},
		when(syscall.BPF_JGT, syscall.SOCK_DGRAM, fails(syscall.EACCES)),
		load(argument(2)),
		is(0, allow), is(syscall.IPPROTO_TCP, allow), is(syscall.IPPROTO_UDP, allow),
		fails(syscall.EPROTONOSUPPORT),
	)
	return slices.Concat(
		load(argument(0)),
		is(syscall.AF_UNIX, allow), is(syscall.AF_NETLINK, allow),
		is(syscall.AF_INET, internet), is(syscall.AF_INET6, internet),
		fails(syscall.EAFNOSUPPORT),
	)
}

// otherSignals covers the ways to signal that Landlock's scope would, on a kernel that has none.
func otherSignals() program {
	allow, notify, refuse := returns(actionAllow), returns(actionNotify), fails(syscall.EPERM)
	return slices.Concat(
		// Go's runtime sends SIGURG all the time, and a program that does not expect it ignores it.
		is(syscall.SYS_TGKILL, load(argument(2)), is(uint32(syscall.SIGURG), allow), notify),
		is(syscall.SYS_TKILL, notify),
		is(syscall.SYS_RT_SIGQUEUEINFO, notify),
		is(syscall.SYS_RT_TGSIGQUEUEINFO, notify),
		is(syscall.SYS_FCNTL, load(argument(1)), is(syscall.F_SETOWN, notify), is(syscall.F_SETOWN_EX, refuse), allow),
	)
}

func filter(network hold.Network, signalsAreScoped bool) program {
	allow, notify, refuse := returns(actionAllow), returns(actionNotify), fails(syscall.EPERM)
	rules := slices.Concat(
		// Another instruction set has other numbers, to which these rules would not apply.
		load(architecture), isNot(auditArch, returns(actionKill)),
		load(callNumber), when(syscall.BPF_JGE, firstX32Call, fails(syscall.ENOSYS)),

		// A ring makes its calls unseen. Programs do without one, as on an old kernel.
		is(sysIOUringSetup, fails(syscall.ENOSYS)),
		is(sysIOUringEnter, fails(syscall.ENOSYS)),
		is(sysIOUringRegister, fails(syscall.ENOSYS)),

		is(syscall.SYS_SOCKET, sockets(network)),
		is(syscall.SYS_CONNECT, notify),
		is(syscall.SYS_SENDTO, noFastOpen(3), unlessNull(4)),
		is(syscall.SYS_SENDMSG, noFastOpen(2), notify),
		is(sysSendmmsg, noFastOpen(3), notify),

		is(syscall.SYS_KILL, notify),
		is(sysPidfdSendSignal, notify),
		// A low enough limit ends a process as a signal would.
		is(syscall.SYS_PRLIMIT64, load(argument(0)), is(0, allow), unlessNull(2)),
		// These type into the terminal, or have a socket signal any process.
		is(syscall.SYS_IOCTL, load(argument(1)),
			is(syscall.TIOCSTI, refuse), is(tiocLinux, refuse), is(fioSetOwn, refuse), is(syscall.SIOCSPGRP, refuse), allow),
	)
	if !signalsAreScoped {
		rules = append(rules, otherSignals()...)
	}
	return append(rules, allow...)
}

// Filter brings a thread's calls to a supervisor.
type Filter struct{ header syscall.SockFprog }

// NewFilter fails where no supervisor could do its work.
func NewFilter(network hold.Network, signalsAreScoped bool) (*Filter, error) {
	if err := mayInspect(); err != nil {
		return nil, err
	}
	rules := filter(network, signalsAreScoped)
	return &Filter{syscall.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}}, nil
}

// Install puts the calling thread, and whatever it starts, under supervision for good. It returns the descriptor
// for Serve. The thread must have given up new privileges. It may be called after a fork.
//
//go:nosplit
//go:norace
func (f *Filter) Install() (listener int, errno syscall.Errno) {
	const flags = newListener | waitKillable | keepSpeculation
	fd, _, errno := syscall.RawSyscall6(sysSeccomp, setModeFilter, flags, uintptr(unsafe.Pointer(&f.header)), 0, 0, 0)
	return int(fd), errno
}

// mayInspect fails where a supervisor could not take its descendants' sockets, as under Docker's default filter.
func mayInspect() error {
	const none = ^uintptr(0)
	if _, _, errno := syscall.RawSyscall(sysPidfdGetfd, none, 0, 0); errno != syscall.EBADF {
		return os.NewSyscallError("pidfd_getfd", errno)
	}
	scope := readSmall("/proc/sys/kernel/yama/ptrace_scope")
	if scope == "3\n" || scope == "2\n" && os.Geteuid() != 0 {
		return errors.New("kernel.yama.ptrace_scope is above 1")
	}
	return nil
}
