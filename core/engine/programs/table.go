package programs

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/effect"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/message"
	"gatekeeper/core/text"
	"gatekeeper/core/workspace/disk"
)

//go:embed rows/*.toml
var rowFiles embed.FS

// BuiltIn returns the rows that ship with Gatekeeper.
var BuiltIn = sync.OnceValues(func() ([]Row, error) {
	names, err := fs.Glob(rowFiles, "rows/*.toml")
	if err != nil {
		return nil, err
	}
	var rows []Row
	for _, name := range names {
		source, err := rowFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		var file struct{ Program []Row }
		if err := toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(&file); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		rows = append(rows, file.Program...)
	}
	return rows, nil
})

// Table finds the rows of a program. It is safe for concurrent use.
type Table struct{ byProgram map[string]programRows }

type programRows struct {
	rows []*entry
	// groups are the words that come before a verb.
	groups []string
}

func (t *Table) knows(program string) bool { return len(t.byProgram[program].rows) > 0 }

// NewTable holds the built-in rows and the user's, which win where both fit equally well.
func NewTable(userRows []Row) (*Table, error) {
	builtIn, err := BuiltIn()
	if err != nil {
		return nil, err
	}
	rows := slices.Concat(builtIn, userRows)
	table := &Table{byProgram: map[string]programRows{}}
	for i := range rows {
		compiled, err := compile(&rows[i], i, i >= len(builtIn))
		if err != nil {
			return nil, err
		}
		for _, program := range compiled.programs {
			known := table.byProgram[program]
			known.rows = append(known.rows, compiled)
			known.groups = append(known.groups, compiled.groups...)
			table.byProgram[program] = known
		}
	}
	return table, nil
}

// variant matches what installers add to a program's name: python3.12, gcc-13, mkfs.ext4, node.exe.
var variant = regexp.MustCompile(`(?:-?\d[\d.]*|\.\w+)$`)

// targetTriple matches what a cross-compiler's tools start with: arm-none-eabi-gcc.
var targetTriple = regexp.MustCompile(`^(?:arm|aarch64|riscv\d*|x86_64|i686|xtensa|avr|mips\w*|powerpc\w*|llvm)(?:-\w+){0,3}-`)

// canonical returns the name under which the table knows a program, or "".
func (t *Table) canonical(name string) string {
	for _, candidate := range []string{name, variant.ReplaceAllString(strings.ToLower(name), ""), targetTriple.ReplaceAllString(name, "")} {
		if t.knows(candidate) {
			return candidate
		}
	}
	return ""
}

// Shell follows a script in a new shell and returns its output. args start at $0.
type Shell func(p *trace.Process, script string, args []string) value.Stream

// runner is a process together with the means to follow what it starts.
type runner struct {
	*trace.Process
	table *Table
	shell Shell
	// childShowsSecret, if set, learns whether a program that this one starts prints a secret.
	childShowsSecret *bool
}

// Run follows one command, recording its effects on p, and returns its output.
func (t *Table) Run(p *trace.Process, argv []string, shell Shell) value.Stream {
	return runner{Process: p, table: t, shell: shell}.run(argv)
}

func (r runner) run(argv []string) value.Stream {
	r.Spend()
	defer r.Nest()()
	name := argv[0]
	switch {
	case value.IsDownloaded(name):
		r.Cause(consequence.Consequence{Kind: consequence.RemoteCode,
			Sentence: message.New("program.runs-downloaded-text-command"), OnceOnly: true})
		return value.Opaque()
	case name == "": // no program has that name
		r.Does(consequence.Read)
		return value.Opaque()
	case strings.Contains(name, "/"):
		return r.runPath(argv)
	case !value.Known(name):
		return r.unrecognised(argv, message.New("program.name-unknown"))
	}
	if path := r.onChangedPath(name); path != "" {
		return r.runPath(append([]string{path}, argv[1:]...))
	}
	return r.runKnownAs(name, argv)
}

// runKnownAs follows argv by the rows of the named program.
func (r runner) runKnownAs(name string, argv []string) (output value.Stream) {
	// A child's output is its parent's too, even where a reader does not hand it on.
	r.childShowsSecret = new(bool)
	defer func() {
		if *r.childShowsSecret && !output.HasSecret() {
			output = value.Opaque(output, value.Text(value.Secret))
		}
	}()
	r.enter(name, argv[1:])
	program := r.table.canonical(name)
	if program != "" {
		firstStep, c := len(r.Steps), parse(r, program, argv[1:])
		return c.markContent(c.follow(), firstStep)
	}
	switch {
	case len(argv) == 2 && (slices.Contains(helpFlags, argv[1]) || argv[1] == "-h" || argv[1] == "help"):
		r.Does(consequence.Read)
	case r.providedByProject(name):
		return r.runProjectTool(name, argv[1:])
	default:
		r.judgeTool(name, argv[1:])
		return r.unknownProgram(argv)
	}
	return value.Opaque(r.Stdin)
}

// enter makes a command the origin of the effects that follow.
func (r runner) enter(name string, args []string) {
	r.Enter(name, strings.Join(append([]string{name}, args...), " "))
}

// unknownProgram is unrecognised for a whole program, which the kernel's hold may contain.
func (r runner) unknownProgram(argv []string) value.Stream {
	output := r.unrecognised(argv, message.Message{})
	step := &r.Steps[len(r.Steps)-1]
	if stated, ok := step.Effect.(effect.Stated); ok && stated.Kind == consequence.Unknown && r.Host == "" {
		stated.Argv = argv
		step.Effect = stated
	}
	return output
}

func (r runner) unrecognised(argv []string, sentence message.Message) value.Stream {
	ScanUnreadable(r.Process, strings.Join(argv, " "))
	for _, arg := range argv[1:] {
		// Whatever the program is, handing it a secret counts.
		if value.IsSecret(arg) {
			r.Causes(consequence.Secret, "code.hands-secret-environment", argv[0])
		}
	}
	r.readSecretsAmong(argv[1:])
	if !sentence.IsZero() {
		r.UnreadableAs(sentence)
	} else {
		r.Causes(consequence.Unknown, "program.runs-program-unknown", argv[0])
	}
	return value.Opaque(r.Stdin)
}

// readSecretsAmong takes any of the words that names an existing secret file to be read.
func (r runner) readSecretsAmong(words []string) {
	for _, word := range words[:min(len(words), mostCandidates)] {
		if name := r.ExpandHome(word); len(name) < 1024 && r.Stat(name).Type == disk.File && r.Space.Secrets().Includes(r.Stat(name).Source) {
			r.Read(name)
		}
	}
}

// in returns the runner for a child process.
func (r runner) in(child *trace.Process) runner {
	r.Process = child
	return r
}

// spawn follows a command that this process starts.
func (r runner) spawn(argv []string) value.Stream {
	if len(argv) == 0 {
		return value.Stream{}
	}
	child := r.Child()
	defer r.Reap(child)
	return r.fromChild(r.in(child).run(argv))
}

// spawnShell follows shell code that this process starts. args start at $1.
func (r runner) spawnShell(script string, args ...string) value.Stream {
	child := r.Child()
	defer r.Reap(child)
	return r.fromChild(r.shell(child, script, append([]string{"sh"}, args...)))
}

func (r runner) fromChild(output value.Stream) value.Stream {
	if r.childShowsSecret != nil && output.HasSecret() {
		*r.childShowsSecret = true
	}
	return output
}

// projectCode records a run of tests, builds or the programs of the folder that the process is in.
func (r runner) projectCode() {
	if r.Content("./any file").HasDownload() {
		r.Causes(consequence.RemoteCode, "program.runs-code-downloaded", r.Space.Show(r.Dir))
	}
	if host := r.liveDatabase(); host != "" {
		r.ActsOn(host)
	}
	r.RunsProjectCode()
}

// Join quotes arguments so that a shell reads them back as they are.
func Join(argv []string) string {
	quoted := slices.Clone(argv)
	for i, arg := range quoted[1:] {
		quoted[i+1] = text.SingleQuote(arg)
	}
	return strings.Join(quoted, " ")
}
