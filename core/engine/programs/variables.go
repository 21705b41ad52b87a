package programs

import (
	"regexp"
	"slices"
	"strings"

	"gatekeeper/core/consequence"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/workspace"
	"gatekeeper/core/workspace/disk"
	"gatekeeper/core/workspace/glob"
)

// This file judges what setting a variable makes other programs do.

var (
	// commandVariables hold shell code that other programs run.
	commandVariables = glob.NewSet(`PAGER MANPAGER EDITOR VISUAL BROWSER LESSOPEN LESSCLOSE PROMPT_COMMAND RSYNC_RSH CVS_RSH FCEDIT
		*_PAGER *_EDITOR *_ASKPASS GH_BROWSER GIT_EXTERNAL_DIFF GIT_SSH GIT_SSH_COMMAND GIT_PROXY_COMMAND RUSTC_WRAPPER RUSTC_WORKSPACE_WRAPPER
		KUBECTL_EXTERNAL_DIFF {npm_config,NPM_CONFIG}_{script_shell,SCRIPT_SHELL,git,GIT} CARGO_TARGET_*_RUNNER RESTIC_PASSWORD_COMMAND BORG_{RSH,PASSCOMMAND}`)
	// toolVariables name the programs that a build runs. They are plain data until they are exported.
	toolVariables = glob.NewSet(`CC CXX CPP AR LD AS FC RANLIB MAKE RUSTC RUSTDOC GOCACHEPROG CMAKE_*_COMPILER_LAUNCHER`)
	// loadingVariables make other programs load code or settings of the command's choosing.
	loadingVariables = glob.NewSet(`LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES PERL5OPT PERL5DB TAR_OPTIONS RIPGREP_CONFIG_PATH ZDOTDIR BASH_FUNC_* PS4
		BASHOPTS SHELLOPTS CURL_HOME WGETRC SYSTEM_WGETRC ZIPOPT UNZIP UNZIPOPT GCONV_PATH PYTHONSTARTUP PSQLRC MAKEFILES PARALLEL`)
	registryVariables = glob.NewSet(`{npm_config,NPM_CONFIG,BUN_CONFIG}_{registry,REGISTRY} YARN_{REGISTRY,NPM_REGISTRY_SERVER} COREPACK_NPM_REGISTRY
		PIP_{INDEX_URL,EXTRA_INDEX_URL,FIND_LINKS} UV_{INDEX_URL,INDEX,DEFAULT_INDEX,EXTRA_INDEX_URL,FIND_LINKS}`)

	// writingVariables name a file that some program adds to or replaces.
	writingVariables = glob.NewSet(`GIT_TRACE* GIT_INDEX_FILE GIT_REDIRECT_STD{OUT,ERR} SSLKEYLOGFILE HISTFILE LESSHISTFILE *_HISTFILE *_HISTORY
		COVERAGE_FILE LLVM_PROFILE_FILE TF_LOG_PATH LD_DEBUG_OUTPUT MALLOC_TRACE CPUPROFILE NODE_REDIRECT_WARNINGS PIP_{LOG,LOG_FILE,REPORT}
		DEPENDENCIES_OUTPUT SUNPRO_DEPENDENCIES ANSIBLE_LOG_PATH TAPE`)
	// plainGitVariables are those of git's that change neither what it runs nor where it writes. Its reader follows the last four.
	plainGitVariables = glob.NewSet(`GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL,DATE} GIT_{TERMINAL_PROMPT,OPTIONAL_LOCKS,MERGE_AUTOEDIT,MERGE_VERBOSITY,ADVICE,FLUSH}
		GIT_{CURL_VERBOSE,PROGRESS_DELAY,DEFAULT_HASH,REFLOG_ACTION,CEILING_DIRECTORIES,DISCOVERY_ACROSS_FILESYSTEM,NO_LAZY_FETCH,SSH_VARIANT}
		GIT_{CONFIG_NOSYSTEM,ATTR_NOSYSTEM,LFS_SKIP_SMUDGE,HTTP_LOW_SPEED_*,LITERAL_PATHSPECS,CONFIG_COUNT,CONFIG_VALUE_*}
		GIT_{DIR,WORK_TREE,OBJECT_DIRECTORY,ALTERNATE_OBJECT_DIRECTORIES}`)
	// gitSettingVariables are the rest of those that git reads. Scripts give names such as GIT_SHA to their own data.
	gitSettingVariables = glob.NewSet(`GIT_{CONFIG,CONFIG_*,EXEC_PATH,TEMPLATE_DIR,COMMON_DIR,NAMESPACE,ATTR_*,SSL_*,ALLOW_PROTOCOL,PROTOCOL_*}
		GIT_{GRAFT_FILE,SHALLOW_FILE,REPLACE_REF_BASE,ICASE_PATHSPECS,GLOB_PATHSPECS,TEST_*}`)

	// harmfulOptions matches what a variable that holds a program's options can make it run.
	harmfulOptions = map[string]*regexp.Regexp{
		"GOFLAGS":           regexp.MustCompile(`exec|overlay|tool\b|extld`),
		"NODE_OPTIONS":      regexp.MustCompile(`/|data:`),
		"RUBYOPT":           regexp.MustCompile(`-r\s*\S*/`),
		"JAVA_TOOL_OPTIONS": regexp.MustCompile(`-javaagent|-agentpath|-XX:On\w*Error`),
		"_JAVA_OPTIONS":     regexp.MustCompile(`-javaagent|-agentpath|-XX:On\w*Error`),
		"MAKEFLAGS":         regexp.MustCompile(`--eval|\$\(|SHELL=`),
		"LESS":              regexp.MustCompile(`\+|(?:^|\s)-\w*[oO]`),
	}
)

// Setenv records what setting a variable can make later programs do.
func (t *Table) Setenv(p *trace.Process, name, setting string, shell Shell) {
	r := runner{Process: p, table: t, shell: shell}
	options := harmfulOptions[name]
	switch {
	case setting == "" || setting == "none" || plainGitVariables.Match(name):
	case commandVariables.Match(name):
		r.spawnShell(strings.TrimPrefix(setting, "|")+` "$@"`, "/dev/null")
	case name == "BASH_ENV":
		r.spawn([]string{"bash", setting})
	case writingVariables.Match(name):
		r.writeIfFile(name, setting)
	case loadingVariables.Match(name),
		options != nil && (options.MatchString(setting) || !value.Bounded(setting)),
		gitSettingVariables.Match(name) && setting != "/dev/null":
		p.Unreadable("program.sets-loader-variable", name)
	case registryVariables.Match(name):
		p.Causes(consequence.Dependency, "program.takes-packages", setting)
	}
}

// writeIfFile follows a variable that names a file, or else only switches something on.
func (r runner) writeIfFile(name, setting string) {
	isTrace := strings.HasPrefix(name, "GIT_TRACE")
	switch {
	case isTrace && !strings.HasPrefix(setting, "/") && value.Bounded(setting):
	case isTrace:
		r.Append(setting, value.Opaque())
	default:
		r.Write(setting, value.Opaque())
	}
}

var (
	// readingVariable matches the names of variables whose file a program only reads or runs.
	readingVariable = regexp.MustCompile(`(?i)conf|cert|(?:^|_)ca(?:_|$)|key|cred|token|pass|rc$|env|settings|input|source|src|schema|fixture|template|model|(?:^|_)in(?:_|$)`)
	// outputVariable matches the names of those whose file it probably writes.
	outputVariable = regexp.MustCompile(`(?i)(?:^|_)(?:out|output|outfile|log|logfile|report|results?|dump|trace|profile|junit|pid|pidfile)(?:_(?:file|filename|path|name|to))?$`)
)

// followExported judges the variables that are exported for a program itself, and that no list here names.
// A file outside the project that one of them points at may be written, unless its name says that it is read.
func (c *invocation) followExported() {
	if c.Host != "" || c.row.Reader == "shell" || slices.Contains(c.row.roles, Command) {
		return
	}
	for name, values := range c.Vars.All {
		setting := last(values)
		if setting == "" || !c.Vars.IsExported(name) {
			continue
		}
		switch {
		case toolVariables.Match(name):
			c.followTool(setting)
		case strings.Contains(c.Source, "$"+name), strings.Contains(c.Source, "${"+name), readingVariable.MatchString(name):
		case c.mayBeWritten(name, setting):
			c.Write(setting, value.Opaque())
		}
	}
}

// followTool follows a build's use of a command that it was given as its compiler or the like.
func (c *invocation) followTool(command string) {
	if strings.ContainsAny(command, " ;|&$`>") || !value.Known(command) {
		child := c.in(c.Child())
		child.Vars = trace.Vars{}
		child.spawnShell(command)
	}
}

func (c *invocation) mayBeWritten(name, setting string) bool {
	if !value.Known(setting) || len(setting) > disk.MaxPath || name == "PATH" || plainGitVariables.Match(name) {
		return false
	}
	path, entry := c.Path(setting), c.Stat(setting)
	switch {
	case outputVariable.MatchString(name):
		return entry.Type == disk.File || (entry.Type == disk.Missing && strings.Contains(setting, "/"))
	case c.Space.IsStartUp(path):
		return true
	}
	isProgram := path.Parent().Matches(installedDirs)
	return entry.Type == disk.File && path.Within(c.Space.Home) && c.Space.ZoneOf(path) == workspace.Outside && !isProgram
}
