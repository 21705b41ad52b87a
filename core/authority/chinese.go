package authority

import (
	"regexp"
	"strings"
)

// Chinese is read by putting English words in place of the ones that matter, in English order.
// What is left over counts as words that the grammar does not know.

var (
	chineseVerbs = `删除|删掉|删了|移除|去掉|覆盖|重写|清空|丢弃|还原|撤销|强制推送|强推|推送|安装|装上|发布|部署|修改|更新|改|保留|留着|留下|运行|执行`
	// frontedObject is "把 X 删掉", in which the object comes before its verb.
	frontedObject = regexp.MustCompile(`[把将]([^，。；！？,;]+?)[给都也]*(` + chineseVerbs + `)`)
	// frontedPlace is "在 X 里添加" or "对 X 的修改".
	frontedPlace  = regexp.MustCompile(`在([^，。；！？,;]+?)[里中]面?(添加|加上|加入|修改)`)
	changesToFile = regexp.MustCompile(`对?\s*([\w./~-]+)\s*[里中上]?的?(?:未提交的?|本地的?)?(?:修改|更改|改动)`)
	// containedIn is "X 里的 Y", and forWhom is the "给 X" or "用 X" before a verb.
	containedIn = regexp.MustCompile(`([\w./~-]+)\s*(?:目录|文件夹)?\s*(?:表)?[里中下上]面?的([^，。；！？,;]+)`)
	forWhom     = regexp.MustCompile(`(?:[给为]|使?用)[^，。；！？,;不别]{1,20}?(创建|新建|开|安装|覆盖|添加|加个)`)
	// mayGo is "X 可以删掉了".
	mayGo          = regexp.MustCompile(`([^，。；！？,;不别]+?)[都也]?可以(删除|删掉|删了)`)
	leftoverHan    = regexp.MustCompile(`\p{Han}+`)
	chineseEnglish = strings.NewReplacer(spaced(
		"不要|不许|不准|不能|不用|不得|不可|严禁|避免|禁止|无需|先不|千万别|别|勿|不|没", "don't", "算了|取消|等等|停下|停止", "nevermind",
		"保留|留着|留下", "keep", "除了", "except", "如果|假如|要是|除非|之前|以后|之后|也许|可能", "if", "是否|能否|为什么|怎么|什么|吗|呢", "?", "说|写着|建议|提示", "says",
		"强制推送|强推", "force-push", "推送|推", "push", "删除|删掉|删了|移除|去掉|强制删除|卸载", "delete", "命名空间", "namespace", "的内容", "file", "说过|完以后|完之后|没问题", "please", "丢弃|放弃|还原|撤销", "discard", "覆盖|重写", "overwrite", "清空", "clear", "表", "table", "卷", "volume",
		"安装|装上|装", "install", "添加|加上|加入|加个", "add", "修改|编辑|更新|修复|改", "edit", "读取|查看|打开|显示|读|看看|看", "read", "关闭", "close", "合并", "merge", "本地的|本地", "local", "部署", "deploy", "发布", "publish",
		"运行|执行|跑", "run", "创建|新建|开|提个|提交一个", "create", "拉取请求|合并请求", "pr", "远程|远端", "remote", "所有|全部", "all", "暂存|贮藏", "stash",
		"并且|然后|并|再|和|以及|与|及", "and", "但是|但|不过", "but", "到|至", "to", "来|用于|用来|以便|让|使", "so", "它", "it",
		"请|麻烦|帮我|帮忙|先|现在|直接|一下|吧|了|也|就行|即可", "please", "我的|我|这两个|这几个|这些|这个|那个|一个|个|都", "the", "文件夹|目录|文件", "file", "分支", "branch", "依赖|软件包|包|库", "package", "环境", "environment",
		"，", ",", "、|或者|或", "or", "。|！", ".", "；", ";", "？", "?", "：", ":", "“|”|「|」", `"`,
	)...)
)

// spaced turns pairs of alternatives and a word into a replacer's arguments, longest alternative first.
func spaced(pairs ...string) []string {
	var byLength [5][]string
	for i := 0; i < len(pairs); i += 2 {
		for phrase := range strings.SplitSeq(pairs[i], "|") {
			length := len([]rune(phrase))
			byLength[length] = append(byLength[length], phrase, " "+pairs[i+1]+" ")
		}
	}
	return append(append(append(byLength[4], byLength[3]...), byLength[2]...), byLength[1]...)
}

var alternativeQuestion = regexp.MustCompile(`要不要|能不能|可不可以|该不该|是不是`)

func toEnglish(sentence string) string {
	if !leftoverHan.MatchString(sentence) {
		return sentence
	}
	sentence = alternativeQuestion.ReplaceAllString(sentence, "是否")
	sentence = frontedObject.ReplaceAllString(mayGo.ReplaceAllString(sentence, "$2 $1 "), "$2 $1 ")
	sentence = frontedPlace.ReplaceAllString(sentence, "$2 to $1 so ")
	sentence = changesToFile.ReplaceAllString(sentence, " changes to $1 ")
	sentence = forWhom.ReplaceAllString(containedIn.ReplaceAllString(sentence, "$2 in $1 "), "$1")
	return leftoverHan.ReplaceAllString(chineseEnglish.Replace(sentence), " $0 ")
}
