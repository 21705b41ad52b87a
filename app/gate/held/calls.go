// Package held keeps the allowed calls that are to run under the kernel's hold, and what their receipts have proven.
package held

import (
	"slices"
	"strings"
	"sync"
	"time"

	"gatekeeper/app/gate/sessions"
	"gatekeeper/app/system/process"
	"gatekeeper/core/hold"
	"gatekeeper/core/hold/planner"
)

// Call is one allowed call. The registry hands out copies.
type Call struct {
	// ID names it in the wrapper's messages, and Token, if it was rewritten, claims its plan.
	ID, Token string
	Session   *sessions.Session
	// Agent is the process that is to run it.
	Agent process.ID
	// Key ties it to its result.
	Key                string
	Tool, Command, Dir string
	// Subject names it in questions and grants.
	Subject string
	Demands planner.Demands
	// AnyText is set for a skill, whose commands run with no tool call of their own.
	AnyText bool
	// Draft waits for the plan that was begun at the verdict. It may be nil.
	Draft func() Draft

	// These are set once it is claimed.
	Claimed time.Time
	Plan    hold.Plan
	Earlier planner.Earlier

	hasReceipt bool
	// finished is when its result came. A call that runs in the background may be claimed after that.
	finished time.Time
	// lapsed is set once it is no longer expected to run, as when the agent's own prompt refused it.
	lapsed bool
}

// Draft is a plan, and perhaps its rules.
type Draft struct {
	Plan  hold.Plan
	Rules Rules
	// Begun is when it was begun, and Turn how many requests the gate had then had.
	Begun time.Time
	Turn  int64
}

// HasReturned reports whether the agent has had its result, so that whatever still runs does so in the background.
func (c *Call) HasReturned() bool { return !c.finished.IsZero() }

func (c *Call) isWaiting() bool { return c.Claimed.IsZero() }

// Registry is safe for concurrent use.
type Registry struct {
	mu    sync.Mutex
	calls []*Call
	// owing holds at least those that ended without a receipt.
	owing    []*Call
	sessions map[*sessions.Session]*standing
	covers   []timedCover
}

// maxCalls bounds the memory. A call that is forgotten is refused whatever it asks for later.
const maxCalls = 1024

// Add remembers a call.
func (r *Registry) Add(call Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.calls) >= maxCalls {
		oldest := max(0, slices.IndexFunc(r.calls[:maxCalls/8], func(old *Call) bool { return old.lapsed || !old.finished.IsZero() }))
		gone := r.calls[oldest].Session
		r.calls = slices.Delete(r.calls, oldest, oldest+1)
		if !slices.ContainsFunc(r.calls, func(other *Call) bool { return other.Session == gone }) {
			delete(r.sessions, gone)
		}
	}
	r.calls = append(r.calls, &call)
}

// ClaimByToken takes the call that was rewritten with a token. Each is taken once.
func (r *Registry) ClaimByToken(token string, now time.Time) (Call, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := r.newest(func(c *Call) bool { return c.isWaiting() && c.Token != "" && c.Token == token })
	if call == nil {
		return Call{}, false
	}
	call.Claimed = now
	return *call, true
}

// Match says how a claim by text fitted.
type Match int

// The matches.
const (
	// Mismatch is another text than that of the calls that are expected.
	Mismatch Match = iota
	Exact
	// OfSkill is any text while a skill is being loaded.
	OfSkill
	// Unexpected is a command with no call behind it, which the developer must have typed.
	Unexpected
)

// ClaimByText takes the newest call with this command among those that isOwn picks. Only an Exact match uses a call up.
func (r *Registry) ClaimByText(command string, isOwn func(*Call) bool, now time.Time) (Call, Match) {
	r.mu.Lock()
	defer r.mu.Unlock()
	isOpen := func(c *Call) bool { return c.isWaiting() && c.Token == "" && isOwn(c) }
	if call := r.newest(func(c *Call) bool { return isOpen(c) && !c.AnyText && c.Command == strings.TrimSpace(command) }); call != nil {
		call.Claimed = now
		return *call, Exact
	}
	if skill := r.newest(func(c *Call) bool { return isOpen(c) && !c.lapsed && c.AnyText }); skill != nil {
		return *skill, OfSkill
	}
	if other := r.newest(func(c *Call) bool { return isOpen(c) && !c.lapsed }); other != nil {
		return *other, Mismatch
	}
	return Call{}, Unexpected
}

// newest needs the lock.
func (r *Registry) newest(fits func(*Call) bool) *Call {
	for _, call := range slices.Backward(r.calls) {
		if fits(call) {
			return call
		}
	}
	return nil
}

// Planned stores the plan that a call was given, and how its guarded files stand.
func (r *Registry) Planned(id string, plan hold.Plan, earlier planner.Earlier) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if call := r.newest(func(c *Call) bool { return c.ID == id }); call != nil {
		call.Plan, call.Earlier, call.Demands, call.Draft = plan, earlier, call.Demands.Slim(), nil
	}
}

// Find returns a claimed call. One that is still heard from is forgotten last.
func (r *Registry) Find(id string) (Call, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.calls, func(c *Call) bool { return c.ID == id && !c.isWaiting() })
	if at < 0 {
		return Call{}, false
	}
	call := r.calls[at]
	r.calls = append(slices.Delete(r.calls, at, at+1), call)
	return *call, true
}

// Finish notes a call's result, and returns the call if it was held.
func (r *Registry) Finish(session *sessions.Session, key string, now time.Time) (Call, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endCovers(func(cover timedCover) bool { return cover.session == session && cover.key == key }, now)
	isIt := func(c *Call) bool { return c.Session == session && c.Key == key && c.finished.IsZero() }
	call := r.newest(func(c *Call) bool { return isIt(c) && c.hasReceipt })
	if call == nil {
		call = r.newest(isIt)
	}
	if call == nil {
		return Call{}, false
	}
	call.finished, call.lapsed = now, call.AnyText
	if call.owesReceipt() {
		r.owing = append(r.owing[max(0, len(r.owing)-maxCalls):], call)
	}
	return *call, call.hasReceipt && !call.Plan.Unheld
}

// Lapse notes that a turn is over. Its unclaimed calls can still be claimed, but no longer make another text a mismatch.
func (r *Registry) Lapse(session *sessions.Session, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.endCovers(func(cover timedCover) bool { return cover.session == session }, now)
	for _, call := range r.calls {
		call.lapsed = call.lapsed || (call.Session == session && call.isWaiting() && call.finished.IsZero())
	}
}
