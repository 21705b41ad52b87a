module gatekeeper

go 1.26.8

require (
	github.com/bmatcuk/doublestar/v4 v4.10.7
	github.com/google/renameio/v2 v2.0.2
	github.com/hmarr/codeowners v1.2.1
	github.com/pelletier/go-toml/v2 v2.4.3
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3
	github.com/tailscale/hujson v0.0.0-20260727124030-b80ff77dac4f
	go.yaml.in/yaml/v3 v3.0.6
	golang.org/x/sys v0.50.0
	golang.org/x/text v0.44.0
	mvdan.cc/sh/v3 v3.15.0
)

require github.com/stretchr/testify v1.12.1 // indirect
