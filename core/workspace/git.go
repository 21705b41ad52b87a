package workspace

import (
	"bytes"
	"cmp"
	"fmt"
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

	space   *Space
	outputs map[string]gitOutput
	config  map[string][]string
	status  *status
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

// Git runs a read-only git command at the top of the tree, once per call.
func (r *Repo) Git(args ...string) (string, error) { return r.run(nil, args) }

// inert turns off each way in which a repository's settings make git start a program.
var inert = []string{
	"core.fsmonitor=false", "core.hooksPath=/dev/null", "core.untrackedCache=false", "core.quotePath=false",
	"log.showSignature=false", "protocol.allow=never", "gc.auto=0", "maintenance.auto=false",
}

func (r *Repo) run(settings, args []string) (string, error) {
	key := strings.Join(args, "\x00")
	if earlier, ok := r.outputs[key]; ok {
		return earlier.text, earlier.err
	}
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
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		firstLine, _, _ := strings.Cut(stderr.String(), "\n")
		err = fmt.Errorf("git %s: %s: %w", args[0], firstLine, err)
	}
	r.outputs[key] = gitOutput{string(stdout), err}
	return string(stdout), err
}

// GitOnFiles is Git for commands that read the working tree, where content filters would run.
func (r *Repo) GitOnFiles(args ...string) (string, error) {
	if err := r.loadConfig(); err != nil {
		return "", err
	}
	var settings []string
	for key := range r.config {
		if strings.HasPrefix(key, "filter.") {
			driver := key[:strings.LastIndex(key, ".")]
			settings = append(settings, driver+".clean=", driver+".smudge=", driver+".process=", driver+".required=false")
		}
	}
	return r.run(settings, args)
}

func (r *Repo) loadConfig() error {
	listing, err := r.Git("config", "--list", "-z")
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
