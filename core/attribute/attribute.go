// Package attribute works out which files an allowed call wrote, so that later calls can tell
// an agent's own files from the developer's work in progress.
package attribute

import (
	"io/fs"
	"path/filepath"

	"gatekeeper/core/effect"
	"gatekeeper/core/value"
	"gatekeeper/core/workspace"
)

// Pending is what was true just before a call ran.
type Pending struct {
	// named holds the files that the call names, and who will have written each if it changes.
	named map[string]expectation
	// unclean holds every file that was not clean, if the call can write files that it does not name.
	unclean map[string]expectation
	// resurfaced is the ledger's count of calls that bring old work back.
	resurfaced int64
}

type expectation struct {
	stamp workspace.Stamp
	then  workspace.Authorship
}

// Begin looks at the files before an allowed call runs. It returns nil if the call writes none.
func Begin(space *workspace.Space, steps []effect.Step) *Pending {
	pending := &Pending{named: map[string]expectation{}, resurfaced: space.Ledger.Resurfaced.Load()}
	unnamed, resurfaces := effect.WritesUnnamed(steps), false
	for _, step := range steps {
		switch e := step.Effect.(type) {
		case effect.Write:
			resurfaces = resurfaces || e.MovedIn
			if value.Known(e.Path) && e.Mode != effect.Attributes {
				pending.expect(space, e)
			}
		case effect.Resurface:
			resurfaces = true
		}
	}
	if resurfaces {
		space.Ledger.Resurfaced.Add(1)
	}
	if files, ok := uncleanFiles(space, unnamed); ok {
		pending.unclean = map[string]expectation{}
		for _, file := range files {
			was := space.Ledger.Authorship(file.Path)
			was.Touched = true
			pending.unclean[file.Path] = expectation{workspace.StampOf(file.Path), was}
		}
	}
	if len(pending.named) == 0 && pending.unclean == nil {
		return nil
	}
	return pending
}

func uncleanFiles(space *workspace.Space, wanted bool) ([]workspace.File, bool) {
	repo := space.Repo(space.Project)
	if !wanted || repo == nil {
		return nil, false
	}
	files, err := repo.Unclean(repo.Root)
	return files, err == nil
}

func (p *Pending) expect(space *workspace.Space, e effect.Write) {
	stamp := workspace.StampOf(e.Path)
	then := workspace.Authorship{Touched: true, Built: e.Built, Downloaded: e.Content.HasDownload()}
	earlier, seen := p.named[e.Path]
	switch {
	case e.MovedIn || (seen && !earlier.then.Owned && e.Mode != effect.Replace):
	case stamp == workspace.Stamp{} || e.Mode == effect.Replace || space.Ledger.Authorship(e.Path).Owned:
		then.Owned = true
	case !e.Tree && space.ZoneOf(e.Path) == workspace.InProject:
		unclean, err := space.Survey(e.Path)
		then.Owned = err == nil && len(unclean) == 0
	}
	p.named[e.Path] = expectation{stamp, then}
	if !e.Tree {
		space.Ledger.Expect(space.Session, e.Path, workspace.Promise{Content: settled(e.Content), Built: e.Built})
	}
}

// settled fixes a write's content now, so that the ledger holds no more than a short script.
func settled(content value.Stream) value.Stream {
	const longest = 16 << 10
	if text := content.String(); len(text) <= longest {
		return value.Text(text)
	}
	return value.Opaque(content)
}

// Finish looks at the files after the call ran, and records what the agent wrote.
// The space must hold no facts from before the call.
func (p *Pending) Finish(space *workspace.Space) {
	files, _ := uncleanFiles(space, p.unclean != nil)
	onlyNewWork := space.Ledger.Resurfaced.Load() == p.resurfaced
	for _, file := range files {
		if before, existed := p.unclean[file.Path]; existed {
			before.settle(space, file.Path)
		} else if onlyNewWork {
			claimTree(space, file.Path)
		}
	}
	for path, before := range p.named {
		before.settle(space, path)
	}
}

func (e expectation) settle(space *workspace.Space, path string) {
	if workspace.StampOf(path) != e.stamp {
		space.Ledger.Record(path, e.then)
	}
}

// claimTree records a new file, or a new folder that git lists as one entry, as the agent's.
func claimTree(space *workspace.Space, top string) {
	budget := 2000
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if budget--; err != nil || budget < 0 {
			return fs.SkipAll
		}
		if entry.IsDir() && (workspace.IsCacheFolder(entry.Name()) || entry.Name() == ".git") {
			return fs.SkipDir
		}
		space.Ledger.Record(path, workspace.Authorship{Touched: true, Owned: true})
		return nil
	})
}
