package held

import (
	"os"
	"strconv"
	"sync"
	"syscall"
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

// view is what decides which file a path names for a process. A part is nil if it cannot be seen.
type view struct{ mounts, root os.FileInfo }

func viewOf(process string) (v view) {
	v.mounts, _ = os.Stat("/proc/" + process + "/ns/mnt")
	v.root, _ = os.Stat("/proc/" + process + "/root")
	return v
}

var ownView = sync.OnceValue(func() view { return viewOf("self") })

// seesSameFiles reports whether a path names the same file for a process as it does here. In a container it does not.
func seesSameFiles(pid int) bool {
	theirs, ours := viewOf(strconv.Itoa(pid)), ownView()
	return os.SameFile(theirs.mounts, ours.mounts) && os.SameFile(theirs.root, ours.root)
}

// LetHookEnd leaves the processor to a hook that has just been answered, for which the agent is waiting.
// Go's own timers would take a whole millisecond.
func LetHookEnd() {
	pause := syscall.NsecToTimespec(int64(300 * time.Microsecond))
	_ = syscall.Nanosleep(&pause, nil) // a shorter one does no harm
}
