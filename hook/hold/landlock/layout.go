//go:build linux

package landlock

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"gatekeeper/core/hold"
)

// Layout is a plan's paths as they are on the disk now, with links followed.
type Layout struct {
	write, widened, hidden, shown []string
	links                         hold.Links
	// Gaps says where the kernel cannot follow the plan.
	Gaps []hold.Gap
}

// Survey looks the plan's paths up.
func Survey(plan *hold.Plan) Layout {
	l := Layout{links: hold.Links{}}
	l.write, l.shown = l.existing(slices.Concat(plan.Write, plan.Folders)), l.existing(plan.Show)
	for _, entry := range plan.Entries {
		l.widen(entry)
	}
	for _, path := range l.withLinkedFiles(l.existing(plan.Hide)) {
		switch {
		case slices.Contains(l.shown, path):
		case hold.Within(path, l.write...):
			l.Gaps = append(l.Gaps, hold.Gap{Kind: hold.Exposed, Detail: path})
		default:
			l.hidden = append(l.hidden, path)
		}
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

// withLinkedFiles adds the files to which a hidden folder's entries link, as a dotfile manager leaves them.
func (l Layout) withLinkedFiles(hidden []string) []string {
	all := slices.Clone(hidden)
	for _, folder := range hidden {
		entries, _ := os.ReadDir(folder) // a file has none
		for _, entry := range entries {
			if entry.Type() != fs.ModeSymlink {
				continue
			}
			link := filepath.Join(folder, entry.Name())
			if target, err := os.Stat(link); err == nil && target.Mode().IsRegular() {
				all = append(all, l.links.RealPath(link))
			}
		}
	}
	return all
}
