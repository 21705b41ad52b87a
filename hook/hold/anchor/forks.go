//go:build linux && (amd64 || arm64)

package anchor

import (
	"syscall"
	"unsafe"

	"gatekeeper/core/hold"
	"gatekeeper/hook/hold/landlock"
	"gatekeeper/hook/hold/supervisor"
)

// This file runs after a fork, in a process that has Go's memory but only one of its threads. As in package syscall,
// nothing here may allocate, lock, grow its stack or store a pointer, and each function that it calls is marked nosplit.

// Numbers that package syscall lacks.
const (
	setChildSubreaper = 36
	clonePidfd        = 0x1000
	setMask           = 2
	signalIgnored     = 1
	lastSignal        = 64
	canRead           = 0x1
	hasHungUp         = 0x10
)

// program is the arguments of execve, made before the fork.
type program struct {
	path              *byte
	argv, environment []*byte
}

// forks is all that the anchor and the shell's process need.
type forks struct {
	shell, supervisor  program
	rules              landlock.Ruleset
	filter             *supervisor.Filter
	frontsEnd, channel uintptr
	outcome            *Outcome
	moment             syscall.Timespec
	// shellsEnd is a descriptor that can be read once the shell has ended.
	shellsEnd int32
}

// start returns only in the front. Signals wait meanwhile, since Go's handlers must not run in a fork.
//
//go:nosplit
//go:norace
func (f *forks) start() (pid uintptr, errno syscall.Errno) {
	all, usual := ^uint64(0), uint64(0)
	swapMask(&all, &usual)
	pid, errno = system(syscall.SYS_CLONE, uintptr(syscall.SIGCHLD), 0, 0)
	isAnchor := pid == 0
	if isAnchor {
		dropHandlers()
	}
	swapMask(&usual, &all)
	if isAnchor {
		f.beAnchor()
		exit()
	}
	return pid, errno
}

//go:nosplit
//go:norace
func (f *forks) beAnchor() {
	_, _ = system(syscall.SYS_CLOSE, f.frontsEnd, 0, 0)
	if _, f.outcome.failure = system(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); f.outcome.failure != 0 {
		return
	}
	// The two share their descriptors, and the anchor sleeps, until the shell has started. So it gets the filter's listener.
	const flags = syscall.CLONE_FILES | syscall.CLONE_VFORK | clonePidfd | uintptr(syscall.SIGCHLD)
	pid, _, errno := syscall.RawSyscall6(syscall.SYS_CLONE, flags, 0, uintptr(unsafe.Pointer(&f.shellsEnd)), 0, 0, 0)
	switch {
	case errno != 0:
		f.outcome.failure = errno
		return
	case pid == 0:
		f.outcome.failure = f.beShell()
		return
	}
	f.outcome.Shell = int(pid)
	f.wakeFront()
	if f.endsUnaided() {
		f.collect()
	}
	f.wakeFront()
	if !f.outcome.IsOver {
		f.beSupervisor()
	}
}

// beShell returns only if the shell is not to run.
//
//go:nosplit
//go:norace
func (f *forks) beShell() syscall.Errno {
	if _, errno := system(syscall.SYS_PRCTL, syscall.PR_SET_PDEATHSIG, uintptr(syscall.SIGKILL), 0); errno != 0 {
		return errno
	}
	if errno := landlock.GiveUpPrivileges(); errno != 0 {
		return errno
	}
	if f.filter != nil {
		f.outcome.Listener, f.outcome.NoFilter = f.filter.Install()
	}
	var release byte
	if n, _, _ := syscall.RawSyscall6(syscall.SYS_READ, f.channel, uintptr(unsafe.Pointer(&release)), 1, 0, 0, 0); n != 1 {
		return syscall.ECANCELED
	}
	if errno := f.rules.RestrictThread(); errno != 0 {
		return errno
	}
	f.outcome.isHeld = true
	return f.shell.become()
}

// endsUnaided waits for a moment, and reports whether the shell has ended before anything needed a supervisor.
//
//go:nosplit
//go:norace
func (f *forks) endsUnaided() bool {
	watched := [...]struct {
		fd               int32
		wanted, happened int16
	}{{int32(f.channel), canRead, 0}, {int32(f.outcome.Listener), canRead, 0}, {f.shellsEnd, canRead, 0}}
	_, _, _ = syscall.RawSyscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&watched)), uintptr(len(watched)), uintptr(unsafe.Pointer(&f.moment)), 0, 0, 0)
	front, listener, shell := watched[0].happened, watched[1].happened, watched[2].happened
	// The listener hangs up when the last held process is ending, which can be just before that shows.
	return front == 0 && listener&canRead == 0 && (shell != 0 || listener&hasHungUp != 0)
}

// collect waits for the shell, and for the orphans that have ended.
//
//go:nosplit
//go:norace
func (f *forks) collect() {
	const anyChild = ^uintptr(0)
	_, _, errno := syscall.RawSyscall6(syscall.SYS_WAIT4, uintptr(f.outcome.Shell), uintptr(unsafe.Pointer(&f.outcome.Status)), 0, 0, 0, 0)
	f.outcome.HasEnded = errno == 0
	for orphan := anyChild; orphan != 0 && errno == 0; {
		orphan, errno = system(syscall.SYS_WAIT4, anyChild, 0, syscall.WNOHANG|syscall.WALL)
	}
	f.outcome.IsOver = f.outcome.HasEnded && errno == syscall.ECHILD
}

//go:nosplit
//go:norace
func (f *forks) beSupervisor() {
	for _, fd := range [...]int{int(f.channel), f.outcome.Listener, f.rules.Descriptor} {
		_, _ = system(syscall.SYS_FCNTL, uintptr(fd), syscall.F_SETFD, 0) // one that is absent is -1
	}
	_ = f.supervisor.become() // the anchor then ends, and the shell with it
}

// wakeFront does no harm if the front has been ended. What the shell has started must still be seen to.
//
//go:nosplit
//go:norace
func (f *forks) wakeFront() {
	var nothing byte
	_, _, _ = syscall.RawSyscall6(syscall.SYS_SENDTO, f.channel, uintptr(unsafe.Pointer(&nothing)), 1, syscall.MSG_NOSIGNAL, 0, 0)
}

//go:nosplit
//go:norace
func (p *program) become() syscall.Errno {
	argv, environment := unsafe.SliceData(p.argv), unsafe.SliceData(p.environment)
	_, _, errno := syscall.RawSyscall6(syscall.SYS_EXECVE,
		uintptr(unsafe.Pointer(p.path)), uintptr(unsafe.Pointer(argv)), uintptr(unsafe.Pointer(environment)), 0, 0, 0)
	return errno
}

// dropHandlers gives each signal that Go catches its default. One that the agent had the shell ignore stays ignored.
//
//go:nosplit
//go:norace
func dropHandlers() {
	var byDefault, old struct{ handler, flags, restorer, mask uint64 }
	for signal := uintptr(1); signal <= lastSignal; signal++ {
		_, _, errno := syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, signal, uintptr(unsafe.Pointer(&byDefault)), uintptr(unsafe.Pointer(&old)), 8, 0, 0)
		if errno == 0 && old.handler == signalIgnored {
			_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, signal, uintptr(unsafe.Pointer(&old)), 0, 8, 0, 0)
		}
	}
}

//go:nosplit
//go:norace
func swapMask(with, old *uint64) {
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, setMask, uintptr(unsafe.Pointer(with)), uintptr(unsafe.Pointer(old)), 8, 0, 0)
}

//go:nosplit
//go:norace
func exit() { _, _ = system(syscall.SYS_EXIT_GROUP, hold.ExitNotRun, 0, 0) }

// system makes a call whose arguments are no pointers.
//
//go:nosplit
//go:norace
func system(call, a, b, c uintptr) (uintptr, syscall.Errno) {
	result, _, errno := syscall.RawSyscall6(call, a, b, c, 0, 0, 0)
	return result, errno
}
