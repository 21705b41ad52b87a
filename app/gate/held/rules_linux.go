package held

import (
	"os"
	"strconv"
	"time"

	"gatekeeper/core/hold"
	"gatekeeper/hook/hold/landlock"
)

// MakeRules takes a plan, and the time before any of its facts were gathered.
// It returns none if anything fails. The wrapper then meets the same failure, and reports it.
func MakeRules(plan *hold.Plan, begun time.Time) Rules {
	level, err := landlock.Level()
	if err != nil || level < landlock.LevelRename || plan.Unheld {
		return Rules{}
	}
	ruleset, err := landlock.New(level)
	if err != nil {
		return Rules{}
	}
	rules := Rules{File: os.NewFile(uintptr(ruleset.Descriptor), "rules"), begun: begun}
	found, err := ruleset.AllowReading(plan, landlock.Survey(plan))
	if err != nil {
		rules.Close()
		return Rules{}
	}
	rules.Exposed, rules.listed = found.Exposed, found.Listed
	return rules
}

// seesSameFiles reports whether a path names the same file for a process as it does here. In a container it does not.
func seesSameFiles(pid int) bool {
	isShared := func(name string) bool {
		theirs, err := os.Stat("/proc/" + strconv.Itoa(pid) + "/" + name)
		ours, ourErr := os.Stat("/proc/self/" + name)
		return err == nil && ourErr == nil && os.SameFile(theirs, ours)
	}
	return isShared("ns/mnt") && isShared("root")
}
