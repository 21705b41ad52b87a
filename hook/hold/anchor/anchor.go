//go:build linux && (amd64 || arm64)

// Package anchor starts a held shell below a process that can become its supervisor.
//
// A supervisor must be an ancestor of all that it rules on, and must be able to outlive the call. A second Go program costs as
// much as the shell, though, and most calls need no ruling. So the shell's parent is at first only a fork, which waits.
// It replaces itself by the supervisor when a call is to be ruled on, when the shell leaves something running, or after a moment.
// Until then such a call waits in the kernel.
package anchor

import (
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"gatekeeper/hook/hold/landlock"
	"gatekeeper/hook/hold/supervisor"
)

// Self is the running program, even if held code has removed or replaced its file.
const Self = "/proc/self/exe"

// Job is one shell to hold.
type Job struct {
	Shell, Environment []string
	// Supervisor is the arguments with which Self is one, and to which the number of the channel is added.
	Supervisor []string
	// Rules may be added to until Release.
	Rules landlock.Ruleset
	// Filter is nil where there can be no supervisor.
	Filter *supervisor.Filter
	// Moment is the longest that the call goes without one.
	Moment time.Duration
}

// Outcome is what the forks have found. It lies in memory that they share with the front until they run another program.
type Outcome struct {
	Shell int
	// Listener is the filter's descriptor in the anchor, or -1. NoFilter then says why, if there was one to install.
	Listener int
	NoFilter syscall.Errno
	// HasEnded is set once the shell has been waited for.
	HasEnded bool
	Status   syscall.WaitStatus
	// IsOver is set if nothing is left to supervise.
	IsOver bool

	isHeld  bool
	failure syscall.Errno
}

// Anchor is the shell's parent, as the front sees it.
type Anchor struct {
	// Channel leads to it, and then to the supervisor.
	Channel *os.File
	pid     int
	outcome *Outcome
}

// Fork makes the anchor, and below it the process that is to be the shell.
func Fork(job Job) (*Anchor, error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	defer func() { _ = syscall.Close(ends[1]) }()
	shared, noMemory := syscall.Mmap(-1, 0, os.Getpagesize(), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED|syscall.MAP_ANON)
	shell, badShell := newProgram(job.Shell[0], job.Shell, job.Environment)
	successor, badSuccessor := newProgram(Self, append(job.Supervisor, strconv.Itoa(ends[1])), os.Environ())
	if err := errors.Join(noMemory, badShell, badSuccessor); err != nil {
		return nil, err
	}
	f := &forks{
		shell: shell, supervisor: successor, rules: job.Rules, filter: job.Filter, moment: syscall.NsecToTimespec(int64(job.Moment)),
		frontsEnd: uintptr(ends[0]), channel: uintptr(ends[1]), outcome: (*Outcome)(unsafe.Pointer(&shared[0])),
	}
	f.outcome.Listener = -1
	restoreFileLimit()
	pid, errno := f.start()
	if errno != 0 {
		return nil, os.NewSyscallError("fork", errno)
	}
	return &Anchor{os.NewFile(uintptr(ends[0]), "anchor"), int(pid), f.outcome}, nil
}

func newProgram(path string, command, environment []string) (p program, err error) {
	var badPath, badCommand, badEnvironment error
	p.path, badPath = syscall.BytePtrFromString(path)
	p.argv, badCommand = syscall.SlicePtrFromStrings(command)
	p.environment, badEnvironment = syscall.SlicePtrFromStrings(environment)
	return p, errors.Join(badPath, badCommand, badEnvironment)
}

// restoreFileLimit undoes the rise that Go gives the limit on open files. Only Exec knows the old one, and sets it even if it fails.
func restoreFileLimit() { _ = syscall.Exec("", nil, nil) }

var errGone = errors.New("its shell was ended before it had started")

// Release holds the shell to the rules as they now are, and lets it start.
func (a *Anchor) Release() (Outcome, error) {
	_, _ = a.Channel.Write([]byte{0}) // the read fails too
	outcome, isThere := a.next()
	switch {
	case outcome.failure != 0:
		return outcome, os.NewSyscallError("starting its shell", outcome.failure)
	case !isThere || !outcome.isHeld:
		return outcome, errGone
	}
	return outcome, nil
}

// Await returns once the call is over, or the anchor is becoming the supervisor.
func (a *Anchor) Await() Outcome {
	outcome, _ := a.next() // if it has been killed, there is no supervisor to hear from either
	return outcome
}

func (a *Anchor) next() (outcome Outcome, isThere bool) {
	_, err := a.Channel.Read(make([]byte, 1))
	return *a.outcome, err == nil
}

// Reap waits for an anchor whose call is over. In a container there may be nobody else to do so.
func (a *Anchor) Reap() { _, _ = syscall.Wait4(a.pid, nil, 0, nil) }
