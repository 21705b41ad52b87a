package powershell

import (
	"path"
	"strings"

	"gatekeeper/core/engine/programs"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/engine/windows"
	"gatekeeper/core/workspace/abs"
	"gatekeeper/core/workspace/disk"
)

// mostListed bounds the entries that one listing looks at.
const mostListed = 20_000

// listing is one walk through folders. It holds no process, so it can be done when its result is first needed.
type listing struct {
	view  disk.View
	keeps func(name string, isDir bool) bool
	// depth is how many levels of folders to enter below the first.
	depth      int
	seesHidden bool
	// secretsUnder names the files that must not be lost among those that there is no time for.
	secretsUnder func(abs.Path) []abs.Path
}

func (c invocation) listing() listing {
	keepsName, onlyFiles, onlyDirs := c.nameFilter(), c.is("file") == yes, c.is("directory") == yes
	l := listing{view: c.Disk, seesHidden: c.has("force") || c.has("hidden") || c.has("attributes"), secretsUnder: c.Space.Secrets().Under}
	l.keeps = func(name string, isDir bool) bool {
		return keepsName(name) && (!isDir || !onlyFiles) && (isDir || !onlyDirs)
	}
	if depth, isKnown := c.arg("depth").integer(); isKnown {
		l.depth = depth
	} else if c.is("recurse") != no || c.has("depth") {
		l.depth = mostListed
	}
	return l
}

// under lists what is in a folder, nearest first.
func (l listing) under(top abs.Path) []*object {
	type folder struct {
		path  abs.Path
		depth int
	}
	var found []*object
	for seen, todo := 0, []folder{{top, 0}}; len(todo) > 0; todo = todo[1:] {
		if seen > mostListed {
			for _, secret := range l.secretsUnder(top) {
				if l.keeps(secret.Name(), false) {
					found = append(found, file(secret, false))
				}
			}
			return append(found, anyFileIn(top))
		}
		at := todo[0]
		if l.view.Lookup(at.path.Join("any file")).Type != disk.Missing { // the call put unnamed files here
			found = append(found, anyFileIn(at.path))
		}
		for _, name := range l.view.List(at.path) {
			seen++
			if name == ".git" && !l.seesHidden {
				continue
			}
			inner := at.path.Join(name)
			isDir := l.view.Lookup(inner).Type == disk.Dir
			if l.keeps(name, isDir || l.view.Lookup(l.view.Resolve(at.path, name, true)).Type == disk.Dir) {
				found = append(found, file(inner, isDir))
			}
			if isDir && at.depth < l.depth {
				todo = append(todo, folder{inner, at.depth + 1})
			}
		}
	}
	return found
}

func anyFileIn(folder abs.Path) *object { return file(folder.Join(value.Unknown), false) }

func files(items func() []*object) *object {
	o := lazyList(items)
	o.acts, o.unwraps = true, true
	return o
}

func readChildren(c invocation) *object {
	if c.paths().kind == nullKind {
		c.bound["path"] = text(".")
	}
	found := []*object{c.onOtherDrives()}
	for _, item := range c.within(c.paths()) {
		if driveOf(item) == "" {
			found = append(found, c.children(item))
		}
	}
	if c.is("name") == no {
		return output(found...)
	}
	if c.has("recurse") || c.has("depth") {
		return derived()
	}
	return c.property(output(found...), "name")
}

func (c invocation) children(item *object) *object {
	l, name := c.listing(), c.fileName(item.text)
	isPattern := item.kind != fileKind && !c.has("literalpath") && strings.ContainsAny(name, "*?[")
	// With -Recurse, a last part that names no folder is looked for at every depth.
	folder, leaf := path.Split(name)
	searches := l.depth > 0 && item.kind != fileKind && value.Known(name)
	if searches && c.Stat(name).Type != disk.Dir && c.Stat(folder+".").Type == disk.Dir {
		keeps, matches := l.keeps, wildcard(leaf, true)
		l.keeps = func(name string, isDir bool) bool { return matches(name) && keeps(name, isDir) }
		name, isPattern = folder+".", false
	}
	names := []string{name}
	if isPattern {
		names = windows.Expand(c.Process, name)
	}
	var found []*object
	for _, name := range names {
		top, entry := c.Path(name), c.Stat(name)
		switch {
		case !top.Known() || c.Host != "" || (entry.Type == disk.Missing && !isPattern && c.RanCode()):
			found = append(found, anyFileIn(top))
		case entry.Type == disk.Missing && strings.HasPrefix(name, "/") && !strings.ContainsAny(name, "*?["):
			found = append(found, file(top, true).some()) // it may be a drive that is not mounted here
		case entry.Type == disk.Dir && (!isPattern || l.depth > 0):
			found = append(found, files(func() []*object { return l.under(top) }))
		case entry.Type != disk.Missing && l.keeps(path.Base(name), entry.Type == disk.Dir) && (l.seesHidden || top.Name() != ".git"):
			found = append(found, c.fileAt(name))
		}
	}
	if c.RanCode() || c.has("attributes") || c.has("hidden") {
		return output(found...).some()
	}
	return output(found...)
}

func (in *interpreter) fileAt(name string) *object {
	return file(in.Disk.Resolve(in.Dir, name, false), in.Stat(name).Type == disk.Dir)
}

func readItem(c invocation) *object {
	found := []*object{c.onOtherDrives()}
	for _, name := range c.files() {
		found = append(found, c.fileAt(name))
	}
	return output(found...)
}

// onOtherDrives returns what the cmdlet reads from the environment, the registry and the like.
func (c invocation) onOtherDrives() *object {
	var found []*object
	for _, item := range c.paths().elements() {
		switch drive := driveOf(item); {
		case drive == "env:":
			found = append(found, c.environment(otherDrive.ReplaceAllString(item.text, "")))
		case drive != "":
			found = append(found, &object{text: drive + "/" + value.Unknown, acts: true})
		}
	}
	return output(found...)
}

// environment returns the variables whose names match. The commonest secrets stand for those that are set.
func (in *interpreter) environment(pattern string) *object {
	entry := func(name, setting string) *object {
		return table(map[string]*object{"name": text(name), "key": text(name), "value": text(setting)})
	}
	found := []*object{entry(value.Unknown, windows.Getenv(in.Process, strings.Trim(pattern, "*")))}
	for name := range strings.FieldsSeq(strings.ReplaceAll(programs.CommonSecrets, "=", "")) {
		if pattern == "" || wildcard(pattern, true)(name) {
			found = append(found, entry(name, value.Secret))
		}
	}
	if pattern != "" && !strings.Contains(pattern, "*") {
		return found[0]
	}
	if pattern != "" && !programs.IsPlainVariable(strings.Trim(pattern, "*")) {
		found = append(found, entry(value.Unknown, value.Secret))
	}
	return output(found...).some()
}
