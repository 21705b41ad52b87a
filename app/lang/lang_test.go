package lang_test

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gatekeeper/app/lang"
	"gatekeeper/assets"
)

func inChinese(t *testing.T) map[string]string {
	t.Helper()
	lang.Use("zh")
	t.Cleanup(func() { lang.Use("en") })
	var catalogue map[string]string
	if err := json.Unmarshal(assets.Chinese, &catalogue); err != nil {
		t.Fatal(err)
	}
	return catalogue
}

func TestTheLocalePicksTheLanguage(t *testing.T) {
	t.Cleanup(func() { lang.Use("en") })
	for _, name := range []string{"LANGUAGE", "LC_ALL", "LC_MESSAGES"} {
		t.Setenv(name, "")
	}
	for locale, want := range map[string]string{"zh_CN.UTF-8": "拒绝", "en_GB.UTF-8": "Reject", "C": "Reject", "": "Reject"} {
		t.Setenv("LANG", locale)
		if lang.Use("auto"); lang.T("Reject") != want {
			t.Errorf("in the locale %q the label is %q", locale, lang.T("Reject"))
		}
	}
}

// inspectApp visits the syntax of the app's own code.
func inspectApp(t *testing.T, visit func(path string, node ast.Node) bool) {
	t.Helper()
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err == nil {
			ast.Inspect(file, func(node ast.Node) bool { return visit(filepath.ToSlash(path), node) })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func literal(node ast.Node) string {
	if basic, ok := node.(*ast.BasicLit); ok && basic.Kind == token.STRING {
		value, _ := strconv.Unquote(basic.Value) // the parser has checked it
		return value
	}
	return ""
}

func TestEveryLabelIsTranslated(t *testing.T) {
	catalogue, labels := inChinese(t), 0
	words := regexp.MustCompile(`^[A-Z][a-z]+\b`)
	// Titles stay the same in every language, so that window rules can match them.
	names := []string{"Gatekeeper", "Gatekeeper approval", "Gatekeeper task", "Gatekeeper undo", "English"}
	inspectApp(t, func(path string, node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok {
			if name, ok := call.Fun.(*ast.SelectorExpr); ok && name.Sel.Name == "T" && literal(call.Args[0]) != "" {
				if labels++; catalogue[literal(call.Args[0])] == "" {
					t.Errorf("%s: assets/translations/zh.json lacks %q", path, literal(call.Args[0]))
				}
				return false
			}
		}
		folder, text := filepath.Base(filepath.Dir(path)), literal(node)
		isTitle := folder == "notice" && catalogue[text] != ""
		if slices.Contains([]string{"window", "tray", "steer", "notice"}, folder) && words.MatchString(text) && !slices.Contains(names, text) && !isTitle {
			t.Errorf("%s: %q is shown without lang.T", path, text)
		}
		return true
	})
	if labels < 100 {
		t.Errorf("only %d labels were found", labels)
	}
}

func TestTranslationsKeepTheirSlots(t *testing.T) {
	verb, slot := regexp.MustCompile(`%[\d.]*[a-z]`), regexp.MustCompile(`\{\d\}`)
	slots := func(text string) []string {
		return append(verb.FindAllString(text, -1), slices.Sorted(slices.Values(slot.FindAllString(strings.ReplaceAll(text, "{#", "{"), -1)))...)
	}
	for english, chinese := range inChinese(t) {
		if !slices.Equal(slots(english), slots(chinese)) {
			t.Errorf("%q became %q", english, chinese)
		}
	}
}

func TestNamesInAFindingStayAsTheyAre(t *testing.T) {
	inChinese(t)
	for english, want := range map[string]string{
		"deletes 2 files that git cannot bring back: read, {1} %s":                           "删除 2 个文件，git 无法恢复：read, {1} %s",
		"deletes 1 file that git cannot bring back: secret":                                  "删除 1 个文件，git 无法恢复：secret",
		"claude · shop: stops Gatekeeper":                                                    "claude · shop：停止 Gatekeeper",
		"deletes 9 files that git cannot bring back: a, b and 7 more. User manually denied.": "删除 9 个文件，git 无法恢复：a, b（另有 7 项）。你手动拒绝了此调用。",
		"a sentence that nobody has translated":                                              "a sentence that nobody has translated",
	} {
		if got := lang.Finding(english); got != want {
			t.Errorf("%q became %q", english, got)
		}
	}
}
