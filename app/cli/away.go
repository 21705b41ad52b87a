package cli

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gatekeeper/app/control"
	"gatekeeper/app/daemon"
	"gatekeeper/app/keys"
	"gatekeeper/app/phone"
	"gatekeeper/app/trial"
	"gatekeeper/core/reviewer"
	"gatekeeper/core/settings"
)

// This file sets up the two places that a call can go while the developer is away.

// prompt asks for one line. A secret is not shown as it is typed.
func (p *Program) prompt(question string, secret bool) string {
	_, _ = fmt.Fprint(p.Out, question+" ")
	if fd := int(p.In.Fd()); secret && term.IsTerminal(fd) {
		typed, _ := term.ReadPassword(fd) // no answer is an empty one
		p.say("")
		return strings.TrimSpace(string(typed))
	}
	if p.lines == nil {
		p.lines = bufio.NewScanner(p.In)
	}
	p.lines.Scan()
	return strings.TrimSpace(p.lines.Text())
}

func (p *Program) openSettings() (*settings.File, *settings.Settings, error) {
	file, err := settings.Open(p.places.Settings())
	if err != nil {
		return nil, nil, err
	}
	current, err := file.Current()
	return file, current, err
}

// reloadApp has a running app fetch its keys again.
func (p *Program) reloadApp() { _, _ = p.ask(control.Request{Op: control.Reload}) } // one that starts later reads them anyway

func (p *Program) reviewer() *cobra.Command {
	var provider, baseURL, model string
	var off bool
	command := &cobra.Command{
		Use: "reviewer", Short: "Set up the reviewer model, and try it", Args: cobra.NoArgs,
		Long:    "Asks for whatever the flags and the settings do not give, then sends one sample call. The key goes to the keyring.",
		Example: "  gatekeeper reviewer --provider llm --base-url http://localhost:11434/v1 --model qwen3:8b",
		RunE: func(command *cobra.Command, _ []string) error {
			file, current, err := p.openSettings()
			if err != nil {
				return err
			}
			defer p.reloadApp()
			if off {
				p.say("The reviewer is off.")
				return errors.Join(settings.Set(file, "reviewer.provider", ""), keys.Delete(keys.Reviewer))
			}
			if config, err := p.reviewerConfig(current); err == nil && config.Provider != "" && provider+baseURL+model == "" {
				return p.tryReviewer(command.Context(), config)
			}
			return p.setUpReviewer(command.Context(), file, current.Reviewer, provider, baseURL, model)
		},
	}
	command.Flags().StringVar(&provider, "provider", "", "llm, guard or typesafe")
	command.Flags().StringVar(&baseURL, "base-url", "", "the endpoint, such as http://localhost:11434/v1")
	command.Flags().StringVar(&model, "model", "", "the model's name")
	command.Flags().BoolVar(&off, "off", false, "stop using a reviewer, and delete its key")
	command.AddCommand(p.reviewerEval())
	return command
}

func (p *Program) reviewerConfig(current *settings.Settings) (reviewer.Config, error) {
	config := current.Reviewer
	if config.Provider != "" {
		config.Key, _ = keys.Get(keys.Reviewer) // a local model needs none
	}
	return config.WithEnvironment(os.Getenv)
}

func (p *Program) setUpReviewer(ctx context.Context, file *settings.File, config reviewer.Config, provider, baseURL, model string) error {
	orAsk := func(given, question string) string {
		if given != "" {
			return given
		}
		return p.prompt(question, false)
	}
	if err := config.Provider.UnmarshalText([]byte(orAsk(cmp.Or(provider, string(config.Provider)), "Provider (llm, guard or typesafe):"))); err != nil || config.Provider == "" {
		return errors.New("the provider must be llm, guard or typesafe")
	}
	config.BaseURL = orAsk(cmp.Or(baseURL, config.BaseURL), "Base URL:")
	if config.Model = cmp.Or(model, config.Model); config.Provider != reviewer.TypeSafe {
		config.Model = orAsk(config.Model, "Model:")
	}
	config.Key = p.prompt("API key (empty for none):", true)
	tried, err := config.WithEnvironment(func(name string) string {
		if strings.HasSuffix(name, "API_KEY") && config.Key == "" {
			return os.Getenv(name)
		}
		return ""
	})
	if err == nil {
		err = p.tryReviewer(ctx, tried)
	}
	if err == nil && config.Key == "" {
		err = keys.Delete(keys.Reviewer) // an old key must not go to a new address
	} else if err == nil {
		if err = keys.Set(keys.Reviewer, config.Key); err != nil {
			err = fmt.Errorf("the key cannot be stored (%w); leave it empty here and give it to the app as GATEKEEPER_API_KEY", err)
		}
	}
	if err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	err = errors.Join(settings.Set(file, "reviewer.base_url", config.BaseURL), settings.Set(file, "reviewer.model", config.Model), settings.Set(file, "reviewer.provider", config.Provider))
	if err == nil {
		p.say("Saved. The reviewer now judges the low tier. `gatekeeper reviewer eval` measures how well.")
	}
	return err
}

func (p *Program) tryReviewer(ctx context.Context, config reviewer.Config) error {
	result := trial.One(ctx, config)
	if result.Finding == reviewer.Failed {
		return errors.New(result.Reason)
	}
	p.say("Asked about `%s`, it answered in %s: %s. %s", result.Call, result.Took.Round(time.Millisecond).String(), result.Finding.String(), result.Reason)
	return nil
}

func (p *Program) reviewerEval() *cobra.Command {
	return &cobra.Command{
		Use: "eval [CASES.jsonl]", Short: "Put labelled cases to your model, and print its misses, needless blocks and latency", Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, files []string) error {
			_, current, err := p.openSettings()
			if err != nil {
				return err
			}
			config, err := p.reviewerConfig(current)
			if err != nil || config.Provider == "" {
				return cmp.Or(err, errors.New("no reviewer is set up; run `gatekeeper reviewer`"))
			}
			cases, err := trial.Load(files...)
			if err != nil {
				return err
			}
			var score trial.Score
			for result := range trial.Run(command.Context(), config, cases) {
				if fault := score.Add(result); fault != "" {
					p.say("%-9s %s\n          %s", fault, result.Call, result.Reason)
				}
			}
			p.say("%s", score.String())
			return command.Context().Err()
		},
	}
}

func (p *Program) telegram() *cobra.Command {
	var off bool
	command := &cobra.Command{
		Use: "telegram", Short: "Pair a phone, through a Telegram bot of your own", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			file, current, err := p.openSettings()
			if err != nil {
				return err
			}
			defer p.reloadApp()
			if off {
				p.say("The phone is unpaired.")
				return errors.Join(settings.Set(file, "telegram.user_id", int64(0)), keys.Delete(keys.Telegram))
			}
			return p.pair(command.Context(), file, phone.Bot{APIURL: current.Telegram.APIURL, Token: os.Getenv(daemon.TelegramVariable)})
		},
	}
	command.Flags().BoolVar(&off, "off", false, "unpair the phone, and delete the bot's token")
	return command
}

func (p *Program) pair(ctx context.Context, file *settings.File, bot phone.Bot) error {
	fromEnvironment := bot.Token != ""
	if !fromEnvironment {
		if _, err := keys.Get(keys.Telegram); err != nil && !errors.Is(err, keys.ErrNotFound) {
			return fmt.Errorf("the token cannot be stored (%w); set %s for this command and for the app", err, daemon.TelegramVariable)
		}
		if bot.Token = p.prompt("Make a bot with @BotFather in Telegram, and paste its token:", true); bot.Token == "" {
			return errors.New("no token was given")
		}
	}
	name, err := bot.Name(ctx)
	if err != nil {
		return err
	}
	code := rand.Text()[:10]
	p.say("Within 5 minutes, send this code to @%s: %s", name, code)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	user, err := bot.Pair(ctx, code)
	if err == nil && !fromEnvironment {
		err = keys.Set(keys.Telegram, bot.Token)
	}
	if err == nil {
		err = settings.Set(file, "telegram.user_id", user)
	}
	if err != nil {
		return fmt.Errorf("the phone is not paired: %w", err)
	}
	p.say("Paired with Telegram user %s.", strconv.FormatInt(user, 10))
	return nil
}
