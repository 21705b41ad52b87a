//go:build unix

package wrapper

import (
	"sync"
	"syscall"

	"gatekeeper/core/hold"
	"gatekeeper/hook/hold/putback"
)

// call is one held call, in whichever process sees it to its end.
type call struct {
	plan   *hold.Plan
	app    app
	layers layers

	// reviewing guards the fields below it.
	reviewing sync.Mutex
	guarded   *putback.Snapshot
	// untold is what the agent will be told when the call returns.
	untold hold.Report
}

func newCall(h *hold.Handover, guarded *putback.Snapshot) *call {
	return &call{plan: &h.Plan, app: app(h.Gate), layers: layersOf(h), guarded: guarded}
}

func anyPath(string) bool { return true }

// ending is how the agent is to see a call end.
type ending struct {
	status int
	// fatal is the signal that ended the shell, if any.
	fatal syscall.Signal
	notes string
}

func endingOf(shell syscall.WaitStatus) ending {
	if shell.Signaled() {
		return ending{status: 128 + int(shell.Signal()), fatal: shell.Signal()}
	}
	return ending{status: shell.ExitStatus()}
}

// finish reviews a call whose shell has ended.
func (c *call) finish(shell syscall.WaitStatus) ending {
	c.review(false)
	end, report := endingOf(shell), c.takeUntold()
	end.notes = notes(report)
	if end.status == 0 && len(report.PutBack) > 0 {
		end.status = 1 // less was done than the command believes
	}
	return end
}
