//go:build !linux

package held

import (
	"time"

	"gatekeeper/core/hold"
)

// MakeRules returns none, since only Linux has Landlock.
func MakeRules(*hold.Plan, time.Time) Rules { return Rules{} }

func seesSameFiles(int) bool { return false }

// LetHookEnd has nothing to wait for, since no rules are made.
func LetHookEnd() {}
