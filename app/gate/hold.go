package gate

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gatekeeper/app/gate/held"
	"gatekeeper/app/install"
	"gatekeeper/core/agent"
	"gatekeeper/core/call"
	"gatekeeper/core/consequence"
	"gatekeeper/core/hold"
	"gatekeeper/core/hold/planner"
	"gatekeeper/core/verdict"
	"gatekeeper/core/verdict/grant"
	"gatekeeper/core/workspace"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
)

// This file is how a call enters the kernel's hold. holdserve.go answers it once it runs, and holdtell.go says what came of it.

// layers returns what holds calls on this machine, or why nothing does.
func (g *Gate) layers() (hold.Receipt, error) {
	switch {
	case runtime.GOOS == "windows":
		return hold.Receipt{}, errors.New("there is no hold on Windows")
	case g.CurrentSettings().Hold:
		return g.Probe()
	case runtime.GOOS == "darwin":
		return hold.Receipt{}, errors.New("on macOS that needs hold = true in the settings")
	}
	return hold.Receipt{}, errors.New("hold = false in the settings")
}

// wayIn returns why an agent's calls cannot enter the hold, or nil.
func (g *Gate) wayIn(profile *agent.Profile) error {
	if _, err := g.layers(); err != nil {
		return err
	}
	switch {
	case profile == nil || profile.Hold.Tools == "":
		return errors.New("this agent offers no way in")
	case profile.Hold.OptIn && !slices.Contains(g.CurrentSettings().HoldAlso, profile.Name):
		return fmt.Errorf("it would break the agent's allow rules, so it needs hold_also = [%q] in the settings", profile.Name)
	case profile.Hold.Rule == nil:
		return nil
	}
	if _, err := os.Stat(filepath.Join(install.Agent{Profile: profile}.Dir(g.Places), profile.Hold.Rule.Path)); err != nil {
		return fmt.Errorf("its rule is not installed; run `gatekeeper install %s`", profile.Name)
	}
	return nil
}

// whyUnheld returns why a call will not enter the hold, or nil if it should.
func (g *Gate) whyUnheld(e evidence) error {
	profile := agent.Named(e.event.Agent)
	if err := g.wayIn(profile); err != nil {
		return err
	}
	switch way := profile.Hold; {
	case !way.Takes(e.event.Call):
		return errors.New("this tool offers no way in")
	case way.Mode != "" && e.event.Mode != way.Mode:
		return errors.New("the agent runs with its own sandbox or prompts")
	case way.KeepsPatches && isOnlyPatch(e):
		return errors.New("the agent applies the patch itself")
	}
	return nil
}

func isOnlyPatch(e evidence) bool {
	isOther := func(command string) bool {
		program, _, _ := strings.Cut(command, " ")
		return !slices.Contains([]string{"apply_patch", "applypatch", "cd"}, program)
	}
	return len(e.analysis.Patches) > 0 && !slices.ContainsFunc(e.analysis.Commands, isOther)
}

func (g *Gate) holdLine(way agent.Hold, token, session string) string {
	entry := hold.Entry{Hook: g.Places.Hook, Socket: g.Places.Socket(), Token: token, Session: session}
	switch {
	case way.Plain:
		return entry.PlainLine()
	case way.FileVariable != "":
		return entry.SessionLine()
	}
	return entry.Line()
}

// holdSetup returns what the hook is to add to the agent's file of commands at a session's start, or "".
func (g *Gate) holdSetup(event call.Event) string {
	profile := agent.Named(event.Agent)
	if event.Kind != call.SessionStart || profile == nil || profile.Hold.FileVariable == "" || g.wayIn(profile) != nil {
		return ""
	}
	return profile.Hold.FileVariable + "\n" + g.holdLine(profile.Hold, "", event.Session)
}

// withoutHoldLine takes the line out of a call that was rewritten. It is judged, logged and matched with its result as the model meant it.
func (g *Gate) withoutHoldLine(event call.Event) call.Event {
	if profile := agent.Named(event.Agent); profile != nil && profile.Hold.Rewrites() {
		event.Call = agent.WithoutHoldLine(event.Call, func(token string) string { return g.holdLine(profile.Hold, token, "") })
	}
	return event
}

// withHold adds what the hold changes about a verdict: what the agent asks for beyond the plan, and whether an unknown program is contained.
func (g *Gate) withHold(e evidence) evidence {
	shell, isShell := e.event.Call.Act.(call.Shell)
	found := e.analysis
	asks := isShell && strings.HasPrefix(strings.TrimSpace(shell.Command), planner.AskMark)
	e.contained = false
	switch {
	case !asks && !planner.OnlyUnknownPrograms(found.Consequences), g.whyUnheld(e) != nil:
	case asks:
		dir := disk.View{}.Resolve(abs.FromSystem(e.event.Dir), shell.Dir, true)
		asked, _ := look(e.site, lookLimit, func(space *workspace.Space) []consequence.Consequence { // a late one is given nothing
			return planner.Asked(space, dir, shell.Command, planner.Subject(shell.Command, found.Consequences))
		})
		e.analysis.Consequences = slices.Concat(asked, found.Consequences)
		consequence.Sort(e.analysis.Consequences)
	case g.held.Proof(e.session).IsWhole() && g.CurrentSettings().Undo.Enabled && demandsOf(e).IsPlain():
		e.contained, _ = look(e.site, lookLimit, func(space *workspace.Space) bool { return planner.ArgumentsAreTame(space, found.Steps) })
	}
	return e
}

func demandsOf(e evidence) planner.Demands {
	return planner.Read(e.analysis.Steps, e.analysis.Commands, e.analysis.Consequences)
}

// restsOnHold reports whether a verdict let an unknown program through because it is held.
func restsOnHold(v verdict.Verdict) bool {
	return slices.ContainsFunc(v.Covers, func(cover verdict.Cover) bool { return cover.By == verdict.ByHold })
}

// heldCall describes an allowed call for the time that it runs.
func (g *Gate) heldCall(e evidence, v verdict.Verdict) held.Call {
	c := e.event.Call
	command := c.Command()
	if shell, isShell := c.Act.(call.Shell); isShell {
		command = strings.TrimSpace(shell.Command)
	}
	entering := held.Call{
		ID: rand.Text(), Session: e.session, Agent: g.Sessions.Owner(e.session), Key: callKey(c),
		Tool: c.Tool, Command: command, Dir: e.event.Dir,
		Subject: planner.Subject(command, e.analysis.Consequences), Demands: demandsOf(e),
	}
	if restsOnHold(v) {
		entering.Demands.Web, entering.Demands.Tokens = false, false
	}
	for _, given := range g.Grants.All() {
		if given.Kind == grant.Scoped && given.Program == entering.Subject && given.Holds(e.session.Scope(), g.Now()) {
			granted := consequence.Consequence{Kind: given.Consequence, Reach: given.Reach, Held: len(given.Reach.Paths()) > 0}
			if granted.Held && given.Consequence != consequence.WorkLoss {
				entering.Demands.Covered = append(entering.Demands.Covered, granted)
			}
		}
	}
	return entering
}

// enterHold keeps an allowed call's demands until its wrapper claims them. It returns the command to run instead, if any.
func (g *Gate) enterHold(r ruling) (rewrite string) {
	e := r.evidence
	if _, err := g.layers(); err != nil {
		return ""
	}
	entering := g.heldCall(e, r.verdict)
	g.held.AddCover(e.session, entering.Key, entering.Demands.Cover(), g.Now())
	profile := agent.Named(e.event.Agent)
	_, entering.AnyText = e.event.Call.Act.(call.Skill)
	switch {
	case entering.AnyText && profile != nil && profile.Hold.FileVariable != "":
	case g.whyUnheld(e) != nil:
		return ""
	case profile.Hold.Rewrites():
		entering.Token = rand.Text()
		rewrite = g.holdLine(profile.Hold, entering.Token, "") + "\n" + e.event.Call.Act.(call.Shell).Command
	}
	if !entering.AnyText && g.held.Proof(e.session).Receipt.Landlock > 0 { // or else nobody may come for it
		entering.Draft = g.draftAfter(e.site.ctx, entering)
	}
	g.held.Add(entering)
	return rewrite
}
