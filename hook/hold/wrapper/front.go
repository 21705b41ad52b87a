//go:build unix

package wrapper

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"gatekeeper/core/hold"
)

// Run is the program in one of the hold's modes, given all of its arguments. It returns the exit status.
func Run(args []string, limits Limits) int {
	var status int
	var err error
	switch args[1] {
	case hold.ProbeFlag:
		_, err = os.Stdout.Write(hold.Encode(probe(limits)))
	case hold.SupervisorFlag:
		err = supervise(args)
	default:
		status, err = front(args, limits)
	}
	if err != nil {
		_, _ = os.Stderr.WriteString(notRun(err))
		return hold.ExitNotRun
	}
	return status
}

func notRun(cause error) string {
	return "Gatekeeper did not run this command: " + strings.TrimSuffix(cause.Error(), ".") +
		". If a second try fails too, ask the developer to run `gatekeeper doctor`. Do not work around the gate.\n"
}

func front(args []string, limits Limits) (status int, err error) {
	shell, err := parseShell(args)
	if err != nil {
		return 0, err
	}
	gate := app(shell.entry.Socket)
	claim := &hold.Claim{Token: shell.entry.Token, Session: shell.entry.Session, Script: shell.textWith(":")}
	plan, rules, err := gate.claim(claim)
	switch {
	case errors.Is(err, syscall.EPERM):
		// Only a sandbox gives this. A file's mode, like the supervisor of an outer call, gives EACCES.
		return 0, become(shell)
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ECONNREFUSED):
		return 0, errors.New("the app is not running")
	case err != nil:
		return 0, err
	case plan.Unheld:
		gate.tell(&hold.Receipt{Call: plan.Call})
		return 0, become(shell)
	}
	for _, folder := range plan.Folders {
		_ = os.MkdirAll(folder, 0o777) // the command meets the same error, and reports it
	}
	command, set := shell.command(plan.Drop)
	plan.Set = append(plan.Set, set...)
	end, err := start(&hold.Handover{Plan: *plan, Gate: string(gate), Command: command, Ruleset: rules}, limits)
	if err != nil {
		return 0, err
	}
	return endLikewise(end), nil
}

// become runs the shell unheld, in this process's place.
func become(s shell) error {
	command, set := s.command(nil)
	return os.NewSyscallError(command[0], syscall.Exec(command[0], command, environmentFor(&hold.Plan{Set: set})))
}

// endLikewise returns the status to exit with, unless the shell's signal ends this process too.
func endLikewise(end ending) int {
	if end.notes != "" {
		_, _ = os.Stderr.WriteString(end.notes)
	}
	// Go's runtime would print its stacks at the other signals. For those the status tells, as a shell's does.
	if slices.Contains([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL}, end.fatal) {
		signal.Reset(end.fatal)
		_ = syscall.Kill(os.Getpid(), end.fatal)
		time.Sleep(time.Second) // another thread may be the one to take it
	}
	return end.status
}
