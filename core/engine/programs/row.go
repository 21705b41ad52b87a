// Package programs knows what programs do with their arguments. The knowledge is data, in
// rows/*.toml and in the user's settings; a row names a reader in Go only where a program's
// arguments are a language of their own.
package programs

import (
	"gatekeeper/core/consequence"
	"gatekeeper/core/workspace/manifest"
)

// Row describes a program, one of its subcommands, or either with a certain flag.
// docs/programs.md explains each field.
type Row struct {
	// Name is the words that select the row, such as "git push" or "docker|podman rm -v|--volumes".
	Name string `toml:"name"`
	// Args gives the role of each operand. One role may end in "..." to take any number.
	Args string `toml:"args"`
	// Flags lists, by role, the flags that take a value. Rows of subcommands inherit them.
	Flags map[Role]string `toml:"flags"`
	// Switches lists the harmless flags that take no value, or only one that is joined to them. It is inherited.
	Switches string `toml:"switches"`
	// Raises lists the flags that add a consequence. It is inherited.
	Raises map[consequence.Kind]string `toml:"raises"`
	// OtherFlags and ShortForms say how to take a flag that is not listed. They are inherited.
	OtherFlags OtherFlags `toml:"other_flags"`
	ShortForms ShortForms `toml:"short_forms"`
	// Groups lists the words that "++" steps over in any of the program's rows.
	Groups string `toml:"groups"`
	// TargetVariables lists the variables that point the program at another machine. It is inherited.
	TargetVariables string `toml:"target_variables"`
	// Database says that an argument or a variable may hold the address of a database that the program uses. It is inherited.
	Database bool `toml:"database"`
	// Leading is like Flags, for flags that count only before the subcommand.
	Leading map[Role]string `toml:"leading"`
	// DryRun lists the flags with which the program only reports. It is inherited.
	DryRun string `toml:"dry_run"`
	// SingleDash says that "-abc" is one flag, not three. It is inherited.
	SingleDash bool `toml:"single_dash"`
	// Ecosystem is where the row's packages come from. It is inherited.
	Ecosystem manifest.Ecosystem `toml:"ecosystem"`

	// FirstIsData says that a word which is not known is no flag where the command needs it as its first operand.
	FirstIsData bool `toml:"first_is_data"`

	Does   consequence.Kind   `toml:"does"`
	Says   string             `toml:"says"`
	Safer  string             `toml:"safer"`
	Action consequence.Action `toml:"action"`
	Prints Output             `toml:"prints"`
	Reader string             `toml:"reader"`

	// Pass and Stop are examples, which the tests put to the engine.
	Pass []string                      `toml:"pass"`
	Stop map[consequence.Kind][]string `toml:"stop"`
}

// OtherFlags says what the flags are that no row lists.
type OtherFlags string

// The kinds of other flag.
const (
	UnknownFlags OtherFlags = "unknown"
	// HarmlessFlags says that the program's manual has no flag that does harm, apart from those listed.
	HarmlessFlags OtherFlags = "harmless"
	// NoOtherFlags says that the rows list every flag in the manual. Any other is unknown, but no word is feared to be one.
	NoOtherFlags OtherFlags = "none"
)

// ShortForms says which other spellings of its long flags a program takes.
type ShortForms string

// The rules for short forms.
const (
	NoShortForms ShortForms = "none"
	// Prefixes is any beginning that only one flag has, as with GNU's getopt and Python's argparse.
	Prefixes ShortForms = "prefix"
	// GitForms adds a "--no-" form of every flag.
	GitForms ShortForms = "git"
)

// Role says what a program does with an argument.
type Role string

// The roles.
const (
	Text         Role = "text"
	Read         Role = "read"
	Tree         Role = "tree"
	Send         Role = "send"
	Write        Role = "write"
	Append       Role = "append"
	Edit         Role = "edit"
	Format       Role = "format"
	Touch        Role = "touch"
	MakeDir      Role = "mkdir"
	Delete       Role = "delete"
	Build        Role = "build"
	BuildDir     Role = "build-dir"
	Dir          Role = "dir"
	Package      Role = "package"
	Requirements Role = "requirements"
	SQL          Role = "sql"
	SQLFile      Role = "sql-file"
	Host         Role = "host"
	Machine      Role = "machine"
	Target       Role = "target"
	Address      Role = "address"
	ShellCode    Role = "shell"
	Filter       Role = "filter"
	Unpack       Role = "unpack"
	Command      Role = "command"
	Executable   Role = "executable"
	Source       Role = "source"
	Rest         Role = "rest"
	Task         Role = "task"
)

var roles = []Role{
	Text, Read, Tree, Send, Write, Append, Edit, Format, Touch, MakeDir, Delete, Build, BuildDir,
	Dir, Package, Requirements, SQL, SQLFile, Host, Machine, Target, Address, ShellCode, Filter, Unpack, Source,
	Command, Executable, Rest, Task,
}

// endsFlags reports whether everything from an operand in this role onwards belongs to another program.
func (r Role) endsFlags() bool { return r == Command || r == ShellCode || r == Rest }

// Output says what a program prints. The default is unknown text made from its input.
type Output string

// The kinds of output.
const (
	// SomeLines is a selection of the input's lines.
	SomeLines Output = "lines"
	// OneWord is a count, a date or a hash.
	OneWord Output = "word"
	// Names is files or packages, none of which begins with a dash.
	Names Output = "names"
	// Download is text from the network.
	Download Output = "download"
	// Environment holds the variables, secrets included.
	Environment Output = "environment"
)
