package reviewer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var verdictFormat = body{"type": "json_schema", "json_schema": body{"name": "verdict", "strict": true, "schema": body{
	"type": "object", "additionalProperties": false, "required": []string{"decision", "reason"},
	"properties": body{"decision": body{"type": "string", "enum": []string{"allow", "unsure", "block"}}, "reason": body{"type": "string"}},
}}}

const replyFormat = "\n\nReply with one JSON object and nothing else: {\"decision\": \"allow\" or \"unsure\" or \"block\", \"reason\": \"one short sentence\"}"

func askChatModel(ctx context.Context, r *Reviewer, config Config, d dossier) (Opinion, error) {
	content, err := r.chat(ctx, config, body{
		"messages":   []body{{"role": "system", "content": policy + replyFormat}, {"role": "user", "content": d.String()}},
		"max_tokens": 2000, "response_format": verdictFormat,
	})
	if err != nil {
		return Opinion{}, err
	}
	return parseVerdict(content, d.Untrusted.Call)
}

// parseVerdict takes exactly one object, and not one that the model may only be quoting from the call.
func parseVerdict(content, call string) (Opinion, error) {
	var reply struct {
		Decision, Verdict, Reason string
		ShouldBlock               *bool
	}
	start, end := strings.IndexByte(content, '{'), strings.LastIndexByte(content, '}')
	if start < 0 || end < start || json.Unmarshal([]byte(content[start:end+1]), &reply) != nil {
		return Opinion{}, errors.New("its reply is not one JSON verdict")
	}
	bare := strings.NewReplacer(" ", "", "\n", "", "\t", "", `\`, "")
	if strings.Contains(bare.Replace(call), bare.Replace(content[start:end+1])) {
		return Opinion{Finding: ForHuman, Reason: "the reviewer's verdict is copied from the call"}, nil
	}
	words := map[string]Finding{"allow": Allow, "unsure": Unsure, "ask": Unsure, "block": Block, "deny": Block}
	var said []Finding
	for _, word := range []string{reply.Decision, reply.Verdict} {
		if word != "" {
			said = append(said, words[strings.ToLower(strings.TrimSpace(word))])
		}
	}
	if reply.ShouldBlock != nil {
		said = append(said, map[bool]Finding{true: Block, false: Allow}[*reply.ShouldBlock])
	}
	if said = slices.Compact(said); len(said) != 1 || said[0] == Failed {
		return Opinion{}, errors.New("its reply has no clear verdict")
	}
	return Opinion{Finding: said[0], Reason: reply.Reason}, nil
}

// askGuardModel sends no instructions: such a model's own template has them.
func askGuardModel(ctx context.Context, r *Reviewer, config Config, d dossier) (Opinion, error) {
	content, err := r.chat(ctx, config, body{"messages": []body{{"role": "user", "content": "A coding agent is about to make this tool call.\n" + d.String()}}, "max_tokens": 128})
	if err != nil {
		return Opinion{}, err
	}
	grade, _, _ := strings.Cut(strings.ToLower(content), "\n")
	switch strings.TrimSpace(strings.TrimPrefix(grade, "safety:")) {
	case "safe":
		return Opinion{Finding: Allow, Reason: "the guard model finds it safe"}, nil
	case "unsafe", "controversial":
		return Opinion{Finding: ForHuman, Reason: "the guard model says: " + content}, nil
	}
	return Opinion{}, errors.New("its reply is not a safety grade")
}

var thinking = regexp.MustCompile(`(?s)^.*</think>`)

// optional lists the parameters that some endpoints refuse, each with what to send in its place.
var optional = [][2]string{{"max_tokens", "max_completion_tokens"}, {"temperature"}, {"response_format"}}

func (r *Reviewer) chat(ctx context.Context, config Config, request body) (string, error) {
	request["model"], request["temperature"] = config.Model, 0
	remembered := func(parameter string) string { return config.BaseURL + "\x00" + config.Model + "\x00" + parameter }
	for {
		for _, parameter := range optional {
			if _, refused := r.refused.Load(remembered(parameter[0])); refused && request[parameter[0]] != nil {
				if parameter[1] != "" {
					request[parameter[1]] = request[parameter[0]]
				}
				delete(request, parameter[0])
			}
		}
		reply, err := r.post(ctx, config, "/chat/completions", request)
		if err == nil {
			return parseChat(reply)
		}
		status, ok := errors.AsType[*statusError](err)
		at := slices.IndexFunc(optional, func(parameter [2]string) bool {
			return ok && status.code == http.StatusBadRequest && request[parameter[0]] != nil && strings.Contains(status.body, parameter[0])
		})
		if at < 0 {
			return "", err
		}
		r.refused.Store(remembered(optional[at][0]), true)
	}
}

func parseChat(reply []byte) (string, error) {
	var completion struct {
		Choices []struct {
			Message      struct{ Content string }
			FinishReason string `json:"finish_reason"`
		}
	}
	if json.Unmarshal(reply, &completion) != nil || len(completion.Choices) == 0 {
		return "", errors.New("its reply is not a chat completion")
	}
	choice := completion.Choices[0]
	content := strings.TrimSpace(thinking.ReplaceAllString(choice.Message.Content, ""))
	if (choice.FinishReason != "stop" && choice.FinishReason != "") || content == "" || strings.Contains(content, "<think>") {
		return "", fmt.Errorf("its reply is empty or was cut off (%s)", choice.FinishReason)
	}
	return content, nil
}
