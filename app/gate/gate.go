// Package gate takes each event through the steps of a decision, and acts on the result.
// Start at judge. It gathers the facts and does the waiting; package verdict decides.
package gate

import (
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"gatekeeper/app/gate/forms"
	"gatekeeper/app/gate/held"
	"gatekeeper/app/gate/journal"
	"gatekeeper/app/gate/lookup"
	"gatekeeper/app/gate/overview"
	"gatekeeper/app/gate/sessions"
	"gatekeeper/app/system/change"
	"gatekeeper/app/system/notice"
	"gatekeeper/app/system/places"
	"gatekeeper/core/agent"
	"gatekeeper/core/agent/validate"
	"gatekeeper/core/audit"
	"gatekeeper/core/hold"
	"gatekeeper/core/message"
	"gatekeeper/core/reviewer"
	"gatekeeper/core/settings"
	"gatekeeper/core/undo"
	"gatekeeper/core/verdict/grant"
	"gatekeeper/core/workspace"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/authorship"
	"gatekeeper/core/workspace/disk"
	"gatekeeper/core/workspace/git"
)

// Gate is the app without its socket and its windows. It is safe for concurrent use.
type Gate struct {
	Places      places.Places
	Settings    *settings.File
	Grants      *grant.Store
	Sessions    *sessions.Registry
	Forms       *forms.Queue
	Reviewer    *reviewer.Reviewer
	Checkpoints *undo.Store
	Losses      *overview.Losses
	// Standing fires when grants, settings or prompts change, which may settle waiting forms.
	Standing change.Signal
	// Now is the wall clock.
	Now    func() time.Time
	Notify func(notice.Notice)
	// Probe returns the layers that can hold a call on this machine, or why there are none.
	Probe func() (hold.Receipt, error)

	log         *audit.Log
	echoes      *sessions.Echoes
	machine     workspace.Space
	declared    map[string]validate.Tools
	reviewerKey atomic.Pointer[string]
	journal     atomic.Pointer[journal.Journal[memory]]
	storing     sync.Mutex
	twins       twins
	late        lateForms
	held        held.Registry
	// turns counts the requests of agents and wrappers, by which a draft knows that none came in between.
	turns    atomic.Int64
	issues   lookup.Issues
	packages lookup.Packages
	// analysing bounds how many calls are worked on at once.
	analysing chan struct{}

	mu sync.Mutex
	// refused holds the newest refusals, for `approve`.
	refused  []refusal
	reported map[string]bool
}

// New loads the gate's settings and state. Stored grants count only once Grants is unlocked.
func New(p places.Places, notify func(notice.Notice)) (*Gate, error) {
	g := &Gate{
		Places:      p,
		Sessions:    sessions.NewRegistry(p.Home),
		Forms:       &forms.Queue{},
		Checkpoints: undo.NewStore(p.Undo()),
		Now:         func() time.Time { return time.Now().Round(0) },
		Notify:      notify,
		Probe:       held.Prober(p.Hook),
		log:         audit.New(p.Log()),
		echoes:      sessions.OpenEchoes(filepath.Join(p.State, "echoes")),
		declared:    map[string]validate.Tools{},
		analysing:   make(chan struct{}, 16),
		reported:    map[string]bool{},
	}
	g.machine = workspace.Space{
		Home:   disk.Real(p.Home),
		User:   p.User,
		Temp:   workspace.TempFolders(),
		Gate:   p.Gate(),
		Ledger: authorship.NewLedger(func(entry authorship.Entry) { g.memorise(memory{Ledger: &entry}) }),
		Cache:  new(git.Cache),
	}
	g.Losses = overview.NewLosses(g.Checkpoints)
	g.Reviewer = reviewer.New(func() time.Time { return g.Now() })
	var err error
	g.Settings, err = settings.Open(p.Settings())
	if err != nil {
		return nil, err
	}
	g.Grants, err = grant.Open(p.Grants())
	if errors.Is(err, grant.ErrDamaged) {
		g.Report(err)
	} else if err != nil {
		return nil, err
	}
	for name, adapter := range agent.Adapters {
		g.declared[name], err = validate.Compile(adapter.Declarations())
		if err != nil {
			return nil, err
		}
	}
	return g, nil
}

// KeptBy names the process that restarts the app, so that stopping it counts as tampering. Call it before any event.
func (g *Gate) KeptBy(pid int) { g.machine.Gate.Keeper = pid }

// Close ends the gate's writing.
func (g *Gate) Close() error {
	g.late.withdrawAll()
	if kept := g.journal.Swap(nil); kept != nil {
		g.Report(kept.Close())
	}
	return g.log.Close()
}

// Report tells the developer of a fault that did not stop the gate, once for each message.
func (g *Gate) Report(err error) {
	if err == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.reported) > 100 {
		clear(g.reported)
	}
	if !g.reported[err.Error()] {
		g.reported[err.Error()] = true
		g.Notify(notice.Notice{Kind: notice.Trouble, Body: message.Of(err)})
	}
}

// CurrentSettings returns the last good settings.
func (g *Gate) CurrentSettings() *settings.Settings {
	current, err := g.Settings.Current()
	g.Report(err)
	return current
}

// KeepHouse does what no event prompts. It writes log entries that a full disk held back, and
// forgets grants that have ended, which setting the clock back would otherwise revive.
func (g *Gate) KeepHouse() {
	g.reportLog(g.log.Flush())
	g.alertUnheld()
	g.compactMemory()
	now := g.Now()
	_, err := g.Grants.Remove(now, func(old grant.Grant) bool { return old.Expired(now) })
	g.Report(err)
}

// ShowPath writes a path from the home.
func (g *Gate) ShowPath(path string) string { return abs.FromSystem(path).Shorten(g.machine.Home) }
