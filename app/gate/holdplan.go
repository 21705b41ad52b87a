package gate

import (
	"context"
	"os"
	"time"

	"gatekeeper/app/gate/held"
	"gatekeeper/app/gate/sessions"
	"gatekeeper/core/hold"
	"gatekeeper/core/hold/planner"
	"gatekeeper/core/workspace"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
)

// draftLife is how long after the verdict its draft is still used. The agent's own prompt can delay a call for much longer.
const draftLife = time.Second

// beginDraft makes a call's plan while the agent starts its shell.
func (g *Gate) beginDraft(c held.Call) <-chan held.Draft {
	ready := make(chan held.Draft, 1)
	go func() {
		defer close(ready)
		defer func() { _ = recover() }() // the claim makes it again, and reports the failure
		if draft, inTime := g.draft(context.Background(), c); inTime {
			draft.Rules = held.MakeRules(&draft.Plan)
			time.AfterFunc(draftLife, draft.Rules.Close)
			ready <- draft
		}
	}()
	return ready
}

// freshDraft returns the draft that was begun at the verdict, or else a new one.
func (g *Gate) freshDraft(ctx context.Context, c held.Call) (draft held.Draft, inTime bool) {
	if c.Draft != nil {
		select {
		case early, isMade := <-c.Draft:
			if isMade && g.Now().Sub(early.Begun) < draftLife {
				return early, true
			}
		case <-time.After(draftLife): // a folder does not answer
		}
	}
	return g.draft(ctx, c)
}

func (g *Gate) draft(ctx context.Context, c held.Call) (draft held.Draft, inTime bool) {
	begun, site := g.Now(), g.freshSite(ctx, c)
	defer site.abandon()
	return look(site, lookLimit, func(space *workspace.Space) held.Draft {
		plan := g.planFor(space, c.Session, c.Demands)
		return held.Draft{Begun: begun, Plan: plan, Earlier: planner.Remember(plan.Guard)}
	})
}

// planFor makes a call's plan, for the machine as it is now.
func (g *Gate) planFor(space *workspace.Space, session *sessions.Session, demands planner.Demands) hold.Plan {
	own := planner.Gate{
		Config: disk.Real(g.Places.Config), State: disk.Real(g.Places.State), Socket: abs.FromSystem(g.Places.Socket()),
	}
	return planner.For(demands, planner.Gather(space, demands, own, g.agentEnvironment(session)))
}

// agentEnvironment is what the developer started the agent with. A project's settings cannot change that, but another agent can.
func (g *Gate) agentEnvironment(session *sessions.Session) []string {
	owner := g.Sessions.Owner(session)
	if !owner.Alive() || g.Sessions.IsNested(owner) {
		return os.Environ()
	}
	return owner.Environment()
}
