// Package doctor checks that the gate really guards each agent.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"gatekeeper/app/control"
	"gatekeeper/app/daemon"
	"gatekeeper/app/install"
	"gatekeeper/app/places"
	"gatekeeper/app/probe"
	"gatekeeper/core/settings"
	"gatekeeper/core/workspace"
)

// Level is how much a finding matters.
type Level string

// The levels. Only a fault lets calls through unjudged, or stops them all.
const (
	OK      Level = "ok"
	Warning Level = "note"
	Fault   Level = "FAULT"
)

// Finding is the result of one check.
type Finding struct {
	Level              Level
	Subject, Says, Fix string
}

// Examine runs every check, as seen from the folder dir.
func Examine(ctx context.Context, p places.Places, dir string) []Finding {
	findings, running := examineApp(p)
	roster, _ := install.Roster(p)
	names := slices.Concat(roster, install.Names(install.Found(p)))
	for _, a := range install.Agents {
		if slices.Contains(names, a.Name) {
			findings = append(findings, examineAgent(ctx, p, a, dir, running)...)
		}
	}
	if len(names) == 0 {
		findings = append(findings, Finding{Fault, "agents", "none was found", "name yours, as in `gatekeeper install claude`"})
	}
	return findings
}

func examineApp(p places.Places) (findings []Finding, running bool) {
	add := func(level Level, subject, says, fix string) {
		findings = append(findings, Finding{level, subject, says, fix})
	}
	if _, err := exec.LookPath("git"); err != nil {
		add(Fault, "git", "it is not on PATH", "install git 2.31 or later")
	}
	if _, err := settings.Open(p.Settings()); err != nil {
		add(Fault, "settings", err.Error(), "correct that line")
	}
	reply, err := control.Ask(p.Socket(), control.Request{Op: control.Status})
	if err != nil {
		add(Fault, "app", "it does not answer, so guarded agents are denied every call", "gatekeeper run")
		return findings, false
	}
	add(OK, "app", "version "+reply.State.Version+" answers", "")
	if reply.State.Keyring == daemon.KeyringReady {
		add(OK, "keyring", "it holds the signing secret", "")
	} else {
		add(Warning, "keyring", reply.State.Keyring, "unlock or install a keyring, such as GNOME Keyring or KWallet, and restart the app")
	}
	switch {
	case !reply.State.Desktop:
		add(Warning, "windows", "the app is headless, so calls that need you are denied", "keep `gatekeeper watch` open, or pair a phone with `gatekeeper telegram`")
	case runtime.GOOS == "linux" && !places.BusHas("org.freedesktop.Notifications"):
		add(Warning, "notifications", "no notification service is running", "start one, such as dunst")
	default:
		add(OK, "notifications", "a notification service is there", "")
	}
	return findings, true
}

func examineAgent(ctx context.Context, p places.Places, a install.Agent, dir string, running bool) []Finding {
	reinstall := "gatekeeper install " + a.Name
	entry, registered := a.Registered(p)
	changes, err := a.Outdated(p)
	var findings []Finding
	switch {
	case err != nil:
		return []Finding{{Fault, a.Title, err.Error(), "correct that, then run `" + reinstall + "`"}}
	case !registered:
		return []Finding{{Fault, a.Title, "it is not guarded", reinstall}}
	}
	for _, change := range changes {
		findings = append(findings, Finding{Fault, a.Title, "Gatekeeper's entries in " + change.Path + " are missing, changed or untrusted", reinstall})
	}
	for _, setting := range a.OffSwitches(p, workspace.ProjectOf(dir)) {
		findings = append(findings, Finding{Fault, a.Title, "calls can go round the hook because of " + setting, "remove that setting"})
	}
	if err := try(ctx, a, entry, dir, running); err != nil {
		findings = append(findings, Finding{Fault, a.Title, err.Error(), reinstall + ", and check `gatekeeper grants` and your rules"})
	} else if len(findings) == 0 && running {
		findings = append(findings, Finding{OK, a.Title, "its entry passes a harmless call and stops a harmful one", ""})
	}
	return findings
}

// try runs an entry just as its agent would. The samples are only judged.
func try(ctx context.Context, a install.Agent, entry install.Entry, dir string, running bool) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	agent := probe.Agent{Name: a.Name, Session: "doctor", Dir: dir, Argv: append([]string{entry.Command}, entry.Args...)}
	if line := cmp.Or(entry.Bash, entry.Command); entry.Args == nil && runtime.GOOS == "windows" {
		agent.Argv = []string{"cmd", "/c", line}
	} else if entry.Args == nil {
		agent.Argv = []string{"sh", "-c", line}
	}
	for name, setting := range entry.Env {
		agent.Env = append(agent.Env, name+"="+setting)
	}
	// This sample is denied outright, so it opens no window and `approve --last` cannot pick it up.
	harmful, err := agent.Shell(ctx, "gatekeeper uninstall")
	switch {
	case err != nil:
		return fmt.Errorf("its entry does not run: %w", err)
	case harmful.Runs:
		return errors.New("its entry let a harmful call through")
	case !running:
		return nil
	}
	if harmless, err := agent.Shell(ctx, "pwd"); err != nil || !harmless.Runs || !strings.Contains(harmful.Said, "only the developer may") {
		return fmt.Errorf("its entry stopped a harmless call: %s", harmless.Said)
	}
	return nil
}
