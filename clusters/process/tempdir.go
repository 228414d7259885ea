package process

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// removeScript removes the folder $1. If it reads no input, as when we were killed, it does so
// again a second later: our children may still have been writing there.
const removeScript = `
remove() { rm -rf -- "$1" || { chmod -R u+rwx "$1"; rm -rf -- "$1"; }; }
read -r quiet
remove "$1"
[ -n "$quiet" ] || { sleep 1; remove "$1"; }`

// TempDir makes a private folder in the system's temporary folder. It is
// removed by remove, which may be called more than once, or when we die.
func TempDir(pattern string) (dir string, remove func(), err error) {
	return TempDirIn(os.TempDir(), pattern)
}

// TempDirIn is TempDir in a folder of the caller's choice.
func TempDirIn(parent, pattern string) (dir string, remove func(), err error) {
	parent, err = filepath.Abs(parent)
	if err != nil {
		return "", nil, err
	}
	dir, err = os.MkdirTemp(parent, pattern)
	if err != nil {
		return "", nil, err
	}
	remover, err := startGuard(removeScript, dir)
	if err != nil {
		os.Remove(dir)
		return "", nil, err
	}
	return dir, sync.OnceFunc(func() {
		fmt.Fprintln(remover.input, "quiet")
		remover.fire()
	}), nil
}
