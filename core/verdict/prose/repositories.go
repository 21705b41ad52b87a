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
	namesHead = lazy(`^(?:\S*/)?gh pr .*\s(?:--head[ =]|-h )|^(?:\S*/)?gh api .*\shead=|^\S+ \{.*"(?:head|head_branch|source_branch)":`)
	// ownPlace keeps a request at home, whatever the agent suggested.
	ownPlace = lazy(`\b(?:here|(?:our|my|this|own)(?: \w+)? (?:repo|repository|project|tracker|fork|side|end))\b`)
)

// mayReach reports whether a request covers an act in a repository. call is in lower case, and without the text that it posts.
func (w *Words) mayReach(repository, request string, action consequence.Action, call string) bool {
	repository = strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(repository, "https://"), "github.com/"))
	if w.isKnownRepository(repository) {
		return true
	}
	// Anybody can make a repository of a given name, so a name alone admits only acts that send it text and no code.
	isSuggested := w.isVenue(repository) && !ownPlace.MatchString(request)
	switch action { //nolint:exhaustive // no other act goes by a name alone
	case consequence.OpenIssue:
		return isSuggested
	case consequence.PullRequest:
		return namesHead.MatchString(call) && (isSuggested || w.isNamesake(repository))
	case consequence.EditPullRequest:
		return w.isNamesake(repository)
	case consequence.Comment:
		return pullRequestCall.MatchString(call) && w.isNamesake(repository)
	}
	return false
}

// isKnownRepository reports whether a repository is a remote of the project, or one that the writer named.
func (w *Words) isKnownRepository(repository string) bool {
	if vocabulary("{owner}/{repo} :owner/:repo").has(repository) || listOf(w.checkout.Repositories).has(repository) {
		return true
	}
	return slices.ContainsFunc(words(strings.ToLower(w.topic)), func(word string) bool {
		word, _, _ = strings.Cut(strings.TrimRight(word, "?"), "#")
		return word == repository || strings.Contains(word+"/", ".com/"+repository+"/")
	})
}

// isNamesake reports whether a repository has the project's own name, as a fork's upstream does, and one that has moved.
func (w *Words) isNamesake(repository string) bool {
	isSame := func(known string) bool {
		return known != "" && strings.EqualFold(path.Base(known), path.Base(repository))
	}
	return isSame(w.checkout.Package) || slices.ContainsFunc(w.checkout.Repositories, isSame)
}

func (w *Words) isVenue(repository string) bool {
	return slices.Contains(w.venues, repository) || slices.Contains(w.venues, path.Base(repository))
}

var (
	// suggestsVenue matches "file a bug upstream with `name`", and "report it to owner/name".
	suggestsVenue = lazy(`(?i)\b(?:(?:fil|open|rais|submit|creat|post|send)\w* (?:\S+ ){0,3}?(?:bugs?|issues?|reports?|prs?|requests?)|report(?:ing)? (?:it|this|that))` +
		`(?: upstream)? (?:with|in|on|to|against|at) (?:the )?` +
		"(?:`([\\w.-]+(?:/[\\w.-]+)?)`|(?:https://github\\.com/)?([\\w-]+/[\\w.-]*\\w))")
	advisesAgainst = lazy(`(?i)\b(?:not|no|never|without|avoid|instead|rather)\b|n['’]t\b`)
)

// venuesIn lists the repositories in which an agent's message suggests opening an issue or a pull request.
func venuesIn(message string) []string {
	const most = 3
	var venues []string
	for line := range strings.Lines(ownWords(tail(message))) {
		for _, sentence := range sentences(strings.ReplaceAll(line, "**", "")) {
			match := suggestsVenue().FindStringSubmatch(sentence)
			if match == nil {
				continue
			}
			if before, _, _ := strings.Cut(sentence, match[0]); !advisesAgainst.MatchString(before) {
				venues = append(venues, strings.ToLower(match[1]+match[2]))
			}
		}
	}
	return venues[max(0, len(venues)-most):]
}
