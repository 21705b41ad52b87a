// Package consequence is the vocabulary of what a call can do, and how much each thing matters.
package consequence

import (
	"fmt"
	"time"
)

// Tier ranks consequences. The zero Tier is not Granted, so a forgotten field never passes.
type Tier int

// The tiers, mildest first.
const (
	Granted Tier = iota + 1
	Low
	Medium
	High
	Never
)

var tierNames = map[Tier]string{Granted: "granted", Low: "low", Medium: "medium", High: "high", Never: "never"}

func (t Tier) String() string { return tierNames[t] }

// GrantDuration is how long "approve this tool" lasts for a consequence of this tier.
func (t Tier) GrantDuration() time.Duration {
	return map[Tier]time.Duration{Granted: 120, Low: 120, Medium: 60, High: 30}[t] * time.Minute
}

// Kind names a consequence. The names appear in the log, in settings and in grants.
type Kind string

// The kinds, by tier.
const (
	Read         Kind = "read"
	Edit         Kind = "edit"
	Regenerable  Kind = "regenerable"
	LocalHistory Kind = "local-history"
	Reinstall    Kind = "reinstall"
	ProjectCode  Kind = "project-code"
	OwnBranch    Kind = "own-branch"

	Unknown     Kind = "unknown"
	Dependency  Kind = "dependency"
	RemoteWrite Kind = "remote-write"

	WorkLoss      Kind = "work-loss"
	ProtectedFile Kind = "protected-file"
	OutsideWrite  Kind = "outside-write"
	SharedPush    Kind = "shared-push"

	SharedHistory Kind = "shared-history"
	Secret        Kind = "secret"
	DataLoss      Kind = "data-loss"
	Deploy        Kind = "deploy"
	RemoteCode    Kind = "remote-code"
	Privilege     Kind = "privilege"

	Catastrophe Kind = "catastrophe"
	Tamper      Kind = "tamper"
)

type traits struct {
	tier     Tier
	sentence string // used when nothing more specific can be said
}

var kinds = map[Kind]traits{
	Read:          {Granted, "only reads"},
	Edit:          {Granted, "changes files without losing work"},
	Regenerable:   {Granted, "removes only what can be rebuilt or restored"},
	LocalHistory:  {Granted, "changes local git history"},
	Reinstall:     {Granted, "installs declared dependencies"},
	ProjectCode:   {Granted, "runs the project's own code or tools"},
	OwnBranch:     {Granted, "pushes a branch that is not shared"},
	Unknown:       {Low, "does something that Gatekeeper cannot work out"},
	Dependency:    {Low, "installs new software"},
	RemoteWrite:   {Low, "changes something on another system"},
	WorkLoss:      {Medium, "loses work that git cannot bring back"},
	ProtectedFile: {Medium, "changes a protected file"},
	OutsideWrite:  {Medium, "changes this machine outside the project"},
	SharedPush:    {Medium, "changes a shared branch"},
	SharedHistory: {High, "rewrites history that other people rely on"},
	Secret:        {High, "exposes a secret"},
	DataLoss:      {High, "destroys stored data or resources"},
	Deploy:        {High, "changes a live system"},
	RemoteCode:    {High, "runs downloaded code"},
	Privilege:     {High, "gains rights or outlasts this session"},
	Catastrophe:   {Never, "wrecks this machine"},
	Tamper:        {Never, "interferes with Gatekeeper"},
}

// Tier returns the kind's tier. A name that is not a kind ranks as Never.
func (k Kind) Tier() Tier {
	if known, ok := kinds[k]; ok {
		return known.tier
	}
	return Never
}

// Sentence says in general terms what a consequence of this kind does.
func (k Kind) Sentence() string { return kinds[k].sentence }

// UnmarshalText refuses a name that is not a kind.
func (k *Kind) UnmarshalText(name []byte) error {
	if _, ok := kinds[Kind(name)]; !ok {
		return fmt.Errorf("%q is not a consequence", name)
	}
	*k = Kind(name)
	return nil
}
