package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/renameio/v2/maybe"

	"gatekeeper/core/text"
	"gatekeeper/core/tomledit"
	"gatekeeper/core/workspace"
)

// File is the settings file, read again whenever it has changed. It is safe for concurrent use.
type File struct {
	Path string

	editing sync.Mutex
	mu      sync.Mutex
	source  []byte
	current *Settings
	fault   error
}

// Open reads the file at path. A missing file gives the defaults; a bad one is an error.
func Open(path string) (*File, error) {
	f := &File{Path: path}
	if _, err := f.Current(); err != nil {
		return nil, err
	}
	return f, nil
}

// Current returns the last good settings, and what is wrong with the file if it has gone bad since.
func (f *File) Current() (*Settings, error) {
	source, err := os.ReadFile(f.Path)
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f.current, err
	}
	if f.current == nil || !bytes.Equal(source, f.source) {
		f.source, f.fault = source, nil
		if parsed, err := Parse(source); err != nil {
			f.fault = fmt.Errorf("%s, %w", f.Path, err)
		} else {
			f.current = parsed
		}
	}
	return f.current, f.fault
}

// Set changes one key, named like "tiers.low", and keeps the file's comments and layout.
func Set[T ~string | ~bool | ~int64](f *File, key string, value T) error {
	f.editing.Lock()
	defer f.editing.Unlock()
	path := workspace.Real(f.Path)
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	source, err := text.Decode(saved)
	if err == nil {
		written, _ := json.Marshal(value) // JSON writes strings, booleans and integers as TOML does
		source, err = tomledit.Set(source, strings.Split(key, "."), string(written))
	}
	if err == nil {
		_, err = Parse(source)
	}
	if err != nil {
		return fmt.Errorf("%s, %w", f.Path, err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(path, source, 0o600)
}
