package code

// Lua reads Lua programs. Only its libraries os, io, package and debug reach beyond the process.
var Lua = &Language{
	Name:   "Lua",
	syntax: syntax{lineComment: "--", quotes: []string{`"`, `'`}},
	rules: []rule{
		calls(runs, `\b(?:os\.execute|io\.popen)\b`),
		calls(RunsFile, `\b(?:dofile|loadfile)\(`),
		calls(Deletes, `\bos\.remove\b`),
		calls(Moves, `\bos\.rename\b`),
		calls(opens, `\bio\.(?:open|lines|input)\b`),
		calls(Writes, `\bio\.output\b`),
		calls(Imports, `\brequire\b[ (]*("\d+")`),
		calls(ReadsSecretVariable, `\bos\.getenv\(("\d+")`),
		// The last is a long string that holds a quote or a comment's mark, which would put the reading out of step.
		calls(Evaluates, `\b(?:load|loadstring|_G|_ENV|getfenv|package|debug)\b|\b(?:os|io)\s*(?:[^.\w\s]|\n|$)`+
			`|\brequire\b[ (]*[^ ("]|\b(?:dofile|loadfile)\b(?:[^(]|$)|\[=*\[[^\]]*(?:"|$)`),
	},
}
