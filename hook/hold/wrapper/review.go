//go:build unix

package wrapper

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"gatekeeper/core/hold"
)

// review puts back what was changed, and tells the app of that and of what was refused.
func (c *call) review(late bool) {
	c.reviewing.Lock()
	defer c.reviewing.Unlock()
	report := hold.Report{Call: c.plan.Call, PutBack: c.putBack(late)}
	for _, refusal := range c.layers.takeRefusals() {
		if !slices.Contains(c.untold.Refused, refusal) {
			report.Refused = append(report.Refused, refusal)
		}
	}
	if len(report.Refused)+len(report.PutBack) == 0 {
		return
	}
	c.app.tell(&report)
	c.untold.Refused = append(c.untold.Refused, report.Refused...)
	c.untold.PutBack = append(c.untold.PutBack, report.PutBack...)
}

func (c *call) takeUntold() hold.Report {
	c.reviewing.Lock()
	defer c.reviewing.Unlock()
	untold := c.untold
	c.untold = hold.Report{}
	return untold
}

func (c *call) putBack(late bool) []hold.Restored {
	changed := c.guarded.Changed()
	if len(changed) == 0 {
		return nil
	}
	covered, err := ask[*hold.Covered](c.app, &hold.Changed{Call: c.plan.Call, Paths: changed, Late: late}, nil)
	if err != nil && late {
		return nil
	}
	var uncovered []string
	for _, path := range changed {
		if err == nil && slices.Contains(covered.Paths, path) {
			c.guarded.Accept(path)
		} else {
			uncovered = append(uncovered, path)
		}
	}
	if len(uncovered) == 0 {
		return nil
	}
	keepIn := cmp.Or(c.plan.KeepIn, os.TempDir())
	_ = os.MkdirAll(keepIn, 0o700)               // the next step fails too
	keepIn, _ = os.MkdirTemp(keepIn, "changed-") // with none, each copy is kept beside its path
	var restored []hold.Restored
	c.layers.withCallsRights(keepIn, func() {
		for _, path := range uncovered {
			restored = append(restored, c.guarded.Restore(path, keepIn))
		}
	})
	return restored
}

// notes tells the agent what the command's own output may not. Held code chose the names, so they are quoted.
func notes(report hold.Report) string {
	var lines []string
	for _, refusal := range report.Refused {
		lines = append(lines, "Gatekeeper refused this command a "+string(refusal.Kind)+" to "+strconv.Quote(refusal.Target)+".\n")
	}
	for _, restored := range report.PutBack {
		line := "This command changed " + strconv.Quote(restored.Path) + ", which its approval did not cover. "
		if restored.Failure == "" {
			line += "Gatekeeper put it back."
		} else {
			line += "Gatekeeper could not put it back: " + strconv.Quote(restored.Failure) + ". Tell the developer."
		}
		if restored.Kept != "" {
			line += " The changed copy is " + strconv.Quote(restored.Kept) + "."
		}
		lines = append(lines, line+"\n")
	}
	if len(report.PutBack) > 0 {
		lines = append(lines, "If the change is wanted, make it in a call of its own, so that the developer is asked.\n")
	}
	return strings.Join(lines, "")
}
