// Package workspace gathers facts about the project and the machine around it.
// Each fact is looked up when first needed. None about the working tree outlives its call.
package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"gatekeeper/core/disk"
)

// Gate says where Gatekeeper itself lives, so that calls aimed at it can be recognised.
type Gate struct {
	// Files are its folders, programs and start-up entries, with links resolved.
	Files []string
	// Programs are the two executables among Files.
	Programs []string
	// UndoStore holds copies of the user's files, secrets included.
	UndoStore string
	// AgentSettings are files that hold its hook entries outside the usual places.
	AgentSettings []string
	PID           int
	Display       string
}

// Space is the setting of one call. It is not safe for concurrent use.
type Space struct {
	Project, Home, User string
	// Session names the conversation, whose earlier calls Ledger remembers.
	Session string
	// StartCommit is the project's HEAD when the session began.
	StartCommit string
	// Restrictions returns what settings and the team's policy add to the built-in lists. It may be nil.
	Restrictions func(*Space) Restrictions
	// Temp lists the scratch folders.
	Temp   []string
	Gate   Gate
	Ledger *Ledger
	// Cache, if set, keeps git's answers between calls for as long as they cannot have changed.
	Cache *Cache
	// Context bounds every git command.
	Context context.Context

	repos         map[string]*Repo
	userHookFiles []string
	restrictions  *Restrictions
}

// Restrictions are globs for more shared branches and more protected files.
type Restrictions struct{ SharedBranches, ProtectedFiles []string }

func (s *Space) restricted() Restrictions {
	if s.restrictions == nil {
		if s.restrictions = new(Restrictions); s.Restrictions != nil {
			*s.restrictions = s.Restrictions(s)
		}
	}
	return *s.restrictions
}

// Afresh returns the same space with no facts gathered yet.
func (s Space) Afresh(ctx context.Context) *Space {
	s.Context, s.repos, s.userHookFiles, s.restrictions = ctx, nil, nil, nil
	return &s
}

// TempFolders returns this machine's scratch folders.
func TempFolders() []string {
	folders := []string{"/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp"}
	if own := Real(os.TempDir()); !slices.Contains(folders, own) {
		folders = append(folders, own)
	}
	return folders
}

// Real resolves the links in an absolute path, which need not exist.
func Real(path string) string {
	if filepath.VolumeName(path) == "" {
		return disk.View{}.Resolve("/", path, true)
	}
	resolved, _ := filepath.EvalSymlinks(path) // on Windows; it is empty if the path does not exist
	return cmp.Or(resolved, filepath.Clean(path))
}

// IsGateFile reports whether path is, or lies in, one of the gate's own files and folders.
func (s *Space) IsGateFile(path string) bool {
	return slices.ContainsFunc(s.Gate.Files, func(own string) bool { return disk.Within(path, own) })
}

// Zone is the part of the machine that a path lies in.
type Zone int

// The zones.
const (
	Outside Zone = iota
	InProject
	Temporary
)

// ZoneOf places a path. Other worktrees of the project's repository count as the project.
func (s *Space) ZoneOf(path string) Zone {
	switch {
	case s.RootOf(path) != "":
		return InProject
	case disk.Within(path, s.Home):
		return Outside
	case slices.ContainsFunc(s.Temp, func(temp string) bool { return path != temp && disk.Within(path, temp) }):
		return Temporary
	}
	return Outside
}

// RootOf returns the top of the project, or of its worktree, that holds path; otherwise "".
func (s *Space) RootOf(path string) string {
	// A session started in the home or the root has not made the whole machine its project.
	if disk.Within(path, s.Project) && !disk.Within(s.Home, s.Project) {
		return s.Project
	}
	if path != s.Project && disk.Within(path, s.Project) && disk.Within(path, s.Home) && path != s.Home {
		if rest, _ := filepath.Rel(s.Home, path); rest[0] != '.' {
			return s.Project
		}
	}
	own, other := s.Repo(s.Project), s.Repo(path)
	if own != nil && other != nil && own != other && own.CommonDir == other.CommonDir {
		return other.Root
	}
	return ""
}

// Repo returns the innermost repository that holds path, or nil.
func (s *Space) Repo(path string) *Repo {
	if !filepath.IsAbs(path) {
		return nil
	}
	if repo, seen := s.repos[path]; seen {
		return repo
	}
	repo := openRepo(s, path)
	if parent := filepath.Dir(path); repo == nil && parent != path {
		repo = s.Repo(parent)
	}
	if s.repos == nil {
		s.repos = map[string]*Repo{}
	}
	s.repos[path] = repo
	return repo
}

// Show writes a path as the developer would: from the project, else from the home.
func (s *Space) Show(path string) string {
	switch {
	case path == s.Home:
		return "~"
	case s.Project != "/" && path != s.Project && disk.Within(path, s.Project) && !disk.Within(s.Home, s.Project):
		return path[len(s.Project)+1:]
	case s.Home != "/" && disk.Within(path, s.Home):
		return "~" + path[len(s.Home):]
	}
	return path
}

// ProjectOf returns the git root that holds dir, or else dir itself.
func ProjectOf(dir string) string {
	dir = Real(dir)
	if repo := new(Space).Repo(dir); repo != nil {
		return repo.Root
	}
	return dir
}

// ProjectKey names a project so that all worktrees of one repository share the name.
func ProjectKey(project string) string {
	repo := new(Space).Repo(project)
	switch {
	case repo == nil:
		return project
	case filepath.Base(repo.CommonDir) == ".git":
		return filepath.Dir(repo.CommonDir)
	}
	return repo.CommonDir
}
