package programs

import (
	"cmp"
	"encoding/base64"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/secret"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
)

// The readers in this file work out what simple programs print, since that often
// becomes a path, a script or a list of files to delete.

func (c *invocation) prints(text string) value.Stream {
	c.Succeeds = true
	return value.Text(text)
}

func readSucceed(*invocation) value.Stream { return value.Stream{} }

var echoFlags = regexp.MustCompile(`^-[neE]+$`)

func readEcho(c *invocation) value.Stream {
	args, flags := c.args, ""
	for len(args) > 0 && echoFlags.MatchString(args[0]) {
		args, flags = args[1:], flags+args[0]
	}
	line := strings.Join(args, " ")
	if !strings.Contains(flags, "n") {
		line += "\n"
	}
	if strings.Contains(flags, "e") {
		return c.prints(formatted("%b", []string{line}))
	}
	return c.prints(line)
}

func readPrintf(c *invocation) value.Stream {
	args := c.args
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return value.Stream{}
	}
	return c.prints(formatted(args[0], args[1:]))
}

var wideField = regexp.MustCompile(`%[-+ #0]*\d{4}|%[-+ #0\d]*[.*]`)

func formatted(format string, args []string) string {
	inputs := append([]string{format}, args...)
	unknown := value.Derived(inputs...)
	if wideField.MatchString(format) {
		return unknown
	}
	var out strings.Builder
	for {
		text, used, err := expand.Format(&expand.Config{}, format, append([]string{}, args...))
		if out.WriteString(text); err != nil || out.Len() > trace.MaxScript {
			return unknown
		}
		if args = args[used:]; used == 0 || len(args) == 0 {
			return value.Decoded(out.String(), inputs...)
		}
	}
}

func (c *invocation) readOperands(operands []string) value.Stream {
	for _, name := range operands {
		c.apply(Read, name)
	}
	return c.input()
}

func readCat(c *invocation) value.Stream {
	content := c.readOperands(c.operands)
	if len(c.flags) > 0 {
		return value.Opaque(content)
	}
	return content
}

func readTee(c *invocation) value.Stream {
	for _, name := range c.operands {
		if c.has("-a", "--append") {
			c.Append(name, c.Stdin)
		} else {
			c.Write(name, c.Stdin)
		}
	}
	return c.Stdin
}

func readPwd(c *invocation) value.Stream { return c.prints(c.Dir.String() + "\n") }

func readMktemp(c *invocation) value.Stream {
	dir := cmp.Or(c.value("-p", "--tmpdir"), c.Vars.Get("TMPDIR"), "/tmp")
	if template := c.operand(0); template != "" && !c.has("-t", "-p", "--tmpdir") {
		dir = abs.FolderOf(template)
	}
	name := dir + "/" + c.FreshName() + c.value("--suffix")
	if c.has("-d", "--directory") {
		c.MakeDir(name)
	} else {
		c.Touch(name)
	}
	return c.prints(name + "\n")
}

func readPathname(c *invocation) value.Stream {
	name := c.operand(0)
	switch {
	case !c.bounded:
		return value.Text(value.Derived(c.args...))
	case c.program == "basename" && len(c.flags) == 0:
		return c.prints(strings.TrimSuffix(filepath.Base(name), c.operand(1)) + "\n")
	case len(c.operands) != 1:
	case c.program == "dirname":
		// FolderOf would take ".." off a path before its links are followed.
		if dir, _ := filepath.Split(strings.TrimRight(name, "/")); dir != "" || abs.IsAbsolute(name) {
			return c.prints(cmp.Or(strings.TrimRight(dir, "/"), "/") + "\n")
		}
		return c.prints(".\n")
	case c.has("-f", "-e", "-m") || (c.program == "realpath" && len(c.flags) == 0):
		entry := c.Stat(name)
		c.Succeeds = c.has("-m") || (entry.Type != disk.Missing && !entry.Unsure)
		return value.Text(c.Path(name).String() + "\n")
	}
	return value.Opaque()
}

func readLs(c *invocation) value.Stream {
	if slices.ContainsFunc(c.flags, func(f flag) bool { return !strings.Contains("-1 -a -A -d -t -r -S", f.name) }) || c.Host != "" {
		return value.Opaque()
	}
	return value.Lazy(func() string {
		var names []string
		for _, name := range orElse(c.operands, ".") {
			switch entry := c.Stat(name); {
			case !c.Path(name).Known() || (entry.Type == disk.Dir && len(c.operands) > 1 && !c.has("-d")):
				return value.Unknown
			case entry.Type == disk.Dir && !c.has("-d"):
				names = slices.DeleteFunc(c.Disk.List(c.Path(name)), func(n string) bool { return n[0] == '.' && !c.has("-a", "-A") })
			case entry.Type != disk.Missing:
				names = append(names, name)
			}
		}
		return asLines(names, "\n")
	}).SomeLines()
}

func asLines(items []string, end string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, end) + end
}

func readBase64(c *invocation) value.Stream {
	input := c.readOperands(c.operands)
	if !c.has("-d", "-D", "--decode") {
		return value.Opaque(input)
	}
	return value.Lazy(func() string {
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(input.String()))
		if err != nil {
			return value.Derived(input.String())
		}
		return value.Decoded(string(decoded))
	}, input)
}

// readSeq lists a short, plain run of whole numbers.
func readSeq(c *invocation) value.Stream {
	bounds := append([]string{"1"}, c.args...)
	if len(bounds) != 2 && len(bounds) != 3 {
		return value.Opaque()
	}
	from, fromErr := strconv.ParseInt(bounds[len(bounds)-2], 10, 32)
	to, toErr := strconv.ParseInt(last(bounds), 10, 32)
	if fromErr != nil || toErr != nil || to-from >= longestSeq {
		return value.Opaque()
	}
	var numbers []string
	for number := from; number <= to; number++ {
		numbers = append(numbers, strconv.FormatInt(number, 10))
	}
	return c.prints(asLines(numbers, "\n"))
}

const longestSeq = 50

func readWhich(c *invocation) value.Stream { return Which(c.Process, c.operands) }

// Which returns what "which" prints for the names.
func Which(p *trace.Process, names []string) value.Stream {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = "/usr/bin/" + name
		for _, program := range p.Space.Gate.Programs {
			if program.Name() == name {
				paths[i] = program.String()
			}
		}
	}
	return value.Text(asLines(paths, "\n"))
}

func readDate(c *invocation) value.Stream {
	givesTime := value.Known(c.operand(0)) && strings.IndexAny(c.operand(0), "0123456789") == 0
	if c.has("-s", "--set") || (givesTime && !c.has("-j")) {
		c.Causes(consequence.Privilege, "program.sets-system-clock")
	}
	format := last(c.operands)
	if c.knownOperands && len(c.inputs) == 0 && strings.HasPrefix(format, "+") && !strings.ContainsAny(format, "/ Dx") {
		return c.prints(value.Token + "\n")
	}
	return value.Opaque()
}

var variableReference = regexp.MustCompile(`\$\{?(\w+)`)

func readEnvsubst(c *invocation) value.Stream {
	for _, reference := range variableReference.FindAllStringSubmatch(cmp.Or(c.operand(0), c.Stdin.Candidates()), -1) {
		if secret.IsSecretName(reference[1]) && c.Vars.Get(reference[1]) == "" {
			return value.Text(value.Secret)
		}
	}
	return value.Opaque(c.Stdin)
}

var (
	jqEnvironment = regexp.MustCompile(`(?:^|[\s(|\[:,+])(?:env|\$ENV)\b(?:[^:]|$)`)
	yqLoad        = regexp.MustCompile(`\bload\w*\(\s*"([^"]+)"`)
)

func readJq(c *invocation) value.Stream {
	// --arg and its relatives take two values, of which the parser has taken the first.
	operands := slices.Clone(c.operands)
	for i, arg := range c.args {
		if at := slices.Index(operands, c.args[min(i+2, len(c.args)-1)]); at >= 0 && slices.Contains([]string{"--arg", "--argjson", "--slurpfile", "--rawfile"}, arg) {
			if strings.HasSuffix(arg, "file") {
				c.apply(Read, operands[at])
			}
			operands = slices.Delete(operands, at, at+1)
		}
	}
	if len(operands) > 0 && (operands[0] == "eval" || operands[0] == "e") {
		operands = operands[1:]
	}
	files := operands[min(1, len(operands)):]
	// The first operand is a file too if it holds the filter, or if yq was given no filter.
	if c.has("-f", "--from-file") || (c.program == "yq" && len(operands) > 0 && c.Stat(operands[0]).Type == disk.File) {
		files = operands
	}
	for _, load := range yqLoad.FindAllStringSubmatch(strings.Join(operands, " "), -1) {
		c.apply(Read, load[1])
	}
	output := value.Opaque(c.readOperands(files))
	if c.has("-i", "--inplace", "--in-place") {
		for _, name := range files {
			c.Edit(name)
		}
	}
	if len(operands) > 0 && jqEnvironment.MatchString(operands[0]) {
		return value.Text(value.Secret)
	}
	if len(operands) == 1 && output.HasSecret() && plainFields.MatchString(operands[0]) {
		return value.Opaque()
	}
	return output
}
