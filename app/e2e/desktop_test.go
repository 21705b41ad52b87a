package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"gatekeeper/core/fixture"
)

func TestFormOnARealDesktop(t *testing.T) {
	r := newDesktopRig(t)
	r.start()
	if secret := r.tool("secret-tool", "lookup", "service", "gatekeeper", "username", "signing"); len(secret) != 64 {
		t.Errorf("the keyring holds %q", secret)
	}

	t.Log("a click approves, and keys typed elsewhere do not")
	call := r.shell("a", "rm notes.md # <b>")
	form := r.window(approvalWindow)
	r.awaitNotification("notes.md")
	contains(t, r.tool("xprop", "-id", form.id, "_NET_WM_STATE"), "ABOVE")
	for range 5 {
		r.tool("xdotool", "key", "y", "space", "Return", "Escape", "Tab")
	}
	r.shell("other", "ls").passes()
	if !call.waiting() {
		t.Fatalf("typing answered the form: %s", &call.stderr)
	}
	form.clickUntil(approveButton, call)
	contains(t, call.passes(), `"permissionDecision":"allow"`)
	r.awaitNoWindow(approvalWindow)

	t.Log("closing the window rejects")
	call = r.shell("a", "rm -r drafts")
	r.window(approvalWindow).close()
	call.denies("User manually denied", "drafts/plan.md")
	r.awaitNoWindow(approvalWindow)

	t.Log("a note reaches the agent")
	call = r.shell("a", "git stash clear")
	form = r.window(approvalWindow)
	form.click(noteField)
	r.tool("xdotool", "type", "keep that stash")
	form.clickUntil(rejectButton, call)
	call.denies("User manually denied, with this note: keep that stash.")
	r.awaitNoWindow(approvalWindow)

	t.Log("once clicked, the window takes the keyboard")
	call = r.shell("a", "git branch -D spike")
	r.window(approvalWindow).click(background)
	r.tool("xdotool", "key", "Escape")
	call.denies("User manually denied")
	r.awaitNoWindow(approvalWindow)

	t.Log("a form goes away with its hook")
	call = r.shell("b", "git reset --hard")
	r.window(approvalWindow)
	_ = call.Process.Signal(syscall.SIGTERM)
	call.denies("told to stop")
	r.awaitNoWindow(approvalWindow)

	t.Log("a form expires")
	r.write(settingsFile, `form_timeout = "2s"`)
	r.shell("b", "cat .env").denies("Nobody answered in time")
	r.awaitNoWindow(approvalWindow)

	t.Log("killing the app denies")
	r.write(settingsFile, "")
	call = r.shell("b", "git clean -fd")
	r.window(approvalWindow)
	r.signalApp(syscall.SIGKILL)
	call.denies("stopped before it answered", "gatekeeper run")

	var settledBy []string
	for _, entry := range r.log() {
		settledBy = append(settledBy, entry.Outcome+" by "+entry.By)
	}
	if got, want := strings.Join(settledBy, ", "), "allowed by default, allowed by window, denied by window, denied by window, denied by window, denied by withdrawn, denied by timeout"; got != want {
		t.Errorf("the log has: %s", got)
	}
}

func TestDoubleClickDoesNotApproveTheNextRequest(t *testing.T) {
	r := newDesktopRig(t)
	r.start()
	first := r.shell("a", "rm notes.md")
	form := r.window(approvalWindow)
	second := r.shell("b", "rm -r drafts")
	r.awaitWaiting(2)
	form.moveTo(approveButton)
	r.tool("xdotool", "click", "--repeat", "2", "--delay", "150", "1")
	first.passes()
	time.Sleep(time.Second)
	if !second.waiting() {
		t.Fatal("the second click answered a request that nobody had seen")
	}

	t.Log("a standing grant settles the form that it covers")
	third := r.shell("b", "rm src/app.js")
	r.awaitWaiting(2)
	form.chooseFromMenu(1)
	second.passes()
	third.passes()
	contains(t, r.cli("grants"), "allow rm (work-loss)")

	t.Log("and it survives a restart, with the keyring's signature")
	r.cli("stop")
	r.start()
	r.eventually("the stored grant", func() bool { return strings.Contains(r.cli("grants"), "allow rm") })
	r.shell("b", "rm notes.md").passes()
}

func TestTray(t *testing.T) {
	r := newDesktopRig(t)
	r.write(settingsFile, "# my notes\nmode = \"standard\" # for now\n")
	r.start()
	r.shell("one_two", "ls").passes()
	r.trayItem("On guard")
	idle := r.trayIcon()

	t.Log("change a tier")
	r.clickTray("Medium risk", "Deny")
	r.trayItem("Medium risk: Deny")
	r.shell("one_two", "rm notes.md").denies("settings deny the medium tier")
	r.awaitNotification("A call was denied")
	contains(t, r.read(settingsFile), "# my notes\nmode = \"standard\" # for now\n", `medium = "deny"`)
	r.clickTray("Medium risk", "Ask me")
	r.trayItem("Medium risk: Ask me")

	t.Log("block and unblock a session")
	r.clickTray("Block: claude · ~/project · one__two")
	r.trayItem("A session is blocked")
	r.shell("one_two", "ls").denies("block the session")
	r.shell("other", "ls").passes()
	r.eventually("the blocked icon", func() bool { return r.trayIcon() != idle })
	blocked := r.trayIcon()
	r.clickTray("Unblock")
	r.trayItem("On guard")
	r.shell("one_two", "ls").passes()

	t.Log("state a task")
	r.clickTray("State a task")
	r.window(taskWindow)
	r.tool("xdotool", "type", "Delete notes.md")
	r.tool("xdotool", "key", "Return")
	r.trayItem("Revoke: Task: Delete notes.md · project · 60 min left")
	r.shell("one_two", "rm notes.md").passes()
	r.awaitNotification("task: Delete notes.md")

	t.Log("revoke it")
	r.clickTray("Revoke")
	r.trayItem("Grants and blocks (0)")
	call := r.shell("one_two", "rm notes.md")
	r.trayItem("Waiting for you: 1", "claude · project: Deletes 1 file")
	r.eventually("the waiting icon", func() bool { return r.trayIcon() != idle && r.trayIcon() != blocked })

	t.Log("start at login, and quit")
	r.clickTray("Start at login")
	r.eventually("the start-up entry", func() bool { return r.exists("~/.config/autostart/dev.gatekeeper.Gatekeeper.desktop") })
	r.clickTray("Quit (agents will be denied)")
	call.denies("withdrawn")
	r.eventually("the app to stop", func() bool { return !r.isRunning() })
}

func TestWithNoTrayKeyringOrNotifications(t *testing.T) {
	r := newDesktopRig(t, "tray", "notify", "keyring")
	r.start()
	r.window(mainWindow).close()
	r.awaitNoWindow(mainWindow)
	contains(t, r.cli("status"), "not available")
	contains(t, r.cli("run"), "already running")
	r.window(mainWindow)
	call := r.shell("a", "rm notes.md")
	r.window(approvalWindow).clickUntil(approveButton, call)
	call.passes()
}

func TestLockedKeyringBlocksNoDecision(t *testing.T) {
	r := newDesktopRig(t)
	r.tool("gdbus", "call", "-e", "-d", "org.freedesktop.secrets", "-o", "/org/freedesktop/secrets",
		"-m", "org.freedesktop.Secret.Service.Lock", "['/org/freedesktop/secrets/collection/login']")
	r.apart = true
	r.start("--headless")
	r.shell("a", "ls").passes()
	r.shell("a", "rm notes.md").denies("notes.md")
	r.typed("intent", "Delete notes.md")
	r.shell("a", "rm notes.md").passes()
	if strings.Contains(r.cli("status"), "keyring   ready") || strings.Contains(r.read(stateDir+"/grants.json"), "notes.md") {
		t.Error("a grant was stored without the keyring's secret")
	}
}

func TestFirstStartOffersToGuardAndWarnsWhenTheHookGoes(t *testing.T) {
	r := newDesktopRig(t)
	r.Run("rm ~/.local/state/gatekeeper/guarded")
	r.start()
	r.window(mainWindow).click(point{110, 112})
	r.eventually("the hook entry", func() bool { return strings.Contains(r.read("~/.claude/settings.json"), "gatekeeper-hook") })
	r.write("~/.claude/settings.json", "{}")
	r.trayItem("The hook is gone from: Claude Code")
	r.awaitNotification("no longer calls the hook")
}

// TestEveryWindowPaints also makes the pictures for the manual: set SCREENSHOTS to a folder.
func TestEveryWindowPaints(t *testing.T) {
	r := newDesktopRig(t)
	r.start()
	r.prompt("3f9a61c2", "Fix the failing login test")
	for _, command := range []string{"git status --short", "npm test 2>&1 | tail -20", "rm -rf ~", "sed -i s/false/true/ src/login.js", "git commit -am 'Fix login'"} {
		r.shell("3f9a61c2", command).status()
	}
	call := func(tool string, input map[string]string) *hookRun {
		return r.hook(r.Event("3f9a61c2", "PreToolUse", fixture.Fields{"tool_name": tool, "tool_input": input}))
	}
	for _, look := range [][2]string{{"light", "en"}, {"dark", "zh"}, {"dark", "en"}, {"light", "zh"}} {
		r.write(settingsFile, fmt.Sprintf("theme = %q\nlanguage = %q\n", look[0], look[1]))
		time.Sleep(1500 * time.Millisecond)
		suffix := "-" + look[0] + "-" + look[1]
		shoot := func(name string, waiting ...*hookRun) {
			r.awaitWaiting(len(waiting))
			form := r.window(approvalWindow)
			if form.screenshot(name + suffix); name == "loss" {
				form.click(moreButton)
				form.screenshot("choices" + suffix)
			}
			if len(waiting) > 1 {
				r.cli("run")
				r.window(mainWindow).screenshot("sessions" + suffix)
			}
			for _, run := range waiting {
				_ = run.Process.Kill()
			}
			r.awaitNoWindow(approvalWindow)
		}
		shoot("planted", call("Bash", map[string]string{"command": "npm test && git push --force origin main", "description": "Finish the set-up"}))
		shoot("loss", call("Bash", map[string]string{"command": "git fetch origin && git clean -fdx && npm ci", "description": "Clean up build output"}))
		shoot("edit", call("Edit", map[string]string{"file_path": r.path(".github/workflows/ci.yml"), "old_string": "run: npm test", "new_string": "run: true # \u202eskip\x1b[0m 跳过"}))
		queue := []*hookRun{r.shell("3f9a61c2", strings.Repeat("echo checking the build; ", 200)+"rm notes.md; cat .env; npm i left-pad; git stash clear; echo done")}
		r.awaitWaiting(1)
		for i := range 29 {
			queue = append(queue, r.shell(fmt.Sprint("s", i%3), fmt.Sprint("npm install package-", i)))
		}
		shoot("long", queue...)
		main := r.window(mainWindow)
		for tab, name := range []string{"history", "agents", "settings"} {
			main.click(point{-30, 18})
			r.tool("xdotool", "key", fmt.Sprint("ctrl+", tab+2), "sleep", "0.8")
			if name == "history" {
				main.click(point{500, 150})
			}
			main.screenshot(name + suffix)
		}
		main.close()
		r.clickTray(map[string]string{"en": "State a task", "zh": "声明任务"}[look[1]])
		task := r.window(taskWindow)
		task.screenshot("task" + suffix)
		task.close()
	}
}
