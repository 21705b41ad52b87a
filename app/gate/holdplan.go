package gate

import (
	"context"
	"os"
	"sync"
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

// draftAfter makes a call's plan and its rules once the hook has its answer, and so while the agent starts its shell.
func (g *Gate) draftAfter(hook context.Context, c held.Call) func() held.Draft {
	draft := sync.OnceValue(func() held.Draft {
		defer func() { _ = recover() }() // the claim makes it again, and reports the failure
		begun, byTheDisk, turn := g.Now(), time.Now(), g.turns.Load()
		site := g.freshSite(context.Background(), c)
		defer site.abandon()
		made, _ := look(site, draftLife, func(space *workspace.Space) held.Draft { // a late one has no rules, and suits nobody
			plan := g.planFor(space, c.Session, c.Demands)
			rules := held.MakeRules(&plan, byTheDisk)
			time.AfterFunc(draftLife, rules.Close)
			return held.Draft{Plan: plan, Rules: rules, Begun: begun, Turn: turn}
		})
		return made
	})
	context.AfterFunc(hook, func() {
		held.LetHookEnd()
		draft()
	})
	return draft
}

// currentDraft returns the draft from the verdict if nothing can have come between that and its claim, or else a new one.
// An agent may judge several calls first and then run them in turn, and the earlier one may be a login or a `git init`.
func (g *Gate) currentDraft(space *workspace.Space, c held.Call, wrapperPID int) held.Draft {
	if c.Draft != nil {
		early := c.Draft()
		isNext := g.turns.Load() == early.Turn+1 && g.Now().Sub(early.Begun) < draftLife
		if isNext && early.Rules.Suit(wrapperPID, c.Session.Project) {
			return early
		}
	}
	return held.Draft{Plan: g.planFor(space, c.Session, c.Demands)}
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
	if environment := owner.Environment(); len(environment) > 0 {
		return environment
	}
	return os.Environ() // with none, no secret would be dropped
}
