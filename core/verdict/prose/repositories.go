package prose

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"gatekeeper/core/consequence"
)

// This file says in which repositories a request for an act on a forge holds.

var (
	// bodyText is what a call writes, in which any number may appear.
	bodyText = lazy(`(?s)(?:\s(?:--body|-b|--title|-t|--comment|-c|--message|-m)[ =]|\bbody=|"(?:body|title|description|text)":\s*)(?:"(?:\\.|[^"\\])*"|'[^']*'|\S+)`)
	// repositoryNamed finds a repository in a flag, a variable, an API's path or an address.
	repositoryNamed = lazy(`(?:\s(?:-R|--repo)[ =]*|\bGH_REPO=)['"]?([^\s'"]+)|[\s/'"]repos/([^/\s]+/[^/\s'"]+)|://[^/\s]+/(\S+?)(?:/-)?/(?:pull|issues|merge_requests)/\d`)
)

// repositoriesIn lists the repositories that a command, or a tool with its arguments, is pointed at.
func repositoriesIn(call string) []string {
	var found []string
	for _, match := range repositoryNamed().FindAllStringSubmatch(bodyText.ReplaceAllString(call, ""), -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	var arguments map[string]json.RawMessage
	if _, input, _ := strings.Cut(call, " "); json.Unmarshal([]byte(input), &arguments) != nil {
		return found
	}
	argument := func(key string) string { return strings.Trim(string(arguments[key]), `"`) }
	for _, key := range []string{"repo", "repository", "repository_full_name", "repo_full_name", "project_id"} {
		switch name := argument(key); {
		case strings.Contains(name, "/"):
			found = append(found, name)
		case name != "" && argument("owner") != "":
			found = append(found, argument("owner")+"/"+name)
		}
	}
	return found
}

var (
	pullRequestCall = lazy(`^\S+ [pm]r |/pulls/|pull_?(?:request|number)|pr_number|merge_request`)
	// namesHead matches the ways to open a pull request that push nothing. Without --head, gh may push; glab's means a repository.
	namesHead = lazy(`^(?:\S*/)?gh (?:pr .*\s(?:--head[ =]|-H )|api .*\shead=)['"]?\w|^\S+ \{.*"(?:head|head_branch|source_branch)":\s*"\w`)
	// postsMore matches a call whose text comes from a file or from another command, and not from a here-document.
	postsMore = lazy(`--body-file|--input|=@|\s-F[ =]?[^=\s]+(?:\s|$)|<\(|\$\((?:[^c]|c[^a]|ca[^t]|cat\S|cat\s+[^<\s]|cat\s+<[^<])`)
	// namesRevision matches the substitutions that give only a branch or a commit.
	namesRevision = lazy(`\$\(git (?:branch --show-current|rev-parse(?: --abbrev-ref| --short)? HEAD)\)`)
	// ownPlace keeps a request at home.
	ownPlace = lazy(`(?i)\b(?:here|(?:our|my|this|own)(?: \w+)? (?:repo|repository|project|tracker|fork|side|end))\b`)
	// keptFromUpstream does so from any clause.
	keptFromUpstream = lazy(`(?i)(?:\b(?:not|no|never)|n['’]t)(?: \w+){0,4} upstream\b`)
)

// mayReach reports whether a request covers an act in a repository.
func (w *Words) mayReach(repository, request string, action consequence.Action, call string) bool {
	repository = strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(repository, "https://"), "github.com/"))
	isNamed := func(word string) bool { return namesRepository(word, repository) }
	isOther := func(word string) bool {
		return !isNamed(word) && strings.HasSuffix(repositoryIn(word), "/"+path.Base(repository))
	}
	said := words(w.topic)
	switch {
	case slices.ContainsFunc(w.clauses, func(cl clause) bool { return cl.negated && slices.ContainsFunc(cl.all, isNamed) }):
		return false
	case vocabulary("{owner}/{repo} :owner/:repo").has(repository), listOf(w.checkout.Repositories).has(repository), slices.ContainsFunc(said, isNamed):
		return true
	case slices.ContainsFunc(said, isOther), ownPlace.MatchString(request), keptFromUpstream.MatchString(w.topic):
		return false
	}
	return w.goesByName(repository, action, call)
}

func repositoryIn(word string) string {
	name, _, _ := strings.Cut(strings.TrimRight(strings.ToLower(word), "?"), "#")
	return name
}

func namesRepository(word, repository string) bool {
	name := repositoryIn(word)
	return name == repository || strings.Contains(name+"/", ".com/"+repository+"/")
}

// goesByName reports whether an act may go to a repository of which only the name is known.
// Anybody can make one of that name, so it gets the agent's own text, and neither files nor commits.
func (w *Words) goesByName(repository string, action consequence.Action, call string) bool {
	call = namesRevision.ReplaceAllString(call, "revision")
	isOnOtherHost, flags := strings.Count(repository, "/") > 1, bodyText.ReplaceAllString(call, "")
	if isOnOtherHost || postsMore.MatchString(call) {
		return false
	}
	isSuggested := slices.Contains(w.venues, Venue{action, repository}) || slices.Contains(w.venues, Venue{action, path.Base(repository)})
	switch action {
	case consequence.OpenIssue:
		return isSuggested
	case consequence.PullRequest:
		return namesHead.MatchString(flags) && (isSuggested || w.isNamesake(repository))
	case consequence.EditPullRequest:
		return w.isNamesake(repository)
	case consequence.Comment:
		return pullRequestCall.MatchString(strings.ToLower(flags)) && w.isNamesake(repository)
	default:
		return false
	}
}

// isNamesake reports whether a repository has the project's own name, as a fork's upstream does, and one that has moved.
func (w *Words) isNamesake(repository string) bool {
	isSame := func(known string) bool {
		return known != "" && strings.EqualFold(path.Base(known), path.Base(repository))
	}
	return isSame(w.checkout.Package) || slices.ContainsFunc(w.checkout.Repositories, isSame)
}
