package gate

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gatekeeper/app/system/process"
	"gatekeeper/core/agent"
	"gatekeeper/core/audit"
	"gatekeeper/core/call"
	"gatekeeper/core/text"
	"gatekeeper/core/verdict"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
)

// Caller is the process that sent an event.
type Caller struct {
	ID process.ID
	// Owner is the agent that started it.
	Owner process.ID
	// IsHook is set when the process is the hook program.
	IsHook bool
}

// Reply is what the hook prints, and whether it refuses. The zero Reply refuses.
type Reply struct {
	Passes         bool
	Output, Reason string
	// Setup, if set, is the body of a wire.Setup frame.
	Setup string
}

// Handle answers one event from the hook entry of the named agent. It returns early, refusing, if ctx ends.
func (g *Gate) Handle(ctx context.Context, caller Caller, entry string, payload []byte) Reply {
	g.turns.Add(1)
	adapter, event, err := parseWithinLimits(caller.ID, entry, payload)
	event = g.withoutHoldLine(event)
	answer := g.answer(ctx, caller, entry, event, err)
	return Reply{Passes: answer.Passes, Output: adapter.Reply(event, answer), Reason: answer.Reason(), Setup: g.holdSetup(event)}
}

func (g *Gate) answer(
	ctx context.Context, caller Caller, entry string, event call.Event, unreadable error,
) (answer agent.Answer) {
	defer func() {
		if failure := recover(); failure != nil {
			answer = g.refuseUnread(event, fmt.Errorf("the gate failed while judging it (%v)", failure))
		}
	}()
	if unreadable != nil {
		return g.refuseUnread(event, unreadable)
	}
	session, owns := g.Sessions.Visit(event.Agent, event.Session, cmp.Or(event.Root, event.Dir), caller.Owner, g.Now())
	defer func() { g.memoriseSession(session, event, answer) }()
	if len(event.OtherRoots) > 0 && owns && caller.IsHook {
		session.ChangeFolders(realPaths(event.OtherRoots), nil)
	}
	if shell, ok := event.Call.Act.(call.Shell); ok {
		shell.Language = languageOf(shell, event.Call.Tool, session, caller.ID)
		event.Call.Act = located(inTerminal(shell, session), event.Dir, session.Project)
	}
	if event.Kind == call.ToolCall {
		if event.Dialogue != 0 {
			session.OpenDialogue(dialogueKey(event.Call), event.Dialogue == call.Open)
		}
		return g.judgeOnce(ctx, entry, session, event)
	}
	isOwners := isConversation(event) && owns && caller.IsHook && !event.FromSubagent
	fromDeveloper := isOwners && !g.Sessions.IsNested(caller.Owner)
	return g.observe(ctx, session, event, fromDeveloper)
}

// located names a command's folder only where that matters: when it is not the agent's own, or
// lies outside the project. An approval of the bare command then does not reach it.
func located(shell call.Shell, agentDir, project string) call.Shell {
	if shell.Dir == "" && agentDir == project {
		return shell
	}
	dir := disk.View{}.Resolve(abs.FromSystem(agentDir), cmp.Or(shell.Dir, "."), true)
	switch {
	case strings.HasPrefix(shell.Dir, "~"):
	case !dir.Within(abs.FromSystem(project)):
		shell.Dir = dir.System()
	case dir == disk.Real(agentDir):
		shell.Dir = ""
	}
	return shell
}

// refuseUnread denies a tool call that could not be judged. Other events just go unrecorded.
func (g *Gate) refuseUnread(event call.Event, cause error) agent.Answer {
	if event.Kind != call.ToolCall {
		return agent.Answer{Passes: true}
	}
	g.writeLog(audit.Entry{
		Time: g.Now(), Agent: event.Agent, Session: event.Session, Tool: event.Call.Tool,
		Verdict: string(verdict.Deny), Outcome: audit.Denied, By: string(verdict.ByValidation), Reason: cause.Error(),
	})
	return agent.Answer{Refusal: text.Line("Gatekeeper denied this call because " + cause.Error() +
		". Tell the developer: `gatekeeper doctor` checks the set-up, and `gatekeeper run` starts the app.")}
}
