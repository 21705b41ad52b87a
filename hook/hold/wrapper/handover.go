//go:build unix

package wrapper

import (
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"gatekeeper/core/hold"
	"gatekeeper/core/wire"
	"gatekeeper/hook/hold/putback"
)

// The frames between the front and the supervisor, after the handover.
const (
	// frameSignal holds the number of a signal that the front got.
	frameSignal wire.Kind = 'S'
	// frameEnd holds the shell's exit status, the signal that ended it, and then text for the agent.
	frameEnd wire.Kind = 'E'
)

// interrupts are the signals that are passed on to the shell.
var interrupts = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}

// catchInterrupts leaves alone a signal that the agent had the shell ignore.
func catchInterrupts() <-chan os.Signal {
	caught := make(chan os.Signal, len(interrupts))
	for _, interrupt := range interrupts {
		if !signal.Ignored(interrupt) {
			signal.Notify(caught, interrupt)
		}
	}
	return caught
}

// supervisorCommand lacks its last argument, the number of the channel to the front.
func supervisorCommand(plan *hold.Plan) []string {
	return []string{os.Args[0], hold.SupervisorFlag, plan.Session}
}

// startSupervisor hands a call over to a new process. The channel keeps its number, so that no descriptor of the shell's is lost.
func startSupervisor(self string, h *hold.Handover, guarded *putback.Snapshot) (ending, error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return ending{}, err
	}
	syscall.CloseOnExec(ends[0])
	_, err = spawn(self, append(supervisorCommand(&h.Plan), strconv.Itoa(ends[1])), os.Environ())
	if err := errors.Join(err, syscall.Close(ends[1])); err != nil {
		return ending{}, err
	}
	return handOver(os.NewFile(uintptr(ends[0]), "supervisor"), h, guarded), nil
}

// spawn starts a program with this one's streams.
func spawn(path string, command, environment []string) (pid int, err error) {
	pid, err = syscall.ForkExec(path, command, &syscall.ProcAttr{Env: environment, Files: []uintptr{0, 1, 2}})
	return pid, os.NewSyscallError(path, err)
}

// handOver leaves the call to its supervisor, passes signals on, and waits for the end. A write that fails shows in the read.
func handOver(supervisor *os.File, h *hold.Handover, guarded *putback.Snapshot) ending {
	roots, all := guarded.Contents()
	h.Guarded, h.KeptCount = roots, len(all)
	_ = wire.Write(supervisor, wire.Hold, hold.Encode(h))
	for _, kept := range all {
		_ = wire.Write(supervisor, wire.Hold, hold.Encode(kept))
	}
	go func() {
		for interrupt := range catchInterrupts() {
			_ = wire.Write(supervisor, frameSignal, []byte{byte(interrupt.(syscall.Signal))})
		}
	}()
	end, err := wire.Read(supervisor)
	if err != nil || end.Kind != frameEnd || len(end.Body) < 2 {
		return ending{status: 1, notes: "Gatekeeper's supervisor was ended before this command was. The command may not have finished.\n"}
	}
	return ending{int(end.Body[0]), syscall.Signal(end.Body[1]), string(end.Body[2:])}
}
