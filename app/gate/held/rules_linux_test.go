package held

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"gatekeeper/core/hold"
)

func TestRulesSuitOnlyTheFilesThatTheyWereMadeFrom(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home := t.TempDir()
	must(os.MkdirAll(home+"/.ssh", 0o700))
	must(os.MkdirAll(home+"/project/.aws", 0o700))
	plan := &hold.Plan{Write: []string{home + "/project"}, Hide: []string{home + "/.ssh", home + "/project/.aws"}}
	var rules Rules
	for deadline := time.Now().Add(time.Minute); !rules.Suit(os.Getpid()); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the rules never suit: %+v", rules)
		}
		rules.Close()
		rules = MakeRules(plan, time.Now())
		rules.listed = slices.DeleteFunc(rules.listed, func(folder string) bool { return folder != home }) // other tests change those above
	}
	defer rules.Close()
	if !slices.Equal(rules.Exposed, []string{home + "/project/.aws"}) {
		t.Errorf("exposed are %q", rules.Exposed)
	}

	contained := exec.CommandContext(t.Context(), "sleep", "600")
	contained.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS}
	must(contained.Start())
	t.Cleanup(func() { _ = contained.Wait() })
	if rules.Suit(contained.Process.Pid) {
		t.Error("they suit a process with mounts of its own")
	}

	must(os.WriteFile(home+"/snapshot", nil, 0o600))
	if rules.Suit(os.Getpid()) {
		t.Error("they suit a home with a file that they do not name")
	}
}
