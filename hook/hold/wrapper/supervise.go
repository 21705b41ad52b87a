//go:build unix

package wrapper

import (
	"errors"
	"io"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"gatekeeper/core/hold"
	"gatekeeper/core/wire"
	"gatekeeper/hook/hold/putback"
)

// supervised is the supervisor's side of a call.
type supervised struct {
	*call
	front *os.File
	shell int
	ended atomic.Bool
}

func supervise(args []string) error {
	setUpSupervisor()
	fd, err := strconv.Atoi(args[len(args)-1])
	if err != nil {
		return errors.New("its supervisor was started wrongly")
	}
	syscall.CloseOnExec(fd)
	front := os.NewFile(uintptr(fd), "front")
	h, guarded, err := takeOver(front)
	if err != nil {
		endHeldProcesses()
		return nil //nolint:nilerr // the front was ended, or says that its supervisor was
	}
	c := &supervised{call: newCall(h, guarded), front: front}
	receipt, err := c.layers.adopt(h)
	if err != nil {
		c.end(ending{status: hold.ExitNotRun, notes: notRun(err)})
		return nil
	}
	c.shell = h.Shell
	c.ended.Store(h.HasEnded)
	go c.relaySignals()
	letGo()
	go c.watch()
	if receipt != nil {
		c.app.tell(receipt)
	}

	status := syscall.WaitStatus(h.Status)
	if !h.HasEnded {
		status = c.awaitShell()
	}
	c.ended.Store(true)
	hasLeftSome := reap(syscall.WNOHANG)
	if hasLeftSome {
		_, _ = syscall.Setsid() // what outlives the agent's signal to the call's group still needs its supervisor
	}
	c.end(c.finish(status))
	if hasLeftSome {
		reap(0)
		c.review(true)
	}
	return nil
}

// takeOver reads what handOver writes.
func takeOver(front io.Reader) (*hold.Handover, *putback.Snapshot, error) {
	h, err := receive[*hold.Handover](front)
	if err != nil {
		return nil, nil, err
	}
	all := make([]*hold.Kept, h.KeptCount)
	for i := range all {
		if all[i], err = receive[*hold.Kept](front); err != nil {
			return nil, nil, err
		}
	}
	return h, putback.FromContents(h.Guarded, all), nil
}

// letGo drops the call's folder and its streams, since the agent waits until nobody holds those.
func letGo() {
	_ = os.Chdir("/")
	nothing, err := syscall.Open(os.DevNull, syscall.O_RDWR, 0)
	for stream := 0; stream <= syscall.Stderr && err == nil; stream++ {
		err = replaceDescriptor(nothing, stream)
	}
}

// watch reviews a long call while it runs: it may be in the background, or be killed together with its supervisor.
func (c *supervised) watch() {
	const interval = 2 * time.Second
	for {
		time.Sleep(interval)
		c.review(c.ended.Load())
	}
}

func (c *supervised) awaitShell() syscall.WaitStatus {
	const failed = 1 << 8
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return failed
		case pid == c.shell:
			return status
		}
	}
}

// reap collects the orphans that end, and reports whether some still run.
func reap(options int) bool {
	for {
		pid, err := syscall.Wait4(-1, nil, options, nil)
		if pid == 0 || errors.Is(err, syscall.ECHILD) {
			return pid == 0
		}
	}
}

func (c *supervised) end(e ending) {
	_ = wire.Write(c.front, frameEnd, []byte{byte(e.status), byte(e.fatal)}, []byte(e.notes)) // the front may have been killed
}

// relaySignals passes on a signal that was sent to the front alone. One that was sent to the whole group reaches the
// supervisor too, and the shell has it already.
func (c *supervised) relaySignals() {
	const together = 50 * time.Millisecond
	var lastSeen sync.Map
	caught := catchInterrupts()
	go func() {
		for interrupt := range caught {
			lastSeen.Store(interrupt, time.Now())
			c.layers.withdrawQuestions()
		}
	}()
	for {
		frame, err := wire.Read(c.front)
		if err != nil || len(frame.Body) != 1 {
			c.signalShell(syscall.SIGKILL) // as was the front
			return
		}
		interrupt, arrived := syscall.Signal(frame.Body[0]), time.Now()
		time.Sleep(together)
		if seen, ok := lastSeen.LoadAndDelete(interrupt); !ok || arrived.Sub(seen.(time.Time)) > 10*together {
			c.signalShell(interrupt)
		}
	}
}

func (c *supervised) signalShell(signal syscall.Signal) {
	if !c.ended.Load() {
		_ = syscall.Kill(c.shell, signal)
		c.layers.withdrawQuestions()
	}
}
