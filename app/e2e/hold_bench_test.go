//go:build bench

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gatekeeper/core/hold"
)

// The hook's own time is in the other rows. This is all that follows it: the claim, the plan, both layers and the comparison.
func BenchmarkHold(b *testing.B) {
	timeHold(b, newRig(b), 0, "a held call")

	// Each entry beside a hidden one needs a rule, which the app makes in the time that an agent takes to start a shell.
	crowded := newRig(b)
	crowded.write("~/.config/gh/hosts.yml", "")
	for i := range 75 {
		crowded.write(fmt.Sprintf("~/.tool%d/settings", i), "")
		crowded.write(fmt.Sprintf("~/.config/tool%d/settings", i), "")
	}
	timeHold(b, crowded, 3*time.Millisecond, "a held call with 150 more folders in the home, started 3 ms after its verdict")
}

func timeHold(b *testing.B, r *rig, pause time.Duration, what string) {
	const bash = "/bin/bash"
	r.write(settingsFile, "hold = true")
	r.env = append(r.env, "CLAUDE_ENV_FILE="+r.path("~/session.sh"), "SHELL="+bash)
	r.start("--headless")
	r.timed(r.Event("bench", "SessionStart", nil), r.bin+"/gatekeeper-hook", "claude")
	script := r.read("~/session.sh") + "eval true"
	_, arguments, found := strings.Cut(script, hold.Flag)
	if !found {
		b.Fatalf("calls are not held: %s", r.cli("status"))
	}
	entry := strings.Fields(arguments)[:3]
	wrapper := []string{r.bin + "/gatekeeper-hook", hold.Flag}
	for _, word := range entry {
		wrapper = append(wrapper, strings.Trim(word, "'"))
	}
	calls := 0
	held := func(argv ...string) contender {
		return func(int) time.Duration {
			calls++
			r.passing("true")(calls)
			time.Sleep(pause)
			took, passed := r.timed(nil, argv...)
			if !passed {
				b.Fatal("the held call failed")
			}
			return took
		}
	}
	ms := race(300, r.program(bash, "-c", "true"), held(append(wrapper, "c:", bash, script, "", "bash")...), held(bash, "-c", script))
	if status := r.cli("status"); !strings.Contains(status, "held by Landlock") {
		b.Fatal(status)
	}
	row(b, what, "at most 4 × `bash -c true`", ms[1] <= 4*ms[0],
		"%.1f × (%.2f ms against %.2f), and %.1f × with the shell that it replaces", ms[1]/ms[0], ms[1], ms[0], ms[2]/ms[0])
}
