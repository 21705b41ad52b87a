//go:build !linux

package workspace

import "os"

func changeTime(info os.FileInfo) int64 { return info.ModTime().UnixNano() }
