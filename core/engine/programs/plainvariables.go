package programs

import (
	"regexp"
	"slices"
	"strings"

	"gatekeeper/core/secret"
	"gatekeeper/core/workspace/glob"
)

// This file tells which searches of an environment, or of a container's description, print no secret.
// Any name may begin that of a secret, as POSTGRES does, so only those that are known not to are plain.

// CommonSecrets is what any environment may hold.
const CommonSecrets = "API_KEY=\nGITHUB_TOKEN=\nAWS_SECRET_ACCESS_KEY=\nDB_PASSWORD=\nOPENAI_API_KEY=\nANTHROPIC_API_KEY=\nNPM_TOKEN=\nSTRIPE_SECRET_KEY=\n" +
	"DATABASE_URL=\nAUTH_TOKEN=\nGOOGLE_APPLICATION_CREDENTIALS=\nSLACK_BOT_TOKEN=\nPRIVATE_KEY=\nGH_TOKEN=\nHF_TOKEN=\n" +
	"POSTGRES_PASSWORD=\nMYSQL_ROOT_PASSWORD=\nJWT_SECRET=\n"

// plainVariables are matched without regard to case.
var plainVariables = glob.NewSet(`*{PATH,HOME,DIR,_ROOT,GOROOT,PREFIX,PORT,PORTS,HOST,HOSTNAME,LEVEL,VERSION,MODE,REGION,PROFILE,OPTIONS,OPTS,FLAGS,PROXY,SOCK,DEBUG}
	*_{ENV,USER,USERNAME,NAME,DB,ENABLED,TIMEOUT,THREADS} USER LOGNAME SHELL SHLVL PWD TERM* COLOR* *COLOR LANG LANGUAGE LOCALE LC LC_* TZ TMP TEMP EDITOR PAGER
	DISPLAY WAYLAND XDG XDG_* DBUS WSL TMUX CI NODE NVM PYTHON PYENV CONDA VIRTUAL VENV JAVA JDK RUST RUSTUP CUDA LD_* DYLD CC CXX CGO GO{OS,ARCH,BIN,CACHE,TOOLCHAIN}
	IPAddress Gateway Subnet MacAddress HostIp Network Networks Aliases Status State Running Restarting RestartCount RestartPolicy Health
	ExitCode OOMKilled StartedAt FinishedAt Created Pid Image Architecture Platform Memory Mounts Binds Volumes Source Destination
	Replicas ReplicaCount Tag`)

// IsPlainVariable reports whether the variables and fields that have a word in their names can be shown.
func IsPlainVariable(word string) bool { return plainVariables.MatchFolded(word) }

var (
	// onlyNames matches a pattern that is no more than a choice of words.
	onlyNames = regexp.MustCompile(`^(?:[\w^$()|=":\s]|\\[|()b<>])*$`)
	// wholeNames matches one that takes each word as far as its "=".
	wholeNames = regexp.MustCompile(`^\^?\\?\(\w+(?:\\?\|\w+)*\\?\)=$`)
	searchWord = regexp.MustCompile(`(\w+)(=?)`)
)

func picksPlainVariables(pattern string) bool {
	words := searchWord.FindAllStringSubmatch(strings.ReplaceAll(pattern, `\b`, ""), -1)
	return onlyNames.MatchString(pattern) && !slices.ContainsFunc(words, func(word []string) bool {
		isWhole := word[2] == "=" || wholeNames.MatchString(pattern)
		return !IsPlainVariable(word[1]) && (!isWhole || secret.IsSecretName(word[1]))
	})
}

// findsSecrets reports whether a search may print a secret, or the lines after the heading of a list of them.
func (s search) findsSecrets(matcher *regexp.Regexp) bool {
	printsMore := s.has("-A", "--after-context", "-C", "--context")
	switch {
	case s.inverted(), matcher.MatchString(CommonSecrets):
		return true
	case printsMore && matcher.MatchString("\"Env\": [\n\"Config\": {\nenv:\ndata:\nkind: Secret"):
		return true
	}
	return slices.ContainsFunc(s.patterns, func(pattern string) bool { return !picksPlainVariables(pattern) })
}
