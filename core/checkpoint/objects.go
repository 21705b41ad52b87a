package checkpoint

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"sync"
)

// objects is a folder of git's loose SHA-256 blobs, so content is stored once, under its hash.
// It is no repository: `git gc` would take everything in one for garbage.
type objects string

var objectID = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (o objects) path(id string) string { return filepath.Join(string(o), id[:2], id[2:]) }

// interruptible stops a long copy when its context ends.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// errShrank is returned for a file that got shorter while it was being read.
var errShrank = errors.New("the file changed while it was being saved")

// hashInto returns the id of size bytes of content, and copies the blob to also.
func hashInto(ctx context.Context, also io.Writer, content io.Reader, size int64) (string, error) {
	hash := sha256.New()
	both := io.MultiWriter(hash, also)
	if _, err := fmt.Fprintf(both, "blob %d\x00", size); err != nil {
		return "", err
	}
	_, err := io.CopyN(both, interruptible{ctx, content}, size)
	if errors.Is(err, io.EOF) {
		err = errShrank
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return w
}}

// put stores content, and returns its id and the room that it newly takes.
func (o objects) put(ctx context.Context, content io.ReadSeeker, size int64) (id string, added int64, err error) {
	if id, err = hashInto(ctx, io.Discard, content, size); err != nil || o.size(id) > 0 {
		return id, 0, err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return "", 0, err
	}
	err = replace(string(o), func(temp io.Writer) (string, error) {
		compressor := compressors.Get().(*zlib.Writer)
		defer compressors.Put(compressor)
		compressor.Reset(temp)
		// The id is taken again from the very bytes that are stored.
		if id, err = hashInto(ctx, compressor, content, size); err != nil {
			return "", err
		}
		if os.Mkdir(filepath.Dir(o.path(id)), 0o700) == nil { // the rename reports a folder that could not be made
			added = onDisk(blockSize)
		}
		return o.path(id), compressor.Close()
	})
	if err != nil {
		return "", 0, err
	}
	return id, added + o.size(id), nil
}

const tempPrefix = "tmp_"

// replace writes a file under a temporary name in dir, then gives it the name that write returns.
// A crash or a full disk therefore leaves nothing half-written under a real name.
func replace(dir string, write func(io.Writer) (string, error)) error {
	temp, err := os.CreateTemp(dir, tempPrefix)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(temp)
	path, err := write(buffered)
	if err = errors.Join(err, buffered.Flush(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the next tidying takes it otherwise
	}
	return err
}

// blockSize is what the smallest file really takes.
const blockSize = 4096

// onDisk is the room that a file takes, with its share of its folder.
func onDisk(size int64) int64 {
	const nameSize = 256
	return (size+blockSize-1)/blockSize*blockSize + nameSize
}

// size returns the room that an object takes, or 0 if it is not there.
func (o objects) size(id string) int64 {
	info, err := os.Stat(o.path(id))
	if err != nil {
		return 0
	}
	return onDisk(info.Size())
}

// get returns an object's content, after checking it against its id.
func (o objects) get(id string) ([]byte, error) {
	file, err := os.Open(o.path(id))
	if err != nil {
		return nil, errors.New("its saved copy is gone")
	}
	defer func() { _ = file.Close() }()
	var blob []byte
	inflated, err := zlib.NewReader(file)
	if err == nil {
		blob, err = io.ReadAll(inflated)
	}
	if sum := sha256.Sum256(blob); err != nil || hex.EncodeToString(sum[:]) != id {
		return nil, errors.New("its saved copy is damaged")
	}
	_, content, _ := bytes.Cut(blob, []byte{0})
	return content, nil
}
