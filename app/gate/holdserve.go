package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gatekeeper/app/gate/held"
	"gatekeeper/app/system/process"
	"gatekeeper/core/call"
	"gatekeeper/core/consequence"
	"gatekeeper/core/hold"
	"gatekeeper/core/hold/planner"
	"gatekeeper/core/message"
	"gatekeeper/core/verdict"
	"gatekeeper/core/workspace"
	"gatekeeper/core/workspace/abs"
)

// HoldReply is what a wrapper is sent.
type HoldReply struct {
	Message hold.Message
	// Rules, if set, follow a plan. The app keeps them open for a moment only.
	Rules *os.File
}

// ServeHold answers one request of a wrapper. An error stops or refuses.
func (g *Gate) ServeHold(ctx context.Context, wrapperPID int, request hold.Message) (HoldReply, error) {
	g.turns.Add(1)
	switch request := request.(type) {
	case *hold.Claim:
		return g.claim(ctx, wrapperPID, request)
	case *hold.Receipt:
		g.held.Receive(*request)
		return HoldReply{Message: &hold.Noted{}}, nil
	case *hold.Question:
		return HoldReply{Message: &hold.Answer{Allow: g.mayConnect(ctx, request)}}, nil
	case *hold.Changed:
		return HoldReply{Message: &hold.Covered{Paths: g.changesThatStay(ctx, request)}}, nil
	case *hold.Report:
		g.takeReport(ctx, request)
		return HoldReply{Message: &hold.Noted{}}, nil
	}
	return HoldReply{}, hold.ErrMalformed
}

func (g *Gate) claim(ctx context.Context, wrapperPID int, claim *hold.Claim) (HoldReply, error) {
	claimed, match := g.findClaimed(wrapperPID, claim)
	if match == held.Unexpected && claim.Token != "" {
		return HoldReply{}, errors.New("this line has been used, or the app has restarted. Send the command again, without it")
	}
	if match == held.Unexpected || !g.CurrentSettings().Hold {
		g.held.Planned(claimed.ID, hold.Plan{Unheld: true}, nil)
		return HoldReply{Message: &hold.Plan{Call: claimed.ID, Unheld: true}}, nil
	}
	if match != held.Exact {
		claimed.ID, claimed.Key, claimed.Claimed, claimed.AnyText = rand.Text(), "", g.Now(), false
		claimed.Draft = nil // it is another call's
		if match == held.Mismatch {
			claimed.Command = held.CommandIn(claim.Script)
			claimed.Demands, claimed.Subject = planner.Demands{}, planner.Subject(claimed.Command, nil)
		}
		g.held.Add(claimed)
	}
	draft, inTime := look(g.freshSite(ctx, claimed), lookLimit, func(space *workspace.Space) held.Draft {
		return g.currentDraft(space, claimed, wrapperPID)
	})
	if !inTime {
		return HoldReply{}, errors.New("its plan could not be made in time. Try again")
	}
	plan := draft.Plan
	plan.Call, plan.Session, plan.KeepIn = claimed.ID, claimed.Session.Name, filepath.Join(g.putBackFolder(), strings.ToLower(claimed.ID[:8]))
	g.makeAskedFiles(claimed.Demands)
	// Where the temp folder cannot be opened whole, the agent must still learn of a cd.
	if note := held.FolderNoteIn(claim.Script); claim.Token == "" && note != "" && !hold.Within(note, plan.Write...) && g.makeFile(note) {
		plan.Write = append(plan.Write, note)
	}
	plan.Exposed = draft.Rules.Exposed
	g.held.Planned(claimed.ID, plan, planner.Remember(plan.Guard))
	return HoldReply{&plan, draft.Rules.File}, nil
}

func (g *Gate) findClaimed(pid int, claim *hold.Claim) (held.Call, held.Match) {
	if claim.Token != "" {
		claimed, found := g.held.ClaimByToken(claim.Token, g.Now())
		if !found {
			return claimed, held.Unexpected
		}
		return claimed, held.Exact
	}
	// The line may name an earlier conversation of the same process.
	ancestors := sync.OnceValue(func() []process.Info { return slices.Collect(process.Ancestors(pid)) })
	isOwn := func(c *held.Call) bool {
		return c.Session.ID == claim.Session || slices.ContainsFunc(ancestors(), func(above process.Info) bool { return above.ID == c.Agent })
	}
	return g.held.ClaimByText(held.CommandIn(claim.Script), isOwn, g.Now())
}

func (g *Gate) freshSite(ctx context.Context, c held.Call) site {
	ctx, abandon := context.WithCancel(ctx)
	return site{ctx: ctx, abandon: abandon, space: g.space(ctx, c.Session)}
}

// makeAskedFiles makes each absent file that the developer allowed. The kernel could give the right to make it only for its whole folder.
func (g *Gate) makeAskedFiles(demands planner.Demands) {
	for _, c := range demands.Covered {
		if !c.Held || c.Kind != consequence.OutsideWrite {
			continue
		}
		for _, path := range c.Reach.Files {
			g.makeFile(path.System())
		}
	}
}

// makeFile reports whether it made an empty file where there was nothing.
func (g *Gate) makeFile(path string) bool {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		g.Report(file.Close())
	}
	return err == nil
}

// askWhileHeld settles one more consequence of a call that is running. remark sets it apart from the call itself.
func (g *Gate) askWhileHeld(ctx context.Context, running held.Call, remark string, c consequence.Consequence) ruling {
	started := time.Now()
	g.loadSecrets(running.Session) // the call may have made some since it was judged
	e := evidence{session: running.Session, site: g.freshSite(ctx, running)}
	defer e.site.abandon()
	shell := call.Shell{Command: running.Command + "\n# " + remark}
	e.event = call.Event{Agent: running.Session.Agent, Dir: running.Dir, Call: call.Call{Tool: running.Tool, Act: shell}}
	e.analysis.Consequences, e.analysis.Space = []consequence.Consequence{c}, e.site.space

	decided := g.decide(ctx, e)
	heard := hearing{said: decided.verdict.Decision}
	ruled := ruling{e, decided.verdict, heard, byVerdict(decided.verdict)}
	switch {
	case heard.said != verdict.Ask:
	case g.wasJustRejected(e):
		ruled.ending = justRejected
	default:
		ruled = g.askHuman(ctx, decided, heard, g.Now().Add(g.CurrentSettings().FormTimeout.Duration))
	}
	g.record(ruled, action{}, time.Since(started))
	return ruled
}

func (g *Gate) mayConnect(ctx context.Context, question *hold.Question) bool {
	running, known := g.held.Find(question.Call)
	if !known {
		return false
	}
	host, place := nameOf(ctx, question)
	if running.Demands.NamesHost(host) {
		return true
	}
	remark := "connects to " + place
	if place != question.Place {
		remark += " at " + question.Place
	}
	ruled := g.askWhileHeld(ctx, running, remark, planner.Connection(running.Subject, place))
	if !ruled.ending.allowed {
		g.keepForApproval(refusal{running.Session.ProjectKey, ruled.evidence.event.Call.Command(), ruled.evidence.analysis.Consequences})
		g.held.Tell(running.Session, toldOfConnection(ruled, place))
	}
	return ruled.ending.allowed
}

// nameOf returns the place in a question as a person knows it. Held code chose the names, so one counts only if it leads there.
func nameOf(ctx context.Context, question *hold.Question) (host, place string) {
	const mostNames = 8
	address, err := netip.ParseAddrPort(question.Place)
	if err != nil {
		return "", question.Place
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	for _, name := range question.Names[:min(len(question.Names), mostNames)] {
		found, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", name) // then the address stands for itself
		if slices.ContainsFunc(found, func(other netip.Addr) bool { return other.Unmap() == address.Addr().Unmap() }) {
			name = strings.TrimSuffix(name, ".")
			return name, fmt.Sprintf("%s:%d", name, address.Port())
		}
	}
	return address.Addr().String(), question.Place
}

// changesThatStay picks the changes to guarded files that are not put back.
func (g *Gate) changesThatStay(ctx context.Context, changed *hold.Changed) []string {
	running, known := g.held.Find(changed.Call)
	if !known && changed.Late {
		return changed.Paths // with nothing to go by, the developer's own changes are the likelier
	}
	if !known {
		return nil
	}
	// The supervisor looks every few seconds, so the change is a recent one.
	covers := g.held.CoversSince(g.Now().Add(-min(g.Now().Sub(running.Claimed), 15*time.Second)))
	if !changed.Late {
		covers = append(covers, running.Demands.Cover())
	}
	site := g.freshSite(ctx, running)
	defer site.abandon()
	stay, _ := look(site, lookLimit, func(space *workspace.Space) []string { // a late look keeps none
		return slices.DeleteFunc(slices.Clone(changed.Paths), func(name string) bool {
			return !planner.Stays(space, abs.FromSystem(name), covers, running.Earlier)
		})
	})
	doubtful := slices.DeleteFunc(slices.Clone(changed.Paths), func(name string) bool { return slices.Contains(stay, name) })
	if (changed.Late || running.HasReturned()) && len(doubtful) > 0 && g.keepsLateChange(ctx, running, doubtful) {
		stay, doubtful = changed.Paths, nil
	}
	if len(doubtful) == 0 {
		g.held.Planned(running.ID, running.Plan, planner.Remember(running.Plan.Guard))
	}
	return stay
}

// keepsLateChange asks, since nothing tells the developer's own change from that of a process which a call left running.
func (g *Gate) keepsLateChange(ctx context.Context, running held.Call, names []string) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Minute) // the change is in force meanwhile
	defer cancel()
	var shown []string
	for _, name := range names {
		shown = append(shown, g.ShowPath(name))
	}
	c := consequence.Consequence{
		Kind: consequence.ProtectedFile, Held: true, OnceOnly: true, Origin: consequence.Origin{Program: running.Subject},
		Sentence: message.Compose("hold.changed-meanwhile", message.List(shown), message.Text(running.Subject)),
	}
	return g.askWhileHeld(ctx, running, "was still running when "+strings.Join(shown, ", ")+" changed", c).ending.allowed
}
