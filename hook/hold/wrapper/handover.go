//go:build unix

package wrapper

import (
	"os"
	"os/signal"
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
