package powershell

import (
	"path"
	"slices"
	"strings"

	"gatekeeper/core/engine/effect"
	"gatekeeper/core/engine/powershell/syntax"
	"gatekeeper/core/engine/trace"
	"gatekeeper/core/engine/value"
	"gatekeeper/core/workspace/glob"
)

// These names are matched without regard to case.
var (
	// describing are the properties of files and processes that are plain data.
	describing = glob.NewSet(`FullName Name BaseName Extension DirectoryName Path ProviderPath PSPath Length Count Mode Line
		LineNumber Filename Id ProcessName Source Version Value Matches *Time *TimeUtc OwningProcess PSIsContainer Exists`)
	// computing are the methods that only return a value, whatever they are called on.
	computing = glob.NewSet(`To{String,Lower*,Upper*,CharArray,Array,List,*Time,*String} Trim* Pad{Left,Right} Substring
		Split {,Last}IndexOf* Contains* {Starts,Ends}With Equals CompareTo Normalize IsMatch Match Matches NextMatch Peek
		Subtract Next Add{Days,Hours,Minutes,Seconds,Months,Years}
		Get{Type,Enumerator,Bytes,String,HashCode,Methods,Method,Properties,Members,Parameters,EnumNames,Value,Attribute} ComputeHash
		Select{Nodes,SingleNode} ReadToEnd ReadLine Dispose Close WaitForExit Find FindAll`)
	// changing are the methods that change only the text, collection or stopwatch that they are called on.
	changing = glob.NewSet(`Add AddRange Append AppendLine AppendFormat Insert Remove RemoveAt Clear Enqueue Dequeue Push
		Pop Sort Reverse Replace Start Stop Restart Reset`)
	fileTimes = glob.NewSet(`{LastWrite,LastAccess,Creation}Time{,Utc} IsReadOnly Attributes`)
	// settings are the static properties that only change how this process prints or connects.
	settings = glob.NewSet(`console::*{encoding,color} console::title net.servicepointmanager::securityprotocol`)
)

const staticAccess = "::"

// ownerOf returns whose member an access names. After a type, a dot leads to the type's description, and from there to anything.
func ownerOf(access *syntax.Node, left *object) *object {
	if left.kind == typeKind && access.Text != staticAccess {
		return &object{text: value.Unknown, acts: true}
	}
	return left
}

func (in *interpreter) property(owner *object, name string) *object {
	switch {
	case owner.kind == typeKind:
		return in.staticProperty(owner.text, strings.ToLower(name))
	case owner.kind == listKind && value.IsSecret(owner.text) && !isSize(name): // the property may leave the secrets out
		return in.each(owner, func(item *object) *object { return propertyOf(item, name) })
	}
	return propertyOf(owner, name)
}

func isSize(name string) bool {
	return strings.EqualFold(name, "count") || strings.EqualFold(name, "length")
}

func propertyOf(owner *object, name string) *object {
	name = strings.ToLower(name)
	var result *object
	switch {
	case owner.fields[name] != nil:
		return owner.fields[name]
	case isSize(name):
		return someNumber()
	case owner.kind == nullKind:
		return null
	case owner.kind == listKind:
		result = owner.mapped(func(item *object) *object { return propertyOf(item, name) })
	case owner.kind == tableKind && name == "keys":
		return texts(owner.spelt).some()
	case owner.kind == tableKind && name == "values":
		return list(owner.inner()...).some()
	case owner.kind == fileKind && owner.path.Bounded():
		result = fileProperty(owner, name)
	case owner.kind == fileKind && name == "fullname":
		return text(owner.text)
	case owner.text == value.Token:
		return someNumber()
	default:
		result = derived(owner)
	}
	result.acts = result.acts && !describing.MatchFolded(name)
	return result
}

func fileProperty(f *object, name string) *object {
	leaf := f.path.Name()
	switch name {
	case "fullname", "path", "providerpath", "pspath":
		return text(f.text)
	case "name", "pschildname":
		return text(leaf)
	case "extension":
		return text(path.Ext(leaf))
	case "basename":
		if f.isDir {
			return text(leaf)
		}
		return text(strings.TrimSuffix(leaf, path.Ext(leaf)))
	case "directoryname":
		return text(f.path.Parent().System())
	case "directory", "parent":
		return file(f.path.Parent(), true)
	case "psiscontainer":
		return truthOf(f.isDir).object()
	}
	if strings.Contains(name, "time") {
		return someNumber()
	}
	return derived(f)
}

func (in *interpreter) setMember(owner *object, name string, o *object) {
	key := strings.ToLower(name)
	switch {
	case owner.kind == typeKind && settings.Match(owner.text+"::"+key):
	case owner.kind == tableKind && value.Known(name):
		old := owner.fields[key]
		if old == nil {
			owner.spelt = append(owner.spelt, name)
		}
		if in.branches > 0 || len(in.exits) > 0 {
			o = either(old, o)
		}
		if old == nil || !old.looksLike(o) {
			in.changes++
		}
		owner.fields[key], owner.text = o, value.Derived(owner.text, o.text)
		owner.acts, owner.holdsCode = owner.acts || o.acts, owner.holdsCode || o.holdsCode
	case owner.acts && fileTimes.MatchFolded(name):
		in.onPaths(owner, false, func(name string) { in.Store(name, effect.Write{Mode: effect.Attributes}) })
	case (owner.acts && owner.kind != listKind) || owner.kind == typeKind || owner.kind == clientKind:
		in.unread("." + name)
	default:
		in.changes += owner.settledIfShort().blur(o, map[*object]bool{})
	}
}

func (in *interpreter) method(owner *object, name string, args []*object) *object {
	in.Spend()
	key := strings.ToLower(name)
	switch {
	case owner.kind == typeKind:
		return in.static(owner.text, key, args)
	case owner.kind == clientKind:
		return in.static("net.webclient", key, args)
	case key == "foreach" && len(args) > 0 && args[0].kind == textKind:
		return in.memberOfEach(owner, args[0].text, args[1:])
	case key == "foreach" && len(args) == 1:
		return in.each(owner, func(item *object) *object { return in.with(item, args[0]) })
	case key == "where" && len(args) == 1:
		return in.filter(owner, func(item *object) truth { return in.with(item, args[0]).settled().truth() })
	case key == "invoke" && owner.kind == blockKind:
		return in.invoke(owner, splatted(list(args...)), nil, false)
	case key == "getenumerator" && owner.kind == tableKind:
		return texts(owner.spelt).mapped(func(key *object) *object {
			return table(map[string]*object{"key": key, "name": key, "value": propertyOf(owner, key.text)})
		})
	case owner.kind == listKind && (owner.unwraps || owner.acts) && !isListMethod(key):
		return in.each(owner, func(item *object) *object { return in.method(item, name, args) })
	case owner.kind == fileKind && fileMethods[key] != "":
		return in.static("io.file", fileMethods[key], append([]*object{owner}, args...))
	}
	computed := in.followBlocks(derived(owner), args)
	all := append([]*object{owner, computed}, args...)
	switch {
	case key == "tostring" && len(args) == 0 && owner.isScalar():
		return reworked(owner.text, owner)
	case key == "tostring" && len(args) == 1:
		return formatted(owner, args[0].text)
	case owner.kind == textKind && (computing.MatchFolded(name) || changing.MatchFolded(name)):
		return textMethod(owner, key, args)
	case owner.text == value.Token && strings.HasPrefix(key, "add"):
		return someNumber()
	case computing.MatchFolded(name):
		return derived(all...)
	case changing.MatchFolded(name) && (!owner.acts || strings.HasPrefix(key, "add")):
		if key != "replace" {
			in.changes += owner.blur(derived(args...), map[*object]bool{})
		}
		return derived(all...)
	case strings.HasPrefix(key, "invoke") && value.IsDownloaded(derived(all...).text):
		in.RunsText(value.Downloaded)
	}
	return in.unread("." + name + "()")
}

// isListMethod reports whether a list has a method of its own. Any other is called on each item.
func isListMethod(name string) bool {
	return (changing.MatchFolded(name) && name != "replace") || name == "contains" || name == "indexof"
}

// fileMethods gives the static method that does the same as each method of a file or folder.
var fileMethods = map[string]string{"delete": "delete", "copyto": "copy", "moveto": "move"}

func textMethod(s *object, name string, args []*object) *object {
	unsure := someText(append([]*object{s}, args...)...)
	if slices.Contains([]string{"contains", "startswith", "endswith", "equals"}, name) {
		return textTest(s, name, args).object()
	}
	if name == "split" {
		unsure = derived(unsure)
	}
	if !value.Bounded(s.text) || slices.ContainsFunc(args, func(arg *object) bool { return arg.kind != textKind || !value.Known(arg.text) }) {
		return unsure
	}
	switch {
	case name == "trim" && len(args) == 0:
		return reworked(strings.TrimSpace(s.text), s)
	case !value.Known(s.text):
	case name == "tolower":
		return reworked(strings.ToLower(s.text), s)
	case name == "toupper":
		return reworked(strings.ToUpper(s.text), s)
	case name == "trimend" && len(args) == 1:
		return reworked(strings.TrimRight(s.text, args[0].text), s)
	case name == "replace" && len(args) == 2 && args[0].text != "" && strings.Count(s.text, args[0].text)*len(args[1].text) < trace.MaxScript:
		return reworked(strings.ReplaceAll(s.text, args[0].text, args[1].text), s)
	case name == "split" && len(args) == 1 && len(args[0].text) == 1:
		parts := texts(strings.Split(s.text, args[0].text))
		parts.from = s.from
		return parts
	}
	return unsure
}

func textTest(s *object, name string, args []*object) truth {
	if len(args) != 1 || args[0].kind != textKind || !plainText.MatchString(s.text+args[0].text) || strings.Contains(args[0].text, `\`) {
		return maybe
	}
	tests := map[string]func(s, part string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix}
	if tests[name] == nil {
		return maybe
	}
	return truthOf(tests[name](s.text, args[0].text))
}
