package owner

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func TestStateOf(t *testing.T) {
	ended := exec.Command("true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	elsewhere := "000000"
	if machine() == elsewhere {
		elsewhere = "ffffff"
	}
	for id, want := range map[string]State{
		NewID():               Running,
		machine() + "-1-abcd": Running, // another user's, unless we are root
		fmt.Sprintf("%s-%d-abcd", machine(), ended.Process.Pid): Gone,
		fmt.Sprintf("%s-%d-abcd", elsewhere, ended.Process.Pid): Elsewhere,
		machine() + "-0-abcd":                    Unknown,
		machine() + "-99999999999999999999-abcd": Unknown,
		"demo":                                   Unknown,
		"":                                       Unknown,
	} {
		if got := StateOf(id); got != want {
			t.Errorf("StateOf(%q) = %d, want %d", id, got, want)
		}
	}
}

func TestIDsAreLabels(t *testing.T) {
	if id := NewID(); len(id) > 19 || len(validation.IsDNS1123Label(id)) > 0 || id == NewID() {
		t.Errorf("%q is too long, no DNS label, or not fresh", id)
	}
}

func TestANameWithAStrayCharacterIsNotOurs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	strays := strings.Split("-_.Z \n/", "")
	for range 2000 {
		id := NewID()
		at := random.IntN(len(id) + 1)
		if changed := id[:at] + strays[random.IntN(len(strays))] + id[at:]; StateOf(changed) != Unknown {
			t.Fatalf("%q was taken for an ID", changed)
		}
	}
}
