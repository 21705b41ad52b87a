package code

import (
	"regexp"
	"strconv"
	"strings"

	"gatekeeper/core/secret"
)

var (
	awkSyntax  = syntax{lineComment: "#", regexes: true, quotes: []string{`"`}}
	awkSystem  = regexp.MustCompile(`\bsystem\b`)
	awkPrint   = regexp.MustCompile(`\bprintf?\b[^;}\n]*`)
	awkGetline = regexp.MustCompile(`([^\s(|;{]+)\s*\|&?\s*getline|\bgetline\s*\w*\s*<\s*([^\s);]+)`)
	awkEnviron = regexp.MustCompile(`\bENVIRON\b(?:\[("\d+")\])?`)
)

// ReadAwk finds the commands that an awk program runs and the files that it opens.
// variables are those given with -v, as name=value.
func ReadAwk(source string, variables []string) Reading {
	for _, variable := range variables {
		name, setting, _ := strings.Cut(variable, "=")
		source += "\n" + name + "=" + strconv.Quote(setting)
	}
	e := newEvaluator(awkSyntax.skeleton(source), unknownEnvironment)
	var reading Reading
	add := func(act Act, call, expression string) {
		reading.Signs = append(reading.Signs, Sign{Act: act, Call: call, Args: []string{e.awkText(expression)}})
	}
	for _, match := range awkSystem.FindAllStringIndex(e.code, maxSigns) {
		args := e.argumentsAt(match[1])
		add(RunsShell, "system", strings.Join(args, ","))
	}
	for _, statement := range awkPrint.FindAllString(e.code, maxSigns) {
		statement = strings.ReplaceAll(statement, "||", "&&")
		if parts := splitOutside(statement, '|'); len(parts) > 1 {
			add(RunsShell, "print |", parts[1])
		} else if parts := splitOutside(statement, '>'); len(parts) > 2 {
			add(Appends, "print >>", parts[2])
		} else if len(parts) == 2 {
			add(Writes, "print >", parts[1])
		}
	}
	for _, match := range awkGetline.FindAllStringSubmatch(e.code, maxSigns) {
		if match[1] != "" {
			add(RunsShell, "getline", match[1])
		} else {
			add(Reads, "getline", match[2])
		}
	}
	for _, match := range awkEnviron.FindAllStringSubmatch(e.code, maxSigns) {
		if match[1] == "" || secret.IsSecretName(e.text(match[1])) {
			add(ReadsSecretVariable, "ENVIRON", match[1])
		}
	}
	return reading
}

// awkText evaluates an expression in which values side by side are joined.
func (e *evaluator) awkText(expression string) string {
	expression = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(expression), "("), ")")
	var joined strings.Builder
	for _, part := range awkOperand.FindAllString(expression+" ", -1) {
		joined.WriteString(e.text(part))
	}
	return joined.String()
}

var awkOperand = regexp.MustCompile(`"\d+"|[^\s"]+`)

// ReadSed finds the commands that a sed script runs and the files that it opens.
func ReadSed(script string) Reading {
	var reading Reading
	restOfLine := func(at int) (string, int) {
		end := at + upTo(script[at:], "\n")
		return strings.TrimSpace(script[at:end]), end
	}
	for i := 0; i < len(script); i++ {
		var argument string
		switch command := script[i]; command {
		case '/':
			i = pastDelimiter(script, i+1, '/', true)
		case '\\':
			if i+1 < len(script) {
				i = pastDelimiter(script, i+2, script[i+1], true)
			}
		case 's', 'y':
			if i+1 >= len(script) {
				break
			}
			delimiter := script[i+1]
			i = pastDelimiter(script, pastDelimiter(script, i+2, delimiter, command == 's')+1, delimiter, false)
			for i+1 < len(script) && strings.IndexByte("gpiImM0123456789", script[i+1]) >= 0 {
				i++
			}
			if i+1 < len(script) && script[i+1] == 'e' {
				reading.Signs = append(reading.Signs, Sign{Act: Evaluates, Call: "s///e"})
				i++
			}
		case 'a', 'i', 'c', '#':
			for argument, i = restOfLine(i); strings.HasSuffix(argument, `\`) && i < len(script); {
				argument, i = restOfLine(i + 1)
			}
		case ':', 'b', 't', 'T':
			i += min(upTo(script[i:], ";"), upTo(script[i:], "\n"))
		case 'w', 'W', 'r', 'R', 'e':
			argument, i = restOfLine(i + 1)
			act := map[byte]Act{'w': Writes, 'W': Writes, 'r': Reads, 'R': Reads, 'e': RunsShell}[command]
			if argument == "" {
				act = Evaluates
			}
			reading.Signs = append(reading.Signs, Sign{Act: act, Call: string(command), Args: []string{argument}})
		}
	}
	return reading
}

// pastDelimiter returns the index of the delimiter that ends a sed pattern or replacement.
func pastDelimiter(script string, from int, delimiter byte, isPattern bool) int {
	for i := from; i < len(script); i++ {
		switch {
		case script[i] == '\\':
			i++
		case script[i] == delimiter:
			return i
		case script[i] == '[' && isPattern:
			if end := strings.IndexByte(script[min(i+2, len(script)):], ']'); end >= 0 {
				i += end + 2
			}
		}
	}
	return len(script)
}
