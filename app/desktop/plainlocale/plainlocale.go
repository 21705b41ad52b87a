// Package plainlocale names English as the language of the C.UTF-8 locale, which Fyne complains of on every start.
// Go starts packages in the order of their paths once their imports are ready. With no other imports than
// these, this one starts before the package through which Fyne reads the locale.
package plainlocale

import (
	"cmp"
	"os"
)

func init() {
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	if len(locale) > 2 && locale[:2] == "C." && os.Getenv("LANGUAGE") == "" {
		_ = os.Setenv("LANGUAGE", "en") // without it there is only the complaint
	}
}
