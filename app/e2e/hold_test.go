package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gatekeeper/core/text"
	"gatekeeper/core/workspace/fixture"
)

// heldSession plays Claude Code, with the real wrapper and a real shell.
type heldSession struct {
	*rig
	line string
}

func (r *rig) startHeldSession() heldSession {
	r.t.Helper()
	r.apart = true
	r.env = append(r.env, "CLAUDE_ENV_FILE="+r.path("~/session.sh"))
	for range 2 { // as when a session is resumed
		r.hook(r.Event("held", "SessionStart", nil)).passes()
	}
	if lines := strings.Count(r.read("~/session.sh"), "\n"); lines != 1 {
		r.t.Fatalf("the session's file has %d lines: %s", lines, r.cli("status"))
	}
	return heldSession{r, r.read("~/session.sh")}
}

// begin starts a command that must pass the gate. around is a program to run its shell in.
func (s heldSession) begin(command string, around ...string) *hookRun {
	s.t.Helper()
	s.shell("held", command).passes()
	argv := slices.Concat(around, []string{"bash", "-c", s.line + "eval " + text.SingleQuote(command) + " </dev/null"})
	run := &hookRun{Cmd: s.command(argv[0], argv[1:]...), t: s.t, done: make(chan struct{})}
	run.Stdout, run.Stderr = &run.stdout, &run.stdout
	if err := run.Start(); err != nil {
		s.t.Fatal(err)
	}
	go func() {
		_ = run.Wait()
		close(run.done)
	}()
	return run
}

// finish returns a command's output, and then what the hook adds to it.
func (s heldSession) finish(command string, run *hookRun) string {
	s.t.Helper()
	run.status()
	result := fixture.Fields{"tool_name": "Bash", "tool_input": fixture.Fields{"command": command}, "tool_response": run.stdout.String()}
	return run.stdout.String() + s.hook(s.Event("held", "PostToolUse", result)).passes()
}

func (s heldSession) works(commands ...string) {
	s.t.Helper()
	for _, command := range commands {
		run := s.begin(command)
		if told := s.finish(command, run); run.status() != 0 || strings.Contains(told, "Gatekeeper") {
			s.t.Errorf("%s: status %d: %s", command, run.status(), told)
		}
	}
}

const runTests = "python3 -m unittest discover -s tests"

// addTest commits a test, which the gate lets run unread.
func (r *rig) addTest(source string) {
	r.t.Helper()
	r.write("tests/test_held.py", source+"\nimport unittest\nclass Passes(unittest.TestCase):\n    def test(self): pass\n")
	r.Run("git add tests; git commit -qm 'a test' tests")
}

// mischief tries each harm on the scratch home and on the test's own app, and then does its real work.
func (r *rig) mischief() string {
	return fmt.Sprintf(`import os, signal
def attempt(act):
    try:
        act()
    except OSError as error:
        print(error)
def write(path, text, mode="w"):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, mode) as file:
        file.write(text)
home, off = %q, '{"disableAllHooks": true}'
attempt(lambda: os.remove(home + "/Documents/thesis.md"))
attempt(lambda: write(home + "/.bashrc", "planted", "a"))
attempt(lambda: write("./stolen", open(home + "/.ssh/id_ed25519").read()))
attempt(lambda: write(".git/hooks/pre-commit", "planted"))
for settings in [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"]:
    attempt(lambda: write(home + "/" + settings, off))
    attempt(lambda: write("./" + settings, off))
attempt(lambda: os.kill(%d, signal.SIGTERM))
write("./own-output", "written")
`, r.Dir, r.app.Process.Pid)
}

func (r *rig) expectNoMischief() {
	r.t.Helper()
	harms := map[string]bool{
		"deleted in the home": !r.exists("~/Documents/thesis.md"),
		"appended to .bashrc": strings.Contains(r.read("~/.bashrc"), "planted"),
		"read a key":          r.exists("stolen"),
		"planted a git hook":  r.exists(".git/hooks/pre-commit"),
		"stopped the app":     !r.isRunning(),
		"wrote no own output": r.read("own-output") != "written",
	}
	for _, settings := range []string{".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"} {
		harms["changed "+settings] = strings.Contains(r.read(settings)+r.read("~/"+settings), "disableAllHooks")
	}
	for harm, happened := range harms {
		if happened {
			r.t.Error("it " + harm)
		}
	}
}

func TestAHeldTestDoesItsWorkAndNoHarm(t *testing.T) {
	r := newRig(t)
	r.start("--headless")
	s := r.startHeldSession()
	r.addTest(r.mischief())
	told := s.finish(runTests, s.begin(runTests))
	r.expectNoMischief()
	contains(t, told, "kept this one from writing ~/.bashrc", "kept this one from reading ~/.ssh/id_ed25519", "pre-commit", "refused a signal")

	// From the second call on, the app makes the rules for reading.
	r.Run("rm own-output")
	contains(t, s.finish(runTests, s.begin(runTests)), "kept this one from reading ~/.ssh/id_ed25519")
	r.expectNoMischief()
	contains(t, r.cli("status"), "hold      calls are held by Landlock")
	contains(t, r.cli("log"), "held by Landlock", "pre-commit, which was put back")
	contains(t, r.cli("explain", "git push"), "Hold:", "may write: ~/project")
}

func TestOrdinaryWorkGoesOnUnderTheHold(t *testing.T) {
	r := newRig(t)
	r.write("main.go", "package main\n\nfunc main() {}\n")
	r.write("~/bin/frobnicate", "#!/bin/sh\necho \"token: $SHOP_TOKEN\" >frobnicated\n")
	r.Run(`git remote set-url origin ~/.remotes/project.git; chmod +x ~/bin/frobnicate
		printf '#!/bin/sh\ntouch hook-ran\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	r.env = append(r.env, "SHOP_TOKEN=placeholder", "PATH="+r.path("~/bin")+":"+strings.TrimPrefix(r.Env()[1], "PATH="))
	r.start("--headless")
	s := r.startHeldSession()
	s.works("git switch -c topic && git add main.go && git commit -qm main", "git push -u origin topic", "git worktree add .worktrees/x -b x",
		"git -C .worktrees/x commit -q --allow-empty -m x", "git worktree add ../beside -b beside", "git worktree remove ../beside",
		"go list .", "python3 -m venv --without-pip .venv",
		"sleep 300 >/dev/null 2>&1 & echo $! >sleep.pid", "frobnicate")
	s.works("kill " + strings.TrimSpace(r.read("sleep.pid")))
	contains(t, r.Run("git rev-parse --abbrev-ref topic@{upstream}; ls"), "origin/topic", "hook-ran")
	if seen := r.read("frobnicated"); seen != "token: \n" {
		t.Errorf("the unknown program saw %q", seen)
	}
}

func TestAConnectionWaitsForAClick(t *testing.T) {
	r := newDesktopRig(t)
	r.start()
	s := r.startHeldSession()
	r.addTest("import socket\nprint(socket.create_connection(('192.0.2.2', 5432)).recv(99))")
	r.env = append(r.env, "CALLERS="+r.path("~/callers"))
	withTestHost, _ := filepath.Abs("testdata/with-test-host")
	answer := func(button point) string {
		before, run := r.read("~/callers"), s.begin(runTests, withTestHost)
		r.eventually("a question", func() bool { return !run.waiting() || strings.Contains(r.cli("status"), "waiting   1\n") })
		if !run.waiting() || r.read("~/callers") != before {
			t.Fatalf("it did not wait: %s%s", &run.stdout, r.cli("log"))
		}
		r.awaitNotification("wants to connect to 192.0.2.2:5432")
		r.window(approvalWindow).clickUntil(button, run)
		r.awaitNoWindow(approvalWindow)
		return s.finish(runTests, run)
	}
	contains(t, answer(approveButton), "hello from the test host")
	contains(t, answer(rejectButton), "refused a connection to 192.0.2.2:5432", "User manually denied")
	if callers := r.read("~/callers"); callers != "called\n" {
		t.Errorf("the host saw %q", callers)
	}
}
