// Package policy reads what a project's maintainers allow and restrict, in .gate/policy.json
// and CODEOWNERS. Both come from the shared branch, never from the working tree.
package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hmarr/codeowners"

	"gatekeeper/core/authority"
	"gatekeeper/core/consequence"
	"gatekeeper/core/disk"
	"gatekeeper/core/text"
	"gatekeeper/core/workspace"
)

// File is where a project keeps its policy.
const File = ".gate/policy.json"

// Policy is one version of the file. The zero Policy allows and restricts nothing.
type Policy struct {
	// These grant, once the developer has accepted this version.
	Commands               []string        `json:"commands"`
	Dependencies           []string        `json:"dependencies"`
	Branches               []string        `json:"branches"`
	EditableProtectedFiles []string        `json:"editableProtectedFiles"`
	DependencyRule         *DependencyRule `json:"dependencyRule"`

	// These restrict, at once.
	SharedBranches []string `json:"sharedBranches"`
	ProtectedFiles []string `json:"protectedFiles"`

	// Source is the file's text, and Version its hash.
	Source  string `json:"-"`
	Version string `json:"-"`
}

// DependencyRule lets in any npm package that is this old and this widely used.
type DependencyRule struct {
	MinAgeDays         int `json:"minAgeDays"`
	MinWeeklyDownloads int `json:"minWeeklyDownloads"`
}

// Load reads the project's policy. A project without one has the zero Policy.
func Load(space *workspace.Space) (Policy, error) {
	source, ok := sharedFile(space, File)
	if !ok {
		return Policy{}, nil
	}
	var p Policy
	if err := text.DecodeJSON([]byte(source), &p); err != nil {
		return Policy{}, fmt.Errorf("%s on the shared branch: %w", File, err)
	}
	if rule := p.DependencyRule; rule != nil && (rule.MinAgeDays <= 0 || rule.MinWeeklyDownloads <= 0) {
		return Policy{SharedBranches: p.SharedBranches, ProtectedFiles: p.ProtectedFiles},
			fmt.Errorf("%s on the shared branch: dependencyRule needs minAgeDays and minWeeklyDownloads above zero", File)
	}
	sum := sha256.Sum256([]byte(source))
	p.Source, p.Version = source, hex.EncodeToString(sum[:])
	return p, nil
}

func sharedFile(space *workspace.Space, name string) (string, bool) {
	repo := space.Repo(space.Project)
	if repo == nil {
		return "", false
	}
	return repo.SharedFile(filepath.Join(repo.Root, name))
}

// Stance implements authority.Content.
func (p Policy) Stance(c consequence.Consequence, command string) authority.Stance {
	object := strings.Join(c.Objects, "")
	listed := func(command string) bool {
		return slices.ContainsFunc(p.Commands, func(allowed string) bool {
			return slices.Equal(strings.Fields(allowed), strings.Fields(command)) && !strings.Contains(command, "\n")
		})
	}
	switch {
	case authority.GivesCommand(c, command, listed),
		c.Action == consequence.Install && slices.ContainsFunc(p.Dependencies, func(name string) bool { return workspace.Ecosystem(c.Ecosystem).PackageName(name) == object }),
		c.Kind == consequence.SharedPush && object != "" && slices.ContainsFunc(p.Branches, func(glob string) bool { return disk.Matcher(glob, false)(object) }),
		c.Kind == consequence.ProtectedFile && c.Action == consequence.Change && workspace.Names(p.EditableProtectedFiles).Match(object):
		return authority.Asks
	}
	return authority.Silent
}

// Owners lists the accounts that CODEOWNERS names, in lower case.
func Owners(space *workspace.Space) []string {
	for _, name := range []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"} {
		source, ok := sharedFile(space, name)
		if !ok {
			continue
		}
		rules, _ := codeowners.ParseFile(strings.NewReader(strings.TrimPrefix(source, "\uFEFF"))) // a broken file names nobody
		var logins []string
		for _, rule := range rules {
			for _, owner := range rule.Owners {
				if owner.Type == codeowners.UsernameOwner {
					logins = append(logins, strings.ToLower(owner.Value))
				}
			}
		}
		return logins
	}
	return nil
}
