package process

import (
	"fmt"
	"os"
	"path/filepath"
)

// replaceScript moves the entries of the folder $1, if it exists, into its parent. The entry $2 is removed
// first and put in place last, so that it never lies beside a mix of old and new entries.
const replaceScript = `
read -r _
staged=$1 last=$2; shift 2
[ -d "$staged" ] && cd "$staged/.." || exit
rm -rf -- "$last" "$@" && mv -- "$staged/$last" "$staged/.last" && mv -- "$staged"/* . && mv -- "$staged/.last" "$last" &&
	rm -rf -- "$staged"`

// ReplaceEntries removes the old entries from draft's parent folder, and moves draft's entries there,
// ending with last. If we are killed meanwhile, that is done wholly or not at all.
func ReplaceEntries(draft, last string, old []string) error {
	staged := draft + "-staged"
	mover, err := startGuard(replaceScript, append([]string{staged, last}, old...)...)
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
