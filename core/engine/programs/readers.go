package programs

import "gatekeeper/core/engine/value"

// reader follows a command whose arguments a row alone cannot describe. It returns the output.
type reader func(*invocation) value.Stream

// readers holds each reader under the name that rows use. It is filled in init because
// readers follow further commands, which leads back here.
var readers map[string]reader

func init() {
	readers = map[string]reader{
		"echo": readEcho, "printf": readPrintf, "cat": readCat, "tee": readTee, "pwd": readPwd, "succeed": readSucceed,
		"mktemp": readMktemp, "pathname": readPathname, "ls": readLs, "base64": readBase64, "which": readWhich,
		"date": readDate, "cut": readCut, "jq": readJq, "env": readEnv, "printenv": readPrintenv,
		"search": readSearch, "sed": readSed, "awk": readAwk, "ed": readEd, "find": readFind, "fd": readFd, "xargs": readXargs, "parallel": readParallel,
		"rm": readRm, "cp": readCp, "mv": readMv, "ln": readLn, "dd": readDd, "chmod": readChmod, "disk": readDiskTool,
		"sync": readSync, "patch": readPatch, "tar": readTar, "unzip": readUnzip, "compress": readCompress,
		"curl": readCurl, "wget": readWget, "httpie": readHTTPie, "ssh": readSSH,
		"shell": readShell, "python": readPython, "node": readNode, "scripting": readScripting, "lua": readLua, "windows": readWindows, "other-shell": readOtherShell,
		"kill": readKill, "kill-by-name": readKillByName, "pgrep": readPgrep,
		"lsof": readLsof, "fuser": readFuser, "ps": readPs, "kill-port": readKillPort,
		"taskkill": readTaskkill, "robocopy": readRobocopy, "xcopy": readXcopy, "findstr": readFindstr, "permissions": readPermissions,
		"desktop": readDesktop, "gate": readGate,
		"naming-gate": readNamingGate, "pg-ctl": readPgCtl, "sql": readSQL, "sqlite": readSQLite, "store": readStore,
		"package-script": readPackageScript, "package-runner": readPackageRunner, "package-manager": readPackageManager,
		"go-run": readGoRun, "go-env": readGoEnv, "go-mod-edit": readGoModEdit, "compiler": readCompiler, "make": readMake, "tasks": readTasks, "container": readContainer,
		"python-runner": readPythonRunner, "workspace-script": readWorkspaceScript, "each-command": readEachCommand,
		"same-program": readSameProgram, "after-dashes": readAfterDashes, "unless-changing": readUnlessChanging,
		"manifest-edit": readManifestEdit, "runtime": readRuntime, "remote-shell": readRemoteShell,
		"container-exec": readContainerExec, "image-build": readImageBuild, "compose": readCompose,
		"compose-up": readComposeUp, "compose-config": readComposeConfig, "inspect": readInspect,
		"pod": readPod, "cluster-path": readClusterPath, "from-files": readFromFiles,
		"open": readOpen, "tracer": readTracer, "script": readScript, "verb-is-program": readVerbIsProgram, "envsubst": readEnvsubst,
		"seq": readSeq, "ffmpeg": readFFmpeg, "attributes": readAttributes, "rsync": readRsync, "scp": readScp,
		"tls-client": readTLSClient, "grpcurl": readGrpcurl, "connection": readConnection,
		"lifecycle": readLifecycle, "restore": readRestore, "member-shell": readMemberShell, "script-patterns": readScriptPatterns,
		"scripts-or-commands": readScriptsOrCommands, "turbo": readTurbo, "nx": readNx, "empties-output": readEmptiesOutput,
		"python-statements": readPythonStatements, "declared-tool": readDeclaredTool, "cargo-build": readCargoBuild, "jar": readJar,
		"subcommand-program": readSubcommandProgram, "command-or-shell": readCommandOrShell,
		"git": readGit, "forge-clone": readForgeClone,
		"forge-checkout": readForgeCheckout, "forge-download": readForgeDownload, "gh-api": readForgeAPI,
	}
}
