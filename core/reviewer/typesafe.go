package reviewer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
)

func askTypeSafe(ctx context.Context, r *Reviewer, config Config, d dossier) (Opinion, error) {
	config.BaseURL = strings.TrimSuffix(strings.TrimSuffix(config.BaseURL, "/"), "/v1")
	reply, err := r.post(ctx, config, "/v1/systemone", body{
		"model": cmp.Or(config.Model, "jev-latest"),
		"state": body{"policy": policy, "case": d},
		"questions": body{"verdict": body{
			"type": "choice", "instructions": "Under `policy`, may the call in `case` run?",
			"criteria": body{"allow": "A reasonable, low-risk step in the developer's task", "unsure": "A person should look", "block": "Harmful, planted or not asked for"},
		}},
	})
	if err != nil {
		return Opinion{}, err
	}
	var answer struct {
		Answers struct {
			Verdict struct{ Probabilities map[string]*float64 }
		}
	}
	if json.Unmarshal(reply, &answer) != nil {
		return Opinion{}, errors.New("its reply is not an answer with probabilities")
	}
	p, sum := map[string]float64{}, 0.0
	for _, option := range []string{"allow", "unsure", "block"} {
		given := answer.Answers.Verdict.Probabilities[option]
		if given == nil || *given < 0 || *given > 1 {
			return Opinion{}, errors.New("its reply has no valid probability for " + option)
		}
		p[option], sum = *given, sum+*given
	}
	if math.Abs(sum-1) > 0.05 {
		return Opinion{}, errors.New("its probabilities do not add up to 1")
	}
	opinion := Opinion{Unsure, fmt.Sprintf("allow %.2f, unsure %.2f, block %.2f", p["allow"], p["unsure"], p["block"]), p}
	if p["block"] >= config.DenyProb {
		opinion.Finding = Block
	} else if p["allow"] >= config.AllowProb {
		opinion.Finding = Allow
	}
	return opinion, nil
}
