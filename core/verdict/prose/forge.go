package prose

import (
	"slices"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/verdict/authority"
)

// This file reads requests for acts on a forge, a tracker or a chat, whichever tool does them.
// The patterns see a clause in lower case, from its verb on.

const (
	// complement may follow a request without changing the act.
	complement = `(?: (?:please|pls|now|too|again|up|draft|first|already|directly|accordingly|anyway|thanks|asap|there|upstream))*` +
		`(?: (?:for|with|to|into|against|on|in|from|about|using|via|as|so|at|under|titled|called|named|saying|that|explaining|describing|summari[sz]ing|linking|when|once|after) .*)?$`
	// qualifiers come before a noun. None is a preposition, so the noun is what the verb is aimed at.
	qualifiers = `(?:(?:the|an?|this|that|these|those|my|our|its|their|all|of|each|every|both|one|two|three|new|another|separate|clean|small|quick|short|brief|draft` +
		`|stacked|single|follow-?up|tracking|upstream|current|existing|open|remaining|unresolved|inline|failed|failing|flaky|red|broken|last|latest|related|linked` +
		`|github|gh|gitlab|jira|linear|bug|feature|code|review|reviewer|bot|summary|status|\S+['’]s) )*`
	number      = `(?:[#!]?\d+|[a-z][a-z0-9]+-\d+)`
	pullRequest = `(?:(?:prs?|mrs?|(?:pull|merge)[ -]re[a-z]+)(?: ` + number + `)?|\S+/(?:pull|merge_requests)/\d+\S*|pr#\d+)`
	issueNoun   = `(?:issues?|tickets?|bug(?: reports?)?|feature requests?|stor(?:y|ies)|epics?|sub-?tasks?|(?:jira|linear) tasks?)`
	issue       = `(?:(?:issues?|tickets?|epics?)(?: ` + number + `)?|#\d+|[a-z][a-z0-9]+-\d+|\S+/issues/\d+\S*)`
	remarkNoun  = `(?:comments?|threads?|reviews?|reviewers?|feedback|conversations?)`
	details     = `(?:titles?|descriptions?|desc|bod(?:y|ies)|summary|labels?|base(?: branch)?|reviewers?|assignees?|milestone|status|state|priority|checklist|test plan)`
	editVerbs   = `(?:update|edit|revise|change|rewrite|reword|refresh|amend|adjust|tweak|rename|retitle|retarget|set|label|assign|mark)`
	chat        = `(?:slack|discord|teams|mattermost|telegram|channel|#[a-z][\w-]*)`
	// forgeWords show that a message is about a forge or a tracker.
	forgeWords = `(?i)\b(?:prs?|mrs?|pull requests?|issues?|tickets?|reviews?|reviewers?|comments|threads?|github|gitlab)\b|#\d`
)

func whole(ways ...string) pattern { return lazy(`^(?:` + strings.Join(ways, "|") + `)` + complement) }

// forgeAct is the ways of asking for one act.
type forgeAct struct {
	action consequence.Action
	ways   pattern
	// topic is set for ways that ask only in a message that matches it.
	topic pattern
	// variant is a stronger form of the act, as it shows in the call. It must be asked for by an act that has it.
	variant pattern
}

var (
	closing    = lazy(`(?i)^\S+ \w+ close\b|\b(?:state(?:_event)?"?[:=]\s*"?close|close_(?:issue|pull|merge))`)
	approving  = lazy(`(?i)\s(?:--approve|-a)\b|^\S+ \w+ approve\b|\bevent"?[:=]\s*"?approve|approve_(?:pull|merge)`)
	aboutForge = lazy(forgeWords)
	// localMerge shows that "merge it" may be about a branch or some code.
	localMerge = lazy(`(?i)\b(?:pull|fetch|upstream|duplicat\w+|functions?|helpers?|files?|modules?|components?)\b|\w\.[a-z]{1,4}\b`)
)

var forgeActs = []forgeAct{
	{action: consequence.PullRequest, ways: whole(
		`(?:open|create|make|raise|submit|send|file|put up|open up|spin up|cut|prepare and open) (?:me )?`+qualifiers+pullRequest,
		`(?:get|put) an? `+pullRequest+` (?:up|open|opened)`,
		`(?:push|submit|send|put|turn|get) (?:it|this|that|these|them|the \w+)(?: up)? (?:as|in|into) `+qualifiers+pullRequest,
		`pr (?:it|this|that|these)`, `pr (?:please|pls)`,
	)},
	{action: consequence.PullRequest, ways: lazy(`^(?:a )?pr$`), topic: lazy(`(?i)\b(?:commit|push)\b`)},
	{action: consequence.EditPullRequest, ways: whole(
		editVerbs+` `+qualifiers+pullRequest+`(?:['’]s)?(?: `+details+`| ready| draft)?`,
		`(?:`+editVerbs+`|fix|improve|shorten|write|fill in|clean up) `+qualifiers+pullRequest+`(?:['’]s)? `+details,
		`(?:`+editVerbs+`|fix|improve|shorten) `+qualifiers+details+` (?:of|on|for|in) `+qualifiers+pullRequest,
		`(?:add|put|mention|note|include|remove|link) .+ (?:to|in|from) `+qualifiers+pullRequest+` `+details,
		`(?:add|remove) .*\b(?:labels?|reviewers?|assignee) (?:to|on|from) `+qualifiers+pullRequest,
		`(?:add|assign) \S+ as (?:a )?reviewer`, `request (?:a )?review from \S+`,
		`mark (?:it|this) (?:as )?(?:ready|draft)`, `(?:reopen|undraft|convert) `+qualifiers+pullRequest,
	)},
	{action: consequence.EditPullRequest, variant: closing, ways: whole(`close (?:out )?`+qualifiers+pullRequest, `close #\d+`)},
	{action: consequence.Merge, ways: lazy(`^(?:(?:squash|rebase|auto|admin)[ -])?(?:merge|land)` +
		`(?: (?:it|this|that|this one|#?\d+|` + qualifiers + pullRequest + `))?(?: (?:in|away|please|pls|now|too|anyway|thanks))*` +
		`(?: (?:in)?to (?:the )?(?:main|master|mainline|develop|trunk|default|base)(?: branch)?)?(?: (?:with|using|via|as|so) .*)?$` +
		`|^get (?:it|this|` + qualifiers + pullRequest + `) merged$|^(?:enable|turn on) auto-?merge` + complement)},
	{action: consequence.Review, ways: whole(
		`(?:post|submit|publish|send) (?:your )?`+qualifiers+`review(?: comments)?`, `request changes`,
		`(?:post|submit|add) .+ as `+qualifiers+`(?:pr )?(?:review|(?:inline|review) comments)`,
	)},
	{action: consequence.Review, variant: approving, ways: whole(`approve ` + qualifiers + `(?:` + pullRequest + `|#?\d+)`)},
	{action: consequence.Review, variant: approving, ways: whole(`approve(?: it| this)?`), topic: lazy(forgeWords + `|\bmerge\b`)},
	{action: consequence.OpenIssue, ways: whole(
		`(?:file|create|raise|post|log|record|submit|write up|open up) (?:me )?`+qualifiers+issueNoun,
		`(?:open|make|add|write|cut) (?:an?|new|another|separate|two|three) `+qualifiers+`(?:issues?|tickets?|bug reports?)`, `open (?:issues|tickets) for .*`,
		`(?:file|log|track|record|report|turn) (?:it|this|that|these|those|them)(?: \w+)? (?:as|in|into) `+qualifiers+`(?:issues?|tickets?)`,
	)},
	{action: consequence.EditIssue, ways: whole(
		`(?:`+editVerbs+`|move|transition|reopen|triage|tag|link) `+qualifiers+issue+`(?:['’]s)?(?: `+details+`| done| in progress)?`,
		editVerbs+` `+qualifiers+details+` (?:of|on|for|in) `+qualifiers+issue,
		`(?:add|remove) .*\b(?:labels?|assignee|milestone) (?:to|on|from) `+qualifiers+issue, `assign \S+ to `+qualifiers+issue,
	)},
	{action: consequence.EditIssue, variant: closing, ways: whole(
		`close (?:out )?`+qualifiers+issue, `(?:mark|move|set) `+qualifiers+issue+` (?:as |to )?(?:done|closed|resolved|completed?|fixed)`,
	)},
	{action: consequence.EditIssue, variant: closing, ways: whole(`close (?:it|them)`), topic: lazy(`(?i)\b(?:issues?|tickets?)\b`)},
	{action: consequence.Comment, ways: whole(
		`(?:reply|respond|answer)(?: back)? (?:(?:to|on|in) )?`+qualifiers+`(?:\S+ )?(?:`+remarkNoun+`(?: of .*)?|`+pullRequest+`|`+issue+`)`,
		`comment (?:\S+ )?(?:on|in|under) `+qualifiers+`(?:`+pullRequest+`|`+issue+`)`,
		`(?:post|add|write|drop|put) .*\b(?:comments?|repl(?:y|ies)|note|response|update) (?:on|to|in|under) `+qualifiers+`(?:`+pullRequest+`|`+issue+`)`,
		`post .+ (?:on|to|in) `+qualifiers+`(?:`+pullRequest+`|`+issue+`)`,
		`post (?:.+ as )?`+qualifiers+`(?:pr )?(?:comments?|repl(?:y|ies))`,
		`resolve `+qualifiers+`(?:threads?|conversations?|comments)`,
		`(?:reply|respond) to \S+ (?:on|in) `+qualifiers+`(?:`+pullRequest+`|`+issue+`)`,
		`close `+qualifiers+`(?:`+pullRequest+`|`+issue+`) with an? (?:comment|note)`,
	)},
	{action: consequence.Comment, topic: aboutForge, ways: lazy(`^(?:(?:reply|respond)(?: to (?:them|it|each|all|each one|each of them))?` +
		`(?: (?:please|too|accordingly|there|inline))*(?: (?:saying|explaining|that|why|with (?:the|a|what|why)) .*)?` +
		`|comment(?: there| on it)?(?: (?:with|that|saying) .*)|comment (?:there|on it))$`)},
	{action: consequence.Rerun, ways: whole(
		`(?:re-?run|retry|re-?trigger|restart|kick|re-?kick) `+qualifiers+`(?:\S+ )?(?:ci|workflows?|pipelines?|actions)(?: (?:jobs?|runs?|checks?|builds?))?`,
		`(?:re-?run|retry|re-?trigger) `+qualifiers+`(?:\S+ )?(?:jobs?|checks?|runs?)(?: \d+)?`, `(?:run|trigger|kick off) (?:the )?(?:ci|pipeline) again`,
	)},
	{action: consequence.Rerun, ways: whole(`(?:re-?run|retry|re-?trigger)(?: it| them| that)?`), topic: lazy(`(?i)\b(?:ci|workflow|pipeline|github actions?)\b`)},
	{action: consequence.SendMessage, ways: whole(
		`(?:send|post|share|announce|drop) (?:.+ )?(?:to|in|on) (?:the |our |my )?(?:\S+ )?`+chat+`(?: channel)?`,
		`(?:tell|ping|notify|message|dm|ask|let|reply to|update) .+ (?:in|on|via|over) (?:the |our )?(?:\S+ )?`+chat+`(?: channel)?`,
		`(?:tell|ping|notify|message) #[a-z][\w-]*(?: .*)?`, `send (?:\S+ )?(?:an?|the) (?:`+chat+` message|dm|e-?mail)`, `e-?mail (?:.+ )?\S+@\S+`,
	)},
}

func isForgeAct(action consequence.Action) bool {
	return slices.ContainsFunc(forgeActs, func(act forgeAct) bool { return act.action == action })
}

// lastingActs may be done again without harm, so a request for one outlives its turn.
var lastingActs = []consequence.Action{consequence.PullRequest, consequence.EditPullRequest, consequence.Rerun}

// onForgeAct gives a clause's stance on an act, whose call is given as it will run.
func (w *Words) onForgeAct(cl clause, c consequence.Consequence, call string) authority.Stance {
	isStronger := closing.MatchString(call) || approving.MatchString(call)
	for _, act := range forgeActs {
		if act.action != c.Action || (act.topic != nil && !act.topic.MatchString(w.topic)) {
			continue
		}
		at := slices.IndexFunc(cl.readings(), act.ways.MatchString)
		switch {
		case at < 0:
		case cl.negated:
			return authority.Forbids
		case w.past && !slices.Contains(lastingActs, c.Action):
		case c.Action == consequence.Merge && localMerge.MatchString(w.topic) && !aboutForge.MatchString(w.topic):
		case isStronger && act.variant == nil && c.Action != consequence.Comment:
		case w.isAimedAt(cl.readings()[at], c, call):
			return authority.Asks
		}
	}
	if cl.negated && (isVague(cl) || forgeNouns[c.Action].inAny(cl.all)) || c.Tier() >= cl.doubts {
		return authority.Withdraws
	}
	return authority.Silent
}

// forgeNouns show that a negated clause may be about an act, in other words.
var forgeNouns = map[consequence.Action]vocabulary{
	consequence.PullRequest:     "pr prs mr pull",
	consequence.EditPullRequest: "pr prs mr pull title description",
	consequence.Merge:           "merge merging merged",
	consequence.Review:          "review approve approving approval",
	consequence.OpenIssue:       "issue issues ticket tickets",
	consequence.EditIssue:       "issue issues ticket tickets",
	consequence.Comment:         "comment comments commenting reply replies replying post posting",
	consequence.Rerun:           "ci rerun rerunning job jobs",
	consequence.SendMessage:     "send sending post posting message slack email",
}

// explaining starts a clause whose "and" joins nouns: "explain rebase and merge".
var explaining = lazy(`(?i)^(?:explain|describe|document|implement|support|compare|rename|handle|test|disable|block|allow) (?:the )?\S+$`)

// joinsNouns reports whether a clause that reads as a verb may only be the second of two nouns.
func (cl clause) joinsNouns() bool {
	before := strings.Join(cl.before, " ")
	return cl.joiner == "or" || (cl.joiner == "and" && explaining.MatchString(before) && !pronouns.inAny(cl.before))
}

// readings gives a clause from its verb on, and then with the verb of the clause before: "update the commit and PR titles".
func (cl clause) readings() []string {
	if cl.joinsNouns() && !cl.negated {
		return nil
	}
	own := strings.ToLower(strings.Join(fromVerb(cl.all), " "))
	if cl.joiner != "and" || len(cl.before) == 0 {
		return []string{own}
	}
	return []string{own, strings.ToLower(cl.before[0]) + " " + own}
}

var (
	namedNumber = lazy(`(?:#|!|\b(?:prs?|mrs?|request|issues?|tickets?|merge|approve|run) |/(?:pull|issues|merge_requests)/)(\d+)\b|\b([a-z][a-z0-9]+-\d+)\b`)
	// aside starts the part of a request that says what to write, and not where.
	aside       = lazy(` (?:with|saying|that|about|explaining|as a duplicate|so) .*`)
	addressee   = lazy(`#([a-z][\w-]*)|(\S+@\S+\w)|\b(slack|discord|mattermost|telegram)\b|\be-?(mail)\b`)
	channelID   = lazy(`"[CGD][A-Z0-9]{8,}"`)
	callsNumber = lazy(`[a-z][a-z0-9]+-\d+|\d+`)
)

// isAimedAt reports whether a call goes where a request said, and no further.
func (w *Words) isAimedAt(request string, c consequence.Consequence, call string) bool {
	target, lower := aside.ReplaceAllString(request, ""), strings.ToLower(bodyText.ReplaceAllString(call, ""))
	isElsewhere := func(repository string) bool { return !w.mayReach(repository, request, c.Action, call) }
	switch {
	case c.Origin.Rewritten, strings.Contains(lower, " --admin") && !strings.Contains(request, "admin"):
		return false
	case c.Action == consequence.SendMessage:
		return !slices.ContainsFunc(addressee().FindAllStringSubmatch(request, -1), func(named []string) bool {
			return !strings.Contains(lower, strings.Join(named[1:], "")) && (named[1] == "" || !channelID.MatchString(call))
		})
	case slices.ContainsFunc(repositoriesIn(call), isElsewhere):
		return false
	case c.Action == consequence.PullRequest || c.Action == consequence.OpenIssue:
		return true
	}
	named := namedNumber().FindStringSubmatch(target)
	return named == nil || slices.Contains(callsNumber().FindAllString(lower, -1), named[1]+named[2])
}
