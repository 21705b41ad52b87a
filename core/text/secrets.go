package text

import (
	"regexp"
	"strings"
)

const (
	masked = "[masked]"
	// secretWord matches the part of a variable, field or flag name that says it holds a secret.
	secretWord = `(?:secret|token|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|signing|auth|master|encryption)[_-]?key)`
	// word matches one shell word or JSON string.
	word = `(?:\\"[^"]*\\"|"[^"]*"|'[^']*'|[^\s"'&;|]+)`
)

// knownKeys matches credentials that their issuers made recognisable.
var knownKeys = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)` +
	`|\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}` +
	`|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|npm_[A-Za-z0-9]{30,}|hf_[A-Za-z0-9]{30,}|pypi-[\w-]{30,}` +
	`|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)|\d{8,10}:AA[\w-]{30,}|hooks\.slack\.com/services/[\w/]+`)

// labelled matches secrets known by what stands before them. Group 1 and any group 2 stay.
var labelled = []*regexp.Regexp{
	regexp.MustCompile(`(?i)((?:authorization|cookie)\\?["']?\s*[:=]\s*\\?["']?(?:(?:bearer|basic|token)\s+)?)[^"'\\\n]+()`),
	regexp.MustCompile(`(?i)(\bbearer\s+)[\w.~+/=-]{8,}()`),
	regexp.MustCompile(`(?i)((?:` + secretWord + `[\w-]*|_(?:key|pass|pwd|auth))\\?["']?(?:\s*=\s*|:\s*))` + word + `()`),
	regexp.MustCompile(`(?i)([?&](?:key|sig|signature|auth)=)[^\s"'&]+()`),
	regexp.MustCompile(`(?i)(\s(?:--?[\w-]*` + secretWord + `|\w+_` + secretWord + `\w*|\S*:_authToken)\s+)` + word + `()`),
	regexp.MustCompile(`(://[^\s/:@]*:)[^\s/]+(@)`),
	regexp.MustCompile(`(\b(?:curl|http)\b[^\n|;]*\s(?:-[a-zA-Z]*u|--user|-a|--auth)[ =]?["']?[^\s:]*:)[^\s"']+()`),
	regexp.MustCompile(`(\b(?:mysql\w*|mariadb\S*)\b[^\n|;]*\s-p|\b(?:sshpass|login|mongo\w*)\b[^\n|;]*?\s-p\s*|\bredis-cli\b[^\n|;]*\s-a\s+)` + word + `()`),
	regexp.MustCompile(`(?i)(\b(?:password|identified by)\s+)'[^']*'()`),
}

// Mask replaces the secrets that it recognises in s.
func Mask(s string) string {
	s = knownKeys.ReplaceAllString(s, masked)
	lower := strings.ToLower(s)
	for _, hint := range labelHints {
		if strings.Contains(lower, hint) {
			for _, pattern := range labelled {
				s = pattern.ReplaceAllString(s, "${1}"+masked+"${2}")
			}
			break
		}
	}
	return s
}

// labelHints spare most commands the patterns above, each of which needs one of these.
var labelHints = []string{
	"auth", "cookie", "bearer", "secret", "token", "pass", "pwd", "credential", "key", "sig", "://",
	"curl", "http", "mysql", "mariadb", "login", "mongo", "redis", "identified",
}

// HasKey reports whether s holds a credential in a recognisable format.
func HasKey(s string) bool { return knownKeys.MatchString(s) }

var secretName = regexp.MustCompile(`(?i)(?:^|_|pg|api|auth)` + secretWord + `(?:_(?:key|id|base|access_key))?$|_(?:key|pass|pwd|pat)$`)

// IsSecretName reports whether an environment variable's name says that it holds a secret.
func IsSecretName(name string) bool { return secretName.MatchString(name) }

// MasksOnlyData reports whether someone who sees only Mask(command) still sees all that it runs.
// A substitution or a second command could hide in what looks like a secret.
func MasksOnlyData(command string) bool {
	shown := Mask(command)
	for _, syntax := range []string{"$(", "`", ";", "|", "&", ">", "\n"} {
		if strings.Count(shown, syntax) != strings.Count(command, syntax) {
			return false
		}
	}
	return true
}
