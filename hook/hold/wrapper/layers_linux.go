//go:build linux && (amd64 || arm64)

package wrapper

import (
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"gatekeeper/core/hold"
	"gatekeeper/hook/hold/landlock"
	"gatekeeper/hook/hold/supervisor"
)

// layers are what holds a running call on Linux.
type layers struct {
	rules      landlock.Ruleset
	supervisor *supervisor.Supervisor
}

func layersOf(h *hold.Handover) layers {
	return layers{
		rules:      landlock.Ruleset{Descriptor: h.Ruleset, Level: h.Landlock},
		supervisor: &supervisor.Supervisor{Plan: &h.Plan, Gate: h.Gate, Ask: app(h.Gate).allows},
	}
}

// adopt begins to rule on the shell that the anchor started. The front has sent its receipt.
func (l layers) adopt(h *hold.Handover) (owed *hold.Receipt, err error) {
	if h.Listener >= 0 {
		go l.supervisor.Serve(h.Listener)
	}
	return nil, nil
}

func setUpSupervisor() {
	_ = os.WriteFile("/proc/self/comm", []byte(filepath.Base(os.Args[0])), 0) // or it is listed as "exe"
	hideSelf()
}

func endHeldProcesses() { supervisor.EndDescendants() }

// hideSelf keeps held code out of this process and its forks. They have the variables that it does not get.
func hideSelf() { _, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0) }

func (l layers) takeRefusals() []hold.Refusal { return l.supervisor.TakeRefusals() }
func (l layers) withdrawQuestions()           { l.supervisor.WithdrawQuestions() }

// withCallsRights does work that held code could steer by links, with only the call's own rights and one more folder.
func (l layers) withCallsRights(folder string, work func()) {
	if l.rules.Level == 0 {
		work()
		return
	}
	_ = l.rules.AllowFolder(folder) // without it, each copy is kept beside its path
	onSpareThread(func() {
		_ = l.rules.RestrictThread() // it worked for the shell, and a planted hook must go in any case
		work()
	})
}

// onSpareThread does work on a thread that ends with it. The runtime starts no other thread from a locked one.
func onSpareThread(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if syscall.Gettid() != syscall.Getpid() {
			work()
			return
		}
		// The first thread cannot end. While it is locked here, the next try gets another.
		defer runtime.UnlockOSThread()
		onSpareThread(work)
	}()
	<-done
}
