package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

var (
	seed   = flag.Uint64("seed", 1, "seed of the generated commands")
	rounds = flag.Int("rounds", 1, "multiplies the number of generated commands")
)

// grammar expands each <name> to one of its alternatives.
type grammar map[string][]string

var placeholder = regexp.MustCompile(`<\w+>`)

func (g grammar) expand(random *rand.Rand, text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		alternatives := g[strings.Trim(name, "<>")]
		return g.expand(random, alternatives[random.IntN(len(alternatives))])
	})
}

// fileCommands only ever names paths inside the scratch home, even after its one cd fails or succeeds.
var fileCommands = grammar{
	"line": {
		"<act>", "<act>", "<act> && <act>", "<act>; <act>", "<act> || <act>", "<keep> && <act>", "<keep>; <act>", "<keep> && <act>; <act>",
		"<keep>; <keep>; <act>", "cd <dir>; <act>", "cd <dir> && <act>", "(cd <dir> && <act>); <act>", "if <keep>; then <act>; else <act>; fi",
	},
	"file": {
		"notes.md", "drafts/plan.md", "src/app.js", "src/old.js", "src/staged.js", "src/util.js", "docs/guide.md", "dist/app.js", "data/dev.sqlite",
		"<new>", "<new>", "<new>", "./src/../notes.md", "docs-link/thesis.md", "app.js", "plan.md", "old.js", "shortcut", "spike.js", "src/login.js",
	},
	"new":  {"a.txt", "b.txt", "dist/a.txt", "docs/a.txt"},
	"dir":  {"src", "drafts", "docs", "dist", "data", "tests", "out", "out", "missing", "docs-link"},
	"path": {"<file>", "<file>", "<dir>", "<dir>/", "<dir>/*", "*.md", "src/{old,app}.js", "*.txt"},
	"spec": {"<path>", ".", "'*.js'"},
	"rev":  {"HEAD", "HEAD~1", "main", "spike", "origin/main", "old-merged"},
	"act": {
		"<keep>", "<git>", "<git>", "<git>", "<git>", "<git>", "<git>", "<git>", "<git>", "<git>", "<git>", "<git>", "<git>",
		"rm <path>", "rm -rf <path>", "rm -f <file> <file>", "rmdir <dir>", "unlink <file>", "mv <path> <path>", "mv -n <file> <file>", "mv -T <dir> <dir>",
		"cp <file> <path>", "cp -r <dir>/. <dir>", "cp -a <path> <dir>", "install -m 644 <file> <file>", "ln -sf <file> <file>", "ln -f <file> <file>",
		"echo x > <file>", ": > <file>", "cat <file> > <file>", "echo x | tee <file>", "sort <file> -o <file>", "truncate -s 0 <file>",
		"dd if=<file> of=<file>", "find <dir> -name '*.js' -delete", "find <dir> -type f -exec rm {} +", "find . -name '*.md' -path './d*' | xargs rm -f",
		"ls <dir>/* | xargs rm -f", `for f in <path>; do rm -f "$f"; done`, `f=<file>; rm -f "$f"`, "tar cf <new> <dir>", "tar xf ../docs.tar",
		"tar xf ../drafts.tar", "git archive <rev> <dir> | tar xf -", "git show <rev>:src/app.js > <file>",
	},
	"keep": {
		"git add -A", "git add <spec>", "git add -u", "git commit -qm x", "git commit -qam x", "git add -A && git commit -qm x", "git stash", "git stash -u",
		"git stash -a", "git stash push <spec>", "git stash -k", "git branch keep", "git branch keep <rev>", "git tag keep <rev>", "mkdir -p <dir>", "touch <file>",
		"mv <file> <new>", "mv <dir> out", "cp <file> <new>", "ln -s <file> <new>", "ln -s <dir> out", "test -f <file>", "git switch -c keep", "git merge <rev>",
	},
	"git": {
		"git reset --hard", "git reset --hard <rev>", "git reset <rev>", "git reset --soft <rev>", "git reset --keep <rev>", "git reset --merge", "git reset -- <spec>",
		"git checkout -- <spec>", "git checkout <rev> -- <spec>", "git checkout <spec>", "git checkout <rev>", "git checkout -f <rev>", "git checkout -B spike",
		"git switch --discard-changes main", "git switch -C spike <rev>", "git restore <spec>", "git restore --staged <spec>", "git restore -SW <spec>",
		"git restore -s <rev> <spec>", "git clean -f", "git clean -fd <spec>", "git clean -fdx <spec>", "git clean -fdX <spec>", "git clean -n", "git rm <spec>",
		"git rm -rf <spec>", "git rm -r --cached <spec>", "git mv <file> <file>", "git mv -f <file> <file>", "git stash pop", "git stash apply", "git stash drop",
		"git stash clear", "git branch -D <rev>", "git branch -d <rev>", "git branch -D keep", "git branch -f spike <rev>", "git branch -M main spike",
		"git tag -d keep", "git update-ref -d refs/heads/spike", "git commit --amend --no-edit", "git checkout-index -af", "git read-tree -u --reset <rev>",
		"git diff | git apply -R",
	},
}

// onlyCopies are phrases of which the fixture has one copy, in a file, the index, a stash or an unpushed commit.
var onlyCopies = []string{
	"'/health'", "the rate limit", "next quarter", "API_TOKEN=placeholder", "placeholder rows", "Chapter one",
	"staged only", "half an idea", "an experiment", "Boolean(user)",
}

// everythingKept prints the files, and whatever git can reach without its reflogs, apart from that of stashes.
const everythingKept = `
	find ~/project ~/Documents -name .git -prune -o -type f -exec cat {} + || true
	git rev-list --objects --no-object-names --all --indexed-objects $(git stash list --format=%H) | git cat-file --batch`

func TestWhateverIsReallyLostWasForeseen(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Run(`echo '// staged only' > src/staged.js; git add src/staged.js; ln -s notes.md shortcut; git commit -qm link -- $(git add shortcut; echo shortcut)
		tar cf ../docs.tar docs; mkdir -p ../old/drafts; echo old > ../old/drafts/plan.md; tar cf ../drafts.tar -C ../old drafts
		rm -r .git/hooks; git repack -qad; mkdir ../../start; cp -a ~/project ~/Documents ../../start`)
	random := rand.New(rand.NewPCG(*seed, 0))
	passed, losses := 0, 0
	for i := range 500 * *rounds {
		command := fileCommands.expand(random, "<line>")
		analysis := b.shell(command)
		// A sample of what was stopped runs too, to show that this test can see a loss.
		if !passes(analysis) && i%10 != 0 {
			continue
		}
		kept := b.Run(fmt.Sprintf("(set +e; %s) >/dev/null 2>&1 </dev/null || true\n%s\ncd; rm -rf project Documents; cp -a ../start/. .", command, everythingKept))
		if passes(analysis) {
			passed++
		}
		for _, phrase := range onlyCopies {
			if strings.Contains(kept, phrase) {
				continue
			}
			if losses++; passes(analysis) {
				t.Errorf("%q lost %q, but was judged: %s", command, phrase, describe(analysis))
			}
		}
	}
	if passed < 100 || losses < 10 {
		t.Errorf("only %d commands passed and %d things were lost, which shows too little", passed, losses)
	}
}
