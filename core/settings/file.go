package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// File is the settings file, read again whenever it has changed. It is safe for concurrent use.
type File struct {
	Path string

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
