// Package reviewer asks a model about calls that the engine cannot settle.
package reviewer

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"gatekeeper/core/verdict"
)

// Provider is a kind of back end. The empty one means that there is no reviewer.
type Provider string

// The providers.
const (
	// LLM is any OpenAI-compatible chat endpoint.
	LLM Provider = "llm"
	// Guard is a guard model, such as Qwen3Guard or Llama Guard, on such an endpoint.
	Guard Provider = "guard"
	// TypeSafe answers with probabilities.
	TypeSafe Provider = "typesafe"
)

// UnmarshalText refuses an unknown provider.
func (p *Provider) UnmarshalText(name []byte) error {
	return verdict.OneOf(p, name, "", LLM, Guard, TypeSafe)
}

// Config is the [reviewer] table of the settings.
type Config struct {
	Provider Provider `toml:"provider"`
	BaseURL  string   `toml:"base_url"`
	Model    string   `toml:"model"`
	// ExtraBody is merged into each request, at any depth.
	ExtraBody map[string]any `toml:"extra_body"`

	AllowProb float64 `toml:"allow_prob"`
	DenyProb  float64 `toml:"deny_prob"`

	OnUncertain verdict.Decision `toml:"on_uncertain"`
	OnError     verdict.Decision `toml:"on_error"`
	// MaxCallChars is the length of the longest call that is sent. A longer one goes to the human.
	MaxCallChars int `toml:"max_call_chars"`

	// These are the user's own rules, in plain words.
	Allow       []string `toml:"allow"`
	SoftDeny    []string `toml:"soft_deny"`
	Environment []string `toml:"environment"`

	// Key comes from the keyring or the environment, never from the file.
	Key string `toml:"-"`
}

// withoutKey masks the key in what an endpoint says, since some repeat it.
func (c Config) withoutKey(said string) string {
	if c.Key == "" {
		return said
	}
	return strings.ReplaceAll(said, c.Key, "[masked]")
}

// KeyVariable names the environment variable that may hold the key.
func (c Config) KeyVariable() string { return c.variablePrefix() + "API_KEY" }

func (c Config) variablePrefix() string {
	if c.Provider == TypeSafe {
		return "GATEKEEPER_TYPESAFE_"
	}
	return "GATEKEEPER_"
}

// Defaults has no endpoint: nothing leaves the machine until the user names one.
var Defaults = Config{AllowProb: 0.6, DenyProb: 0.6, OnUncertain: verdict.Ask, OnError: verdict.Ask, MaxCallChars: 4000}

// Check returns what is wrong with a value, and its key.
func (c Config) Check() (key string, err error) {
	address, err := url.Parse(c.BaseURL)
	switch {
	case c.BaseURL != "" && (err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https")):
		return "base_url", errors.New("base_url must start with http:// or https://")
	case !(c.AllowProb >= 0.5 && c.AllowProb <= 1):
		return "allow_prob", errors.New("allow_prob must be from 0.5 to 1")
	case !(c.DenyProb >= 0.5 && c.DenyProb <= 1):
		return "deny_prob", errors.New("deny_prob must be from 0.5 to 1")
	case c.MaxCallChars < 1:
		return "max_call_chars", errors.New("max_call_chars must be above zero")
	}
	return "", nil
}

// WithEnvironment lets the app's own variables override the settings. getenv must never be the hook's.
func (c Config) WithEnvironment(getenv func(string) string) (Config, error) {
	stored := c
	var errs []error
	if name := getenv("GATEKEEPER_PROVIDER"); name != "" {
		errs = append(errs, c.Provider.UnmarshalText([]byte(name)))
	}
	if name := getenv("GATEKEEPER_ON_UNCERTAIN"); name != "" {
		errs = append(errs, c.OnUncertain.UnmarshalText([]byte(name)))
	}
	// A chat model's address and name mean nothing to TypeSafe, nor the other way round.
	if stored.Provider != "" && (c.Provider == TypeSafe) != (stored.Provider == TypeSafe) {
		c.BaseURL, c.Model = "", ""
	}
	c.BaseURL, c.Model = cmp.Or(getenv(c.variablePrefix()+"BASE_URL"), c.BaseURL), cmp.Or(getenv("GATEKEEPER_MODEL"), c.Model)
	// The stored key belongs to the stored address, and must not follow an override elsewhere.
	if c.BaseURL != stored.BaseURL {
		c.Key = ""
	}
	c.Key = cmp.Or(strings.TrimSpace(getenv(c.KeyVariable())), c.Key)
	_, err := c.Check()
	if errs = append(errs, err); c.Provider != "" && c.BaseURL == "" {
		errs = append(errs, errors.New("it needs a base_url"))
	} else if c.Provider != "" && c.Provider != TypeSafe && c.Model == "" {
		errs = append(errs, errors.New("it needs a model"))
	}
	if err := errors.Join(errs...); err != nil {
		return Defaults, fmt.Errorf("the reviewer is off: %w", err)
	}
	return c, nil
}
