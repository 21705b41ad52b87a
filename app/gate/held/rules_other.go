//go:build !linux

package held

import "gatekeeper/core/hold"

// MakeRules returns none, since only Linux has Landlock.
func MakeRules(*hold.Plan) Rules { return Rules{} }

func seesSameFiles(int) bool { return false }
