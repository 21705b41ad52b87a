package workspace

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gatekeeper/core/disk"
)

// Cache keeps git's answers from one call to the next. Each is stored with the stamps of the
// files that it depends on, and is used only while those are unchanged. The zero value is ready to use.
type Cache struct {
	mu      sync.Mutex
	answers map[string]cachedOutput
	size    int
}

type cachedOutput struct {
	gitOutput
	fingerprint string
}

const (
	maxCacheSize   = 2 << 20
	maxCachedReply = 256 << 10
	// maxLooseRefs is as many as can be stamped faster than git would answer.
	maxLooseRefs = 400
)

// dependence is what one of git's answers depends on, besides its settings.
type dependence int

const (
	onSettings dependence = iota
	onRefs
	onIndex
	onFiles
)

// remembered returns git's answer from this call, from an earlier one if it still holds, or else from ask.
func (r *Repo) remembered(on dependence, args []string, ask func() (string, error)) (string, error) {
	key := r.Root + "\x00" + strings.Join(args, "\x00")
	output, ok := r.outputs[key]
	if !ok {
		fingerprint := r.fingerprint(on)
		if output, ok = r.space.Cache.get(key, fingerprint); !ok {
			output.text, output.err = ask()
			// A "no" from git is an answer. A git that was stopped or never ran gave none.
			if exit, failed := errors.AsType[*exec.ExitError](output.err); output.err == nil || (failed && exit.Exited()) {
				r.space.Cache.put(key, fingerprint, output)
			}
		}
		r.outputs[key] = output
	}
	return output.text, output.err
}

func (c *Cache) get(key, fingerprint string) (gitOutput, bool) {
	if fingerprint == "" {
		return gitOutput{}, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.answers[key]
	return known.gitOutput, known.fingerprint == fingerprint
}

func (c *Cache) put(key, fingerprint string, output gitOutput) {
	if fingerprint == "" || len(output.text) > maxCachedReply {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += len(key) + len(output.text) + 200; c.answers == nil || c.size > maxCacheSize {
		c.answers, c.size = map[string]cachedOutput{}, 0
	}
	c.answers[key] = cachedOutput{output, fingerprint}
}

// fingerprint is taken before git is asked. It is empty if the answer must not be kept.
func (r *Repo) fingerprint(on dependence) string {
	if r.space.Cache == nil || on == onFiles {
		return ""
	}
	fingerprint, done := r.fingerprints[on]
	if done {
		return fingerprint
	}
	if on == onSettings {
		fingerprint = stampAll("", r.settingsFiles())
	} else if settings := r.fingerprint(onSettings); settings != "" && on == onIndex {
		fingerprint = stampAll(settings, []string{r.GitDir + "/index"})
	} else if settings != "" {
		fingerprint = stampAll(settings, r.refFiles())
	}
	if r.fingerprints == nil {
		r.fingerprints = map[dependence]string{}
	}
	r.fingerprints[on] = fingerprint
	return fingerprint
}

func stampAll(prefix string, paths []string) string {
	hash := sha256.New()
	for _, path := range paths {
		var stamp Stamp
		if info, err := os.Stat(path); err == nil {
			if stamp = StampFrom(info); !stamp.Settled() {
				return ""
			}
		}
		_, _ = fmt.Fprint(hash, path, stamp)
	}
	if len(paths) == 0 {
		return ""
	}
	return string(hash.Sum([]byte(prefix)))
}

var includedFile = regexp.MustCompile(`(?im)^\s*path\s*=\s*"?([^"\n;#\\]+?)"?\s*$`)

// settingsFiles lists every file that git may read settings from, or nothing if that cannot be told.
func (r *Repo) settingsFiles() []string {
	userConfig := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), r.space.Home+"/.config")
	own := []string{r.CommonDir + "/config", r.GitDir + "/config.worktree"}
	// An include could lead anywhere, and a repository's own are not worth the risk of missing one.
	if slices.ContainsFunc(own, func(path string) bool {
		return strings.Contains(strings.ToLower(disk.Head(path, disk.MaxFile)), "include")
	}) {
		return nil
	}
	const most = 30
	files := []string{"/etc/gitconfig", r.space.Home + "/.gitconfig", userConfig + "/git/config"}
	for i := 0; i < len(files) && i < most; i++ {
		for _, match := range includedFile.FindAllStringSubmatch(disk.Head(files[i], disk.MaxFile), most) {
			name := match[1]
			if rest, ok := strings.CutPrefix(name, "~/"); ok {
				name = r.space.Home + "/" + rest
			}
			files = append(files, disk.View{}.Resolve(filepath.Dir(files[i]), name, true))
		}
	}
	return slices.Concat(files, own, []string{r.GitDir + "/HEAD"})
}

// refFiles lists the files that hold refs, or nothing if there are too many.
func (r *Repo) refFiles() []string {
	files := []string{r.CommonDir + "/packed-refs", r.CommonDir + "/reftable/tables.list", r.GitDir + "/reftable/tables.list", r.CommonDir + "/shallow"}
	err := filepath.WalkDir(r.CommonDir+"/refs", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && len(files) > maxLooseRefs {
			err = ErrTooManyFiles
		}
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		return nil
	}
	return files
}
