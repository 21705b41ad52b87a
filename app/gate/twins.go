package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"gatekeeper/app/sessions"
	"gatekeeper/core/agent"
	"gatekeeper/core/call"
	"gatekeeper/core/mcptool"
	"gatekeeper/core/settings"
)

// One action can reach the gate twice: through two hook entries, or through a hook and
// then the MCP server. The second arrival shares the first one's answer, so that the action
// makes one form, spends one grant and leaves one line in the log.

// twinWait is how long after an answer another entry's hook may still bring the same call.
const twinWait = 10 * time.Second

type sharedAnswer struct {
	key [sha256.Size]byte
	// callID is the agent's id for the call, if any arrival has had one.
	callID string
	// entries lists the hook entries that have had this answer. Each gets it once.
	entries []string
	ready   chan struct{}
	answer  agent.Answer
	// until is zero while the call is being judged.
	until time.Time
}

type twins struct {
	mu     sync.Mutex
	recent []*sharedAnswer
}

// arrive returns the answer for a key, and whether the caller is first and so must supply it.
func (t *twins) arrive(key, callID, entry string, mayJoin bool, now time.Time) (shared *sharedAnswer, first bool) {
	const most = 256
	sum := sha256.Sum256([]byte(key))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recent = slices.DeleteFunc(t.recent, func(s *sharedAnswer) bool { return !s.until.IsZero() && !now.Before(s.until) })
	for _, shared := range t.recent {
		sameCall := shared.key == sum && (callID == "" || shared.callID == "" || shared.callID == callID)
		if mayJoin && sameCall && !slices.Contains(shared.entries, entry) {
			shared.entries, shared.callID = append(shared.entries, entry), cmp.Or(shared.callID, callID)
			return shared, false
		}
	}
	shared = &sharedAnswer{key: sum, callID: callID, entries: []string{entry}, ready: make(chan struct{})}
	t.recent = append(t.recent[max(0, len(t.recent)-most):], shared)
	return shared, true
}

func (t *twins) settle(shared *sharedAnswer, answer agent.Answer, until time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	shared.answer, shared.until = answer, until
	close(shared.ready)
}

// judgeOnce is judge for a call that may have been judged already.
func (g *Gate) judgeOnce(ctx context.Context, entry string, session *sessions.Session, event call.Event) agent.Answer {
	if parent, ok := session.Patching(event.Call.ParentID); ok && isPatch(event.Call) {
		// Codex reports a patch in a shell command again by itself, and sends a result for that call only.
		parent.Key, parent.PatchID = callKey(event.Call), ""
		session.AddRecord(parent)
		return agent.Answer{}
	}
	// The entries may spell the tool and its arguments differently, so what counts is the act.
	key, mayJoin := fmt.Sprintf("%s\x00%s\x00%[3]T%[3]v", session.Name, event.Dir, event.Call.Act), true
	if _, internal := event.Call.Act.(call.Internal); internal || event.Call.Act == nil {
		key += event.Call.Command()
	}
	callID, allowedFor, refusedFor := event.Call.ID, twinWait, twinWait
	if receipt := mcptool.Receipt(event.Call, event.Dir); receipt != "" {
		// The agent's own prompt may come between its hook and the server. A refused call never gets there.
		key, callID, mayJoin, allowedFor, refusedFor = receipt, "", entry == agent.MCP, settings.MaxFormTimeout, 0
	}
	shared, first := g.twins.arrive(key, callID, entry+" "+event.Name, mayJoin, g.Now())
	if !first {
		select {
		case <-shared.ready:
			return shared.answer
		case <-ctx.Done():
			return agent.Answer{Refusal: "Gatekeeper stopped this call: the request was withdrawn."}
		}
	}
	answer, life := agent.Answer{Refusal: "Gatekeeper failed while judging this call."}, refusedFor
	defer func() { g.twins.settle(shared, answer, g.Now().Add(life)) }()
	if answer = g.judge(ctx, session, event); answer.Refusal == "" {
		life = allowedFor
	}
	return answer
}

func isPatch(c call.Call) bool {
	_, ok := c.Act.(call.Patch)
	return ok
}

func runsPatch(commands []string) bool {
	return slices.ContainsFunc(commands, func(command string) bool { return strings.HasPrefix(command, "apply_patch") })
}
