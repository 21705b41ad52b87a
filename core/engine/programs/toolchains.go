package programs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/code"
	"gatekeeper/core/engine/recipe"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/message"
)

// This file follows the commands with which Go, Rust, Python and others run a tool.

// pythonTaskFiles are where each runner keeps scripts, which it tries before any program of the same name.
var pythonTaskFiles = map[string][]string{
	"pdm": {"pyproject.toml"}, "rye": {"pyproject.toml"}, "hatch": {"pyproject.toml"}, "poe": {"pyproject.toml"},
	"pipenv": {"Pipfile"}, "pixi": {"pixi.toml", "pyproject.toml"},
}

// readPythonRunner follows "uv run" and its relatives, which take a task, a command, a script or a module.
func readPythonRunner(c *invocation) value.Stream {
	name, args := c.operand(0), c.operandsFrom(1)
	if c.program == "uv" && !c.has("--no-sync", "--no-project", "--frozen", "--locked") {
		c.fetchUnlocked("uv.lock")
	}
	file := c.findUp(pythonTaskFiles[c.program]...)
	tasks := c.loadTasks(file, recipe.PythonTasks(c.program))
	task, isTask := tasks[name]
	switch {
	case name == "":
		return value.Opaque()
	case isTask:
		if len(task.Commands) == 0 { // it calls a function
			c.judgeTask(name)
		}
		c.runTask(tasks, name, file, args, map[string]bool{})
		return value.Opaque()
	case c.program == "poe":
		return c.runUnseenTask(name)
	case c.has("-m", "--module"):
		return c.runModule(name, args)
	case strings.Contains(name, "://"):
		c.Causes(consequence.RemoteCode, "code.runs-code", name)
		return value.Opaque()
	case strings.HasSuffix(name, ".py") || name == "-" || c.has("-s", "--script"):
		return c.spawn(append([]string{"python"}, c.operands...))
	}
	return c.spawn(c.operands)
}

// readPythonStatements follows timeit, whose operands are lines of Python.
func readPythonStatements(c *invocation) value.Stream {
	return c.runInline(code.Python, strings.Join(slices.Concat(c.values("-s", "--setup"), c.operands), "\n"), nil)
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// goProgramName returns the name of the program that a Go package builds.
func goProgramName(target string) string {
	target, _, _ = strings.Cut(target, "@")
	return path.Base(majorVersion.ReplaceAllString(strings.TrimSuffix(strings.TrimSuffix(target, "/main.go"), "/"), ""))
}

func readGoRun(c *invocation) value.Stream {
	target, args := c.operand(0), c.operandsFrom(1)
	if strings.HasSuffix(strings.TrimSuffix(target, "/"), "/gatekeeper") || strings.Contains(target, "gatekeeper-hook") {
		c.refuseIfAimedAtGate(message.Text(target), strings.Join(c.operands, " "))
	}
	first, _, nested := strings.Cut(target, "/")
	if strings.Contains(target, "@") || (nested && strings.Contains(strings.Trim(first, "."), ".")) {
		c.install(target)
		return c.runInstalled(goProgramName(target), args)
	}
	if c.Content(target).HasDownload() {
		c.Causes(consequence.RemoteCode, "packages.runs-downloaded", target)
	} else {
		c.judgeGoSources()
	}
	return c.runProjectTool(goProgramName(target), args)
}

// readGoModEdit follows "go mod edit". A replacement puts other code behind imports that are already there.
func readGoModEdit(c *invocation) value.Stream {
	for _, replacement := range c.values("-replace") {
		_, substitute, _ := strings.Cut(replacement, "=")
		if isFolder := strings.HasPrefix(substitute, ".") || strings.HasPrefix(substitute, "/"); !isFolder {
			c.install(cmp.Or(substitute, replacement))
		}
	}
	return value.Opaque()
}

var (
	// stageOutputs are the flags with which a linker or a preprocessor takes a file to write.
	stageOutputs = strings.Fields("-o --output -Map --Map -map --out-implib --output-def --dependency-file -MD -MMD -MF --MD")
	// reportFlag matches those of an assembler's listing and a compiler's reports, which take theirs after "=".
	reportFlag = regexp.MustCompile(`^-(?:a[cdghlmns]*|f(?:dump|opt-info|time-trace|optimization-record-file)[\w-]*|Map)$`)
)

// readCompiler follows a C compiler, with the files that it has its linker, assembler and preprocessor write.
func readCompiler(c *invocation) value.Stream {
	handedOn := c.values("-Xlinker", "-Xassembler", "-Xpreprocessor")
	for _, arg := range c.args {
		if stage, list, _ := strings.Cut(arg, ","); stage == "-Wl" || stage == "-Wa" || stage == "-Wp" {
			handedOn = append(handedOn, strings.Split(list, ",")...)
		} else if name, file, _ := strings.Cut(arg, "="); reportFlag.MatchString(name) && file != "stderr" && file != "stdout" {
			c.apply(Build, file)
		}
	}
	for i, word := range handedOn {
		name, file, isJoined := strings.Cut(word, "=")
		switch {
		case isJoined && (slices.Contains(stageOutputs, name) || reportFlag.MatchString(name)):
			c.apply(Build, file)
		case slices.Contains(stageOutputs, name) && i+1 < len(handedOn):
			c.apply(Build, handedOn[i+1])
		}
	}
	return c.applyOperands()
}

// readDeclaredTool follows a tool that go.mod or .NET's tool manifest declares.
func readDeclaredTool(c *invocation) value.Stream {
	return c.runInstalled(goProgramName(c.operand(0)), c.operandsFrom(1))
}

// runInstalled follows a program that a package provides, by its rows if it has any.
func (r runner) runInstalled(name string, args []string) value.Stream {
	if r.table.canonical(name) == "" {
		return r.runProjectTool(name, args)
	}
	return r.spawn(append([]string{name}, args...))
}

// runningSetting matches the Cargo settings that name a program to run.
var runningSetting = regexp.MustCompile(`runner|wrapper|linker|rustc\b|rustdoc\b|credential|source\.|patch\.`)

// readCargoBuild follows the Cargo commands that first fetch whatever the manifests have gained.
func readCargoBuild(c *invocation) value.Stream {
	if slices.ContainsFunc(c.values("--config"), runningSetting.MatchString) {
		c.unrecognisedFlag(flag{name: "--config"})
	}
	if !c.has("--locked", "--frozen", "--offline") {
		c.within(c.Path(path.Dir(cmp.Or(c.value("--manifest-path"), "."))), func(inner *invocation) { inner.fetchUnlocked("Cargo.lock") })
	}
	if c.row.Args == "" {
		return value.Opaque()
	}
	return c.runProjectTool(cmp.Or(c.value("--bin"), c.value("-p", "--package"), c.program), c.operands)
}

// readSubcommandProgram follows a subcommand that is a program in its own right, as in "cargo sqlx".
func readSubcommandProgram(c *invocation) value.Stream {
	return c.spawn(c.args[slices.Index(c.args, last(c.words)):])
}

// readCommandOrShell follows a command, which is shell code if it is given as one word.
func readCommandOrShell(c *invocation) value.Stream {
	if len(c.operands) == 1 {
		return c.spawnShell(c.operands[0])
	}
	return c.spawn(c.operands)
}

// readEmptiesOutput follows a build that clears its output folder first.
func readEmptiesOutput(c *invocation) value.Stream {
	for _, f := range c.flags {
		if f.role == BuildDir {
			c.Delete(f.value, true)
			c.buildInto(f.value)
		}
	}
	return value.Opaque()
}

// readJar follows jar, which takes its mode either as flags or, like tar, as a first word.
func readJar(c *invocation) value.Stream {
	letters, archive := "", c.value("-f", "--file")
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0], "--") {
		letters = c.args[0]
	}
	if archive == "" && strings.Contains(letters, "f") {
		archive = c.operand(1)
	}
	switch {
	case strings.ContainsAny(letters, "cu") || c.has("-c", "--create", "-u", "--update"):
		c.readSecretsAmong(c.operands)
		c.apply(Build, archive)
	case strings.Contains(letters, "x") || c.has("-x", "--extract"):
		c.apply(Read, archive)
		c.apply(Unpack, ".")
	}
	return value.Opaque()
}

// readGoEnv gives the usual GOPATH, by which scripts find the tools that "go install" has built.
func readGoEnv(c *invocation) value.Stream {
	if _, isSet := c.Vars.Array("GOPATH"); isSet || c.Host != "" || len(c.flags) > 0 || !slices.Equal(c.operands, []string{"GOPATH"}) {
		return value.Opaque()
	}
	return c.prints(c.Space.Home.Join("go").String() + "\n")
}
