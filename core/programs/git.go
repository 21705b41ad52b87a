package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/disk"
	"gatekeeper/core/effect"
	"gatekeeper/core/value"
	"gatekeeper/core/workspace"
)

// git is one git command and the repository that it works on.
type git struct {
	*invocation
	// repo is nil when there is none yet, or when it cannot be told which.
	repo *workspace.Repo
}

// gitCommands holds the subcommands whose effect depends on the repository or on their operands.
var gitCommands map[string]func(git) value.Stream

func init() {
	gitCommands = map[string]func(git) value.Stream{
		"": git.alias, "config": git.config, "init": git.init, "clone": git.clone, "grep": git.grep, "diff": git.diff,
		"rev-parse": git.revParse, "ls-files": git.lsFiles, "submodule": git.submodule, "worktree": git.worktree,
		"add": git.add, "commit": git.commit, "stash": git.stash, "reset": git.reset, "checkout": git.checkout, "switch": git.checkout,
		"restore": git.restore, "clean": git.clean, "rm": git.remove, "mv": git.move, "apply": git.apply, "am": git.apply,
		"read-tree": git.overwriteTree, "checkout-index": git.overwriteTree, "merge": git.integrate, "rebase": git.integrate,
		"cherry-pick": git.integrate, "revert": git.integrate, "pull": git.fetch, "fetch": git.fetch,
		"branch": git.branch, "tag": git.tag, "update-ref": git.updateRef, "push": git.push,
	}
}

// The notes in which one git command tells the next what it did. Each is followed by the repository's root.
const (
	initNote    = "git init "
	branchNote  = "git branch "
	addedNote   = "git added "
	unstageNote = "git unstaged "
	stashNote   = "git stashed "
	commitNote  = "git committed "
	backupNote  = "git branched "
	droppedNote = "git dropped "
)

func readGit(c *invocation) value.Stream {
	g := git{invocation: c}
	if dir := cmp.Or(last(valuesOf(c.leading, "--git-dir")), c.Vars.Get("GIT_DIR")); dir != "" && filepath.Base(dir) == ".git" {
		c.Dir = c.Path(filepath.Dir(dir))
	} else if dir != "" {
		c.Dir = value.Unknown
	}
	if tree := cmp.Or(last(valuesOf(c.leading, "--work-tree")), c.Vars.Get("GIT_WORK_TREE")); tree != "" && c.Path(tree) != c.Dir {
		c.Dir = value.Unknown
	}
	// The undo store is in git's format, so git could be lent its objects.
	for _, dir := range filepath.SplitList(c.Vars.Get("GIT_OBJECT_DIRECTORY") + ":" + c.Vars.Get("GIT_ALTERNATE_OBJECT_DIRECTORIES")) {
		if dir != "" && disk.Within(c.Path(dir), c.Space.Gate.UndoStore) {
			c.Access(dir, effect.Read{Tree: true})
		}
	}
	if c.Host == "" && value.Known(c.Dir) {
		g.repo = c.Space.Repo(c.Dir)
		for dir := c.Dir; g.repo != nil && dir != g.repo.Root; dir = filepath.Dir(dir) {
			if _, fresh := c.Disk.Noted(initNote + dir); fresh {
				g.repo = nil
			}
		}
	}
	for _, f := range g.leading {
		if key, text, _ := strings.Cut(f.value, "="); f.name == "-c" {
			g.configure(key, text)
		} else if f.name == "--config-env" {
			g.configure(key, value.Unknown)
		}
	}
	if g.repo != nil && c.row.Does == consequence.LocalHistory && !g.onlyLists() && c.Space.ZoneOf(g.repo.Root) == workspace.Outside {
		c.Causes(consequence.OutsideWrite, "changes the repository %s, outside the project", c.Space.Show(g.repo.Root))
	}
	if follow := gitCommands[strings.Join(c.words[:min(1, len(c.words))], "")]; follow != nil {
		return follow(g)
	}
	return c.applyOperands()
}

func (g git) onlyLists() bool {
	switch g.words[0] {
	case "branch", "tag":
		return len(g.operands) == 0 || g.has("-l", "--list", "--contains", "--merged", "--no-merged", "--points-at")
	case "stash", "worktree", "submodule", "notes", "bisect":
		return slices.Contains([]string{"list", "show", "status", "log"}, g.operand(0))
	}
	return false
}

var (
	// commandSettings hold shell code that git runs.
	commandSettings = workspace.NewNames(`core.{pager,editor,sshcommand,fsmonitor,askpass,gitproxy} sequence.editor pager.* diff.external
		diff.*.{command,textconv} merge.*.driver {diff,merge}tool.*.cmd filter.*.{clean,smudge,process} credential.helper gpg.program gpg.*.program
		remote.*.{uploadpack,receivepack} uploadpack.packobjectshook`)
	// steeringSettings change where git pushes, what it loads or what it protects.
	steeringSettings = workspace.NewNames(`core.{hookspath,worktree,bare,excludesfile,attributesfile} include.path includeif.** remote.** url.** credential.** protocol.**
		branch.**.{merge,remote,pushremote} push.default clean.requireforce gc.*expire* init.templatedir http.**.extraheader http.{proxy,sslverify} alias.*`)
)

// settingName readies a key for matching. Its middle part may be a URL or a branch, at whose slashes * would stop.
func settingName(key string) string { return strings.ToLower(strings.ReplaceAll(key, "/", "-")) }

// configure follows one setting given with -c.
func (g git) configure(key, setting string) {
	switch key = settingName(key); {
	case commandSettings.Match(key):
		if setting != "" && setting != "false" && setting != "true" {
			g.spawnShell(strings.TrimPrefix(setting, "!")+` "$@"`, "/dev/null")
		}
	case key == "core.hookspath" && setting == "/dev/null", strings.HasPrefix(key, "alias."), key == "protocol.file.allow":
	case steeringSettings.Match(key) || !value.Known(key):
		g.Unreadable("overrides git's %s for this command", key)
	}
}

func (g git) alias() value.Stream {
	name, expansion := g.operand(0), ""
	if name == "" {
		return value.Opaque()
	}
	if g.repo != nil {
		expansion = g.repo.Config("alias." + strings.ToLower(name))
	}
	for _, setting := range valuesOf(g.leading, "-c") {
		if key, text, _ := strings.Cut(setting, "="); strings.EqualFold(key, "alias."+name) {
			expansion = text
		}
	}
	args := g.args[slices.Index(g.args, name)+1:]
	if code, isShell := strings.CutPrefix(expansion, "!"); isShell {
		if g.repo != nil {
			g.Dir = g.repo.Root
		}
		return g.spawnShell(code+` "$@"`, args...)
	}
	if expansion == "" {
		g.Origin.Program = "git " + name
		return g.unrecognised(append([]string{"git " + name}, args...), "")
	}
	return g.spawnShell("git "+expansion+` "$@"`, args...)
}

func (g git) config() value.Stream {
	operands := g.operands
	verb := ""
	if slices.Contains([]string{"get", "list", "set", "unset", "edit", "rename-section", "remove-section"}, g.operand(0)) {
		verb, operands = operands[0], operands[1:]
	}
	changes := g.has("--unset", "--unset-all", "--edit", "-e", "--remove-section", "--rename-section") || (verb != "" && verb != "get" && verb != "list")
	if !changes && (len(operands) < 2 || g.has("--get", "--get-all", "--get-regexp", "--get-urlmatch") || verb == "get") {
		return value.Opaque(g.readOperands(g.values("-f", "--file")))
	}
	key := settingName(strings.Join(operands[:min(1, len(operands))], ""))
	switch {
	case g.has("--global"):
		g.Edit(g.Space.Home + "/.gitconfig")
	case g.has("--system"):
		g.Edit("/etc/gitconfig")
	case g.has("-f", "--file"):
		g.Edit(g.value("-f", "--file"))
	case g.repo == nil && value.Known(g.Dir):
		g.Does(consequence.Edit)
	case g.repo == nil:
		g.Edit(g.Dir + "/.git/config")
	case commandSettings.Match(key) || steeringSettings.Match(key) || !value.Known(key) || !strings.Contains(key, ".") || g.Space.ZoneOf(g.repo.Root) == workspace.Outside:
		g.Edit(g.repo.CommonDir + "/config")
	default:
		g.Does(consequence.Edit)
	}
	return value.Stream{}
}

func (g git) init() value.Stream {
	dir := cmp.Or(g.operand(0), ".")
	g.MakeDir(dir)
	if path := g.Path(dir); value.Known(path) && g.Stat(dir+"/.git").Type == disk.Missing {
		g.Store(dir, effect.Write{Mode: effect.Attributes})
		g.Disk = g.Disk.Note(initNote+path, "")
	}
	return value.Opaque()
}

func (g git) clone() value.Stream {
	source := g.operand(0)
	dir := cmp.Or(g.operand(1), strings.TrimSuffix(remoteFileName(strings.ReplaceAll(source, ":", "/")), ".git"))
	for _, setting := range g.values("-c", "--config") {
		key, text, _ := strings.Cut(setting, "=")
		g.configure(key, text)
	}
	if strings.HasPrefix(source, "ext::") {
		g.spawnShell(source[len("ext::"):])
	}
	isOwn := g.Stat(source).Type == disk.Dir
	if project := g.Space.Repo(g.Space.Project); project != nil {
		isOwn = isOwn || project.Config("remote.origin.url") == source
	}
	content := downloaded()
	if isOwn {
		content = value.Opaque()
	}
	if len(g.Disk.List(g.Path(dir))) == 0 { // git refuses a folder that holds anything
		g.Fill(dir, content)
		g.Disk = g.Disk.Note(initNote+g.Path(dir), "")
	}
	return value.Opaque()
}

func readForgeClone(c *invocation) value.Stream {
	return c.spawn(append([]string{"git", "clone"}, c.operands[:min(2, len(c.operands))]...))
}

func (g git) grep() value.Stream {
	if g.has("--no-index", "--no-exclude-standard") {
		return g.spawn(slices.Concat([]string{"grep", "-r"}, g.args[slices.Index(g.args, g.words[0])+1:]))
	}
	if g.has("-l", "--name-only", "--files-with-matches") && g.repo != nil {
		return g.listing(func() ([]string, error) {
			found, err := g.repo.GitOnFiles(slices.Concat([]string{"-C", g.Dir, "grep", "--no-textconv", "-l", "-z"}, g.safeFlags("-E", "-F", "-i", "-w", "-P", "-I"),
				prefixed("-e", orElse(g.values("-e"), g.operand(0))), []string{"--"}, g.pathspecs(len(g.operands)))...)
			if found == "" {
				err = nil // no match
			}
			return splitAt(found, "\x00"), err
		})
	}
	return value.Opaque()
}

func prefixed(flag string, values []string) []string {
	var args []string
	for _, text := range values {
		args = append(args, flag, text)
	}
	return args
}

// safeFlags returns those of the named flags that were given, for asking git the same question.
func (g git) safeFlags(names ...string) []string {
	var given []string
	for _, f := range g.flags {
		if !slices.Contains(names, f.name) {
			continue
		}
		if f.value != "" && strings.HasPrefix(f.name, "--") {
			f.name += "="
		}
		given = append(given, f.name+f.value)
	}
	return given
}

// pathspecs returns the operands after "--", or else those from the given one on.
func (g git) pathspecs(otherwiseFrom int) []string {
	if g.beforeDashes >= 0 {
		return g.operands[g.beforeDashes:]
	}
	return g.operandsFrom(otherwiseFrom)
}

// listing is output that names files, worked out by asking git if something depends on it.
func (g git) listing(list func() ([]string, error)) value.Stream {
	end := map[bool]string{true: "\x00", false: "\n"}[g.has("-z")]
	return value.Lazy(func() string {
		if g.repo == nil || !value.Known(strings.Join(g.args, "")) {
			return value.Unknown
		}
		names, err := list()
		if err != nil {
			return value.Unknown
		}
		return asLines(names, end)
	}).SomeLines()
}

func (g git) diff() value.Stream {
	outside := slices.ContainsFunc(g.operands, func(name string) bool {
		return g.Stat(name).Type != disk.Missing && (g.repo == nil || !disk.Within(g.Path(name), g.repo.Root))
	})
	if g.has("--no-index") || outside {
		for _, name := range g.operands {
			g.invocation.apply(Tree, name)
		}
	}
	if !g.has("--name-only") {
		return value.Opaque()
	}
	return g.listing(func() ([]string, error) {
		names, err := g.repo.GitOnFiles(slices.Concat([]string{"-C", g.Dir, "diff", "--name-only", "-z", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all"},
			g.safeFlags("--cached", "--staged", "--diff-filter", "--relative"), g.operands[:len(g.operands)-len(g.pathspecs(len(g.operands)))],
			[]string{"--"}, g.pathspecs(len(g.operands)))...)
		return splitAt(names, "\x00"), err
	})
}

func (g git) lsFiles() value.Stream {
	if g.has("-s", "--stage", "-t", "-v", "--format", "--eol") {
		return value.Opaque()
	}
	return g.listing(func() ([]string, error) {
		flags := g.safeFlags("-o", "--others", "-m", "--modified", "-d", "--deleted", "-i", "--ignored", "-c", "--cached", "--exclude-standard", "--directory")
		names, err := g.repo.GitOnFiles(slices.Concat([]string{"-C", g.Dir, "ls-files", "-z"}, flags, []string{"--"}, g.operands)...)
		return splitAt(names, "\x00"), err
	})
}

func (g git) revParse() value.Stream {
	switch args := strings.Join(g.args[slices.Index(g.args, g.words[0])+1:], " "); {
	case g.repo == nil:
	case args == "--show-toplevel":
		return g.prints(g.repo.Root + "\n")
	case args == "--git-dir" || args == "--absolute-git-dir":
		return g.prints(g.repo.GitDir + "\n")
	case args == "--abbrev-ref HEAD":
		return value.Lazy(func() string { return cmp.Or(g.currentBranch(), "HEAD") + "\n" })
	case args == "HEAD" || args == "--short HEAD":
		return value.Text(value.Token + "\n")
	}
	return value.Opaque()
}

func (g git) submodule() value.Stream {
	switch verb := g.operand(0); {
	case last(g.words) == "foreach":
		g.Dir = value.Unknown
		return g.spawnShell(strings.Join(g.operands, " "))
	case verb == "add":
		g.Causes(consequence.Dependency, "adds the submodule %s", last(g.operands[:min(2, len(g.operands))]))
	case verb == "set-url":
		g.Causes(consequence.ProtectedFile, "changes where the submodule %s comes from", g.operand(1))
	case slices.Contains(g.args, "-f") || slices.Contains(g.args, "--force"):
		g.Causes(consequence.WorkLoss, "discards any uncommitted work in submodules")
	}
	return value.Opaque()
}

func (g git) worktree() value.Stream {
	switch dir := g.operand(1); g.operand(0) {
	case "add":
		if branch := g.value("-B"); branch != "" && g.repo != nil {
			g.rewind(branch, cmp.Or(g.operand(2), "HEAD"))
		}
		// A new worktree is part of the project wherever it lies, unless its place has a meaning of its own.
		if path := g.Path(dir); value.Known(path) && !strings.Contains(strings.TrimPrefix(path, filepath.Dir(g.Space.Project)), "/.") {
			g.Disk = g.Disk.Put(path, disk.Entry{Type: disk.Dir}).Fill(path, value.Opaque())
		} else {
			g.Fill(dir, value.Opaque())
		}
	case "remove":
		if tree := g.Space.Repo(g.Path(dir)); g.has("-f", "--force") {
			g.Delete(dir, true)
		} else if tree != nil && tree.Root == g.Path(dir) { // git refuses over changes, but not over ignored files
			git{g.invocation, tree}.discard(nil, workspace.Precious)
		}
	case "move":
		g.Move(dir, g.operand(2))
	}
	return value.Opaque()
}
