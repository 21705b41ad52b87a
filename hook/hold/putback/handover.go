//go:build unix

package putback

import (
	"io/fs"

	"gatekeeper/core/hold"
)

// Contents gives the snapshot in the form in which it passes to another process.
func (s *Snapshot) Contents() (roots []string, all []*hold.Kept) {
	for path, n := range s.nodes {
		all = append(all, &hold.Kept{Path: path, Mode: int(n.mode), Content: n.content, Stamp: n.stamp})
	}
	return s.roots, all
}

// FromContents reverses Contents.
func FromContents(roots []string, all []*hold.Kept) *Snapshot {
	s := &Snapshot{roots, map[string]node{}}
	for _, kept := range all {
		s.nodes[kept.Path] = node{exists: true, mode: fs.FileMode(kept.Mode), content: kept.Content, stamp: kept.Stamp}
	}
	return s
}
