package tool

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
)

// showKubeconfig, in the tool's environment, is for a wrapper around a program that needs this machine's user namespace.
const showKubeconfig = "KUBESKEW_SHOW_KUBECONFIG=true"

// kubeconfigPlaces are where a program may look that ignores the KUBECONFIG and HOME that we give it.
// Java, for one, asks the user database for the home folder.
func kubeconfigPlaces() []string {
	places := filepath.SplitList(os.Getenv("KUBECONFIG"))
	if home, err := os.UserHomeDir(); err == nil {
		places = append(places, kubeconfigIn(home))
	}
	if account, err := user.Current(); err == nil {
		places = append(places, kubeconfigIn(account.HomeDir))
	}
	return places
}

// usersKubeconfigs are the files at those places, by absolute path.
func usersKubeconfigs() (files []string) {
	for _, place := range kubeconfigPlaces() {
		path, err := filepath.Abs(place)
		if err != nil || slices.Contains(files, path) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, path)
		}
	}
	return files
}

// needsHostUsers says that a program would not start in a user namespace: it is set-user-ID, like sudo, or runs one that is.
func needsHostUsers(cmd *exec.Cmd) bool {
	if slices.Contains(cmd.Env, showKubeconfig) {
		return true
	}
	program, _ := filepath.EvalSymlinks(cmd.Path) // starting it will tell of an error
	info, err := os.Stat(program)
	isSetUID := err == nil && info.Mode()&os.ModeSetuid != 0
	return isSetUID || slices.Contains([]string{"snap", "podman"}, filepath.Base(program))
}
