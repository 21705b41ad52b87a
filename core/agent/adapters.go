package agent

import (
	"strings"

	"gatekeeper/core/call"
)

// MCP is the name under which `gatekeeper mcp` asks about its own tools.
const MCP = "mcp"

// Adapters holds every agent by the name that its hook entry passes.
var Adapters = map[string]*Adapter{
	"claude":  {Name: "claude", tools: claudeTools, reply: claudeReply(true)},
	"zcode":   {Name: "zcode", tools: toolSet("", claudeTools, map[string]tool{"ApplyPatch": patch("patch input command")}), reply: claudeReply(true)},
	"codex":   {Name: "codex", tools: codexTools, reply: claudeReply(false)},
	"bob":     {Name: "bob", tools: bobTools, reply: bobReply},
	"gemini":  {Name: "gemini", tools: geminiTools, reply: geminiReply},
	"cursor":  {Name: "cursor", tools: cursorTools, reply: cursorReply, adjust: widenCursorEvent},
	"copilot": {Name: "copilot", tools: copilotTools, reply: copilotReply, adjust: nameCopilotEvent},
	MCP:       {Name: MCP, reply: bobReply},
}

var claudeTools = toolSet(`Agent Task Glob LS LSP TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop
	BashOutput KillShell KillBash EnterPlanMode ExitPlanMode AskUserQuestion ToolSearch StructuredOutput EnterWorktree
	CronCreate CronList CronDelete ScheduleWakeup SendMessage ListMcpResourcesTool ReadMcpResourceTool`, map[string]tool{
	"Bash":         shell("").requiring("command"),
	"Monitor":      shell(""),
	"PowerShell":   program("command", "powershell").requiring("command"),
	"Read":         read("file_path").requiring("file_path"),
	"NotebookRead": read("notebook_path").requiring("notebook_path"),
	"Write":        write("file_path", "content").requiring("file_path", "content"),
	"Edit":         edit("file_path", "old_string", "new_string").requiring("file_path", "old_string", "new_string"),
	"MultiEdit":    {edit("file_path", "old_string", "new_string").act, multiEditSchema},
	"NotebookEdit": edit("notebook_path", "", "").requiring("notebook_path"),
	"Grep":         search(func(input object) bool { return input.text("output_mode") == "content" }).requiring("pattern"),
	"WebFetch":     fetch.requiring("url"),
	"WebSearch":    fetch.requiring("query"),
	"Skill":        on("skill command", skill),
	"SlashCommand": on("command", skill),
	"ExitWorktree": {act: func(input object) call.Act {
		if field[bool](input, "discard_changes") {
			return nil
		}
		return call.Internal{}
	}},
})

const multiEditSchema = `{"required": ["file_path", "edits"], "properties": {"file_path": {"type": "string"}, "edits": {"type": "array", "items":
	{"type": "object", "required": ["old_string", "new_string"], "properties": {"old_string": {"type": "string"}, "new_string": {"type": "string"}}}}}}`

func skill(line string, input object) call.Act {
	name, args, _ := strings.Cut(line, " ")
	return call.Skill{Name: name, Args: args + input.text("args")}
}

var codexTools = toolSet(`update_plan request_user_input tool_search list_mcp_resources list_mcp_resource_templates read_mcp_resource create_goal get_goal update_goal
	spawn_agent send_input send_message wait wait_agent close_agent resume_agent list_agents followup_task interrupt_agent
	collaborationspawn_agent collaborationsend_message collaborationwait_agent collaborationlist_agents collaborationfollowup_task collaborationinterrupt_agent`, map[string]tool{
	"Bash":        shell("").requiring("command"),
	"apply_patch": patch("command").requiring("command"),
	"view_image":  read("path").requiring("path"),
})

var geminiTools = toolSet(`glob list_directory write_todos ask_user activate_skill invoke_agent complete_task enter_plan_mode exit_plan_mode get_internal_docs
	update_topic save_memory list_mcp_resources read_mcp_resource list_background_processes read_background_output
	tracker_add_dependency tracker_create_task tracker_get_task tracker_list_tasks tracker_update_task tracker_visualize`, map[string]tool{
	"run_shell_command": shell("dir_path").requiring("command"),
	"read_file":         read("file_path").requiring("file_path"),
	"write_file":        write("file_path", "content").requiring("file_path", "content"),
	"replace":           edit("file_path", "old_string", "new_string").requiring("file_path", "old_string", "new_string"),
	"grep_search":       search(func(input object) bool { return !field[bool](input, "names_only") }).requiring("pattern"),
	"web_fetch":         fetch,
	"google_web_search": fetch,
	"read_many_files": {act: func(input object) call.Act {
		acts := call.Several{}
		for _, glob := range field[[]string](input, "include") {
			acts = append(acts, call.Read{Path: glob}, call.Program{Argv: []string{"rg", "--hidden", "-e", "", "--glob", glob, "--", "."}})
		}
		if len(acts) == 0 {
			return nil
		}
		return acts
	}},
})

var bobTools = toolSet("list_files glob spawn_subagent start_subtask switch_mode use_skill update_todo_list ask_followup_question attempt_completion", map[string]tool{
	"execute_command":    shell("cwd").requiring("command"),
	"read_file":          read("path"),
	"office_read":        read("path"),
	"write_file":         write("path", "content").requiring("path", "content"),
	"write_to_file":      write("path", "content"),
	"apply_diff":         edit("path", "", ""),
	"insert_content":     edit("path", "", ""),
	"search_and_replace": edit("path", "", ""),
	"edit_file":          edit("path", "", ""),
	"office_edit":        edit("path", "", ""),
	"grep":               search(always),
	"web_fetch":          fetch,
})

const anyPath = "file_path filePath path"

var cursorTools = toolSet("Task Glob LS List SemanticSearch ReadLints TodoWrite AskQuestion CreatePlan SwitchMode", map[string]tool{
	"Shell":      shell("working_directory cwd").requiring("command"),
	"Read":       read(anyPath),
	"Write":      write(anyPath, "content contents"),
	"Edit":       edit(anyPath, "old_string", "new_string"),
	"StrReplace": edit(anyPath, "old_string", "new_string"),
	"Delete":     program(anyPath, "rm", "-r", "--"),
	"Grep":       search(always),
	"WebFetch":   fetch,
	"WebSearch":  fetch,
})

// widenCursorEvent turns Cursor's narrow events, which have their arguments at the top, into preToolUse.
func widenCursorEvent(p object) {
	switch p.text("hook_event_name") {
	case "beforeShellExecution":
		p.set("tool_name", "Shell")
		p["tool_input"] = object{"command": p["command"]}.encode()
	case "beforeReadFile":
		p.set("tool_name", "Read")
		p["tool_input"] = object{"file_path": p["file_path"]}.encode()
	case "beforeMCPExecution":
		p.set("tool_name", "MCP:"+p.text("tool_name"))
	}
	// The event's own folder may be empty while the call names one.
	if p.text("cwd") == "" && len(field[[]string](p, "workspace_roots")) == 0 {
		p.set("cwd", p.arguments("tool_input").first("working_directory", "cwd"))
	}
}

// copilotTools covers the CLI under its own names and under Claude Code's, and the agent in VS Code.
var copilotTools = toolSet(`glob Glob task Agent Task ask_user AskUserQuestion update_todo TodoWrite report_intent skill list_dir file_search semantic_search
	get_errors manage_todo_list get_terminal_output get_changed_files runSubagent read_bash list_bash stop_bash`, map[string]tool{
	"bash": shell("").requiring("command"), "Bash": shell("").requiring("command"), "run_in_terminal": shell(""), "powershell": program("command", "powershell"),
	"view": read(anyPath), "Read": read(anyPath), "read_file": read(anyPath),
	"create": copilotWrite, "Write": copilotWrite, "create_file": copilotWrite,
	"edit": copilotEdit, "Edit": copilotEdit, "replace_string_in_file": copilotEdit, "insert_edit_into_file": copilotEdit,
	"apply_patch": patch("input patch"), "create_directory": program("dirPath", "mkdir", "-p", "--"),
	"grep": search(always), "rg": search(always), "Grep": search(always), "grep_search": search(always),
	"web_fetch": fetch, "web_search": fetch, "WebFetch": fetch, "WebSearch": fetch, "fetch_webpage": fetch,
	"str_replace_editor": on("command", func(command string, input object) call.Act {
		if t, ok := map[string]tool{"view": read(anyPath), "create": copilotWrite}[command]; ok {
			return t.act(input)
		}
		return copilotEdit.act(input)
	}),
	"multi_replace_string_in_file": {act: func(input object) call.Act {
		acts := call.Several{}
		for _, item := range field[[]object](input, "replacements") {
			acts = append(acts, copilotEdit.act(item))
		}
		if len(acts) == 0 {
			return nil
		}
		return acts
	}},
})

var (
	copilotWrite = write(anyPath, "file_text content")
	copilotEdit  = edit(anyPath, "old_str old_string oldString", "new_str new_string newString")
)

// nameCopilotEvent tells the CLI's events apart by their keys, since they carry no name.
func nameCopilotEvent(p object) {
	if p.first("hook_event_name", "hookEventName") != "" || p["tool_name"] != nil {
		return
	}
	for _, known := range [][2]string{{"toolResult", "postToolUse"}, {"toolName", "preToolUse"}, {"source", "sessionStart"}, {"prompt", "userPromptSubmitted"}, {"reason", "sessionEnd"}} {
		if p[known[0]] != nil {
			p.set("hook_event_name", known[1])
			return
		}
	}
}
