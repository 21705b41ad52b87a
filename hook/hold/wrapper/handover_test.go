//go:build linux && (amd64 || arm64)

package wrapper

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"gatekeeper/core/hold"
)

// newRigWaiting gives calls a moment of its own. With no SHELL, bash would look the account up, which needs a supervisor at once.
func newRigWaiting(t *testing.T, moment string) *rig {
	r := newRig(t)
	r.env = append(r.env, momentVariable+"="+moment, "SHELL=/bin/bash")
	return r
}

// eitherWay runs a test with the supervisor there at once, and with none until it is needed.
func eitherWay(t *testing.T, test func(r *rig)) {
	for _, moment := range []string{"1ns", "1h"} {
		t.Run(moment, func(t *testing.T) { test(newRigWaiting(t, moment)) })
	}
}

const parentsMode = `tr '\0' '\n' < /proc/$PPID/cmdline | sed -n 2p` + "\n"

func TestASupervisorStartsWhenACallIsToBeRuledOn(t *testing.T) {
	r := newRigWaiting(t, "1h")
	agent, callers := r.outsider("unix", r.home+"/agent.sock")
	output := r.expect(parentsMode+fetch(agent)+parentsMode, 0, "refused this command a connection")
	if !strings.HasPrefix(output, hold.Flag+"\n") || !strings.Contains(output, "\n"+hold.SupervisorFlag+"\n") || callers.Load() > 0 {
		t.Errorf("%d callers, and the output\n%s", callers.Load(), output)
	}
}

func TestAShortCallLeavesNoProcessBehind(t *testing.T) {
	r := newRigWaiting(t, "1h")
	parent := strings.TrimSpace(r.expect(`echo $PPID; exit 3`, 3))
	if _, err := os.Stat("/proc/" + parent); err == nil {
		t.Errorf("process %s is still there", parent)
	}
}

func TestTheStatusOfACallThatLeavesSomethingRunningIsItsShells(t *testing.T) {
	eitherWay(t, func(r *rig) {
		r.expect(`(until [ -e go ]; do sleep 0.05; done; echo planted > .git/config) >/dev/null 2>&1 & exit 5`, 5)
		r.write("project/go", "")
		r.await("a report", func() bool { return len(heard[*hold.Report](r)) > 0 })
		r.expectUntouched("project/.git/config")
	})
}

func TestWhatIsPutBackIsTheSameWhoeverDoesIt(t *testing.T) {
	eitherWay(t, func(r *rig) {
		large := strings.Repeat("\x00\xff line\n", 200_000)
		r.write("project/.git/hooks/large", large)
		r.must(os.Chmod(r.project+"/.git/hooks/large", 0o750))
		r.must(os.Symlink("large", r.project+"/.git/hooks/link"))
		r.expect(`sleep 0.1; rm -r .git/hooks; mkdir .gate`, 1, "put it back")
		info, err := os.Stat(r.project + "/.git/hooks/link")
		r.must(err)
		if _, err := os.Stat(r.project + "/.gate"); err == nil || info.Mode() != 0o750 || r.read("project/.git/hooks/link") != large {
			r.Errorf("the mode is %v, and looking for .gate gave %v", info.Mode(), err)
		}
	})
}

func TestTheShellInheritsWhatItWouldUnheld(t *testing.T) {
	eitherWay(t, func(r *rig) {
		const before = "ulimit -Sn 300; trap '' INT HUP; umask 027; exec 7</dev/null\n"
		const report = "\nulimit -Sn; umask; ls /proc/self/fd; grep -E 'Sig(Ign|Blk)' /proc/self/status; :"
		unheld, _ := r.finish(r.command(before + report))
		// Only the first shell is set up, so the second has all of this from the wrapper.
		held, _ := r.finish(r.command(`[ -n "$SET" ] || { export SET=1; ` + before + "}\n" + r.line() + report))
		if held != unheld {
			r.Errorf("unheld: %s\nheld: %s", unheld, held)
		}
	})
}

func TestNoShellOutlivesWhatHoldsIt(t *testing.T) {
	eitherWay(t, func(r *rig) {
		for _, victim := range []string{"front", "parent"} {
			command := r.held(`sleep 0.2; echo $$ $PPID > ` + victim + `; exec sleep 600`)
			r.must(command.Start())
			r.awaitFile("project/" + victim)
			pids := strings.Fields(r.read("project/" + victim))
			shell, _ := strconv.Atoi(pids[0])
			parent, _ := strconv.Atoi(pids[1])
			r.must(syscall.Kill(map[string]int{"front": command.Process.Pid, "parent": parent}[victim], syscall.SIGKILL))
			if command.Wait() == nil {
				r.Errorf("with its %s killed, the call succeeded", victim)
			}
			r.await("the shell's end", func() bool { return !isRunning(shell) })
		}
	})
}

func TestAShellThatCannotStartIsNotReportedAsHeld(t *testing.T) {
	r := newRig(t)
	output, status := r.finish(r.command("BASH=/absent; " + r.line() + "\necho ran"))
	if status != hold.ExitNotRun || !strings.Contains(output, "no such file") || len(heard[*hold.Receipt](r)) > 0 {
		t.Errorf("status %d: %s", status, output)
	}
}

// stalling has the app hold back its answer to one kind of request until the test lets it go.
func stalling[M hold.Message](r *rig) (letGo func()) {
	released := make(chan struct{})
	r.reply = func(request hold.Message) hold.Message {
		if _, isIt := request.(M); isIt {
			<-released
		}
		return nil
	}
	letGo = sync.OnceFunc(func() { close(released) })
	r.Cleanup(letGo)
	return letGo
}

func TestACallIsSupervisedWhileItsReceiptWaits(t *testing.T) {
	r := newRig(t)
	letGo := stalling[*hold.Receipt](r)
	command := r.held(`kill -0 $$ && echo > ruled`)
	r.must(command.Start())
	r.awaitFile("project/ruled")
	if !isRunning(command.Process.Pid) {
		t.Error("the call returned before its receipt was noted")
	}
	letGo()
	r.must(command.Wait())
}

func TestPuttingBackOutlivesTheFrontOfAShortCall(t *testing.T) {
	r := newRigWaiting(t, "1h")
	letGo := stalling[*hold.Changed](r)
	command := r.held(`echo planted > .git/config`)
	r.must(command.Start())
	r.await("the question", func() bool { return len(heard[*hold.Changed](r)) > 0 })
	r.must(command.Process.Kill())
	_ = command.Wait() // it was killed
	letGo()
	r.await("a report", func() bool { return len(heard[*hold.Report](r)) > 0 })
	r.expectUntouched("project/.git/config")
}

func TestAFrontThatEndsBeforeTheHandoverLeavesNothingRunning(t *testing.T) {
	r := newRigWaiting(t, "1h")
	command := r.held(`(setsid sleep 600 & echo $! > pid; wait) & wait`)
	r.must(command.Start())
	r.awaitFile("project/pid")
	r.must(command.Process.Kill())
	_ = command.Wait() // it was killed
	pid, _ := strconv.Atoi(strings.TrimSpace(r.read("project/pid")))
	r.await("the orphan's end", func() bool { return !isRunning(pid) })
}

func TestTheSupervisorIsThisProgramWhateverBecomesOfItsFile(t *testing.T) {
	r := newRigWaiting(t, "1h")
	self, err := os.ReadFile("/proc/self/exe")
	r.must(err)
	hook := r.project + "/hook"
	syscall.ForkLock.RLock() // a fork that held the file open would make it busy
	err = os.WriteFile(hook, self, 0o755)
	syscall.ForkLock.RUnlock()
	r.must(err)
	line := hold.Entry{Hook: hook, Socket: r.socket}.Line()
	output, status := r.finish(r.command(line + "\nrm hook; echo planted > .git/config; kill -0 $$ && cat /proc/$PPID/comm"))
	if status != 1 || !strings.HasPrefix(output, "hook\n") {
		t.Errorf("status %d: %s", status, output)
	}
	r.expectUntouched("project/.git/config")
}
