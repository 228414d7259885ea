package process

import (
	"fmt"
	"os"
	"path/filepath"
)

// replaceScript moves the entries of the folder $1, if it exists, into its parent. The entry $2 is removed
// first and put in place last, so that it never lies beside a mix of old and new entries.
// If $3 is not empty, the old entries go into a new subfolder of that name.
const replaceScript = `
read -r _
staged=$1 last=$2 keep=$3; shift 3
[ -d "$staged" ] && cd "$staged/.." || exit
if [ -n "$keep" ]; then
	mkdir -- "$keep" || exit
	for entry in "$last" "$@"; do
		if [ -e "$entry" ] || [ -L "$entry" ]; then mv -- "$entry" "$keep" || exit; fi
	done
fi
rm -rf -- "$last" "$@" && mv -- "$staged/$last" "$staged/.last" && mv -- "$staged"/* . && mv -- "$staged/.last" "$last" &&
	rm -rf -- "$staged"`

// ReplaceEntries removes the old entries from draft's parent folder, and moves draft's entries there,
// ending with last. If we are killed meanwhile, that is done wholly or not at all.
// If keepIn is not "", the old entries move to a new subfolder of that name.
func ReplaceEntries(draft, last string, old []string, keepIn string) error {
	staged := draft + "-staged"
	mover, err := startGuard(replaceScript, append([]string{staged, last, keepIn}, old...)...)
	if err != nil {
		return err
	}
	renameErr := os.Rename(draft, staged)
	mover.fire()
	if renameErr == nil && !mover.shell.ProcessState.Success() {
		return fmt.Errorf("could not replace the files in %s; the new ones are in %s", filepath.Dir(draft), staged)
	}
	return renameErr
}
