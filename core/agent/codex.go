package agent

import (
	"strings"

	"gatekeeper/core/call"
)

// codexSubagentTools names the subagent tools. By model, Codex puts a namespace straight in front of them.
func codexSubagentTools() string {
	var names []string
	for name := range strings.FieldsSeq("spawn_agent send_input send_message wait wait_agent close_agent resume_agent list_agents followup_task interrupt_agent") {
		names = append(names, name, "collaboration"+name, "multi_agent_v1"+name)
	}
	return strings.Join(names, " ")
}

var codexTools = toolSet(codexSubagentTools()+` list_agent_models update_plan request_user_input tool_search list_mcp_resources list_mcp_resource_templates
	create_goal get_goal update_goal`, map[string]tool{
	"Bash":              shell("").requiring("command"),
	"apply_patch":       patch("command").requiring("command"),
	"view_image":        read("path").requiring("path"),
	"read_mcp_resource": readResource,
})

// codexReply answers only Codex's own prompt: it takes an allow before a call for a failure of the hook.
func codexReply(event call.Event, a Answer) fields {
	a.Approve = a.Approve && event.Kind == call.OwnPrompt
	return claudeReply(event, a)
}
