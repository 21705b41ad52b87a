package programs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gatekeeper/core/engine/effect"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
	"gatekeeper/core/workspace/git"
	"gatekeeper/core/workspace/glob"
	"gatekeeper/core/workspace/rebuild"
)

// search is one run of grep or a program like it.
type search struct {
	*invocation
	patterns []string
	// isGrep is set for the programs that search hidden and ignored files by default.
	isGrep bool
}

func readSearch(c *invocation) value.Stream {
	s := search{c, c.values("-e", "--regexp"), strings.HasSuffix(c.name(), "grep")}
	paths := c.operands
	switch {
	case c.has("-f", "--file"):
		s.patterns = append(s.patterns, value.Unknown)
	case c.has("--files"):
		return value.Opaque()
	case len(s.patterns) == 0 && len(paths) > 0:
		s.patterns, paths = paths[:1], paths[1:]
	}
	recursive := !s.isGrep || c.program == "rtk" || c.has("-r", "-R", "--recursive", "--dereference-recursive", "-d=recurse", "--directories=recurse")
	if !recursive && s.printsOnlyNames() {
		return c.readNamesOnly(paths)
	}
	if len(paths) == 0 && (!recursive || (c.Piped && !s.isGrep)) {
		return s.filter(c.Stdin)
	}
	paths = orElse(paths, ".")
	switch {
	case c.has("-l", "--files-with-matches"):
		return s.matchingFiles(paths, recursive)
	case c.has("-q", "--quiet", "--silent", "-c", "--count", "--count-matches", "--files-without-match") || (s.isGrep && c.has("-L")):
		return value.Opaque()
	}
	for _, path := range paths {
		how := effect.Read{}
		if c.Stat(path).Type == disk.Dir || len(paths) > 1 {
			how = effect.Read{Tree: recursive, Reveals: s.reveals(c.Path(path))}
		}
		c.inputs = append(c.inputs, c.Access(path, how))
	}
	if len(paths) == 1 && c.Stat(paths[0]).Type == disk.File {
		return s.filter(c.input())
	}
	return value.Opaque(c.input())
}

// basicOperator matches what basic regular expressions spell the opposite way from Go's.
var basicOperator = regexp.MustCompile(`\\.|[|(){}+?]`)

// matcher returns nil if the patterns cannot be evaluated here.
func (s search) matcher() *regexp.Regexp {
	var alternatives []string
	for pattern := range strings.SplitSeq(strings.Join(s.patterns, "\n"), "\n") {
		switch {
		case !value.Known(pattern):
			return nil
		case s.has("-F", "--fixed-strings") || s.program == "fgrep":
			pattern = regexp.QuoteMeta(pattern)
		case s.isGrep && s.program != "egrep" && !s.has("-E", "-P", "--extended-regexp", "--perl-regexp"):
			pattern = basicOperator.ReplaceAllStringFunc(pattern, func(token string) string {
				if len(token) == 1 {
					return `\` + token
				} else if strings.Contains("|(){}+?", token[1:]) {
					return token[1:]
				}
				return token
			})
		}
		alternatives = append(alternatives, "(?:"+strings.NewReplacer(`\<`, `\b`, `\>`, `\b`).Replace(pattern)+")")
	}
	mode := "(?m)"
	if s.has("-i", "-y", "--ignore-case", "-S", "--smart-case") || s.program == "ag" {
		mode = "(?mi)"
	}
	compiled, _ := regexp.Compile(mode + strings.Join(alternatives, "|")) // nil for syntax that Go lacks
	return compiled
}

func (s search) inverted() bool { return s.has("-v", "--invert-match", "--passthru") }

func (s search) filter(input value.Stream) value.Stream {
	matcher := s.matcher()
	plain := !slices.ContainsFunc(s.flags, func(f flag) bool { return !strings.Contains("-v -E -F -e -i -s --invert-match", f.name) })
	switch {
	case s.has("-q", "--quiet", "-c", "--count"):
		s.HidInput = len(s.inputs) == 0
		return value.Text(value.Token + "\n")
	case input.HasSecret() && input.String() == value.Secret && matcher != nil && !s.findsSecrets(matcher):
		return value.Opaque()
	case matcher == nil || !plain:
		return value.Opaque(input)
	}
	return value.Lazy(func() string {
		var kept strings.Builder
		for line := range strings.Lines(input.Candidates()) {
			if !value.Known(line) || matcher.MatchString(strings.TrimSuffix(line, "\n")) != s.inverted() {
				kept.WriteString(line)
			}
		}
		return kept.String()
	}, input).SomeLines()
}

// reveals returns a test of whether a search from top would print part of a file.
func (s search) reveals(top abs.Path) func(abs.Path) bool {
	return func(path abs.Path) bool {
		if path != top && !s.visits(top, path) {
			return false
		}
		matcher, content := s.matcher(), disk.Head(path, disk.MaxFile)
		return matcher == nil || s.inverted() || matcher.MatchString(content)
	}
}

func (s search) visits(top, path abs.Path) bool {
	name, _ := path.From(top)
	parts := strings.Split(name, "/")
	include, exclude := s.values("--include"), s.values("--exclude", "--exclude-dir")
	for _, wildcard := range s.values("-g", "--glob", "--iglob") {
		if negated, ok := strings.CutPrefix(wildcard, "!"); ok {
			exclude = append(exclude, strings.Trim(strings.TrimPrefix(negated, "**/"), "/"))
		} else {
			include = append(include, filepath.Base(wildcard))
		}
	}
	switch {
	case slices.ContainsFunc(parts, glob.Set(exclude).Match):
		return false
	case len(include) > 0:
		return glob.Set(include).Match(last(parts))
	case s.isGrep:
		return true
	case s.has("-t", "--type"):
		return slices.Contains(s.values("-t", "--type"), strings.TrimPrefix(filepath.Ext(name), "."))
	}
	unrestricted := len(s.values("-u", "--unrestricted"))
	if slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, ".") }) && !s.has("--hidden", "-.") && unrestricted < 2 {
		return false
	}
	return unrestricted > 0 || s.has("--no-ignore", "--no-ignore-vcs") || !s.isIgnored(path)
}

func (r runner) isIgnored(path abs.Path) bool {
	repo := r.Space.Repo(path)
	if repo == nil {
		return false
	}
	files, _ := repo.Unclean(path) // without facts, nothing is taken to be left out
	return len(files) == 1 && files[0].State == git.Ignored
}

// maxSearched bounds the files that are read to learn what "grep -l" would list.
const maxSearched = 2000

func (s search) matchingFiles(paths []string, recursive bool) value.Stream {
	end := "\n"
	if s.has("-Z", "-0", "--null") {
		end = "\x00"
	}
	return value.Lazy(func() string {
		var names []string
		matcher, searched := s.matcher(), 0
		for _, top := range paths {
			root := s.Path(top)
			complete := s.walk(top, true, func(name string, path abs.Path, entry disk.Entry, depth int) bool {
				if entry.Type != disk.File || (depth > 0 && !s.visits(root, path)) {
					return recursive && (depth == 0 || s.isGrep || (path.Name() != ".git" && !rebuild.IsCacheFolder(path.Name())))
				}
				if searched++; searched <= maxSearched {
					if content := s.Disk.Content(path).String(); matcher == nil || s.inverted() || !value.Known(content) || matcher.MatchString(content) {
						names = append(names, name)
					}
				}
				return false
			})
			if !complete || searched > maxSearched {
				return value.Unknown
			}
		}
		return asLines(names, end)
	}).SomeLines()
}
