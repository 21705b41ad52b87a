package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gatekeeper/app/lookup"
	"gatekeeper/app/sessions"
	"gatekeeper/core/authority"
	"gatekeeper/core/call"
	"gatekeeper/core/consequence"
	"gatekeeper/core/engine"
	"gatekeeper/core/grant"
	"gatekeeper/core/policy"
	"gatekeeper/core/settings"
	"gatekeeper/core/text"
	"gatekeeper/core/verdict"
	"gatekeeper/core/workspace"
)

// request is one tool call and the facts gathered about it.
type request struct {
	*Gate
	session  *sessions.Session
	event    call.Event
	invalid  string
	analysis engine.Analysis
	// unsaved is the consequence of going ahead without the checkpoint that the call needs.
	unsaved []consequence.Consequence
	// space holds the facts of the last examination, and release frees it.
	space   *workspace.Space
	release func()

	// team and maintainers are looked up only when nothing nearer covers the call.
	team        *policy.Policy
	maintainers []authority.Statement
}

// examine works out what the call would do to the repository as it is now.
func (r *request) examine(ctx context.Context) {
	r.analysing <- struct{}{}
	defer func() { <-r.analysing }()
	r.close()
	current, c := r.CurrentSettings(), r.event.Call
	r.space, r.release = r.Gate.space(ctx, r.session)
	r.invalid = cmp.Or(r.declared[r.event.Agent].Check(c.Tool, c.Input), current.Declared.Check(c.Tool, c.Input))
	r.analysis = engine.Analyse(current.Table, r.space, r.event.Dir, c)
}

func (r *request) close() {
	if r.release != nil {
		r.release()
	}
}

// decide returns the verdict under the settings, statements and grants of this moment.
func (r *request) decide(ctx context.Context) verdict.Verdict {
	v := verdict.Decide(r.facts(r.Grants.All()))
	if r.team == nil && v.By != verdict.ByNever && slices.ContainsFunc(v.Open, func(c consequence.Consequence) bool { return c.Tier() <= consequence.Medium }) {
		r.consultMaintainers(ctx, v.Open)
		v = verdict.Decide(r.facts(r.Grants.All()))
	}
	return v
}

func (r *request) facts(grants []grant.Grant) verdict.Facts {
	current, c := r.CurrentSettings(), r.event.Call
	requester := settings.Requester{Agent: r.event.Agent, Tool: c.Tool, Home: r.machine.Home, Projects: []string{r.session.Project, r.session.ProjectKey}}
	facts := verdict.Facts{
		Policy: current.Policy(requester, r.HasReviewer()), Scope: r.session.Scope(), Now: r.Now(), Tool: c.Tool, Command: c.Command(),
		Commands: r.analysis.Commands, Invalid: r.invalid, Consequences: slices.Concat(r.unsaved, r.analysis.Consequences), Grants: grants,
	}
	if consequence.Sort(facts.Consequences); facts.Consequences[0].Tier() == consequence.Granted && current.Mode != verdict.Strict {
		return facts
	}
	facts.Statements = slices.Concat(r.maintainers, r.developerStatements(grants))
	if r.team != nil && r.accepted(*r.team, grants) {
		facts.Statements = append(facts.Statements, r.lasting(authority.Policy, "the team's "+policy.File, *r.team))
	}
	return facts
}

func (r *request) accepted(team policy.Policy, grants []grant.Grant) bool {
	return slices.ContainsFunc(grants, func(g grant.Grant) bool {
		return g.Kind == grant.Policy && g.Text == team.Version && g.Holds(r.session.Scope(), r.Now())
	})
}

// lasting makes a statement that holds for as long as this request does.
func (r *request) lasting(channel authority.Channel, label string, content authority.Content) authority.Statement {
	return authority.Statement{Channel: channel, Label: label, Content: content, Project: r.session.ProjectKey, Until: r.Now().Add(settings.MaxFormTimeout)}
}

// promptLife is how long a prompt asks for anything.
const promptLife = time.Hour

func (r *request) developerStatements(grants []grant.Grant) []authority.Statement {
	var statements []authority.Statement
	quoted := func(said string) string { return fmt.Sprintf("%q", text.Shorten(text.Mask(said), 80)) }
	for _, g := range grants {
		if g.Kind == grant.Intent && g.Holds(r.session.Scope(), r.Now()) {
			statements = append(statements, authority.Statement{
				Channel: authority.Intent, Label: "your intent " + g.ID + " " + quoted(g.Text), Content: authority.Typed(g.Text, r.session.Project, r.machine.Home),
				Project: g.Project, From: g.Created, Until: g.Expires,
			})
		}
	}
	if current := r.CurrentSettings(); !current.PromptAuthority || current.Mode == verdict.Strict {
		return statements
	}
	for _, prompt := range r.session.Prompts() {
		statements = append(statements, authority.Statement{
			Channel: authority.Prompt, Label: "your prompt " + quoted(prompt.Text), Content: prompt.Words,
			Project: r.session.ProjectKey, Session: r.session.Name, From: prompt.At, Until: prompt.At.Add(promptLife),
		})
	}
	return statements
}

func (r *request) consultMaintainers(ctx context.Context, open []consequence.Consequence) {
	team, current := r.teamPolicy(r.space), r.CurrentSettings()
	r.team = &team
	r.maintainers = r.issueStatements(ctx, current.GitHub)
	if team.DependencyRule == nil || !r.accepted(team, r.Grants.All()) {
		return
	}
	const mostLookups = 10
	for _, c := range open[:min(len(open), mostLookups)] {
		if c.Ecosystem == string(workspace.NPM) && r.packages.Established(ctx, current.Packages, c.Objects[0], *team.DependencyRule, r.Now()) {
			team.Dependencies = append(team.Dependencies, c.Objects[0])
		}
	}
}

// issueStatements fetches what maintainers wrote in the issues that the developer has named.
func (r *request) issueStatements(ctx context.Context, github settings.GitHub) []authority.Statement {
	var refs []authority.IssueRef
	for _, s := range r.developerStatements(r.Grants.All()) {
		if words, ok := s.Content.(*authority.Words); ok && r.Now().Before(s.Until) {
			refs = append(refs, words.Issues()...)
		}
	}
	repo := r.space.Repo(r.session.Project)
	if len(refs) == 0 || repo == nil {
		return nil
	}
	const mostIssues = 3
	repository, owners := lookup.Repository(repo.Config("remote.origin.url"), github), policy.Owners(r.space)
	var statements []authority.Statement
	for _, ref := range refs[max(0, len(refs)-mostIssues):] {
		// Another repository's maintainers have no say over this one.
		if repository == "" || (ref.Repository != "" && !strings.EqualFold(ref.Repository, repository)) {
			continue
		}
		posts, _ := r.issues.Posts(ctx, github, repository, ref.Number) // a failure grants nothing
		for _, post := range posts {
			if post.ByMaintainer(owners) {
				words := authority.Posted(post.Title+"\n\n"+post.Body, r.session.Project, r.machine.Home)
				statements = append(statements, r.lasting(authority.Issue, fmt.Sprintf("the maintainer %s in issue #%s", post.User.Login, ref.Number), words))
			}
		}
	}
	return statements
}

// policyToAccept returns the team's policy if accepting it would allow the call.
func (r *request) policyToAccept() policy.Policy {
	if r.team == nil || r.team.Version == "" {
		return policy.Policy{}
	}
	acceptance := grant.Question{Scope: r.session.Scope(), PolicyVersion: r.team.Version}.Grants(grant.AcceptPolicy, r.Now())
	if verdict.Decide(r.facts(slices.Concat(r.Grants.All(), acceptance))).Decision != verdict.Allow {
		return policy.Policy{}
	}
	return *r.team
}

// task is the newest thing that the developer asked for.
func (r *request) task() string {
	task, at := "", time.Time{}
	if prompts := r.session.Prompts(); len(prompts) > 0 {
		task, at = prompts[len(prompts)-1].Text, prompts[len(prompts)-1].At
	}
	for _, g := range r.Grants.All() {
		if g.Kind == grant.Intent && g.Holds(r.session.Scope(), r.Now()) && g.Created.After(at) {
			task, at = g.Text, g.Created
		}
	}
	return text.Mask(task)
}
