// Package checkpoint saves, before a call runs, what git could not bring back, and restores it on demand.
// Making a checkpoint never changes the user's repository.
package checkpoint

import (
	"io/fs"
	"slices"
	"time"
)

// Checkpoint is the work that existed just before one call.
type Checkpoint struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Project Path      `json:"project"`
	Call    string    `json:"call"`
	Items   []Item    `json:"items"`
	// Skipped lists what was too big to save, or could not be read.
	Skipped []Path `json:"skipped,omitempty"`
	// Thinned is set once some items have been removed to make room.
	Thinned bool `json:"thinned,omitempty"`
}

// Lacks returns those of a plan's paths that were not saved. A nil checkpoint lacks them all.
func (c *Checkpoint) Lacks(paths []string) []string {
	if c == nil {
		return paths
	}
	skipped := map[Path]bool{}
	for _, path := range c.Skipped {
		skipped[path] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !skipped[Path(path)] })
}

// Kind says what an item is. The names are stored.
type Kind string

// The kinds of item.
const (
	File Kind = "file"
	Link Kind = "link"
	// Staged is the index's version of a file, where that differs from the file.
	Staged Kind = "staged"
	Branch Kind = "branch"
	Stash  Kind = "stash"
)

// Item is one saved thing.
type Item struct {
	Kind Kind `json:"kind"`
	// Path is the file or, for a branch or a stash, the top of its repository.
	Path Path        `json:"path"`
	Mode fs.FileMode `json:"mode,omitempty"`
	// Folders are the modes of the folders above a file.
	Folders FolderModes `json:"folders,omitempty"`
	// Object is the file's content, the link's target, or a git pack with the commits.
	Object string `json:"object"`
	// Name is a branch's name or a stash's subject, and Commit its tip.
	Name   string `json:"name,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Current marks the branch that was checked out.
	Current bool `json:"current,omitempty"`
	// ByAgent marks an agent's own file, which matters less than the developer's.
	ByAgent bool `json:"by_agent,omitempty"`
}

func (i Item) isTip() bool { return i.Kind == Branch || i.Kind == Stash }

// identity is the same for every saved version of one thing.
type identity struct {
	kind Kind
	path Path
	name string
}

func (i Item) identity() identity {
	switch i.Kind {
	case Link:
		return identity{File, i.Path, ""}
	case Stash:
		return identity{Stash, i.Path, i.Commit}
	default:
		return identity{i.Kind, i.Path, i.Name}
	}
}

// Limits bound the store.
type Limits struct {
	// File and Store are sizes in bytes.
	File, Store int64
	// Age is how long a checkpoint is kept, and Time how long making one may take.
	Age, Time time.Duration
}
