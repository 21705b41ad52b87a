// Package wrapper runs one shell call under its plan. A held call is three processes:
//
//	front       has the pid of the agent's shell. It claims the plan, passes signals on, and ends as the shell does.
//	supervisor  is the shell's parent, adopts its orphans, puts guarded paths back, and lives as long as any held process.
//	shell       runs the command, held.
//
// The first two are apart because a call must be able to return while a server that it started is still supervised.
// On Linux the supervisor begins as an anchor. A short call that needs no ruling, and changes nothing guarded, never has one.
package wrapper

import (
	"time"

	"gatekeeper/core/hold"
)

// IsMode reports whether the program's first argument is one for Run.
func IsMode(argument string) bool {
	return argument == hold.Flag || argument == hold.ProbeFlag || argument == hold.SupervisorFlag
}

// Limits make the hold use less than the kernel has, or take one way where timing would choose. Only tests set them: no flag or variable does, since a project could.
type Limits struct {
	// Landlock, if set, is the highest level to use.
	Landlock *int
	// Moment, if set, replaces the time for which a call may go without a supervisor.
	Moment time.Duration
}
