package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatekeeper/core/disk"
)

// State says what git could do for a file that was lost.
type State string

// The states of a file that is not clean.
const (
	// Modified files differ from the index.
	Modified State = "modified"
	// Staged files differ only from the last commit.
	Staged     State = "staged"
	Conflicted State = "conflicted"
	Untracked  State = "untracked"
	// Precious files are ignored, and no build would bring them back.
	Precious State = "ignored but precious"
	// Rebuildable files are build output, caches and installed dependencies.
	Rebuildable State = "regenerable"
)

// Tracked reports whether git knows a file in this state.
func (s State) Tracked() bool { return s == Modified || s == Staged || s == Conflicted }

// File is a file, or a whole folder, that is not clean.
type File struct {
	Path  string
	State State
	// AlsoStaged is set when the index holds a version that is in neither the last commit nor the file.
	AlsoStaged bool
}

// MaxWalk is the most entries that one look through a folder visits.
const MaxWalk = 50_000

// ErrTooManyFiles is returned when a folder holds more than MaxWalk entries.
var ErrTooManyFiles = errors.New("the folder holds too many files to check")

type status struct {
	files []File // sorted by path; ignored ones are all Precious until looked at
	err   error
}

func (r *Repo) loadStatus() *status {
	if r.status != nil {
		return r.status
	}
	// Submodules have settings of their own, so each is asked separately.
	listing, err := r.GitOnFiles("status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	r.status = &status{err: err}
	for _, line := range splitNUL(listing) {
		if state := stateOf(line[0], line[1]); state != "" {
			r.status.files = append(r.status.files, File{filepath.Join(r.Root, line[3:]), state, state.Tracked() && state != Conflicted && line[0] != ' ' && line[1] != ' '})
		}
	}
	slices.SortStableFunc(r.status.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return r.status
}

func stateOf(index, tree byte) State {
	switch {
	case index == '?':
		return Untracked
	case index == '!':
		return Precious
	case index == 'U' || tree == 'U' || (index == tree && index == 'A'):
		return Conflicted
	case index == 'D' || (tree == 'D' && index == ' '):
		return "" // the last commit has all there was
	case tree == ' ' || tree == 'D':
		return Staged
	}
	return Modified
}

// under returns the listed files at or below path, or the listed folder that holds it.
func (s *status) under(path string) []File {
	find := func(path string) (int, bool) {
		return slices.BinarySearchFunc(s.files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	}
	for dir := path; dir != "/"; dir = filepath.Dir(dir) {
		if at, ok := find(dir); ok {
			return []File{{path, s.files[at].State, s.files[at].AlsoStaged}}
		}
	}
	start, _ := find(path + "/")
	end, _ := find(path + "0") // the byte after the slash
	return s.files[start:end]
}

// Unclean lists what git's status shows at or under path, without looking into ignored folders.
func (r *Repo) Unclean(path string) ([]File, error) {
	status := r.loadStatus()
	return status.under(path), status.err
}

// Tracked lists the tracked files that match the pathspecs, which are read from dir.
func (r *Repo) Tracked(dir string, pathspecs ...string) ([]string, error) {
	return r.ListFiles(dir, slices.Concat([]string{"--"}, pathspecs)...)
}

// ListFiles runs git ls-files in dir and returns absolute paths.
func (r *Repo) ListFiles(dir string, args ...string) ([]string, error) {
	listing, err := r.GitOnFiles(slices.Concat([]string{"-C", dir, "ls-files", "-z", "--full-name"}, args)...)
	paths := splitNUL(listing)
	for i, path := range paths {
		paths[i] = filepath.Join(r.Root, path)
	}
	return paths, err
}

// hidden lists what status leaves out under path: submodules, and files that git was told not to check.
func (r *Repo) hidden(path string) ([]File, error) {
	args := []string{"ls-files", "-z", "-v", "--stage"}
	listing, err := r.remembered(onIndex, args, func() (string, error) {
		all, err := r.run(nil, nil, args)
		var unusual strings.Builder
		for line := range strings.SplitSeq(all, "\x00") {
			if line != "" && line[0] != 'M' && (line[0] != 'H' || strings.HasPrefix(line, "H 160000")) {
				unusual.WriteString(line + "\x00")
			}
		}
		return unusual.String(), err
	})
	var files []File
	relative := strings.TrimPrefix(path[len(r.Root):], "/")
	for _, line := range splitNUL(listing) {
		details, name, _ := strings.Cut(line, "\t")
		if relative != "" && !disk.Within(name, relative) {
			continue
		}
		full := filepath.Join(r.Root, name)
		if StampOf(full) == (Stamp{}) { // left out by a sparse checkout
			continue
		}
		if inner := r.space.Repo(full); inner != r {
			innerFiles, innerErr := r.space.Survey(full)
			files, err = append(files, innerFiles...), errors.Join(err, innerErr)
		} else if id, hashErr := r.GitOnFiles("hash-object", "--no-filters", "--", name); hashErr == nil &&
			!strings.Contains(details, strings.TrimSpace(id)) {
			files = append(files, File{Path: full, State: Modified})
		}
	}
	return files, err
}

// Survey lists every file at or under path that git could not bring back as it is.
func (s *Space) Survey(path string) ([]File, error) { return s.SurveyInBrief(path, 0) }

// SurveyInBrief is Survey for a caller that can do with less. If most is above zero, it passes over
// what it may not read, and over all but the first most entries of each ignored folder.
func (s *Space) SurveyInBrief(path string, most int) ([]File, error) {
	if _, err := os.Lstat(path); err != nil {
		return nil, nil //nolint:nilerr // what does not exist cannot be lost
	}
	repo := s.Repo(filepath.Dir(path))
	if inner := s.Repo(path); inner != nil && !isLink(path) {
		repo = inner
	}
	root := s.RootOf(path)
	if repo == nil {
		return surveyFolder(root, File{Path: path, State: Untracked}, true, most)
	}
	unclean, err := repo.Unclean(path)
	if err != nil {
		return nil, err
	}
	files, err := repo.hidden(path)
	for _, file := range unclean {
		if file.State.Tracked() {
			files = append(files, file)
			continue
		}
		inside, walkErr := surveyFolder(repo.Root, file, file.State == Precious, most)
		files, err = append(files, inside...), errors.Join(err, walkErr)
	}
	return files, err
}

func isLink(path string) bool { return disk.View{}.Lookup(path).Type == disk.Link }

// surveyFolder sorts the files that git does not track into rebuildable ones and the rest.
// Names such as "build" mean output only where mayBeOutput says that nobody meant to commit them.
func surveyFolder(root string, top File, mayBeOutput bool, most int) ([]File, error) {
	var files []File
	visited := 0
	err := filepath.WalkDir(top.Path, func(path string, entry fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(path, root)
		inOutput := mayBeOutput && inOutputFolder(relative, entry != nil && entry.IsDir())
		switch visited++; {
		case most > 0 && (errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)):
		case most > 0 && visited > most && top.State == Precious:
			return fs.SkipAll
		case err != nil:
			return err
		case inCacheFolder(relative) || (inOutput && strings.Count(path[len(top.Path):], "/") > outputDepth):
			if path == top.Path {
				files = append(files, File{Path: path, State: Rebuildable})
			}
			if entry.IsDir() {
				return fs.SkipDir
			}
		case visited > MaxWalk:
			return ErrTooManyFiles
		case entry.IsDir() && entry.Name() == ".git":
			files = append(files, File{Path: path, State: top.State})
			return fs.SkipDir
		case entry.IsDir():
			if inOutput && path == top.Path {
				files = append(files, File{Path: path, State: Rebuildable})
			}
		case isByproduct(path, top.State == Precious) || (inOutput && !isKeepsake(path)):
			if path == top.Path {
				files = append(files, File{Path: path, State: Rebuildable})
			}
		default:
			files = append(files, File{Path: path, State: top.State})
		}
		return nil
	})
	return files, err
}
