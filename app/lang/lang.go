// Package lang translates the windows, the tray and notifications. English text is its own key.
package lang

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"gatekeeper/assets"
	"gatekeeper/core/settings"
)

var chinese atomic.Bool

// Use sets the language. "auto" follows the locale.
func Use(language settings.Language) {
	locale := cmp.Or(os.Getenv("LANGUAGE"), os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	chinese.Store(language == "zh" || (language == "auto" && strings.HasPrefix(locale, "zh")))
}

// IsEnglish reports whether text is left as it is.
func IsEnglish() bool { return !chinese.Load() }

var catalogue = sync.OnceValue(func() map[string]string {
	var entries map[string]string
	_ = json.Unmarshal(assets.Chinese, &entries) // embedded, and checked by the tests
	return entries
})

// T translates a whole label or sentence.
func T(english string) string {
	if IsEnglish() {
		return english
	}
	return cmp.Or(catalogue()[english], english)
}

// template is an engine sentence with {1}, {2} and so on where its specifics go.
type template struct {
	english *regexp.Regexp
	chinese string
}

var (
	slot = regexp.MustCompile(`\\?\{#?(\d)\\?\}`)
	// frame matches a template that goes around a whole sentence, and restOfList what ends a list of names.
	frame      = regexp.MustCompile(`^\{1\}([.:;] | · )`)
	restOfList = regexp.MustCompile(` and (\d+) more$`)
	templates  = sync.OnceValue(func() []template {
		var all []template
		for _, english := range slices.SortedFunc(maps.Keys(catalogue()), func(a, b string) int { return cmp.Or(rank(b)-rank(a), strings.Compare(a, b)) }) {
			if slot.MatchString(english) {
				all = append(all, template{regexp.MustCompile("^" + slot.ReplaceAllString(regexp.QuoteMeta(english), "(.+?)") + "$"), catalogue()[english]})
			}
		}
		return all
	})
)

// rank has frames tried first, and otherwise the longest and so most specific template.
func rank(template string) int {
	if frame.MatchString(template) {
		return longestFinding + len(template)
	}
	return len(template)
}

// longestFinding bounds the work, since an agent chooses how long a sentence is.
const longestFinding = 5000

// Finding translates one of the engine's sentences, which agents and the log get in English.
// Names in it stay as they are; a slot written {#1} in the translation holds more words to translate.
func Finding(english string) string {
	if translated := T(english); IsEnglish() || translated != english || len(english) > longestFinding {
		return translated
	}
	for _, t := range templates() {
		if specifics := t.english.FindStringSubmatch(english); specifics != nil {
			return slot.ReplaceAllStringFunc(t.chinese, func(place string) string {
				n, _ := strconv.Atoi(strings.Trim(place, "{#}"))
				if strings.Contains(place, "#") {
					return Finding(specifics[n])
				}
				return restOfList.ReplaceAllString(specifics[n], strings.Replace(T("(and %d more)"), "%d", "${1}", 1))
			})
		}
	}
	return english
}
