package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"gatekeeper/core/disk"
)

// Repo is one git working tree.
type Repo struct {
	Root, GitDir, CommonDir string

	space        *Space
	outputs      map[string]gitOutput
	config       map[string][]string
	status       *status
	fingerprints map[dependence]string
}

type gitOutput struct {
	text string
	err  error
}

func openRepo(space *Space, root string) *Repo {
	gitDir := filepath.Join(root, ".git")
	info, err := os.Stat(gitDir)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
		gitDir = pointedTo(gitDir, "gitdir: ")
	}
	if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err != nil {
		return nil
	}
	common := cmp.Or(pointedTo(filepath.Join(gitDir, "commondir"), ""), gitDir)
	return &Repo{Root: root, GitDir: gitDir, CommonDir: common, space: space, outputs: map[string]gitOutput{}}
}

// pointedTo reads one of git's files that name another folder.
func pointedTo(file, prefix string) string {
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	target := strings.TrimSpace(strings.TrimPrefix(disk.Head(file, 4096), prefix))
	return disk.View{}.Resolve(filepath.Dir(file), target, true)
}

// Git runs a read-only git command at the top of the tree. Its answer must depend on nothing
// but settings, refs and objects.
func (r *Repo) Git(args ...string) (string, error) {
	return r.remembered(onRefs, args, func() (string, error) { return r.run(nil, nil, args) })
}

// Pipe runs any git command with the given input, and remembers nothing.
func (r *Repo) Pipe(input io.Reader, args ...string) (string, error) {
	settings, err := r.filtersOff()
	if err != nil {
		return "", err
	}
	return r.run(input, settings, args)
}

// inert turns off each way in which a repository's settings make git start a program.
var inert = []string{
	"core.fsmonitor=false", "core.hooksPath=/dev/null", "core.untrackedCache=false", "core.quotePath=false",
	"log.showSignature=false", "protocol.allow=never", "gc.auto=0", "maintenance.auto=false",
}

func (r *Repo) run(input io.Reader, settings, args []string) (string, error) {
	command := exec.CommandContext(r.space.Context, "git", args...)
	command.Dir, command.WaitDelay = r.Root, time.Second
	command.Env = []string{
		"HOME=" + r.space.Home, "PATH=" + os.Getenv("PATH"), "XDG_CONFIG_HOME=" + os.Getenv("XDG_CONFIG_HOME"), "LC_ALL=C",
		"GIT_WORK_TREE=" + r.Root, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none",
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_TERMINAL_PROMPT=0",
	}
	settings = append(settings, inert...)
	for i, setting := range settings {
		// A filter's name may itself hold "=", which rules out git's -c.
		cut := strings.LastIndex(setting, "=")
		command.Env = append(command.Env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[:cut]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[cut+1:]))
	}
	command.Env = append(command.Env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)))
	var stdout, stderr boundedText
	command.Stdin, command.Stdout, command.Stderr = input, &stdout, &stderr
	err := command.Run()
	if err != nil {
		firstLine, _, _ := strings.Cut(stderr.String(), "\n")
		err = fmt.Errorf("git %s: %s: %w", args[0], firstLine, err)
	}
	return stdout.String(), err
}

// boundedText takes git's output, up to a limit.
type boundedText struct{ strings.Builder }

func (b *boundedText) Write(data []byte) (int, error) {
	const limit = 128 << 20
	if b.Len()+len(data) > limit {
		return 0, errors.New("too much output")
	}
	return b.Builder.Write(data)
}

// GitOnFiles is Git for commands that read the working tree. Their answers last for this call only.
func (r *Repo) GitOnFiles(args ...string) (string, error) {
	return r.remembered(onFiles, args, func() (string, error) { return r.Pipe(nil, args...) })
}

// filtersOff returns the settings that keep every content filter from running.
func (r *Repo) filtersOff() ([]string, error) {
	var settings []string
	err := r.loadConfig()
	for key := range r.config {
		if strings.HasPrefix(key, "filter.") {
			driver := key[:strings.LastIndex(key, ".")]
			settings = append(settings, driver+".clean=", driver+".smudge=", driver+".process=", driver+".required=false")
		}
	}
	return settings, err
}

func (r *Repo) loadConfig() error {
	args := []string{"config", "--list", "-z"}
	listing, err := r.remembered(onSettings, args, func() (string, error) { return r.run(nil, nil, args) })
	if err != nil || r.config != nil {
		return err
	}
	r.config = map[string][]string{}
	for _, item := range splitNUL(listing) {
		key, setting, _ := strings.Cut(item, "\n")
		r.config[key] = append(r.config[key], setting)
	}
	return nil
}

// Config returns the last value of a setting. The section and the name must be in lower case.
func (r *Repo) Config(key string) string {
	if all := r.ConfigAll(key); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

// ConfigAll returns every value of a setting.
func (r *Repo) ConfigAll(key string) []string {
	if r.loadConfig() != nil {
		return nil
	}
	return r.config[key]
}

func splitNUL(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

func lines(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == '\n' })
}
