package held

import (
	"os"
	"slices"
	"time"

	"gatekeeper/core/workspace/disk"
)

// Rules are a plan's rules for reading, made while the agent starts its shell. Their number grows with the home.
// The zero Rules are none, and the wrapper then makes its own.
type Rules struct {
	File    *os.File
	Exposed []string

	begun time.Time
	// listed are the folders whose entries the rules name.
	listed []string
}

// Suit reports whether the rules are those that a wrapper would make now, and nothing has come or gone in some more folders.
func (r Rules) Suit(wrapperPID int, more ...string) bool {
	mayHaveChanged := func(folder string) bool {
		info, err := os.Stat(folder)
		return err != nil || !disk.StampFrom(info).Predates(r.begun)
	}
	return r.File != nil && seesSameFiles(wrapperPID) && !slices.ContainsFunc(slices.Concat(r.listed, more), mayHaveChanged)
}

// Close frees the rules. A wrapper that has been given them keeps them.
func (r Rules) Close() { _ = r.File.Close() } // there may be none, or they may be closed already
