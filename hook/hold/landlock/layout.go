//go:build linux

package landlock

import (
	"os"
	"path/filepath"
	"slices"

	"gatekeeper/core/hold"
)

// Layout is the paths that a plan lets a call change, as they are on the disk now, with links followed.
type Layout struct {
	write, widened []string
	links          hold.Links
	// Gaps says where the kernel cannot follow the plan.
	Gaps []hold.Gap
}

// Survey looks those paths up.
func Survey(plan *hold.Plan) Layout {
	l := Layout{links: hold.Links{}}
	l.write = l.existing(slices.Concat(plan.Write, plan.Folders))
	for _, entry := range plan.Entries {
		l.widen(entry)
	}
	return l
}

func (l *Layout) widen(entry string) {
	if !filepath.IsAbs(entry) {
		return
	}
	folder := filepath.Dir(entry)
	for len(l.existing([]string{folder})) == 0 && folder != "/" {
		folder = filepath.Dir(folder)
	}
	folder = l.links.RealPath(folder)
	if !hold.Within(folder, l.write...) && !hold.Within(folder, l.widened...) {
		l.widened = append(l.widened, folder)
		l.Gaps = append(l.Gaps, hold.Gap{Kind: hold.Widened, Detail: folder})
	}
}

// MayChange reports whether held code could change a path, or something below it.
func (l Layout) MayChange(path string) bool {
	if hold.Within(path, l.write...) {
		return true
	}
	name := filepath.Join(l.links.RealPath(filepath.Dir(path)), filepath.Base(path))
	meets := func(root string) bool {
		return hold.Within(path, root) || hold.Within(name, root) || hold.Within(root, name)
	}
	return slices.ContainsFunc(l.write, meets) || slices.ContainsFunc(l.widened, meets)
}

func (l Layout) existing(paths []string) []string {
	var found []string
	for _, path := range paths {
		// Most are absent, which one call shows.
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			found = append(found, l.links.RealPath(filepath.Clean(path)))
		}
	}
	return found
}
